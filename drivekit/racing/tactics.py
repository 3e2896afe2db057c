"""Where to drive among other vehicles, and how fast: passing, following and leaving room."""

import math
from collections.abc import Callable
from typing import NamedTuple

from drivekit.racing.traffic import Box
from physics.core.vectors import clamp

EDGE_ROOM = 0.9  # m from a vehicle's side to the edge of the road
SIDE_ROOM = 1.1  # m between two vehicles, side by side
TOUCHING = 0.35  # m; with less than this between their sides, one is in the other's way
FORESIGHT = 0.8  # s for which another's drift is expected to go on
MERGE_GAP, MERGE_TIME = 2.0, 2.0  # m, and s of closing, to have on one behind before moving over
FOLLOWING_GAP, HEADWAY = 1.5, 0.35  # m and s
STANDING_GAP = 7.0  # m left to a vehicle at rest, to steer around it
CREEP, SWERVE = 2.5, 3.0  # m/s at which it does that, and m by which it aims wide
PASSING_GAP, PASSING_TIME = 15.0, 6.0  # m, and s of closing, at which it starts to pull out
BOLDNESS = 1.6  # times the braking that it counts on, for one whose lane it is leaving
LANE_STEP = 0.5  # m between the lanes that it weighs
# Costs are in m/s of speed lost.
EAGERNESS = 2.0  # for being behind one that is just as fast, so that it tries its luck beside
CHANGE_COST = 0.06  # for each m from the lane that it had chosen


class Move(NamedTuple):
    lane: float  # m to the right of the center line
    swerve: float  # m beyond it to aim for, to get around a vehicle at a creep
    speed: float  # m/s; the most that is safe
    is_blocked: bool  # whether that lane, too, has a vehicle standing just ahead


def choose_move(
    own: Box,
    others: list[Box],
    lane: float,
    *,
    half_width: float,
    road_width: float,
    pace: float,
    braking: float,
    cost_of: Callable[[float], float],
) -> Move:
    """`lane` is the last choice, `pace` its speed on an empty road, and `cost_of` rates lanes."""
    ahead = [other for other in others if other.rear + other.front > own.rear + own.front]
    left, right = _corridor(own, others, half_width, road_width, braking)
    count = max(math.ceil((right - left) / LANE_STEP), 1)
    lanes = [
        clamp(lane, left, right),
        *(left + (right - left) * n / count for n in range(count + 1)),
    ]
    reach = half_width + SIDE_ROOM - TOUCHING
    delays = [(*_sides(other), _delay(own, other, pace), other) for other in ahead]

    def cost(choice: float) -> float:
        met = [d for low, high, d, _ in delays if low < choice + reach and high > choice - reach]
        return max(met, default=0.0) + cost_of(choice) + CHANGE_COST * abs(choice - lane)

    lane = min(lanes, key=cost)
    speed, swerve, is_blocked = math.inf, 0.0, False
    for other in ahead:
        is_in_lane = _is_in_way(other, lane - half_width, lane + half_width)
        if is_in_lane or _is_in_way(other, own.left, own.right):
            safe = _safe_speed(own, other, braking if is_in_lane else BOLDNESS * braking)
            if not is_in_lane and safe < CREEP:
                if _is_in_way(other, *own.nose):
                    swerve = math.copysign(SWERVE, lane - other.middle)
                if not swerve or _gap(own, other) > FOLLOWING_GAP / 2:
                    safe = CREEP
            speed, is_blocked = min(speed, safe), is_blocked or (is_in_lane and safe < CREEP)
    return Move(lane, swerve, speed, is_blocked)


def _corridor(
    own: Box, others: list[Box], half_width: float, road_width: float, braking: float
) -> tuple[float, float]:
    """The offsets that it can move to without cutting anyone off."""
    edge = max(road_width / 2 - half_width - EDGE_ROOM, 0.0)
    left, right = -edge, edge
    for other in others:
        is_in_line = other.left < own.right and other.right > own.left
        if is_in_line and (other.front < own.rear or other.rear > own.front):
            continue
        lead = (own.rear - other.front) * own.scale
        if lead > MERGE_GAP + MERGE_TIME * max(other.speed - own.speed, 0.0):
            continue
        if (
            _gap(own, other) > FOLLOWING_GAP
            and _safe_speed(own, other, braking) > own.speed - CREEP
        ):
            continue
        low, high = _sides(other)
        if other.middle < own.middle:
            left = max(left, high + SIDE_ROOM + half_width)
        else:
            right = min(right, low - SIDE_ROOM - half_width)
    if left > right:  # squeezed
        left = right = clamp((left + right) / 2, -edge, edge)
    return left, right


def _sides(other: Box) -> tuple[float, float]:
    drift = other.drift * FORESIGHT
    return other.left + min(drift, 0.0), other.right + max(drift, 0.0)


def _is_in_way(other: Box, left: float, right: float) -> bool:
    low, high = _sides(other)
    return low < right + TOUCHING and high > left - TOUCHING


def _gap(own: Box, other: Box) -> float:
    return (other.rear - own.front) * own.scale


def _delay(own: Box, other: Box, pace: float) -> float:
    """The cost of being in the lane of a vehicle ahead."""
    closing = min(pace, max(own.speed, 0.0) + CREEP) - other.speed
    nearness = 1 - max(_gap(own, other), 0.0) / (PASSING_GAP + PASSING_TIME * max(closing, 0.0))
    return max(nearness, 0.0) * max(closing + EAGERNESS, 0.0)


def _safe_speed(own: Box, other: Box, braking: float) -> float:
    """Gipps's car-following rule: it can stop in time if the other brakes as hard as it can.

    With the headway τ, v τ + v² / 2b = gap + u² / 2b.
    """
    speed = other.speed
    margin = FOLLOWING_GAP if speed > CREEP else STANDING_GAP
    room = 2 * braking * (_gap(own, other) - margin) + speed * abs(speed)
    lag = braking * HEADWAY
    return math.sqrt(lag * lag + max(room, 0.0)) - lag


def is_close_behind(own: Box, other: Box) -> bool:
    """Whether backing up would hit it."""
    is_behind = other.rear < own.rear < other.front + MERGE_GAP - MERGE_TIME * min(own.speed, 0.0)
    return is_behind and _is_in_way(other, own.left, own.right)
