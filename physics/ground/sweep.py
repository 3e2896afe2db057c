"""Sweeps a whole tire at what its strut cannot ride, such as a wall or the side of a curb."""

import math
from typing import NamedTuple

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Struct
from physics.core.tolerances import EDGE_BISECTIONS, SWEEP_ITERATIONS, SWEEP_TOLERANCE, TINY
from physics.core.vectors import ZERO, Vec3, clamp, dot, norm, normalized
from physics.ground.shape_cast import (
    RoundedCylinder,
    edge_count,
    facing_normal,
    is_over_face,
    pressure_center,
    tire_support,
    triangle_support,
)
from physics.ground.triangles import Triangle


class Separation(NamedTuple):
    distance: float  # negative inside
    normal: Vec3  # toward the wheel
    point: Vec3


class SpeculativeContact(Struct):
    """A plane that the hub may approach but not cross, as of the start of the tick."""

    body = Integer()
    normal = Vector()
    offset = Number()
    shape_velocity = Vector()
    arm = Vector()  # from the hub to the contact
    point = Vector()  # on the ground, where the sweep found it
    top_point = Vector()  # tested against the ridden plane, to tell a wall from an internal edge
    is_confirmed = Flag()


@kernel
def separation_at(speculative: SpeculativeContact, hub: Vec3, elapsed: float) -> Separation:
    """The separation of a wheel from a speculative contact, `elapsed` seconds into the tick."""
    distance = (
        dot(speculative.normal, hub - speculative.shape_velocity * elapsed) - speculative.offset
    )
    return Separation(distance, speculative.normal, hub + speculative.arm)


@kernel
def sweep(
    cylinder: RoundedCylinder, triangle: Triangle, hub: Vec3, travel: Vec3
) -> tuple[float, Separation, bool]:
    """Sweeps a tire at a triangle. Returns the fraction of `travel`, separation, and if it hit.

    This is conservative advancement. Each iteration moves up to the separating plane, before which
    two convex shapes cannot touch:

        fraction += distance / (-normal · travel)
    """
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
    """The separation of a tire and a triangle along one axis, from their support functions."""
    return dot(normal, hub) - tire_support(cylinder, normal) - triangle_support(triangle, normal)


@kernel
def _separation(cylinder: RoundedCylinder, triangle: Triangle, hub: Vec3) -> Separation:
    """The axis of greatest separation, or least penetration, between a tire and a triangle.

    The candidates are the face's normal and the direction to the nearest point of each edge.
    """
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
    """A point's signed distance from the bare cylinder, and the normal toward the tire."""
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
    """The point of an edge that is nearest to the tire.

    The distance from a convex shape is convex along a line, so bisection on its slope finds it.
    """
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
    # Inside the tire the normal jumps at the rim, so blend both sides' to be normal to the edge.
    rise, fall = dot(before, edge) + TINY, TINY - dot(behind, edge)
    normal = before * fall + behind * rise if rise > TINY and behind != ZERO else before + behind
    normal = normalized(normal * (1.0 / (norm(normal) + TINY * TINY)))
    return Separation(distance, normal if normal != ZERO else cylinder.up, start + edge * fraction)
