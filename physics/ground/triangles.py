"""The mid phase: collects the world-space triangles in a box, from any kind of collider."""

import math
from typing import Any, NamedTuple

import numpy as np

from physics.core.fields import Array, Flag, Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import PartList, Struct
from physics.core.tolerances import SLIVER_AREA
from physics.core.vectors import (
    UP,
    ZERO,
    Frame,
    Vec3,
    absolute,
    composed,
    cross,
    dot,
    greater,
    lesser,
    scaled,
    to_local,
    to_world,
    unsigned,
)
from physics.ground.bvh import END, ROOT, clip_ray, overlaps, reciprocal, skip_subtree
from physics.ground.layout import (
    BOX_FLOATS,
    LEAF_TRIANGLES,
    MESH,
    PLANE,
    Body,
    Collider,
    Ground,
    load_vector,
)
from physics.ground.stored_triangles import (
    corners_of,
    next_cell,
    prefetch_below,
    touches_node,
)

BATCH_CAPACITY = 20
IGNORED_CAPACITY = 8
MAX_DEPTH = 32  # of a mesh's BVH


class CastFilter(Struct):
    """The query filter of one vehicle's casts."""

    collision_group = Integer()
    has_movable = Flag()  # some body that can move is within reach
    is_tangled = Flag()  # see `Body`
    filter_hash = Integer()  # changes with the collision group and the ignored bodies
    ignored_count = Integer()
    ignored = Array(np.int64, IGNORED_CAPACITY)  # body serials


class Triangle(Struct):
    """A triangle inflated by `radius`, where it is at the start of the tick.

    With a zero normal it is only the edge from `a` to `b`: a capsule, or a sphere.
    """

    a = Vector()
    b = Vector()
    c = Vector()
    radius = Number()
    shape_velocity = Vector()  # see `shape_velocity_at`
    normal = Vector()  # of either side, as triangles have two
    body = Integer()
    mask = Integer()


class TriangleBatch(Struct):
    """A batch of triangles. A query that fills it pauses, and resumes in the next batch."""

    count = Integer()
    next_node = Integer()  # the BVH node at which the query resumes, or END
    cursor = Integer()  # where it resumes inside that node's collider
    depth = Integer()
    stack = Array(np.int32, MAX_DEPTH)  # the nodes of a mesh's BVH that it has yet to visit
    skips_movable = Flag()
    colliders = Array(np.int32, BATCH_CAPACITY)  # where each came from
    triangles = Array(np.int32, BATCH_CAPACITY)
    items = PartList(Triangle, BATCH_CAPACITY)


class QueryBox(NamedTuple):
    """An oriented box, inflated by `convex_radius` in its Y and Z: the shape of a swept wheel."""

    center: Vec3
    axes: Frame
    half: Vec3
    convex_radius: float


class _Transforms(NamedTuple):
    """The transforms from a collider's stored points to the world, and to a query box's frame."""

    origin: Vec3
    axes: Frame
    box_origin: Vec3
    box_axes: Frame
    half: Vec3  # of the query box, grown by the collider's radius and motion
    convex_radius: float
    shape_velocity: Vec3


@kernel
def outer_half(box: QueryBox) -> Vec3:
    return box.half + Vec3(0.0, box.convex_radius, box.convex_radius)


@kernel
def room_around(center: Vec3, axes: Frame, half: Vec3, box: QueryBox) -> float:
    """How far a query box could move inside an oriented box. Negative if it sticks out."""
    inner, spread = outer_half(box), absolute(to_local(axes, box.center - center))
    spread += absolute(to_local(axes, box.axes.right)) * inner.x
    spread += absolute(to_local(axes, box.axes.forward)) * inner.y
    spread += absolute(to_local(axes, box.axes.up)) * inner.z
    room = half - spread
    return min(room.x, room.y, room.z)


@kernel
def is_visible(body: Body, cast_filter: CastFilter) -> bool:
    is_hidden = body.collision_group != 0 and body.collision_group == cast_filter.collision_group
    is_hidden |= body.is_tangled & cast_filter.is_tangled
    for index in range(cast_filter.ignored_count):
        is_hidden |= cast_filter.ignored[index] == body.serial
    return not is_hidden


@kernel
def shape_velocity_at(body: Body, collider: Collider, point: Vec3) -> Vec3:
    """The velocity of a collider's shape at a point: v + ω × r, less spin about a symmetry axis.

    A roller's surface moves, but the space that it fills does not.
    """
    offset = to_world(body.rotation, collider.position)
    spin = to_local(collider.rotation, to_local(body.rotation, body.angular_velocity))
    angular = to_world(body.rotation, to_world(collider.rotation, scaled(spin, collider.spin_mask)))
    arm = point - body.position - offset
    return body.velocity + cross(body.angular_velocity, offset) + cross(angular, arm)


@kernel
def begin_search(batch: TriangleBatch) -> None:
    batch.next_node, batch.cursor = ROOT, 0


@shared_kernel
def next_batch(
    ground: Ground,
    cast_filter: CastFilter,
    batch: TriangleBatch,
    box: QueryBox,
    dt: float,
    mask: int,
) -> None:
    """Refills `batch` with the next triangles that are in a query box at some time in the tick."""
    reach = to_world(unsigned(box.axes), outer_half(box))
    aabb_min, aabb_max = box.center - reach, box.center + reach
    batch.count = 0
    node = batch.next_node
    while node != END:
        bvh_node = ground.tree[node]
        if overlaps(bvh_node.aabb_min, bvh_node.aabb_max, aabb_min, aabb_max):
            if bvh_node.collider < 0:
                node *= 2
                continue
            collider = ground.colliders[bvh_node.collider]
            body = ground.bodies[collider.body]
            is_near = collider.is_present and overlaps(
                collider.aabb_min, collider.aabb_max, aabb_min, aabb_max
            )
            is_wanted = body.mask & mask and not (collider.is_movable and batch.skips_movable)
            if is_near and is_wanted and is_visible(body, cast_filter):
                _search_collider(
                    ground, batch, bvh_node.collider, _transforms_of(body, collider, box, dt)
                )
                if batch.cursor != 0:
                    break
        node = skip_subtree(node)
    batch.next_node = node


@kernel
def _transforms_of(body: Body, collider: Collider, box: QueryBox, dt: float) -> _Transforms:
    origin = body.position + to_world(body.rotation, collider.position)
    turned, scale = composed(body.rotation, collider.rotation), collider.scale
    axes = Frame(turned.right * scale.x, turned.forward * scale.y, turned.up * scale.z)
    in_box = Frame(
        to_local(box.axes, axes.right),
        to_local(box.axes, axes.forward),
        to_local(box.axes, axes.up),
    )
    shape_velocity = shape_velocity_at(body, collider, box.center) if collider.is_movable else ZERO
    shift = to_local(box.axes, shape_velocity) * (0.5 * dt)
    half = box.half + absolute(shift) + Vec3(collider.radius, 0.0, 0.0)
    box_origin = to_local(box.axes, origin - box.center) + shift
    return _Transforms(
        origin, axes, box_origin, in_box, half, box.convex_radius + collider.radius, shape_velocity
    )


@kernel
def _overlaps_box(transforms: _Transforms, center: Vec3, half: Vec3) -> bool:
    """Whether an AABB in the query box's frame overlaps the query box."""
    gap = greater(absolute(center) - half - transforms.half, ZERO)
    return (gap.x == 0.0) & (gap.y * gap.y + gap.z * gap.z <= transforms.convex_radius**2)


@kernel
def _stored_box(collider: Collider, transforms: _Transforms) -> tuple[Vec3, Vec3]:
    """The center and half size of the query box's AABB, in the collider's stored coordinates."""
    # The axes are orthogonal but scaled, so the inverse is the transpose over the scale squared.
    in_box = transforms.box_axes
    shrink = Vec3(1.0 / collider.scale.x**2, 1.0 / collider.scale.y**2, 1.0 / collider.scale.z**2)
    center = scaled(to_local(in_box, -transforms.box_origin), shrink)
    outer = transforms.half + Vec3(0.0, transforms.convex_radius, transforms.convex_radius)
    return center, scaled(to_local(unsigned(in_box), outer), shrink)


@shared_kernel
def load_batch(
    ground: Ground, batch: TriangleBatch, colliders: Any, triangles: Any, count: int, box: QueryBox
) -> None:
    """Fills `batch` with those cached triangles that are in a query box."""
    batch.count, batch.next_node, entry = 0, END, 0
    while entry < count:
        collider_index = int(np.int64(colliders[entry]))
        collider = ground.colliders[collider_index]
        transforms = _transforms_of(ground.bodies[collider.body], collider, box, 0.0)
        center, reach = (
            _stored_box(collider, transforms) if collider.kind == PLANE else (ZERO, ZERO)
        )
        while entry < count and colliders[entry] == collider_index:
            _add(
                ground,
                batch,
                collider_index,
                int(np.int64(triangles[entry])),
                transforms,
                center,
                reach,
            )
            entry += 1


@kernel
def _search_collider(
    ground: Ground, batch: TriangleBatch, collider_index: int, transforms: _Transforms
) -> None:
    """Adds a collider's triangles two at a time, and leaves `batch.cursor` at 0 if they all fit."""
    collider = ground.colliders[collider_index]
    center, reach = _stored_box(collider, transforms)
    aabb_min, aabb_max = center - reach, center + reach
    cursor = batch.cursor
    if cursor == 0:
        cursor, batch.depth, batch.stack[0] = ROOT, 0, END
    while cursor != END and batch.count + LEAF_TRIANGLES <= BATCH_CAPACITY:
        if collider.kind == MESH:
            cursor = _next_leaf(ground, collider, transforms, batch, cursor, aabb_min, aabb_max)
            if cursor == END:
                break
            first = (cursor - collider.leaf_count) * LEAF_TRIANGLES
            count = min(LEAF_TRIANGLES, collider.triangle_count - first)
            cursor = int(batch.stack[batch.depth])
            batch.depth -= 1
        elif collider.kind == PLANE:
            first, count, cursor = 0, 1, END
        else:
            first, cursor = next_cell(collider, cursor, aabb_min, aabb_max)
            count = 2
        for index in range(first, first + count):
            _add(ground, batch, collider_index, index, transforms, center, reach)
    batch.cursor = cursor


@kernel
def _next_leaf(
    ground: Ground,
    collider: Collider,
    transforms: _Transforms,
    batch: TriangleBatch,
    node: int,
    aabb_min: Vec3,
    aabb_max: Vec3,
) -> int:
    """The next leaf of a mesh's BVH that overlaps the query box, from `node` on, or END.

    It tests both children at once and picks one by arithmetic, as a branch would be mispredicted.
    """
    depth, leaves = batch.depth, collider.leaf_count
    while END != node < leaves:
        prefetch_below(ground, collider, node)
        left = touches_node(ground, collider, 2 * node, aabb_min, aabb_max)
        right = touches_node(ground, collider, 2 * node + 1, aabb_min, aabb_max)
        # The finer test pays on leaves, and on small nodes if a deep stack shows that many overlap.
        if node >= leaves >> (1 if depth < 3 else 4):
            left &= _overlaps_node(ground, collider, transforms, 2 * node)
            right &= _overlaps_node(ground, collider, transforms, 2 * node + 1)
        batch.stack[depth + 1] = 2 * node + 1
        node, depth = 2 * node + 1 - left, depth + (left & right)
        if left | right == 0:
            node, depth = int(batch.stack[depth]), depth - 1
    batch.depth = depth
    return node


@kernel
def _overlaps_node(ground: Ground, collider: Collider, transforms: _Transforms, node: int) -> bool:
    offset = collider.start + BOX_FLOATS * node
    low, high = load_vector(ground.geometry, offset), load_vector(ground.geometry, offset + 3)
    middle = to_world(transforms.box_axes, (low + high) * 0.5)
    half = to_world(unsigned(transforms.box_axes), (high - low) * 0.5)
    return _overlaps_box(transforms, transforms.box_origin + middle, half)


@kernel
def next_along(ground: Ground, batch: TriangleBatch, collider_index: int, box: QueryBox) -> None:
    """Refills `batch` with one collider's next triangles near a ray, from `batch.cursor` on.

    The ray is a thin box along its Z. A long, slanted one has a large AABB, so a mesh's nodes get
    the slab test instead.
    """
    collider = ground.colliders[collider_index]
    transforms = _transforms_of(ground.bodies[collider.body], collider, box, 0.0)
    (center, reach), shrink = _stored_box(collider, transforms), reciprocal(collider.scale)
    inverse = reciprocal(scaled(to_local(transforms.box_axes, UP), scaled(shrink, shrink)))
    margin = absolute(shrink) * (collider.radius + box.half.x)
    batch.count, cursor = 0, batch.cursor
    while cursor != END and batch.count + LEAF_TRIANGLES <= BATCH_CAPACITY:
        if collider.kind == MESH:
            offset = collider.start + BOX_FLOATS * cursor
            low = load_vector(ground.geometry, offset) - margin
            high = load_vector(ground.geometry, offset + 3) + margin
            near, far = clip_ray(center, inverse, low, high)
            is_pierced = (max(near, -box.half.z) <= min(far, box.half.z)) & (low.x <= high.x)
            if is_pierced and cursor < collider.leaf_count:
                cursor *= 2
                continue
            first = (cursor - collider.leaf_count) * LEAF_TRIANGLES
            count = min(LEAF_TRIANGLES, collider.triangle_count - first) if is_pierced else 0
            cursor = skip_subtree(cursor)
        elif collider.kind == PLANE:
            first, count, cursor = 0, 1, END
        else:
            (first, cursor), count = next_cell(collider, cursor, center - reach, center + reach), 2
        for index in range(first, first + count):
            _add(ground, batch, collider_index, index, transforms, center, reach)
    batch.cursor = cursor


@kernel
def _add(
    ground: Ground,
    batch: TriangleBatch,
    collider_index: int,
    index: int,
    transforms: _Transforms,
    center: Vec3,
    reach: Vec3,
) -> None:
    collider, in_box = ground.colliders[collider_index], transforms.box_axes
    a, b, c = corners_of(ground, collider, index, center, reach)
    box_a, box_b, box_c = to_world(in_box, a), to_world(in_box, b), to_world(in_box, c)
    aabb_min = lesser(lesser(box_a, box_b), box_c)
    aabb_max = greater(greater(box_a, box_b), box_c)
    if not _overlaps_box(
        transforms, transforms.box_origin + (aabb_min + aabb_max) * 0.5, (aabb_max - aabb_min) * 0.5
    ):
        return
    triangle = batch.items[batch.count]
    triangle.a = transforms.origin + to_world(transforms.axes, a)
    triangle.b = transforms.origin + to_world(transforms.axes, b)
    triangle.c = transforms.origin + to_world(transforms.axes, c)
    across = cross(triangle.b - triangle.a, triangle.c - triangle.a)
    area = math.sqrt(dot(across, across))
    triangle.normal = across * (1.0 / area) if area > SLIVER_AREA else ZERO
    triangle.radius, triangle.shape_velocity = collider.radius, transforms.shape_velocity
    triangle.body, triangle.mask = collider.body, ground.bodies[collider.body].mask
    batch.colliders[batch.count], batch.triangles[batch.count] = collider_index, index
    batch.count += area > SLIVER_AREA or collider.radius > 0.0
