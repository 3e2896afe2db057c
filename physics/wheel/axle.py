"""What ties a left wheel to its right one: anti-roll bar, roll center and solid axle."""

import math

from physics.core.kernel import kernel
from physics.core.tolerances import MAX_ROLL_CENTER_LEVER, TINY
from physics.wheel.record import Coupling, WheelRows


@kernel
def uncouple(coupling: Coupling) -> None:
    coupling.force = coupling.stiffness = coupling.damping = coupling.other_velocity = 0.0
    coupling.link_force = coupling.link_speed = coupling.roll = 0.0


@kernel
def couple_pair(left: WheelRows, right: WheelRows, max_stiffness: float) -> None:
    per_track = left.model.per_track
    roll = (right.state.spring.length - left.state.spring.length) * per_track
    left.scratch.coupling.roll = right.scratch.coupling.roll = roll
    _twist_bar(left, right, roll, per_track, max_stiffness)
    _load_links(left, right, per_track)
    if left.model.has_solid_axle:
        # The hubs stand out along the beam, so its slope is that between the struts.
        span = right.model.strut.mount.x - left.model.strut.mount.x
        tilt = math.degrees(math.atan2(right.state.spring.length - left.state.spring.length, span))
        left.state.alignment.axle_tilt = right.state.alignment.axle_tilt = tilt


@kernel
def _in_series(left: float, right: float) -> float:
    """The rate of a bar whose halves come from bars of these rates: their harmonic mean."""
    return 2.0 * left * right / (left + right + TINY)


@kernel
def _twist_bar(
    left: WheelRows, right: WheelRows, roll: float, per_track: float, max_stiffness: float
) -> None:
    """A torque `stiffness * roll` is a pair of forces, a track apart."""
    to_linear = per_track * per_track
    stiffness = _in_series(left.model.arb_stiffness, right.model.arb_stiffness) * to_linear
    stiffness = min(stiffness, 0.5 * max_stiffness)
    damping = _in_series(left.model.arb_damping, right.model.arb_damping) * to_linear
    force = stiffness * roll / per_track
    on_left = left.scratch.coupling
    on_right = right.scratch.coupling
    on_left.force, on_right.force = force, -force
    on_left.stiffness = on_right.stiffness = stiffness
    on_left.damping = on_right.damping = damping
    on_left.other_velocity = right.state.spring.velocity
    on_right.other_velocity = left.state.spring.velocity


@kernel
def _load_links(left: WheelRows, right: WheelRows, per_track: float) -> None:
    """Side force at a roll center `h` high moves `force * h / track` of load past the springs.

    By the same lever, roll scrubs the tires sideways, which keeps the energy in balance.
    """
    if left.state.is_grounded or right.state.is_grounded:
        height = 0.5 * (left.model.roll_center_height + right.model.roll_center_height)
        lever = min(height * per_track, MAX_ROLL_CENTER_LEVER)
        transfer = (left.state.tire.lateral_force + right.state.tire.lateral_force) * lever
        scrub = (left.state.spring.velocity - right.state.spring.velocity) * lever
        on_left, on_right = left.scratch.coupling, right.scratch.coupling
        on_left.link_force, on_right.link_force = transfer, -transfer
        on_left.link_speed = on_right.link_speed = scrub
