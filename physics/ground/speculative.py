"""Chooses which triangles beside or ahead of a wheel become speculative contacts."""

import math

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import (
    CAST_MARGIN,
    EDGE_BIAS,
    HEIGHT_TOLERANCE,
    MIN_HIT_COSINE,
    MIN_RIDE_COSINE,
    SAME_WALL,
    STEP_UP_HEIGHT,
    TINY_LENGTH,
)
from physics.core.vectors import Vec3, dot
from physics.ground.result import SPECULATIVE_CAPACITY, CastResult, ContactPoint
from physics.ground.shape_cast import (
    RoundedCylinder,
    cast_triangle,
    edge_count,
    facing_normal,
    is_over_face,
    tire_support,
    triangle_support,
)
from physics.ground.step import Step, travel_over
from physics.ground.sweep import Separation, SpeculativeContact, separation_along, sweep
from physics.ground.triangles import Triangle


@shared_kernel
def sweep_obstacle(
    result: CastResult, triangle: Triangle, step: Step, cylinder: RoundedCylinder
) -> float:
    """Sweeps the tire at a triangle with the strut held still, and adds a contact if it is stopped.

    Returns the shortest length at which the strut may ride the triangle: infinite if it may not.
    """
    travel, step_up = travel_over(triangle, step), STEP_UP_HEIGHT * step.tire_radius
    is_wall = edge_count(triangle) > 1 and abs(dot(triangle.normal, cylinder.up)) < MIN_RIDE_COSINE
    if _is_below_step_up(result, triangle, step, cylinder, travel, is_wall):
        return -math.inf
    overhead = step.length - step_up  # a hit at a shorter length that the sweep missed is a roof
    hub = cylinder.top - cylinder.up * step.length - travel
    face = facing_normal(triangle, hub - triangle.a)
    face_gap = separation_along(cylinder, triangle, hub, face) + min(dot(face, travel), 0.0)
    if edge_count(triangle) > 1 and face_gap > CAST_MARGIN * step.tire_radius:
        return overhead
    fraction, gap, is_hit = sweep(cylinder, triangle, hub, travel)
    if dot(gap.normal, cylinder.up) >= MIN_RIDE_COSINE:
        return -math.inf if is_hit else overhead
    is_level = edge_count(triangle) > 1 and not is_wall
    if is_level and gap.distance < -min(
        step_up, 0.9 * (cylinder.half_width + cylinder.convex_radius)
    ):
        return -step.tire_radius  # deeper than any contact allows: it has sunk into the ground
    hub += travel * fraction
    if _is_in_the_way(triangle, step, hub, fraction, gap, is_hit):
        higher = gap.point + cylinder.up * (1.5 * step_up)
        top_point = higher if is_wall and is_over_face(triangle, higher) else gap.point
        if not _is_internal_edge(result.best, step, top_point, triangle.shape_velocity):
            _add_speculative(result, triangle, gap, hub, top_point, CAST_MARGIN * step.tire_radius)
    return math.inf if is_hit else overhead


@kernel
def _is_below_step_up(
    result: CastResult,
    triangle: Triangle,
    step: Step,
    cylinder: RoundedCylinder,
    travel: Vec3,
    is_wall: bool,
) -> bool:
    """Whether all of a triangle that the tire can reach is under the step-up height.

    A wall gets no such allowance, or a wheel would climb the internal edges of a finely meshed one.
    """
    allowance = (EDGE_BIAS if is_wall else STEP_UP_HEIGHT) * step.tire_radius
    margin = CAST_MARGIN * step.tire_radius
    hub = cylinder.top - cylinder.up * step.length
    bottom = (
        dot(step.floor, hub)
        - max(dot(step.floor, travel), 0.0)
        - tire_support(cylinder, step.floor)
    )
    if triangle_support(triangle, step.floor) <= bottom + allowance:
        return True
    slide = abs(dot(travel, cylinder.axle)) + 2.0 * step.tire_radius * abs(
        dot(cylinder.up, cylinder.axle)
    )
    half_width = cylinder.half_width + cylinder.convex_radius + margin + slide
    larger = RoundedCylinder(
        cylinder.top, cylinder.up, cylinder.axle, step.tire_radius + margin, half_width, 0.0
    )
    clear = min(step.length, result.best.length) - margin - EDGE_BIAS * step.tire_radius
    hit = cast_triangle(larger, triangle, MIN_HIT_COSINE, clear)
    is_slight = hit.length >= clear - allowance and dot(step.floor, hit.point) <= bottom + allowance
    return hit.length >= clear or is_slight


@kernel
def _is_in_the_way(
    triangle: Triangle, step: Step, hub: Vec3, fraction: float, gap: Separation, is_hit: bool
) -> bool:
    """Whether a separating plane should become a speculative contact.

    The plane is infinite and holds for the whole tick, so it must not cross the wheel's free path.
    """
    now, up = step.start_time + (step.end_time - step.start_time) * fraction, step.cylinder.up
    closing = -dot(gap.normal, step.velocity - triangle.shape_velocity)
    first_gap, last_gap = gap.distance + closing * now, gap.distance - closing * (step.dt - now)
    is_passing = not is_hit and last_gap < 0.0  # or it is hit in a later step
    is_leaving = now > 0.0 and first_gap < -HEIGHT_TOLERANCE * step.tire_radius
    is_far = min(gap.distance, last_gap) > CAST_MARGIN * step.tire_radius
    is_upper = dot(gap.normal, up) < -MIN_RIDE_COSINE or -triangle_support(triangle, -up) > dot(
        hub, up
    )
    is_seen = triangle.mask & (step.upper_mask if is_upper else step.mask) != 0
    return is_seen and not (is_passing or is_leaving or is_far)


@kernel
def drop_internal_edges(result: CastResult, step: Step) -> None:
    """Drops this step's speculative contacts that are only internal edges of the ridden ground."""
    for index in range(result.speculative_count - 1, -1, -1):
        speculative = result.speculative_contacts[index]
        if not speculative.is_confirmed and _is_internal_edge(
            result.best, step, speculative.top_point, speculative.shape_velocity
        ):
            _drop(result, index)
        else:
            speculative.is_confirmed = True


@kernel
def _is_internal_edge(
    best: ContactPoint, step: Step, top_point: Vec3, shape_velocity: Vec3
) -> bool:
    height = dot(
        best.normal, top_point + shape_velocity * step.end_time - step.cylinder.top - best.arm
    )
    return best.is_found and height <= STEP_UP_HEIGHT * step.tire_radius


@kernel
def _drop(result: CastResult, index: int) -> None:
    result.speculative_count -= 1
    result.speculative_contacts[index] = result.speculative_contacts[result.speculative_count]


@kernel
def _is_behind(normal: Vec3, plane_point: Vec3, point: Vec3, margin: float) -> bool:
    return dot(normal, point - plane_point) < SAME_WALL * margin


@kernel
def _add_speculative(
    result: CastResult,
    triangle: Triangle,
    gap: Separation,
    hub: Vec3,
    top_point: Vec3,
    margin: float,
) -> None:
    """Adds a speculative contact. It keeps one for each wall, and the nearest when full."""
    offset = dot(gap.normal, hub) - gap.distance
    for index in range(result.speculative_count - 1, -1, -1):
        other = result.speculative_contacts[index]
        hides = _is_behind(gap.normal, gap.point, other.point, margin)
        is_nearer = gap.distance < dot(other.normal, hub) - other.offset - TINY_LENGTH
        if _is_behind(other.normal, other.point, gap.point, margin) and not (hides and is_nearer):
            return
        if hides:
            _drop(result, index)
    if result.speculative_count == SPECULATIVE_CAPACITY:
        farthest, widest = -1, gap.distance
        for index in range(SPECULATIVE_CAPACITY):
            width = (
                dot(result.speculative_contacts[index].normal, hub)
                - result.speculative_contacts[index].offset
            )
            if width > widest:
                farthest, widest = index, width
        if farthest < 0:
            return
        _drop(result, farthest)
    speculative: SpeculativeContact = result.speculative_contacts[result.speculative_count]
    speculative.body = triangle.body
    speculative.shape_velocity = triangle.shape_velocity
    speculative.is_confirmed = False
    speculative.normal, speculative.offset, speculative.point = gap.normal, offset, gap.point
    speculative.arm, speculative.top_point = gap.point + gap.normal * gap.distance - hub, top_point
    result.speculative_count += 1
