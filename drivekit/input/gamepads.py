"""Gamepads through SDL, which gives them all one layout. They may come and go at any time."""

import math
import warnings
from typing import Any

from drivekit.input.actions import PAD_AXES, PAD_BUTTONS

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it announces which SDL library it has found
    import sdl2 as sdl2  # the other devices take it from here

FULL_AXIS, FULL_RUMBLE = 32767, 65535
TOUCHED = FULL_AXIS // 2  # more than a worn stick drifts
TRIGGER_DEAD_ZONE = 0.03
PRESSED, RELEASED = 0.6, 0.4  # of an axis's travel; hysteresis against a trembling stick
RUMBLE_LIFE = 150  # ms that a request lasts, so that the motors stop if the game does
RUMBLE_STEPS = 32  # a pad is sent a packet for each change, so small ones are rounded away


def past_dead_zone(travel: float, dead_zone: float) -> float:
    """Rises from 0 at the dead zone's edge, with no step, to 1 at full travel."""
    return min(max(travel - dead_zone, 0.0) / (1.0 - dead_zone), 1.0)


class Gamepads:
    """All connected pads. The one that was touched last is read, and rumbles."""

    def __init__(self) -> None:
        self.values: dict[str, float] = {}  # from 0 to 1, of the inputs that are not at rest
        self.messages: list[str] = []  # about pads that came or went in the last poll
        self._ignored: set[int] = set()
        self._pads: dict[int, Any] = {}
        self._active: Any = None
        self._pushed: set[str] = set()
        self._event = sdl2.SDL_Event()
        # SDL has no window of its own, and Ctrl-C is Python's.
        sdl2.SDL_SetHint(sdl2.SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, b"1")
        sdl2.SDL_SetHint(sdl2.SDL_HINT_NO_SIGNAL_HANDLERS, b"1")
        # On Windows, Xbox pads report through window messages, which only this thread then pumps.
        sdl2.SDL_SetHint(sdl2.SDL_HINT_JOYSTICK_THREAD, b"1")
        # Over Bluetooth, PS4 and PS5 pads rumble only with this. The PS5's hint follows it.
        sdl2.SDL_SetHint(sdl2.SDL_HINT_JOYSTICK_HIDAPI_PS4_RUMBLE, b"1")
        self._is_started = sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER) == 0

    def poll(self, dead_zone: float) -> list[str]:
        """Reads `values`, and returns the inputs that were pressed since the last poll."""
        presses: list[str] = []
        event = self._event
        self.values, self.messages = {}, []
        while self._is_started and sdl2.SDL_PollEvent(event):
            if event.type == sdl2.SDL_CONTROLLERDEVICEADDED:
                self._open(event.cdevice.which)
            elif event.type == sdl2.SDL_CONTROLLERDEVICEREMOVED:
                self._close(event.cdevice.which)
            elif event.type == sdl2.SDL_CONTROLLERBUTTONDOWN and event.cbutton.which in self._pads:
                self._active = self._pads[event.cbutton.which]
                presses += PAD_BUTTONS[event.cbutton.button : event.cbutton.button + 1]
            elif event.type == sdl2.SDL_CONTROLLERAXISMOTION and abs(event.caxis.value) > TOUCHED:
                self._active = self._pads.get(event.caxis.which, self._active)
        if self._active:
            self._read(dead_zone)
        threshold = {name: RELEASED if name in self._pushed else PRESSED for name in self.values}
        pushed = {name for name, value in self.values.items() if value > threshold[name]}
        presses += sorted(pushed - self._pushed - set(PAD_BUTTONS))
        self._pushed = pushed
        return presses

    def ignore(self, instances: set[int]) -> None:
        """Leaves these devices to a racing wheel, and takes back those that it has given up."""
        if instances != self._ignored:
            self._ignored = instances
            for instance in instances:
                self._close(instance)
            for device in filter(sdl2.SDL_IsGameController, range(sdl2.SDL_NumJoysticks())):
                self._open(device)
            self.values, self.messages = {}, []

    def rumble(self, heavy: float, light: float) -> None:
        """Runs the two motors, each from 0 to 1, for a moment."""
        if self._active:
            steps = (math.floor(min(level, 1.0) * RUMBLE_STEPS) for level in (heavy, light))
            speeds = (step * FULL_RUMBLE // RUMBLE_STEPS for step in steps)
            sdl2.SDL_GameControllerRumble(self._active, *speeds, RUMBLE_LIFE)

    @property
    def is_connected(self) -> bool:
        return bool(self._pads)

    def destroy(self) -> None:
        for instance in list(self._pads):
            self._close(instance)
        if self._is_started:
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)

    def _read(self, dead_zone: float) -> None:
        for button, name in enumerate(PAD_BUTTONS):
            if sdl2.SDL_GameControllerGetButton(self._active, button):
                self.values[name] = 1.0
        for axis, halves in enumerate(PAD_AXES):
            travel = sdl2.SDL_GameControllerGetAxis(self._active, axis) / FULL_AXIS
            if value := past_dead_zone(abs(travel), dead_zone if halves[0] else TRIGGER_DEAD_ZONE):
                self.values[halves[travel > 0]] = value

    def _open(self, device: int) -> None:
        instance = sdl2.SDL_JoystickGetDeviceInstanceID(device)
        is_new = instance not in self._pads and instance not in self._ignored
        if is_new and (pad := sdl2.SDL_GameControllerOpen(device)):
            self._pads[instance] = pad
            self._active = self._active or pad
            name = sdl2.SDL_GameControllerName(pad) or b"Gamepad"
            self.messages.append(f"{name.decode(errors='replace')} connected")

    def _close(self, instance: int) -> None:
        if pad := self._pads.pop(instance, None):
            sdl2.SDL_GameControllerClose(pad)
            if pad is self._active:
                self._active = next(iter(self._pads.values()), None)
            self.messages.append("Gamepad disconnected")
