"""What the solver needs to know of a body and its wheels together."""

from collections.abc import Sequence

import numpy as np

from physics.core.records import derive
from physics.core.tolerances import MAX_HUB_INERTIA, MAX_PHASE_PER_TICK, MAX_REACTION_INERTIA
from physics.core.vectors import Vec3, norm
from physics.model import wheels as wheel_model
from physics.model.machine import axles_of, fit_machine
from physics.model.tires import fit_tire
from physics.solver.chassis import ChassisRecord
from physics.solver.machine import Machine
from physics.wheel.record import WheelRecord

MIN_TRACK = 0.002  # m; offsets may put a pair's wheels at one place
USUAL_DT = 0.01  # s; the tick that a chassis is fitted for until it joins a simulation


def fit_chassis(
    chassis: ChassisRecord,
    wheels: Sequence[WheelRecord],
    design_mass: float,
    inertia: Vec3,
    dt: float,
) -> None:
    """Derives all that follows from settings, in raw records. Static loads are `design_mass`'s."""
    for wheel in wheels:
        wheel_model.derive_settings(wheel, chassis.machine)
    mount_wheels(chassis, wheels, design_mass, inertia, dt)


def mount_wheels(
    chassis: ChassisRecord,
    wheels: Sequence[WheelRecord],
    design_mass: float,
    inertia: Vec3,
    dt: float,
) -> None:
    """The rest of `fit_chassis`, for wheels whose own settings have been derived."""
    rating = 2 * sum(wheel.static_load for wheel in wheels) * chassis.mass / design_mass
    least_inertia = min((moment for moment in inertia if moment > 0), default=np.inf)
    for wheel in wheels:
        derive(wheel, load_rating=rating / len(wheels))
        wheel_model.mount_strut(wheel)
        fit_tire(wheel, chassis.machine)
        wheel_model.size_tire(wheel)
    if chassis.machine.axle_count:
        fit_machine(chassis.machine, wheels)
        _derive_steer(chassis.machine, wheels)
    for wheel in wheels:
        wheel.strut.compliance = wheel.compliance_steer / wheel.static_load
        most = MAX_REACTION_INERTIA * least_inertia / len(wheels)
        wheel.reaction_inertia, wheel.partner = min(wheel.inertia, most), 0
    for left, right in wheel_model.find_pairs(wheels):
        if wheel_model.is_coupled(wheels[left]) or wheel_model.is_coupled(wheels[right]):
            track = wheel_model.hub_top(wheels[right]).x - wheel_model.hub_top(wheels[left]).x
            wheels[left].partner, wheels[left].per_track = right - left, 1 / max(track, MIN_TRACK)
    chassis.has_pairs = any(wheel.partner for wheel in wheels)
    chassis.has_swivels = any(wheel.swivels for wheel in wheels)
    if wheels:
        _share_mass(chassis, wheels, inertia, dt)
        _bound_reach(chassis, wheels)


def _derive_steer(machine: Machine, wheels: Sequence[WheelRecord]) -> None:
    """Bikes, tracked vehicles and trailers have no linkage that is built to steer them."""
    if not (machine.rider.is_fitted or machine.tracks.is_fitted or machine.coupler.kind != "none"):
        for axle in axles_of(machine):
            for wheel in wheels[axle.left : axle.right + 1]:
                wheel_model.derive_steer(wheel, axle.steer)


def _share_mass(
    chassis: ChassisRecord, wheels: Sequence[WheelRecord], inertia: Vec3, dt: float
) -> None:
    """The mass that each wheel may count on while all push at once.

    It is that of the body's lightest mode: one over the greatest eigenvalue of M⁻¹ Σ JᵀJ. A
    damper or tire that takes no more than this mass's momentum in a substep cannot overshoot.
    """
    scale = np.sqrt([1 / chassis.mass] * 3 + [1 / moment if moment else 0.0 for moment in inertia])
    rows = []
    for wheel in wheels:
        x, y, z = wheel_model.hub_top(wheel) - wheel.strut.up * wheel_model.rest_length(wheel)
        z -= wheel.wheel.radius
        rows.append([(1, 0, 0, 0, z, -y), (0, 1, 0, -z, 0, x), (0, 0, 1, y, -x, 0)])
    jacobians = np.array(rows) * scale
    every, upright = jacobians.reshape(-1, 6), jacobians[:, 2]
    inverse_masses = np.linalg.eigvalsh(np.array([every.T @ every, upright.T @ upright]))[:, -1]
    chassis.contact_mass, chassis.strut_mass = (1 / inverse_masses).tolist()
    chassis.max_stiffness = chassis.strut_mass * (MAX_PHASE_PER_TICK / dt) ** 2
    for wheel in wheels:
        wheel.strut.inertia = min(wheel.strut.mass, MAX_HUB_INERTIA * chassis.strut_mass)


def _bound_reach(chassis: ChassisRecord, wheels: Sequence[WheelRecord]) -> None:
    """A box round every place that a tire can be, at any steering and travel."""
    corners = []
    for wheel in wheels:
        size = wheel.wheel
        spread = 1.1 * (size.radius**2 + (size.width / 2) ** 2) ** 0.5 + norm(wheel.strut.offset)
        hubs = [wheel.strut.mount, wheel.strut.mount - wheel.strut.up * wheel.spring.max_length]
        if chassis.machine.tracks.is_fitted:
            hubs += [chassis.machine.tracks.local_idler, chassis.machine.tracks.local_sprocket]
        for hub in hubs:
            corners += [hub - Vec3(spread, spread, spread), hub + Vec3(spread, spread, spread)]
    low, high = (Vec3(*map(end, zip(*corners, strict=True))) for end in (min, max))
    chassis.reach_center, chassis.reach_half_size = (low + high) * 0.5, (high - low) * 0.5
