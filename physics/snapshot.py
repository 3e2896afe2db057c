"""`Snapshot`: a moment of a simulation, to go back to."""

import zlib
from typing import Any, NamedTuple

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import LVector3, NodePath, TransformState

from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_flag
from physics.core.records import Record
from physics.group import WheelControllerGroup
from physics.runtime.contact_memory import STEP_CYCLE, can_forget, forget_contacts
from physics.setup.machine import adopt_machine
from physics.simulation import Simulation
from physics.wheel.record import WheelRecord

PLACE_IN_TABLES = (
    *("body", "team", "first_wheel", "wheel_count", "row_count"),
    *("trailer", "leads_island", "is_stepped_by_python"),
)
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

    Wheels replay closely from any snapshot, but bodies that collide soon stray. With `exact`,
    Bullet forgets its contacts now, as it must on restoring, so that those replay too.
    """

    def __init__(self, sim: Simulation, exact: bool = False) -> None:
        check_kind("sim", sim, Simulation)
        exact = checked_flag("exact", exact)
        if sim.is_in_substep:
            raise InputError("Take a snapshot between ticks, not inside a substep callback.")
        runtime = sim.runtime
        self._sim, self._moment, self.time = sim, runtime.clock.now(), sim.time
        for group in sim.groups:
            runtime.roster.check_body(group)
        if exact or runtime.roster.stale:
            runtime.mirror.sync()
            runtime.take_in_changes()
        self._bodies = {node: _read_motion(node) for node in movable_bodies(sim)}
        self.is_exact = exact and can_forget(sim.world) and not _is_any_settling(sim)
        if self.is_exact:
            self._start_afresh(1)
            runtime.mirror.sort()
        self._world_steps, self._ground = runtime.world_steps, runtime.mirror.stamp()
        self._groups = {group: _save(group) for group in sim.groups}

    def restore(self, exact: bool = True) -> None:
        """Without `exact` it is some milliseconds quicker: for a look, rather than a replay."""
        exact = checked_flag("exact", exact)

        def restore() -> None:
            self.put_back(exact)
            self._sim.on_restore()

        self._sim.between_ticks(restore)

    # The next two are called by the library, and are not for users.

    def wheel_rows(self) -> list[int]:
        """The places in `Simulation.wheel_rows()` that still hold the wheels that they did."""
        return [
            record.row
            for group, rows in self._present_groups().items()
            if (rows.records, rows.first_wheel) == (_records(group), group.first_wheel)
            for record in rows.records[1:]
        ]

    def put_back(self, exact: bool) -> None:
        """Restores it, between ticks, and calls no listener."""
        runtime, is_exact = self._sim.runtime, exact and self.is_exact
        _restore_hitches(self._present_groups())
        runtime.mirror.sync()
        runtime.take_in_changes()
        for group, rows in self._present_groups().items():
            _restore_rows(group, rows)
            runtime.sleep.stir(group)
            if group.is_still:
                runtime.sleep.let_doze(group)
        self._allow_for_new_ground()
        runtime.clock.go_to(self._moment)
        steps_to_match = (self._world_steps - runtime.world_steps - 1) % STEP_CYCLE + 1
        self._start_afresh(steps_to_match if is_exact else 1)
        runtime.mirror.forget()
        if is_exact:
            runtime.mirror.sort()
        runtime.sleep.notice_sleepers()
        runtime.restores += 1

    def _allow_for_new_ground(self) -> None:
        """Fixed ground is not restored, and a sleeper would hang where it used to be."""
        mirror = self._sim.runtime.mirror
        replaced = mirror.replaced_bodies(self._ground)
        has_changed = mirror.has_fixed_ground_changed(self._ground)
        for group in self._present_groups() if replaced or has_changed else ():
            if has_changed and group.is_still:
                group.wake()
            for wheel in group.wheels:
                if wheel.contact.body in replaced:
                    wheel.raw.is_grounded = False
                if wheel.second_contact.body in replaced:
                    wheel.raw.second_contact.share = 0.0

    def _present_groups(self) -> dict[WheelControllerGroup, _Rows]:
        return {
            group: rows for group, rows in self._groups.items() if group.simulation is self._sim
        }

    def _start_afresh(self, steps: int) -> None:
        """Leaves nothing but what the snapshot holds, down to the rounding of each pose."""
        sim = self._sim
        for node, motion in self._bodies.items():
            _write_motion(node, motion)
        if can_forget(sim.world):
            forget_contacts(sim.world, steps)
            sim.runtime.world_steps += steps
        for group in sim.groups:
            group.forget_ground()


def movable_bodies(sim: Simulation) -> list[BulletRigidBodyNode]:
    return [node for node in sim.world.get_rigid_bodies() if node.kinematic or not node.static]


def _is_any_settling(sim: Simulation) -> bool:
    """Bullet finds a hull's contacts one in a step, so losing them would keep such a body awake."""
    slow = {
        group.node
        for group in sim.groups
        if not group.is_asleep and group.node.linear_velocity.length() < SETTLING_SPEED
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
    node.kinematic = False  # or its next step would sweep it here from where it was
    NodePath.any_path(node).set_transform(motion.transform)
    node.set_transform_dirty()
    node.kinematic = is_kinematic
    node.linear_velocity, node.angular_velocity = motion.velocity, motion.angular_velocity
    node.set_active(motion.is_active)
    node.deactivation_time = motion.deactivation_time


def _records(group: WheelControllerGroup) -> tuple[Record, ...]:
    return (group, *group.wheel_records)


def _kept_bytes(record: Record) -> memoryview:
    """All but a wheel's cache of the ground, which is the larger part of its row and its end."""
    return record.memory[: WheelRecord.probe.offset if isinstance(record, WheelRecord) else None]


def _save(group: WheelControllerGroup) -> _Rows:
    records = _records(group)
    packed = zlib.compress(b"".join(map(_kept_bytes, records)), 1)
    trailer = group.vehicle.trailer if group.vehicle else None
    return _Rows(records, group.first_wheel, packed, group.revision, trailer)


def _restore_hitches(groups: dict[WheelControllerGroup, _Rows]) -> None:
    changed = [
        (group.vehicle, rows.trailer)
        for group, rows in groups.items()
        if group.vehicle and group.vehicle.trailer is not rows.trailer
    ]
    for vehicle, _ in changed:
        vehicle.detach_trailer()
    for vehicle, trailer in changed:
        if trailer and vehicle.can_tow(trailer):
            vehicle.attach_trailer(trailer)


def _restore_rows(group: WheelControllerGroup, rows: _Rows) -> None:
    if rows.records != _records(group):
        group.raw.update(is_asleep=False, is_still=False, has_history=False)
        return
    is_retuned = rows.revision != group.revision
    tuned = [type(record).copy_of(record) for record in rows.records] if is_retuned else []
    place = {name: getattr(group, name) for name in PLACE_IN_TABLES}
    data, start = zlib.decompress(rows.packed), 0
    for kept in map(_kept_bytes, rows.records):
        kept[:] = data[start : start + len(kept)]
        start += len(kept)
    group.raw.update(**place)
    group.node.clear_forces()
    for record, model in zip(rows.records, tuned, strict=False):
        record.copy_settings(model)
        if isinstance(model, WheelRecord):
            record.raw.update(static_load=model.static_load)
        elif isinstance(model, WheelControllerGroup):
            adopt_machine(group.machine, model.machine)
    if is_retuned:
        group.mark_changed()
