"""Lists the bodies near a chassis that the solver collides it with, so that Bullet can skip them.

Those are the static and the kinematic ones. Bullet knows nothing of hitches, so where either of two
bodies is a unit of a train, the solver also collides other vehicles and heavy props. Bullet would
also throw apart two vehicles that are put inside each other, so the solver takes those too.
"""

from physics.body.hull.obstacles import BodyList, add_to_list
from physics.body.rigid import Motion, world_point
from physics.core.fields import Flag, Integer
from physics.core.kernel import kernel
from physics.core.records import Part, Struct
from physics.core.roles import State
from physics.core.vectors import Vec3, absolute, greater, lesser, norm, to_world, unsigned
from physics.ground.bvh import END, ROOT, Bounds, overlaps, skip_within
from physics.ground.layout import Body, Collider, Ground

NEIGHBOR_MARGIN = 0.15
"""m. Bullet makes contacts a little before two shapes touch."""

HYSTERESIS = 0.3
"""m. Static bodies stay listed this much further away, so a bouncing hull makes no new lists."""

HEAVY_PROP = 0.05
"""Of a unit's mass. A lighter prop at 33 m/s moves it by under 2 cm before the hitches act."""


class Neighbors(Struct):
    signature = Integer()  # a hash of their serials
    has_loose = Flag()  # some dynamic body that Bullet collides it with is near
    has_dynamic = Flag()  # among those listed
    has_kinematic = Flag()
    has_movable = Flag()  # some body that can move may be within reach of the hull or the wheels
    bodies = Part(BodyList)
    filtered = Part(BodyList)  # those that the world's filter or a joint keeps it from


@kernel
def hull_bounds(body: Body, motion: State[Motion], dt: float) -> Bounds:
    """An AABB around the hull in this tick and the next, which the filters are asked about now."""
    center = world_point(motion, body.hull_center) + motion.velocity * dt
    swing = norm(motion.angular_velocity) * dt * norm(absolute(body.hull_center) + body.hull_half)
    half = to_world(unsigned(motion.rotation), body.hull_half)
    half += absolute(motion.velocity) * dt + Vec3(1.0, 1.0, 1.0) * (swing + NEIGHBOR_MARGIN)
    return center - half, center + half


@kernel
def is_prop(body: Body) -> bool:
    return bool(body.is_dynamic and body.collision_group == 0)


@kernel
def is_piled(chassis: Body) -> bool:
    """Whether the solver collides it with other vehicles, in place of Bullet."""
    return bool(chassis.is_hitched or chassis.is_placed or chassis.is_tangled)


@kernel
def _is_solved_with(own: Body, other: Body) -> bool:
    if not other.is_dynamic:
        return True
    if is_prop(other):
        is_wanted = own.is_hitched and other.inverse_mass * HEAVY_PROP <= own.inverse_mass
    else:
        is_wanted = is_piled(own) or is_piled(other)
    return bool(is_wanted and other.hull_part_count > 0)


@kernel
def find_neighbors(
    neighbors: Neighbors, ground: Ground, own: Body, hull: Bounds, wheels: Bounds, mask: int
) -> bool:
    """Lists those near the hull that share a bit with `mask`. Returns whether the list is new.

    It searches outward from the body's own leaf of the BVH, which takes half the tests.
    """
    before = neighbors.signature
    room = Vec3(1.0, 1.0, 1.0) * (HYSTERESIS if neighbors.bodies.count > 0 else 0.0)
    outer = hull[0] - room, hull[1] + room
    low, high = lesser(outer[0], wheels[0]), greater(outer[1], wheels[1])
    neighbors.bodies.count = neighbors.signature = 0
    neighbors.has_loose = neighbors.has_dynamic = neighbors.has_kinematic = False
    neighbors.has_movable = False
    node = top = ancestor = ground.colliders[own.collider].leaf
    while node != END:
        bvh_node = ground.tree[node]
        if overlaps(bvh_node.aabb_min, bvh_node.aabb_max, low, high):
            if bvh_node.collider < 0:
                node *= 2
                continue
            collider = ground.colliders[bvh_node.collider]
            _meet(neighbors, ground, own, collider, hull if collider.is_movable else outer, mask)
        node = skip_within(node, top)
        if node == END and ancestor != ROOT:
            node = top = ancestor ^ 1
            ancestor >>= 1
    return bool(neighbors.signature != before)


@kernel
def _meet(
    neighbors: Neighbors, ground: Ground, own: Body, collider: Collider, box: Bounds, mask: int
) -> None:
    body = ground.bodies[collider.body]
    if not collider.is_present or body.collision_group == own.collision_group:
        return
    neighbors.has_movable |= collider.is_movable
    if overlaps(collider.aabb_min, collider.aabb_max, box[0], box[1]):
        is_solved = body.mask & mask != 0 and _is_solved_with(own, body)
        if is_solved and add_to_list(neighbors.bodies, collider.body):
            serial = 2 * body.serial + is_prop(body)  # Bullet skips no prop
            neighbors.signature = (neighbors.signature * 1000003 + serial) % 0xFFFFFFFFFB
            neighbors.has_dynamic |= body.is_dynamic
            neighbors.has_kinematic |= body.is_kinematic
        neighbors.has_loose |= is_prop(body) or (collider.is_movable and not is_solved)
