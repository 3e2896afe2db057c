"""Blockers: what a wheel runs into and its strut cannot ride, such as a wall or a curb's side."""

import math
from typing import NamedTuple

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Struct
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Vec3, clamp, dot, norm, normalized
from physics.ground.shape_cast import (
    EDGE_BISECTIONS,
    RoundedCylinder,
    edge_count,
    facing_normal,
    is_over_face,
    pressure_center,
    tire_support,
    triangle_support,
)
from physics.ground.triangles import Triangle

SWEEP_ITERATIONS = 8
"""The most times that a sweep moves up to the nearest plane. Each about squares the error."""

SWEEP_TOLERANCE = 1e-3
"""Radii. A sweep that comes this close has hit."""


class Separation(NamedTuple):
    distance: float  # negative inside
    normal: Vec3  # toward the wheel
    point: Vec3


class SpeculativeContact(Struct):
    """The plane at which the hub stops, at the start of the tick."""

    body = Integer()
    normal = Vector()
    offset = Number()
    shape_velocity = Vector()
    arm = Vector()  # from the hub to the contact
    point = Vector()  # where it was met
    top_point = Vector()  # a point that shows whether it stands above the ground around it
    is_confirmed = Flag()


@kernel
def separation_at(speculative: SpeculativeContact, hub: Vec3, elapsed: float) -> Separation:
    """The gap between a wheel and a blocker, `elapsed` seconds into the tick."""
    distance = (
        dot(speculative.normal, hub - speculative.shape_velocity * elapsed) - speculative.offset
    )
    return Separation(distance, speculative.normal, hub + speculative.arm)


@kernel
def sweep(
    cylinder: RoundedCylinder, triangle: Triangle, hub: Vec3, travel: Vec3
) -> tuple[float, Separation, bool]:
    """Moves a wheel toward a facet. Gives the share of `travel` made, the gap, and if it hit."""
    fraction = 0.0
    gap = Separation(0.0, cylinder.up, hub)
    for advance in range(SWEEP_ITERATIONS):
        gap = _separation(cylinder, triangle, hub + travel * fraction)
        closing = -dot(gap.normal, travel)
        if gap.distance < SWEEP_TOLERANCE * (cylinder.radius + cylinder.convex_radius):
            break
        if gap.distance >= closing * (1.0 - fraction):
            return fraction, gap, False
        if advance < SWEEP_ITERATIONS - 1:
            fraction += gap.distance / closing
    return fraction, gap, True


@kernel
def separation_along(
    cylinder: RoundedCylinder, triangle: Triangle, hub: Vec3, normal: Vec3
) -> float:
    return dot(normal, hub) - tire_support(cylinder, normal) - triangle_support(triangle, normal)


@kernel
def _separation(cylinder: RoundedCylinder, triangle: Triangle, hub: Vec3) -> Separation:
    """The direction that parts a wheel and a facet most widely, or most cheaply if they overlap."""
    normal = facing_normal(triangle, hub - triangle.a)
    has_face = edge_count(triangle) > 1
    distance = separation_along(cylinder, triangle, hub, normal) if has_face else -math.inf
    face = normal
    point, nearest = hub, math.inf
    a, b, c = triangle.a - hub, triangle.b - hub, triangle.c - hub
    for _ in range(edge_count(triangle)):
        edge = _nearest_on_edge(cylinder, a, b - a)
        width = separation_along(cylinder, triangle, hub, edge.normal)
        if width > distance + TINY:
            distance, normal = width, edge.normal
        if edge.distance < nearest:
            point, nearest = hub + edge.point + edge.normal * triangle.radius, edge.distance
        a, b, c = b, c, a
    if has_face and normal == face:
        center = hub + pressure_center(cylinder, face)
        if is_over_face(triangle, center):
            point = center - face * distance
    return Separation(distance, normal, point)


@kernel
def _to_cylinder(cylinder: RoundedCylinder, point: Vec3) -> tuple[float, Vec3]:
    """A point's signed distance from the tire's core, and the way that the tire moves off it."""
    along = dot(point, cylinder.axle)
    spoke = point - cylinder.axle * along
    reach = norm(spoke)
    beside, beyond = abs(along) - cylinder.half_width, reach - cylinder.radius
    sideways, radial = cylinder.axle * -math.copysign(1.0, along), spoke * (-1.0 / (reach + TINY))
    if min(beside, beyond) > 0.0:
        distance = math.sqrt(beside * beside + beyond * beyond)
        return distance, (sideways * beside + radial * beyond) * (1.0 / distance)
    return (beside, sideways) if beside > beyond else (beyond, radial)


@kernel
def _nearest_on_edge(cylinder: RoundedCylinder, start: Vec3, edge: Vec3) -> Separation:
    """Distance from a convex body is convex along a line, so its slope can be bisected."""
    length = norm(edge) + TINY
    size = cylinder.radius + cylinder.half_width
    foot = clamp(-dot(start, edge) / (length * length), 0.0, 1.0)
    window = (2.0 * size + norm(start + edge * foot)) / length
    first, last = max(foot - window, 0.0), min(foot + window, 1.0)
    before = behind = ZERO
    distance, fraction = 0.0, foot
    for _ in range(EDGE_BISECTIONS):
        fraction = 0.5 * (first + last)
        distance, normal = _to_cylinder(cylinder, start + edge * fraction)
        if dot(normal, edge) > 0.0:
            first, before = fraction, normal
        else:
            last, behind = fraction, normal
    # Inside the tire the slope jumps at the rim. The normal is the blend square to the edge.
    rise, fall = dot(before, edge) + TINY, TINY - dot(behind, edge)
    normal = before * fall + behind * rise if rise > TINY and behind != ZERO else before + behind
    normal = normalized(normal * (1.0 / (norm(normal) + TINY * TINY)))
    return Separation(distance, normal if normal != ZERO else cylinder.up, start + edge * fraction)
