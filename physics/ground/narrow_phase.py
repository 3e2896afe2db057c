"""The narrow phase of a cast step: each triangle is ridden, stops the wheel, or is culled."""

import math

from physics.core.kernel import kernel
from physics.core.tolerances import (
    CAST_MARGIN,
    EDGE_BIAS,
    HEIGHT_TOLERANCE,
    MIN_RIDE_COSINE,
    SAME_NORMAL,
    SMOOTH_COSINE,
    STEP_UP_HEIGHT,
    TINY_LENGTH,
)
from physics.core.vectors import Vec3, dot
from physics.ground.result import CastResult, ContactPoint
from physics.ground.shape_cast import (
    CastHit,
    RoundedCylinder,
    cast_triangle,
    facing_normal,
    moved,
    plane_length,
    tire_support,
    triangle_support,
)
from physics.ground.speculative import drop_internal_edges, sweep_obstacle
from physics.ground.step import Step, travel_over
from physics.ground.triangles import Triangle


@kernel
def begin_step(result: CastResult, step: Step, reach: float, normal: Vec3) -> None:
    """Warm-starts a step with the last contact's triangle, whose plane culls most others.

    Until there is a hit, they are culled by the plane with this `normal` at a length of `reach`.
    """
    best, was_found = result.best, result.best.is_found
    best.length, best.normal = reach, normal
    best.arm = -(step.cylinder.up * reach + normal * tire_support(step.cylinder, normal))
    best.is_found = best.is_edge = result.second.is_found = result.is_rough = False
    if was_found:
        hit = _cast_from_top(
            moved(step.cylinder, best.triangle.shape_velocity * -step.end_time),
            best.triangle,
            reach,
        )
        if hit.length < reach:
            _store_hit(best, hit)


@kernel
def _cast_from_top(cylinder: RoundedCylinder, triangle: Triangle, longest: float) -> CastHit:
    """A hit whose point is relative to the top of the strut, so that moving bodies compare."""
    hit = cast_triangle(cylinder, triangle, MIN_RIDE_COSINE, longest)
    return CastHit(hit.length, hit.normal, hit.point - cylinder.top, hit.is_edge)


@kernel
def _store_hit(contact: ContactPoint, hit: CastHit) -> None:
    contact.length, contact.normal, contact.arm, contact.is_edge = hit
    contact.is_found = True


@kernel
def _as_hit(contact: ContactPoint) -> CastHit:
    return CastHit(contact.length, contact.normal, contact.arm, contact.is_edge)


@kernel
def _distance_outside(triangle: Triangle, point: Vec3, axis: Vec3) -> float:
    """The separation of a triangle from a point along an axis. Negative if it spans the point."""
    a = dot(triangle.a - point, axis)
    b = dot(triangle.b - point, axis)
    c = dot(triangle.c - point, axis)
    return max(min(a, b, c), -max(a, b, c)) - triangle.radius


@kernel
def collide_triangle(result: CastResult, triangle: Triangle, step: Step) -> None:
    """Tests one triangle: it may become the best contact, the second, or a speculative one."""
    best, tire_radius = result.best, step.tire_radius
    cylinder = moved(step.cylinder, triangle.shape_velocity * -step.end_time)
    if _is_out_of_reach(result, triangle, step, cylinder):
        return
    normal = facing_normal(triangle, cylinder.up)
    plane_hit = -math.inf  # no part of a triangle is hit before its plane
    if dot(normal, cylinder.up) >= MIN_RIDE_COSINE:
        plane_hit = plane_length(cylinder, normal, triangle.a + normal * triangle.radius)
    to_beat = best.length + (EDGE_BIAS * tire_radius if best.is_edge else 0.0)
    longest = to_beat + CAST_MARGIN * tire_radius
    if plane_hit > (to_beat - TINY_LENGTH if dot(normal, best.normal) > SAME_NORMAL else longest):
        return

    shortest = -math.inf
    if cylinder.radius + cylinder.convex_radius == 0.0:  # a ray starts at the top of the strut
        shortest = -tire_radius - abs(dot(travel_over(triangle, step), cylinder.up))
    elif plane_hit < min(step.length, best.length) - STEP_UP_HEIGHT * tire_radius:
        shortest = sweep_obstacle(result, triangle, step, cylinder)
    if shortest < math.inf and triangle.mask & step.mask:
        hit = _cast_from_top(cylinder, triangle, longest)
        if shortest <= hit.length <= longest:
            _rank(result, triangle, hit, tire_radius)


@kernel
def _is_out_of_reach(
    result: CastResult, triangle: Triangle, step: Step, cylinder: RoundedCylinder
) -> bool:
    """Whether one of three cheap tests proves that a triangle is not hit before the best contact.

    The triangle is under the contact's plane, or under the curve of the tread, or beside the tire.
    At a distance d from the contact, a tread of radius R is at least d² / 2R above that plane. The
    test uses half of this.
    """
    best, tire_radius = result.best, step.tire_radius
    contact = cylinder.top + best.arm
    rise = triangle_support(triangle, best.normal) - dot(best.normal, contact)
    if best.is_edge:  # a face replaces an edge that it is flush with, so do not cull it
        rise += 2.0 * HEIGHT_TOLERANCE * tire_radius
    if rise <= HEIGHT_TOLERANCE * tire_radius:
        return True  # under the contact's plane
    ahead = max(_distance_outside(triangle, contact, step.forward), 0.0)
    curve = ahead * ahead * dot(best.normal, cylinder.up) / (4.0 * tire_radius)
    is_under_tread = rise < min(curve, STEP_UP_HEIGHT * tire_radius)
    is_behind = dot(triangle.a - contact, step.forward) * dot(step.velocity, step.forward) < 0.0
    is_tilted = abs(dot(triangle.normal, step.floor)) < SMOOTH_COSINE
    result.is_rough |= is_tilted and not (is_under_tread and is_behind)
    if is_under_tread:
        return True
    beside = _distance_outside(triangle, cylinder.top - cylinder.up * step.length, cylinder.axle)
    slide = abs(dot(cylinder.up, cylinder.axle)) * (abs(best.length - step.length) + rise)
    slide += abs(dot(travel_over(triangle, step), cylinder.axle))
    return beside > cylinder.half_width + cylinder.convex_radius + CAST_MARGIN * tire_radius + slide


@kernel
def _rank(result: CastResult, triangle: Triangle, hit: CastHit, tire_radius: float) -> None:
    """Keeps a hit as the best or the second contact. A face wins over an edge by `EDGE_BIAS`."""
    best, second = result.best, result.second
    bias = EDGE_BIAS * tire_radius * (int(hit.is_edge) - int(best.is_edge))
    is_shorter = not second.is_found or hit.length < second.length
    # Two triangles tie on an edge that they share, and the one that is being ridden must keep it.
    if hit.length + bias < best.length - TINY_LENGTH:
        if best.is_found and _is_second(hit, _as_hit(best), tire_radius):
            result.second = best
        _store_hit(best, hit)
        best.triangle = triangle
    elif best.is_found and is_shorter and _is_second(_as_hit(best), hit, tire_radius):
        _store_hit(second, hit)
        second.triangle = triangle


@kernel
def _is_second(first: CastHit, other: CastHit, tire_radius: float) -> bool:
    """Whether the other hit is on a surface of its own, and not on an internal edge of the first's.

    An internal edge lies in the first hit's plane. A step or the far side of a V stands above it.
    """
    lag = other.length - first.length
    is_above = (
        dot(first.normal, other.point - first.point) > max(lag, 0.0) + EDGE_BIAS * tire_radius
    )
    return (
        is_above
        and lag < CAST_MARGIN * tire_radius
        and dot(first.normal, other.normal) < SAME_NORMAL
    )


@kernel
def end_step(result: CastResult, step: Step) -> None:
    """Checks the second contact and the speculative ones again, now that the best is final."""
    if result.second.is_found:
        result.second.is_found = _is_second(
            _as_hit(result.best), _as_hit(result.second), step.tire_radius
        )
    drop_internal_edges(result, step)
