"""Everything that a player can do, and the keys and pad inputs that do it by default."""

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
GIZMO_KEYS = "1234567890"


class Action(NamedTuple):
    name: str
    title: str
    keys: str = ""  # separated by spaces
    pad: str = ""


GROUPS = {
    "Driving": (
        Action("throttle", "Throttle", "w arrow_up", "right_trigger"),
        Action("brake", "Brake, then reverse", "s arrow_down", "left_trigger"),
        Action("steer_left", "Steer left", "a arrow_left", "left_stick_left"),
        Action("steer_right", "Steer right", "d arrow_right", "left_stick_right"),
        Action("handbrake", "Handbrake", "space", "a"),
        Action("shift_up", "Shift up", "e", "right_bumper"),
        Action("shift_down", "Shift down", "q", "left_bumper"),
        Action("automatic", "Automatic or manual", "m"),
        Action("abs", "ABS", "b"),
        Action("tcs", "Traction control", "t"),
        Action("lockers", "Differential locks", "l", "right_stick"),
        Action("low_range", "Low range", "k"),
        Action("turret_left", "Turret left", "z", "dpad_left"),
        Action("turret_right", "Turret right", "x", "dpad_right"),
    ),
    "Sandbox": (
        Action("reset", "Reset", "r", "x"),
        Action("repair", "Repair", "f"),
        Action("next_vehicle", "Next vehicle", "v", "dpad_up"),
        Action("spawn", "Spawn another", "n"),
        Action("take_over", "Drive another", "tab"),
        Action("hitch", "Hitch or unhitch", "h", "dpad_down"),
        Action("areas", "Go to an area", "j"),
        Action("autopilot", "Autopilot", "u"),
        Action("pause", "Pause", "p"),
        Action("step", "Step one tick", "."),
        Action("slow_motion", "Slow motion", ","),
        Action("rewind", "Rewind (hold)", "backspace", "b"),
        Action("workshop", "Workshop", "f2"),
        Action("cursor", "Workshop cursor", "f3", "left_stick"),
    ),
    "View": (
        Action("camera", "Camera", "c", "y"),
        Action("next_wheel", "Next wheel, close up", "y"),
        Action("look_left", "Look left", "delete", "right_stick_left"),
        Action("look_right", "Look right", "page_down", "right_stick_right"),
        Action("look_up", "Look up", "home", "right_stick_up"),
        Action("look_down", "Look down", "end", "right_stick_down"),
        Action("gizmos", "Gizmos", "g", "back"),
        Action("fullscreen", "Full screen", "f11"),
        Action("screenshot", "Screenshot", "f12"),
        Action("controls", "Show the controls", "f1"),
        Action("menu", "Menu", "escape", "start"),
    ),
    "Gizmo layers": tuple(
        Action(f"gizmo_layer_{number}", f"Gizmo layer {number}", key)
        for number, key in enumerate(GIZMO_KEYS, 1)
    ),
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}
