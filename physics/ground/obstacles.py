"""Facets that stand high beside or ahead of a wheel: which of them block it, and where."""

import math

from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import Vec3, dot
from physics.ground.blockers import Blocker, Gap, gap_along, sweep
from physics.ground.facets import Facet
from physics.ground.probe import BLOCKER_CAPACITY, Finding, Probe
from physics.ground.step import EDGE_HANDICAP, SHOULDER, SKIN, TIE, TINY_LENGTH, Step, travel_over
from physics.ground.touch import (
    GLANCING,
    RIDEABLE,
    Solid,
    covers,
    edge_count,
    extent,
    facing,
    highest,
    touch_facet,
)

FLUSH_WITH = 0.3
"""Skins. A blocker that stands out less from another's plane is part of the same wall."""


@shared_kernel
def meet(probe: Probe, facet: Facet, step: Step, solid: Solid) -> float:
    """Runs the wheel at a facet with its strut held still, and notes the facet if it blocks.

    Returns the shortest length at which the strut may ride it, which is infinite for a blocker.
    """
    travel, shoulder = travel_over(facet, step), SHOULDER * step.size
    is_wall = edge_count(facet) > 1 and abs(dot(facet.normal, solid.up)) < RIDEABLE
    if _is_low(probe, facet, step, solid, travel, is_wall):
        return -math.inf
    overhead = step.length - shoulder  # what is touched sooner, yet was not hit, is a roof
    hub = solid.top - solid.up * step.length - travel
    face = facing(facet, hub - facet.a)
    face_gap = gap_along(solid, facet, hub, face) + min(dot(face, travel), 0.0)
    if edge_count(facet) > 1 and face_gap > SKIN * step.size:
        return overhead
    share, gap, is_hit = sweep(solid, facet, hub, travel)
    if dot(gap.normal, solid.up) >= RIDEABLE:
        return -math.inf if is_hit else overhead
    is_level = edge_count(facet) > 1 and not is_wall
    if is_level and gap.distance < -min(shoulder, 0.9 * (solid.half_width + solid.rounding)):
        return -step.size  # no blocker lets a wheel in so deep: it has sunk into the ground
    hub += travel * share
    if _is_in_the_way(facet, step, hub, share, gap, is_hit):
        higher = gap.point + solid.up * (1.5 * shoulder)
        crest = higher if is_wall and covers(facet, higher) else gap.point
        if not _is_buried(probe.best, step, crest, facet.drift):
            _block(probe, facet, gap, hub, crest, SKIN * step.size)
    return math.inf if is_hit else overhead


@kernel
def _is_low(
    probe: Probe, facet: Facet, step: Step, solid: Solid, travel: Vec3, is_wall: bool
) -> bool:
    """Whether all of a facet that the wheel can reach, from whichever side, is under its shoulder.

    A wall gets no such allowance, since the edges inside a finely divided one would be a ladder.
    """
    allowance, skin = (EDGE_HANDICAP if is_wall else SHOULDER) * step.size, SKIN * step.size
    hub = solid.top - solid.up * step.length
    bottom = dot(step.floor, hub) - max(dot(step.floor, travel), 0.0) - extent(solid, step.floor)
    if highest(facet, step.floor) <= bottom + allowance:
        return True
    slide = abs(dot(travel, solid.axle)) + 2.0 * step.size * abs(dot(solid.up, solid.axle))
    half_width = solid.half_width + solid.rounding + skin + slide
    larger = Solid(solid.top, solid.up, solid.axle, step.size + skin, half_width, 0.0)
    clear = min(step.length, probe.best.length) - skin - EDGE_HANDICAP * step.size
    touch = touch_facet(larger, facet, GLANCING, clear)
    is_slight = (
        touch.length >= clear - allowance and dot(step.floor, touch.point) <= bottom + allowance
    )
    return touch.length >= clear or is_slight


@kernel
def _is_in_the_way(
    facet: Facet, step: Step, hub: Vec3, share: float, gap: Gap, is_hit: bool
) -> bool:
    """A blocker's plane holds for the whole tick, so it must never cross the wheel's free path."""
    now, up = step.since + (step.until - step.since) * share, step.solid.up
    closing = -dot(gap.normal, step.velocity - facet.drift)
    first_gap, last_gap = gap.distance + closing * now, gap.distance - closing * (step.dt - now)
    is_passing = not is_hit and last_gap < 0.0  # or it is hit in a later step
    is_leaving = now > 0.0 and first_gap < -TIE * step.size
    is_far = min(gap.distance, last_gap) > SKIN * step.size
    is_upper = dot(gap.normal, up) < -RIDEABLE or -highest(facet, -up) > dot(hub, up)
    is_seen = facet.mask & (step.upper_mask if is_upper else step.mask) != 0
    return is_seen and not (is_passing or is_leaving or is_far)


@kernel
def drop_buried(probe: Probe, step: Step) -> None:
    """Drops this step's blockers that are only seams of the ground that the wheel rides."""
    for index in range(probe.blocker_count - 1, -1, -1):
        blocker = probe.blockers[index]
        if not blocker.is_vetted and _is_buried(probe.best, step, blocker.crest, blocker.drift):
            _drop(probe, index)
        else:
            blocker.is_vetted = True


@kernel
def _is_buried(best: Finding, step: Step, crest: Vec3, drift: Vec3) -> bool:
    height = dot(best.normal, crest + drift * step.until - step.solid.top - best.arm)
    return best.is_found and height <= SHOULDER * step.size


@kernel
def _drop(probe: Probe, index: int) -> None:
    probe.blocker_count -= 1
    probe.blockers[index] = probe.blockers[probe.blocker_count]


@kernel
def _is_behind(normal: Vec3, plane_point: Vec3, point: Vec3, skin: float) -> bool:
    return dot(normal, point - plane_point) < FLUSH_WITH * skin


@kernel
def _block(probe: Probe, facet: Facet, gap: Gap, hub: Vec3, crest: Vec3, skin: float) -> None:
    """Adds a blocker. One that lies in the plane of another is a seam of the same wall."""
    offset = dot(gap.normal, hub) - gap.distance
    for index in range(probe.blocker_count - 1, -1, -1):
        other = probe.blockers[index]
        hides = _is_behind(gap.normal, gap.point, other.point, skin)
        is_nearer = gap.distance < dot(other.normal, hub) - other.offset - TINY_LENGTH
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
