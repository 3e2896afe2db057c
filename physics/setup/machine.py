"""A vehicle's derived settings, and the shares of steering, drive and brakes among its axles."""

import math
from collections.abc import Sequence
from statistics import fmean

from physics.chassis.parts import Axle, Machine
from physics.chassis.record import Chassis
from physics.powertrain.engine import PER_RPM
from physics.powertrain.parts import Engine
from physics.setup.wheels import GRAVITY, rest_length
from physics.wheel.record import WheelRecord

OUT_OF_DATE = 2.0  # no control is at this, so the next tick applies its own afresh
REVVING_TIME = 0.42  # s in which peak torque would spin a free engine to its limit
ENGINE_BRAKING = 0.2  # of peak torque
CLUTCH_MARGIN = 1.6  # times peak torque
LAUNCH_SHARE = 0.4  # of the way from idle to the limiter
BRAKING, PARKING, TRACK_STEERING = 1.3, 0.7, 0.6  # each one's force, in vehicle weights
PRELOAD = 0.01  # a limited slip's, as a force in vehicle weights
BELT_MASS = 0.035  # each belt's, as a share of the vehicle's
PIVOT_ACCELERATION = 0.18  # g; centripetal, at a belt, in a pivot at full steer
BELT_STIFFNESS = 25.0  # times a road wheel's spring
LEAST_HEIGHT = 0.15  # of the wheel's radius; a rider's balance divides by the height
RIDER_STRENGTH = 0.55  # of the torque that would lift the bike off its side


def axles_of(machine: Machine) -> list[Axle]:
    return [Machine.axles.item(machine, place) for place in range(machine.axle_count)]


def adopt_machine(machine: Machine, model: Machine) -> None:
    """Takes another machine's settings and layout, and keeps its own controls and motion."""
    machine.copy_settings(model)
    machine = machine.raw
    for name in ("has_engine", "has_tracks", "has_rider", "axle_count"):
        setattr(machine, name, getattr(model, name))
    machine.axles[:] = model.axles
    for axle, source in zip(axles_of(machine), axles_of(model), strict=True):
        axle.differential.copy_settings(source.differential)  # with which of them are derived
    machine.hitch.local_position = model.hitch.local_position
    machine.coupler.local_position = model.coupler.local_position
    machine.tracks.local_idler = model.tracks.local_idler
    machine.tracks.local_sprocket = model.tracks.local_sprocket


def fit_machine(chassis: Chassis, wheels: Sequence[WheelRecord]) -> None:
    machine, axles = chassis.machine, axles_of(chassis.machine)
    weight = sum(wheel.static_load for wheel in wheels)
    full_grip = sum(wheel.static_load * wheel.wheel.radius for wheel in wheels)  # N·m at 1 g
    for axle in axles:
        wheels[axle.left].has_solid_axle = axle.solid and axle.left != axle.right
        axle.differential.derive(preload=PRELOAD * full_grip)
    machine.center_differential.derive(preload=PRELOAD * full_grip)
    _fit_brakes(machine, axles, full_grip)
    _fit_steering(machine, axles)
    _fit_engine(machine)
    _share_drive(machine, axles, wheels)
    if machine.has_tracks:
        tracks, stiffness = machine.tracks, BELT_STIFFNESS * wheels[0].spring.rate
        tracks.derive(belt_stiffness=stiffness, steering_torque=TRACK_STEERING * full_grip)
        pivot_speed = math.sqrt(PIVOT_ACCELERATION * GRAVITY * axles[0].track / 2)
        tracks.derive(belt_mass=BELT_MASS * weight / GRAVITY, pivot_speed=pivot_speed)
        for wheel in wheels:
            wheel.inertia += tracks.belt_mass * wheel.wheel.radius**2 / len(axles)
    if machine.has_rider:
        rider, rear = machine.rider, wheels[-1]
        height = rear.wheel.radius + rest_length(rear) - rear.mount.z
        rider.height = max(height, LEAST_HEIGHT * rear.wheel.radius)
        rider.wheelbase = axles[0].y - axles[-1].y
        rider.derive(max_torque=RIDER_STRENGTH * weight * rider.height)


def _fit_brakes(machine: Machine, axles: list[Axle], full_grip: float) -> None:
    brakes = machine.brakes
    brakes.derive(max_torque=BRAKING * full_grip, handbrake_torque=PARKING * full_grip)
    if brakes.applied_pedal or brakes.applied_lever:
        brakes.applied_pedal = OUT_OF_DATE
    brakes.per_share = brakes.max_torque / (sum(axle.brake_share for axle in axles) or 1)
    brakes.per_handbraked_axle = brakes.handbrake_torque / (sum(a.handbrake for a in axles) or 1)


def _fit_steering(machine: Machine, axles: list[Axle]) -> None:
    """The path's curvature is how fast the steer's tangent grows along the vehicle."""
    middle = fmean(axle.y for axle in axles)
    spread = sum((axle.y - middle) ** 2 for axle in axles)
    slope = sum((axle.y - middle) * axle.steer for axle in axles)
    machine.steering.curvature = slope / spread if spread else 0.0
    if machine.steering.applied:
        machine.steering.applied = OUT_OF_DATE


def _fit_engine(machine: Machine) -> None:
    engine, gearbox = machine.engine, machine.gearbox
    peak = max(torque for _, torque in engine.torque_curve)
    inertia = max(peak * REVVING_TIME / (engine.max_rpm * PER_RPM), Engine.inertia.within[0])
    engine.derive(inertia=inertia, braking_torque=ENGINE_BRAKING * peak)
    engine.speed = max(engine.speed, engine.idle_rpm * PER_RPM)
    launch = engine.idle_rpm + LAUNCH_SHARE * (engine.max_rpm - engine.idle_rpm)
    machine.clutch.derive(max_torque=CLUTCH_MARGIN * peak, launch_rpm=launch)
    gearbox.count = len(gearbox.ratios)


def _share_drive(machine: Machine, axles: list[Axle], wheels: Sequence[WheelRecord]) -> None:
    """Chains the driven axles. One with larger wheels is geared down to match the others."""
    shares = [axle.drive_share for axle in axles]
    if machine.has_tracks:  # each belt is solved as its first wheel
        shares = [1.0] + [0.0] * (len(axles) - 1)
    total = sum(shares) or 1
    radii = [wheels[axle.left].wheel.radius for axle in axles]
    mean_radius = sum(r * share for r, share in zip(radii, shares, strict=True)) / total
    machine.driven_radius, machine.first_driven = mean_radius or radii[0], -1
    for place, axle in reversed(list(enumerate(axles))):
        axle.torque_share, axle.size = shares[place] / total, radii[place] / machine.driven_radius
        if shares[place]:
            axle.next_driven, machine.first_driven = machine.first_driven, place
        own = wheels[axle.left : axle.right + 1]
        for wheel in own:
            is_driven = shares[place] > 0 or machine.has_tracks
            if wheel.is_driven and not is_driven:
                wheel.motor_torque = 0.0
            wheel.is_driven = is_driven
            wheel.shaft.drive_share = axle.torque_share * axle.size / len(own)
    machine.has_locks = machine.has_tracks
