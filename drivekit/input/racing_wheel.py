"""A racing wheel with its pedals and shifter, which may be separate devices and come and go."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from drivekit.input.calibration import GATES, Calibration, Travel, checked_travel
from drivekit.input.gamepads import PRESSED, past_dead_zone, sdl2
from drivekit.input.haptics import Motor
from drivekit.input.joysticks import Joysticks
from physics import Vehicle
from physics.core.errors import check_table
from physics.core.fields import Flag, Number
from physics.core.records import Record
from physics.core.roles import SETTING
from physics.core.vectors import clamp

PADDLES = ("shift_up", "shift_down")
PEDAL_DEAD_ZONE = 0.03
BAR_LOCK = 90.0  # degrees of the wheel for full steer, on a vehicle that has no handwheel
TRUE_TRAVEL = 0.7  # of a wheel that turns less far than the vehicle's; the rest catches up


class WheelSettings(Record):
    wheel_rotation = Number(
        SETTING, "°", "Of a racing wheel from stop to stop, as its driver sets it.", 900, (90, 2700)
    )
    force_strength = Number(SETTING, "", "Of the wheel's motor, in a hard turn.", 0.35, (0, 1))
    force_limit = Number(SETTING, "", "The most that the wheel's motor ever gives.", 0.5, (0, 1))
    force_damping = Number(SETTING, "", "How much the motor resists turning.", 0.5, (0, 1))
    invert_force = Flag(SETTING, "For a wheel that pulls away from the center.")


def lock_of(vehicle: Vehicle) -> float:
    """Degrees of the handwheel from the center to full steer."""
    has_bars = vehicle.rider.is_fitted or vehicle.tracks.is_fitted
    return BAR_LOCK if has_bars else vehicle.steering.max_angle * vehicle.steering.ratio or BAR_LOCK


class RacingWheel:
    """It opens no device until it has `travels`, or a `calibration` to show them to."""

    def __init__(self) -> None:
        self.settings = WheelSettings()
        self.calibration: Calibration | None = None
        self._travels: dict[str, Travel] = {}
        self._values: dict[str, float] = {}
        self._rested: set[str] = set()
        self._joysticks = Joysticks()
        self._motors: dict[str, Motor] = {}

    @property
    def travels(self) -> Mapping[str, Travel]:
        """Each control, by the name of its calibration step."""
        return MappingProxyType(self._travels)

    @travels.setter
    def travels(self, travels: Mapping[str, Any]) -> None:
        check_table("travels", travels)
        checked = {name: checked_travel(name, travel) for name, travel in travels.items()}
        self.destroy()
        self._travels, self._values, self._rested = checked, {}, set()

    @property
    def is_connected(self) -> bool:
        return self._steering_device in self._joysticks.handles

    @property
    def has_motor(self) -> bool:
        return any(motor.is_present for motor in self._motors.values())

    @property
    def instances(self) -> set[int]:
        """SDL's numbers for its devices, some of which SDL also offers as gamepads."""
        joysticks, learning = self._joysticks, self.calibration
        own = {travel.device for travel in (learning or self).travels.values()}
        return {
            instance
            for name, instance in joysticks.instances.items()
            if name in own or (learning and joysticks.is_wheel(name))
        }

    @property
    def angle(self) -> float:
        """Degrees to the right."""
        return self.amount("steer") * self.settings.wheel_rotation / 2

    @property
    def gate(self) -> int:
        """The H shifter's gear, or 0."""
        return next((gear for name, gear in GATES.items() if self.amount(name) > PRESSED), 0)

    def amount(self, name: str) -> float:
        """From 0 to 1, or from -1 for "steer"."""
        return self._values.get(name, 0.0)

    def steer_for(self, vehicle: Vehicle) -> float:
        """The wheel turns as the vehicle's own does, and reaches full lock by its stop."""
        if not (travel := abs(self.amount("steer"))):
            return 0.0
        lock, stop = lock_of(vehicle), self.settings.wheel_rotation / 2
        angle = travel * stop + max(lock - stop, 0.0) * past_dead_zone(travel, TRUE_TRAVEL) ** 2
        return math.copysign(min(angle / lock, 1.0), self.angle)

    def poll(self, has_focus: bool) -> list[str]:
        """Reads the devices, and returns the paddles that were pulled since the last poll."""
        if not (self._travels or self.calibration):
            return []
        for name in self._joysticks.unplugged():
            self._close(name)
        readings, before, self._values = self._joysticks.read(), self._values, {}
        if self.is_connected and not self._motors:
            device = self._steering_device
            self._motors[device] = Motor(self._joysticks.handles[device])
        if self.calibration:
            self.calibration.watch(readings)
        for name, travel in self._travels.items():
            if travel.source not in readings:
                self._rested.discard(name)
            elif has_focus and not self.calibration:
                self._values[name] = self._value(name, travel.fraction(readings[travel.source]))
        return [name for name in PADDLES if self.amount(name) > PRESSED >= before.get(name, 0.0)]

    def refresh_steering(self) -> None:
        """Reads the angle again between polls. Each frame that it is old delays the force."""
        if "steer" in self._values:
            sdl2.SDL_JoystickUpdate()
            travel = self._travels["steer"]
            if (reading := self._joysticks.read().get(travel.source)) is not None:
                self._values["steer"] = self._value("steer", travel.fraction(reading))

    def push(self, force: float, damping: float = 0.0) -> None:
        """Turns the wheel to the right for a moment, with a fraction of its motor's torque.

        `damping`, from 0 to 1, is for the wheel's own damper, if it has one.
        """
        for motor in self._motors.values():
            steer, limit = self._travels["steer"], self.settings.force_limit
            is_flipped = (steer.full < steer.rest) != self.settings.invert_force
            motor.push(clamp(-force if is_flipped else force, -limit, limit))
            motor.damp(clamp(damping, 0.0, 1.0), limit)

    def destroy(self) -> None:
        for name in list(self._joysticks.handles):
            self._close(name)

    @property
    def _steering_device(self) -> str:
        return self._travels["steer"].device if "steer" in self._travels else ""

    def _value(self, name: str, fraction: float) -> float:
        """A pedal counts once it has been seen at rest: many read half pressed until they move."""
        if name == "steer":
            return clamp(fraction, -1.0, 1.0)
        if fraction < PEDAL_DEAD_ZONE:
            self._rested.add(name)
        return past_dead_zone(fraction, PEDAL_DEAD_ZONE) if name in self._rested else 0.0

    def _close(self, name: str) -> None:
        if motor := self._motors.pop(name, None):
            motor.close()
        self._joysticks.close(name)
