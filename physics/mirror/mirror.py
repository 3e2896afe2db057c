"""The mirror as the simulation uses it: read before the solve, written back after it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld
from panda3d.core import LVector3f, TransformState

from physics.core.errors import InputError
from physics.core.fields import Mask
from physics.core.tables import blank_rows
from physics.core.vectors import Frame, Vec3, normalized
from physics.ground.bodies import refresh
from physics.ground.facets import Facets, Neighborhood
from physics.ground.layout import Ground
from physics.ground.overlaps import Points, mark_overlaps
from physics.ground.rays import trace
from physics.mirror.census import Census
from physics.mirror.pool import GeometryPool
from physics.mirror.reflection import Reflection
from physics.mirror.staging import StagedBodies
from physics.mirror.store import Store

SLOW_TICKS = 8
"""Ticks between looks at what seldom changes on a moving body, such as its inertia."""

LONGEST_RAY = 1e6
"""m."""


class Sight(NamedTuple):
    """What a query sees: by default, every body that has a collision bit."""

    team: int = 0
    mask: int = Mask.ALL
    ignored: Sequence[Node] = ()


ALL_BODIES = Sight()


class RayHit(NamedTuple):
    distance: float
    normal: Vec3
    body: int


class Stamp(NamedTuple):
    """Enough of a moment to tell later what has changed since."""

    tick: int
    serials: NDArray[np.int64]


class Mirror:
    """The ground's arrays for one world. A watched body is a chassis, whose velocity is written.

    `lost` lists watched nodes that have left the world, and `reweighed` those with a new mass or
    inertia. Their reader empties them. Whoever moves a body between ticks may set `is_outdated`,
    to ask for a `sync` before the next query.
    """

    def __init__(self, world: BulletWorld, surface_index: Callable[[str], int]) -> None:
        self._world, self._store = world, Store(GeometryPool())
        self._census = Census(world, self._store, surface_index)
        self.lost, self.reweighed = self._census.lost, self._census.reweighed
        self.kinematic_bodies = self._census.rolls.kinematic.keys()
        self.is_outdated = False
        self._reads = self._restores = 0
        self._has_ticked = False
        self._driven: list[tuple[Node, Any, Any]] = []  # each with views of its velocity and spin
        self._viewed = self._store.vectors
        self._near, self._facet_rows = Neighborhood(), blank_rows(Facets, 1)
        self._near_rows = np.frombuffer(self._near.memory, Neighborhood.dtype)

    @property
    def ground(self) -> Ground:
        return self._store.ground

    @property
    def revision(self) -> int:
        """Rises with each tick and each restore."""
        return self._reads + self._restores

    def last_pose(self, body: Reflection) -> TransformState:
        """Where a kinematic body was when the last tick ended, or when it was first seen."""
        return body.last_pose(self._store)

    @contextmanager
    def in_team(self, nodes: Iterable[Node], team: int) -> Iterator[None]:
        """Hides any number of bodies from the queries of one team, for the length of a block."""
        indices = [body.index for body in map(self._census.by_node.get, nodes) if body]
        former = self.ground.bodies["team"][indices]
        self.ground.bodies["team"][indices] = team
        try:
            yield
        finally:
            self.ground.bodies["team"][indices] = former

    def holds(self, index: int) -> bool:
        return index in self._census.by_index

    def stamp(self) -> Stamp:
        return Stamp(self._store.status.tick, self.ground.bodies["serial"].copy())

    def has_fixed_ground_changed(self, since: Stamp) -> bool:
        return self._store.fixed_change_tick > since.tick

    def replaced_bodies(self, since: Stamp) -> set[int]:
        """The indices that no longer mean the bodies that they did."""
        serials = self.ground.bodies["serial"][: len(since.serials)]
        return set(np.flatnonzero(serials != since.serials).tolist())

    def has_newcomers(self) -> bool:
        """A quick look at whether bodies have come or gone since the last tick or `sync`."""
        return self._census.has_new_roll()

    def node(self, index: int) -> Node:
        return self._census.by_index[index].node

    def stage(self, nodes: Iterable[Node]) -> StagedBodies:
        """Reads bodies that are not in the world yet. Alone of these methods, it is thread-safe."""
        return StagedBodies(nodes, self._world, self._store.pool)

    def attach(self, staged: StagedBodies) -> None:
        """Adds staged bodies to the world, between ticks."""
        self._census.attach(staged)

    def watch(self, node: Node) -> int:
        """Returns the body's index, which stays its own while it is in the world."""
        body = self._census.find(node)
        if body is None:
            raise InputError(f"'{node.get_name()}' is not attached to the simulation's world.")
        if node in self.lost:  # and has come back
            self.lost.remove(node)
        body.is_watched, body.is_asleep, body.weight = True, False, ()
        self._census.examine(body)
        return body.index

    def unwatch(self, node: Node) -> None:
        body = self._census.by_node.get(node)
        if body is not None:
            body.is_watched = body.is_asleep = False
            self._census.suspects.append(body)

    def set_asleep(self, node: Node, is_asleep: bool) -> None:
        """From the next tick, a sleeper is polled for pushes instead of being read and written."""
        body = self._census.by_node.get(node)
        if body is not None and body.is_asleep != is_asleep:
            body.is_asleep = is_asleep
            self._census.suspects.append(body)

    def read(self, dt: float) -> None:
        """Fills the arrays for a tick, whose solve then starts with `update`."""
        census = self._census
        if census.disturbed and self._has_ticked:
            self._calm()
        self._reads = reads = self._reads + 1
        is_thorough = reads % SLOW_TICKS == 0
        if is_thorough:
            census.audit()
        census.look(is_thorough)
        if is_thorough or self._store.is_untidy:
            self._store.tidy()
        if census.has_new_movers:
            self._list_driven()
        self._has_ticked, self.is_outdated = True, False

    def sync(self) -> None:
        """Shows the world as it is now, between ticks. The next tick still sees every change."""
        if self._has_ticked:
            self._calm()
        self._census.look(is_thorough=True, is_tick=False)
        self._store.tidy()
        refresh(self.ground)
        self.is_outdated = False

    def forget(self) -> None:
        """Drops the past, after bodies were put back to an earlier state."""
        for body in self._census.by_node.values():
            if body.is_dynamic or body.is_kinematic:
                body.is_placed = False
                self._census.suspects.append(body)
        self._store.status.edition += 1
        self._restores += 1
        self.sync()

    def sort(self) -> None:
        """Casts meet pieces in the tree's order, so two runs agree only if both start sorted."""
        self._store.sort()

    def write(self) -> None:
        """Hands the solve's velocities and impulses to Bullet."""
        if self._viewed is not self._store.vectors:  # a body was attached in the solve
            self._list_driven()
        for node, velocity, spin in self._driven:
            node.set_linear_velocity(velocity)
            node.set_angular_velocity(spin)
        if self._store.has_pushes():
            self._write_pushes()

    def ray(
        self, start: Vec3, direction: Vec3, reach: float, sight: Sight = ALL_BODIES
    ) -> RayHit | None:
        """The first hit, as of the last tick or `sync`."""
        origin, heading = Vec3(*map(float, start)), normalized(Vec3(*map(float, direction)))
        reach = min(float(reach), LONGEST_RAY)
        distance, *normal, body = trace(
            self.ground, *self._search_rows(sight), origin, heading, reach, sight.mask
        )
        return None if body < 0 else RayHit(float(distance), Vec3(*map(float, normal)), int(body))

    def overlapping(
        self, hulls: Iterable[Points], origin: Vec3, frame: Frame, depth: float, sight: Sight
    ) -> list[Node]:
        """The bodies whose surfaces are more than `depth` into any of these hulls."""
        ground, rows = self.ground, self._search_rows(sight)
        marks = np.zeros(len(ground.bodies), np.bool_)
        for points in hulls:
            mark_overlaps(ground, *rows, points, origin, frame, float(depth), sight.mask, marks)
        return [self.node(index) for index in np.flatnonzero(marks).tolist()]

    def _search_rows(self, sight: Sight) -> tuple[NDArray[Any], NDArray[Any]]:
        self._near.team = sight.team
        self.hide(self._near, sight.ignored)
        return self._near_rows, self._facet_rows

    def hide(self, near: Any, nodes: Sequence[Node]) -> bool:
        """Sets the bodies that a chassis or a query ignores. Returns whether that is a change."""
        if not nodes and not near.ignored_count:
            return False
        bodies = filter(None, map(self._census.by_node.get, nodes))
        serials = [self.ground.bodies["serial"][body.index] for body in bodies]
        is_change = serials != list(near.ignored[: near.ignored_count])
        near.ignored[: len(serials)], near.ignored_count = serials, len(serials)
        return is_change

    def _calm(self) -> None:
        """Forgets the disturbances that a tick has seen."""
        self.ground.bodies["is_disturbed"] = self._has_ticked = False
        self._census.suspects += (body for body in self._census.disturbed if body.is_asleep)
        self._census.disturbed.clear()

    def _list_driven(self) -> None:
        bodies = [
            body for body in self._census.rolls.moving if body.is_awake_chassis and body.is_dynamic
        ]
        self._viewed = self._store.vectors
        self._driven = [(body.node, *self._store.velocities(body.index)) for body in bodies]
        is_driven = self.ground.bodies["is_driven"]
        is_driven[:] = self._census.has_new_movers = False
        is_driven[[body.index for body in bodies]] = True

    def _write_pushes(self) -> None:
        bodies = self.ground.bodies
        is_steered, is_pushed = bodies["is_steered"], bodies["is_pushed"]
        for index in is_steered.nonzero()[0].tolist():
            if self._census.by_index[index].is_dynamic:
                velocity, spin = self._store.velocities(index)
                self.node(index).set_linear_velocity(velocity)
                self.node(index).set_angular_velocity(spin)
        pushed = is_pushed.nonzero()[0]
        impulses, angular_impulses = bodies["impulse"], bodies["angular_impulse"]
        for index, linear, angular in zip(
            pushed.tolist(),
            impulses[pushed].tolist(),
            angular_impulses[pushed].tolist(),
            strict=True,
        ):
            node = self.node(index)
            node.apply_central_impulse(LVector3f(*linear))
            node.apply_torque_impulse(LVector3f(*angular))
            node.set_active(True)
        impulses[pushed] = angular_impulses[pushed] = 0.0
        is_steered[:] = is_pushed[:] = self._store.status.has_pushes = False
