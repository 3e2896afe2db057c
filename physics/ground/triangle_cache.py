"""Finds the movable ground near a vehicle, and caches the static triangles near each wheel."""

import numpy as np

from physics.core.fields import Array, Integer, Rotation, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Vec3, absolute, norm, to_local, to_world, unsigned
from physics.ground.bvh import END, ROOT, overlaps, skip_subtree
from physics.ground.layout import Ground
from physics.ground.stored_triangles import prefetch_triangle
from physics.ground.triangles import (
    BATCH_CAPACITY,
    CastFilter,
    QueryBox,
    TriangleBatch,
    begin_search,
    is_visible,
    load_batch,
    next_batch,
    outer_half,
    room_around,
    shape_velocity_at,
)

CACHE_TICKS = 24.0
"""Ticks of travel that a wheel's triangles are cached for, and the wait after an overflow."""

CACHE_AHEAD = 2.0
"""Radii. The farthest that triangles are cached ahead of a wheel, or twice that for a few."""

CACHE_MARGIN = 0.2
"""Radii. Room on all sides, for steering and body motion."""


class TriangleCache(Struct):
    """All the static triangles in a box, so that a wheel inside it need not search the BVH."""

    count = Integer()
    generation = Integer()  # of the ground; 0 if the cache is empty
    filter_hash = Integer()  # of the filter and mask that it was filled with
    retry_ticks = Integer()  # ticks before a box that overflowed is tried again
    center = Vector()
    axes = Rotation()
    half = Vector()
    colliders = Array(np.int32, BATCH_CAPACITY)
    triangles = Array(np.int32, BATCH_CAPACITY)


@kernel
def prepare_filter(cast_filter: CastFilter, collision_group: int) -> None:
    """Sets up a vehicle's filter, which has its ignored bodies already."""
    filter_hash = collision_group
    for index in range(cast_filter.ignored_count):
        filter_hash = (filter_hash * 8191 + cast_filter.ignored[index]) & 0x3FFFFFFF
    # The low 32 bits are left for the masks.
    cast_filter.collision_group = collision_group
    cast_filter.filter_hash, cast_filter.has_movable = filter_hash << 32, False


@kernel
def look_for_movable(
    ground: Ground, cast_filter: CastFilter, aabb_min: Vec3, aabb_max: Vec3
) -> None:
    """In an AABB around all that the wheels can reach. Without it, casts see only static ground."""
    cast_filter.has_movable = _fastest_movable(ground, cast_filter, aabb_min, aabb_max, ZERO) >= 0.0


@kernel
def _fastest_movable(
    ground: Ground, cast_filter: CastFilter, aabb_min: Vec3, aabb_max: Vec3, velocity: Vec3
) -> float:
    """The top speed of any movable collider in an AABB, relative to `velocity`. -1 for none."""
    fastest = -1.0
    node = ROOT
    while node != END:
        bvh_node = ground.tree[node]
        if bvh_node.has_movable & overlaps(
            bvh_node.aabb_min, bvh_node.aabb_max, aabb_min, aabb_max
        ):
            if bvh_node.collider < 0:
                node *= 2
                continue
            collider = ground.colliders[bvh_node.collider]
            body = ground.bodies[collider.body]
            is_seen = collider.is_present and is_visible(body, cast_filter)
            if is_seen and overlaps(collider.aabb_min, collider.aabb_max, aabb_min, aabb_max):
                body.is_nearby = ground.status[0].has_near_bodies = True
                fastest = max(
                    fastest,
                    norm(shape_velocity_at(body, collider, (aabb_min + aabb_max) * 0.5) - velocity),
                )
        node = skip_subtree(node)
    return fastest


@shared_kernel
def movable_speed(ground: Ground, cast_filter: CastFilter, box: QueryBox, velocity: Vec3) -> float:
    """A wheel's speed relative to the movable ground in its box. -1 if all there is static."""
    if not cast_filter.has_movable:
        return -1.0
    reach = to_world(unsigned(box.axes), outer_half(box))
    aabb_min, aabb_max = box.center - reach, box.center + reach
    return _fastest_movable(ground, cast_filter, aabb_min, aabb_max, velocity)


@kernel
def cache_triangles(
    ground: Ground,
    cast_filter: CastFilter,
    cache: TriangleCache,
    batch: TriangleBatch,
    box: QueryBox,
    travel: Vec3,
    dt: float,
    mask: int,
    is_static: bool,
) -> bool:
    """Fills `batch` from the cache, which it refills if the query box has left it.

    Returns False if the triangles do not fit in one batch, and the caller must search in several.
    """
    generation, filter_hash = ground.status[0].generation, cast_filter.filter_hash ^ mask
    if is_static and cache.filter_hash == filter_hash and load_cached(ground, cache, batch, box):
        return True
    was_filled = cache.generation == generation
    batch.skips_movable, cache.generation = is_static, 0
    if cache.retry_ticks > 0:
        cache.retry_ticks -= 1
        return False
    wider = box
    if is_static:
        are_few = was_filled and cache.count <= BATCH_CAPACITY // 2
        distance = CACHE_AHEAD * box.convex_radius * (2.0 if are_few else 1.0)
        ahead = travel * (0.5 * min(CACHE_TICKS, distance / (norm(travel) + TINY)))
        around = CACHE_MARGIN * box.convex_radius
        half = outer_half(box) + absolute(to_local(box.axes, ahead))
        wider = QueryBox(box.center + ahead, box.axes, half + Vec3(around, around, around), 0.0)
    begin_search(batch)
    next_batch(ground, cast_filter, batch, wider, dt, mask)
    if batch.next_node != END:
        cache.retry_ticks = int(CACHE_TICKS)
        return False
    keep_batch(cache, batch, wider)
    cache.filter_hash, cache.generation = filter_hash, generation if is_static else 0
    if is_static:  # so that a cast gets the same triangles whenever the cache was filled
        load_batch(ground, batch, cache.colliders, cache.triangles, cache.count, box)
    return True


@kernel
def keep_batch(cache: TriangleCache, batch: TriangleBatch, box: QueryBox) -> None:
    cache.center, cache.axes, cache.half, cache.count = box.center, box.axes, box.half, batch.count
    for index in range(batch.count):
        cache.colliders[index] = batch.colliders[index]
        cache.triangles[index] = batch.triangles[index]


@kernel
def load_cached(ground: Ground, cache: TriangleCache, batch: TriangleBatch, box: QueryBox) -> bool:
    """Fills `batch` with the triangles in a query box, if the cache has them all."""
    is_valid: bool = cache.generation == ground.status[0].generation
    if is_valid and room_around(cache.center, cache.axes, cache.half, box) >= 0.0:
        load_batch(ground, batch, cache.colliders, cache.triangles, cache.count, box)
        return True
    return False


@kernel
def prefetch_cached(ground: Ground, cache: TriangleCache) -> None:
    for index in range(cache.count if cache.generation == ground.status[0].generation else 0):
        prefetch_triangle(ground, ground.colliders[cache.colliders[index]], cache.triangles[index])
