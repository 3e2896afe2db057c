"""`VehicleAssembly`: the body and wheels that a blueprint makes, with its hitch."""

from __future__ import annotations

from itertools import cycle
from typing import cast

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import LMatrix3, LQuaternion, NodePath

from physics.blueprint import Blueprint, rules
from physics.bullet.assembly import Assembly
from physics.bullet.coupling import Coupling
from physics.bullet.runtime import Runtime
from physics.core.copies import reset_state
from physics.core.errors import InputError
from physics.core.roles import CONTROL, MODEL_TABLE, Role
from physics.core.vectors import Frame, Vec3, to_world
from physics.core.views import blank_of, copy_of, copy_tables
from physics.model.chassis import USUAL_DT
from physics.model.tracks import span_count
from physics.solver.chassis import ChassisRecord
from physics.tracks.records import Span
from physics.vehicle.hulls import fit_body
from physics.vehicle.placement import Pose
from physics.wheel.record import WheelRecord


class VehicleAssembly(Assembly):
    awaits_placing = False  # in a spawn, where its rows are still the blueprint's

    def __init__(self, runtime: Runtime, blueprint: Blueprint) -> None:
        chassis = copy_of(ChassisRecord, blueprint.chassis, is_raw=True)
        super().__init__(NodePath(BulletRigidBodyNode(blueprint.name)), chassis)
        self.runtime, self.blueprint = runtime, blueprint
        chassis._storage.on_change = self._take_edit
        fit_body(self.node, blueprint, self.has_legs)
        self._build_wheels()
        self.fitting = self.fitting_for(USUAL_DT)

    @property
    def trailer(self) -> VehicleAssembly | None:
        return cast("VehicleAssembly | None", self.runtime.islands.trailers.get(self))

    @property
    def tractor(self) -> VehicleAssembly | None:
        return cast("VehicleAssembly | None", self.runtime.islands.tractors.get(self))

    @property
    def train(self) -> list[VehicleAssembly]:
        return cast("list[VehicleAssembly]", self.runtime.islands.train_of(self))

    @property
    def has_legs(self) -> bool:
        """A trailer stands on them while it is not hitched."""
        return self.blueprint.machine.coupler.kind != "none" and not self.tractor

    @property
    def pose(self) -> Pose:
        """The preset's origin and axes, in the world."""
        matrix = self.path.get_net_transform().get_mat()
        right, forward, up, center = (Vec3(*matrix.get_row3(row)) for row in range(4))
        frame = Frame(right, forward, up)
        return center - to_world(frame, self.blueprint.body.center_of_mass), frame

    @property
    def hitch_point(self) -> Vec3:
        origin, frame = self.pose
        return origin + to_world(frame, self.blueprint.machine.hitch.position)

    @property
    def coupler_point(self) -> Vec3:
        origin, frame = self.pose
        return origin + to_world(frame, self.blueprint.machine.coupler.position)

    def move(self, origin: Vec3, frame: Frame) -> None:
        rotation = LQuaternion()
        rotation.set_from_matrix(LMatrix3(*frame.right, *frame.forward, *frame.up))
        center = origin + to_world(frame, self.blueprint.body.center_of_mass)
        self.path.set_pos_quat(NodePath(), center, rotation)
        self.runtime.mirror.note_move(self.node)

    def restart(self, velocity: Vec3, speed: float) -> None:
        """All state but damage goes back to the blueprint's. Settings and controls stay."""
        if not self.awaits_placing:
            self._reset_state()
        self.placements, self.awaits_placing = self.placements + 1, False
        super().restart(velocity, speed)
        self.runtime.sleep.wake(self)

    def _reset_state(self) -> None:
        reset_state(self.chassis, self.blueprint.chassis)
        reset_state(self.coupling, blank_of(Coupling))
        for wheel, template in zip(self.wheels, self.blueprint.wheels, strict=True):
            reset_state(wheel, template)
            copy_tables(wheel, template, CONTROL.table)
        for span in self.spans:
            reset_state(span, blank_of(Span))
        self.follow_model()

    def couple(self, trailer: VehicleAssembly) -> None:
        self.runtime.islands.link(self, trailer)
        trailer._refit_body()
        trailer.chassis.machine.controls.handbrake = 0.0

    def uncouple(self) -> None:
        if trailer := self.trailer:
            self.runtime.islands.unlink(self)
            trailer._refit_body()
            trailer.chassis.machine.controls.handbrake = 1.0

    def rebuild(self, blueprint: Blueprint) -> None:
        """Takes on another blueprint's settings, and keeps moving as it was."""
        old, pose, tractor, trailer = self.blueprint, self.pose, self.tractor, self.trailer
        self.leave()
        self.blueprint = blueprint
        self._refit_body()
        if blueprint.body.center_of_mass != old.body.center_of_mass:
            self.move(*pose)
        copy_tables(self.chassis.air, blueprint.chassis.air, MODEL_TABLE)
        copy_tables(self.chassis.machine, blueprint.machine, MODEL_TABLE)
        masks = [_own_masks(*pair) for pair in zip(self.wheels, old.wheels, strict=True)]
        has_same_spans = len(self.spans) == span_count(blueprint.machine.tracks, len(self.wheels))
        if blueprint.wheel_keys == old.wheel_keys and has_same_spans:
            for wheel, template in zip(self.wheels, blueprint.wheels, strict=True):
                copy_tables(wheel, template, MODEL_TABLE)
        else:
            self._build_wheels()
        for wheel, own in zip(self.wheels, cycle(masks)):
            for name, mask in own.items():
                WheelRecord.fields[name].__set__(wheel, mask)
        self.rebuilt()
        for front, rear in ((tractor, self), (self, trailer)):
            if front and rear and not rules.hitch_fault(front.blueprint, rear.blueprint):
                front.couple(rear)

    def enter(self) -> None:
        if not self.awaits_placing:
            super().enter()

    def leave(self) -> None:
        """Unhitches it at both ends."""
        self.uncouple()
        if tractor := self.tractor:
            tractor.uncouple()

    def destroy(self) -> None:
        """Takes it out of the simulation, the world and the scene, and tells no listener."""
        if self.host:
            self.runtime.remove(self)
        if self.node in self.runtime.world.get_rigid_bodies():
            self.runtime.world.remove(self.node)
        self.path.detach_node()
        self.refuse(*Role)

    def _take_edit(self) -> None:
        """Refuses a live edit that a preset could not state."""
        for key, reason in rules.powertrain_faults(
            self.chassis.machine, list(self.blueprint.axles)
        ):
            raise InputError(f"{key}: {reason}")
        self.mark_changed()

    def _refit_body(self) -> None:
        """Out of the world and in again, or Bullet would keep the old shapes' contacts."""
        node, world = self.node, self.runtime.world
        is_attached = node in world.get_rigid_bodies()
        if is_attached:
            world.remove(node)
        fit_body(node, self.blueprint, self.has_legs)
        if is_attached:
            world.attach(node)
        self.runtime.mirror.read_again(node)

    def _build_wheels(self) -> None:
        templates, tracks = self.blueprint.wheels, self.blueprint.machine.tracks
        self.set_wheels(tuple(copy_of(WheelRecord, each, is_raw=True) for each in templates))
        self.spans = tuple(
            blank_of(Span, is_raw=True) for _ in range(span_count(tracks, len(templates)))
        )

    def _share_weight(self) -> float:
        """The blueprint has done so already."""
        return self.blueprint.body.mass


def _own_masks(wheel: WheelRecord, template: WheelRecord) -> dict[str, int]:
    """The collision bits that a game has set on a wheel. They are its world's, and not tuning."""
    names = [name for name in ("layer_mask", "upper_layer_mask") if not wheel.is_derived(name)]
    return {n: getattr(wheel, n) for n in names if getattr(wheel, n) != getattr(template, n)}
