"""Lists the static bodies near a chassis, so that Bullet can be told to leave those pairs to us."""

import numpy as np

from physics.body.rigid import Motion, world_point
from physics.core.fields import Array, Flag, Integer
from physics.core.kernel import kernel
from physics.core.records import Struct
from physics.core.roles import State
from physics.core.vectors import Vec3, absolute, norm, to_world, unsigned
from physics.ground.bvh import END, ROOT, overlaps, skip_subtree
from physics.ground.layout import Body, Ground

MAX_NEIGHBORS = 24
"""Bullet goes on colliding a chassis with any more, beside the solver."""

NEIGHBOR_MARGIN = 0.15
"""m. Bullet makes contacts a little before two shapes touch."""


class Neighbors(Struct):
    count = Integer()
    signature = Integer()  # a hash of their serials
    has_movable = Flag()  # some body outside its island, that can move, is near too
    bodies = Array(np.int32, MAX_NEIGHBORS)


@kernel
def hull_bounds(body: Body, motion: State[Motion], dt: float) -> tuple[Vec3, Vec3]:
    """An AABB around the hull, now and where Bullet's step starts it from."""
    center = world_point(motion, body.hull_center) - motion.velocity * (0.5 * dt)
    swing = norm(motion.angular_velocity) * dt * norm(absolute(body.hull_center) + body.hull_half)
    half = to_world(unsigned(motion.rotation), body.hull_half)
    half += absolute(motion.velocity) * (0.5 * dt) + Vec3(1.0, 1.0, 1.0) * (swing + NEIGHBOR_MARGIN)
    return center - half, center + half


@kernel
def find_neighbors(
    neighbors: Neighbors, ground: Ground, own: Body, aabb_min: Vec3, aabb_max: Vec3, mask: int
) -> bool:
    """Lists the static bodies in a box that share a bit with `mask`. Returns if that is news."""
    before, node = neighbors.signature, ROOT
    neighbors.count, neighbors.signature, neighbors.has_movable = 0, 0, False
    while node != END:
        bvh_node = ground.tree[node]
        if overlaps(bvh_node.aabb_min, bvh_node.aabb_max, aabb_min, aabb_max):
            if bvh_node.collider < 0:
                node *= 2
                continue
            collider = ground.colliders[bvh_node.collider]
            body = ground.bodies[collider.body]
            is_near = overlaps(collider.aabb_min, collider.aabb_max, aabb_min, aabb_max)
            if is_near and collider.is_present and body.collision_group != own.collision_group:
                if collider.is_movable:
                    neighbors.has_movable = True
                elif body.mask & mask:
                    _add(neighbors, collider.body, body.serial)
        node = skip_subtree(node)
    return bool(neighbors.signature != before)


@kernel
def _add(neighbors: Neighbors, index: int, serial: int) -> None:
    for slot in range(neighbors.count):
        if neighbors.bodies[slot] == index:
            return
    if neighbors.count < MAX_NEIGHBORS:
        neighbors.bodies[neighbors.count] = index
        neighbors.count += 1
        neighbors.signature = (neighbors.signature * 1000003 + serial) % 0xFFFFFFFFFB
