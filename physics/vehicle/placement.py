"""Finds the pose in which a vehicle stands on the ground.

A `Vehicle` runs these kernels as Python, and a `Batch` compiles them.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from physics.blueprint import Blueprint
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import UP, ZERO, Frame, Vec3, cross, dot, normalized, to_local, to_world
from physics.ground.rays import Search, cast_ray

DOWN = Vec3(0.0, 0.0, -1.0)
HEADROOM = 0.5  # m above the asked position that ground may be, and still count as at it
DEPTH = 1e4  # m to look down
STEEPEST = 1.2  # rise per run; ground further off the middle's is a wall or a pit
LEAST_RISE, MOST_RISE = 0.1, 1.0  # m, that bound how far a wheel looks for it
WALL_COSINE = 0.5
FITS = 2
FLUSH = 1e-6  # m
SUNK = 0.05  # m by which a wheel may start inside a bump
LEG_POINTS = (-0.5, -0.3, -0.1, 0.1, 0.3, 0.5)  # of its width; a trailer's legs collide as one box

Pose = tuple[Vec3, Frame]


class Foot(NamedTuple):
    """Where a wheel or a leg meets the ground, in the preset's frame."""

    point: Vec3
    give: float  # m by which it may start inside a bump
    weights: Vec3  # of the ground's rise here, in the least-squares plane's lift and two slopes


@lru_cache(maxsize=64)
def feet_of(blueprint: Blueprint, has_legs: bool) -> tuple[Foot, ...]:
    coupler = blueprint.machine.coupler
    feet = [(Vec3(hub.x, hub.y, 0.0), SUNK) for hub in blueprint.hubs]
    if has_legs:
        feet += ((Vec3(x * coupler.legs_width, coupler.legs_y, 0.0), 0.0) for x in LEG_POINTS)
    inverse = np.linalg.pinv([(1.0, point.x, point.y) for point, _ in feet], rcond=1e-6).T.tolist()
    return tuple(Foot(*foot, Vec3(*row)) for foot, row in zip(feet, inverse, strict=True))


@shared_kernel
def _frame_facing(heading: float, up: Vec3) -> Frame:
    """Axes with this `up`, whose forward has this heading from above: degrees left of +Y."""
    across = Vec3(math.cos(math.radians(heading)), math.sin(math.radians(heading)), 0.0)
    forward = normalized(cross(up, across))
    return Frame(cross(forward, up), forward, up)


@kernel
def ground_under(search: Search, position: Vec3) -> tuple[Vec3, Vec3]:
    """The point and normal of the ground at or under `position`, or else of a hill above it.

    With neither, the normal is zero.
    """
    for above in (HEADROOM, DEPTH):
        hit = cast_ray(search, position + UP * above, DOWN, DEPTH)
        if hit.body >= 0:
            return position + UP * (above - hit.distance), hit.normal
    return position, ZERO


@kernel
def stand_lead(
    search: Search, feet: Sequence[Foot], position: Vec3, heading: float, has_rider: bool
) -> Pose:
    """A bike takes the ground's pitch, and stands with no lean across a slope."""
    origin, frame = _stand(search, feet, position, heading)
    if has_rider:
        right = normalized(cross(frame.forward, UP))
        frame = Frame(right, frame.forward, cross(right, frame.forward))
    return origin, frame


@kernel
def stand_trailer(
    search: Search, feet: Sequence[Foot], coupler: Vec3, tractor: Pose, hitch: Vec3, heading: float
) -> Pose:
    """Looks from higher up for a ramp, and lower again if that was only a thing under it."""
    hitch = tractor[0] + to_world(tractor[1], hitch)
    position = hitch - to_world(tractor[1], coupler)
    pose, is_carried = _stand(search, feet, position + UP * coupler.z, heading), False
    for index in range(len(feet)):
        is_carried |= not math.isnan(_rise_at(search, pose, feet[index].point))
    if not is_carried:
        pose = _stand(search, feet, position, heading)
    return _hang(pose, feet, coupler, hitch)


@shared_kernel
def _stand(search: Search, feet: Sequence[Foot], position: Vec3, heading: float) -> Pose:
    """The origin and axes of a plane through the ground under `feet`.

    It starts from the slope under the middle. If that leaves feet with no ground near, it was
    only a rock's or a bank's, and the level is tried. With no ground, it is level at `position`.
    """
    level = _frame_facing(heading, UP)
    point, normal = ground_under(search, position)
    floor = point.z if normal != ZERO else position.z - DEPTH
    deck = _deck_above(search, feet, (position, level), floor)
    if deck > floor:
        point, normal = Vec3(position.x, position.y, deck), UP
    if normal == ZERO:
        return position, level
    sloped = _frame_facing(heading, normal) if normal.z > WALL_COSINE else level
    pose, misses = _settle(search, feet, (point, sloped), heading)
    if misses:
        other, other_misses = _settle(search, feet, (point, level), heading)
        return other if other_misses <= misses else pose
    return pose


@kernel
def _deck_above(search: Search, feet: Sequence[Foot], pose: Pose, floor: float) -> float:
    """The height of ground that carries every foot, as over a seam or a pit, or else `floor`."""
    (position, frame), drop = pose, 0.0
    top = position + UP * HEADROOM
    reach = top.z - floor - LEAST_RISE
    if reach <= 0.0:
        return floor
    for index in range(len(feet)):
        hit = cast_ray(search, top + to_world(frame, feet[index].point), DOWN, reach)
        if hit.body < 0:
            return floor
        drop = max(drop, hit.distance)
    return top.z - drop


@shared_kernel
def _rise_at(search: Search, pose: Pose, foot: Vec3) -> float:
    """How far the ground is above a foot. NaN if there is none near."""
    reach = min(STEEPEST * math.hypot(foot.x, foot.y), MOST_RISE) + LEAST_RISE
    hit = cast_ray(search, pose[0] + to_world(pose[1], foot) + UP * reach, DOWN, 2.0 * reach)
    return reach - hit.distance if hit.body >= 0 else math.nan


@shared_kernel
def _settle(search: Search, feet: Sequence[Foot], pose: Pose, heading: float) -> tuple[Pose, int]:
    """Fits the pose to the ground near the feet, and counts those that have none."""
    misses = 0
    for attempt in range(FITS + 1):
        fit, misses, is_flush = ZERO, 0, True
        for index in range(len(feet)):
            rise = _rise_at(search, pose, feet[index].point)
            if math.isnan(rise):
                misses += 1
            else:
                fit, is_flush = fit + feet[index].weights * rise, is_flush and abs(rise) < FLUSH
        if attempt == FITS or is_flush:
            break
        leftover = 0.0
        for index in range(len(feet)):
            point = feet[index].point
            rise = _rise_at(search, pose, point)
            above = (0.0 if math.isnan(rise) else rise) - dot(fit, Vec3(1.0, point.x, point.y))
            leftover = max(leftover, above - feet[index].give)
        (origin, frame), (lift, roll, pitch) = pose, fit
        up = normalized(cross(frame.right + UP * roll, frame.forward + UP * pitch))
        pose = origin + UP * (lift + leftover), _frame_facing(heading, up)
    return pose, misses


@kernel
def _hang(pose: Pose, feet: Sequence[Foot], coupler: Vec3, hitch: Vec3) -> Pose:
    """Pitches a standing trailer about its wheels, and slides it, until it is on the hitch."""
    (origin, frame), pivot = pose, ZERO
    for index in range(len(feet)):
        pivot += Vec3(0.0, feet[index].point.y / len(feet), 0.0)
    reach, wanted = coupler - pivot, to_local(frame, hitch - origin) - pivot
    pitch = math.atan2(wanted.z, wanted.y) - math.atan2(reach.z, reach.y)
    forward = frame.forward * math.cos(pitch) + frame.up * math.sin(pitch)
    frame = Frame(frame.right, forward, cross(frame.right, forward))
    return hitch - to_world(frame, coupler), frame
