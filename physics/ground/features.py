"""Turning the touches at the two ends of a step into the fewest features that describe it."""

import math

from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import Vec3, dot, norm, normalized
from physics.ground.course import Course, set_course
from physics.ground.probe import Feature, Finding, Probe
from physics.ground.step import EDGE_HANDICAP, STRIDE, TIE, Step, travel_over
from physics.ground.touch import ALIKE, extent

STEP_FEATURES = 3
"""The most features that one step adds."""

GENTLE = math.sqrt(1.0 - ALIKE * ALIKE)
"""The slope against its own normal up to which the hub's path is on one smooth surface."""

LONG_STEP = 2.0 * STRIDE
"""Radii. The facets at the ends of a longer step would leave a hole between them."""

SHORT_PATH = 0.02
"""Radii. Over a shorter path, the direction of travel says nothing about the slope."""


@kernel
def add_features(probe: Probe, course: Course, step: Step) -> bool:
    """Returns whether the step is over one smooth surface, which then sets the course."""
    start, end, second = probe.start, probe.best, probe.second
    drift, duration = end.facet.drift, step.until - step.since
    travel = travel_over(end.facet, step)
    path = travel - step.solid.up * (end.length - start.length)
    climb = dot(end.normal, path)
    is_smooth = (
        start.is_found
        and end.is_found
        and not (start.is_edge or end.is_edge)
        and start.facet.drift == drift
        and dot(start.normal, end.normal) > ALIKE
        and abs(climb) <= GENTLE * norm(path) + TIE * step.size
    )
    is_long = start.is_found and end.is_found and norm(travel) > LONG_STEP * step.size
    if is_smooth or is_long:  # the plane through both touches crosses seams with no step in length
        normal = end.normal if is_smooth else step.solid.up
        tilt = dot(normal, path) / (dot(path, path) + (SHORT_PATH * step.size) ** 2)
        normal = normalized(normal - path * tilt)
        hub = step.solid.top - drift * step.until - step.solid.up * end.length
        point = hub - normal * extent(step.solid, normal)
        _add(probe, step, end, True, normal, point)
        set_course(course, step.solid, step.velocity * duration, normal, point)
        course.hit_normal, course.facet = end.normal, end.facet
    else:
        _add_contact(probe, step, end, step.until)
        _add_contact(probe, step, start, step.since)
    if second.is_found:
        _add_contact(probe, step, second, step.until)
    return is_smooth


@kernel
def reuse_course(probe: Probe, course: Course) -> None:
    """Makes the course's plane the only feature of this tick."""
    probe.feature_count, probe.blocker_count = 1, 0
    feature = probe.features[0]
    feature.body, feature.is_plane = course.facet.body, True
    feature.since, feature.until = -math.inf, math.inf
    feature.facet.normal, feature.facet.a = course.normal, course.point
    feature.facet.drift = course.facet.drift


@shared_kernel
def _add_contact(probe: Probe, step: Step, contact: Finding, time: float) -> None:
    """A face is kept as its whole plane if that lifts the wheel at neither end of the step."""
    if not contact.is_found:
        return
    length, relative = contact.length, step.velocity - contact.facet.drift
    lift = dot(contact.normal, relative) / dot(contact.normal, step.solid.up)
    early = probe.start.length - (length + lift * (step.since - time))
    late = probe.best.length - (length + lift * (step.until - time))
    is_plane = not contact.is_edge and max(early, late) <= 2.0 * EDGE_HANDICAP * step.size
    top = step.solid.top - step.velocity * step.until + relative * time
    _add(probe, step, contact, is_plane, contact.normal, top + contact.arm)


@kernel
def _add(
    probe: Probe, step: Step, contact: Finding, is_plane: bool, normal: Vec3, point: Vec3
) -> None:
    facet = contact.facet
    until = step.until if step.until < step.dt else math.inf
    feature: Feature
    for index in range(probe.feature_count):
        feature = probe.features[index]
        known = feature.facet
        if is_plane:
            is_same = dot(known.normal, normal) > 1.0 - 1e-9
            is_same &= abs(dot(normal, point - known.a)) < TIE * step.size
        else:
            is_same = known.a == facet.a and known.b == facet.b and known.c == facet.c
        is_same &= feature.is_plane == is_plane and feature.body == facet.body
        if is_same and feature.until >= step.since:
            feature.until = until
            return
    feature = probe.features[probe.feature_count]
    probe.feature_count += 1
    feature.body, feature.is_plane = facet.body, is_plane
    feature.since, feature.until = step.since if step.since > 0.0 else -math.inf, until
    if is_plane:
        feature.facet.normal, feature.facet.a, feature.facet.drift = normal, point, facet.drift
    else:
        feature.facet = facet
