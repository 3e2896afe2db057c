"""One step of a cast: each facet near the wheel is ridden on, blocks it, or does not matter."""

import math
from typing import NamedTuple

from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import Vec3, dot
from physics.ground.blockers import Blocker, Gap, gap_along, sweep
from physics.ground.facets import Facet
from physics.ground.probe import BLOCKER_CAPACITY, Contact, Probe
from physics.ground.touch import (
    ALIKE,
    RIDEABLE,
    Solid,
    Touch,
    covers,
    edge_count,
    extent,
    facing,
    highest,
    moved,
    plane_length,
    touch_facet,
)

SHOULDER = 0.1
"""Radii. A tire rolls onto anything lower than this, even from the side."""

SKIN = 0.03
"""Radii. Ground this close is reported, since motion in a tick is not quite as predicted."""

TIE = 1e-4
"""Radii. Heights this close are equal: the rounding of single-precision vertices."""

EDGE_HANDICAP = 10.0 * TIE
"""Radii. An edge must beat a face by this much, or the sides of flush tiles would be felt."""


class Step(NamedTuple):
    """A stretch of the tick that is short enough to be judged by its two ends."""

    solid: Solid  # at the step's end
    forward: Vec3
    size: float  # the tire's radius
    length: float  # of the suspension, at the step's start
    floor: Vec3  # the normal of the ground there
    velocity: Vec3
    since: float
    until: float
    dt: float
    mask: int
    upper_mask: int


@kernel
def begin_step(probe: Probe, step: Step, reach: float, normal: Vec3) -> None:
    """Starts from the facet that was ridden last, whose plane rules out most others.

    Until something is found, the plane with this normal that is touched at `reach` does so.
    """
    best, was_found = probe.best, probe.best.is_found
    best.length, best.normal = reach, normal
    best.arm = -(step.solid.up * reach + normal * extent(step.solid, normal))
    best.is_found = best.is_edge = probe.second.is_found = probe.course.is_rough = False
    if was_found:
        solid = moved(step.solid, best.facet.drift * -step.until)
        touch = touch_facet(solid, best.facet, RIDEABLE)
        if touch.length < reach:
            _note(best, touch, solid)


@kernel
def _note(contact: Contact, touch: Touch, solid: Solid) -> None:
    contact.length, contact.normal, contact.arm = (
        touch.length,
        touch.normal,
        touch.point - solid.top,
    )
    contact.is_found, contact.is_edge = True, touch.is_edge


@kernel
def _distance_outside(facet: Facet, point: Vec3, axis: Vec3) -> float:
    """How far a facet keeps from a point along an axis, either way."""
    a, b, c = dot(facet.a - point, axis), dot(facet.b - point, axis), dot(facet.c - point, axis)
    return max(min(a, b, c), -max(a, b, c)) - facet.radius


@kernel
def consider(probe: Probe, facet: Facet, step: Step) -> None:
    best, size = probe.best, step.size
    solid = moved(step.solid, facet.drift * -step.until)
    contact = solid.top + best.arm
    rise = highest(facet, best.normal) - dot(best.normal, contact)
    if rise <= (-TIE if best.is_edge else TIE) * size:
        return  # under the best contact's plane, which the whole tire is above
    probe.course.is_rough |= abs(dot(facet.normal, step.floor)) < ALIKE
    ahead = max(_distance_outside(facet, contact, step.forward), 0.0)
    if rise < min(ahead * ahead * dot(best.normal, solid.up) / (4.0 * size), SHOULDER * size):
        return  # the tread curves away from that plane by twice as much
    travel = (step.velocity - facet.drift) * (step.until - step.since)
    hub = solid.top - solid.up * step.length
    beside = _distance_outside(facet, hub, solid.axle) - solid.half_width - solid.rounding
    slide = abs(dot(travel, solid.axle)) + abs(dot(solid.up, solid.axle)) * (
        abs(best.length - step.length) + rise
    )
    if beside > SKIN * size + slide:
        return

    normal = facing(facet, solid.up)
    soonest = -math.inf  # no part of the facet is touched before its plane
    if dot(normal, solid.up) >= RIDEABLE:
        soonest = plane_length(solid, normal, facet.a + normal * facet.radius)
    rank = best.length + (EDGE_HANDICAP * size if best.is_edge else 0.0)
    if soonest > rank + (-1e-9 if dot(normal, best.normal) > ALIKE else SKIN * size):
        return

    shortest = -math.inf
    if solid.radius + solid.rounding == 0.0:
        shortest = -size - abs(dot(travel, solid.up))  # a ray starts at the top of the strut
    elif soonest < min(step.length, best.length) - SHOULDER * size:
        bottom = (
            dot(step.floor, hub) - max(dot(step.floor, travel), 0.0) - extent(solid, step.floor)
        )
        # The edges inside a finely divided wall would be a ladder, so a wall is never too low.
        is_wall = soonest == -math.inf and edge_count(facet) > 1
        if highest(facet, step.floor) > bottom + (EDGE_HANDICAP if is_wall else SHOULDER) * size:
            shortest = _meet(probe, facet, step, solid, hub - travel, travel)
    if shortest < math.inf and facet.mask & step.mask:
        touch = touch_facet(solid, facet, RIDEABLE)
        if shortest <= touch.length <= rank + SKIN * size:
            _rank(probe, facet, touch, solid, size)


@kernel
def _rank(probe: Probe, facet: Facet, touch: Touch, solid: Solid, size: float) -> None:
    best, second = probe.best, probe.second
    handicap = EDGE_HANDICAP * size * (int(touch.is_edge) - int(best.is_edge))
    if touch.length + handicap < best.length:
        if best.is_found and _is_second(
            touch.length,
            touch.normal,
            touch.point - solid.top,
            best.length,
            best.normal,
            best.arm,
            size,
        ):
            probe.second = best
        _note(best, touch, solid)
        best.facet = facet
    elif (
        best.is_found
        and not (second.is_found and second.length <= touch.length)
        and _is_second(
            best.length,
            best.normal,
            best.arm,
            touch.length,
            touch.normal,
            touch.point - solid.top,
            size,
        )
    ):
        _note(second, touch, solid)
        second.facet = facet


@kernel
def _is_second(
    length: float,
    normal: Vec3,
    arm: Vec3,
    other_length: float,
    other_normal: Vec3,
    other_arm: Vec3,
    size: float,
) -> bool:
    """Whether the other touch is on a surface of its own, and not on a seam of the first's.

    A seam lies in the first touch's plane. A step or the far side of a V stands above it.
    """
    lag = other_length - length
    is_above = dot(normal, other_arm - arm) > max(lag, 0.0) + EDGE_HANDICAP * size
    return is_above and lag < SKIN * size and dot(normal, other_normal) < ALIKE


@kernel
def end_step(probe: Probe, step: Step) -> None:
    """Drops what looked like a second contact or a blocker only until the best touch was known."""
    best, second = probe.best, probe.second
    if second.is_found:
        second.is_found = _is_second(
            best.length, best.normal, best.arm, second.length, second.normal, second.arm, step.size
        )
    for index in range(probe.blocker_count - 1, -1, -1):
        blocker = probe.blockers[index]
        if not blocker.is_vetted and _is_buried(best, step, blocker.crest, blocker.drift):
            _drop(probe, index)
        else:
            blocker.is_vetted = True


@kernel
def _is_buried(best: Contact, step: Step, crest: Vec3, drift: Vec3) -> bool:
    height = dot(best.normal, crest + drift * step.until - step.solid.top - best.arm)
    return best.is_found and height <= SHOULDER * step.size


@kernel
def _drop(probe: Probe, index: int) -> None:
    probe.blocker_count -= 1
    probe.blockers[index] = probe.blockers[probe.blocker_count]


@shared_kernel
def _meet(probe: Probe, facet: Facet, step: Step, solid: Solid, hub: Vec3, travel: Vec3) -> float:
    """Runs the wheel at a facet that stands high, and notes it if it blocks.

    Returns the shortest length at which the strut may ride it, which is infinite for a blocker.
    """
    skin, shoulder = SKIN * step.size, SHOULDER * step.size
    overhead = step.length - shoulder  # what is touched sooner, yet was not hit, is a roof
    face = facing(facet, hub - facet.a)
    if (
        edge_count(facet) > 1
        and gap_along(solid, facet, hub, face) + min(dot(face, travel), 0.0) > skin
    ):
        return overhead
    share, gap, is_hit = sweep(solid, facet, hub, travel)
    slope = dot(gap.normal, solid.up)
    if slope >= RIDEABLE:
        return -math.inf if is_hit else overhead
    is_level = abs(dot(face, solid.up)) >= RIDEABLE
    if is_level and gap.distance < -min(shoulder, 0.9 * (solid.half_width + solid.rounding)):
        return -step.size  # no blocker lets a wheel in so deep: it has sunk into the ground

    hub += travel * share
    now = step.since + (step.until - step.since) * share
    closing = -dot(gap.normal, step.velocity - facet.drift)
    is_passing = not is_hit and gap.distance < closing * (step.dt - now)  # or hit in a later step
    is_leaving = now > 0.0 and gap.distance + closing * now < -TIE * step.size
    is_far = min(gap.distance, gap.distance - closing * (step.dt - now)) > skin
    is_upper = slope < -RIDEABLE or -highest(facet, -solid.up) > dot(hub, solid.up)
    if facet.mask & (step.upper_mask if is_upper else step.mask) and not (
        is_passing or is_leaving or is_far
    ):
        higher = gap.point + solid.up * (1.5 * shoulder)
        is_wall = not is_level and edge_count(facet) > 1 and covers(facet, higher)
        crest = higher if is_wall else gap.point
        if not _is_buried(probe.best, step, crest, facet.drift):
            _block(probe, facet, gap, hub, crest, skin)
    return math.inf if is_hit else overhead


@kernel
def _is_behind(normal: Vec3, plane_point: Vec3, point: Vec3, skin: float) -> bool:
    return dot(normal, point - plane_point) < 0.3 * skin


@kernel
def _block(probe: Probe, facet: Facet, gap: Gap, hub: Vec3, crest: Vec3, skin: float) -> None:
    """Adds a blocker. One that lies in the plane of another is a seam of the same wall."""
    offset = dot(gap.normal, hub) - gap.distance
    for index in range(probe.blocker_count - 1, -1, -1):
        other = probe.blockers[index]
        hides = _is_behind(gap.normal, gap.point, other.point, skin)
        is_nearer = gap.distance < dot(other.normal, hub) - other.offset - 1e-9
        if _is_behind(other.normal, other.point, gap.point, skin) and not (hides and is_nearer):
            return
        if hides:
            _drop(probe, index)
    if probe.blocker_count == BLOCKER_CAPACITY:
        farthest, widest = -1, gap.distance
        for index in range(BLOCKER_CAPACITY):
            width = dot(probe.blockers[index].normal, hub) - probe.blockers[index].offset
            if width > widest:
                farthest, widest = index, width
        if farthest < 0:
            return
        _drop(probe, farthest)
    blocker: Blocker = probe.blockers[probe.blocker_count]
    blocker.body, blocker.drift, blocker.is_vetted = facet.body, facet.drift, False
    blocker.normal, blocker.offset, blocker.point = gap.normal, offset, gap.point
    blocker.arm, blocker.crest = gap.point + gap.normal * gap.distance - hub, crest
    probe.blocker_count += 1
