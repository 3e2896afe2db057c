"""The cast: a wheel is marched through its travel in a tick, to find what it will touch."""

import math
from typing import NamedTuple

from physics.core.kernel import kernel
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Frame, Vec3, absolute, clamp, dot, norm, to_local
from physics.ground.bvh import END
from physics.ground.cached_plane import CachedPlane, has_same_heading, is_over_plane
from physics.ground.features import STEP_FEATURES, add_features, reuse_plane
from physics.ground.layout import Ground
from physics.ground.narrow_phase import begin_step, collide_triangle, end_step
from physics.ground.result import FEATURE_CAPACITY, CastResult, ContactCache, ContactPoint
from physics.ground.shape_cast import (
    MIN_RIDE_COSINE,
    RoundedCylinder,
    TireShape,
    cylinder_of,
    moved,
    plane_length,
    tire_support,
    wheel_frame,
)
from physics.ground.step import CAST_MARGIN, MAX_STEP_LENGTH, STEP_UP_HEIGHT, Step
from physics.ground.sweep import separation_at
from physics.ground.triangle_cache import cache_triangles, movable_speed
from physics.ground.triangles import CastFilter, QueryBox, begin_search, next_batch

MAX_CAST_STEPS = 32.0
"""Bounds the cost of a tiny wheel at great speed, which then takes longer steps."""

PLANE_CACHE_TICKS = 8
"""The most ticks that one step serves on smooth ground. A slow wheel so takes short steps."""

EXPECTED_DROP = 0.015
"""Radii. The ground is first looked for no lower than this under the plane that was ridden."""


class _Search(NamedTuple):
    """What stays the same through all the steps of a cast."""

    tire: TireShape
    frame: Frame
    reach: float  # the greatest length that matters
    is_cached: bool  # the probe holds all the facets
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
    """Leaves in `probe` the features and blockers that a wheel meets in this tick.

    `velocity` is that of the top of the strut. `upper_mask` picks what blocks the upper half.
    """
    cylinder, tire_radius, plane = cylinder_of(tire), tire.radius, cache.plane
    reach, travel = max_length + CAST_MARGIN * tire_radius, velocity * dt
    passing = -1.0
    if cast_filter.has_movable:
        box = _swept_box(tire, wheel_frame(tire.up, tire.axle), tire.top + travel, travel, reach)
        passing = movable_speed(ground, cast_filter, box, velocity)
    is_static = passing < 0.0
    filter_hash = cast_filter.filter_hash ^ mask ^ (upper_mask << 16)
    is_known = plane.generation == ground.status[0].generation and plane.filter_hash == filter_hash
    has_start = is_known and is_static and _is_riding(plane, cylinder, tire_radius, length)
    if has_start and plane.ticks_left > 0 and has_same_heading(plane, cylinder):
        plane.ticks_left -= 1
        if is_over_plane(plane, cylinder.top + travel, tire_radius):
            reuse_plane(result, plane)
            return

    speed = max(norm(velocity), passing) + TINY
    horizon = dt
    if has_start and not (plane.is_rough or tire.is_ray):
        horizon = clamp(MAX_STEP_LENGTH * tire_radius / speed, dt, PLANE_CACHE_TICKS * dt)
    frame, masks = wheel_frame(tire.up, tire.axle), mask | upper_mask
    box = _swept_box(tire, frame, tire.top + velocity * horizon, velocity * horizon, reach)
    kept, batch = cache.triangles, result.batch
    is_cached = cache_triangles(ground, cast_filter, kept, batch, box, travel, dt, masks, is_static)
    search = _Search(tire, frame, reach, is_cached, masks)
    stride = horizon / math.ceil(
        min(0.999 * speed * horizon / (MAX_STEP_LENGTH * tire_radius), MAX_CAST_STEPS)
    )
    result.feature_count = result.speculative_count = 0
    result.best.is_found = has_start
    if has_start:
        _resume(result.best, plane, cylinder)

    start_time, is_smooth = 0.0, False
    while start_time < horizon:
        best = result.best
        end_time = start_time + stride if has_start else start_time
        is_crowded = result.feature_count + 2 * STEP_FEATURES > FEATURE_CAPACITY
        if has_start and (is_crowded or end_time > horizon - 0.5 * stride):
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
def _is_riding(
    plane: CachedPlane, cylinder: RoundedCylinder, tire_radius: float, length: float
) -> bool:
    """Whether the wheel is still on the last step's plane."""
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
def _resume(best: ContactPoint, plane: CachedPlane, cylinder: RoundedCylinder) -> None:
    """Takes the tick's first touch from that plane."""
    best.length = plane_length(cylinder, plane.normal, plane.point)
    best.arm = -(cylinder.up * best.length + plane.normal * tire_support(cylinder, plane.normal))
    best.normal, best.triangle, best.is_edge = plane.hit_normal, plane.triangle, False


@kernel
def _take_step(
    ground: Ground, cast_filter: CastFilter, result: CastResult, search: _Search, step: Step
) -> None:
    """Finds the touches at a step's end and the blockers on the way."""
    tire, batch, start = search.tire, result.batch, result.start
    result.start = result.best
    travel = step.velocity * (step.end_time - step.start_time)
    reach, normal = search.reach, tire.up
    if start.is_found and not start.is_edge:
        path = travel - start.triangle.shape_velocity * (step.end_time - step.start_time)
        likely = start.length + (dot(start.normal, path) + EXPECTED_DROP * step.tire_radius) / dot(
            start.normal, tire.up
        )
        if likely < reach:
            reach, normal = likely, start.normal
    while True:
        begin_step(result, step, reach, normal)
        top = step.cylinder.top + (tire.up * step.tire_radius if tire.is_ray else ZERO)
        deepest = (
            max(result.best.length, step.length) - EXPECTED_DROP * step.tire_radius
        )  # within the skin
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
    """All that a wheel reaches with its strut up to `length` long, on its way to `top`."""
    drop, margin = tire.up * (0.5 * length), CAST_MARGIN * tire.radius
    half = absolute(to_local(frame, drop)) + absolute(to_local(frame, travel)) * 0.5
    half += Vec3(max(tire.half_width, tire.crown) + margin, 0.0, 0.0)
    return QueryBox(top - travel * 0.5 - drop, frame, half, tire.radius + margin)


@kernel
def _depenetration(result: CastResult, hub: Vec3, elapsed: float) -> Vec3:
    """The way out of the blockers, which the real wheel will not have entered."""
    depenetration = ZERO
    for index in range(result.speculative_count):
        gap = separation_at(result.speculative_contacts[index], hub + depenetration, elapsed)
        depenetration += gap.normal * max(-gap.distance, 0.0)
    return depenetration
