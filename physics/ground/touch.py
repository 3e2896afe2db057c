"""Where a tire, lowered along its strut, first touches a plane or a facet."""

import math
from typing import NamedTuple

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import TINY
from physics.core.vectors import (
    UP,
    ZERO,
    Frame,
    Vec3,
    clamp,
    cross,
    dot,
    normalized,
    to_local,
    to_world,
)
from physics.ground.facets import Facet

RIDEABLE = 0.25
"""The least cosine between a contact's normal and the strut. Steeper ground blocks the wheel."""

GLANCING = 1e-6
"""The least such cosine at which there is a touch at all."""

ALIKE = math.cos(math.radians(5.0))
"""Normals closer than this belong to one smooth surface."""

CRACK = 5e-5
"""m. Faces reach this far past their edges, so that rounding opens no crack between them."""

FLUSH = 0.05
"""The sine within which a sidewall lies flat on a wall, and its contact moves in from the rim."""

BISECTIONS = 16
"""Halvings that find the contact along an edge, to some 10 µm on a car's tire."""


class TireShape(NamedTuple):
    top: Vec3  # the hub at a suspension length of 0
    up: Vec3  # along the strut
    axle: Vec3
    radius: float
    half_width: float
    crown: float  # the radius of a round tread; 0 for a square one
    is_ray: bool


class Touch(NamedTuple):
    length: float  # of the suspension; infinite for a miss
    normal: Vec3  # out of the ground
    point: Vec3
    is_edge: bool


class Solid(NamedTuple):
    """Any tire as a cylinder inflated by `rounding`. A ray is the point at its far end."""

    top: Vec3
    up: Vec3
    axle: Vec3
    radius: float
    half_width: float
    rounding: float


@kernel
def miss() -> Touch:
    return Touch(math.inf, UP, ZERO, False)


@kernel
def solid_of(tire: TireShape) -> Solid:
    if tire.is_ray:
        return Solid(tire.top - tire.up * tire.radius, tire.up, tire.axle, 0.0, 0.0, 0.0)
    crown = min(tire.crown, tire.radius)
    half_width = max(tire.half_width - crown, 0.0)
    return Solid(tire.top, tire.up, tire.axle, tire.radius - crown, half_width, crown)


@kernel
def moved(solid: Solid, offset: Vec3) -> Solid:
    top = solid.top + offset
    return Solid(top, solid.up, solid.axle, solid.radius, solid.half_width, solid.rounding)


@kernel
def wheel_frame(up: Vec3, axle: Vec3) -> Frame:
    forward = normalized(cross(up, axle))
    return Frame(axle, forward, cross(axle, forward))


@kernel
def extent(solid: Solid, direction: Vec3) -> float:
    """How far the tire reaches from its hub in a direction."""
    tilt = dot(direction, solid.axle)
    upright = math.sqrt(max(1.0 - tilt * tilt, 0.0))
    return solid.radius * upright + solid.half_width * abs(tilt) + solid.rounding


@kernel
def lowest_point(solid: Solid, normal: Vec3) -> Vec3:
    """From the hub to the point that meets a plane first, give or take a step along its normal."""
    tilt = dot(normal, solid.axle)
    slide = solid.radius * tilt / math.sqrt(max(1.0 - tilt * tilt, TINY))
    return solid.axle * (slide - math.copysign(solid.half_width, tilt))


@kernel
def pressure_center(solid: Solid, normal: Vec3) -> Vec3:
    """From the hub to where a plane pushes: under the hub, as far as the tread reaches."""
    tilt = dot(normal, solid.axle)
    slide = solid.radius * tilt / math.sqrt(max(1.0 - tilt * tilt, FLUSH * FLUSH))
    beyond = slide - clamp(slide, -solid.half_width, solid.half_width)
    return (solid.axle - normal * tilt) * beyond - normal * extent(solid, normal)


@kernel
def highest(facet: Facet, direction: Vec3) -> float:
    corners = max(dot(facet.a, direction), dot(facet.b, direction), dot(facet.c, direction))
    return corners + facet.radius


@kernel
def facing(facet: Facet, direction: Vec3) -> Vec3:
    """The normal of the side that faces a direction."""
    return facet.normal * math.copysign(1.0, dot(facet.normal, direction))


@kernel
def _is_inside_edge(start: Vec3, end: Vec3, normal: Vec3, point: Vec3) -> bool:
    edge = end - start
    area = dot(cross(edge, point - start), normal)
    return area * abs(area) >= -CRACK * CRACK * dot(edge, edge)


@kernel
def covers(facet: Facet, point: Vec3) -> bool:
    """Whether a point lies over the face."""
    return (
        _is_inside_edge(facet.a, facet.b, facet.normal, point)
        & _is_inside_edge(facet.b, facet.c, facet.normal, point)
        & _is_inside_edge(facet.c, facet.a, facet.normal, point)
    )


@kernel
def edge_count(facet: Facet) -> int:
    return 3 if dot(facet.normal, facet.normal) > 0.0 else 1


@kernel
def plane_length(solid: Solid, normal: Vec3, point: Vec3) -> float:
    """The suspension length at which the tire touches the plane through a point."""
    return (dot(normal, solid.top - point) - extent(solid, normal)) / dot(normal, solid.up)


@kernel
def touch_plane(solid: Solid, normal: Vec3, point: Vec3) -> Touch:
    length = plane_length(solid, normal, point)
    hub = solid.top - solid.up * length
    return Touch(length, normal, hub + pressure_center(solid, normal), False)


@shared_kernel
def touch_facet(solid: Solid, facet: Facet, steepest: float, longest: float) -> Touch:
    """The touch on a facet's face, or else on its edges. A steeper contact than allowed misses.

    Edges that are touched beyond the `longest` length of interest may be passed over.
    """
    normal = facing(facet, solid.up)
    if dot(normal, solid.up) >= steepest:
        touch = touch_plane(solid, normal, facet.a + normal * facet.radius)
        if covers(facet, solid.top - solid.up * touch.length + lowest_point(solid, normal)):
            return touch
    if solid.radius + solid.rounding + facet.radius == 0.0:
        return miss()
    touch = _touch_edges(solid, facet, longest)
    if dot(touch.normal, solid.up) < steepest:
        return miss()
    is_sharp = facet.radius <= solid.radius + solid.rounding
    is_edge = is_sharp and dot(touch.normal, normal) < ALIKE
    return Touch(touch.length, touch.normal, touch.point, is_edge)


@kernel
def _touch_edges(solid: Solid, facet: Facet, longest: float) -> Touch:
    frame = wheel_frame(solid.up, solid.axle)
    upright = dot(solid.up, frame.up)
    camber = dot(solid.up, solid.axle) / upright
    rounding = solid.rounding + facet.radius
    a, b = to_local(frame, facet.a - solid.top), to_local(frame, facet.b - solid.top)
    c = to_local(frame, facet.c - solid.top)
    best = miss()
    for _ in range(edge_count(facet)):
        touch = _touch_edge(solid, rounding, camber, a, b - a, min(best.length, longest * upright))
        if touch.length < best.length:
            best = touch
        a, b, c = b, c, a
    normal = normalized(to_world(frame, best.normal))
    point = solid.top + to_world(frame, best.point) + normal * facet.radius
    return Touch(best.length / upright, normal, point, True)


@kernel
def clipped(start: float, change: float, bound: float) -> tuple[float, float]:
    """The shares of an edge between which a coordinate is within ±`bound`."""
    rate = 1.0 / math.copysign(max(abs(change), TINY), change)
    middle, half = -start * rate, bound * abs(rate)
    return max(middle - half, 0.0), min(middle + half, 1.0)


@kernel
def _touch_edge(
    solid: Solid, rounding: float, camber: float, start: Vec3, edge: Vec3, longest: float
) -> Touch:
    """The drop of the hub onto an edge, all in the wheel's frame.

    A cambered wheel moves along its axle as it drops, by `camber` for each unit. Shearing the edge
    undoes that, but needs the contact's depth under the hub, so a few rounds settle it.
    """
    depth = solid.radius + rounding
    sheared = Vec3(edge.x - camber * edge.z, edge.y, edge.z)
    slack = abs(camber) * solid.radius
    share, normal, first, last = 0.0, UP, 0.0, 1.0
    for _ in range(3):
        origin = Vec3(start.x - camber * (start.z + depth), start.y, start.z)
        first, last = clipped(origin.x, sheared.x, solid.half_width + rounding + slack)
        near, far = clipped(origin.y, sheared.y, solid.radius + rounding)
        first, last = max(first, near), min(last, far)
        if first > last:
            return miss()
        # The square tire around a round one touches no later, and just as soon on a flat tread.
        share, normal = _meet_square(solid.radius + rounding, origin, sheared, edge, first, last)
        if -normal.z - start.z - edge.z * share > longest:
            return miss()
        beside = abs(origin.x + sheared.x * share) - solid.half_width
        if rounding > 0.0 and beside > 0.0:
            share, normal = _meet_round(solid, rounding, origin, sheared, edge, first, last)
        guess, depth = depth, _underside(solid, rounding, origin + sheared * share)[0]
        # Newton's step: the tire's surface slopes, so an error in the depth feeds back on itself.
        facing_strut = normal.z + camber * normal.x
        if facing_strut > 0.5 * normal.z > 0.0:
            depth += (guess - depth) * camber * normal.x / facing_strut
        error = abs(camber * (guess - depth))
        if error + slack < CRACK or error + beside < 0.0:
            break
        slack = 0.0
    drop = -depth - start.z - edge.z * share
    if rounding == 0.0:  # as on a face, the pressure centers under the hub and not on one rim
        foot = dot(Vec3(-camber * drop, 0.0, -drop) - start, edge) / (dot(edge, edge) + TINY)
        share = clamp(foot, first, last)
    return Touch(drop, normal, start + edge * share, True) if depth > 0.0 else miss()


@kernel
def _meet_square(
    radius: float, origin: Vec3, sheared: Vec3, edge: Vec3, first: float, last: float
) -> tuple[float, Vec3]:
    """Seen along the axle, a circle drops on a line: they meet where the radius is square to it."""
    run = math.copysign(max(abs(edge.y), TINY), edge.y)
    ideal = (
        radius * edge.z / math.sqrt(run * run + edge.z * edge.z)
        - origin.y * math.copysign(1.0, run)
    ) / abs(run)
    share = clamp(ideal, first, last)
    ahead = origin.y + edge.y * share
    normal = Vec3(0.0, -ahead, math.sqrt(max(radius * radius - ahead * ahead, 0.0)))
    if share != ideal and 0.0 < share < 1.0 and abs(edge.x) > TINY:  # the edge crosses the rim
        normal = Vec3(-dot(normal, edge) / edge.x, normal.y, normal.z)
    return share, normal


@kernel
def _underside(solid: Solid, rounding: float, point: Vec3) -> tuple[float, Vec3]:
    """How far the tire hangs below its hub over a point, and its inward normal there."""
    outside = point.x - clamp(point.x, -solid.half_width, solid.half_width)
    bulge = math.sqrt(max(rounding * rounding - outside * outside, 0.0))
    radius = solid.radius + bulge
    ahead = clamp(point.y, -radius, radius)
    depth = math.sqrt(max(radius * radius - ahead * ahead, 0.0))
    return depth, Vec3(-outside * radius, -ahead * bulge, depth * bulge)


@kernel
def _meet_round(
    solid: Solid,
    rounding: float,
    origin: Vec3,
    sheared: Vec3,
    edge: Vec3,
    first: float,
    last: float,
) -> tuple[float, Vec3]:
    """The tire is convex, so its normal tells which way along the edge the contact lies."""
    share, normal = first, UP
    for _ in range(BISECTIONS if dot(edge, edge) > 0.0 else 1):
        share = 0.5 * (first + last)
        normal = _underside(solid, rounding, origin + sheared * share)[1]
        if dot(normal, edge) > 0.0:
            first = share
        else:
            last = share
    return share, normal
