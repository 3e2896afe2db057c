"""A track's belt between two hubs, and how far the ground pokes into it.

Seen along the axle the belt is a capsule around the line between the hubs, and ground that is
clipped to the track's width is a set of segments. Each feature is one such segment.
"""

import math
from typing import NamedTuple

from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import (
    TINY,
    Frame,
    Vec3,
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
from physics.ground.nearby import keep_facets, movable_speed
from physics.ground.probe import Feature, Probe
from physics.ground.touch import clipped, edge_count, highest
from physics.ground.tree import END, absolute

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


@kernel
def _span_frame(start: Vec3, end: Vec3, axle: Vec3) -> Frame:
    up = normalized(cross(axle, end - start))
    return Frame(axle, cross(up, axle), up)


@kernel
def cast_span(
    ground: Ground,
    neighborhood: Neighborhood,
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
    frame, travel, facets = _span_frame(start, end, axle), velocity * dt, probe.facets
    half = absolute(to_local(frame, travel)) * 0.5 + Vec3(half_width, 0.5 * norm(end - start), 0.0)
    region = Region((start + end + travel) * 0.5, frame, half, radius)
    is_static = movable_speed(ground, neighborhood, region, velocity) < 0.0
    is_kept = keep_facets(ground, neighborhood, facets, region, travel, dt, mask, is_static)
    probe.feature_count = probe.blocker_count = 0
    if not is_kept:
        begin_search(facets)
    while True:
        if not is_kept:
            next_batch(ground, neighborhood, facets, region, dt, mask)
        for index in range(facets.count):
            facet = facets.items[index]
            passing = (velocity - facet.drift) * dt
            belt = dot(frame.up, start) + min(dot(frame.up, passing), 0.0) - radius
            if highest(facet, frame.up) > belt + GRAZE * radius:
                _cut(probe, facet, start, end, frame, passing, radius, half_width)
        if facets.branch == END:
            break


@shared_kernel
def _cut(
    probe: Probe,
    facet: Facet,
    start: Vec3,
    end: Vec3,
    frame: Frame,
    travel: Vec3,
    radius: float,
    half_width: float,
) -> None:
    """Offers each side of the polygon that is left of a facet within the track's width."""
    a, b, c = facet.a, facet.b, facet.c
    opening = previous = a
    sides = 0
    # A round facet is as high beside its center line as the width lets it come.
    bound = half_width + facet.radius
    for _ in range(edge_count(facet)):
        first, last = clipped(dot(a - start, frame.right), dot(b - a, frame.right), half_width)
        if first > last and facet.radius > 0.0:
            first, last = clipped(dot(a - start, frame.right), dot(b - a, frame.right), bound)
        if first <= last:
            enter, leave = a + (b - a) * first, a + (b - a) * last
            if sides == 0:
                opening = enter
            elif enter != previous:
                _offer(
                    probe,
                    facet,
                    previous,
                    enter,
                    start,
                    end,
                    frame.right,
                    travel,
                    radius,
                    half_width,
                )
            _offer(probe, facet, enter, leave, start, end, frame.right, travel, radius, half_width)
            previous, sides = leave, sides + 1
        a, b, c = b, c, a
    if sides:
        _offer(probe, facet, previous, opening, start, end, frame.right, travel, radius, half_width)


@shared_kernel
def _offer(
    probe: Probe,
    facet: Facet,
    a: Vec3,
    b: Vec3,
    start: Vec3,
    end: Vec3,
    axle: Vec3,
    travel: Vec3,
    radius: float,
    half_width: float,
) -> None:
    """Keeps a segment if it is among the deepest. A feature's `until` holds its depth."""
    beside = max(min(abs(dot(a - start, axle)), abs(dot(b - start, axle))) - half_width, 0.0)
    rounding = math.sqrt(max(facet.radius**2 - beside * beside, 0.0))
    touch = _poke(a, b, rounding, start, end, axle, radius)
    later = _poke(a, b, rounding, start + travel, end + travel, axle, radius)
    if later.depth > touch.depth:
        touch = later
    if touch.depth <= 0.0:
        return
    place, shallowest = probe.feature_count, touch.depth
    for index in range(probe.feature_count):
        known = probe.features[index]
        apart = touch.point - known.facet.c
        apart -= axle * dot(apart, axle)
        is_same = norm(apart) < APART * radius
        # A seam lies in the surface that a deeper contact is on.
        is_seam = (
            abs(dot(apart, known.facet.normal)) < GRAZE * radius
            and dot(touch.normal, known.facet.normal) < 0.999
        )
        if (is_same or is_seam) and touch.depth <= known.until:
            return
        if is_same or (
            dot(touch.normal, known.facet.normal) < 0.999
            and abs(dot(apart, touch.normal)) < GRAZE * radius
            and touch.depth > known.until
        ):
            place = index
            break
        if probe.feature_count == SPAN_FEATURES and known.until < shallowest:
            place, shallowest = index, known.until
    if place < SPAN_FEATURES:
        probe.feature_count = max(probe.feature_count, place + 1)
        feature = probe.features[place]
        feature.body, feature.until = facet.body, touch.depth
        kept = feature.facet
        kept.a, kept.b, kept.c, kept.normal = a, b, touch.point, touch.normal
        kept.radius, kept.drift = rounding, facet.drift


@kernel
def measure_span(
    feature: Feature, start: Vec3, end: Vec3, axle: Vec3, radius: float, elapsed: float
) -> SpanTouch:
    """How far a feature pokes into the belt, `elapsed` seconds into the tick."""
    facet = feature.facet
    shift = facet.drift * elapsed
    return _poke(facet.a + shift, facet.b + shift, facet.radius, start, end, axle, radius)


@shared_kernel
def _poke(
    a: Vec3, b: Vec3, rounding: float, start: Vec3, end: Vec3, axle: Vec3, radius: float
) -> SpanTouch:
    """Two segments are nearest at an end of one of them, so four points are tried."""
    frame = _span_frame(start, end, axle)
    span = dot(end - start, frame.forward)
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
