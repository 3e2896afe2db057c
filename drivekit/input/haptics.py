"""A racing wheel's motor, as a constant force and a damper of SDL's haptic interface."""

from typing import Any

from drivekit.input.gamepads import FULL_AXIS, sdl2

FORCE_LIFE = 150  # ms that a request lasts, so that the motor lets go if the game hangs or dies
FULL_SATURATION = 0xFFFF


class _Effect:
    """Does nothing on a device that refuses its kind."""

    def __init__(self, haptic: Any, kind: int, member: str) -> None:
        self._haptic, self._effect, self._is_running = haptic, sdl2.SDL_HapticEffect(), False
        self.values = getattr(self._effect, member)
        self.values.type, self.values.length = kind, FORCE_LIFE
        self.values.direction.type = sdl2.SDL_HAPTIC_STEERING_AXIS
        self.id = sdl2.SDL_HapticNewEffect(haptic, self._effect) if haptic else -1

    def play(self, is_on: bool) -> None:
        """Starts it afresh with its present `values`, or stops it."""
        if self.id < 0 or not (is_on or self._is_running):
            return
        self._is_running = is_on
        if is_on and sdl2.SDL_HapticUpdateEffect(self._haptic, self.id, self._effect) >= 0:
            sdl2.SDL_HapticRunEffect(self._haptic, self.id, 1)
        else:
            sdl2.SDL_HapticStopEffect(self._haptic, self.id)


class Motor:
    """Does nothing on a device that has none. Close it before its joystick."""

    def __init__(self, joystick: Any) -> None:
        self._is_started = sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_HAPTIC) == 0
        self._haptic = sdl2.SDL_HapticOpenFromJoystick(joystick) if self._is_started else None
        if self._haptic:
            sdl2.SDL_HapticSetAutocenter(self._haptic, 0)  # the wheel's own centering spring
        self._force = _Effect(self._haptic, sdl2.SDL_HAPTIC_CONSTANT, "constant")
        self._damper = _Effect(self._haptic, sdl2.SDL_HAPTIC_DAMPER, "condition")

    @property
    def is_present(self) -> bool:
        return self._force.id >= 0

    def push(self, force: float) -> None:
        """From -1 to 1, toward the axis's positive end.

        SDL's direction is where a force comes from, so a positive level pushes the other way.
        """
        self._force.values.level = level = -round(force * FULL_AXIS)
        self._force.play(level != 0)

    def damp(self, strength: float, limit: float) -> None:
        """Has the wheel resist its own motion. Both are from 0 to 1, on a scale of its maker's."""
        damper = self._damper.values
        damper.left_coeff[0] = damper.right_coeff[0] = coefficient = round(strength * FULL_AXIS)
        damper.left_sat[0] = damper.right_sat[0] = saturation = round(limit * FULL_SATURATION)
        self._damper.play(coefficient > 0 and saturation > 0)

    def close(self) -> None:
        self._force.play(False)
        self._damper.play(False)
        if self._haptic:
            sdl2.SDL_HapticClose(self._haptic)  # which destroys the effects
        if self._is_started:
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_HAPTIC)
