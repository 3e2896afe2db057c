"""The force on a racing wheel, from the vehicle's steering torque.

The road centers the wheel like a spring `k` that acts a frame or two, `τ`, late. That is a negative
damper of `k τ`, so a wheel that is let go swings unless it is damped by more. The wheel's own
damper has no delay, but some wheels lack one and its scale is the maker's. So the force has a
damper too, which is enough alone. Both grow with the strength, as `k` does.
"""

import math
from statistics import fmean

from drivekit.input.gamepads import past_dead_zone
from drivekit.input.racing_wheel import RacingWheel, lock_of
from physics import Vehicle
from physics.core.tolerances import TINY
from physics.core.vectors import clamp
from physics.group import assembly_of

FADE_IN = 1.0  # s over which the force returns, so that it never starts with a jerk
LONGEST_FRAME = 0.1  # s of the fade that one frame may count for
DAMPING = 0.4  # of a hard turn's force for each rad/s of the wheel, at a `force_damping` of 1
DAMPED_RATIO, DAMPED_SPEED = 15.0, 28.0  # the steering ratio and the m/s that DAMPING is sized for
DAMPED_FRAME = 0.035  # s; the same for the frame time. In longer frames, it would shake the wheel
FRAME_SMOOTHING = 0.1  # of each new frame time, so that one slow frame is not felt
END_STOP = 20.0  # degrees past the vehicle's lock, at which the wheel pushes back with its limit
PEAK_TRAIL = 0.4  # a tire's greatest aligning torque, over its load and its trail at no slip
LEAST_TRAIL = 0.02  # of the radius
CLIPPING_SHOWN = 0.3  # s, so that a single frame's clipping can be seen


class ForceFeedback:
    """Call `feel` after each tick and `update` once a frame. `force` is positive to the right."""

    def __init__(self, wheel: RacingWheel) -> None:
        self._wheel, self._placements, self._angle = wheel, 0, 0.0
        self._frame_time = DAMPED_FRAME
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
        damping = settings.force_damping * settings.force_strength
        rate, self._angle = math.radians(wheel.angle - self._angle) / (dt or math.inf), wheel.angle
        self._frame_time += (dt - self._frame_time) * FRAME_SMOOTHING
        road_gain, damper_gain = _stable_gains(vehicle, self._frame_time)
        force = (
            clamp(road * road_gain, -limit, limit) - stop - DAMPING * damper_gain * damping * rate
        )
        self.force = clamp(force, -limit, limit) * self._fade
        wheel.push(self.force, damping * self._fade)
        self._fade = min(self._fade + min(dt, LONGEST_FRAME) / FADE_IN, 1.0)


def _stable_gains(vehicle: Vehicle, frame_time: float) -> tuple[float, float]:
    """The factors on the road's force and on the damper.

    Quick steering, speed and delay all need more damping. But the damper is late too, which limits
    it, and where it cannot give what is needed the road's force gives way.
    """
    delay = max(frame_time / DAMPED_FRAME, TINY)
    stiffness = DAMPED_RATIO / vehicle.steering.ratio
    needed = max(stiffness * delay, 1.0) * max(abs(vehicle.speed) / DAMPED_SPEED, 1.0)
    given = min(needed, 1.0 / delay)
    return given / needed, given


def hard_turn_torque(vehicle: Vehicle) -> float:
    """About the steering's greatest on asphalt. It stands for the power assist of each vehicle."""
    moment = 0.0
    for axle in vehicle.axles.values():
        for wheel in vehicle.wheels[axle.left : axle.right + 1] if axle.steer else ():
            trail = max(PEAK_TRAIL * wheel.friction.pneumatic_trail, LEAST_TRAIL)
            lever = trail * wheel.wheel.radius + abs(wheel.caster_trail)
            moment += abs(axle.steer) * wheel.static_load * lever
    return moment / vehicle.steering.ratio or math.inf
