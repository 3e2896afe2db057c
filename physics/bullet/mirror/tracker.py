"""`ChangeTracker`: finds what has changed in a Bullet world, at little cost for what has not."""

from collections.abc import Callable
from itertools import count

import numpy as np
from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld

from physics.bullet.broadphase import broadphase_of
from physics.bullet.mirror.parents import follow_parent
from physics.bullet.mirror.polling import PollLists, has_user_motion
from physics.bullet.mirror.proxy import BodyProxy
from physics.bullet.mirror.sharing import SharedShapes
from physics.bullet.mirror.staging import StagedBodies
from physics.bullet.mirror.store import Store

SMALL_WORLD = 64
"""Up to this many bodies, the body list and all shape counts are checked on every tick."""

AUDIT_ROUNDS = 128
"""Full polls over which every body is checked once for silent changes, such as a new margin."""

AUDIT_STRIDE, MAX_AUDITED = 8, 128
"""Rounds that are done at once, if they have no more bodies. Rare code is slow to start."""

IDLE_ROUNDS = 8
"""Full polls between checks for kinematic bodies that have stopped."""


class ChangeTracker:
    """Keeps a proxy for each body, polls it as its state requires, and re-reads the dirty ones."""

    def __init__(
        self, world: BulletWorld, store: Store, surface_index: Callable[[str], int]
    ) -> None:
        self.by_node: dict[Node, BodyProxy] = {}
        self.by_index: dict[int, BodyProxy] = {}
        self.removed: list[Node] = []
        self.mass_changed: list[Node] = []
        self.dirty: list[BodyProxy] = []  # to be read in full at the next poll
        self.disturbed: list[BodyProxy] = []
        self.polls = PollLists(store, self.dirty)
        self.has_moving_set_changed = True
        self._world, self._store, self._surface_index = world, store, surface_index
        self._nodes: list[Node] = []
        self._has_unlisted_bodies = False
        self._broadphase = broadphase_of(world)
        self._attachments: int | None = None
        self._shared_shapes = SharedShapes()
        self._serials = count(1)
        self._audit_round = 0

    def poll_changes(
        self, is_full_poll: bool, is_tick: bool = True, only: list[BodyProxy] | None = None
    ) -> None:
        """Mirrors every change. In a large world, some kinds are found only by a full poll.

        `only` narrows the bodies that move, and the sleeping chassis, to these.
        """
        world, polls, dirty = self._world, self.polls, self.dirty
        is_complete = is_full_poll or len(self._nodes) <= SMALL_WORLD
        if (is_complete and only is None and self._was_attached()) or self.has_body_list_changed():
            nodes = [*world.get_rigid_bodies()]
            if nodes != self._nodes or self._has_unlisted_bodies:
                self._sync_body_list(nodes)
        polls.poll(only)
        if is_complete:
            polls.poll_shapes()
        if polls.parents.by_path and (is_full_poll or len(polls.parents.by_path) <= SMALL_WORLD):
            polls.parents.poll()
        if is_tick and (is_full_poll or self.has_moving_set_changed):
            polls.poll_rare(is_only_new=not is_full_poll)
        if self._store.has_near_bodies():
            polls.poll_near(self._take_near_bodies())
        if dirty:
            bodies = list(dict.fromkeys(dirty))
            for body in bodies:
                if self.by_index.get(body.index) is body:
                    self.read_body(body)
            if only is not None:
                only = only + bodies  # some have begun to move
            dirty.clear()
        if self._shared_shapes.resized:
            for body in self._shared_shapes.users_of_resized():
                body.forget_shapes()
                self.read_body(body)
            self._shared_shapes.resized.clear()
        polls.read_motion(only)

    def attach(self, staged: StagedBodies) -> None:
        """Attaches staged bodies to the world, and copies their rows instead of reading them."""
        store = self._store
        surfaces = np.array([0, *map(self._surface_index, staged.surface_names[1:])])
        # A body that was removed since the last poll still has its proxy.
        arrivals = [body for body in staged.bodies if body.node not in self.by_node]
        indices, new_colliders = store.copy_from(staged.store, [body.index for body in arrivals])
        rows = store.ground.bodies
        rows["surface"][indices] = surfaces[rows["surface"][indices]]
        rows["serial"][indices] = [next(self._serials) for _ in indices]
        for body in staged.bodies:
            self._world.attach(body.node)
        self._has_unlisted_bodies = True
        for original, index in zip(arrivals, indices, strict=True):
            body = original.copy(index, new_colliders)
            self.by_node[body.node] = self.by_index[index] = body
            self._shared_shapes.update(body)
            has_moved = body.path.get_net_transform() != body.followed_transform
            # A map's legend has the staged rows of surfaces, so it is read again.
            is_outdated = has_moved or body.map_blocks or body.has_changed_unseen()
            if body.is_dynamic or body.is_kinematic or is_outdated:
                body.is_placed = False
                self.dirty.append(body)
            else:
                self.polls.assign(body, is_moving=False)

    def has_body_list_changed(self) -> bool:
        """Compares the body count and the last body, since Bullet appends new bodies.

        It misses a change only if the last body was also removed and attached again.
        """
        world, last = self._world, len(self._nodes) - 1
        return (
            self._has_unlisted_bodies
            or world.get_num_rigid_bodies() != last + 1
            or (last >= 0 and world.get_rigid_body(last) != self._nodes[last])
        )

    def _was_attached(self) -> bool:
        """Whether anything may have been attached since the last call. Bullet numbers them all."""
        former = self._attachments
        self._attachments = self._broadphase.gid if self._broadphase else None
        return former is None or former != self._attachments

    def find(self, node: Node) -> BodyProxy | None:
        """A body's proxy. It reads the whole body list unless this body is the newest."""
        last = self._world.get_num_rigid_bodies() - 1
        if last < 0 or self._world.get_rigid_body(last) != node:
            self._sync_body_list([*self._world.get_rigid_bodies()])
        elif node not in self.by_node:
            is_next = last == len(self._nodes) and not self._has_unlisted_bodies
            self._has_unlisted_bodies = True
            self._add_body(node)
            if is_next and (last == 0 or self._world.get_rigid_body(last - 1) == self._nodes[-1]):
                self._nodes.append(node)
                self._has_unlisted_bodies = False
        return self.by_node.get(node)

    def audit(self) -> None:
        """Checks the next slice of the bodies for changes that no poll shows."""
        self._audit_round = (self._audit_round + 1) % AUDIT_ROUNDS
        count = self._store.status.body_count
        rounds = AUDIT_STRIDE if count * AUDIT_STRIDE <= AUDIT_ROUNDS * MAX_AUDITED else 1
        if self._audit_round % rounds == 0:
            for first in range(self._audit_round, self._audit_round + rounds):
                bodies = filter(None, map(self.by_index.get, range(first, count, AUDIT_ROUNDS)))
                self.dirty += filter(BodyProxy.has_changed_unseen, bodies)
        if self._audit_round % IDLE_ROUNDS == 0:
            self.dirty += (
                body
                for body in self.polls.moving
                if body.is_kinematic and body.is_at_rest(self._store)
            )

    def audit_all(self) -> None:
        self.polls.poll_rare()
        self.dirty += filter(BodyProxy.has_changed_unseen, self.by_node.values())

    def _sync_body_list(self, nodes: list[Node]) -> None:
        known = len(self._nodes)
        arrivals = nodes[known:]
        is_grown = nodes[:known] == self._nodes
        early = len(self.by_node) - known
        if not is_grown or early != sum(map(self.by_node.__contains__, arrivals)):
            present, arrivals = set(nodes), nodes
            for node in [node for node in self.by_node if node not in present]:
                self._remove_body(self.by_node[node])
        self._has_unlisted_bodies = True  # stays set if a body is refused below
        try:
            for node in arrivals:
                if node not in self.by_node:
                    self._add_body(node)
        except Exception:
            self._nodes = []
            raise
        self._nodes, self._has_unlisted_bodies = nodes, False

    def _add_body(self, node: Node) -> None:
        body = BodyProxy(node, self._store.add_body())
        try:
            self.read_body(body)
        except Exception:
            self._store.remove_body(body.index)
            raise
        self._store.ground.bodies["serial"][body.index] = next(self._serials)
        self.by_node[node] = self.by_index[body.index] = body

    def _remove_body(self, body: BodyProxy) -> None:
        if body.is_watched:
            self.removed.append(body.node)
        self.polls.drop(body)
        self._shared_shapes.drop(body)
        self.has_moving_set_changed = True
        self._store.remove_colliders(body.colliders)
        self._store.remove_body(body.index)
        del self.by_node[body.node], self.by_index[body.index]

    def read_body(self, body: BodyProxy) -> None:
        """Reads a body in full, and decides how it is polled from now on."""
        mass_properties, store, node = body.mass_properties, self._store, body.node
        follow_parent(self._world, body)
        body.read_properties(store, self._surface_index)
        self._shared_shapes.update(body)
        has_new_mass = bool(
            body.is_watched and mass_properties and body.mass_properties != mass_properties
        )
        if has_new_mass:
            self.mass_changed.append(node)
        is_moving = body.is_awake_chassis or (body.is_dynamic and node.is_active())
        is_disturbed = has_new_mass
        if body.is_kinematic and body.is_placed:
            is_moving |= not body.is_at_rest(store)
        elif body in self.polls.moving and body.is_dynamic and body.is_placed:
            if not is_moving:
                body.read_pose(store)
        elif body.read_pose(store):
            is_disturbed = True
            store.invalidate_colliders(body.colliders, body.is_dynamic or body.is_kinematic)
        if body.is_asleep and (is_disturbed or has_user_motion(node)):
            store.ground.bodies["is_disturbed"][body.index] = is_moving = True
            self.disturbed.append(body)
        self.has_moving_set_changed |= is_moving or body in self.polls.moving
        self.polls.assign(body, is_moving)

    def _take_near_bodies(self) -> list[BodyProxy]:
        near = self._store.ground.bodies["is_nearby"]
        (indices,) = near.nonzero()
        near[indices] = self._store.status.has_near_bodies = False
        return [self.by_index[index] for index in indices.tolist()]
