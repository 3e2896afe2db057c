"""The names of keys and pad inputs, and the actions that the kit's own parts read."""

from string import ascii_lowercase, digits
from typing import NamedTuple

KEYS = (
    *ascii_lowercase,
    *digits,
    *"`-=[]\\;',./",
    *(f"f{number}" for number in range(1, 13)),
    *("arrow_up", "arrow_down", "arrow_left", "arrow_right"),
    *("space", "enter", "tab", "backspace", "escape", "caps_lock"),
    *("insert", "delete", "home", "end", "page_up", "page_down", "pause"),
    *("lshift", "rshift", "lcontrol", "rcontrol", "lalt", "ralt"),
)
"""Panda3D's names for the places on a US keyboard."""

PAD_BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "left_stick", "right_stick"),
    *("left_bumper", "right_bumper", "dpad_up", "dpad_down", "dpad_left", "dpad_right"),
)
"""In the order of SDL's `SDL_GameControllerButton`."""

PAD_AXES = (
    ("left_stick_left", "left_stick_right"),
    ("left_stick_up", "left_stick_down"),
    ("right_stick_left", "right_stick_right"),
    ("right_stick_up", "right_stick_down"),
    ("", "left_trigger"),
    ("", "right_trigger"),
)
"""The negative and positive half of each `SDL_GameControllerAxis`, in order."""

PAD_INPUTS = (*PAD_BUTTONS, *(half for axis in PAD_AXES for half in axis if half))


class Action(NamedTuple):
    """Something that a player can do, with its default keys and pad inputs."""

    name: str
    title: str
    keys: str = ""  # separated by spaces
    pad: str = ""


DRIVING = (
    Action("throttle", "Throttle", "w arrow_up", "right_trigger"),
    Action("brake", "Brake, then reverse", "s arrow_down", "left_trigger"),
    Action("steer_left", "Steer left", "a arrow_left", "left_stick_left"),
    Action("steer_right", "Steer right", "d arrow_right", "left_stick_right"),
    Action("handbrake", "Handbrake", "space", "a"),
    Action("shift_up", "Shift up", "e", "right_bumper"),
    Action("shift_down", "Shift down", "q", "left_bumper"),
    Action("automatic", "Automatic or manual", "m"),
)
TURRET = (
    Action("turret_left", "Turret left", "z", "dpad_left"),
    Action("turret_right", "Turret right", "x", "dpad_right"),
)
CAMERA = Action("camera", "Camera", "c", "y")
LOOKING = (
    Action("look_left", "Look left", "delete", "right_stick_left"),
    Action("look_right", "Look right", "page_down", "right_stick_right"),
    Action("look_up", "Look up", "home", "right_stick_up"),
    Action("look_down", "Look down", "end", "right_stick_down"),
)
RESET = Action("reset", "Reset", "r", "x")
STANDARD_ACTIONS = (*DRIVING, *TURRET, CAMERA, *LOOKING, RESET)
