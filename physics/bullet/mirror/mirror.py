"""`Mirror`: reads a Bullet world into the ground before the solve, and writes back after it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld
from panda3d.core import LQuaternionf, LVector3f, NodePath, TransformState

from physics.bullet.mirror.checkpoint import Checkpoint
from physics.bullet.mirror.exchange import BODY_VECTORS, POSITION, Exchange, refresh
from physics.bullet.mirror.linkages import Linkages
from physics.bullet.mirror.pool import GeometryPool
from physics.bullet.mirror.proxy import BodyProxy
from physics.bullet.mirror.staging import StagedBodies
from physics.bullet.mirror.store import Store
from physics.bullet.mirror.tracker import SMALL_WORLD, ChangeTracker
from physics.bullet.mirror.transfer import Transfer
from physics.core.errors import InputError
from physics.core.fields import Mask
from physics.core.tables import blank_rows
from physics.core.vectors import Frame, Vec3, normalized
from physics.ground.layout import Ground
from physics.ground.overlaps import Points, mark_overlaps
from physics.ground.rays import RayHit, Search, cast_ray
from physics.ground.triangles import CastFilter, TriangleBatch

FULL_POLL_TICKS = 8
"""Ticks between full polls, which check what seldom changes, such as a body's mask."""

TICK_TRAVEL = 2.0
"""m that a chassis may be from where the last tick began."""

_WORLD: Any = NodePath()


class QueryFilter(NamedTuple):
    """What a query sees: by default, every body that has a collision bit."""

    collision_group: int = 0
    mask: int = Mask.ALL
    ignored: Sequence[Node] = ()


ALL_BODIES = QueryFilter()


class Mirror:
    """The ground's arrays for one world. A watched body is a chassis, whose velocity is written.

    `removed` lists watched nodes that have left the world, and `mass_changed` those with a new
    mass, inertia or locked axis. `stale_ruts` lists the indices of rutted bodies that have changed
    or left. Their reader empties all three. `is_outdated` asks for a `sync` before the next query.
    """

    def __init__(self, world: BulletWorld, surface_index: Callable[[str], int]) -> None:
        self._world, self._store = world, Store(GeometryPool())
        self._tracker = ChangeTracker(world, self._store, surface_index)
        self.removed, self.mass_changed = self._tracker.removed, self._tracker.mass_changed
        self.status, self.stale_ruts = self._store.status, self._store.stale_ruts
        self.kinematic_bodies = self._tracker.polls.kinematic.keys()
        self.has_awake_props = self._tracker.polls.has_awake_props
        self.is_outdated = False
        self._moved: set[Node] = set()  # other than by Bullet, since the last `sync`
        self._chassis_edits = self._tracker.polls.chassis_edits
        self._reads = self._restores = 0
        self._has_ticked = False
        self._driven = Transfer(())  # the awake chassis
        self._late: list[int] = []  # the bodies that get an impulse after this step too
        self._linkages = Linkages(world, self.index_of)
        self._cast_filter, self._batch_rows = CastFilter(), blank_rows(TriangleBatch, 1)
        self._filter_rows = np.frombuffer(self._cast_filter.memory, CastFilter.dtype)

    @property
    def ground(self) -> Ground:
        return self._store.ground

    @property
    def exchange(self) -> Exchange:
        return self._store.exchange

    @property
    def revision(self) -> int:
        """Rises with each tick and each restore."""
        return self._reads + self._restores

    @property
    def is_large(self) -> bool:
        return len(self._tracker.by_node) > SMALL_WORLD

    def last_pose(self, body: BodyProxy) -> TransformState:
        """Where a kinematic body was when the last tick ended, or when it was first seen."""
        return body.last_pose(self._store)

    @contextmanager
    def in_collision_group(self, nodes: Iterable[Node], collision_group: int) -> Iterator[None]:
        """Hides bodies from one collision group's queries, for the length of a `with` block."""
        indices = [body.index for body in map(self._tracker.by_node.get, nodes) if body]
        former = self.ground.bodies["collision_group"][indices]
        self.ground.bodies["collision_group"][indices] = collision_group
        try:
            yield
        finally:
            self.ground.bodies["collision_group"][indices] = former

    def has_body(self, index: int) -> bool:
        return index in self._tracker.by_index

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self._store)

    def has_body_list_changed(self) -> bool:
        """A quick check of whether bodies have come or gone since the last tick or `sync`."""
        return self._tracker.has_body_list_changed()

    def node(self, index: int) -> Node:
        return self._tracker.by_index[index].node

    def index_of(self, node: Any) -> int | None:
        body = self._tracker.by_node.get(node)
        return body.index if body else None

    def stage(self, nodes: Iterable[Node]) -> StagedBodies:
        """Reads bodies that are not in the world yet. This is the only thread-safe method."""
        return StagedBodies(nodes, self._world, self._store.pool)

    def attach(self, staged: StagedBodies) -> None:
        """Adds staged bodies to the world, between ticks."""
        self._tracker.attach(staged)

    def watch(self, node: Node) -> int:
        """Marks a body as a chassis. Returns its index, which is fixed while it is in the world."""
        body = self._tracker.find(node)
        if body is None:
            raise InputError(f"'{node.get_name()}' is not attached to the simulation's world.")
        if node in self.removed:  # it was removed and attached again
            self.removed.remove(node)
        body.is_watched, body.is_asleep, body.mass_properties = True, False, ()
        self._tracker.read_body(body)
        self._moved.add(node)
        return body.index

    def unwatch(self, node: Node) -> None:
        self._moved.discard(node)
        body = self._tracker.by_node.get(node)
        if body is not None:
            body.is_watched = body.is_asleep = False
            self._tracker.dirty.append(body)

    def note_move(self, node: Node) -> None:
        """Has the next query see a chassis where the library itself has put it."""
        self.is_outdated = True
        self._moved.add(node)

    def note_user_moves(self) -> None:
        """The same for each chassis whose node was edited since Bullet's last step."""
        self._moved.update(body.node for body in self._chassis_edits.edited(accept=True))

    def read_again(self, node: Node) -> None:
        """Has the next tick or query read a body that the library itself has reshaped."""
        self.is_outdated = True
        if body := self._tracker.by_node.get(node):
            self._tracker.dirty.append(body)

    def set_asleep(self, node: Node, is_asleep: bool) -> None:
        """From the next tick, a sleeping chassis is only polled, and not read and written."""
        body = self._tracker.by_node.get(node)
        if body is not None and body.is_asleep != is_asleep:
            body.is_asleep = is_asleep
            self._tracker.dirty.append(body)

    def read(self, dt: float) -> None:
        """Fills the arrays for a tick, whose solve then starts with `receive`."""
        tracker = self._tracker
        if tracker.disturbed and self._has_ticked:
            self._clear_disturbances()
        self._reads = reads = self._reads + 1
        is_full_poll = reads % FULL_POLL_TICKS == 0
        if is_full_poll:
            tracker.audit()
        tracker.poll_changes(is_full_poll)
        if self._world.get_num_constraints() or self._linkages.seen:
            self._linkages.update(self._store.ground.bodies, len(tracker.by_node))
        if is_full_poll or self._store.has_garbage:
            self._store.collect_garbage()
        if tracker.has_moving_set_changed:
            self._list_driven()
        self._has_ticked, self.is_outdated = True, False

    def sync(self) -> None:
        """Updates the ground between ticks. The next tick still sees every change as new."""
        self._poll(None)
        self._chassis_edits.accept()
        refresh(self.exchange, self.ground)
        self.is_outdated = False

    def sync_near(self, point: Vec3, reach: float) -> None:
        """The same, but in a large world it skips the chassis beyond `reach` on the level."""
        tracker, polls = self._tracker, self._tracker.polls
        if len(tracker.by_node) <= SMALL_WORLD or tracker.has_body_list_changed():
            return self.sync()
        self.note_user_moves()
        indices = self._store.bodies_near(point.x, point.y, reach + TICK_TRAVEL)
        near, moved = map(tracker.by_index.get, indices), map(tracker.by_node.get, self._moved)
        wanted = list(filter(None, (*near, *moved, *polls.loose)))
        self._poll(wanted)
        moving = {body.index: body for body in (*wanted, *polls.loose) if body in polls.moving}
        with self._store.listing(moving, (i for body in moving.values() for i in body.colliders)):
            refresh(self.exchange, self.ground)

    def _poll(self, only: list[BodyProxy] | None) -> None:
        if self._has_ticked:
            self._clear_disturbances()
        self._tracker.poll_changes(is_full_poll=True, is_tick=False, only=only)
        self._moved.clear()
        self._store.collect_garbage()

    def audit(self) -> None:
        """Makes the next `sync` find the edits that ticks would come upon only later."""
        self._tracker.audit_all()

    def reset_history(self) -> None:
        """Drops previous poses and contact caches, after bodies were restored."""
        for body in self._tracker.by_node.values():
            if body.is_dynamic or body.is_kinematic:
                body.is_placed = False
                self._tracker.dirty.append(body)
        self._store.status.generation += 1
        self._restores += 1
        self.sync()

    def resume_from(self, checkpoint: Checkpoint) -> None:
        """After `reset_history`, makes the next tick see what the one after the checkpoint saw."""
        checkpoint.restore_changes()
        self._tracker.dirty += self.kinematic_bodies
        self.sort()

    def sort(self) -> None:
        """Rebuilds the BVH. Casts follow its order, so an exact replay must start with this."""
        self._store.sort()

    def write(self) -> None:
        """Hands the solve's velocities and impulses to Bullet."""
        self._driven.write_velocities(self._store.exchange.vectors)
        if self._store.exchange.has_writes[0]:
            self._write_links()

    def write_after_step(self) -> None:
        self._driven.add_corrections(self._store.exchange.vectors)
        if self._late:
            self._write_late_impulses()
        if len(self._tracker.by_node) > SMALL_WORLD:
            self._chassis_edits.accept()  # those of Bullet's step

    def ray(
        self, start: Vec3, direction: Vec3, reach: float, query_filter: QueryFilter = ALL_BODIES
    ) -> RayHit | None:
        """The first hit, as of the last tick or `sync`."""
        heading = normalized(Vec3(*map(float, direction)))
        hit = cast_ray(self.search(query_filter), start, heading, reach)
        return None if hit.body < 0 else hit

    def overlapping(
        self,
        hulls: Iterable[Points],
        origin: Vec3,
        frame: Frame,
        depth: float,
        query_filter: QueryFilter,
    ) -> list[Node]:
        """The bodies whose surfaces are more than `depth` into any of these hulls."""
        search, marks = self.search(query_filter), np.zeros(len(self.ground.bodies), np.bool_)
        for points in hulls:
            mark_overlaps(search, points, origin, frame, float(depth), marks)
        return [self.node(index) for index in np.flatnonzero(marks).tolist()]

    def search(self, query_filter: QueryFilter = ALL_BODIES) -> Search:
        """The arguments of a query's kernel. They hold until the next query."""
        self._cast_filter.collision_group = query_filter.collision_group
        self.set_ignored(self._cast_filter, query_filter.ignored)
        return Search(self.ground, self._filter_rows, self._batch_rows, query_filter.mask)

    def set_ignored(self, cast_filter: Any, nodes: Sequence[Node]) -> bool:
        """Sets the bodies that a chassis or a query ignores. Returns whether that is a change."""
        if not nodes and not cast_filter.ignored_count:
            return False
        bodies = filter(None, map(self._tracker.by_node.get, nodes))
        serials = [self.ground.bodies["serial"][body.index] for body in bodies]
        is_change = serials != list(cast_filter.ignored[: cast_filter.ignored_count])
        cast_filter.ignored[: len(serials)], cast_filter.ignored_count = serials, len(serials)
        return is_change

    def _clear_disturbances(self) -> None:
        """Clears `is_disturbed` on the sleeping bodies, once a tick has seen it."""
        indices = [body.index for body in self._tracker.disturbed]
        self.ground.bodies["is_disturbed"][indices] = self._has_ticked = False
        self._tracker.dirty += (body for body in self._tracker.disturbed if body.is_asleep)
        self._tracker.disturbed.clear()

    def _list_driven(self) -> None:
        moving = self._tracker.polls.moving
        self._driven = Transfer(body for body in moving if body.is_awake_chassis)
        is_driven = self.exchange.links["is_driven"]
        is_driven[:] = self._tracker.has_moving_set_changed = False
        is_driven[[body.index for body in self._driven.bodies]] = True

    def _write_links(self) -> None:
        links, store, by_index = self.exchange.links, self._store, self._tracker.by_index
        self.exchange.has_writes[0] = False
        for index in _take_flagged(links["has_new_pose"]):
            position = store.vectors[BODY_VECTORS * index + POSITION]
            rotation = LQuaternionf(store.quaternions[index])
            by_index[index].path.set_pos_quat(_WORLD, position, rotation)
        if woken := _take_flagged(links["has_new_velocity"]):
            Transfer(map(by_index.__getitem__, woken)).write_velocities(self.exchange.vectors)
        if pushed := _take_flagged(links["has_impulse"]):
            impulses, angular_impulses = links["impulse"], links["angular_impulse"]
            for index, linear, angular in zip(
                pushed, impulses[pushed].tolist(), angular_impulses[pushed].tolist(), strict=True
            ):
                node = self.node(index)
                node.apply_central_impulse(LVector3f(*linear))
                node.apply_torque_impulse(LVector3f(*angular))
            impulses[pushed] = angular_impulses[pushed] = 0.0
            for index in _take_flagged(links["must_wake"]):
                self.node(index).set_active(True)
            self._late = [index for index in pushed if links["late_energy"][index] > 0.0]

    def _write_late_impulses(self) -> None:
        """Each is cut by as much as Bullet's step has already changed the body that way."""
        for index in self._late:
            link, node = self.exchange.links[index], self.node(index)
            linear = LVector3f(*link["late_impulse"].tolist())
            angular = LVector3f(*link["late_angular_impulse"].tolist())
            now = linear.dot(node.linear_velocity) + angular.dot(node.angular_velocity)
            share = min(max((link["late_target"] - now) / link["late_energy"], 0.0), 1.0)
            node.apply_central_impulse(linear * share)
            node.apply_torque_impulse(angular * share)
            link["late_impulse"] = link["late_angular_impulse"] = 0.0
            link["late_energy"] = link["late_target"] = 0.0
        self._late = []


def _take_flagged(flags: NDArray[np.bool_]) -> list[int]:
    """The indices of the flags that are set, which it clears."""
    indices: list[int] = flags.nonzero()[0].tolist()
    if indices:
        flags.fill(False)
    return indices
