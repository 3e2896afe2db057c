"""`Snapshot`: a moment of a simulation, to go back to."""

import zlib
from typing import Any, NamedTuple

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import LVector3, NodePath, TransformState

from physics.core.records import Record
from physics.group import WheelControllerGroup
from physics.setup.machine import adopt_machine
from physics.simulation import Simulation
from physics.wheel.record import WheelRecord

PLACE_IN_TABLES = ("body", "team", "first_wheel", "trailer", "leads_island", "is_stepped_by_python")


class _Motion(NamedTuple):
    transform: TransformState
    velocity: LVector3
    angular_velocity: LVector3
    is_active: bool
    deactivation_time: float


class _Rows(NamedTuple):
    records: tuple[Record, ...]
    packed: bytes
    revision: int
    trailer: Any


class Snapshot:
    """The motion of every body that can move, all groups' state and controls, hitches and clock.

    Restoring keeps the present settings. What was added since stays where it is, and what was
    removed stays away.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._clock, self.time = sim, sim._clock, sim.time
        self._bodies = {
            node: _Motion(
                node.get_transform(),
                node.linear_velocity,
                node.angular_velocity,
                node.active,
                node.deactivation_time,
            )
            for node in sim.world.get_rigid_bodies()
            if node.kinematic or not node.static
        }
        self._groups = {group: _save(group) for group in sim.groups}

    def restore(self) -> None:
        self._sim.between_ticks(self._restore)

    def _restore(self) -> None:
        sim = self._sim
        groups = {group: rows for group, rows in self._groups.items() if group.simulation is sim}
        _restore_hitches(groups)
        sim._mirror.sync()
        sim._take_in_changes()
        for node, motion in self._bodies.items():
            _restore_motion(node, motion)
        for group, rows in groups.items():
            _restore_rows(group, rows)
            sim._roster.drop_caches(group)
            sim._roster.stir(group)
            group.report(is_asleep=False, is_still=False)
        sim._clock = self._clock
        sim._mirror.forget()
        sim.on_restore()


def _records(group: WheelControllerGroup) -> tuple[Record, ...]:
    return (group, *group.wheels, *group._spans)


def _save(group: WheelControllerGroup) -> _Rows:
    records = _records(group)
    packed = zlib.compress(b"".join(record._row.data for record in records), 1)
    trailer = group.vehicle.trailer if group.vehicle else None
    return _Rows(records, packed, -1 if group._is_stale else group._revision, trailer)


def _restore_motion(node: BulletRigidBodyNode, motion: _Motion) -> None:
    NodePath.any_path(node).set_transform(motion.transform)
    node.linear_velocity, node.angular_velocity = motion.velocity, motion.angular_velocity
    node.clear_forces()
    node.set_active(motion.is_active)
    node.deactivation_time = motion.deactivation_time


def _restore_hitches(groups: dict[WheelControllerGroup, _Rows]) -> None:
    changed = [
        (group.vehicle, rows.trailer)
        for group, rows in groups.items()
        if group.vehicle and group.vehicle.trailer is not rows.trailer
    ]
    for vehicle, _ in changed:
        vehicle.detach_trailer()
    for vehicle, trailer in changed:
        if trailer and not trailer.is_removed and vehicle.can_tow(trailer):
            vehicle.attach_trailer(trailer)


def _restore_rows(group: WheelControllerGroup, rows: _Rows) -> None:
    if rows.records != _records(group):
        return
    is_retuned = rows.revision != group._revision
    tuned = [type(record).copy_of(record) for record in rows.records] if is_retuned else []
    place = {name: getattr(group, name) for name in PLACE_IN_TABLES}
    place |= {"wheel_count": group.wheel_count, "row_count": group.row_count}
    data, start = zlib.decompress(rows.packed), 0
    for record in rows.records:
        record._row.data[:] = data[start : start + record.dtype.itemsize]
        start += record.dtype.itemsize
    group.report(**place)
    for record, model in zip(rows.records, tuned, strict=False):
        record.copy_settings(model)
        if isinstance(model, WheelRecord):
            record.report(static_load=model.static_load)
        elif isinstance(model, WheelControllerGroup):
            adopt_machine(group.machine, model.machine)
    if is_retuned:
        group._changed()
        group._simulation._roster.seats[group].body_traits = None  # type: ignore[union-attr]
