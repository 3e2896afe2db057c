"""Finds the pose in which a vehicle stands on the ground."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from physics.bullet.mirror import Mirror, QueryFilter
from physics.core.vectors import UP, Frame, Vec3, cross, normalized, to_local, to_world

DOWN = Vec3(0.0, 0.0, -1.0)
HEADROOM = 0.5  # m above the asked position that ground may be, and still count as at it
DEPTH = 1e4  # m to look down
STEEPEST = 1.2  # rise per run; ground further off the middle's is a wall or a pit
LEAST_RISE, MOST_RISE = 0.1, 1.0  # m, that bound how far a wheel looks for it
WALL_COSINE = 0.5
FITS = 2
FLUSH = 1e-6  # m

Pose = tuple[Vec3, Frame]


class Foot(NamedTuple):
    """Where a wheel or a leg meets the ground, in the preset's frame."""

    point: Vec3
    give: float  # m by which it may start inside a bump


def frame_facing(heading: float, up: Vec3 = UP) -> Frame:
    """Axes with this `up`, whose forward has this heading from above: degrees left of +Y."""
    across = Vec3(math.cos(math.radians(heading)), math.sin(math.radians(heading)), 0.0)
    forward = normalized(cross(up, across))
    return Frame(cross(forward, up), forward, up)


def ground_under(
    mirror: Mirror, query_filter: QueryFilter, position: Vec3
) -> tuple[Vec3, Vec3] | None:
    """The point and normal of the ground at or under `position`, or else of a hill above it."""
    for above in (HEADROOM, DEPTH):
        if hit := mirror.ray(position + UP * above, DOWN, DEPTH, query_filter):
            return position + UP * (above - hit.distance), hit.normal
    return None


def stand(
    mirror: Mirror, query_filter: QueryFilter, feet: Sequence[Foot], position: Vec3, heading: float
) -> Pose:
    """The origin and axes of a plane through the ground under `feet`.

    It starts from the slope under the middle. If that leaves feet with no ground near, it was
    only a rock's or a bank's, and the level is tried. With no ground, it is level at `position`.
    """
    level, ground = frame_facing(heading), ground_under(mirror, query_filter, position)
    floor = ground[0].z if ground else position.z - DEPTH
    ground = _deck_above(mirror, query_filter, feet, (position, level), floor) or ground
    if ground is None:
        return position, level
    point, normal = ground
    sloped = frame_facing(heading, normal) if normal.z > WALL_COSINE else level
    pose, misses = _settle(mirror, query_filter, feet, (point, sloped), heading)
    if misses:
        other, other_misses = _settle(mirror, query_filter, feet, (point, level), heading)
        return other if other_misses <= misses else pose
    return pose


def stand_trailer(
    mirror: Mirror,
    query_filter: QueryFilter,
    feet: Sequence[Foot],
    position: Vec3,
    heading: float,
    rise: float,
) -> Pose:
    """Looks from `rise` higher for a ramp, and lower again if that was only a thing under it."""
    pose = stand(mirror, query_filter, feet, position + UP * rise, heading)
    if all(math.isnan(_rise_at(mirror, query_filter, pose, foot.point)) for foot in feet):
        return stand(mirror, query_filter, feet, position, heading)
    return pose


def _deck_above(
    mirror: Mirror, query_filter: QueryFilter, feet: Sequence[Foot], pose: Pose, floor: float
) -> tuple[Vec3, Vec3] | None:
    """Ground above the middle's `floor` that carries every foot, as over a seam or a pit."""
    (position, frame), drop = pose, 0.0
    top = position + UP * HEADROOM
    reach = top.z - floor - LEAST_RISE
    for foot in feet:
        hit = reach > 0 and mirror.ray(top + to_world(frame, foot.point), DOWN, reach, query_filter)
        if not hit:
            return None
        drop = max(drop, hit.distance)
    return top + DOWN * drop, UP


def _rise_at(mirror: Mirror, query_filter: QueryFilter, pose: Pose, foot: Vec3) -> float:
    """How far the ground is above a foot. NaN if there is none near."""
    reach = min(STEEPEST * math.hypot(foot.x, foot.y), MOST_RISE) + LEAST_RISE
    hit = mirror.ray(pose[0] + to_world(pose[1], foot) + UP * reach, DOWN, 2 * reach, query_filter)
    return reach - hit.distance if hit else math.nan


def _settle(
    mirror: Mirror, query_filter: QueryFilter, feet: Sequence[Foot], pose: Pose, heading: float
) -> tuple[Pose, int]:
    """Fits the pose to the ground near the feet, and counts those that have none."""
    places = np.array([(1.0, point.x, point.y) for point, _ in feet])
    for attempt in range(FITS + 1):
        found = [_rise_at(mirror, query_filter, pose, foot.point) for foot in feet]
        rises = np.nan_to_num(found)
        if attempt == FITS or np.abs(rises).max() < FLUSH:
            break
        fit = np.linalg.lstsq(places, rises, rcond=1e-6)[0]
        (origin, frame), (lift, roll, pitch) = pose, fit.tolist()
        leftover = float(np.max(rises - places @ fit - [foot.give for foot in feet]))
        up = normalized(cross(frame.right + UP * roll, frame.forward + UP * pitch))
        pose = origin + UP * (lift + max(leftover, 0.0)), frame_facing(heading, up)
    return pose, sum(map(math.isnan, found))


def hang(origin: Vec3, frame: Frame, feet: Sequence[Foot], coupler: Vec3, hitch: Vec3) -> Pose:
    """Pitches a standing trailer about its wheels, and slides it, until it is on the hitch."""
    pivot = Vec3(0.0, sum(foot.point.y for foot in feet) / len(feet), 0.0)
    reach, wanted = coupler - pivot, to_local(frame, hitch - origin) - pivot
    pitch = math.atan2(wanted.z, wanted.y) - math.atan2(reach.z, reach.y)
    forward = frame.forward * math.cos(pitch) + frame.up * math.sin(pitch)
    frame = Frame(frame.right, forward, cross(frame.right, forward))
    return hitch - to_world(frame, coupler), frame


def frame_upright(frame: Frame) -> Frame:
    """The same heading and pitch with no lean, as a bike stands across a slope."""
    right = normalized(cross(frame.forward, UP))
    return Frame(right, frame.forward, cross(right, frame.forward))
