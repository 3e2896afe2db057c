"""Casts a span of track, the belt between two hubs, and finds how far the ground penetrates it.

Seen along the axle, a span is a capsule around the line between the hubs, and ground that is
clipped to the track's width is a set of segments. Each feature is one such segment, from `a` to `b`
of its triangle. The triangle's `c` and `normal` hold the deepest point and its normal.
"""

import math
from typing import NamedTuple

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import (
    MIN_SPAN_COSINE,
    MIN_SPAN_DEPTH,
    SMOOTH_COSINE,
    SPAN_CONTACT_SPACING,
    TINY,
)
from physics.core.vectors import (
    Frame,
    Vec3,
    absolute,
    clamp,
    cross,
    dot,
    norm,
    normalized,
    to_local,
    to_world,
)
from physics.ground.bvh import END
from physics.ground.layout import Ground
from physics.ground.result import CastResult, Feature
from physics.ground.shape_cast import clip_to_slab, edge_count, triangle_support
from physics.ground.triangle_cache import TriangleCache, cache_triangles, movable_speed
from physics.ground.triangles import CastFilter, QueryBox, Triangle, begin_search, next_batch

SPAN_FEATURES = 3


class SpanHit(NamedTuple):
    depth: float  # positive where the ground penetrates the belt
    fraction: float  # from 0 at the start to 1 at the end
    normal: Vec3  # out of the ground
    point: Vec3


class _Belt(NamedTuple):
    start: Vec3
    frame: Frame  # along the axle, along the span, and into the belt
    span: float
    radius: float


@kernel
def _belt(start: Vec3, end: Vec3, axle: Vec3, radius: float) -> _Belt:
    up = normalized(cross(axle, end - start))
    forward = cross(up, axle)
    return _Belt(start, Frame(axle, forward, up), dot(end - start, forward), radius)


@kernel
def cast_span(
    ground: Ground,
    cast_filter: CastFilter,
    cache: TriangleCache,
    result: CastResult,
    start: Vec3,
    end: Vec3,
    axle: Vec3,
    radius: float,
    half_width: float,
    velocity: Vec3,
    dt: float,
    mask: int,
) -> None:
    """Fills `result` with this tick's deepest features. `axle` points right, and `start` is aft."""
    belt, travel, batch = _belt(start, end, axle, radius), velocity * dt, result.batch
    up = belt.frame.up
    half = absolute(to_local(belt.frame, travel)) * 0.5 + Vec3(half_width, 0.5 * belt.span, 0.0)
    box = QueryBox((start + end + travel) * 0.5, belt.frame, half, radius)
    is_static = movable_speed(ground, cast_filter, box, velocity) < 0.0
    is_cached = cache_triangles(ground, cast_filter, cache, batch, box, travel, dt, mask, is_static)
    result.feature_count = result.speculative_count = 0
    if not is_cached:
        begin_search(batch)
    while True:
        if not is_cached:
            next_batch(ground, cast_filter, batch, box, dt, mask)
        for index in range(batch.count):
            triangle = batch.items[index]
            relative_travel = (velocity - triangle.shape_velocity) * dt
            rise = (
                triangle_support(triangle, up)
                - dot(up, start)
                - min(dot(up, relative_travel), 0.0)
                + radius
            )
            if rise > max(MIN_SPAN_DEPTH * radius, _shallowest(result)[1]):
                _clip_triangle(result, triangle, belt, half_width, relative_travel)
        if batch.next_node == END:
            break


@kernel
def _shallowest(result: CastResult) -> tuple[int, float]:
    """The slot that a new feature would take, and the depth that it has to beat."""
    if result.feature_count < SPAN_FEATURES:
        return result.feature_count, 0.0
    slot = 0
    for index in range(1, SPAN_FEATURES):
        if result.features[index].depth < result.features[slot].depth:
            slot = index
    return slot, result.features[slot].depth


@shared_kernel
def _clip_triangle(
    result: CastResult, triangle: Triangle, belt: _Belt, half_width: float, travel: Vec3
) -> None:
    """Clips a triangle to the track's width, and tests each side of the polygon that is left."""
    a, b, c = triangle.a, triangle.b, triangle.c
    opening = previous = a
    is_open = False
    for _ in range(edge_count(triangle)):
        side, change = dot(a - belt.start, belt.frame.right), dot(b - a, belt.frame.right)
        first, last = clip_to_slab(side, change, half_width)
        if first > last:  # a round triangle may reach in from outside
            first, last = clip_to_slab(side, change, half_width + triangle.radius)
        if first <= last:
            enter, leave = a + (b - a) * first, a + (b - a) * last
            if not is_open:
                opening = enter
            elif first > 0.0:
                _keep_if_deep(result, triangle, belt, half_width, travel, previous, enter)
            _keep_if_deep(result, triangle, belt, half_width, travel, enter, leave)
            previous, is_open = leave, True
        a, b, c = b, c, a
    if is_open:
        _keep_if_deep(result, triangle, belt, half_width, travel, previous, opening)


@shared_kernel
def _keep_if_deep(
    result: CastResult,
    triangle: Triangle,
    belt: _Belt,
    half_width: float,
    travel: Vec3,
    a: Vec3,
    b: Vec3,
) -> None:
    """Keeps a segment if it is among the deepest, at the start of the tick or at its end."""
    axle = belt.frame.right
    beside = min(abs(dot(a - belt.start, axle)), abs(dot(b - belt.start, axle))) - half_width
    convex_radius = math.sqrt(max(triangle.radius**2 - max(beside, 0.0) ** 2, 0.0))
    hit = _penetration(belt, a, b, convex_radius)
    later = _penetration(belt, a - travel, b - travel, convex_radius)
    if later.depth > hit.depth:
        hit = SpanHit(later.depth, later.fraction, later.normal, later.point + travel)
    slot, to_beat = _shallowest(result)
    for index in range(result.feature_count):
        if _is_one_contact(result.features[index], hit, belt):
            slot, to_beat = index, result.features[index].depth
            break
    if hit.depth > to_beat:
        result.feature_count = max(result.feature_count, slot + 1)
        feature = result.features[slot]
        feature.body, feature.depth = triangle.body, hit.depth
        kept = feature.triangle
        kept.a = a
        kept.b = b
        kept.radius = convex_radius
        kept.shape_velocity = triangle.shape_velocity
        kept.c, kept.normal = hit.point, hit.normal


@kernel
def _is_one_contact(known: Feature, hit: SpanHit, belt: _Belt) -> bool:
    """Whether two hits are in one place, or the shallower is a seam in the deeper one's surface."""
    apart = hit.point - known.triangle.c
    apart -= belt.frame.right * dot(apart, belt.frame.right)
    surface = hit.normal if hit.depth > known.depth else known.triangle.normal
    is_seam = abs(dot(apart, surface)) < MIN_SPAN_DEPTH * belt.radius
    is_seam &= dot(hit.normal, known.triangle.normal) < SMOOTH_COSINE
    return is_seam or norm(apart) < SPAN_CONTACT_SPACING * belt.radius


@kernel
def cast_span_feature(
    feature: Feature, start: Vec3, end: Vec3, axle: Vec3, radius: float, elapsed: float
) -> SpanHit:
    """How far a feature penetrates the belt, `elapsed` seconds into the tick."""
    triangle = feature.triangle
    shift = triangle.shape_velocity * elapsed
    return _penetration(
        _belt(start, end, axle, radius), triangle.a + shift, triangle.b + shift, triangle.radius
    )


@shared_kernel
def _penetration(belt: _Belt, a: Vec3, b: Vec3, convex_radius: float) -> SpanHit:
    """The depth of a segment in the span's capsule, seen along the axle.

        depth = radius + convex_radius - distance between the segments

    Two segments that do not cross are nearest at an end of one of them, so four points are tried.
    """
    start, frame, span, radius = belt
    origin, edge = to_local(frame, a - start), to_local(frame, b - a)
    rate = 1.0 / (edge.y * edge.y + edge.z * edge.z + TINY)
    foot = -(origin.y * edge.y + origin.z * edge.z) * rate
    nearest, fraction, normal, point = math.inf, 0.0, Vec3(0.0, 0.0, 1.0), origin
    for along in (0.0, 1.0, foot, foot + span * edge.y * rate):
        spot = origin + edge * clamp(along, 0.0, 1.0)
        under = clamp(spot.y, 0.0, span)
        away = Vec3(0.0, under - spot.y, -spot.z)
        distance = norm(away)
        if distance < nearest and away.z >= MIN_SPAN_COSINE * distance:
            nearest, fraction, normal = distance, under / (span + TINY), normalized(away)
            point = Vec3(0.0, spot.y, spot.z) + normal * convex_radius
    depth = radius + convex_radius - nearest
    return SpanHit(depth, fraction, to_world(frame, normal), start + to_world(frame, point))
