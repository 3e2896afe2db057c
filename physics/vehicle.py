"""`Vehicle`: a body, its wheels and its powertrain, built from a preset."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from panda3d.bullet import BulletRigidBodyNode, BulletSphericalConstraint
from panda3d.core import NodePath

from physics import poses
from physics.blueprint import Blueprint, rules
from physics.chassis.parts import Axle, Brakes, Controls, Hitch, Rider, Steering, Turret
from physics.controller import WheelController
from physics.core.fields import Vector, checked_number
from physics.core.records import CONTROL, READING, SETTING, STATE, RemovedError
from physics.core.vectors import Vec3, norm, to_world
from physics.group import WheelControllerGroup
from physics.hulls import fit_body
from physics.powertrain.parts import Clutch, Engine, Gearbox, Tracks
from physics.setup.machine import adopt_machine, axles_of
from physics.simulation import Simulation
from physics.wheel.record import WheelRecord
from presets.errors import InputError, check_kind, nearest

_position = Vector(unit="m", within=(-1e6, 1e6))
_position.name = "position"


class Vehicle:
    """Make one with `Vehicle.spawn`, and drive it through `controls`."""

    def __init__(self, simulation: Simulation, blueprint: Blueprint) -> None:
        node = BulletRigidBodyNode(blueprint.name)
        fit_body(node, blueprint, has_legs=blueprint.machine.coupler.kind != "none")
        group = WheelControllerGroup.copy_of(blueprint.chassis)
        group._adopt(NodePath(node))
        self._simulation, self._blueprint, self._group = simulation, blueprint, group
        self._trailer: Vehicle | None = None
        self._tractor: Vehicle | None = None
        self._joint: BulletSphericalConstraint | None = None
        self._controls = group.machine.controls
        self._build_wheels()
        group._is_stale = False
        group._vehicle = self
        simulation.world.attach(node)
        simulation.add(group)

    @classmethod
    def spawn(
        cls,
        sim: Simulation,
        preset: str | Path | Blueprint,
        position: Any = (0, 0, 0),
        heading: float = 0,
    ) -> Vehicle:
        """A vehicle at rest on the ground at or under `position`, with any trailer hitched.

        `heading` is Panda3D's: degrees to the left of +Y.
        """
        check_kind("sim", sim, Simulation)
        blueprint = preset if isinstance(preset, Blueprint) else Blueprint.load(preset)
        position, heading = _position.checked(position), _checked_heading(heading)
        if sim._stepper.postponed is not None:
            raise InputError("Spawn through `sim.between_ticks`, not inside a substep callback.")
        vehicle = last = cls(sim, blueprint)
        while last.blueprint.trailer:
            trailer = cls(sim, last.blueprint.trailer)
            last._couple(trailer)
            last = trailer
        vehicle.reset(position, heading)
        return vehicle

    def __repr__(self) -> str:
        return f"<Vehicle {self._blueprint.name}>"

    def __setattr__(self, name: str, value: object) -> None:
        if name[0] != "_":
            offer = nearest(name, (f"controls.{key}" for key in Controls.fields))
            raise AttributeError(f"A vehicle's '{name}' cannot be set. {offer}")
        object.__setattr__(self, name, value)

    @property
    def simulation(self) -> Simulation:
        return self._simulation

    @property
    def blueprint(self) -> Blueprint:
        return self._blueprint

    @property
    def group(self) -> WheelControllerGroup:
        return self._group

    @property
    def body(self) -> NodePath[BulletRigidBodyNode]:
        return self._group.chassis

    @property
    def visual(self) -> NodePath[Any]:
        """The node to parent a body model under. Its origin is the center of mass."""
        return self._group.visual

    @property
    def wheels(self) -> tuple[WheelController, ...]:
        """From the front axle back, left then right."""
        return self._group.wheels

    @property
    def controls(self) -> Controls:
        return self._controls

    @property
    def engine(self) -> Engine:
        return self._group.machine.engine

    @property
    def clutch(self) -> Clutch:
        return self._group.machine.clutch

    @property
    def gearbox(self) -> Gearbox:
        return self._group.machine.gearbox

    @property
    def brakes(self) -> Brakes:
        return self._group.machine.brakes

    @property
    def steering(self) -> Steering:
        return self._group.machine.steering

    @property
    def turret(self) -> Turret:
        return self._group.machine.turret

    @property
    def tracks(self) -> Tracks:
        return self._group.machine.tracks

    @property
    def rider(self) -> Rider:
        return self._group.machine.rider

    @property
    def hitch(self) -> Hitch:
        return self._group.machine.hitch

    @property
    def axles(self) -> dict[str, Axle]:
        """By the preset's names, from the front."""
        return dict(zip(self._blueprint.axles, axles_of(self._group.machine), strict=True))

    @property
    def trailer(self) -> Vehicle | None:
        return self._trailer

    @property
    def tractor(self) -> Vehicle | None:
        return self._tractor

    @property
    def train(self) -> list[Vehicle]:
        """This vehicle and all that it tows."""
        return [self, *(self._trailer.train if self._trailer else [])]

    @property
    def is_removed(self) -> bool:
        return self._group.simulation is None

    @property
    def speed(self) -> float:
        """Forward speed, in m/s."""
        self._check_present()
        forward = self.body.get_net_transform().get_mat().get_row3(1).normalized()
        return self._group._node.get_linear_velocity().dot(forward)

    def reset(self, position: Any = None, heading: float | None = None) -> None:
        """Stands it upright and still, trailers in line: here, unless told where."""
        self._check_present()
        if self._tractor:
            return self._tractor.reset(position, heading)
        origin, frame = poses.pose_of(self)
        if position is None:
            position = origin + to_world(frame, self._blueprint.body.center_of_mass)
        if heading is None:
            heading = math.degrees(math.atan2(-frame.forward.x, frame.forward.y))
        place, facing = _position.checked(position), _checked_heading(heading)
        return self._simulation.between_ticks(lambda: poses.stand_train(self, place, facing))

    def repair(self) -> None:
        for wheel in self.wheels:
            wheel.damage = 0.0

    def shift(self, step: int) -> None:
        """Moves a manual gearbox's lever up or down."""
        self.controls.gear = max(-1, min(self.controls.gear + step, len(self.gearbox.ratios)))

    def hitch_gap(self, trailer: Vehicle) -> float:
        """The distance from this vehicle's hitch to that one's coupler, in m."""
        return norm(poses.hitch_point(self) - poses.coupler_point(trailer))

    def can_tow(self, trailer: Vehicle) -> bool:
        return not self._hitch_fault(trailer)

    def attach_trailer(self, trailer: Vehicle) -> None:
        """Hitches a trailer, moving it so that its coupler is on the hitch."""
        self._check_present()
        trailer._check_present()
        if reason := self._hitch_fault(trailer):
            raise InputError(f"These cannot be hitched: {reason}")

        def attach() -> None:
            offset = poses.hitch_point(self) - poses.coupler_point(trailer)
            for towed in trailer.train:
                origin, frame = poses.pose_of(towed)
                poses.move(towed, origin + offset, frame)
            self._couple(trailer)

        self._simulation.between_ticks(attach)

    def detach_trailer(self) -> Vehicle | None:
        """Unhitches the trailer, which then stands on its legs with its handbrake on."""
        trailer = self._trailer
        self._simulation.between_ticks(self._uncouple)
        return trailer

    def apply(self, blueprint: Blueprint) -> None:
        """Takes on another blueprint's settings, and keeps moving as it was."""
        self._check_present()
        self._simulation.between_ticks(lambda: self._become(blueprint))

    def remove(self) -> None:
        """Takes it out of the simulation and the world, with its trailers."""

        def remove() -> None:
            for vehicle in reversed(self.train):
                if not vehicle.is_removed:
                    self._simulation.remove(vehicle.group)
                    self._simulation.world.remove(vehicle.group._node)
                vehicle.body.detach_node()
                for record in (vehicle.group, *vehicle.wheels):
                    record._row.refused = (CONTROL, READING, SETTING, STATE)

        self._simulation.between_ticks(remove)

    def _check_present(self) -> None:
        if self.is_removed:
            raise RemovedError(f"This {self._blueprint.name} was removed from its simulation.")

    def _hitch_fault(self, trailer: Vehicle) -> str:
        if self._trailer or trailer.tractor or self in trailer.train:
            return "one is hitched already."
        if trailer.simulation is not self._simulation:
            return "they are in different simulations."
        return rules.hitch_fault(self._blueprint, trailer.blueprint)

    def _build_wheels(self) -> None:
        group, blueprint = self._group, self._blueprint
        for wheel in group.wheels:
            wheel._join(None)
        group._wheels = tuple(map(WheelController.copy_of, blueprint.wheels))
        for wheel in group.wheels:
            wheel._join(group)
        spans = len(group.wheels) + 2 if blueprint.machine.has_tracks else 0
        group._spans = tuple(WheelRecord() for _ in range(spans))
        group._design_mass, group._fitted_inertia = blueprint.body.mass, Vec3(*group._node.inertia)
        group._shape_spans()

    def _refit_body(self) -> None:
        """Out of the world and in again, or Bullet would keep the old shapes' contacts."""
        node, world = self._group._node, self._simulation.world
        is_attached = node in world.get_rigid_bodies()
        if is_attached:
            world.remove(node)
        is_towable = self._blueprint.machine.coupler.kind != "none"
        fit_body(node, self._blueprint, has_legs=is_towable and not self._tractor)
        if is_attached:
            world.attach(node)

    def _couple(self, trailer: Vehicle) -> None:
        simulation = self._simulation
        self._trailer, trailer._tractor = trailer, self
        trailer._refit_body()
        trailer.controls.handbrake = 0.0
        self._joint = BulletSphericalConstraint(
            self._group._node,
            trailer.group._node,
            self.hitch.local_position,
            trailer.group.machine.coupler.local_position,
        )
        simulation.world.attach_constraint(self._joint, True)  # the pair do not collide
        simulation._roster.link(self._group, trailer.group)

    def _uncouple(self) -> None:
        if trailer := self._trailer:
            assert self._joint
            self._simulation.world.remove(self._joint)
            self._simulation._roster.unlink(self._group)
            self._trailer = trailer._tractor = self._joint = None
            trailer._refit_body()
            trailer.controls.handbrake = 1.0

    def _let_go(self) -> None:
        self._uncouple()
        if self._tractor:
            self._tractor._uncouple()

    def _become(self, blueprint: Blueprint) -> None:
        group, old, (origin, frame) = self._group, self._blueprint, poses.pose_of(self)
        tractor, trailer = self._tractor, self._trailer
        self._let_go()
        self._blueprint = blueprint
        self._refit_body()
        if blueprint.body.center_of_mass != old.body.center_of_mass:
            poses.move(self, origin, frame)
        group.air = blueprint.chassis.air
        is_alike = (blueprint.wheel_keys, blueprint.machine.has_tracks) == (
            old.wheel_keys,
            old.machine.has_tracks,
        )
        adopt_machine(group.machine, blueprint.machine)
        if is_alike:
            for wheel, model in zip(group.wheels, blueprint.wheels, strict=True):
                wheel.copy_settings(model)
                wheel.report(static_load=model.static_load)
            group._design_mass = blueprint.body.mass
        else:
            self._build_wheels()
        group._changed()
        group.refresh()
        for front, rear in ((tractor, self), (self, trailer)):
            if front and rear and not rules.hitch_fault(front.blueprint, rear.blueprint):
                front._couple(rear)


def _checked_heading(heading: float) -> float:
    return checked_number("heading", heading, (-1e6, 1e6), "°")
