"""What a driver knows of a vehicle: its limits on the present ground, and how it answers steer."""

import math
from typing import Any, NamedTuple

import numpy as np

from physics.controller import record_of
from physics.core.kernel import kernel
from physics.core.tolerances import TINY
from physics.core.units import GRAVITY, RPM_TO_ANGULAR_VELOCITY
from physics.core.vectors import clamp
from physics.core.views import formula_view, raw
from physics.group import assembly_of
from physics.model.machine import axles_of
from physics.solver.machine import Machine
from physics.tire.records import NO_SURFACE
from physics.vehicle import Vehicle
from physics.vehicle.vehicle import machine_of
from physics.wheel.record import WheelRecord

ROLL_ALLOWANCE = 0.8  # of a rigid body's tipping point: roll moves the weight outward
LEAN_ALLOWANCE = 0.9  # a rider needs some lean and grip in reserve, to balance
TRACK_ALLOWANCE = 0.7  # belts spend the rest of their grip on steering
TRACK_SCRUB = 1.3  # belts slip as they steer, so they must differ by more than geometry says
LEAST_GRIP = 0.01  # g; keeps ground with no grip at all from dividing by zero
TURN_IN_TIME = 0.05  # s that yaw takes to build even at a crawl
TRACKED_TURN_IN_TIME = 0.2  # s; belts must first overcome their own sideways scrub
REAR_TURN_IN_TIME = 0.3  # s; steered from behind, a vehicle first moves out of the turn


def _cornering_stiffness(wheel: WheelRecord) -> float:
    """m/s² per radian of slip angle."""
    return max(wheel.tire.grip.lateral.stiffness, LEAST_GRIP) * GRAVITY


def _tipping_point(vehicle: Vehicle) -> float:
    """In g. A vehicle with no width leans instead."""
    blueprint = vehicle.blueprint
    half_track = max(abs(hub.x) for hub in blueprint.hubs)
    height = max(blueprint.body.center_of_mass.z, 0.01)
    return ROLL_ALLOWANCE * half_track / height if half_track else math.inf


def _turn_in_time(vehicle: Vehicle) -> float:
    machine = machine_of(vehicle)
    if machine.tracks.is_fitted:
        return TRACKED_TURN_IN_TIME
    if machine.rider.is_fitted:
        return TURN_IN_TIME + 2 / machine.rider.response
    front, rear = (abs(axles_of(machine)[end].steer) for end in (0, -1))
    return REAR_TURN_IN_TIME if rear > front else TURN_IN_TIME


def can_steer(machine: Machine) -> bool:
    steering = raw(machine).steering
    return machine.tracks.is_fitted or (steering.max_angle > 0 and steering.curvature != 0)


def geared_top_speed(machine: Machine) -> float:
    """At the limiter in top gear, in m/s."""
    gearbox, limit = machine.gearbox, machine.engine.max_rpm * RPM_TO_ANGULAR_VELOCITY
    return limit * raw(machine).driven_radius / (gearbox.ratios[-1] * gearbox.final_drive)


def handwheel_lock(machine: Machine) -> float:
    """The handwheel's angle at `steer = 1`, in degrees."""
    return machine.steering.max_angle * machine.steering.ratio


class _Lean(NamedTuple):
    """A leaning tire's contact moves inward, so a bike leans further than its turn alone asks.

    The contact first crosses any flat middle of the tread, and then rolls round the crown.
    """

    flat_factor: float
    flat_angle: float
    crown_factor: float

    @classmethod
    def of(cls, vehicle: Vehicle) -> "_Lean":
        front, rear = vehicle.wheels[0].wheel, vehicle.wheels[-1].wheel
        height = max(vehicle.blueprint.body.center_of_mass.z, 1.2 * rear.radius)
        crown = min((front.crown_radius + rear.crown_radius) / 2, rear.radius)
        flat = max((front.width + rear.width) / 4 - crown, 0.0)
        return cls(rear.radius / (height - rear.radius), flat / height, height / (height - crown))

    def useful(self, lean: float) -> float:
        """The inverse of `_lean_needed`."""
        lean /= self.crown_factor
        return max(lean - self.flat_angle, lean / (1 + self.flat_factor))


@kernel
def _lean_needed(tires: _Lean, lean: float) -> float:
    crossing = clamp(tires.flat_factor * lean, -tires.flat_angle, tires.flat_angle)
    return tires.crown_factor * (lean + crossing)


class _TireGrip(NamedTuple):
    """A tire's peak forces per load, and the factor that its surface has in them."""

    lateral: float
    longitudinal: float
    surface: float

    @classmethod
    def of(cls, vehicle: Vehicle, wheel: WheelRecord) -> "_TireGrip":
        grip, surfaces = wheel.tire.grip, vehicle.simulation.runtime.surfaces.records
        factor = 1.0 if grip.surface == NO_SURFACE else surfaces[grip.surface].grip
        return cls(grip.lateral.peak, grip.longitudinal.peak, factor)

    def on(self, surface: float) -> "_TireGrip":
        scale = surface / max(self.surface, LEAST_GRIP)
        return _TireGrip(self.lateral * scale, self.longitudinal * scale, surface)


def basis_of(vehicle: Vehicle) -> list[object]:
    """All that a `Handling` is estimated from, in a form that is quick to compare."""
    runtime, lead = vehicle.simulation.runtime, assembly_of(vehicle.group)
    basis: list[object] = [runtime.dt, runtime.surfaces.revision, machine_of(vehicle).train_mass]
    basis += (bytes(formula_view(lead.wheels[end]).tire.grip.memory) for end in (0, -1))
    for unit in runtime.islands.train_of(lead):
        basis += (unit.revision, unit.wheels, *(record._storage.model for record in unit.records))
    return basis


@kernel
def lag(handling: "Handling", speed: float) -> float:
    """Seconds from steering to a change of course: the time to build up a slip angle."""
    return handling.turn_in_time + slip_time(handling, speed)


@kernel
def slip_time(handling: "Handling", speed: float) -> float:
    return speed / handling.stiffness


@kernel
def steer_for(handling: "Handling", curvature: float, speed: float) -> float:
    """The `steer` that holds a steady turn. It may lie beyond full lock."""
    if not handling.can_steer:
        return 0.0
    if handling.has_tracks:
        fade = 1.0 + speed / handling.fade_speed
        return TRACK_SCRUB * curvature * speed * fade / handling.pivot_rate
    if handling.has_rider:
        lean_per_curvature = speed * speed / GRAVITY
        tightest = lean_per_curvature * handling.lock * handling.usable_lock / handling.wheelbase
        most = min(handling.max_lean, math.atan(tightest))
        lean = math.atan(lean_per_curvature * curvature)
        return (
            _lean_needed(handling.lean, lean) if speed > handling.feet_down_speed else lean
        ) / most
    per_tangent = handling.curvature_per_tangent
    sliding = math.copysign(handling.understeer, per_tangent) * curvature * speed * speed
    return (math.atan(curvature / per_tangent) + sliding) / handling.lock


HANDLING = np.dtype(
    [
        *((name, bool) for name in ("has_rider", "has_tracks", "can_steer", "steers_by_front")),
        *(
            (name, float)
            for name in (
                *("wheelbase", "front_lever", "lock", "curvature_per_tangent", "understeer"),
                *("peak_slip_angle", "peak_slip", "stiffness", "turn_in_time"),
                *("cornering_limit", "braking_limit", "braking_per_pedal"),
                *("max_lean", "usable_lock", "feet_down_speed", "wheelie_force"),
                *("pivot_rate", "fade_speed", "belt_grip"),
            )
        ),
        ("lean", [(name, float) for name in _Lean._fields]),
    ],
    align=True,
)
"""The attributes of a `Handling` that compiled kernels read."""


class Handling:
    """Estimates, from the settings and from the ground that the tires last touched."""

    lag, steer_for = lag, steer_for

    def __init__(self, vehicle: Vehicle) -> None:
        machine, front, rear = (
            machine_of(vehicle),
            record_of(vehicle.wheels[0]),
            record_of(vehicle.wheels[-1]),
        )
        self.has_rider, self.has_tracks = machine.rider.is_fitted, machine.tracks.is_fitted
        self.wheelbase = max(front.strut.mount.y - rear.strut.mount.y, 2 * front.wheel.radius)
        self.front_lever = front.strut.mount.y
        self.lock = math.radians(machine.steering.max_angle)
        self.curvature_per_tangent = machine.steering.curvature
        self.steers_by_front = axles_of(machine)[0].steer > 0.5
        self.peak_slip_angle, self.peak_slip = (
            front.tire.grip.lateral.peak_slip,
            rear.tire.grip.longitudinal.peak_slip,
        )
        self.stiffness = _cornering_stiffness(rear)
        self.understeer = max(1 / _cornering_stiffness(front) - 1 / self.stiffness, 0.0)
        self.max_lean = math.radians(machine.rider.max_lean)
        self.usable_lock = machine.rider.control.usable_lock
        self.feet_down_speed = machine.rider.control.feet_down_speed
        self.lean = _Lean.of(vehicle)
        self.turn_in_time = _turn_in_time(vehicle)
        self.pivot_rate = machine.tracks.pivot_speed / max(abs(front.strut.mount.x), 0.01)
        self.fade_speed = machine.tracks.control.fade * machine.tracks.pivot_speed
        self._tipping_point = min(map(_tipping_point, vehicle.train))
        self._tires = [_TireGrip.of(vehicle, wheel) for wheel in (front, rear)]
        self.braking_per_pedal = max(
            sum(each.brakes.max_torque for each in vehicle.train)
            / (front.wheel.radius * machine.train_mass),
            LEAST_GRIP,
        )
        self.cornering_limit, self.braking_limit = self._limits(*self._tires)  # m/s²
        self.can_steer = can_steer(machine)
        weight = sum(record_of(wheel).static_load for wheel in vehicle.wheels)
        self.belt_grip = weight * front.tire.grip.longitudinal.peak  # N
        height = max(vehicle.blueprint.body.center_of_mass.z, TINY)
        self.wheelie_force = front.static_load * self.wheelbase / height

    def row(self) -> tuple[Any, ...]:
        """Of `HANDLING`."""
        return tuple(getattr(self, name) for name in HANDLING.names or ())

    def limits_on(self, grip: float) -> tuple[float, float]:
        """The cornering and braking limits on a surface with this factor on grip, in m/s²."""
        return self._limits(*(tire.on(grip) for tire in self._tires))

    def _limits(self, front: _TireGrip, rear: _TireGrip) -> tuple[float, float]:
        limit = min(front.lateral, rear.lateral, self._tipping_point)
        if self.has_rider:
            limit = LEAN_ALLOWANCE * min(limit, math.tan(self.lean.useful(self.max_lean)))
        elif self.has_tracks:
            limit *= TRACK_ALLOWANCE
        braking = min(max(front.longitudinal, LEAST_GRIP) * GRAVITY, self.braking_per_pedal)
        return max(limit, LEAST_GRIP) * GRAVITY, braking
