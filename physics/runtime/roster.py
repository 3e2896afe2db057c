"""Keeps the solver's tables in step with the groups, their wheels and their bodies."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from panda3d.bullet import BulletRigidBodyNode

from physics.chassis.record import Chassis
from physics.core.tables import Table
from physics.core.vectors import ZERO, Vec3, scaled
from physics.group import WheelControllerGroup as Group
from physics.mirror import Mirror
from physics.wheel.record import WheelRecord


class _Traits(NamedTuple):
    """What users seldom change on a body."""

    mass: float
    inertia: Any
    gravity: Any
    linear_factor: Any
    angular_factor: Any
    is_kinematic: bool


def _traits_of(node: BulletRigidBodyNode) -> _Traits:
    factors = node.get_linear_factor(), node.get_angular_factor()
    return _Traits(node.mass, node.get_inertia(), node.get_gravity(), *factors, node.kinematic)


@dataclass
class _Seat:
    """What the tables hold of a group."""

    rows: tuple[WheelRecord, ...] = ()
    traits: _Traits | None = None


class Roster:
    def __init__(self, mirror: Mirror) -> None:
        self.groups, self.wheels = Table(Chassis), Table(WheelRecord)
        self.by_row: dict[int, Group] = {}
        self.by_node: dict[object, Group] = {}
        self.stale: dict[Group, None] = {}  # to be refitted before the next tick
        self.ignoring: dict[Group, None] = {}
        self.edition = 0  # rises whenever a row changes hands
        self._seats: dict[Group, _Seat] = {}
        self._mirror = mirror

    def add(self, group: Group) -> None:
        group.raw.update(body=self._mirror.watch(group.node), support_count=0, row_count=0)
        self._seats[group], self.stale[group] = _Seat(), None
        self.by_row[self.groups.place([group])] = self.by_node[group.node] = group

    def remove(self, group: Group) -> None:
        self._mirror.unwatch(group.node)
        del self.by_row[group.row], self.by_node[group.node]
        self.wheels.release(self._seats.pop(group).rows)
        self.groups.release([group])
        self.edition += 1
        self.stale.pop(group, None)
        self.ignoring.pop(group, None)

    def refit(self, group: Group) -> None:
        """Takes in a group's wheels, body and settings as they now are."""
        seat, rows = self._seats[group], group.wheel_records
        if rows != seat.rows:
            self.wheels.release(seat.rows)
            first, seat.rows = self.wheels.place(rows), rows
            group.raw.update(first_wheel=first, wheel_count=len(group.wheels), row_count=len(rows))
            self.edition += 1
        seat.traits = _traits_of(group.node)
        _take_traits(group.raw, seat.traits)
        group.refresh()
        if group.ignored_bodies or group.neighborhood.ignored_count:
            self.ignoring[group] = None

    def check_body(self, group: Group) -> None:
        """The mirror notices a new mass or inertia at once. The other traits can wait for this."""
        if group not in self.stale and _traits_of(group.node) != self._seats[group].traits:
            group.mark_changed()

    def resolve_ignored(self) -> None:
        """Serials change as bodies come and go, so they are looked up for each tick."""
        for group in list(self.ignoring):
            if self._mirror.hide(group.neighborhood, group.ignored_bodies):
                group.forget_ground()
                group.wake()
            if not group.ignored_bodies:
                del self.ignoring[group]


def _take_traits(chassis: Chassis, traits: _Traits) -> None:
    state, freedom = chassis.state, Vec3(*traits.linear_factor)
    if traits.mass > 0 and not traits.is_kinematic:
        state.inverse_mass = freedom / traits.mass
        state.inverse_inertia = Vec3(*(1 / moment if moment else 0.0 for moment in traits.inertia))
        gravity = scaled(Vec3(*traits.gravity), freedom)
    else:
        state.inverse_mass = state.inverse_inertia = gravity = ZERO
    state.angular_factor = Vec3(*traits.angular_factor)
    state.outside_acceleration += gravity - chassis.gravity
    chassis.gravity = gravity
