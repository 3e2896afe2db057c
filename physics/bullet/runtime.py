"""`Runtime`: the parts of one simulation, and the order in which a tick uses them."""

from collections.abc import Callable, Iterable
from typing import Any

from panda3d.bullet import BulletBodyNode, BulletRigidBodyNode, BulletWorld
from panda3d.core import TransformState

from physics.bullet.assembly import Assembly
from physics.bullet.clock import Clock
from physics.bullet.collisions import Collisions
from physics.bullet.contact_memory import FreshStart, forget_friction
from physics.bullet.coupling import (
    BROKE_FREE,
    CAME_TO_REST,
    MAY_COLLIDE,
    NEW_NEIGHBORS,
    STRUCK,
    WOKE,
)
from physics.bullet.deferred import DeferredCommands
from physics.bullet.event_queue import EventQueue
from physics.bullet.gravity import spread_gravity
from physics.bullet.islands import Islands
from physics.bullet.jams import Jams
from physics.bullet.mirror import Mirror
from physics.bullet.participants import Participants
from physics.bullet.registry import Registry
from physics.bullet.skipped_pairs import SkippedPairs
from physics.bullet.sleep import Sleep
from physics.bullet.stepper import Stepper
from physics.core.interpreted import interpret
from physics.core.roles import READING
from physics.core.vectors import Vec3
from physics.events import Event
from physics.ground.surface_map import surface_at
from physics.ground.surfaces import Surface
from physics.model.state import forget_grip
from physics.ruts import Ruts
from physics.surfaces import Surfaces
from physics.wheel.footprint import Contact

MIN_SWEPT = 64  # transforms. A sweep goes through all, so it also waits until they have doubled
UPKEEP_INTERVAL = 8  # ticks between sweeps of Panda3D's transform cache, which nobody else may do
UPKEEP_PHASE = 3  # so that a sweep shares no tick with a full poll, or with other periodic work


class Runtime:
    """`simulation` is the facade that users hold, whose `on_remove` is told of each removal."""

    def __init__(
        self, simulation: Any, world: BulletWorld, clock: Clock, substep_rate: float
    ) -> None:
        self.simulation, self.world, self.clock = simulation, world, clock
        self.substep_rate = substep_rate
        self.restores, self.participants, self.fresh_start = 0, Participants(), FreshStart()
        self._gravity, self._generation = world.get_gravity(), 0
        self._states_to_sweep = 0  # the size of the transform cache at which it is next swept
        self._on_remove: Event = simulation.on_remove
        self.surfaces = Surfaces(self._take_surfaces)
        self.events, self.deferred = EventQueue(), DeferredCommands()
        self.mirror = mirror = Mirror(world, self.surfaces.index)
        self.registry, self.sleep = Registry(mirror), Sleep(mirror)
        self.islands = Islands(mirror, SkippedPairs(world))
        self.collisions = Collisions(world, mirror, self.events)
        self.participants.add(self.collisions)
        self.jams = Jams(world, mirror)
        self.participants.add(self.jams)
        self._ground_pairs = SkippedPairs(world)
        self._colliding: list[Assembly] = []  # those that are listened to, and may in this tick
        self.ruts = Ruts(self._renew_tables)
        self.participants.add(self.ruts)
        self.stepper = Stepper(
            self.registry, self.islands, mirror, self.surfaces, self.ruts, self.deferred
        )

    @property
    def dt(self) -> float:
        return self.clock.dt

    @property
    def assemblies(self) -> list[Assembly]:
        return list(self.registry.by_node.values())

    def mark_stale(self, assembly: Assembly) -> None:
        self.registry.stale[assembly] = None

    def refit(self, assembly: Assembly) -> None:
        self.registry.refit(assembly)

    def between_ticks(self, action: Callable[[], object]) -> None:
        self.deferred.run(action)

    def add(self, assembly: Assembly) -> None:
        self.registry.add(assembly)
        self.islands.add(assembly)
        self.sleep.add(assembly)
        assembly.host = self
        assembly.refuse()
        assembly.enter()

    def remove(self, assembly: Assembly) -> None:
        """Takes an assembly out, and tells no listener."""
        assembly.leave()
        self.sleep.remove(assembly)
        self.islands.remove(assembly)
        self._ground_pairs.skip(assembly.node, ())
        self.registry.remove(assembly)
        if assembly.on_leave:
            assembly.on_leave()
        assembly.host = None
        assembly.refuse(READING)

    def drop(self, assembly: Assembly) -> None:
        """Takes an assembly out, if it is in. Listeners hear of it at the next flush."""
        if self.registry.by_node.get(assembly.node) is assembly:
            self.remove(assembly)
            self.events.post(self._on_remove, assembly.group)

    def wheel_columns(self) -> Any:
        """Every row of the table of wheels, to read until the next tick. Unused rows are zeros."""
        for assembly in () if self.deferred.is_open else self.registry.stale:
            self.registry.publish(assembly)
        return self.registry.wheels.columns()

    def chassis_columns(self) -> Any:
        return self.registry.chassis.columns()

    def surface_row(self, body: int, point: Iterable[float]) -> int:
        """The surface at a point of a body of the ground, where the last tick left that body."""
        return surface_at(interpret(self.mirror.ground), body, Vec3(*point), self.dt)

    def surface_of(self, node: BulletBodyNode, point: Iterable[float]) -> Surface:
        body = self.mirror.index_of(node)
        return self.surfaces.records[0 if body is None else self.surface_row(body, point)]

    def ground_of(self, contact: Contact) -> tuple[BulletRigidBodyNode, str | None, Surface] | None:
        """The node, surface name and surface that a wheel touched, unless the body has left."""
        if not self.mirror.has_body(contact.body):
            return None
        row = self.surface_row(contact.body, contact.point)
        return self.mirror.node(contact.body), self.surfaces.names[row], self.surfaces.records[row]

    def tick(self) -> list[Assembly]:
        """Returns the assemblies whose hold has broken."""
        mirror, registry, clock = self.mirror, self.registry, self.clock
        if self.world.get_gravity() != self._gravity:
            self._take_gravity()
        mirror.read(clock.dt)
        if registry.stale or mirror.removed or mirror.mass_changed or registry.ignoring:
            self.take_in_changes()
        if mirror.stale_ruts:
            self.ruts.level(mirror.stale_ruts)
            mirror.stale_ruts.clear()
        try:
            eventful = self.stepper.solve(clock.dt)
            if self.deferred.is_open:  # a callback has run
                mirror.note_user_moves()
            mirror.write()
            broke_free = self._take_events(eventful) if eventful else []
            self._step_bullet()
            mirror.write_after_step()
            self.jams.update(clock.dt)
            clock.ticks += 1
            if self._colliding or self.collisions.impacts:
                self.collisions.update(self._colliding, clock.dt)
                self._colliding = []
            if self.sleep.allowed:
                self.sleep.notice_sleepers()
            if clock.ticks % UPKEEP_INTERVAL == UPKEEP_PHASE:
                self._do_upkeep()
        finally:
            if self.deferred.is_open:
                self.deferred.close()
        return broke_free

    def _step_bullet(self) -> None:
        """By default Bullet finds every body's AABB in each step, which is much of a large world's.

        Panda3D wakes a body that is moved or reshaped, and Bullet still follows those. So the
        others are skipped, but for when the mirror has seen an edit. A fresh start counts as one,
        or a run and its replay would pad the sleepers' AABBs at different ticks.
        """
        world, is_due = self.world, True
        if self.mirror.is_large:
            former, self._generation = self._generation, self.mirror.status.generation
            is_due = former != self._generation or self.clock.ticks == self.fresh_start.tick
        if is_due or not world.force_update_all_aabbs:
            world.do_physics(self.clock.dt, 0)
            return
        world.force_update_all_aabbs = False
        try:
            world.do_physics(self.clock.dt, 0)
        finally:
            world.force_update_all_aabbs = True

    def sync(self) -> None:
        """Sees the world as it is now, between ticks. Drops assemblies whose bodies have left."""
        self.mirror.sync()
        self._drop_lost()

    def sync_near(self, point: Vec3, reach: float) -> None:
        """The same, in a time that does not grow with the number of vehicles elsewhere."""
        self.mirror.sync_near(point, reach)
        self._drop_lost()

    def take_in_changes(self) -> None:
        """Brings the tables up to date with what the mirror has seen and users have set."""
        mirror, registry = self.mirror, self.registry
        self._drop_lost()
        while mirror.mass_changed:
            if assembly := registry.by_node.get(mirror.mass_changed.pop()):
                self.mark_stale(assembly)
        for assembly in list(registry.stale):
            registry.refit(assembly)
            assembly.keep_design()
            assembly.wake()
            assembly.coupling.is_listened_to = assembly.is_listened_to
            rate = assembly.chassis.substep_rate or self.substep_rate
            assembly.chassis.substep_count = self.clock.substeps_at(rate)
            self.islands.update(self.islands.lead_of(assembly))
        registry.stale.clear()
        registry.resolve_ignored()

    def _take_gravity(self) -> None:
        spread_gravity(self.world, self._gravity)
        self._gravity = self.world.get_gravity()
        for assembly in self.assemblies:
            assembly.mark_changed()

    def _renew_tables(self) -> None:
        self.registry.has_moved = True

    def _take_surfaces(self) -> None:
        self._renew_tables()  # one may have been given a soil
        for assembly in self.assemblies:
            forget_grip(assembly.wheels, assembly.spans)
            assembly.wake()

    def _drop_lost(self) -> None:
        while self.mirror.removed:
            if assembly := self.registry.by_node.get(self.mirror.removed.pop()):
                self.drop(assembly)

    def _take_events(self, rows: list[int]) -> list[Assembly]:
        broke_free, struck = [], set()
        for assembly in map(self.registry.by_row.__getitem__, rows):
            events, assembly.coupling.events = assembly.coupling.events, 0
            if events & WOKE:
                self.sleep.wake(assembly)
            elif events & CAME_TO_REST:
                self.sleep.allow(assembly)
            if events & BROKE_FREE:
                broke_free.append(assembly)
            if events & STRUCK:
                struck.add(assembly.node)
            if events & NEW_NEIGHBORS:
                self.skip_neighbors(assembly)
            if events & MAY_COLLIDE:
                self._colliding.append(assembly)
        self._ground_pairs.clear_stale_contacts()
        if struck:
            forget_friction(self.world, struck)
        return broke_free

    def skip_neighbors(self, assembly: Assembly) -> None:
        """Has Bullet skip the pairs of a chassis and the neighbors that its row lists.

        Bullet keeps a prop's pair, since only it knows the prop's joints and what it lies on.
        """
        neighbors, pairs, node = assembly.coupling.neighbors, self._ground_pairs, assembly.node
        if self.deferred.is_open and self.mirror.has_body_list_changed():
            neighbors.signature = -1  # a callback may have taken one out, so wait for the next tick
            return
        others, filtered, listed = [], [], neighbors.bodies
        is_pinned, has_dynamic = assembly.coupling.is_pinned, neighbors.has_dynamic
        for index in listed.items.tolist()[: listed.count]:
            other = self.mirror.node(index)
            if not pairs.would_collide(node, other):
                filtered.append(index)
            elif has_dynamic and self.mirror.ground.bodies["is_dynamic"][index]:
                others += [other] if other in self.registry.by_node else []
            elif not is_pinned:
                others.append(other)
        if filtered:
            neighbors.filtered.items[: len(filtered)] = filtered
        neighbors.filtered.count = len(filtered)
        pairs.skip(node, others)

    def _do_upkeep(self) -> None:
        if TransformState.get_num_states() > self._states_to_sweep:
            TransformState.garbage_collect()
            self._states_to_sweep = 2 * TransformState.get_num_states() + MIN_SWEPT
        turn = self.clock.ticks // UPKEEP_INTERVAL % max(self.registry.chassis.used, 1)
        if assembly := self.registry.by_row.get(turn):
            self.registry.check_body(assembly)
