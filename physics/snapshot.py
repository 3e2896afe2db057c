"""`Snapshot`: the state of a whole simulation at one time, to restore later."""

import zlib
from typing import Any, NamedTuple

import numpy as np
from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import LVector3, NodePath, TransformState

from physics.bullet.assembly import Assembly
from physics.bullet.contact_memory import STEP_CYCLE, can_forget, forget_contacts
from physics.core.copies import snapshot_bytes
from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_flag
from physics.core.records import Record
from physics.core.tables import row_of
from physics.model.state import forget_grip
from physics.simulation import Simulation

SETTLING_SPEED = 0.05  # m/s, under which a chassis that touches something is coming to rest on it


class _Motion(NamedTuple):
    transform: TransformState
    velocity: LVector3
    angular_velocity: LVector3
    is_active: bool
    deactivation_time: float


class _Rows(NamedTuple):
    records: tuple[Record, ...]
    first_wheel: int
    packed: bytes
    revision: int
    trailer: Any


class Snapshot:
    """The motion of every body that can move, all groups' state and controls, hitches and clock.

    Restoring keeps the present settings. What was added since stays where it is, and what was
    removed stays away.

    Wheels replay closely from any snapshot, but bodies that collide soon diverge. With `exact`,
    Bullet's contact cache is cleared now, as it is on restoring, so that collisions replay too.
    """

    def __init__(self, sim: Simulation, exact: bool = False) -> None:
        check_kind("sim", sim, Simulation)
        exact = checked_flag("exact", exact)
        if sim.is_in_substep:
            raise InputError("Take a snapshot between ticks, not inside a substep callback.")
        runtime = sim.runtime
        self._sim, self._moment, self.time = sim, runtime.clock.now(), sim.time
        for assembly in runtime.assemblies:
            runtime.registry.check_body(assembly)
        if exact or runtime.registry.stale:
            runtime.mirror.sync()
            runtime.take_in_changes()
        self._bodies = {node: _read_motion(node) for node in movable_bodies(sim)}
        self.is_exact = exact and can_forget(sim.world) and not _is_any_settling(sim)
        if self.is_exact:
            self._reset_bodies(1)
            runtime.mirror.sort()
        self._world_steps, self._ground = runtime.world_steps, runtime.mirror.checkpoint()
        self._saved = {assembly: _save(assembly) for assembly in runtime.assemblies}
        self._surfaces_revision = runtime.surfaces.revision

    def restore(self, exact: bool = True) -> None:
        """Without `exact` it is some milliseconds quicker, but collisions do not replay."""
        exact = checked_flag("exact", exact)

        def restore() -> None:
            self.put_back(exact)
            self._sim.on_restore()

        self._sim.between_ticks(restore)

    # The next two are called by the library, and are not for users.

    def wheel_rows(self) -> list[int]:
        """The rows of the wheel table that still hold the same wheels as in the snapshot."""
        return [
            row_of(wheel)
            for assembly, rows in self._present().items()
            if (rows.records, rows.first_wheel) == (assembly.records, assembly.chassis.first_wheel)
            for wheel in assembly.wheels
        ]

    def put_back(self, exact: bool) -> None:
        """Restores it, between ticks, and calls no listener."""
        runtime, is_exact = self._sim.runtime, exact and self.is_exact
        _restore_hitches(self._present())
        runtime.mirror.sync()
        runtime.take_in_changes()
        for assembly, rows in self._present().items():
            _restore_rows(assembly, rows)
            if self._surfaces_revision != runtime.surfaces.revision:
                forget_grip(assembly.wheels, assembly.spans)
                assembly.wake()
            runtime.sleep.wake(assembly)
            if assembly.coupling.may_sleep:
                runtime.sleep.allow(assembly)
        self._handle_ground_changes()
        runtime.clock.go_to(self._moment)
        steps_to_match = (self._world_steps - runtime.world_steps - 1) % STEP_CYCLE + 1
        self._reset_bodies(steps_to_match if is_exact else 1)
        runtime.mirror.reset_history()
        if is_exact:
            runtime.mirror.sort()
        runtime.sleep.notice_sleepers()
        runtime.restores += 1

    def _handle_ground_changes(self) -> None:
        """Static ground is not restored. If it has changed, wakes vehicles and drops contacts."""
        mirror = self._sim.runtime.mirror
        replaced = mirror.replaced_bodies(self._ground)
        has_changed = mirror.has_fixed_ground_changed(self._ground)
        for assembly in self._present() if replaced or has_changed else ():
            if has_changed and assembly.coupling.may_sleep:
                assembly.wake()
            for wheel in assembly.wheels:
                if wheel.contact.body in replaced:
                    wheel.is_grounded = False
                if wheel.second_contact.body in replaced:
                    wheel.second_contact.share = 0.0

    def _present(self) -> dict[Assembly, _Rows]:
        runtime = self._sim.runtime
        return {each: rows for each, rows in self._saved.items() if each.host is runtime}

    def _reset_bodies(self, steps: int) -> None:
        """Writes every body's motion and clears all contact caches, so no other history remains."""
        sim = self._sim
        for node, motion in self._bodies.items():
            _write_motion(node, motion)
        if can_forget(sim.world):
            forget_contacts(sim.world, steps)
            sim.runtime.world_steps += steps
        for assembly in sim.runtime.assemblies:
            assembly.forget_ground()


def movable_bodies(sim: Simulation) -> list[BulletRigidBodyNode]:
    return [node for node in sim.world.get_rigid_bodies() if node.kinematic or not node.static]


def _is_any_settling(sim: Simulation) -> bool:
    """Whether a slow chassis touches something. Clearing its contacts would keep it awake.

    Bullet rebuilds a hull's contact manifold by only one point in each step.
    """
    slow = {
        assembly.node
        for assembly in sim.runtime.assemblies
        if not assembly.chassis.is_asleep
        and assembly.node.linear_velocity.length() < SETTLING_SPEED
    }
    return bool(slow) and any(
        contacts.get_num_manifold_points() and (contacts.node0 in slow or contacts.node1 in slow)
        for contacts in sim.world.get_manifolds()
    )


def _read_motion(node: BulletRigidBodyNode) -> _Motion:
    velocities = LVector3(node.linear_velocity), LVector3(node.angular_velocity)
    return _Motion(node.get_transform(), *velocities, node.active, node.deactivation_time)


def _write_motion(node: BulletRigidBodyNode, motion: _Motion) -> None:
    is_kinematic = node.kinematic
    node.kinematic = False  # or Bullet would give it the velocity of this jump
    NodePath.any_path(node).set_transform(motion.transform)
    node.set_transform_dirty()
    node.kinematic = is_kinematic
    node.linear_velocity, node.angular_velocity = motion.velocity, motion.angular_velocity
    node.set_active(motion.is_active)
    node.deactivation_time = motion.deactivation_time


def _save(assembly: Assembly) -> _Rows:
    if assembly.chassis.is_asleep and assembly.has_new_commands:
        assembly.wake()
    packed = zlib.compress(b"".join(map(snapshot_bytes, assembly.records)), 1)  # type: ignore[arg-type]
    vehicle = assembly.group.vehicle
    first_wheel, trailer = assembly.chassis.first_wheel, vehicle and vehicle.trailer
    return _Rows(assembly.records, first_wheel, packed, assembly.revision, trailer)


def _restore_hitches(saved: dict[Assembly, _Rows]) -> None:
    vehicles = ((assembly.group.vehicle, rows.trailer) for assembly, rows in saved.items())
    changed = [
        (each, trailer) for each, trailer in vehicles if each and each.trailer is not trailer
    ]
    for vehicle, _ in changed:
        vehicle.detach_trailer()
    for vehicle, trailer in changed:
        if trailer and vehicle.can_tow(trailer):
            vehicle.attach_trailer(trailer)


def _restore_rows(assembly: Assembly, rows: _Rows) -> None:
    if rows.records != assembly.records:
        assembly.forget_sleep()
        return
    data, start = np.frombuffer(zlib.decompress(rows.packed), np.uint8), 0
    for own in map(snapshot_bytes, rows.records):
        own[:] = data[start : start + len(own)]
        start += len(own)
    assembly.clear_new_commands()
    assembly.node.clear_forces()
    if rows.revision != assembly.revision:
        assembly.follow_model()
        assembly.wake()
