"""The pairs of features at which a convex part can meet a triangle, all in the body's frame.

Two polytopes touch vertex to face or edge to edge. Each such pair is followed along the body's
motion by conservative advancement, and gives the plane at which it will meet. So a hull that only
passes a corner closely is left alone, which the closest points at the start would not do.
"""

import math
from typing import NamedTuple

from physics.body.hull.parts import ConvexPart, edge_at, face_at, vertex_at
from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import (
    ADVANCEMENTS,
    CONTACT_MARGIN,
    SEAM_ANGLE,
    SEAM_WIDTH,
    TINY,
)
from physics.core.vectors import (
    ZERO,
    Vec3,
    absolute,
    clamp,
    cross,
    dot,
    greater,
    lesser,
    norm,
    normalized,
)
from physics.ground.bvh import overlaps
from physics.ground.nearest import between_segments
from physics.ground.shape_cast import facing_normal, is_over_face
from physics.ground.triangles import Triangle


class Sweep(NamedTuple):
    """The body's motion over the time that contacts are looked for."""

    travel: Vec3
    turn: Vec3
    swing: float  # the farthest that the turn moves any point of the hull


class Touch(NamedTuple):
    separation: float  # now; infinite if the two do not meet
    normal: Vec3  # toward the body
    hull_point: Vec3  # both on the polytopes, inside the radii
    ground_point: Vec3


MISS = Touch(math.inf, ZERO, ZERO, ZERO)


@kernel
def travel_of(sweep: Sweep, point: Vec3) -> Vec3:
    return sweep.travel + cross(sweep.turn, point)


@kernel
def margin_along(sweep: Sweep, normal: Vec3) -> float:
    """The widest gap that any point of the hull could close."""
    return CONTACT_MARGIN + max(-dot(sweep.travel, normal), 0.0) + sweep.swing


@shared_kernel
def lowest_along(part: ConvexPart, sweep: Sweep, normal: Vec3) -> float:
    """The least height along a normal that a part has at any time in the sweep."""
    # A point p rises by travel · n + (turn × p) · n, and the second term is p · (n × turn).
    rise, tilt, lowest = dot(sweep.travel, normal), cross(normal, sweep.turn), math.inf
    for index in range(part.vertex_count):
        vertex = vertex_at(part, index)
        lowest = min(lowest, dot(vertex, normal) + min(rise + dot(vertex, tilt), 0.0))
    return lowest - part.radius


@kernel
def vertex_on_face(part: ConvexPart, index: int, triangle: Triangle, sweep: Sweep) -> Touch:
    """The side of the triangle that counts is the one that the part's centroid is on."""
    vertex, normal = vertex_at(part, index), facing_normal(triangle, part.centroid - triangle.a)
    height = dot(vertex - triangle.a, normal)
    separation = height - part.radius - triangle.radius
    if separation > margin_along(sweep, normal):
        return MISS
    if height < 0.0:  # it counts only if it has come through this very triangle
        spoke = part.centroid - vertex
        meeting = vertex - spoke * (height / dot(spoke, normal))
    else:
        travel = travel_of(sweep, vertex)
        meeting = vertex + travel * clamp(separation / max(-dot(travel, normal), TINY), 0.0, 1.0)
    foot = meeting - normal * dot(meeting - triangle.a, normal)
    return Touch(separation, normal, vertex, foot) if is_over_face(triangle, foot) else MISS


@shared_kernel
def outermost_face(part: ConvexPart, point: Vec3) -> tuple[float, Vec3]:
    """The face that a point is furthest outside of, and how far."""
    height, outward = -math.inf, ZERO
    for index in range(part.face_count):
        normal, offset = face_at(part, index)
        if dot(point, normal) - offset > height:
            height, outward = dot(point, normal) - offset, normal
    return height, outward


@kernel
def corner_on_part(part: ConvexPart, corner: Vec3, radius: float, sweep: Sweep) -> Touch:
    """A corner of the ground against the part's faces. `radius` is that of both together."""
    travel, time = travel_of(sweep, corner), 0.0
    for _ in range(ADVANCEMENTS):
        point = corner - travel * time
        height, outward = outermost_face(part, point)
        gap, closing = height - radius, dot(travel, outward)
        if gap < CONTACT_MARGIN:
            foot = point - outward * height
            is_on_face = outermost_face(part, foot)[0] < SEAM_WIDTH
            return Touch(gap + closing * time, -outward, foot, corner) if is_on_face else MISS
        time += gap / max(closing, TINY)
        if time > 1.0:
            break
    return MISS


@kernel
def clip_edge(part: ConvexPart, start: Vec3, end: Vec3, radius: float, sweep: Sweep) -> bool:
    """Whether an edge of the ground passes through the part, grown by the radius and the sweep."""
    enter, leave = 0.0, 1.0
    for index in range(part.face_count):
        normal, offset = face_at(part, index)
        offset += radius + margin_along(sweep, -normal)
        first, second = dot(start, normal) - offset, dot(end, normal) - offset
        if first > 0.0 and second > 0.0:
            return False
        if first > 0.0:
            enter = max(enter, first / (first - second))
        elif second > 0.0:
            leave = min(leave, first / (first - second))
    return enter <= leave


@kernel
def edge_room(sweep: Sweep, radius: float) -> Vec3:
    """Two edges whose AABBs are further apart do not meet."""
    reach = radius + CONTACT_MARGIN + sweep.swing
    return absolute(sweep.travel) + Vec3(reach, reach, reach)


@kernel
def edge_on_edge(
    part: ConvexPart, index: int, start: Vec3, edge: Vec3, triangle: Triangle, sweep: Sweep
) -> Touch:
    """Their ends included, which is where the radii round them."""
    own_start, own_end = edge_at(part, index)
    own_edge, radius = own_end - own_start, part.radius + triangle.radius
    room = edge_room(sweep, radius)
    low, high = lesser(own_start, own_end) - room, greater(own_start, own_end) + room
    if not overlaps(low, high, lesser(start, start + edge), greater(start, start + edge)):
        return MISS
    time, travel = 0.0, ZERO
    for _ in range(ADVANCEMENTS):
        s, t = between_segments(own_start + travel * time, own_edge, start, edge)
        point, other = own_start + own_edge * s, start + edge * t
        apart = point + travel * time - other
        across = cross(own_edge, edge)
        do_cross = 0.0 < s < 1.0 and 0.0 < t < 1.0
        do_cross &= norm(across) > SEAM_ANGLE * norm(own_edge) * norm(edge)
        normal = normalized(apart)
        if do_cross and norm(apart) < 0.5 * abs(dot(part.centroid - point, normalized(across))):
            normal = normalized(across) * math.copysign(1.0, dot(part.centroid - point, across))
        gap = dot(apart, normal) - radius
        if gap < CONTACT_MARGIN:
            # Rounding that hardly stands out from the face beside it is left to that face.
            is_flush = radius * (1.0 - abs(dot(normal, triangle.normal))) < min(
                CONTACT_MARGIN, 0.1 * radius
            )
            is_flush &= not do_cross and not 0.0 < s < 1.0
            if is_flush or not _is_support(part, point, normal):
                return MISS
            return Touch(gap - dot(travel, normal) * time, normal, point, other)
        travel = travel_of(sweep, point)
        time += gap / max(-dot(travel, normal), TINY)
        if time > 1.0:
            break
    return MISS


@kernel
def _is_support(part: ConvexPart, point: Vec3, normal: Vec3) -> bool:
    """Whether all of the part lies on the normal's side of the point."""
    for index in range(part.vertex_count):
        spoke = vertex_at(part, index) - point
        if dot(spoke, normal) < -CONTACT_MARGIN - SEAM_ANGLE * norm(spoke):
            return False
    return normal != ZERO
