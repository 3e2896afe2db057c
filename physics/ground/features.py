"""Contact reduction: turns the hits at the two ends of a step into the fewest features."""

import math

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import (
    EDGE_BIAS,
    HEIGHT_TOLERANCE,
    LONG_STEP,
    SAME_PLANE_COSINE,
    SHORT_PATH,
    SMOOTH_COSINE,
    SMOOTH_SINE,
)
from physics.core.vectors import Vec3, dot, norm, normalized
from physics.ground.cached_plane import CachedPlane, cache_plane
from physics.ground.result import CastResult, ContactPoint, Feature
from physics.ground.shape_cast import tire_support
from physics.ground.step import Step, travel_over

STEP_FEATURES = 3
"""The most features that one step adds."""


@kernel
def add_features(result: CastResult, plane: CachedPlane, step: Step) -> bool:
    """Adds a step's features. Returns whether it crossed one smooth surface.

    A smooth step becomes the one plane that contains the hub's path p, so that seams cause no jump
    in suspension length. Its normal is the hit's normal n, made perpendicular to the path:

        n' = normalized(n - p (n · p) / (p · p + ε²))        ε = SHORT_PATH · radius
    """
    start, end, second = result.start, result.best, result.second
    shape_velocity, duration = end.triangle.shape_velocity, step.end_time - step.start_time
    travel = travel_over(end.triangle, step)
    path = travel - step.cylinder.up * (end.length - start.length)
    climb = dot(end.normal, path)
    is_smooth = (
        start.is_found
        and end.is_found
        and not (start.is_edge or end.is_edge)
        and start.triangle.shape_velocity == shape_velocity
        and dot(start.normal, end.normal) > SMOOTH_COSINE
        and abs(climb) <= SMOOTH_SINE * norm(path) + HEIGHT_TOLERANCE * step.tire_radius
    )
    is_long = start.is_found and end.is_found and norm(travel) > LONG_STEP * step.tire_radius
    if is_smooth or is_long:
        normal = end.normal if is_smooth else step.cylinder.up
        tilt = dot(normal, path) / (dot(path, path) + (SHORT_PATH * step.tire_radius) ** 2)
        normal = normalized(normal - path * tilt)
        hub = step.cylinder.top - shape_velocity * step.end_time - step.cylinder.up * end.length
        point = hub - normal * tire_support(step.cylinder, normal)
        _add(result, step, end, True, normal, point)
        cache_plane(plane, step.cylinder, step.velocity * duration, normal, point)
        plane.hit_normal, plane.triangle = end.normal, end.triangle
    else:
        _add_contact(result, step, end, step.end_time)
        _add_contact(result, step, start, step.start_time)
    if second.is_found:
        _add_contact(result, step, second, step.end_time)
    return is_smooth


@kernel
def reuse_plane(result: CastResult, plane: CachedPlane) -> None:
    """Makes the cached plane the only feature of this tick."""
    result.feature_count, result.speculative_count = 1, 0
    feature = result.features[0]
    feature.body, feature.is_plane = plane.triangle.body, True
    feature.start_time, feature.end_time = -math.inf, math.inf
    feature.triangle.normal, feature.triangle.a = plane.normal, plane.point
    feature.triangle.shape_velocity = plane.triangle.shape_velocity


@shared_kernel
def _add_contact(result: CastResult, step: Step, contact: ContactPoint, time: float) -> None:
    """Adds a contact's triangle, or its whole plane if that lifts the wheel at neither end."""
    if not contact.is_found:
        return
    length, relative = contact.length, step.velocity - contact.triangle.shape_velocity
    lift = dot(contact.normal, relative) / dot(contact.normal, step.cylinder.up)
    early = result.start.length - (length + lift * (step.start_time - time))
    late = result.best.length - (length + lift * (step.end_time - time))
    is_plane = not contact.is_edge and max(early, late) <= 2.0 * EDGE_BIAS * step.tire_radius
    top = step.cylinder.top - step.velocity * step.end_time + relative * time
    _add(result, step, contact, is_plane, contact.normal, top + contact.arm)


@kernel
def _add(
    result: CastResult, step: Step, contact: ContactPoint, is_plane: bool, normal: Vec3, point: Vec3
) -> None:
    """Adds a feature, or extends the time of an equal one from the step before."""
    triangle = contact.triangle
    end_time = step.end_time if step.end_time < step.dt else math.inf
    feature: Feature
    for index in range(result.feature_count):
        feature = result.features[index]
        known = feature.triangle
        if is_plane:
            is_same = dot(known.normal, normal) > SAME_PLANE_COSINE
            is_same &= abs(dot(normal, point - known.a)) < HEIGHT_TOLERANCE * step.tire_radius
        else:
            is_same = known.a == triangle.a and known.b == triangle.b and known.c == triangle.c
        is_same &= feature.is_plane == is_plane and feature.body == triangle.body
        if is_same and feature.end_time >= step.start_time:
            feature.end_time = end_time
            return
    feature = result.features[result.feature_count]
    result.feature_count += 1
    feature.body, feature.is_plane = triangle.body, is_plane
    feature.start_time = step.start_time if step.start_time > 0.0 else -math.inf
    feature.end_time = end_time
    if is_plane:
        feature.triangle.normal = normal
        feature.triangle.a = point
        feature.triangle.shape_velocity = triangle.shape_velocity
    else:
        feature.triangle = triangle
