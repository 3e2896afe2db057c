"""The cast: a wheel is marched through its travel in a tick, to find what it will touch."""

import math
from typing import NamedTuple

from physics.core.kernel import kernel
from physics.core.tolerances import TINY
from physics.core.vectors import ZERO, Frame, Vec3, absolute, clamp, dot, norm, to_local
from physics.ground.blockers import clearance
from physics.ground.course import Course, is_on_course, is_on_heading
from physics.ground.facets import Neighborhood, Region, begin_search, next_batch
from physics.ground.features import STEP_FEATURES, add_features, reuse_course
from physics.ground.layout import Ground
from physics.ground.nearby import keep_facets, movable_speed
from physics.ground.probe import FEATURE_CAPACITY, ContactCache, Finding, Probe
from physics.ground.step import SHOULDER, SKIN, STRIDE, Step
from physics.ground.survey import begin_step, consider, end_step
from physics.ground.touch import (
    RIDEABLE,
    Solid,
    TireShape,
    extent,
    moved,
    plane_length,
    solid_of,
    wheel_frame,
)
from physics.ground.tree import END

MOST_STEPS = 32.0
"""Bounds the cost of a tiny wheel at great speed, which then takes longer steps."""

COURSE_TICKS = 8
"""The most ticks that one step serves on smooth ground. A slow wheel so takes short steps."""

LIKELY_DROP = 0.015
"""Radii. The ground is first looked for no lower than this under the plane that was ridden."""


class _Search(NamedTuple):
    """What stays the same through all the steps of a cast."""

    tire: TireShape
    frame: Frame
    reach: float  # the greatest length that matters
    is_kept: bool  # the probe holds all the facets
    masks: int


@kernel
def cast(
    ground: Ground,
    neighborhood: Neighborhood,
    cache: ContactCache,
    probe: Probe,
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
    solid, size, course = solid_of(tire), tire.radius, cache.course
    reach, travel = max_length + SKIN * size, velocity * dt
    passing = -1.0
    if neighborhood.has_movable:
        region = _swept(tire, wheel_frame(tire.up, tire.axle), tire.top + travel, travel, reach)
        passing = movable_speed(ground, neighborhood, region, velocity)
    is_static = passing < 0.0
    signature = neighborhood.signature ^ mask ^ (upper_mask << 16)
    is_known = course.edition == ground.status[0].edition and course.signature == signature
    has_start = is_known and is_static and _is_riding(course, solid, size, length)
    if has_start and course.ticks_left > 0 and is_on_heading(course, solid):
        course.ticks_left -= 1
        if is_on_course(course, solid.top + travel, size):
            reuse_course(probe, course)
            return

    speed = max(norm(velocity), passing) + TINY
    horizon = dt
    if has_start and not (course.is_rough or tire.is_ray):
        horizon = clamp(STRIDE * size / speed, dt, COURSE_TICKS * dt)
    frame, masks = wheel_frame(tire.up, tire.axle), mask | upper_mask
    region = _swept(tire, frame, tire.top + velocity * horizon, velocity * horizon, reach)
    kept, facets = cache.triangles, probe.facets
    is_kept = keep_facets(ground, neighborhood, kept, facets, region, travel, dt, masks, is_static)
    search = _Search(tire, frame, reach, is_kept, masks)
    stride = horizon / math.ceil(min(0.999 * speed * horizon / (STRIDE * size), MOST_STEPS))
    probe.feature_count = probe.blocker_count = 0
    probe.best.is_found = has_start
    if has_start:
        _resume(probe.best, course, solid)

    since, is_smooth = 0.0, False
    while since < horizon:
        best = probe.best
        until = since + stride if has_start else since
        is_crowded = probe.feature_count + 2 * STEP_FEATURES > FEATURE_CAPACITY
        if has_start and (is_crowded or until > horizon - 0.5 * stride):
            until = horizon
        length = min(length, best.length) if best.is_found else length
        floor = best.normal if best.is_found else tire.up
        solid = moved(solid, velocity * (until - since))
        step = Step(
            solid,
            frame.forward,
            size,
            length,
            floor,
            velocity,
            since,
            until,
            horizon,
            mask,
            upper_mask,
        )
        _take_step(ground, neighborhood, probe, search, step)
        if has_start:
            is_smooth = add_features(probe, course, step)
        has_start, since = True, until
        if probe.blocker_count and step.until > step.since:
            setback = _setback(probe, solid.top - tire.up * length, until)
            solid, has_start = moved(solid, setback), setback == ZERO
            best.is_found &= has_start

    course.is_rough = probe.is_rough or probe.blocker_count > 0 or probe.second.is_found
    course.edition = ground.status[0].edition if is_static and is_smooth and has_start else 0
    course.signature = signature
    course.ticks_left = COURSE_TICKS if horizon > dt and not course.is_rough else 0


@kernel
def _is_riding(course: Course, solid: Solid, size: float, length: float) -> bool:
    """Whether the wheel is still on the last step's plane."""
    if not is_on_course(course, solid.top, size) or dot(course.normal, solid.up) < RIDEABLE:
        return False
    return abs(plane_length(solid, course.normal, course.point) - length) < SHOULDER * size


@kernel
def _resume(best: Finding, course: Course, solid: Solid) -> None:
    """Takes the tick's first touch from that plane."""
    best.length = plane_length(solid, course.normal, course.point)
    best.arm = -(solid.up * best.length + course.normal * extent(solid, course.normal))
    best.normal, best.facet, best.is_edge = course.hit_normal, course.facet, False


@kernel
def _take_step(
    ground: Ground, neighborhood: Neighborhood, probe: Probe, search: _Search, step: Step
) -> None:
    """Finds the touches at a step's end and the blockers on the way."""
    tire, facets, start = search.tire, probe.facets, probe.start
    probe.start = probe.best
    travel = step.velocity * (step.until - step.since)
    reach, normal = search.reach, tire.up
    if start.is_found and not start.is_edge:
        path = travel - start.facet.drift * (step.until - step.since)
        likely = start.length + (dot(start.normal, path) + LIKELY_DROP * step.size) / dot(
            start.normal, tire.up
        )
        if likely < reach:
            reach, normal = likely, start.normal
    while True:
        begin_step(probe, step, reach, normal)
        top = step.solid.top + (tire.up * step.size if tire.is_ray else ZERO)
        deepest = max(probe.best.length, step.length) - LIKELY_DROP * step.size  # within the skin
        region = _swept(tire, search.frame, top, travel, deepest)
        if not search.is_kept:
            begin_search(facets)
        while True:
            if not search.is_kept:
                next_batch(ground, neighborhood, facets, region, step.dt, search.masks)
            for index in range(facets.count):
                consider(probe, facets.items[index], step)
            if facets.branch == END:
                break
        if probe.best.is_found or reach == search.reach:
            break
        reach, normal = search.reach, tire.up
    end_step(probe, step)


@kernel
def _swept(tire: TireShape, frame: Frame, top: Vec3, travel: Vec3, length: float) -> Region:
    """All that a wheel reaches with its strut up to `length` long, on its way to `top`."""
    drop, skin = tire.up * (0.5 * length), SKIN * tire.radius
    half = absolute(to_local(frame, drop)) + absolute(to_local(frame, travel)) * 0.5
    half += Vec3(max(tire.half_width, tire.crown) + skin, 0.0, 0.0)
    return Region(top - travel * 0.5 - drop, frame, half, tire.radius + skin)


@kernel
def _setback(probe: Probe, hub: Vec3, elapsed: float) -> Vec3:
    """The way out of the blockers, which the real wheel will not have entered."""
    setback = ZERO
    for index in range(probe.blocker_count):
        gap = clearance(probe.blockers[index], hub + setback, elapsed)
        setback += gap.normal * max(-gap.distance, 0.0)
    return setback
