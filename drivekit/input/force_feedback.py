"""The force on a racing wheel, from the vehicle's steering torque."""

import math
from statistics import fmean

from drivekit.input.gamepads import past_dead_zone
from drivekit.input.racing_wheel import RacingWheel, lock_of
from physics import Vehicle
from physics.core.vectors import clamp
from physics.group import assembly_of

FADE_IN = 1.0  # s over which the force returns, so that it never starts with a jerk
LONGEST_FRAME = 0.1  # s of the fade that one frame may count for
END_STOP = 20.0  # degrees past the vehicle's lock, at which the wheel pushes back with its limit
PEAK_TRAIL = 0.4  # a tire's greatest aligning torque, over its load and its trail at no slip
LEAST_TRAIL = 0.02  # of the radius
CLIPPING_SHOWN = 0.3  # s, so that a single frame's clipping can be seen


class ForceFeedback:
    """Call `feel` after each tick and `update` once a frame. `force` is positive to the right."""

    def __init__(self, wheel: RacingWheel) -> None:
        self._wheel, self._placements = wheel, 0
        self.release()

    @property
    def is_clipping(self) -> bool:
        """Whether the road asks for more than `force_limit`, which hides its detail."""
        return self._clipping > 0.0

    def release(self) -> None:
        """Lets go at once."""
        self.force = self._road = self._fade = self._clipping = 0.0
        self._torques: list[float] = []
        self._wheel.push(0.0)

    def feel(self, vehicle: Vehicle) -> None:
        if self._wheel.is_connected:
            self._torques.append(vehicle.steering.torque)

    def update(self, vehicle: Vehicle, dt: float) -> None:
        wheel, settings = self._wheel, self._wheel.settings
        placements = assembly_of(vehicle.group).placements + vehicle.simulation.runtime.restores
        if placements != self._placements:
            self._placements = placements
            self.release()
        if self._torques:
            self._road, self._torques = fmean(self._torques) / hard_turn_torque(vehicle), []
        road, limit = self._road * settings.force_strength, settings.force_limit
        self._clipping = CLIPPING_SHOWN if abs(road) > limit else self._clipping - dt
        past_lock = past_dead_zone((abs(wheel.angle) - lock_of(vehicle)) / END_STOP, 0.0)
        stop = math.copysign(past_lock * limit, wheel.angle) if settings.force_strength else 0.0
        self.force = clamp(clamp(road, -limit, limit) - stop, -limit, limit) * self._fade
        self._fade = min(self._fade + min(dt, LONGEST_FRAME) / FADE_IN, 1.0)
        wheel.push(self.force)


def hard_turn_torque(vehicle: Vehicle) -> float:
    """About the steering's greatest on asphalt. It stands for the power assist of each vehicle."""
    moment = 0.0
    for axle in vehicle.axles.values():
        for wheel in vehicle.wheels[axle.left : axle.right + 1] if axle.steer else ():
            trail = max(PEAK_TRAIL * wheel.friction.pneumatic_trail, LEAST_TRAIL)
            lever = trail * wheel.wheel.radius + abs(wheel.caster_trail)
            moment += abs(axle.steer) * wheel.static_load * lever
    return moment / vehicle.steering.ratio or math.inf
