"""Keeps the solver's tables in step with the assemblies, their wheels and their bodies."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode

from physics.body.rigid import BodyInputs
from physics.bullet.assembly import Assembly, forget_ground
from physics.bullet.coupling import Coupling
from physics.bullet.mirror import Mirror
from physics.core.tables import Table, row_of
from physics.core.vectors import ZERO, Vec3, scaled
from physics.solver.chassis import ChassisRecord
from physics.tracks.records import Span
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


@dataclass(slots=True)
class _Entry:
    """What the tables hold of an assembly."""

    wheels: tuple[WheelRecord, ...] = ()
    spans: tuple[Span, ...] = ()
    traits: _Traits | None = None


class _Slots:
    """Sets a slot of all rows by attribute, as a `recarray` does, but many times faster."""

    _rows: NDArray[Any]

    def __init__(self, rows: NDArray[Any]) -> None:
        self.__dict__["_rows"] = rows

    def __getattr__(self, name: str) -> "_Slots":
        return _Slots(self._rows[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._rows[name] = value


class Registry:
    def __init__(self, mirror: Mirror) -> None:
        self.chassis, self.couplings = Table(ChassisRecord), Table(Coupling)
        self.wheels, self.spans = Table(WheelRecord), Table(Span)
        self.by_row: dict[int, Assembly] = {}
        self.by_node: dict[object, Assembly] = {}
        self.stale: dict[Assembly, None] = {}  # to be refitted before the next tick
        self.ignoring: dict[Assembly, None] = {}  # those with ignored bodies
        self.generation = 0  # rises whenever a row changes hands
        self.has_moved = True  # whether any array may have been replaced; its reader clears it
        self._entries: dict[Assembly, _Entry] = {}
        self._mirror = mirror

    def add(self, assembly: Assembly) -> None:
        assembly.coupling.body = self._mirror.watch(assembly.node)
        assembly.coupling.push_count = 0
        assembly.chassis.wheel_count = assembly.chassis.span_count = 0
        neighbors = assembly.coupling.neighbors
        neighbors.signature = neighbors.filtered.count = 0
        assembly.chassis.touches.count = 0
        self._entries[assembly], self.stale[assembly] = _Entry(), None
        self.couplings.place([assembly.coupling])  # the two tables take and free the same rows
        self.by_row[self.chassis.place([assembly.chassis])] = self.by_node[assembly.node] = assembly
        self._place_wheels(assembly)

    def remove(self, assembly: Assembly) -> None:
        self._mirror.unwatch(assembly.node)
        del self.by_row[row_of(assembly.chassis)], self.by_node[assembly.node]
        entry = self._entries.pop(assembly)
        self.wheels.release(entry.wheels)
        self.spans.release(entry.spans)
        self.chassis.release([assembly.chassis])
        self.couplings.release([assembly.coupling])
        self.generation += 1
        self.stale.pop(assembly, None)
        self.ignoring.pop(assembly, None)

    def refit(self, assembly: Assembly) -> None:
        """Takes in an assembly's wheels, body and settings as they now are."""
        entry = self._entries[assembly]
        if (assembly.wheels, assembly.spans) != (entry.wheels, entry.spans):
            self._place_wheels(assembly)
        entry.traits = _traits_of(assembly.node)
        _take_traits(assembly.chassis.body, entry.traits)
        assembly.refresh()
        self.publish(assembly)
        if assembly.ignored or assembly.chassis.ignored_count:
            self.ignoring[assembly] = None

    def publish(self, assembly: Assembly) -> None:
        """Puts its models, as they now are, into the tables."""
        self.chassis.publish(assembly.chassis)
        for wheel in self._entries[assembly].wheels:
            self.wheels.publish(wheel)
        self.has_moved = True

    def _place_wheels(self, assembly: Assembly) -> None:
        entry, chassis = self._entries[assembly], assembly.chassis
        self.wheels.release(entry.wheels)
        self.spans.release(entry.spans)
        entry.wheels, entry.spans = assembly.wheels, assembly.spans
        chassis.first_wheel = self.wheels.place(entry.wheels)
        chassis.wheel_count = len(entry.wheels)
        chassis.first_span, chassis.span_count = self.spans.place(entry.spans), len(entry.spans)
        self.generation, self.has_moved = self.generation + 1, True

    def check_body(self, assembly: Assembly) -> None:
        """The mirror notices a new mass, inertia or locked axis at once. The rest can wait."""
        if (
            assembly not in self.stale
            and _traits_of(assembly.node) != self._entries[assembly].traits
        ):
            assembly.mark_changed()

    def forget_ground(self) -> None:
        """Empties every contact cache."""
        tables = self.chassis, self.wheels, self.spans
        chassis, wheels, spans = (_Slots(each.rows["state"][: each.used]) for each in tables)
        forget_ground(chassis, [wheels], [spans])

    def resolve_ignored(self) -> None:
        """Serials change as bodies come and go, so they are looked up for each tick."""
        for assembly in list(self.ignoring):
            if self._mirror.set_ignored(assembly.chassis, assembly.ignored):
                assembly.forget_ground()
                assembly.wake()
            if not assembly.ignored:
                del self.ignoring[assembly]


def _take_traits(inputs: BodyInputs, traits: _Traits) -> None:
    if traits.mass > 0 and not traits.is_kinematic:
        freedom = Vec3(*traits.linear_factor)
        inputs.inverse_mass = freedom / traits.mass
        inputs.inverse_inertia = Vec3(*(1 / moment if moment else 0.0 for moment in traits.inertia))
        inputs.gravity = scaled(Vec3(*traits.gravity), freedom)
    else:
        inputs.inverse_mass = inputs.inverse_inertia = inputs.gravity = ZERO
    inputs.angular_factor = Vec3(*traits.angular_factor)
