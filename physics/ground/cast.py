"""The cast: finds, once a tick, the ground that a wheel will touch during that tick.

The wheel is moved along its predicted path in steps. At the end of each, the tire is shape-cast
down its strut against the nearby triangles (`narrow_phase`). The hits at a step's two ends become
features (`features`), and what the strut cannot ride becomes a speculative contact (`speculative`).
On smooth static ground one step covers several ticks (`cached_plane`).
"""

import math
from typing import NamedTuple

from physics.core.kernel import kernel
from physics.core.tolerances import (
    CAST_MARGIN,
    EXPECTED_DROP,
    GENTLE_STEP_LENGTH,
    MAX_CAST_STEPS,
    MAX_STEP_LENGTH,
    MIN_RIDE_COSINE,
    PLANE_CACHE_TICKS,
    STEP_UP_HEIGHT,
    TINY,
)
from physics.core.vectors import ZERO, Frame, Vec3, absolute, clamp, dot, norm, to_local
from physics.ground.bvh import END
from physics.ground.cached_plane import (
    CachedPlane,
    has_same_heading,
    is_gentle,
    is_long,
    is_over_plane,
)
from physics.ground.features import STEP_FEATURES, add_features, reuse_plane
from physics.ground.layout import Ground
from physics.ground.narrow_phase import begin_step, collide_triangle, end_step
from physics.ground.result import FEATURE_CAPACITY, CastResult, ContactCache, ContactPoint
from physics.ground.shape_cast import (
    RoundedCylinder,
    TireShape,
    cylinder_of,
    moved,
    plane_length,
    tire_support,
    wheel_frame,
)
from physics.ground.step import Step
from physics.ground.sweep import separation_at
from physics.ground.triangle_cache import cache_triangles, movable_speed
from physics.ground.triangles import CastFilter, QueryBox, begin_search, next_batch


class _Search(NamedTuple):
    """What stays the same through all the steps of a cast."""

    tire: TireShape
    frame: Frame
    reach: float  # the longest suspension length that counts as a hit
    is_cached: bool  # the batch already holds every triangle in reach
    masks: int


@kernel
def cast(
    ground: Ground,
    cast_filter: CastFilter,
    cache: ContactCache,
    result: CastResult,
    tire: TireShape,
    length: float,
    max_length: float,
    velocity: Vec3,
    dt: float,
    mask: int,
    upper_mask: int,
) -> None:
    """Fills `result` with the features and speculative contacts that a wheel meets in this tick.

    `velocity` is that of the top of the strut. `upper_mask` filters what stops the tire's upper
    half.
    """
    cylinder, tire_radius, plane = cylinder_of(tire), tire.radius, cache.plane
    reach, travel = max_length + CAST_MARGIN * tire_radius, velocity * dt
    relative_speed = -1.0
    if cast_filter.has_movable:
        box = _swept_box(tire, wheel_frame(tire.up, tire.axle), tire.top + travel, travel, reach)
        relative_speed = movable_speed(ground, cast_filter, box, velocity)
    is_static = relative_speed < 0.0
    filter_hash = cast_filter.filter_hash ^ mask ^ (upper_mask << 16)
    is_known = plane.generation == ground.status[0].generation and plane.filter_hash == filter_hash
    has_start = is_known and is_static and _is_riding(plane, cylinder, tire_radius, length)
    if has_start and plane.ticks_left > 0 and has_same_heading(plane, cylinder):
        plane.ticks_left -= 1
        if is_over_plane(plane, cylinder.top + travel, tire_radius):
            reuse_plane(result, plane)
            return

    speed = max(norm(velocity), relative_speed) + TINY
    horizon = dt
    if has_start and not (plane.is_rough or tire.is_ray):
        horizon = clamp(_step_length(plane) * tire_radius / speed, dt, PLANE_CACHE_TICKS * dt)
    frame, masks = wheel_frame(tire.up, tire.axle), mask | upper_mask
    box = _swept_box(tire, frame, tire.top + velocity * horizon, velocity * horizon, reach)
    kept, batch = cache.triangles, result.batch
    is_cached = cache_triangles(ground, cast_filter, kept, batch, box, travel, dt, masks, is_static)
    may_be_gentle = has_start and not tire.is_ray and is_long(plane.triangle, plane, cylinder)
    if may_be_gentle and not is_cached:  # the steps must not depend on when the cache overflowed
        begin_search(batch)
        next_batch(ground, cast_filter, batch, box, dt, masks)
        is_cached = may_be_gentle = batch.next_node == END
    search = _Search(tire, frame, reach, is_cached, masks)
    plane.is_gentle = may_be_gentle and is_gentle(batch, plane, cylinder, velocity * horizon)
    steps = 0.999 * speed * horizon / (_step_length(plane) * tire_radius)
    step_time = horizon / math.ceil(min(steps, MAX_CAST_STEPS))
    result.feature_count = result.speculative_count = 0
    result.best.is_found = has_start
    if has_start:
        _warm_start(result.best, plane, cylinder)

    start_time, is_smooth = 0.0, False
    while start_time < horizon:
        best = result.best
        end_time = start_time + step_time if has_start else start_time
        is_crowded = result.feature_count + 2 * STEP_FEATURES > FEATURE_CAPACITY
        if has_start and (is_crowded or end_time > horizon - 0.5 * step_time):
            end_time = horizon
        length = min(length, best.length) if best.is_found else length
        floor = best.normal if best.is_found else tire.up
        cylinder = moved(cylinder, velocity * (end_time - start_time))
        step = Step(
            cylinder,
            frame.forward,
            tire_radius,
            length,
            floor,
            velocity,
            start_time,
            end_time,
            horizon,
            mask,
            upper_mask,
        )
        _take_step(ground, cast_filter, result, search, step)
        if has_start:
            is_smooth = add_features(result, plane, step)
        has_start, start_time = True, end_time
        if result.speculative_count and step.end_time > step.start_time:
            depenetration = _depenetration(result, cylinder.top - tire.up * length, end_time)
            cylinder, has_start = moved(cylinder, depenetration), depenetration == ZERO
            best.is_found &= has_start

    plane.is_rough = result.is_rough or result.speculative_count > 0 or result.second.is_found
    plane.generation = ground.status[0].generation if is_static and is_smooth and has_start else 0
    plane.filter_hash = filter_hash
    plane.ticks_left = PLANE_CACHE_TICKS if horizon > dt and not plane.is_rough else 0


@kernel
def _step_length(plane: CachedPlane) -> float:
    return GENTLE_STEP_LENGTH if plane.is_gentle else MAX_STEP_LENGTH


@kernel
def _is_riding(
    plane: CachedPlane, cylinder: RoundedCylinder, tire_radius: float, length: float
) -> bool:
    """Whether the wheel is still on its cached plane."""
    if (
        not is_over_plane(plane, cylinder.top, tire_radius)
        or dot(plane.normal, cylinder.up) < MIN_RIDE_COSINE
    ):
        return False
    return (
        abs(plane_length(cylinder, plane.normal, plane.point) - length)
        < STEP_UP_HEIGHT * tire_radius
    )


@kernel
def _warm_start(best: ContactPoint, plane: CachedPlane, cylinder: RoundedCylinder) -> None:
    """Takes the tick's first contact point from the cached plane, with no search."""
    best.length = plane_length(cylinder, plane.normal, plane.point)
    best.arm = -(cylinder.up * best.length + plane.normal * tire_support(cylinder, plane.normal))
    best.normal, best.triangle, best.is_edge = plane.hit_normal, plane.triangle, False


@kernel
def _take_step(
    ground: Ground, cast_filter: CastFilter, result: CastResult, search: _Search, step: Step
) -> None:
    """Finds the contact points at a step's end, and the speculative contacts on the way.

    It first searches only just below the plane of the last contact, and the whole travel if that
    finds nothing.
    """
    tire, batch, start = search.tire, result.batch, result.start
    result.start = result.best
    travel = step.velocity * (step.end_time - step.start_time)
    reach, normal = search.reach, tire.up
    if start.is_found and not start.is_edge:
        path = travel - start.triangle.shape_velocity * (step.end_time - step.start_time)
        expected = start.length + (
            dot(start.normal, path) + EXPECTED_DROP * step.tire_radius
        ) / dot(start.normal, tire.up)
        if expected < reach:
            reach, normal = expected, start.normal
    while True:
        begin_step(result, step, reach, normal)
        top = step.cylinder.top + (tire.up * step.tire_radius if tire.is_ray else ZERO)
        deepest = max(result.best.length, step.length) - EXPECTED_DROP * step.tire_radius
        box = _swept_box(tire, search.frame, top, travel, deepest)
        if not search.is_cached:
            begin_search(batch)
        while True:
            if not search.is_cached:
                next_batch(ground, cast_filter, batch, box, step.dt, search.masks)
            for index in range(batch.count):
                collide_triangle(result, batch.items[index], step)
            if batch.next_node == END:
                break
        if result.best.is_found or reach == search.reach:
            break
        reach, normal = search.reach, tire.up
    end_step(result, step)


@kernel
def _swept_box(tire: TireShape, frame: Frame, top: Vec3, travel: Vec3, length: float) -> QueryBox:
    """The box that a tire sweeps on its way to `top`, with its strut up to `length` long."""
    drop, margin = tire.up * (0.5 * length), CAST_MARGIN * tire.radius
    half = absolute(to_local(frame, drop)) + absolute(to_local(frame, travel)) * 0.5
    half += Vec3(max(tire.half_width, tire.crown) + margin, 0.0, 0.0)
    return QueryBox(top - travel * 0.5 - drop, frame, half, tire.radius + margin)


@kernel
def _depenetration(result: CastResult, hub: Vec3, elapsed: float) -> Vec3:
    """The shift that takes the predicted hub out of its speculative contacts."""
    depenetration = ZERO
    for index in range(result.speculative_count):
        gap = separation_at(result.speculative_contacts[index], hub + depenetration, elapsed)
        depenetration += gap.normal * max(-gap.distance, 0.0)
    return depenetration
