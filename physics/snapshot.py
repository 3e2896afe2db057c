"""`Snapshot`: the state of a whole simulation at one time, to restore later."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import PandaNode

from physics.bullet.assembly import Assembly
from physics.bullet.contact_memory import (
    FreshStart,
    can_replay_exactly,
    forget_contacts,
    members_of,
)
from physics.bullet.motions import Motions
from physics.core.copies import snapshot_bytes
from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_flag
from physics.core.records import Record
from physics.core.tables import row_of
from physics.model.state import forget_grip
from physics.simulation import Simulation


class _Rows(NamedTuple):
    records: tuple[Record, ...]
    first_wheel: int
    packed: bytes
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
        for assembly in runtime.assemblies:
            runtime.registry.check_body(assembly)
        self.is_exact = exact and can_replay_exactly(sim.world)
        if self.is_exact or runtime.registry.stale:
            _take_in_edits(sim, self.is_exact)
        self._motions, self._order = Motions(sim.world), members_of(sim.world)
        if self.is_exact:
            _start_afresh(sim, self._motions)
            runtime.mirror.sort()
            runtime.fresh_start = runtime.fresh_start.followed_by(sim.tick_count)
        self._fresh_start = runtime.fresh_start
        self._ground = runtime.mirror.checkpoint()
        self._saved = {assembly: _save(assembly) for assembly in runtime.assemblies}
        self._surfaces_revision = runtime.surfaces.revision
        self._participants = runtime.participants.save()

    def restore(self, exact: bool = True) -> None:
        """Without `exact` it is a little quicker, but may not replay bit for bit."""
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
        _take_in_edits(self._sim, is_exact)
        for assembly, rows in self._present().items():
            _restore_rows(assembly, rows)
            if self._surfaces_revision != runtime.surfaces.revision:
                forget_grip(assembly.wheels, assembly.spans)
                assembly.wake()
            runtime.sleep.wake(assembly)
            if assembly.coupling.may_sleep:
                runtime.sleep.allow(assembly)
        self._handle_ground_changes()
        self._restore_skipped_pairs()
        runtime.clock.go_to(self._moment)
        _start_afresh(self._sim, self._motions, self._order)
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
            neighbors = assembly.coupling.neighbors
            bodies = neighbors.bodies[: neighbors.count].tolist()
            if not (replaced.isdisjoint(bodies) and all(map(runtime.mirror.has_body, bodies))):
                neighbors.count = neighbors.signature = 0
            runtime.skip_fixed_ground(assembly)

    def _present(self) -> dict[Assembly, _Rows]:
        runtime = self._sim.runtime
        return {each: rows for each, rows in self._saved.items() if each.host is runtime}


@dataclass(frozen=True)
class _RepeatFreshStarts:
    """A listener that forgets contacts in a replay wherever the last run took an exact snapshot."""

    sim: Simulation

    def __call__(self) -> None:
        sim, runtime = self.sim, self.sim.runtime
        while (start := runtime.fresh_start.next) and start.tick <= sim.tick_count:
            runtime.fresh_start = start
            if start.tick == sim.tick_count:
                _take_in_edits(sim, is_exact=True)
                _start_afresh(sim, Motions(sim.world))
                runtime.mirror.sort()
        if start is None:
            sim.after_tick.remove(self)


def _take_in_edits(sim: Simulation, is_exact: bool) -> None:
    """An edit that the first run noticed some ticks later would be old news to the replay."""
    if is_exact:
        sim.runtime.mirror.audit()
    sim.runtime.mirror.sync()
    sim.runtime.take_in_changes()


def _start_afresh(sim: Simulation, motions: Motions, order: Sequence[PandaNode] = ()) -> None:
    """Writes every body's motion and clears the contact caches, so no other history remains."""
    motions.write()
    for assembly in sim.runtime.assemblies:
        assembly.forget_ground()
    forget_contacts(sim.world, order)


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
    if rows.revision != assembly.revision:
        assembly.follow_model()
        assembly.wake()
