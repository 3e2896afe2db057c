"""The cast: a wheel is marched through its travel in a tick, to find what it will touch."""

import math

from physics.core.kernel import kernel
from physics.core.vectors import ZERO, Frame, Vec3, dot, norm, to_local
from physics.ground.blockers import Blocker, Gap, clearance
from physics.ground.facets import Neighborhood, Region, begin_search, next_batch
from physics.ground.features import STEP_FEATURES, add_features
from physics.ground.layout import Ground
from physics.ground.nearby import clear_neighborhood, gather, keep_facets, movable_speed
from physics.ground.probe import FEATURE_CAPACITY, Feature, Probe, clear_probe, measure
from physics.ground.spans import SpanTouch, cast_span, measure_span
from physics.ground.survey import SKIN, Step, begin_step, consider, end_step
from physics.ground.touch import (
    RIDEABLE,
    Solid,
    Tire,
    Touch,
    moved,
    plane_length,
    solid_of,
    wheel_frame,
)
from physics.ground.tree import END, absolute

__all__ = [
    "Blocker",
    "Feature",
    "Gap",
    "Neighborhood",
    "Probe",
    "SpanTouch",
    "Tire",
    "Touch",
    "cast",
    "cast_span",
    "clear_neighborhood",
    "clear_probe",
    "clearance",
    "gather",
    "measure",
    "measure_span",
]

STRIDE = 1.0 / 3.0
"""Radii. The longest step: a bump that hides between two is lower than 1.4% of the radius."""

MOST_STEPS = 32.0
"""Bounds the cost of a tiny wheel at great speed, which then takes longer steps."""

ON_COURSE = 0.02
"""Radii. A wheel this near to where its last cast ended starts from that cast's last touch."""


@kernel
def cast(
    ground: Ground,
    neighborhood: Neighborhood,
    probe: Probe,
    tire: Tire,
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
    solid, size = solid_of(tire), tire.radius
    frame = wheel_frame(tire.up, tire.axle)
    reach = max_length + SKIN * size
    travel = velocity * dt
    region = _swept(tire, frame, tire.top + travel, travel, reach)
    passing = movable_speed(ground, neighborhood, region, velocity)
    is_static, masks = passing < 0.0, mask | upper_mask
    is_kept = keep_facets(ground, neighborhood, probe.facets, region, travel, dt, masks, is_static)
    steps = max(norm(velocity), passing) * dt / (STRIDE * size)
    stride = (
        dt / math.ceil(steps)
        if 1.0 < steps < MOST_STEPS
        else dt / MOST_STEPS
        if steps > 1.0
        else dt
    )

    probe.feature_count = probe.blocker_count = 0
    edition = ground.status[0].edition if is_static else 0
    has_start = _resume(probe, solid, size, edition, neighborhood.signature * 8191 + mask)
    since = 0.0
    while since < dt:
        best = probe.best
        until = since + stride if has_start else since
        is_crowded = probe.feature_count + 2 * STEP_FEATURES > FEATURE_CAPACITY
        if has_start and (is_crowded or until > dt - 0.5 * stride):
            until = dt
        is_riding = has_start and best.is_found
        hang = min(length, best.length) if is_riding else length
        floor = best.normal if is_riding else tire.up
        solid = moved(solid, velocity * (until - since))
        step = Step(
            solid, frame.forward, size, hang, floor, velocity, since, until, dt, mask, upper_mask
        )
        probe.start = best
        begin_step(probe, step, reach)
        if not is_kept:
            top = solid.top + (tire.up * size if tire.is_ray else ZERO)
            deepest = max(best.length, hang) + SKIN * size
            region = _swept(tire, frame, top, velocity * (until - since), deepest)
            begin_search(probe.facets)
        while True:
            if not is_kept:
                next_batch(ground, neighborhood, probe.facets, region, dt, masks)
            for index in range(probe.facets.count):
                consider(probe, probe.facets.items[index], step)
            if probe.facets.branch == END:
                break
        end_step(probe, step)
        if has_start:
            add_features(probe, step)
        has_start, since, length = True, until, hang
        if probe.blocker_count and step.until > step.since:
            setback = _setback(probe, solid.top - tire.up * hang, until)
            solid, has_start = moved(solid, setback), setback == ZERO
    probe.expected_top = solid.top
    probe.edition = edition if has_start else 0


@kernel
def _swept(tire: Tire, frame: Frame, top: Vec3, travel: Vec3, length: float) -> Region:
    """All that a wheel reaches with its strut up to `length` long, on its way to `top`."""
    drop, skin = tire.up * (0.5 * length), SKIN * tire.radius
    half = absolute(to_local(frame, drop)) + absolute(to_local(frame, travel)) * 0.5
    half += Vec3(max(tire.half_width, tire.crown) + skin, 0.0, 0.0)
    return Region(top - travel * 0.5 - drop, frame, half, tire.radius + skin)


@kernel
def _resume(probe: Probe, solid: Solid, size: float, edition: int, signature: int) -> bool:
    """Whether the last cast's final touch serves as this one's first."""
    best, stray = probe.best, solid.top - probe.expected_top
    is_known = edition != 0 and probe.edition == edition and probe.signature == signature
    best.is_found &= is_known and dot(stray, stray) < (ON_COURSE * size) ** 2
    probe.signature = signature
    if not best.is_found or best.is_edge or dot(best.normal, solid.up) < RIDEABLE:
        return False
    point = probe.expected_top + best.arm
    best.length, best.arm = plane_length(solid, best.normal, point), point - solid.top
    return True


@kernel
def _setback(probe: Probe, hub: Vec3, elapsed: float) -> Vec3:
    """The way out of the blockers, which the real wheel will not have entered."""
    setback = ZERO
    for index in range(probe.blocker_count):
        gap = clearance(probe.blockers[index], hub + setback, elapsed)
        setback += gap.normal * max(-gap.distance, 0.0)
    return setback
