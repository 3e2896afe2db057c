"""`Snapshot`: the state of a whole simulation at one time, to restore later."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import PandaNode

from physics.bullet.assembly import Assembly
from physics.bullet.contact_memory import (
    FreshStart,
    can_replay_exactly,
    forget_contacts,
    members_of,
)
from physics.bullet.motions import Motions
from physics.bullet.registry import Registry
from physics.bullet.runtime import Runtime
from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_flag
from physics.core.records import Record
from physics.core.table_copy import TableCopy, restore_run
from physics.core.tables import Table, row_of
from physics.model.state import forget_grip
from physics.simulation import Simulation


class _Entry(NamedTuple):
    """What a snapshot holds of an assembly, besides its rows."""

    row: int  # of its chassis and its coupling
    wheels: tuple[Record, ...]
    spans: tuple[Record, ...]
    first_wheel: int
    first_span: int
    revision: int
    trailer: Any


class Snapshot:
    """The motion of every body that can move, all groups' state and controls, hitches and clock.

    The simulation's `participants`, such as autopilots, are saved and restored with it.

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
        self.is_exact = exact and can_replay_exactly(sim.world)
        self._audit()
        if self.is_exact or runtime.registry.stale:
            _take_in_edits(sim)
        self._motions, self._order = Motions(sim.world), members_of(sim.world)
        if self.is_exact:
            self._motions.round_off()
            _start_afresh(sim)
            runtime.mirror.sort()
            runtime.fresh_start = runtime.fresh_start.followed_by(sim.tick_count)
        self._fresh_start = runtime.fresh_start
        self._ground = runtime.mirror.checkpoint()
        _wake_commanded(runtime.registry)
        self._entries = _entries_of(runtime)
        self._tables = [TableCopy(table) for table in _tables_of(runtime.registry)]
        self._shrinking = chain(self._motions.shrink(), *(each.shrink() for each in self._tables))
        self._surfaces_revision = runtime.surfaces.revision
        self._participants = runtime.participants.save()

    def restore(self, exact: bool = True) -> None:
        """Without `exact` it is a little quicker, but may not replay bit for bit."""
        exact = checked_flag("exact", exact)

        def restore() -> None:
            self.put_back(exact)
            self._sim.on_restore()

        self._sim.between_ticks(restore)

    def _audit(self) -> None:
        audit(self._sim, self.is_exact)

    # The rest is called by the library, and is not for users.

    @property
    def motions(self) -> Motions:
        return self._motions

    def shrink(self, steps: int | None) -> None:
        """Does so many steps toward taking less memory, or all. Each is a fraction of a tick."""
        list(islice(self._shrinking, steps))

    def wheel_rows(self) -> list[int]:
        """The rows of the wheel table that still hold the same wheels as in the snapshot."""
        return [
            row_of(wheel)
            for assembly, entry in self._present().items()
            if (entry.wheels, entry.first_wheel) == (assembly.wheels, assembly.chassis.first_wheel)
            for wheel in assembly.wheels
        ]

    def put_back(self, exact: bool) -> None:
        """Restores it, between ticks, and calls no listener."""
        runtime, is_exact = self._sim.runtime, exact and self.is_exact
        _restore_hitches(self._present())
        if is_exact:
            runtime.mirror.audit()
        _take_in_edits(self._sim)
        tables = [table.rows() for table in self._tables]
        for assembly, entry in self._present().items():
            _restore_rows(assembly, entry, tables)
            if self._surfaces_revision != runtime.surfaces.revision:
                forget_grip(assembly.wheels, assembly.spans)
                assembly.wake()
            runtime.sleep.wake(assembly)
            if assembly.coupling.may_sleep:
                runtime.sleep.allow(assembly)
        self._handle_ground_changes()
        self._restore_skipped_pairs()
        runtime.clock.go_to(self._moment)
        self._motions.write()
        _start_afresh(self._sim, self._order)
        runtime.mirror.reset_history()
        if is_exact:
            runtime.mirror.resume_from(self._ground)
        runtime.sleep.notice_sleepers()
        runtime.restores += 1
        runtime.fresh_start = self._fresh_start if is_exact else FreshStart(self._sim.tick_count)
        repeat = _RepeatFreshStarts(self._sim)
        self._sim.after_tick.remove(repeat).keep(repeat)  # last, as if between ticks
        runtime.participants.restore(self._participants)

    def _handle_ground_changes(self) -> None:
        """If static ground has changed or a body has left, wakes vehicles and drops contacts."""
        replaced = self._ground.replaced_bodies()
        has_changed = replaced or self._ground.has_fixed_ground_changed()
        for assembly in self._present() if has_changed else ():
            if assembly.coupling.may_sleep:
                assembly.wake()
            for wheel in assembly.wheels:
                if wheel.contact.body in replaced:
                    wheel.is_grounded = False
                if wheel.second_contact.body in replaced:
                    wheel.second_contact.share = 0.0

    def _restore_skipped_pairs(self) -> None:
        """Bullet skips the ground near each chassis. If some has gone, a tick lists it anew."""
        runtime, replaced = self._sim.runtime, self._ground.replaced_bodies()
        for assembly in self._present():
            neighbors, flags = (
                assembly.coupling.neighbors,
                runtime.mirror.ground.bodies["is_tangled"],
            )
            flags[assembly.coupling.body] = assembly.chassis.is_tangled
            bodies = neighbors.bodies.items[: neighbors.bodies.count].tolist()
            if not (replaced.isdisjoint(bodies) and all(map(runtime.mirror.has_body, bodies))):
                neighbors.bodies.count = neighbors.signature = 0
            runtime.skip_neighbors(assembly)

    def _present(self) -> dict[Assembly, _Entry]:
        runtime, (assemblies, *columns) = self._sim.runtime, self._entries
        entries = zip(assemblies, map(_Entry, *columns), strict=True)
        return {each: entry for each, entry in entries if each.host is runtime}


@dataclass(frozen=True)
class _RepeatFreshStarts:
    """A listener that forgets contacts in a replay wherever the last run took an exact snapshot."""

    sim: Simulation

    def __call__(self) -> None:
        sim, runtime = self.sim, self.sim.runtime
        while (start := runtime.fresh_start.next) and start.tick <= sim.tick_count:
            runtime.fresh_start = start
            if start.tick == sim.tick_count:
                runtime.mirror.audit()
                _take_in_edits(sim)
                Motions(sim.world).round_off()
                _start_afresh(sim)
                runtime.mirror.sort()
        if start is None:
            sim.after_tick.remove(self)


def audit(sim: Simulation, is_exact: bool) -> None:
    """Finds the edits of bodies that ticks come upon only later, but a replay knows at once."""
    for assembly in sim.runtime.assemblies:
        sim.runtime.registry.check_body(assembly)
    if is_exact:
        sim.runtime.mirror.audit()


def _take_in_edits(sim: Simulation) -> None:
    sim.runtime.mirror.sync()
    sim.runtime.take_in_changes()


def _start_afresh(sim: Simulation, order: Sequence[PandaNode] = ()) -> None:
    """Clears the contact caches, the wheels' and Bullet's, so that no other history remains."""
    sim.runtime.registry.forget_ground()
    forget_contacts(sim.world, order)


def _wake_commanded(registry: Registry) -> None:
    """Restoring clears the marks of new commands, so a sleeper that has some must wake now."""
    for row in np.flatnonzero(registry.chassis.columns().is_asleep).tolist():
        if registry.by_row[row].has_new_commands:
            registry.by_row[row].wake()


def _tables_of(registry: Registry) -> tuple[Table, ...]:
    return registry.chassis, registry.couplings, registry.wheels, registry.spans


def _entries_of(runtime: Runtime) -> list[tuple[Any, ...]]:
    """The assemblies, and then a tuple for each field of `_Entry`, which is quicker to make."""
    by_row, chassis = runtime.registry.by_row, runtime.chassis_columns()
    rows, assemblies = list(by_row), by_row.values()
    trailers = map(runtime.islands.trailers.get, assemblies)
    columns: list[Iterable[Any]] = [
        assemblies,
        rows,
        map(attrgetter("wheels"), assemblies),
        map(attrgetter("spans"), assemblies),
        chassis.first_wheel[rows].tolist(),
        chassis.first_span[rows].tolist(),
        map(attrgetter("revision"), assemblies),
        [each and each.group.vehicle for each in trailers],
    ]
    return list(map(tuple, columns))


def _restore_hitches(saved: dict[Assembly, _Entry]) -> None:
    vehicles = ((assembly.group.vehicle, entry.trailer) for assembly, entry in saved.items())
    changed = [
        (each, trailer) for each, trailer in vehicles if each and each.trailer is not trailer
    ]
    for vehicle, _ in changed:
        vehicle.detach_trailer()
    for vehicle, trailer in changed:
        if trailer and vehicle.can_tow(trailer):
            vehicle.attach_trailer(trailer)


def _restore_rows(assembly: Assembly, entry: _Entry, tables: list[NDArray[np.uint8]]) -> None:
    if (entry.wheels, entry.spans) != (assembly.wheels, assembly.spans):
        assembly.forget_sleep()
        return
    chassis, couplings, wheels, spans = tables
    restore_run([assembly.chassis], chassis, entry.row)
    restore_run([assembly.coupling], couplings, entry.row)
    restore_run(entry.wheels, wheels, entry.first_wheel)
    restore_run(entry.spans, spans, entry.first_span)
    assembly.clear_new_commands()
    if entry.revision != assembly.revision:
        assembly.follow_model()
        assembly.wake()
