"""`Vehicle`: a body, its wheels and its powertrain, built from a preset."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import NodePath

from physics.blueprint import Blueprint, rules
from physics.bullet.collisions import Collision
from physics.bullet.deferred import do_all
from physics.control.commands import DriverControls
from physics.controller import WheelController
from physics.core.descriptor import RemovedError
from physics.core.errors import InputError, check_kind
from physics.core.fields import FINITE, checked_number, checked_vector, checked_whole
from physics.core.vectors import Vec3, norm
from physics.events import Event, EventSlot, Listener
from physics.group import WheelControllerGroup
from physics.model.machine import axles_of
from physics.powertrain.records import Axle
from physics.simulation import Simulation
from physics.solver.chassis import ChassisRecord
from physics.solver.machine import Machine
from physics.vehicle import state as saved
from physics.vehicle.assembly import VehicleAssembly
from physics.vehicle.parts import VehicleParts
from physics.vehicle.room import BURIED
from physics.vehicle.standing import overlapping, stand_train
from physics.vehicle.state import VehicleState
from physics.vehicle.trains import add_train, hitch, set_train_state

SPEEDS = (-150.0, 150.0)  # m/s
FAR = (-1e6, 1e6)  # m and degrees


class Vehicle(VehicleParts):
    """Make one with `Vehicle.spawn`, and drive it through `controls`."""

    on_repair = EventSlot("Called by `repair`.")

    def __init__(self, simulation: Simulation, blueprint: Blueprint) -> None:
        if not (isinstance(simulation, Simulation) and isinstance(blueprint, Blueprint)):
            raise InputError("Make a vehicle with Vehicle.spawn(sim, preset).")
        self._simulation = simulation
        self._assembly = VehicleAssembly(simulation.runtime, blueprint)
        self._group = WheelControllerGroup._of_vehicle(self, self._assembly)
        self._is_destroyed = False
        super().__init__(ChassisRecord.machine.view(self._group))

    @classmethod
    def spawn(
        cls,
        sim: Simulation,
        preset: str | Path | Blueprint,
        position: Any = (0, 0, 0),
        heading: float = 0,
        speed: float = 0,
    ) -> Vehicle:
        """A vehicle on the ground at or under `position`, with any trailer hitched.

        `heading` is Panda3D's: degrees to the left of +Y. It starts rolling at `speed`, in m/s.
        """
        check_kind("sim", sim, Simulation)
        blueprint = preset if isinstance(preset, Blueprint) else Blueprint.load(preset)
        place = _checked_start(position, heading, speed)
        if sim.is_in_substep:
            raise InputError("Spawn through `sim.between_ticks`, not inside a substep callback.")
        train = [cls(sim, blueprint)]
        while towed := train[-1].blueprint.trailer:
            train.append(cls(sim, towed))
        add_train([vehicle._assembly for vehicle in train], *place)
        train[0]._announce()
        return train[0]

    def _announce(self) -> None:
        """If a listener raises, the caller gets no vehicle, so none may stay behind."""
        events = self._simulation.runtime.events
        for unit in self._assembly.train:
            events.post(self._simulation.on_add, unit.group)
        try:
            events.flush()
        except Exception:
            self.remove()
            raise

    def __repr__(self) -> str:
        return f"<Vehicle {self.blueprint.name}>"

    def _other_names(self) -> Iterable[str]:
        return (f"controls.{name}" for name in DriverControls.fields)

    @property
    def simulation(self) -> Simulation:
        return self._simulation

    @property
    def blueprint(self) -> Blueprint:
        return self._assembly.blueprint

    @property
    def group(self) -> WheelControllerGroup:
        return self._group

    @property
    def body(self) -> NodePath[BulletRigidBodyNode]:
        return self._group.chassis

    @property
    def on_collision(self) -> Event:
        """Called with a `Collision` when an impact of the body has ended. It is the group's."""
        return self._group.on_collision

    @on_collision.setter
    def on_collision(self, listener: Listener | None) -> None:
        self._group.on_collision = listener

    @property
    def contacts(self) -> list[Collision]:
        """What the body pressed on in its last tick: one entry for each other body."""
        return self._group.contacts

    @property
    def visual(self) -> NodePath[Any]:
        """The node to parent a body model under. Its origin is the center of mass."""
        return self._group.visual

    @property
    def wheels(self) -> tuple[WheelController, ...]:
        """From the front axle back, left then right."""
        return self._group.wheels

    @property
    def axles(self) -> dict[str, Axle]:
        """By the preset's names, from the front."""
        return dict(zip(self.blueprint.axles, axles_of(self._machine), strict=True))

    @property
    def trailer(self) -> Vehicle | None:
        unit = self._assembly.trailer
        return unit.group.vehicle if unit else None

    @property
    def tractor(self) -> Vehicle | None:
        unit = self._assembly.tractor
        return unit.group.vehicle if unit else None

    @property
    def train(self) -> list[Vehicle]:
        """This vehicle and all that it tows."""
        return [unit.group.vehicle for unit in self._assembly.train]

    @property
    def is_removed(self) -> bool:
        return self._assembly.host is None

    @property
    def speed(self) -> float:
        """Forward speed, in m/s."""
        self._check_present()
        return self._group.speed

    @property
    def heading(self) -> float:
        """Degrees to the left of +Y, as `spawn` and `reset` take it."""
        forward = self._assembly.pose[1].forward
        return math.degrees(math.atan2(-forward.x, forward.y))

    def overlapping(self, depth: float = BURIED) -> list[BulletRigidBodyNode]:
        """The bodies outside its train that are more than `depth` m into its hulls or wheels."""
        runtime = self._simulation.runtime
        if not self._simulation.is_in_substep:
            runtime.sync()
        self._check_present()
        return overlapping(
            runtime, self._assembly, checked_number("depth", depth, (0, FAR[1]), "m")
        )

    def reset(self, position: Any = None, heading: float | None = None, speed: float = 0) -> None:
        """Stands it upright, trailers in line, and rolling at `speed`: here, unless told where.

        Dynamic bodies that are joined to it come along.
        """
        self._check_present()
        if self.tractor:
            return self.tractor.reset(position, heading, speed)
        if position is None:  # over its origin, which a vehicle on its roof has in the air
            position = self._assembly.pose[0]._replace(z=self.body.get_net_transform().get_pos().z)
        heading = self.heading if heading is None else heading
        place, runtime = _checked_start(position, heading, speed), self._simulation.runtime
        return self._later(partial(stand_train, runtime, self._assembly, *place))

    def get_state(self) -> VehicleState:
        """The motion, controls and damage of this vehicle and its trailers."""
        self._check_present()
        if self._simulation.is_in_substep:
            raise InputError("Get a state between ticks, not inside a substep callback.")
        return saved.capture(self._assembly.train)

    def set_state(self, state: VehicleState) -> None:
        """Takes a state from any vehicle of the same layout. Joined bodies come along."""
        check_kind("The argument of set_state", state, VehicleState)
        self._check_state(state)

        def apply() -> None:
            self._check_state(state)
            set_train_state(self._assembly, state)

        self._later(apply)

    def _check_state(self, state: VehicleState) -> None:
        self._check_present()
        if self.tractor:
            raise InputError("A hitched trailer takes its state with its tractor. Set that one's.")
        saved.check_layout(self._assembly.train, state)

    def repair(self) -> None:
        for wheel in self.wheels:
            wheel.damage = 0.0
        self.on_repair()

    def shift(self, step: int) -> None:
        """Moves a manual gearbox's lever up or down."""
        step = checked_whole("step", step, FINITE)
        self.controls.gear = max(-1, min(self.controls.gear + step, len(self.gearbox.ratios)))

    def hitch_gap(self, trailer: Vehicle) -> float:
        """The distance from this vehicle's hitch to that one's coupler, in m."""
        check_kind("The argument of hitch_gap", trailer, Vehicle)
        return norm(self._assembly.hitch_point - trailer._assembly.coupler_point)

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
            hitch(self._assembly, trailer._assembly)

        self._later(attach)

    def detach_trailer(self) -> Vehicle | None:
        """Unhitches the trailer, which then stands on its legs with its handbrake on."""
        trailer = self.trailer
        self._later(self._assembly.uncouple)
        return trailer

    def apply(self, blueprint: Blueprint) -> None:
        """Takes on another blueprint's settings, and keeps moving as it was."""
        check_kind("The argument of apply", blueprint, Blueprint)
        self._check_present()

        def rebuild() -> None:
            self._assembly.rebuild(blueprint)
            self._group._follow_wheels()

        self._later(rebuild)

    def remove(self) -> None:
        """Takes it out of the simulation and the world, with its trailers."""
        self._simulation.between_ticks(
            lambda: do_all(vehicle._destroy for vehicle in reversed(self.train))
        )

    def _destroy(self) -> None:
        """Listeners can still read its settings. After them, every field raises."""
        self._is_destroyed = True
        try:
            if not self.is_removed:
                self._simulation.remove(self._group)
        finally:
            self._assembly.destroy()

    def _check_may_join(self, simulation: Simulation) -> None:
        if self._is_destroyed:
            raise RemovedError(f"This {self.blueprint.name} was removed for good. Spawn another.")
        if simulation is not self._simulation:
            raise InputError("A vehicle stays in the simulation that it was spawned in.")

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


def machine_of(vehicle: Vehicle) -> Machine:
    """The raw record of a vehicle's parts, for the library's own use."""
    return vehicle._assembly.chassis.machine


def _checked_start(position: Any, heading: float, speed: float) -> tuple[Vec3, float, float]:
    point = checked_vector("position", position, FAR, "m")
    heading = checked_number("heading", heading, FAR, "°")
    return point, heading, checked_number("speed", speed, SPEEDS, "m/s")
