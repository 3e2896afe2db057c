"""Slip, from the motion of the patch and the sliding of the tread."""

import math

from physics.core.kernel import kernel
from physics.core.roles import Scratch, State
from physics.core.tolerances import MIN_SLIDING_SPEED
from physics.core.vectors import Vec3, dot
from physics.tire.pacejka import MAX_SLIP, arctangent
from physics.tire.records import Patch, Slip, Tire

CRAWL_SPEED = 0.5  # m/s; slower, a tread that starts to slide has peak grip, as in static friction


@kernel
def measure_slip(
    tire: State[Tire], scratch: Scratch[Tire], patch: Patch, velocity: Vec3, axle: Vec3
) -> None:
    """The patch's speed over the ground, and the tread's slip as the last substep left it."""
    tire.longitudinal_speed = dot(velocity, patch.forward)
    tire.lateral_speed = dot(velocity, patch.side)
    lean = -dot(axle, patch.normal)
    scratch.lateral_slip_speed = camber_speed(tire, lean) - tire.lateral_speed
    tread_slip(scratch.slip, tire, lean)


@kernel
def camber_speed(tire: State[Tire], lean: float) -> float:
    """The sideways slip speed that stands for camber thrust."""
    return tire.grip.camber_slip * lean * abs(tire.longitudinal_speed)


@kernel
def tread_slip(slip: Slip, tire: State[Tire], lean: float) -> None:
    along, across = abs(tire.longitudinal_sliding) + MIN_SLIDING_SPEED, abs(tire.lateral_sliding)
    slip.sliding = math.sqrt(along * along + across * across)
    speed = abs(tire.longitudinal_speed)
    if speed < CRAWL_SPEED:
        speed = max(speed, min(slip.sliding / tire.grip.longitudinal.peak_slip, CRAWL_SPEED))
    tire.reference_speed = max(speed, CRAWL_SPEED)  # so that a tire at rest reads no slip
    slip.per_speed, slip.lean = 1.0 / speed, lean
    slip.rolling = min(max(tire.longitudinal_speed * (1.0 / CRAWL_SPEED), -1.0), 1.0)
    ratio, angle = along * slip.per_speed, arctangent(across * slip.per_speed)
    slip.combined = min(math.sqrt(ratio * ratio + angle * angle), MAX_SLIP)
