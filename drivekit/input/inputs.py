"""Turns keys and pad inputs into actions, through the bindings."""

from collections.abc import Callable
from typing import NamedTuple

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import GraphicsWindow

from drivekit.input.actions import STANDARD_ACTIONS
from drivekit.input.bindings import GAMEPAD, KEYBOARD, WHEEL, Bindings, default_bindings
from drivekit.input.gamepads import Gamepads
from drivekit.input.keyboard import Keyboard
from drivekit.input.racing_wheel import RacingWheel
from physics.core.errors import InputError, check_kind

Names = str | list[str]
PAD_WORDS = {
    "left_stick": "LS",
    "right_stick": "RS",
    "left_trigger": "LT",
    "right_trigger": "RT",
    "left_bumper": "LB",
    "right_bumper": "RB",
    "dpad": "D-pad",
    "_": " ",
}


class Press(NamedTuple):
    device: str
    name: str


class Inputs(DirectObject):
    """`on` runs a function at each press of an action; `key`, `analog` and `is_held` read one."""

    def __init__(self, base: ShowBase, bindings: dict[str, Bindings] | None = None) -> None:
        check_kind("base", base, ShowBase)
        bindings = bindings or default_bindings(STANDARD_ACTIONS)
        self.keyboard, self.gamepads, self.wheel = Keyboard(base), Gamepads(), RacingWheel()
        self.last_device = KEYBOARD
        self.has_focus = True
        self.bindings = bindings
        self.dead_zone = 0.1  # the fraction of a stick's travel that does nothing
        self._keys = bindings[KEYBOARD].inputs
        self._pad = bindings[GAMEPAD].inputs
        self._handlers: dict[str, Callable[[], object]] = {}
        self._consumed: set[Press] = set()  # held inputs that a menu or a text box took
        self._held_keys: set[str] = set()
        self._pad_values: dict[str, float] = {}
        self._was_in_front = isinstance(base.win, GraphicsWindow) and _is_in_front(base.win)
        self.accept("window-event", self._notice_focus)

    def on(self, action: str, handler: Callable[[], object]) -> None:
        """`handler` takes the place of any that the action had."""
        self.bindings[KEYBOARD].check_action(action)
        if not callable(handler):
            raise InputError(f"The handler of {action} must be a function, not {handler!r}.")
        self._handlers[action] = handler

    def bind(self, action: str, keys: Names | None = None, pad: Names | None = None) -> None:
        """Gives an action other keys or pad inputs. A device that is left out keeps its own."""
        for device, names in ((KEYBOARD, keys), (GAMEPAD, pad)):
            if names is not None:
                self.bindings[device].bind(action, names)

    def add(self, action: str, keys: Names | None = None, pad: Names | None = None) -> None:
        """Adds an action of the game's own."""
        check_kind("action", action, str)
        for bindings in self.bindings.values():
            bindings.inputs.setdefault(action, [])
        self.bind(action, keys, pad)

    def update(self, dt: float = 0.0) -> None:
        """Reads the devices, and runs the handlers of new presses. Call it once a frame."""
        self.poll(lambda press: False, _reraise)

    def poll(self, intercept: Callable[[Press], bool], complain: Callable[[str], object]) -> None:
        """As `update`, for a game with menus. A press that `intercept` takes does no action.

        The message of a handler's `InputError` goes to `complain`, and the other presses go on.
        """
        presses = [Press(KEYBOARD, key) for key in self.keyboard.take_presses()]
        pad_presses = self.gamepads.poll(self.dead_zone)
        presses += [Press(GAMEPAD, name) for name in pad_presses if self.has_focus]
        presses += [Press(WHEEL, action) for action in self.wheel.poll(self.has_focus)]
        self.gamepads.ignore(self.wheel.instances)
        for press in presses:
            self.last_device = self.last_device if press.device == WHEEL else press.device
            self._consumed.discard(press)
            if intercept(press):
                self._consumed.add(press)
            elif handler := self._handlers.get(self.action_of(press) or ""):
                try:
                    handler()
                except InputError as error:
                    complain(str(error))
        self._consumed = {press for press in self._consumed if self.is_down(press)}
        self._held_keys = {
            key for key in self.keyboard.held if (KEYBOARD, key) not in self._consumed
        }
        values = self.gamepads.values if self.has_focus else {}
        self._pad_values = {n: v for n, v in values.items() if (GAMEPAD, n) not in self._consumed}

    def action_of(self, press: Press) -> str | None:
        if press.device == WHEEL:
            return press.name
        return self.bindings[press.device].action_of(press.name)

    def is_down(self, press: Press) -> bool:
        held = self.keyboard.held if press.device == KEYBOARD else self.gamepads.values
        return press.name in held

    def key(self, action: str) -> bool:
        """Whether one of the action's keys is down."""
        self.bindings[KEYBOARD].check_action(action)
        return not self._held_keys.isdisjoint(self._keys[action])

    def analog(self, action: str) -> float:
        """How far the action's pad input is pushed, from 0 to 1."""
        self.bindings[GAMEPAD].check_action(action)
        values = self._pad_values
        return max((values.get(n, 0.0) for n in self._pad[action]), default=0.0) if values else 0.0

    def amount(self, action: str) -> float:
        """From 0 to 1, by either device."""
        return 1.0 if self.key(action) else self.analog(action)

    def axis(self, negative: str, positive: str) -> float:
        """From -1 to 1, by two actions that work against each other."""
        return self.amount(positive) - self.amount(negative)

    def is_held(self, action: str) -> bool:
        return self.amount(action) > 0.5

    def labels(self, action: str, device: str | None = None) -> list[str]:
        """Short names of the action's inputs, on the device last used unless told which."""
        if (device or self.last_device) == KEYBOARD:
            return [self.keyboard.label(key) for key in self._keys[action]]
        return [_pad_label(name) for name in self._pad[action]]

    def set_focus(self, has_focus: bool) -> None:
        """Losing the focus releases all keys, since the window then gets no key events."""
        self.has_focus = has_focus
        if not has_focus:
            self.keyboard.held.clear()

    def destroy(self) -> None:
        self.ignore_all()
        self.keyboard.destroy()
        self.wheel.destroy()
        self.gamepads.destroy()

    def _notice_focus(self, window: GraphicsWindow) -> None:
        # Only a change counts: with no window manager, a window is never told that it is in front.
        is_in_front = _is_in_front(window)
        if is_in_front != self._was_in_front:
            self._was_in_front = is_in_front
            self.set_focus(is_in_front)


def _reraise(message: str) -> None:
    raise InputError(message)


def _is_in_front(window: GraphicsWindow) -> bool:
    return bool(window.get_properties().foreground)


def _pad_label(name: str) -> str:
    for word, short in PAD_WORDS.items():
        name = name.replace(word, short)
    return name[0].upper() + name[1:]
