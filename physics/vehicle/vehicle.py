"""`Vehicle`: a body, its wheels and its powertrain, built from a preset."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import NodePath

from physics.blueprint import Blueprint, rules
from physics.chassis.parts import Axle, Brakes, Controls, Hitch, Rider, Steering, Turret
from physics.controller import WheelController
from physics.core.errors import InputError, check_kind
from physics.core.fields import FINITE, checked_number, checked_vector, checked_whole
from physics.core.records import RemovedError
from physics.core.strict import Strict
from physics.core.vectors import Vec3, norm
from physics.powertrain.parts import Clutch, Engine, Gearbox, Tracks
from physics.runtime.backlog import do_all
from physics.setup.machine import axles_of
from physics.simulation import Simulation
from physics.vehicle.joints import carrying, joined_bodies
from physics.vehicle.running_gear import RunningGear
from physics.vehicle.standing import BURIED, overlapping, stand_train

FAR = (-1e6, 1e6)  # m and degrees


class Vehicle(Strict):
    """Make one with `Vehicle.spawn`, and drive it through `controls`."""

    def __init__(self, simulation: Simulation, blueprint: Blueprint) -> None:
        if not (isinstance(simulation, Simulation) and isinstance(blueprint, Blueprint)):
            raise InputError("Make a vehicle with Vehicle.spawn(sim, preset).")
        self._simulation = simulation
        self._group = RunningGear(self, blueprint)
        self._controls = self._group.machine.controls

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
        place = _checked_place(position, heading)
        if sim.is_in_substep:
            raise InputError("Spawn through `sim.between_ticks`, not inside a substep callback.")
        train = [cls(sim, blueprint)]
        while towed := train[-1].blueprint.trailer:
            train.append(cls(sim, towed))
        with ExitStack() as undo:  # ground that cannot be read must not leave half a rig behind
            for vehicle in train:
                sim.world.attach(vehicle.group.node)
                undo.callback(vehicle.group.scrap)
                vehicle.group.enter(sim)
            for tractor, trailer in pairwise(train):
                tractor.group.couple(trailer.group)
            train[0].reset(*place)
            undo.pop_all()
        train[0]._announce()
        return train[0]

    def _announce(self) -> None:
        """If a listener raises, the caller gets no vehicle, so none may stay behind."""
        news = self._simulation.runtime.news
        for gear in self._group.train:
            news.has_joined(gear)
        try:
            news.tell()
        except Exception:
            self.remove()
            raise

    def __repr__(self) -> str:
        return f"<Vehicle {self.blueprint.name}>"

    def _other_names(self) -> Iterable[str]:
        return (f"controls.{name}" for name in Controls.fields)

    @property
    def simulation(self) -> Simulation:
        return self._simulation

    @property
    def blueprint(self) -> Blueprint:
        return self._group.blueprint

    @property
    def group(self) -> RunningGear:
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
        return dict(zip(self.blueprint.axles, axles_of(self._group.machine), strict=True))

    @property
    def trailer(self) -> Vehicle | None:
        gear = self._group.towed
        return gear.vehicle if gear else None

    @property
    def tractor(self) -> Vehicle | None:
        gear = self._group.towed_by
        return gear.vehicle if gear else None

    @property
    def train(self) -> list[Vehicle]:
        """This vehicle and all that it tows."""
        return [gear.vehicle for gear in self._group.train]

    @property
    def is_removed(self) -> bool:
        return self._group.simulation is None

    @property
    def speed(self) -> float:
        """Forward speed, in m/s."""
        self._check_present()
        return self._group.speed

    @property
    def heading(self) -> float:
        """Degrees to the left of +Y, as `spawn` and `reset` take it."""
        forward = self._group.pose[1].forward
        return math.degrees(math.atan2(-forward.x, forward.y))

    def overlapping(self, depth: float = BURIED) -> list[BulletRigidBodyNode]:
        """The bodies outside its train that are more than `depth` m into its hulls or wheels."""
        runtime = self._simulation.runtime
        if not self._simulation.is_in_substep:
            runtime.look()
        self._check_present()
        return overlapping(runtime, self._group, checked_number("depth", depth, (0, FAR[1]), "m"))

    def reset(self, position: Any = None, heading: float | None = None) -> None:
        """Stands it upright and still, trailers in line: here, unless told where.

        Dynamic bodies that are joined to it come along.
        """
        self._check_present()
        if self.tractor:
            return self.tractor.reset(position, heading)
        if position is None:  # over its origin, which a vehicle on its roof has in the air
            position = self._group.pose[0]._replace(z=self.body.get_net_transform().get_pos().z)
        heading = self.heading if heading is None else heading
        place, runtime = _checked_place(position, heading), self._simulation.runtime
        return self._later(partial(stand_train, runtime, self._group, *place))

    def repair(self) -> None:
        for wheel in self.wheels:
            wheel.damage = 0.0

    def shift(self, step: int) -> None:
        """Moves a manual gearbox's lever up or down."""
        step = checked_whole("step", step, FINITE)
        self.controls.gear = max(-1, min(self.controls.gear + step, len(self.gearbox.ratios)))

    def hitch_gap(self, trailer: Vehicle) -> float:
        """The distance from this vehicle's hitch to that one's coupler, in m."""
        check_kind("The argument of hitch_gap", trailer, Vehicle)
        return norm(self._group.hitch_point - trailer.group.coupler_point)

    def can_tow(self, trailer: Vehicle) -> bool:
        check_kind("The argument of can_tow", trailer, Vehicle)
        return not (self.is_removed or trailer.is_removed or self._hitch_fault(trailer))

    def attach_trailer(self, trailer: Vehicle) -> None:
        """Hitches a trailer, moving it so that its coupler is on the hitch."""
        check_kind("The argument of attach_trailer", trailer, Vehicle)
        self._check_hitch(trailer)

        def attach() -> None:
            if self.trailer is trailer:  # a callback asks again in each substep
                return
            self._check_hitch(trailer)
            offset = self._group.hitch_point - trailer.group.coupler_point
            towed, world = trailer.group.train, self._simulation.world
            staying = [gear.node for gear in self._group.train]
            with carrying(joined_bodies(world, [gear.node for gear in towed], staying)):
                for gear in towed:
                    origin, frame = gear.pose
                    gear.move(origin + offset, frame)
            self._group.couple(trailer.group)

        self._later(attach)

    def detach_trailer(self) -> Vehicle | None:
        """Unhitches the trailer, which then stands on its legs with its handbrake on."""
        trailer = self.trailer
        self._later(self._group.uncouple)
        return trailer

    def apply(self, blueprint: Blueprint) -> None:
        """Takes on another blueprint's settings, and keeps moving as it was."""
        check_kind("The argument of apply", blueprint, Blueprint)
        self._check_present()
        self._later(partial(self._group.rebuild, blueprint))

    def remove(self) -> None:
        """Takes it out of the simulation and the world, with its trailers."""
        self._simulation.between_ticks(
            lambda: do_all(gear.remove_for_good for gear in reversed(self._group.train))
        )

    def _later(self, action: Callable[[], None]) -> None:
        """Runs `action` between ticks, unless a callback has removed the vehicle by then."""
        self._simulation.between_ticks(lambda: None if self.is_removed else action())

    def _check_present(self) -> None:
        if self.is_removed:
            raise RemovedError(f"This {self.blueprint.name} was removed from its simulation.")

    def _check_hitch(self, trailer: Vehicle) -> None:
        self._check_present()
        trailer._check_present()
        if reason := self._hitch_fault(trailer):
            raise InputError(f"These cannot be hitched: {reason}")

    def _hitch_fault(self, trailer: Vehicle) -> str:
        if self.trailer or trailer.tractor or self in trailer.train:
            return "one is hitched already."
        if trailer.simulation is not self._simulation:
            return "they are in different simulations."
        return rules.hitch_fault(self.blueprint, trailer.blueprint)


def _checked_place(position: Any, heading: float) -> tuple[Vec3, float]:
    point = checked_vector("position", position, FAR, "m")
    return point, checked_number("heading", heading, FAR, "°")
