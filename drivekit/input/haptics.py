"""A racing wheel's motor, as one constant-force effect of SDL's haptic interface."""

from typing import Any

from drivekit.input.gamepads import FULL_AXIS, sdl2

FORCE_LIFE = 150  # ms that a request lasts, so that the motor lets go if the game hangs or dies


class Motor:
    """Does nothing on a device that has none. Close it before its joystick."""

    def __init__(self, joystick: Any) -> None:
        self._is_started = sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_HAPTIC) == 0
        self._haptic = sdl2.SDL_HapticOpenFromJoystick(joystick) if self._is_started else None
        self._effect, self._id = sdl2.SDL_HapticEffect(), -1
        self._effect.type = sdl2.SDL_HAPTIC_CONSTANT
        self._effect.constant.direction.type = sdl2.SDL_HAPTIC_STEERING_AXIS
        self._effect.constant.length = FORCE_LIFE
        if self._haptic:
            sdl2.SDL_HapticSetAutocenter(self._haptic, 0)  # the wheel's own centering spring
            self._id = sdl2.SDL_HapticNewEffect(self._haptic, self._effect)

    @property
    def is_present(self) -> bool:
        return self._id >= 0

    def push(self, force: float) -> None:
        """From -1 to 1, toward the axis's positive end.

        SDL's direction is where a force comes from, so a positive level pushes the other way.
        """
        constant, level = self._effect.constant, -round(force * FULL_AXIS)
        if not self.is_present or level == constant.level == 0:
            return
        constant.level = level
        if level and sdl2.SDL_HapticUpdateEffect(self._haptic, self._id, self._effect) >= 0:
            sdl2.SDL_HapticRunEffect(self._haptic, self._id, 1)
        else:
            sdl2.SDL_HapticStopEffect(self._haptic, self._id)

    def close(self) -> None:
        self.push(0.0)
        if self._haptic:
            sdl2.SDL_HapticClose(self._haptic)  # which destroys the effect
        if self._is_started:
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_HAPTIC)
