"""Owns the ground's arrays: allocates their rows, and rebuilds the BVH."""

import heapq
import struct
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import PTA_LVecBase3f, PTA_LVecBase4f

from physics.bullet.mirror.colliders import ColliderTemplate, ColliderTemplates
from physics.bullet.mirror.exchange import BODY_VECTORS, BodyLink, Exchange
from physics.bullet.mirror.hulls import Solid, build_hull
from physics.bullet.mirror.packing import fill_ancestors, tree_order
from physics.bullet.mirror.pool import Geometry, GeometryPool
from physics.core.records import Struct
from physics.core.tables import blank_rows
from physics.ground.bounds import LIST_END
from physics.ground.bvh import ROOT
from physics.ground.layout import (
    BOX_FLOATS,
    MESH,
    TRIANGLE_FLOATS,
    Body,
    BvhNode,
    Collider,
    Ground,
    Status,
)

FIRST_CAPACITY = 4

REFITS_PER_COLLIDER = 32
"""The BVH is rebuilt after this many refits for each collider, which is about 15 m of travel."""


_FOOTPRINT = struct.Struct("dd8xdd8xq8x?").unpack_from
"""Reads a `BvhNode`, but for its heights and its tick."""


def _grown(rows: NDArray[Any], kind: type[Struct], count: int) -> NDArray[Any]:
    grown = blank_rows(kind, count)
    grown[: len(rows)] = rows
    return grown


def _moved_into(array: Any, floats: NDArray[np.float32]) -> NDArray[np.float32]:
    view: NDArray[np.float32] = np.asarray(memoryview(array)).reshape(-1)
    view[: len(floats)] = floats
    return view


def _link(following: NDArray[np.int64], members: list[int]) -> int:
    """Makes a linked list of the members, and returns its head."""
    chain = [*members, LIST_END]
    following[members] = chain[1:]
    return chain[0]


class Store:
    def __init__(self, pool: GeometryPool) -> None:
        self.pool, self.templates = pool, ColliderTemplates(pool)
        self.status, floats = Status(), np.zeros(0, np.float32)
        status = np.frombuffer(self.status.memory, Status.dtype)
        # Read on every tick, so it bypasses the field's descriptor.
        self.has_near_bodies = partial(
            self.status.memory.__getitem__, Status.has_near_bodies.offset
        )
        bodies, colliders, tree = (blank_rows(kind, 0) for kind in (Body, Collider, BvhNode))
        self.ground = Ground(bodies, colliders, tree, status, floats)
        self.exchange = Exchange(blank_rows(BodyLink, 0), floats, floats, np.zeros(1, np.bool_))
        self._geometry_of: dict[int, Geometry] = {}
        self._free_bodies: list[int] = []
        self._free_colliders: list[int] = []
        self._removed_colliders: list[int] = []  # kept until a tick has woken what slept on them
        self._removed_bodies: deque[tuple[int, int]] = deque()  # (tick, index)
        self._invalidated: set[int] = set()  # colliders that may be stale
        self._misplaced = 0
        self.has_garbage = False
        self.fixed_edits = 0  # rises with each edit of fixed ground
        self.stale_ruts: list[int] = []  # bodies whose ruts must go; their reader empties it
        self._grow_bodies()
        self._sort_tree(FIRST_CAPACITY)

    def add_body(self) -> int:
        if self._free_bodies:
            return heapq.heappop(self._free_bodies)
        index: int = self.status.body_count
        if index == len(self.ground.bodies):
            self._grow_bodies()
        self.status.body_count = index + 1
        return index

    def invalidate_ruts(self, index: int) -> None:
        if self.ground.bodies["has_ruts"][index]:
            self.ground.bodies["has_ruts"][index] = False
            self.stale_ruts.append(index)

    def remove_body(self, index: int) -> None:
        self.invalidate_ruts(index)
        self.ground.bodies[index] = blank_rows(Body, 1)[0]
        self.exchange.links[index] = blank_rows(BodyLink, 1)[0]
        self._removed_bodies.append((self.status.tick, index))
        self.has_garbage, self.status.are_lists_valid = True, False

    def _grow_bodies(self) -> None:
        capacity = max(2 * len(self.ground.bodies), FIRST_CAPACITY)
        # Panda3D fills its own arrays fastest, and NumPy can share their memory.
        self.vectors: Any = PTA_LVecBase3f.empty_array(BODY_VECTORS * capacity)
        self.quaternions: Any = PTA_LVecBase4f.empty_array(capacity)
        self.ground = self.ground._replace(bodies=_grown(self.ground.bodies, Body, capacity))
        self.exchange = self.exchange._replace(
            links=_grown(self.exchange.links, BodyLink, capacity),
            vectors=_moved_into(self.vectors, self.exchange.vectors),
            quaternions=_moved_into(self.quaternions, self.exchange.quaternions),
        )

    def _new_collider_indices(self, count: int) -> list[int]:
        reused = [heapq.heappop(self._free_colliders) for _ in self._free_colliders[:count]]
        first = self.status.collider_count
        end = first + count - len(reused)
        if end > len(self.ground.colliders):
            self._sort_tree(1 << (end - 1).bit_length())
        self.status.collider_count = end
        self.ground = self.ground._replace(geometry=self.pool.floats)  # it may have grown
        self._misplaced += count
        self.has_garbage, self.status.are_lists_valid = True, False
        indices = [*reused, *range(first, end)]
        self._invalidated.update(indices)
        return indices

    def copy_from(self, other: "Store", bodies: list[int]) -> tuple[list[int], dict[int, int]]:
        """Adds bodies from a store with the same pool, and their colliders.

        Returns the bodies' new indices, and each collider's new index by its old one.
        """
        added = [self.add_body() for _ in bodies]
        self.ground.bodies[added] = other.ground.bodies[bodies]
        self.exchange.links[added] = other.exchange.links[bodies]
        new_body = np.full(len(other.ground.bodies), -1)
        new_body[bodies] = added
        source = other.ground.colliders
        old = np.flatnonzero(source["is_present"] & (new_body[source["body"]] >= 0)).tolist()
        new, rows = self._new_collider_indices(len(old)), source[old]
        rows["body"], rows["leaf"] = new_body[rows["body"]], self.ground.colliders["leaf"][new]
        self.ground.colliders[new] = rows
        self._geometry_of.update(zip(new, map(other._geometry_of.__getitem__, old), strict=True))
        self.fixed_edits += 1
        self.status.generation += 1
        return added, dict(zip(old, new, strict=True))

    def add_collider(self, body: int, template: ColliderTemplate) -> int:
        (index,) = self._new_collider_indices(1)
        self._geometry_of[index] = template.geometry
        collider = self.ground.colliders[index]
        leaf = collider["leaf"]
        self.ground.colliders[index : index + 1].view(np.uint8)[:] = template.row.view(np.uint8)
        collider["body"], collider["leaf"] = body, leaf
        return index

    def set_hull(self, index: int, colliders: list[int], are_convex: list[bool]) -> Geometry | None:
        """Gives a body the hull that its colliders make. The caller must keep what is returned."""
        rows, solids, key = self.ground.colliders[colliders], [], []
        for collider, row, is_convex in zip(colliders, rows, are_convex, strict=True):
            if row["kind"] == MESH and row["triangle_count"]:
                start = row["start"] + 2 * BOX_FLOATS * row["leaf_count"]
                floats = self.pool.floats[start : start + TRIANGLE_FLOATS * row["triangle_count"]]
                place = row["scale"], row["rotation"], row["position"], row["radius"]
                solids.append(Solid(floats.reshape(-1, 3, 3), is_convex, *place))
                key += [self._geometry_of[collider], *(value.tobytes() for value in place)]
        body = self.ground.bodies[index]
        if not solids:
            body["hull_part_count"] = 0
            return None
        hull: Geometry = self.pool.shared(tuple(key), partial(build_hull, solids))
        body["hull_start"], body["hull_part_count"] = hull.start, hull.layout["hull_part_count"]
        body["hull_center"] = (hull.aabb_max + hull.aabb_min) / 2
        body["hull_half"] = (hull.aabb_max - hull.aabb_min) / 2
        self.ground = self.ground._replace(geometry=self.pool.floats)  # it may have grown
        return hull

    def remove_colliders(self, colliders: list[int]) -> None:
        for index in colliders:
            self.pool.keep(self._geometry_of.pop(index))
            self.ground.colliders["is_present"][index] = False
        self.invalidate_colliders(colliders, is_movable=False)
        self._removed_colliders += colliders
        self.has_garbage = True

    def invalidate_colliders(self, colliders: list[int], is_movable: bool) -> None:
        """Marks colliders so that their AABBs are refitted, caches dropped, and sleepers woken."""
        for index in colliders:
            collider = self.ground.colliders[index]
            if not (is_movable or collider["is_movable"]):
                self.fixed_edits += 1
            collider["is_stale"], collider["is_movable"] = True, is_movable
        self._invalidated.update(colliders)
        self.status.are_lists_valid = False
        self.status.generation += 1

    @contextmanager
    def listing(self, bodies: Iterable[int], colliders: Iterable[int]) -> Iterator[None]:
        """In this block, the lists of what changes hold only these and the stale colliders."""
        status, rows = self.status, self.ground.colliders
        is_stale = rows["is_stale"]
        changing = {*colliders, *(index for index in self._invalidated if is_stale[index])}
        self._invalidated.clear()
        status.first_moving = _link(self.ground.bodies["next_moving"], sorted(bodies))
        status.first_changing = _link(rows["next_changing"], sorted(changing))
        status.are_lists_valid = True
        try:
            yield
        finally:
            status.are_lists_valid = False

    def bodies_near(self, x: float, y: float, reach: float) -> set[int]:
        """The bodies with a movable collider whose AABB is within `reach` along both X and Y."""
        tree, found, nodes = self.ground.tree, [], [ROOT]
        memory, size = tree.view(np.uint8).data, tree.itemsize
        for node in nodes:
            left, back, right, front, collider, has_movable = _FOOTPRINT(memory, node * size)
            if (
                has_movable
                and left - reach < x < right + reach
                and back - reach < y < front + reach
            ):
                if collider < 0:
                    nodes += 2 * node, 2 * node + 1
                else:
                    found.append(collider)
        return set(self.ground.colliders["body"][found].tolist())

    def collect_garbage(self) -> None:
        """Frees the rows removed in earlier ticks, and rebuilds the BVH if it has degraded."""
        status = self.status
        if self.has_garbage:
            self._free_rows()
        if status.refits > REFITS_PER_COLLIDER * (status.collider_count + 32):
            self.sort()

    def _free_rows(self) -> None:
        colliders, status = self.ground.colliders, self.status
        waiting = []
        for index in self._removed_colliders:
            if colliders["is_stale"][index] or colliders["changed_tick"][index] > status.tick:
                waiting.append(index)
            else:
                heapq.heappush(self._free_colliders, index)
        while self._removed_bodies and self._removed_bodies[0][0] < status.tick:
            heapq.heappush(self._free_bodies, self._removed_bodies.popleft()[1])
        self._removed_colliders, self.has_garbage = waiting, bool(waiting or self._removed_bodies)
        # A new collider takes any free leaf, which degrades the BVH as much as long travel does.
        status.refits += self._misplaced * REFITS_PER_COLLIDER * 8
        self._misplaced = 0

    def sort(self) -> None:
        """Rebuilds the BVH, in an order that depends only on where the colliders are now."""
        self._sort_tree(len(self.ground.colliders))

    def _sort_tree(self, capacity: int) -> None:
        old, leaves = self.ground.colliders, blank_rows(BvhNode, capacity)
        leaves[: len(old)] = self.ground.tree.take(old["leaf"])
        leaves["collider"] = np.arange(capacity)
        colliders = _grown(old, Collider, capacity) if capacity > len(old) else old
        # A new collider has no AABB until the next update, so its body's position stands in.
        centers = self.ground.bodies["position"][colliders["body"]] + colliders["center"]
        has_box = colliders["is_present"] & (
            colliders["aabb_min"][:, 0] <= colliders["aabb_max"][:, 0]
        )
        centers[has_box] = (colliders["aabb_min"][has_box] + colliders["aabb_max"][has_box]) / 2
        centers[~colliders["is_present"]] = np.inf
        order = tree_order(centers, capacity)
        tree = blank_rows(BvhNode, 2 * capacity)
        leaves.take(order, out=tree[capacity:], mode="clip")
        colliders["leaf"][order] = np.arange(capacity, 2 * capacity)
        fill_ancestors(tree["aabb_min"], np.minimum)
        for name in ("aabb_max", "changed_tick", "has_movable"):
            fill_ancestors(tree[name], np.maximum)
        self.status.refits = 0
        self.ground = self.ground._replace(colliders=colliders, tree=tree)
