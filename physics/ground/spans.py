"""A track's belt between two hubs, and how far the ground pokes into it.

Seen along the axle the belt is a capsule around the line between the hubs, and ground that is
clipped to the track's width is a set of segments. Each feature is one such segment,
from `a` to `b` of its facet, whose `c` and `normal` say where it was deepest.
"""

import math
from typing import NamedTuple

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import TINY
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
from physics.ground.facets import Facet, Neighborhood, Region, begin_search, next_batch
from physics.ground.layout import Ground
from physics.ground.nearby import TriangleCache, keep_facets, movable_speed
from physics.ground.probe import Feature, Probe
from physics.ground.touch import ALIKE, clipped, edge_count, highest
from physics.ground.tree import END

SPAN_FEATURES = 3

GRAZE = 3e-3
"""Radii. Ground that rises less above the belt's line is carried by the road wheels alone."""

APART = 0.25
"""Radii. Nearer contacts are one."""

OVERHANG = -0.5
"""The least upward part of a contact's normal. What is higher on an end meets the hull instead."""


class SpanTouch(NamedTuple):
    depth: float  # positive where the ground pokes into the belt
    share: float  # from 0 at the start to 1 at the end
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
    neighborhood: Neighborhood,
    cache: TriangleCache,
    probe: Probe,
    start: Vec3,
    end: Vec3,
    axle: Vec3,
    radius: float,
    half_width: float,
    velocity: Vec3,
    dt: float,
    mask: int,
) -> None:
    """Leaves in `probe` the deepest features of this tick. `axle` points right, `start` is aft."""
    belt, travel, facets = _belt(start, end, axle, radius), velocity * dt, probe.facets
    up = belt.frame.up
    half = absolute(to_local(belt.frame, travel)) * 0.5 + Vec3(half_width, 0.5 * belt.span, 0.0)
    region = Region((start + end + travel) * 0.5, belt.frame, half, radius)
    is_static = movable_speed(ground, neighborhood, region, velocity) < 0.0
    is_kept = keep_facets(ground, neighborhood, cache, facets, region, travel, dt, mask, is_static)
    probe.feature_count = probe.blocker_count = 0
    if not is_kept:
        begin_search(facets)
    while True:
        if not is_kept:
            next_batch(ground, neighborhood, facets, region, dt, mask)
        for index in range(facets.count):
            facet = facets.items[index]
            passing = (velocity - facet.drift) * dt
            rise = highest(facet, up) - dot(up, start) - min(dot(up, passing), 0.0) + radius
            if rise > max(GRAZE * radius, _shallowest(probe)[1]):
                _cut(probe, facet, belt, half_width, passing)
        if facets.branch == END:
            break


@kernel
def _shallowest(probe: Probe) -> tuple[int, float]:
    """The place that a new feature would take, and the depth that it has to beat."""
    if probe.feature_count < SPAN_FEATURES:
        return probe.feature_count, 0.0
    place = 0
    for index in range(1, SPAN_FEATURES):
        if probe.features[index].depth < probe.features[place].depth:
            place = index
    return place, probe.features[place].depth


@shared_kernel
def _cut(probe: Probe, facet: Facet, belt: _Belt, half_width: float, travel: Vec3) -> None:
    """Offers each side of the polygon that is left of a facet within the track's width."""
    a, b, c = facet.a, facet.b, facet.c
    opening = previous = a
    is_open = False
    for _ in range(edge_count(facet)):
        side, change = dot(a - belt.start, belt.frame.right), dot(b - a, belt.frame.right)
        first, last = clipped(side, change, half_width)
        if first > last:  # a round facet may reach in from outside
            first, last = clipped(side, change, half_width + facet.radius)
        if first <= last:
            enter, leave = a + (b - a) * first, a + (b - a) * last
            if not is_open:
                opening = enter
            elif first > 0.0:
                _offer(probe, facet, belt, half_width, travel, previous, enter)
            _offer(probe, facet, belt, half_width, travel, enter, leave)
            previous, is_open = leave, True
        a, b, c = b, c, a
    if is_open:
        _offer(probe, facet, belt, half_width, travel, previous, opening)


@shared_kernel
def _offer(
    probe: Probe, facet: Facet, belt: _Belt, half_width: float, travel: Vec3, a: Vec3, b: Vec3
) -> None:
    """Keeps a segment if it is among the deepest, at the start of the tick or at its end."""
    axle = belt.frame.right
    beside = min(abs(dot(a - belt.start, axle)), abs(dot(b - belt.start, axle))) - half_width
    rounding = math.sqrt(max(facet.radius**2 - max(beside, 0.0) ** 2, 0.0))
    touch, later = _poke(belt, a, b, rounding), _poke(belt, a - travel, b - travel, rounding)
    if later.depth > touch.depth:
        touch = SpanTouch(later.depth, later.share, later.normal, later.point + travel)
    place, to_beat = _shallowest(probe)
    for index in range(probe.feature_count):
        if _is_one_contact(probe.features[index], touch, belt):
            place, to_beat = index, probe.features[index].depth
            break
    if touch.depth > to_beat:
        probe.feature_count = max(probe.feature_count, place + 1)
        feature = probe.features[place]
        feature.body, feature.depth = facet.body, touch.depth
        kept = feature.facet
        kept.a, kept.b, kept.radius, kept.drift = a, b, rounding, facet.drift
        kept.c, kept.normal = touch.point, touch.normal


@kernel
def _is_one_contact(known: Feature, touch: SpanTouch, belt: _Belt) -> bool:
    """Whether two touches are in one place, or the shallower is a seam in the deeper's surface."""
    apart = touch.point - known.facet.c
    apart -= belt.frame.right * dot(apart, belt.frame.right)
    surface = touch.normal if touch.depth > known.depth else known.facet.normal
    is_seam = abs(dot(apart, surface)) < GRAZE * belt.radius
    is_seam &= dot(touch.normal, known.facet.normal) < ALIKE
    return is_seam or norm(apart) < APART * belt.radius


@kernel
def measure_span(
    feature: Feature, start: Vec3, end: Vec3, axle: Vec3, radius: float, elapsed: float
) -> SpanTouch:
    """How far a feature pokes into the belt, `elapsed` seconds into the tick."""
    facet = feature.facet
    shift = facet.drift * elapsed
    return _poke(_belt(start, end, axle, radius), facet.a + shift, facet.b + shift, facet.radius)


@shared_kernel
def _poke(belt: _Belt, a: Vec3, b: Vec3, rounding: float) -> SpanTouch:
    """Two segments are nearest at an end of one of them, so four points are tried."""
    start, frame, span, radius = belt
    origin, edge = to_local(frame, a - start), to_local(frame, b - a)
    rate = 1.0 / (edge.y * edge.y + edge.z * edge.z + TINY)
    foot = -(origin.y * edge.y + origin.z * edge.z) * rate
    nearest, share, normal, point = math.inf, 0.0, Vec3(0.0, 0.0, 1.0), origin
    for along in (0.0, 1.0, foot, foot + span * edge.y * rate):
        spot = origin + edge * clamp(along, 0.0, 1.0)
        under = clamp(spot.y, 0.0, span)
        away = Vec3(0.0, under - spot.y, -spot.z)
        distance = norm(away)
        if distance < nearest and away.z >= OVERHANG * distance:
            nearest, share, normal = distance, under / (span + TINY), normalized(away)
            point = Vec3(0.0, spot.y, spot.z) + normal * rounding
    depth = radius + rounding - nearest
    return SpanTouch(depth, share, to_world(frame, normal), start + to_world(frame, point))
