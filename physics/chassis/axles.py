"""What ties a left wheel to its right one: anti-roll bar, roll center and solid axle."""

import math

from physics.core.kernel import kernel
from physics.core.vectors import TINY
from physics.wheel.record import WheelRecord

MAX_LEVER = 0.5  # roll center height over track; at more, load and side force feed each other


@kernel
def couple_pair(left: WheelRecord, right: WheelRecord, max_stiffness: float) -> None:
    per_track = 1.0 / (right.mount.x - left.mount.x)
    roll = (right.spring.length - left.spring.length) * per_track
    _twist_bar(left, right, roll, per_track, max_stiffness)
    _pass_through_links(left, right, per_track)
    if left.has_solid_axle:
        left.axle_tilt = right.axle_tilt = math.degrees(math.atan(roll))


@kernel
def _in_series(left: float, right: float) -> float:
    """The rate of a bar whose halves come from bars of these rates: their harmonic mean."""
    return 2.0 * left * right / (left + right + TINY)


@kernel
def _twist_bar(
    left: WheelRecord, right: WheelRecord, roll: float, per_track: float, max_stiffness: float
) -> None:
    """A torque `stiffness * roll` is a pair of forces, a track apart."""
    to_linear = per_track * per_track
    stiffness = _in_series(left.arb_stiffness, right.arb_stiffness) * to_linear
    stiffness = min(stiffness, 0.5 * max_stiffness)
    damping = _in_series(left.arb_damping, right.arb_damping) * to_linear
    force = stiffness * roll / per_track
    left.coupled_force, right.coupled_force = force, -force
    left.coupled_stiffness = right.coupled_stiffness = stiffness
    left.coupled_damping = right.coupled_damping = damping
    left.coupled_velocity, right.coupled_velocity = right.spring.velocity, left.spring.velocity


@kernel
def _pass_through_links(left: WheelRecord, right: WheelRecord, per_track: float) -> None:
    """Side force at a roll center `h` high moves `force * h / track` of load past the springs.

    By the same lever, roll scrubs the tires sideways, which keeps the energy in balance.
    """
    is_paired = left.is_grounded and right.is_grounded
    height = 0.5 * (left.roll_center_height + right.roll_center_height) if is_paired else 0.0
    lever = min(height * per_track, MAX_LEVER)
    transfer = (left.lateral_force + right.lateral_force) * lever
    left.link_force, right.link_force = transfer, -transfer
    left.link_speed = right.link_speed = (left.spring.velocity - right.spring.velocity) * lever
