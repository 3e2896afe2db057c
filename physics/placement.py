"""Finds the pose in which a vehicle stands on the ground."""

import math
from collections.abc import Sequence

import numpy as np

from physics.core.vectors import UP, Frame, Vec3, cross, normalized, to_local, to_world
from physics.mirror import Mirror

DOWN = Vec3(0.0, 0.0, -1.0)
HEADROOM = 0.5  # m above the asked position that ground may be, and still count as at it
DEPTH = 1e4  # m to look down
STEEPEST = (
    1.2  # rise per run; ground further off than this from under the middle is a wall or a pit
)

Pose = tuple[Vec3, Frame]


def frame_facing(heading: float, up: Vec3 = UP) -> Frame:
    """Axes with this `up`, whose forward has this heading from above: degrees left of +Y."""
    across = Vec3(math.cos(math.radians(heading)), math.sin(math.radians(heading)), 0.0)
    forward = normalized(cross(up, across))
    return Frame(cross(forward, up), forward, up)


def _height_under(
    mirror: Mirror, point: Vec3, above: float, reach: float, team: int
) -> float | None:
    hit = mirror.ray(point + UP * above, DOWN, above + reach, team)
    return None if hit is None else point.z + above - hit[0]


def stand(mirror: Mirror, feet: Sequence[Vec3], position: Vec3, heading: float, team: int) -> Pose:
    """The origin and axes of a plane through the ground under `feet`, which are local points.

    With no ground there, it is level at `position`.
    """
    mirror.sync()
    hit = mirror.ray(position + UP * HEADROOM, DOWN, DEPTH, team)
    if hit is None or hit[1][2] <= 0:
        hit = mirror.ray(position + UP * DEPTH, DOWN, DEPTH, team)  # it was asked for under a hill
        if hit is None:
            return position, frame_facing(heading)
        position += UP * (DEPTH - HEADROOM)
    origin, up = position + UP * (HEADROOM - hit[0]), Vec3(*hit[1])
    frame = frame_facing(heading, up if up.z > 0.5 else UP)
    for _ in range(2):
        points = [origin + to_world(frame, foot) for foot in feet]
        rises = []
        for point, foot in zip(points, feet, strict=True):
            reach = min(STEEPEST * math.hypot(foot.x, foot.y), 1.0) + 0.1
            height = _height_under(mirror, point, reach, reach, team)
            rises.append(0.0 if height is None else height - point.z)
        if max(map(abs, rises)) < 1e-6:
            break
        places = np.array([(1.0, foot.x, foot.y) for foot in feet])
        fit = np.linalg.lstsq(places, rises, rcond=1e-6)[0]
        lift, roll, pitch = fit.tolist()
        leftover = float(np.max(rises - places @ fit))  # no wheel starts far inside a bump
        origin += UP * (lift + max(leftover - 0.05, 0.0))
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
