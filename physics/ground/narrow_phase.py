"""One step of a cast: each facet near the wheel is ridden on, blocks it, or does not matter."""

import math

from physics.core.kernel import kernel
from physics.core.vectors import Vec3, dot
from physics.ground.result import CastResult, ContactPoint
from physics.ground.shape_cast import (
    MIN_RIDE_COSINE,
    SMOOTH_COSINE,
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
from physics.ground.step import (
    CAST_MARGIN,
    EDGE_BIAS,
    HEIGHT_TOLERANCE,
    STEP_UP_HEIGHT,
    TINY_LENGTH,
    Step,
    travel_over,
)
from physics.ground.triangles import Triangle

DISTINCT = 0.999
"""The cosine under which two touches are two contacts. Else a wheel at rest would rock on them."""


@kernel
def begin_step(result: CastResult, step: Step, reach: float, normal: Vec3) -> None:
    """Starts from the facet that was ridden last, whose plane rules out most others.

    Until something is found, the plane with this normal that is touched at `reach` does so.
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
    """With its point taken from the top of the strut, so that moving bodies can be compared."""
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
    """How far a facet keeps from a point along an axis, either way."""
    a, b, c = (
        dot(triangle.a - point, axis),
        dot(triangle.b - point, axis),
        dot(triangle.c - point, axis),
    )
    return max(min(a, b, c), -max(a, b, c)) - triangle.radius


@kernel
def collide_triangle(result: CastResult, triangle: Triangle, step: Step) -> None:
    best, tire_radius = result.best, step.tire_radius
    cylinder = moved(step.cylinder, triangle.shape_velocity * -step.end_time)
    if _is_out_of_reach(result, triangle, step, cylinder):
        return
    normal = facing_normal(triangle, cylinder.up)
    soonest = -math.inf  # no part of the facet is touched before its plane
    if dot(normal, cylinder.up) >= MIN_RIDE_COSINE:
        soonest = plane_length(cylinder, normal, triangle.a + normal * triangle.radius)
    to_beat = best.length + (EDGE_BIAS * tire_radius if best.is_edge else 0.0)
    longest = to_beat + CAST_MARGIN * tire_radius
    if soonest > (to_beat - TINY_LENGTH if dot(normal, best.normal) > DISTINCT else longest):
        return

    shortest = -math.inf
    if cylinder.radius + cylinder.convex_radius == 0.0:  # a ray starts at the top of the strut
        shortest = -tire_radius - abs(dot(travel_over(triangle, step), cylinder.up))
    elif soonest < min(step.length, best.length) - STEP_UP_HEIGHT * tire_radius:
        shortest = sweep_obstacle(result, triangle, step, cylinder)
    if shortest < math.inf and triangle.mask & step.mask:
        hit = _cast_from_top(cylinder, triangle, longest)
        if shortest <= hit.length <= longest:
            _rank(result, triangle, hit, tire_radius)


@kernel
def _is_out_of_reach(
    result: CastResult, triangle: Triangle, step: Step, cylinder: RoundedCylinder
) -> bool:
    """Three cheap proofs that a facet is not met before the best contact so far."""
    best, tire_radius = result.best, step.tire_radius
    contact = cylinder.top + best.arm
    rise = triangle_support(triangle, best.normal) - dot(best.normal, contact)
    if best.is_edge:  # a face that is flush with an edge replaces it, so no proof may rule it out
        rise += 2.0 * HEIGHT_TOLERANCE * tire_radius
    if rise <= HEIGHT_TOLERANCE * tire_radius:
        return True  # it is under that contact's plane, which the whole tire is above
    result.is_rough |= abs(dot(triangle.normal, step.floor)) < SMOOTH_COSINE
    ahead = max(_distance_outside(triangle, contact, step.forward), 0.0)
    if rise < min(
        ahead * ahead * dot(best.normal, cylinder.up) / (4.0 * tire_radius),
        STEP_UP_HEIGHT * tire_radius,
    ):
        return True  # the tread curves away from that plane by twice as much
    beside = _distance_outside(triangle, cylinder.top - cylinder.up * step.length, cylinder.axle)
    slide = abs(dot(cylinder.up, cylinder.axle)) * (abs(best.length - step.length) + rise)
    slide += abs(dot(travel_over(triangle, step), cylinder.axle))
    return beside > cylinder.half_width + cylinder.convex_radius + CAST_MARGIN * tire_radius + slide


@kernel
def _rank(result: CastResult, triangle: Triangle, hit: CastHit, tire_radius: float) -> None:
    best, second = result.best, result.second
    bias = EDGE_BIAS * tire_radius * (int(hit.is_edge) - int(best.is_edge))
    is_sooner = not second.is_found or hit.length < second.length
    # Two facets tie on an edge that they share, and the one that is being ridden must keep it.
    if hit.length + bias < best.length - TINY_LENGTH:
        if best.is_found and _is_second(hit, _as_hit(best), tire_radius):
            result.second = best
        _store_hit(best, hit)
        best.triangle = triangle
    elif best.is_found and is_sooner and _is_second(_as_hit(best), hit, tire_radius):
        _store_hit(second, hit)
        second.triangle = triangle


@kernel
def _is_second(first: CastHit, other: CastHit, tire_radius: float) -> bool:
    """Whether the other touch is on a surface of its own, and not on a seam of the first's.

    A seam lies in the first touch's plane. A step or the far side of a V stands above it.
    """
    lag = other.length - first.length
    is_above = (
        dot(first.normal, other.point - first.point) > max(lag, 0.0) + EDGE_BIAS * tire_radius
    )
    return (
        is_above and lag < CAST_MARGIN * tire_radius and dot(first.normal, other.normal) < DISTINCT
    )


@kernel
def end_step(result: CastResult, step: Step) -> None:
    """Drops what looked like a second contact or a blocker only until the best touch was known."""
    if result.second.is_found:
        result.second.is_found = _is_second(
            _as_hit(result.best), _as_hit(result.second), step.tire_radius
        )
    drop_internal_edges(result, step)
