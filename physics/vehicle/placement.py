"""Finds the pose in which a vehicle stands on the ground."""

import math
from collections.abc import Sequence

import numpy as np

from physics.core.vectors import UP, Frame, Vec3, cross, normalized, to_local, to_world
from physics.mirror import Mirror, Sight

DOWN = Vec3(0.0, 0.0, -1.0)
HEADROOM = 0.5  # m above the asked position that ground may be, and still count as at it
DEPTH = 1e4  # m to look down
STEEPEST = 1.2  # rise per run; ground further off the middle's is a wall or a pit
LEAST_RISE, MOST_RISE = 0.1, 1.0  # m, that bound how far a wheel looks for it
WALL_COSINE = 0.5
SUNK = 0.05  # m by which a wheel may start inside a bump

Pose = tuple[Vec3, Frame]


def frame_facing(heading: float, up: Vec3 = UP) -> Frame:
    """Axes with this `up`, whose forward has this heading from above: degrees left of +Y."""
    across = Vec3(math.cos(math.radians(heading)), math.sin(math.radians(heading)), 0.0)
    forward = normalized(cross(up, across))
    return Frame(cross(forward, up), forward, up)


def stand(
    mirror: Mirror, sight: Sight, feet: Sequence[Vec3], position: Vec3, heading: float
) -> Pose:
    """The origin and axes of a plane through the ground under `feet`, which are local points.

    With no ground there, it is level at `position`.
    """
    mirror.sync()
    hit = mirror.ray(position + UP * HEADROOM, DOWN, DEPTH, sight)
    if hit is None or hit.normal.z <= 0:
        hit = mirror.ray(position + UP * DEPTH, DOWN, DEPTH, sight)  # it was asked for under a hill
        if hit is None:
            return position, frame_facing(heading)
        position += UP * (DEPTH - HEADROOM)

    def rise_at(point: Vec3, foot: Vec3) -> float:
        reach = min(STEEPEST * math.hypot(foot.x, foot.y), MOST_RISE) + LEAST_RISE
        under = mirror.ray(point + UP * reach, DOWN, 2 * reach, sight)
        return reach - under.distance if under else 0.0

    origin = position + UP * (HEADROOM - hit.distance)
    frame = frame_facing(heading, hit.normal if hit.normal.z > WALL_COSINE else UP)
    for _ in range(2):
        rises = [rise_at(origin + to_world(frame, foot), foot) for foot in feet]
        if max(map(abs, rises)) < 1e-6:
            break
        places = np.array([(1.0, foot.x, foot.y) for foot in feet])
        fit = np.linalg.lstsq(places, rises, rcond=1e-6)[0]
        lift, roll, pitch = fit.tolist()
        leftover = float(np.max(rises - places @ fit))
        origin += UP * (lift + max(leftover - SUNK, 0.0))
        frame = frame_facing(
            heading, normalized(cross(frame.right + UP * roll, frame.forward + UP * pitch))
        )
    return origin, frame


def hang(origin: Vec3, frame: Frame, feet: Sequence[Vec3], coupler: Vec3, hitch: Vec3) -> Pose:
    """Pitches a standing trailer about its wheels, and slides it, until it is on the hitch."""
    pivot = Vec3(0.0, sum(foot.y for foot in feet) / len(feet), 0.0)
    reach, wanted = coupler - pivot, to_local(frame, hitch - origin) - pivot
    pitch = math.atan2(wanted.z, wanted.y) - math.atan2(reach.z, reach.y)
    forward = frame.forward * math.cos(pitch) + frame.up * math.sin(pitch)
    frame = Frame(frame.right, forward, cross(frame.right, forward))
    return hitch - to_world(frame, coupler), frame


def frame_upright(frame: Frame) -> Frame:
    """The same heading and pitch with no lean, as a bike stands across a slope."""
    right = normalized(cross(frame.forward, UP))
    return Frame(right, frame.forward, cross(right, frame.forward))
