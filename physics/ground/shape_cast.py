"""Shape casts of a tire down its strut, against a plane or a triangle.

A face is solved in closed form with the tire's support function. An edge is a circle dropping onto
a line for a square tread, and a bisection for a round one.
"""

import math
from typing import NamedTuple

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import (
    CAMBER_ITERATIONS,
    EDGE_BISECTIONS,
    FACE_OVERLAP,
    FLAT_SIDEWALL_SINE,
    SMOOTH_COSINE,
    TINY,
)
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
from physics.ground.triangles import Triangle


class TireShape(NamedTuple):
    top: Vec3  # the hub at a suspension length of 0
    up: Vec3  # along the strut
    axle: Vec3
    radius: float
    half_width: float
    crown: float  # the radius of a round tread; 0 for a square one
    is_ray: bool


class CastHit(NamedTuple):
    length: float  # of the suspension; infinite for a miss
    normal: Vec3  # out of the ground
    point: Vec3
    is_edge: bool


class RoundedCylinder(NamedTuple):
    """Any tire, as a cylinder inflated by `convex_radius`. A ray is the point at its bottom."""

    top: Vec3
    up: Vec3
    axle: Vec3
    radius: float
    half_width: float
    convex_radius: float


@kernel
def miss() -> CastHit:
    return CastHit(math.inf, UP, ZERO, False)


@kernel
def cylinder_of(tire: TireShape) -> RoundedCylinder:
    if tire.is_ray:
        return RoundedCylinder(tire.top - tire.up * tire.radius, tire.up, tire.axle, 0.0, 0.0, 0.0)
    crown = min(tire.crown, tire.radius)
    half_width = max(tire.half_width - crown, 0.0)
    return RoundedCylinder(tire.top, tire.up, tire.axle, tire.radius - crown, half_width, crown)


@kernel
def moved(cylinder: RoundedCylinder, offset: Vec3) -> RoundedCylinder:
    top = cylinder.top + offset
    return RoundedCylinder(
        top,
        cylinder.up,
        cylinder.axle,
        cylinder.radius,
        cylinder.half_width,
        cylinder.convex_radius,
    )


@kernel
def wheel_frame(up: Vec3, axle: Vec3) -> Frame:
    forward = normalized(cross(up, axle))
    return Frame(axle, forward, cross(axle, forward))


@kernel
def tire_support(cylinder: RoundedCylinder, direction: Vec3) -> float:
    """The support function: how far the tire reaches from its hub along a unit `direction`.

    h(d) = radius · √(1 - (d · axle)²) + half_width · |d · axle| + convex_radius
    """
    tilt = dot(direction, cylinder.axle)
    upright = math.sqrt(max(1.0 - tilt * tilt, 0.0))
    return cylinder.radius * upright + cylinder.half_width * abs(tilt) + cylinder.convex_radius


@kernel
def lowest_point(cylinder: RoundedCylinder, normal: Vec3) -> Vec3:
    """From the hub to the tire's support point against a plane, up to a shift along the normal."""
    tilt = dot(normal, cylinder.axle)
    slide = cylinder.radius * tilt / math.sqrt(max(1.0 - tilt * tilt, TINY))
    return cylinder.axle * (slide - math.copysign(cylinder.half_width, tilt))


@kernel
def pressure_center(cylinder: RoundedCylinder, normal: Vec3) -> Vec3:
    """From the hub to the center of pressure on a plane.

    It lies along the normal from the hub while that is within the tread, and else on the shoulder.
    """
    tilt = dot(normal, cylinder.axle)
    slide = (
        cylinder.radius
        * tilt
        / math.sqrt(max(1.0 - tilt * tilt, FLAT_SIDEWALL_SINE * FLAT_SIDEWALL_SINE))
    )
    beyond = slide - clamp(slide, -cylinder.half_width, cylinder.half_width)
    return (cylinder.axle - normal * tilt) * beyond - normal * tire_support(cylinder, normal)


@kernel
def triangle_support(triangle: Triangle, direction: Vec3) -> float:
    """The support function: how far an inflated triangle reaches along a unit `direction`."""
    corners = max(
        dot(triangle.a, direction), dot(triangle.b, direction), dot(triangle.c, direction)
    )
    return corners + triangle.radius


@kernel
def facing_normal(triangle: Triangle, direction: Vec3) -> Vec3:
    """The normal of the side that faces a direction."""
    return triangle.normal * math.copysign(1.0, dot(triangle.normal, direction))


@kernel
def _is_inside_edge(start: Vec3, end: Vec3, normal: Vec3, point: Vec3) -> bool:
    edge = end - start
    area = dot(cross(edge, point - start), normal)
    return area * abs(area) >= -FACE_OVERLAP * FACE_OVERLAP * dot(edge, edge)


@kernel
def is_over_face(triangle: Triangle, point: Vec3) -> bool:
    """Whether a point lies over the face."""
    return (
        _is_inside_edge(triangle.a, triangle.b, triangle.normal, point)
        & _is_inside_edge(triangle.b, triangle.c, triangle.normal, point)
        & _is_inside_edge(triangle.c, triangle.a, triangle.normal, point)
    )


@kernel
def edge_count(triangle: Triangle) -> int:
    """3 for a face, and 1 for the segment of a capsule or a sphere."""
    return 3 if dot(triangle.normal, triangle.normal) > 0.0 else 1


@kernel
def plane_length(cylinder: RoundedCylinder, normal: Vec3, point: Vec3) -> float:
    """The suspension length at which the tire touches the plane through a point.

    length = (n · (top - point) - h(n)) / (n · up)        h is the support function
    """
    return (dot(normal, cylinder.top - point) - tire_support(cylinder, normal)) / dot(
        normal, cylinder.up
    )


@kernel
def cast_plane(cylinder: RoundedCylinder, normal: Vec3, point: Vec3) -> CastHit:
    length = plane_length(cylinder, normal, point)
    hub = cylinder.top - cylinder.up * length
    return CastHit(length, normal, hub + pressure_center(cylinder, normal), False)


@shared_kernel
def cast_triangle(
    cylinder: RoundedCylinder, triangle: Triangle, min_cosine: float, longest: float
) -> CastHit:
    """The hit on a triangle's face, or else on its edges.

    A hit whose normal has a cosine under `min_cosine` with the strut is a miss. Edge hits at a
    length beyond `longest` may be skipped.
    """
    normal = facing_normal(triangle, cylinder.up)
    if dot(normal, cylinder.up) >= min_cosine:
        hit = cast_plane(cylinder, normal, triangle.a + normal * triangle.radius)
        if is_over_face(
            triangle, cylinder.top - cylinder.up * hit.length + lowest_point(cylinder, normal)
        ):
            return hit
    if cylinder.radius + cylinder.convex_radius + triangle.radius == 0.0:
        return miss()
    hit = _cast_edges(cylinder, triangle, longest)
    if dot(hit.normal, cylinder.up) < min_cosine:
        return miss()
    is_sharp = triangle.radius <= cylinder.radius + cylinder.convex_radius
    is_edge = is_sharp and dot(hit.normal, normal) < SMOOTH_COSINE
    return CastHit(hit.length, hit.normal, hit.point, is_edge)


@kernel
def _cast_edges(cylinder: RoundedCylinder, triangle: Triangle, longest: float) -> CastHit:
    frame = wheel_frame(cylinder.up, cylinder.axle)
    upright = dot(cylinder.up, frame.up)
    camber = dot(cylinder.up, cylinder.axle) / upright
    convex_radius = cylinder.convex_radius + triangle.radius
    a, b = to_local(frame, triangle.a - cylinder.top), to_local(frame, triangle.b - cylinder.top)
    c = to_local(frame, triangle.c - cylinder.top)
    best = miss()
    for _ in range(edge_count(triangle)):
        hit = _cast_edge(
            cylinder, convex_radius, camber, a, b - a, min(best.length, longest * upright)
        )
        if hit.length < best.length:
            best = hit
        a, b, c = b, c, a
    normal = normalized(to_world(frame, best.normal))
    point = cylinder.top + to_world(frame, best.point) + normal * triangle.radius
    return CastHit(best.length / upright, normal, point, True)


@kernel
def clip_to_slab(start: float, change: float, bound: float) -> tuple[float, float]:
    """The fractions of an edge between which a coordinate is within ±`bound`."""
    rate = 1.0 / math.copysign(max(abs(change), TINY), change)
    middle, half = -start * rate, bound * abs(rate)
    return max(middle - half, 0.0), min(middle + half, 1.0)


@kernel
def _cast_edge(
    cylinder: RoundedCylinder,
    convex_radius: float,
    camber: float,
    start: Vec3,
    edge: Vec3,
    longest: float,
) -> CastHit:
    """Casts the tire down onto one edge, in the wheel's frame: X along the axle, and Z up.

    A cambered wheel moves along its axle by `camber` for each unit that it drops. The shear x' = x
    - camber · (z + depth) makes that drop vertical. It needs the contact's depth under the hub,
    which is found by Newton's method.
    """
    depth = cylinder.radius + convex_radius
    sheared = Vec3(edge.x - camber * edge.z, edge.y, edge.z)
    slack = abs(camber) * cylinder.radius
    fraction, normal, first, last = 0.0, UP, 0.0, 1.0
    for _ in range(CAMBER_ITERATIONS):
        origin = Vec3(start.x - camber * (start.z + depth), start.y, start.z)
        first, last = clip_to_slab(origin.x, sheared.x, cylinder.half_width + convex_radius + slack)
        near, far = clip_to_slab(origin.y, sheared.y, cylinder.radius + convex_radius)
        first, last = max(first, near), min(last, far)
        if first > last:
            return miss()
        # A square tread bounds the round one, and is exact on the flat part.
        fraction, normal = _hit_square_tread(
            cylinder.radius + convex_radius, origin, sheared, edge, first, last
        )
        if -normal.z - start.z - edge.z * fraction > longest:
            return miss()
        beside = abs(origin.x + sheared.x * fraction) - cylinder.half_width
        if convex_radius > 0.0 and beside > 0.0:
            fraction, normal = _hit_round_tread(
                cylinder, convex_radius, origin, sheared, edge, first, last
            )
        guess, depth = depth, _underside(cylinder, convex_radius, origin + sheared * fraction)[0]
        # Newton's step: the tire's surface slopes, so an error in the depth feeds back on itself.
        facing_strut = normal.z + camber * normal.x
        if facing_strut > 0.5 * normal.z > 0.0:
            depth += (guess - depth) * camber * normal.x / facing_strut
        error = abs(camber * (guess - depth))
        if error + slack < FACE_OVERLAP or error + beside < 0.0:
            break
        slack = 0.0
    drop = -depth - start.z - edge.z * fraction
    if convex_radius == 0.0:  # as on a face, the pressure centers under the hub and not on one rim
        foot = dot(Vec3(-camber * drop, 0.0, -drop) - start, edge) / (dot(edge, edge) + TINY)
        fraction = clamp(foot, first, last)
    return CastHit(drop, normal, start + edge * fraction, True) if depth > 0.0 else miss()


@kernel
def _hit_square_tread(
    radius: float, origin: Vec3, sheared: Vec3, edge: Vec3, first: float, last: float
) -> tuple[float, Vec3]:
    """The fraction along an edge, and the normal, where a square tread lands on it.

    Seen along the axle, a circle of radius R drops onto a line of direction e. They meet where the
    radius is perpendicular to the line, at y = R · e.z / |e| for an edge that runs forward. That
    point is then clamped to the part of the edge between the sidewalls.
    """
    run = math.copysign(max(abs(edge.y), TINY), edge.y)
    ideal = (
        radius * edge.z / math.sqrt(run * run + edge.z * edge.z)
        - origin.y * math.copysign(1.0, run)
    ) / abs(run)
    fraction = clamp(ideal, first, last)
    ahead = origin.y + edge.y * fraction
    normal = Vec3(0.0, -ahead, math.sqrt(max(radius * radius - ahead * ahead, 0.0)))
    crosses_rim = fraction != ideal and 0.0 < fraction < 1.0
    if crosses_rim and abs(edge.x) > TINY:
        normal = Vec3(-dot(normal, edge) / edge.x, normal.y, normal.z)
    return fraction, normal


@kernel
def _underside(cylinder: RoundedCylinder, convex_radius: float, point: Vec3) -> tuple[float, Vec3]:
    """How far the tire hangs below its hub over a point, and its inward normal there."""
    outside = point.x - clamp(point.x, -cylinder.half_width, cylinder.half_width)
    bulge = math.sqrt(max(convex_radius * convex_radius - outside * outside, 0.0))
    radius = cylinder.radius + bulge
    ahead = clamp(point.y, -radius, radius)
    depth = math.sqrt(max(radius * radius - ahead * ahead, 0.0))
    return depth, Vec3(-outside * radius, -ahead * bulge, depth * bulge)


@kernel
def _hit_round_tread(
    cylinder: RoundedCylinder,
    convex_radius: float,
    origin: Vec3,
    sheared: Vec3,
    edge: Vec3,
    first: float,
    last: float,
) -> tuple[float, Vec3]:
    """The same for a round tread. The tire is convex, so it bisects on the sign of n · edge."""
    fraction, normal = first, UP
    for _ in range(EDGE_BISECTIONS if dot(edge, edge) > 0.0 else 1):
        fraction = 0.5 * (first + last)
        normal = _underside(cylinder, convex_radius, origin + sheared * fraction)[1]
        if dot(normal, edge) > 0.0:
            first = fraction
        else:
            last = fraction
    return fraction, normal
