"""A vehicle's derived settings, and the split of steering, drive and brakes among its axles."""

from collections.abc import Sequence
from statistics import fmean

from physics.core.records import derive
from physics.core.units import RPM_TO_ANGULAR_VELOCITY
from physics.model.aids import fit_aids
from physics.model.rider import fit_rider
from physics.model.tracks import fit_tracks
from physics.powertrain.records import Axle, Engine
from physics.solver.machine import Machine
from physics.wheel.record import WheelRecord

REVVING_TIME = 0.42  # s in which peak torque would spin a free engine to its limit
ENGINE_BRAKING = 0.2  # of peak torque
CLUTCH_MARGIN = 1.6  # times peak torque
LAUNCH_RPM = 0.4  # of the way from idle to the limiter
BRAKING, PARKING = 1.3, 0.7  # each one's force, in vehicle weights
PRELOAD = 0.01  # a limited slip's, as a force in vehicle weights


def axles_of(machine: Machine) -> list[Axle]:
    """From the front. They are public views if `machine` is one."""
    return [
        Machine.axles.part.view(machine, index) for index in range(Machine.axle_count.load(machine))
    ]


def fit_machine(machine: Machine, wheels: Sequence[WheelRecord]) -> None:
    axles = axles_of(machine)
    full_grip = sum(wheel.static_load * wheel.wheel.radius for wheel in wheels)  # N·m at 1 g
    for axle in axles:
        wheels[axle.left].has_solid_axle = axle.solid and axle.left != axle.right
        derive(axle.differential, preload=PRELOAD * full_grip)
    derive(machine.center_differential, preload=PRELOAD * full_grip)
    derive(machine.brakes, max_torque=BRAKING * full_grip, handbrake_torque=PARKING * full_grip)
    _split_brakes(machine, axles, wheels)
    _fit_steering(machine, axles)
    _fit_engine(machine)
    fit_aids(machine, axles, wheels)
    if machine.tracks.is_fitted:
        _split_drive(machine, axles, wheels, [1.0] + [0.0] * (len(axles) - 1))
        fit_tracks(machine.tracks, axles[0].track, wheels, full_grip)
    else:
        _split_drive(machine, axles, wheels, [axle.drive_share for axle in axles])
    if machine.rider.is_fitted:
        fit_rider(machine.rider, axles[0].y - axles[-1].y, wheels)


def _split_brakes(machine: Machine, axles: list[Axle], wheels: Sequence[WheelRecord]) -> None:
    per_share = machine.brakes.max_torque / (sum(axle.brake_share for axle in axles) or 1)
    per_axle = machine.brakes.handbrake_torque / (sum(axle.handbrake for axle in axles) or 1)
    for axle in axles:
        own = wheels[axle.left : axle.right + 1]
        for wheel in own:
            wheel.max_brake_torque = per_share * axle.brake_share / len(own)
            wheel.max_handbrake_torque = per_axle * axle.handbrake / len(own)


def _fit_steering(machine: Machine, axles: list[Axle]) -> None:
    """The path's curvature is how fast the steer's tangent grows along the vehicle."""
    middle = fmean(axle.y for axle in axles)
    spread = sum((axle.y - middle) ** 2 for axle in axles)
    slope = sum((axle.y - middle) * axle.steer for axle in axles)
    machine.steering.curvature = slope / spread if spread else 0.0


def _fit_engine(machine: Machine) -> None:
    engine = machine.engine
    peak = max(torque for _, torque in engine.torque_curve)
    inertia = peak * REVVING_TIME / (engine.max_rpm * RPM_TO_ANGULAR_VELOCITY)
    derive(
        engine, inertia=max(inertia, Engine.inertia.within[0]), braking_torque=ENGINE_BRAKING * peak
    )
    launch = engine.idle_rpm + LAUNCH_RPM * (engine.max_rpm - engine.idle_rpm)
    derive(machine.clutch, max_torque=CLUTCH_MARGIN * peak, launch_rpm=launch)
    machine.gearbox.gear_count = len(machine.gearbox.ratios)


def _split_drive(
    machine: Machine, axles: list[Axle], wheels: Sequence[WheelRecord], shares: list[float]
) -> None:
    """Chains the driven axles. One with larger wheels is geared down to match the others."""
    total = sum(shares) or 1
    radii = [wheels[axle.left].wheel.radius for axle in axles]
    mean_radius = sum(r * share for r, share in zip(radii, shares, strict=True)) / total
    machine.driven_radius, machine.first_driven = mean_radius or radii[0], -1
    for index, axle in reversed(list(enumerate(axles))):
        axle.torque_split = shares[index] / total
        axle.gearing = radii[index] / machine.driven_radius
        if shares[index]:
            axle.next_driven, machine.first_driven = machine.first_driven, index
        own = wheels[axle.left : axle.right + 1]
        for wheel in own:
            wheel.is_driven = shares[index] > 0
            wheel.drive_share = axle.torque_split * axle.gearing / len(own)
