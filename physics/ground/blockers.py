"""Blockers: what a wheel runs into and its strut cannot ride, such as a wall or a curb's side."""

import math
from typing import NamedTuple

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Struct
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Vec3, clamp, dot, norm, normalized
from physics.ground.facets import Facet
from physics.ground.touch import (
    BISECTIONS,
    Solid,
    covers,
    edge_count,
    extent,
    facing,
    highest,
    pressure_center,
)

ADVANCES = 8
"""The most times that a sweep moves up to the nearest plane. Each about squares the error."""

CONTACT = 1e-3
"""Radii. A sweep that comes this close has hit."""


class Gap(NamedTuple):
    distance: float  # negative inside
    normal: Vec3  # toward the wheel
    point: Vec3


class Blocker(Struct):
    """The plane at which the hub stops, at the start of the tick."""

    body = Integer()
    normal = Vector()
    offset = Number()
    drift = Vector()
    arm = Vector()  # from the hub to the contact
    point = Vector()  # where it was met
    crest = Vector()  # a point that shows whether it stands above the ground around it
    is_vetted = Flag()


@kernel
def clearance(blocker: Blocker, hub: Vec3, elapsed: float) -> Gap:
    """The gap between a wheel and a blocker, `elapsed` seconds into the tick."""
    distance = dot(blocker.normal, hub - blocker.drift * elapsed) - blocker.offset
    return Gap(distance, blocker.normal, hub + blocker.arm)


@kernel
def sweep(solid: Solid, facet: Facet, hub: Vec3, travel: Vec3) -> tuple[float, Gap, bool]:
    """Moves a wheel toward a facet. Gives the share of `travel` made, the gap, and if it hit."""
    share = 0.0
    gap = Gap(0.0, solid.up, hub)
    for advance in range(ADVANCES):
        gap = _separation(solid, facet, hub + travel * share)
        closing = -dot(gap.normal, travel)
        if gap.distance < CONTACT * (solid.radius + solid.rounding):
            break
        if gap.distance >= closing * (1.0 - share):
            return share, gap, False
        if advance < ADVANCES - 1:
            share += gap.distance / closing
    return share, gap, True


@kernel
def gap_along(solid: Solid, facet: Facet, hub: Vec3, normal: Vec3) -> float:
    return dot(normal, hub) - extent(solid, normal) - highest(facet, normal)


@kernel
def _separation(solid: Solid, facet: Facet, hub: Vec3) -> Gap:
    """The direction that parts a wheel and a facet most widely, or most cheaply if they overlap."""
    normal = facing(facet, hub - facet.a)
    has_face = edge_count(facet) > 1
    distance = gap_along(solid, facet, hub, normal) if has_face else -math.inf
    face = normal
    point, nearest = hub, math.inf
    a, b, c = facet.a - hub, facet.b - hub, facet.c - hub
    for _ in range(edge_count(facet)):
        edge = _nearest_on_edge(solid, a, b - a)
        width = gap_along(solid, facet, hub, edge.normal)
        if width > distance + TINY:
            distance, normal = width, edge.normal
        if edge.distance < nearest:
            point, nearest = hub + edge.point + edge.normal * facet.radius, edge.distance
        a, b, c = b, c, a
    if has_face and normal == face:
        center = hub + pressure_center(solid, face)
        if covers(facet, center):
            point = center - face * distance
    return Gap(distance, normal, point)


@kernel
def _to_cylinder(solid: Solid, point: Vec3) -> tuple[float, Vec3]:
    """A point's signed distance from the tire's core, and the way that the tire moves off it."""
    along = dot(point, solid.axle)
    spoke = point - solid.axle * along
    reach = norm(spoke)
    beside, beyond = abs(along) - solid.half_width, reach - solid.radius
    sideways, radial = solid.axle * -math.copysign(1.0, along), spoke * (-1.0 / (reach + TINY))
    if min(beside, beyond) > 0.0:
        distance = math.sqrt(beside * beside + beyond * beyond)
        return distance, (sideways * beside + radial * beyond) * (1.0 / distance)
    return (beside, sideways) if beside > beyond else (beyond, radial)


@kernel
def _nearest_on_edge(solid: Solid, start: Vec3, edge: Vec3) -> Gap:
    """Distance from a convex body is convex along a line, so its slope can be bisected."""
    length = norm(edge) + TINY
    size = solid.radius + solid.half_width
    foot = clamp(-dot(start, edge) / (length * length), 0.0, 1.0)
    window = (2.0 * size + norm(start + edge * foot)) / length
    first, last = max(foot - window, 0.0), min(foot + window, 1.0)
    before = behind = ZERO
    distance, share = 0.0, foot
    for _ in range(BISECTIONS):
        share = 0.5 * (first + last)
        distance, normal = _to_cylinder(solid, start + edge * share)
        if dot(normal, edge) > 0.0:
            first, before = share, normal
        else:
            last, behind = share, normal
    # Inside the tire the slope jumps at the rim. The normal is the blend square to the edge.
    rise, fall = dot(before, edge) + TINY, TINY - dot(behind, edge)
    normal = before * fall + behind * rise if rise > TINY and behind != ZERO else before + behind
    normal = normalized(normal * (1.0 / (norm(normal) + TINY * TINY)))
    return Gap(distance, normal if normal != ZERO else solid.up, start + edge * share)
