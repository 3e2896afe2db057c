"""`RunningGear`: the group of wheels that a blueprint makes, with its body and its hitch."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, cast

from panda3d.bullet import BulletRigidBodyNode, BulletSphericalConstraint
from panda3d.core import LMatrix3, LQuaternion, NodePath

from physics.blueprint import Blueprint, rules
from physics.controller import WheelController
from physics.core.errors import InputError
from physics.core.records import READING, STATE, RemovedError, Role
from physics.core.vectors import ZERO, Frame, Vec3, to_world
from physics.group import WheelControllerGroup
from physics.runtime.islands import Islands
from physics.setup.chassis import USUAL_DT, fit_chassis
from physics.setup.machine import adopt_machine
from physics.vehicle.hulls import fit_body
from physics.vehicle.placement import Pose
from physics.wheel.record import WheelRecord

if TYPE_CHECKING:
    from physics.simulation import Simulation
    from physics.vehicle.vehicle import Vehicle

SPAN_INERTIA = 1e-3  # of a road wheel's; the belt's own is counted in the road wheels


class RunningGear(WheelControllerGroup):
    _joint: BulletSphericalConstraint | None = None
    _is_scrapped = False

    def __init__(self, vehicle: Vehicle, blueprint: Blueprint) -> None:
        super().__init__(NodePath(BulletRigidBodyNode(blueprint.name)))
        self._vehicle, self._blueprint = vehicle, blueprint
        self._runtime = vehicle.simulation.runtime
        self.become(blueprint.chassis)
        fit_body(self.node, blueprint, self.has_legs)
        self._build_wheels()
        self._fitted = self._fitting_for(USUAL_DT)

    @property
    def vehicle(self) -> Vehicle:
        return self._vehicle

    @property
    def blueprint(self) -> Blueprint:
        return self._blueprint

    @property
    def wheel_records(self) -> tuple[WheelRecord, ...]:
        return (*self._wheels, *self._spans)

    @property
    def towed(self) -> RunningGear | None:
        return cast("RunningGear | None", self._islands.trailers.get(self))

    @property
    def towed_by(self) -> RunningGear | None:
        return cast("RunningGear | None", self._islands.tractors.get(self))

    @property
    def train(self) -> list[RunningGear]:
        return cast("list[RunningGear]", self._islands.train_of(self))

    @property
    def has_legs(self) -> bool:
        """A trailer stands on them while it is not hitched."""
        return self._blueprint.machine.coupler.kind != "none" and not self.towed_by

    @property
    def _islands(self) -> Islands:
        return self._runtime.islands

    @property
    def pose(self) -> Pose:
        """The preset's origin and axes, in the world."""
        matrix = self.chassis.get_net_transform().get_mat()
        right, forward, up, center = (Vec3(*matrix.get_row3(row)) for row in range(4))
        frame = Frame(right, forward, up)
        return center - to_world(frame, self._blueprint.body.center_of_mass), frame

    @property
    def hitch_point(self) -> Vec3:
        origin, frame = self.pose
        return origin + to_world(frame, self.machine.hitch.position)

    @property
    def coupler_point(self) -> Vec3:
        origin, frame = self.pose
        return origin + to_world(frame, self.machine.coupler.position)

    def move(self, origin: Vec3, frame: Frame) -> None:
        rotation = LQuaternion()
        rotation.set_from_matrix(LMatrix3(*frame.right, *frame.forward, *frame.up))
        center = origin + to_world(frame, self._blueprint.body.center_of_mass)
        self.chassis.set_pos_quat(NodePath(), center, rotation)
        self._runtime.mirror.is_outdated = True

    def bring_to_rest(self) -> None:
        """Every reading and all state go back to the blueprint's. Settings and controls stay."""
        self.node.set_linear_velocity(ZERO)
        self.node.set_angular_velocity(ZERO)
        self.node.clear_forces()
        if self.has_history or self.is_asleep:
            for wheel, model in zip(self._wheels, self._blueprint.wheels, strict=True):
                wheel.copy_roles(model, READING, STATE)
                wheel.angular_velocity = wheel.motor_torque = wheel.steer_angle = 0.0
                wheel.brake_torque = wheel.handbrake_torque = 0.0
            self.machine.copy_roles(self._blueprint.machine, READING, STATE)
            self.raw.update(is_static_friction=False, support_count=0)
            self.mark_changed()
            self.refresh()
        self.forget_motion()
        self.forget_ground()
        self.wake()
        self._runtime.sleep.stir(self)

    def couple(self, trailer: RunningGear) -> None:
        self._islands.link(self, trailer)
        trailer._refit_body()
        trailer.machine.controls.handbrake = 0.0
        pivots = self.machine.hitch.local_position, trailer.machine.coupler.local_position
        self._joint = BulletSphericalConstraint(self.node, trailer.node, *pivots)
        self._runtime.world.attach_constraint(self._joint, True)  # the pair do not collide

    def uncouple(self) -> None:
        if (trailer := self.towed) and self._joint:
            self._runtime.world.remove(self._joint)
            self._joint = None
            self._islands.unlink(self)
            trailer._refit_body()
            trailer.machine.controls.handbrake = 1.0

    def rebuild(self, blueprint: Blueprint) -> None:
        """Takes on another blueprint's settings, and keeps moving as it was."""
        old, pose, tractor, trailer = self._blueprint, self.pose, self.towed_by, self.towed
        self._let_go()
        self._blueprint = blueprint
        self._refit_body()
        if blueprint.body.center_of_mass != old.body.center_of_mass:
            self.move(*pose)
        self.air = blueprint.chassis.air
        adopt_machine(self.machine, blueprint.machine)
        masks = [_own_masks(*pair) for pair in zip(self._wheels, old.wheels, strict=True)]
        has_same_tracks = blueprint.machine.has_tracks == old.machine.has_tracks
        if blueprint.wheel_keys == old.wheel_keys and has_same_tracks:
            for wheel, model in zip(self._wheels, blueprint.wheels, strict=True):
                wheel.copy_settings(model)
                wheel.raw.static_load = model.static_load
        else:
            self._build_wheels()
        for wheel, own in zip(self._wheels, cycle(masks)):
            wheel.update(**own)
        self.redesign()
        self._reseat()
        for front, rear in ((tractor, self), (self, trailer)):
            if front and rear and not rules.hitch_fault(front.blueprint, rear.blueprint):
                front.couple(rear)

    def enter(self, simulation: Simulation) -> None:
        if self._is_scrapped:
            raise RemovedError(f"This {self._blueprint.name} was removed for good. Spawn another.")
        if simulation.runtime is not self._runtime:
            raise InputError("A vehicle stays in the simulation that it was spawned in.")
        super().enter(simulation)

    def remove_for_good(self) -> None:
        """Listeners can still read its settings. After them, every field raises."""
        self._is_scrapped = True
        try:
            if self._simulation:
                self._simulation.remove(self)
        finally:
            self.scrap()

    def scrap(self) -> None:
        """Takes it out of the simulation, the world and the scene, and tells nobody."""
        if self._simulation:
            self.leave()
        if self.node in self._runtime.world.get_rigid_bodies():
            self._runtime.world.remove(self.node)
        self.chassis.detach_node()
        for record in (self, *self._wheels):
            record.refuse(*Role)

    def leave(self) -> None:
        self._let_go()
        super().leave()

    def _let_go(self) -> None:
        self.uncouple()
        if tractor := self.towed_by:
            tractor.uncouple()

    def _refit_body(self) -> None:
        """Out of the world and in again, or Bullet would keep the old shapes' contacts."""
        node, world = self.node, self._runtime.world
        is_attached = node in world.get_rigid_bodies()
        if is_attached:
            world.remove(node)
        fit_body(node, self._blueprint, self.has_legs)
        if is_attached:
            world.attach(node)
        self._runtime.mirror.is_outdated = True

    def _build_wheels(self) -> None:
        super()._set_wheels(tuple(map(WheelController.copy_of, self._blueprint.wheels)))
        span_count = len(self._wheels) + 2 if self.machine.has_tracks else 0
        self._spans = tuple(WheelRecord() for _ in range(span_count))
        self._shape_spans()

    def _set_wheels(self, wheels: tuple[WheelController, ...]) -> None:
        raise InputError("A vehicle's wheels come from its preset, and cannot be changed singly.")

    def _fit(self, inertia: Vec3, dt: float) -> None:
        """The blueprint has shared out the weight already."""
        fit_chassis(self, self._wheels, self._blueprint.body.mass, inertia, dt)
        self._shape_spans()

    def _shape_spans(self) -> None:
        """A track's spans grip as its road wheels do, and have no brake or inertia of their own."""
        for place, span in enumerate(self._spans):
            span.become(self._wheels[place % 2])
            span.raw.update(inertia=SPAN_INERTIA * span.inertia, reaction_inertia=0.0)
            span.raw.update(brake_torque=0.0, handbrake_torque=0.0)


def _own_masks(wheel: WheelRecord, model: WheelRecord) -> dict[str, int]:
    """The collision bits that a game has set on a wheel. They are its world's, and not tuning."""
    names = [name for name in ("layer_mask", "upper_layer_mask") if not wheel.is_derived(name)]
    return {n: getattr(wheel, n) for n in names if getattr(wheel, n) != getattr(model, n)}
