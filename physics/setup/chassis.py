"""What a group's solver needs to know of its wheels and its body together."""

from collections.abc import Sequence

import numpy as np

from physics.chassis.record import Chassis
from physics.core.vectors import Vec3
from physics.setup import wheels as wheel_setup
from physics.setup.machine import fit_machine
from physics.wheel.record import WheelRecord

USUAL_DT = 0.01  # s; the tick that a group is fitted for until it joins a simulation
MAX_PHASE_PER_TICK = 1.2
"""Radians of a spring's swing. Bullet moves the body once a tick, which is stable up to 1.7."""
REACTION_SHARE = 0.25  # of the body's least inertia that its wheels' spin may push against


def fit_chassis(
    chassis: Chassis, wheels: Sequence[WheelRecord], design_mass: float, inertia: Vec3, dt: float
) -> None:
    """Derives all that follows from settings. Static loads are those of `design_mass`."""
    chassis, wheels = chassis.raw, [wheel.raw for wheel in wheels]
    rating = 2 * sum(wheel.static_load for wheel in wheels) * chassis.mass / design_mass
    least_inertia = min((moment for moment in inertia if moment > 0), default=np.inf)
    for wheel in wheels:
        wheel_setup.derive_settings(wheel)
        wheel.derive(load_rating=rating / len(wheels))
        wheel_setup.mount(wheel)
    if chassis.machine.is_fitted:
        fit_machine(chassis, wheels)
    for wheel in wheels:
        wheel.reaction_inertia = min(wheel.inertia, REACTION_SHARE * least_inertia / len(wheels))
    chassis.has_pairs = False
    for left, right in wheel_setup.find_pairs(wheels):
        if wheel_setup.is_coupled(wheels[left]) or wheel_setup.is_coupled(wheels[right]):
            wheels[left].partner, chassis.has_pairs = right - left, True
    if wheels:
        _share_mass(chassis, wheels, inertia, dt)
        _bound_reach(chassis, wheels)


def _share_mass(chassis: Chassis, wheels: Sequence[WheelRecord], inertia: Vec3, dt: float) -> None:
    """The mass that each wheel may count on while all push at once.

    It is that of the body's lightest mode: one over the greatest eigenvalue of M⁻¹ Σ JᵀJ. A
    damper or tire that takes no more than this mass's momentum in a substep cannot overshoot.
    """
    scale = np.sqrt([1 / chassis.mass] * 3 + [1 / moment if moment else 0.0 for moment in inertia])
    rows = []
    for wheel in wheels:
        x, y, z = wheel.local_top - wheel.local_up * wheel_setup.rest_length(wheel)
        z -= wheel.wheel.radius
        rows.append([(1, 0, 0, 0, z, -y), (0, 1, 0, -z, 0, x), (0, 0, 1, y, -x, 0)])
    jacobians = np.array(rows) * scale
    every, upright = jacobians.reshape(-1, 6), jacobians[:, 2]
    mobilities = np.linalg.eigvalsh(np.array([every.T @ every, upright.T @ upright]))[:, -1]
    chassis.contact_mass, chassis.strut_mass = (1 / mobilities).tolist()
    chassis.max_stiffness = chassis.strut_mass * (MAX_PHASE_PER_TICK / dt) ** 2


def _bound_reach(chassis: Chassis, wheels: Sequence[WheelRecord]) -> None:
    """A box round every place that a tire can be, at any steering and travel."""
    corners = []
    for wheel in wheels:
        size = wheel.wheel
        spread = 1.1 * (size.radius**2 + (size.width / 2) ** 2) ** 0.5 + abs(size.rim_offset)
        hubs = [wheel.mount, wheel.mount - wheel.local_up * wheel.spring.max_length]
        if chassis.machine.has_tracks:
            hubs += [chassis.machine.tracks.local_idler, chassis.machine.tracks.local_sprocket]
        for hub in hubs:
            corners += [hub - Vec3(spread, spread, spread), hub + Vec3(spread, spread, spread)]
    low, high = (Vec3(*map(end, zip(*corners, strict=True))) for end in (min, max))
    chassis.reach_center, chassis.reach_size = (low + high) * 0.5, (high - low) * 0.5
