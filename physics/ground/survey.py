"""One step of a cast: each facet near the wheel is ridden on, blocks it, or does not matter."""

import math

from physics.core.kernel import kernel
from physics.core.vectors import Vec3, dot
from physics.ground.facets import Facet
from physics.ground.obstacles import drop_buried, meet
from physics.ground.probe import Finding, Probe
from physics.ground.step import EDGE_HANDICAP, SHOULDER, SKIN, TIE, TINY_LENGTH, Step, travel_over
from physics.ground.touch import (
    ALIKE,
    RIDEABLE,
    Solid,
    Touch,
    extent,
    facing,
    highest,
    moved,
    plane_length,
    touch_facet,
)

DISTINCT = 0.999
"""The cosine under which two touches are two contacts. Else a wheel at rest would rock on them."""


@kernel
def begin_step(probe: Probe, step: Step, reach: float, normal: Vec3) -> None:
    """Starts from the facet that was ridden last, whose plane rules out most others.

    Until something is found, the plane with this normal that is touched at `reach` does so.
    """
    best, was_found = probe.best, probe.best.is_found
    best.length, best.normal = reach, normal
    best.arm = -(step.solid.up * reach + normal * extent(step.solid, normal))
    best.is_found = best.is_edge = probe.second.is_found = probe.is_rough = False
    if was_found:
        touch = _touch(moved(step.solid, best.facet.drift * -step.until), best.facet, reach)
        if touch.length < reach:
            _note(best, touch)


@kernel
def _touch(solid: Solid, facet: Facet, longest: float) -> Touch:
    """With its point taken from the top of the strut, so that moving bodies can be compared."""
    touch = touch_facet(solid, facet, RIDEABLE, longest)
    return Touch(touch.length, touch.normal, touch.point - solid.top, touch.is_edge)


@kernel
def _note(contact: Finding, touch: Touch) -> None:
    contact.length, contact.normal, contact.arm, contact.is_edge = touch
    contact.is_found = True


@kernel
def _noted(contact: Finding) -> Touch:
    return Touch(contact.length, contact.normal, contact.arm, contact.is_edge)


@kernel
def _distance_outside(facet: Facet, point: Vec3, axis: Vec3) -> float:
    """How far a facet keeps from a point along an axis, either way."""
    a, b, c = dot(facet.a - point, axis), dot(facet.b - point, axis), dot(facet.c - point, axis)
    return max(min(a, b, c), -max(a, b, c)) - facet.radius


@kernel
def consider(probe: Probe, facet: Facet, step: Step) -> None:
    best, size = probe.best, step.size
    solid = moved(step.solid, facet.drift * -step.until)
    if _is_out_of_reach(probe, facet, step, solid):
        return
    normal = facing(facet, solid.up)
    soonest = -math.inf  # no part of the facet is touched before its plane
    if dot(normal, solid.up) >= RIDEABLE:
        soonest = plane_length(solid, normal, facet.a + normal * facet.radius)
    to_beat = best.length + (EDGE_HANDICAP * size if best.is_edge else 0.0)
    longest = to_beat + SKIN * size
    if soonest > (to_beat - TINY_LENGTH if dot(normal, best.normal) > DISTINCT else longest):
        return

    shortest = -math.inf
    if solid.radius + solid.rounding == 0.0:  # a ray starts at the top of the strut
        shortest = -size - abs(dot(travel_over(facet, step), solid.up))
    elif soonest < min(step.length, best.length) - SHOULDER * size:
        shortest = meet(probe, facet, step, solid)
    if shortest < math.inf and facet.mask & step.mask:
        touch = _touch(solid, facet, longest)
        if shortest <= touch.length <= longest:
            _rank(probe, facet, touch, size)


@kernel
def _is_out_of_reach(probe: Probe, facet: Facet, step: Step, solid: Solid) -> bool:
    """Three cheap proofs that a facet is not met before the best contact so far."""
    best, size = probe.best, step.size
    contact = solid.top + best.arm
    rise = highest(facet, best.normal) - dot(best.normal, contact)
    if best.is_edge:  # a face that is flush with an edge replaces it, so no proof may rule it out
        rise += 2.0 * TIE * size
    if rise <= TIE * size:
        return True  # it is under that contact's plane, which the whole tire is above
    probe.is_rough |= abs(dot(facet.normal, step.floor)) < ALIKE
    ahead = max(_distance_outside(facet, contact, step.forward), 0.0)
    if rise < min(ahead * ahead * dot(best.normal, solid.up) / (4.0 * size), SHOULDER * size):
        return True  # the tread curves away from that plane by twice as much
    beside = _distance_outside(facet, solid.top - solid.up * step.length, solid.axle)
    slide = abs(dot(solid.up, solid.axle)) * (abs(best.length - step.length) + rise)
    slide += abs(dot(travel_over(facet, step), solid.axle))
    return beside > solid.half_width + solid.rounding + SKIN * size + slide


@kernel
def _rank(probe: Probe, facet: Facet, touch: Touch, size: float) -> None:
    best, second = probe.best, probe.second
    handicap = EDGE_HANDICAP * size * (int(touch.is_edge) - int(best.is_edge))
    is_sooner = not second.is_found or touch.length < second.length
    # Two facets tie on an edge that they share, and the one that is being ridden must keep it.
    if touch.length + handicap < best.length - TINY_LENGTH:
        if best.is_found and _is_second(touch, _noted(best), size):
            probe.second = best
        _note(best, touch)
        best.facet = facet
    elif best.is_found and is_sooner and _is_second(_noted(best), touch, size):
        _note(second, touch)
        second.facet = facet


@kernel
def _is_second(first: Touch, other: Touch, size: float) -> bool:
    """Whether the other touch is on a surface of its own, and not on a seam of the first's.

    A seam lies in the first touch's plane. A step or the far side of a V stands above it.
    """
    lag = other.length - first.length
    is_above = dot(first.normal, other.point - first.point) > max(lag, 0.0) + EDGE_HANDICAP * size
    return is_above and lag < SKIN * size and dot(first.normal, other.normal) < DISTINCT


@kernel
def end_step(probe: Probe, step: Step) -> None:
    """Drops what looked like a second contact or a blocker only until the best touch was known."""
    if probe.second.is_found:
        probe.second.is_found = _is_second(_noted(probe.best), _noted(probe.second), step.size)
    drop_buried(probe, step)
