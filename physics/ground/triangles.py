"""Finding the triangles in a region, whatever shape they belong to, as facets in world space."""

import math
from typing import Any, NamedTuple

import numpy as np

from physics.core.fields import Array, Flag, Integer, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import PartList, Struct
from physics.core.vectors import (
    ZERO,
    Frame,
    Vec3,
    absolute,
    clamp,
    composed,
    cross,
    dot,
    greater,
    lesser,
    norm,
    scaled,
    to_local,
    to_world,
    unsigned,
)
from physics.ground.bvh import END, ROOT, overlaps, skip_subtree
from physics.ground.layout import (
    BOX_FLOATS,
    LEAF_TRIANGLES,
    MESH,
    PLANE,
    TRIANGLE_FLOATS,
    Body,
    Collider,
    Ground,
    load_vector,
)

BATCH_CAPACITY = 20
IGNORED_CAPACITY = 8

SLIVER_AREA = 1e-14
"""m². A smaller triangle has no normal worth the name."""


class CastFilter(Struct):
    """What one group's wheels may see."""

    collision_group = Integer()
    has_movable = Flag()  # some body that can move is within reach
    filter_hash = Integer()  # changes with the team and the ignored bodies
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
    shape_velocity = (
        Vector()
    )  # the velocity of its surface's shape, which a roller's spin leaves at zero
    normal = Vector()  # of either side
    body = Integer()
    mask = Integer()


class TriangleBatch(Struct):
    """A batch of facets. A search that overflows it stops, and goes on in the next batch."""

    count = Integer()
    next_node = Integer()  # where the search goes on, or END
    cursor = Integer()  # where it goes on inside that branch's piece
    skips_movable = Flag()
    colliders = Array(np.int32, BATCH_CAPACITY)  # where each came from
    triangles = Array(np.int32, BATCH_CAPACITY)
    items = PartList(Triangle, BATCH_CAPACITY)


class QueryBox(NamedTuple):
    """A box with `rounding` added around it in its last two axes: a swept wheel."""

    center: Vec3
    axes: Frame
    half: Vec3
    convex_radius: float


class _Placement(NamedTuple):
    """Carries a piece's stored points into the world, and into a region's frame."""

    origin: Vec3
    axes: Frame
    box_origin: Vec3
    box_axes: Frame
    half: Vec3  # the region's, grown by the piece's radius and motion
    convex_radius: float
    shape_velocity: Vec3


@kernel
def outer_half(box: QueryBox) -> Vec3:
    return box.half + Vec3(0.0, box.convex_radius, box.convex_radius)


@kernel
def is_visible(body: Body, cast_filter: CastFilter) -> bool:
    is_hidden = body.collision_group != 0 and body.collision_group == cast_filter.collision_group
    for index in range(cast_filter.ignored_count):
        is_hidden |= cast_filter.ignored[index] == body.serial
    return not is_hidden


@kernel
def shape_velocity_at(body: Body, collider: Collider, point: Vec3) -> Vec3:
    """How fast the shape moves at a point."""
    offset = to_world(body.rotation, collider.position)
    spin = to_local(collider.rotation, to_local(body.rotation, body.angular_velocity))
    spin_mask = to_world(
        body.rotation, to_world(collider.rotation, scaled(spin, collider.spin_mask))
    )
    arm = point - body.position - offset
    return body.velocity + cross(body.angular_velocity, offset) + cross(spin_mask, arm)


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
    """Refills `facets` with more of those that are in a region at some time in the tick."""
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
                _search_collider(ground, batch, bvh_node.collider, _place(body, collider, box, dt))
                if batch.cursor != 0:
                    break
        node = skip_subtree(node)
    batch.next_node = node


@kernel
def _place(body: Body, collider: Collider, box: QueryBox, dt: float) -> _Placement:
    origin = body.position + to_world(body.rotation, collider.position)
    turned, scale = composed(body.rotation, collider.rotation), collider.scale
    axes = Frame(turned.right * scale.x, turned.forward * scale.y, turned.up * scale.z)
    seen = Frame(
        to_local(box.axes, axes.right),
        to_local(box.axes, axes.forward),
        to_local(box.axes, axes.up),
    )
    shape_velocity = shape_velocity_at(body, collider, box.center) if collider.is_movable else ZERO
    shift = to_local(box.axes, shape_velocity) * (0.5 * dt)
    half = box.half + absolute(shift) + Vec3(collider.radius, 0.0, 0.0)
    seen_origin = to_local(box.axes, origin - box.center) + shift
    return _Placement(
        origin, axes, seen_origin, seen, half, box.convex_radius + collider.radius, shape_velocity
    )


@kernel
def _reaches(placement: _Placement, center: Vec3, half: Vec3) -> bool:
    """Whether a box in the region's frame meets the region."""
    gap = greater(absolute(center) - half - placement.half, ZERO)
    return (gap.x == 0.0) & (gap.y * gap.y + gap.z * gap.z <= placement.convex_radius**2)


@kernel
def _stored_box(collider: Collider, placement: _Placement) -> tuple[Vec3, Vec3]:
    """The center and half size of a box around the region, among the piece's stored points."""
    # Each stored axis has its own scale, so the inverse of the placement divides by its square.
    seen = placement.box_axes
    shrink = Vec3(1.0 / collider.scale.x**2, 1.0 / collider.scale.y**2, 1.0 / collider.scale.z**2)
    center = scaled(to_local(seen, -placement.box_origin), shrink)
    outer = placement.half + Vec3(0.0, placement.convex_radius, placement.convex_radius)
    return center, scaled(to_local(unsigned(seen), outer), shrink)


@shared_kernel
def load_batch(
    ground: Ground, batch: TriangleBatch, colliders: Any, triangles: Any, count: int, box: QueryBox
) -> None:
    """Fills `facets` with those of some known, static triangles that are in a region."""
    batch.count, batch.next_node, entry = 0, END, 0
    while entry < count:
        collider_index = int(colliders[entry])
        collider = ground.colliders[collider_index]
        placement = _place(ground.bodies[collider.body], collider, box, 0.0)
        center, reach = _stored_box(collider, placement) if collider.kind == PLANE else (ZERO, ZERO)
        while entry < count and colliders[entry] == collider_index:
            _add(ground, batch, collider_index, int(triangles[entry]), placement, center, reach)
            entry += 1


@kernel
def _search_collider(
    ground: Ground, batch: TriangleBatch, collider_index: int, placement: _Placement
) -> None:
    """Adds a piece's triangles two at a time, and leaves `facets.cursor` at 0 if they all fit."""
    collider = ground.colliders[collider_index]
    center, reach = _stored_box(collider, placement)
    aabb_min, aabb_max = center - reach, center + reach
    place = max(batch.cursor, ROOT)
    while place != END and batch.count + LEAF_TRIANGLES <= BATCH_CAPACITY:
        if collider.kind == MESH:
            place = _next_leaf(ground, collider, placement, place, aabb_min, aabb_max)
            if place == END:
                break
            first = (place - collider.leaf_count) * LEAF_TRIANGLES
            count, place = min(LEAF_TRIANGLES, collider.triangle_count - first), skip_subtree(place)
        elif collider.kind == PLANE:
            first, count, place = 0, 1, END
        else:
            first, place = _next_cell(collider, place, aabb_min, aabb_max)
            count = 2
        for index in range(first, first + count):
            _add(ground, batch, collider_index, index, placement, center, reach)
    batch.cursor = place


@kernel
def _next_leaf(
    ground: Ground,
    collider: Collider,
    placement: _Placement,
    node: int,
    aabb_min: Vec3,
    aabb_max: Vec3,
) -> int:
    spread = unsigned(placement.box_axes)
    while node != END:
        place = collider.start + BOX_FLOATS * node
        node_min, node_max = (
            load_vector(ground.geometry, place),
            load_vector(ground.geometry, place + 3),
        )
        is_near = overlaps(node_min, node_max, aabb_min, aabb_max)
        if is_near and node >= collider.leaf_count >> 4:  # the finer test pays only on small boxes
            middle = to_world(placement.box_axes, (node_min + node_max) * 0.5)
            half = to_world(spread, (node_max - node_min) * 0.5)
            is_near = _reaches(placement, placement.box_origin + middle, half)
        if is_near and node >= collider.leaf_count:
            break
        node = 2 * node if is_near else skip_subtree(node)
    return node


@kernel
def _next_cell(collider: Collider, place: int, aabb_min: Vec3, aabb_max: Vec3) -> tuple[int, int]:
    """The first triangle of the grid's cell number `place` inside a box, and the next place."""
    left, right = (
        int(clamp(aabb_min.x, 0.0, collider.columns - 2)),
        int(clamp(aabb_max.x, 0.0, collider.columns - 2)),
    )
    near, far = (
        int(clamp(aabb_min.y, 0.0, collider.rows - 2)),
        int(clamp(aabb_max.y, 0.0, collider.rows - 2)),
    )
    row, column = divmod(place - ROOT, right - left + 1)
    is_last = near + row == far and left + column == right
    return 2 * ((near + row) * collider.columns + left + column), END if is_last else place + 1


@kernel
def _grid_point(ground: Ground, collider: Collider, column: int, row: int) -> Vec3:
    height = ground.geometry[collider.start + row * collider.columns + column]
    return Vec3(float(column), float(row), np.float64(height))


@kernel
def _corners(
    ground: Ground, collider: Collider, index: int, center: Vec3, reach: Vec3
) -> tuple[Vec3, Vec3, Vec3]:
    if collider.kind == MESH:
        place = collider.start + 2 * BOX_FLOATS * collider.leaf_count + TRIANGLE_FLOATS * index
        floats = ground.geometry
        return (
            load_vector(floats, place),
            load_vector(floats, place + 3),
            load_vector(floats, place + 6),
        )
    if collider.kind == PLANE:  # a triangle whose edges are far outside the region
        size, foot = 16.0 * norm(reach), Vec3(center.x, center.y, 0.0)
        return (
            foot + Vec3(-size, -size, 0.0),
            foot + Vec3(size, -size, 0.0),
            foot + Vec3(0.0, size, 0.0),
        )
    row, column = divmod(index >> 1, collider.columns)
    side = index & 1
    is_rising = int(
        collider.is_diamond and (row + column) & 1 == 0
    )  # which diagonal splits the cell
    return (
        _grid_point(ground, collider, column + 1 - is_rising, row),
        _grid_point(ground, collider, column + is_rising, row + 1),
        _grid_point(ground, collider, column + (side ^ is_rising), row + side),
    )


@kernel
def _add(
    ground: Ground,
    batch: TriangleBatch,
    collider_index: int,
    index: int,
    placement: _Placement,
    center: Vec3,
    reach: Vec3,
) -> None:
    collider, seen = ground.colliders[collider_index], placement.box_axes
    a, b, c = _corners(ground, collider, index, center, reach)
    seen_a, seen_b, seen_c = to_world(seen, a), to_world(seen, b), to_world(seen, c)
    aabb_min, aabb_max = (
        lesser(lesser(seen_a, seen_b), seen_c),
        greater(greater(seen_a, seen_b), seen_c),
    )
    if not _reaches(
        placement, placement.box_origin + (aabb_min + aabb_max) * 0.5, (aabb_max - aabb_min) * 0.5
    ):
        return
    triangle = batch.items[batch.count]
    triangle.a = placement.origin + to_world(placement.axes, a)
    triangle.b = placement.origin + to_world(placement.axes, b)
    triangle.c = placement.origin + to_world(placement.axes, c)
    across = cross(triangle.b - triangle.a, triangle.c - triangle.a)
    area = math.sqrt(dot(across, across))
    triangle.normal = across * (1.0 / area) if area > SLIVER_AREA else ZERO
    triangle.radius, triangle.shape_velocity = collider.radius, placement.shape_velocity
    triangle.body, triangle.mask = collider.body, ground.bodies[collider.body].mask
    batch.colliders[batch.count], batch.triangles[batch.count] = collider_index, index
    batch.count += area > SLIVER_AREA or collider.radius > 0.0
