"""Raw joysticks through SDL: wheels, pedals and shifters, whose layouts nobody knows in advance."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from drivekit.input.gamepads import FULL_AXIS, sdl2

HAT_SIDES = {
    "up": sdl2.SDL_HAT_UP,
    "right": sdl2.SDL_HAT_RIGHT,
    "down": sdl2.SDL_HAT_DOWN,
    "left": sdl2.SDL_HAT_LEFT,
}


class Source(NamedTuple):
    device: str  # its name, numbered if another has the same
    control: str  # such as "axis 0", "button 4" or "hat 0 up"


class Joysticks:
    """All connected devices. `Gamepads` has started SDL, and pumps its events."""

    def __init__(self) -> None:
        self.handles: dict[str, Any] = {}
        self.instances: dict[str, int] = {}

    def unplugged(self) -> list[str]:
        return [name for name, own in self.handles.items() if not sdl2.SDL_JoystickGetAttached(own)]

    def is_wheel(self, name: str) -> bool:
        return bool(sdl2.SDL_JoystickGetType(self.handles[name]) == sdl2.SDL_JOYSTICK_TYPE_WHEEL)

    def read(self) -> dict[Source, float]:
        """Axes from -1 to 1, and buttons as 0 or 1. It opens any device that is new."""
        for index in range(sdl2.SDL_NumJoysticks()):
            instance = sdl2.SDL_JoystickGetDeviceInstanceID(index)
            if instance not in self.instances.values() and (own := sdl2.SDL_JoystickOpen(index)):
                stem = (sdl2.SDL_JoystickName(own) or b"Joystick").decode(errors="replace")
                names = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
                name = next(name for name in names if name not in self.handles)
                self.handles[name], self.instances[name] = own, instance
        return {
            Source(name, control): value
            for name, handle in self.handles.items()
            for control, value in _controls(handle)
        }

    def close(self, name: str) -> None:
        del self.instances[name]
        sdl2.SDL_JoystickClose(self.handles.pop(name))


def _controls(joystick: Any) -> Iterator[tuple[str, float]]:
    for axis in range(sdl2.SDL_JoystickNumAxes(joystick)):
        yield f"axis {axis}", max(sdl2.SDL_JoystickGetAxis(joystick, axis) / FULL_AXIS, -1.0)
    for button in range(sdl2.SDL_JoystickNumButtons(joystick)):
        yield f"button {button}", float(sdl2.SDL_JoystickGetButton(joystick, button))
    for hat in range(sdl2.SDL_JoystickNumHats(joystick)):
        sides = sdl2.SDL_JoystickGetHat(joystick, hat)
        for side, bit in HAT_SIDES.items():
            yield f"hat {hat} {side}", float(bool(sides & bit))
