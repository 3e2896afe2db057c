"""The broad phase: a BVH over all colliders, stored as an implicit binary tree.

Queries walk it without a stack. Moving colliders have fat AABBs, and are refitted in place.
"""

import math

from physics.core.kernel import kernel
from physics.core.tolerances import TINY
from physics.core.vectors import Vec3, greater, lesser, scaled
from physics.ground.layout import Collider, Ground

ROOT, END = 1, 0

Bounds = tuple[Vec3, Vec3]
"""The lowest and the highest corner of an AABB."""

LEAF_MARGIN = 0.5
"""m. The fat AABB's margin around a moving collider, so that most ticks refit nothing."""


@kernel
def is_within(a: Vec3, b: Vec3) -> bool:
    """Whether no component of `a` exceeds that of `b`."""
    return (a.x <= b.x) & (a.y <= b.y) & (a.z <= b.z)


@kernel
def overlaps(aabb_min: Vec3, aabb_max: Vec3, other_min: Vec3, other_max: Vec3) -> bool:
    return is_within(aabb_min, other_max) & is_within(other_min, aabb_max)


@kernel
def reciprocal(direction: Vec3) -> Vec3:
    """One over each component, kept finite."""
    return Vec3(
        1.0 / math.copysign(max(abs(direction.x), TINY), direction.x),
        1.0 / math.copysign(max(abs(direction.y), TINY), direction.y),
        1.0 / math.copysign(max(abs(direction.z), TINY), direction.z),
    )


@kernel
def clip_ray(start: Vec3, inverse: Vec3, aabb_min: Vec3, aabb_max: Vec3) -> tuple[float, float]:
    """The slab test: how far along a line enters an AABB and leaves it. A miss leaves first.

    `inverse` is the `reciprocal` of its direction.
    """
    a, b = scaled(aabb_min - start, inverse), scaled(aabb_max - start, inverse)
    near, far = lesser(a, b), greater(a, b)
    return max(near.x, near.y, near.z), min(far.x, far.y, far.z)


@kernel
def skip_subtree(node: int) -> int:
    """The next node in depth-first order that is not under this one, or END."""
    node += 1
    while node & 1 == 0:
        node >>= 1
    return END if node == ROOT else node


@kernel
def skip_within(node: int, top: int) -> int:
    """The same, but only among the nodes under `top`."""
    while node != top and node & 1:
        node >>= 1
    return END if node == top else node + 1


@kernel
def refit(ground: Ground, collider: Collider) -> None:
    """Keeps a leaf and its ancestors around a collider's present and previous AABBs."""
    leaf = ground.tree[collider.leaf]
    aabb_min = lesser(collider.aabb_min, collider.previous_min)
    aabb_max = greater(collider.aabb_max, collider.previous_max)
    room = LEAF_MARGIN if collider.is_movable else 0.0
    margin = Vec3(room, room, room)
    is_covered = is_within(leaf.aabb_min, aabb_min) & is_within(aabb_max, leaf.aabb_max)
    is_snug = is_within(leaf.aabb_max - leaf.aabb_min, aabb_max - aabb_min + margin * 4.0)
    if is_covered and is_snug and leaf.has_movable == collider.is_movable:
        return
    leaf.aabb_min = aabb_min - margin
    leaf.aabb_max = aabb_max + margin
    leaf.has_movable = collider.is_movable
    ground.status[0].refits += 1
    node = collider.leaf >> 1
    while node != END:
        bvh_node, left, right = ground.tree[node], ground.tree[2 * node], ground.tree[2 * node + 1]
        bvh_node.aabb_min = lesser(left.aabb_min, right.aabb_min)
        bvh_node.aabb_max = greater(left.aabb_max, right.aabb_max)
        bvh_node.has_movable = left.has_movable | right.has_movable
        node >>= 1


@kernel
def mark_changed(ground: Ground, collider: Collider, tick: int) -> None:
    """Stamps a collider and its ancestors with the tick, for `is_disturbed_near`."""
    collider.changed_tick = tick
    node = collider.leaf
    while node != END and ground.tree[node].changed_tick != tick:
        ground.tree[node].changed_tick = tick
        node >>= 1


@kernel
def is_disturbed_near(ground: Ground, aabb_min: Vec3, aabb_max: Vec3, collision_group: int) -> bool:
    """Whether a body of another group moved, came, went or changed in an AABB in this tick."""
    tick = ground.status[0].tick
    node = ROOT
    while node != END:
        bvh_node = ground.tree[node]
        if bvh_node.changed_tick == tick and overlaps(
            bvh_node.aabb_min, bvh_node.aabb_max, aabb_min, aabb_max
        ):
            if bvh_node.collider < 0:
                node *= 2
                continue
            collider = ground.colliders[bvh_node.collider]
            is_own = (
                collider.is_present
                and collision_group != 0
                and ground.bodies[collider.body].collision_group == collision_group
            )
            is_here = overlaps(collider.aabb_min, collider.aabb_max, aabb_min, aabb_max)
            if not is_own and (
                is_here
                or overlaps(collider.previous_min, collider.previous_max, aabb_min, aabb_max)
            ):
                return True
        node = skip_subtree(node)
    return False
