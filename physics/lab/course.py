"""Finds the highest speed through gates of cones, by iterative learning control.

The driver follows the smoothest line that should clear the gates. Each attempt shows the ground
that the vehicle really swept, with its slides, overhangs and trailer. Assuming that this swept path
shifts with the line gives new bounds for the line, and so the next one.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from physics.blueprint import Blueprint
from physics.lab.bench import Bench, outline
from physics.lab.channels import Floats
from physics.lab.handling import Handling, geared_top_speed
from physics.lab.line import Line
from physics.lab.recorder import Recorder
from physics.lab.result import ManeuverError
from physics.lab.rig import KM_PER_HOUR, RUN_UP_TIME, Rig, Script
from physics.lab.site import Site

CONE_HEIGHT = 0.5  # m; what is higher passes over
STATION_SPACING = 0.5  # m between the points of a line
OUTLINE_SPACING = 0.25  # m between the points of a vehicle's side that are checked
KNOTS = 30  # the most bends that a line has in a course
KNOT_LAGS = 0.5  # the least time between them, over the vehicle's lag
TYPICAL_RADIUS = 35.0  # m, of the bends between cones
NEWTON_STEPS, COST_TOLERANCE = 25, 1e-3  # it stops when the cost falls by a smaller fraction
MARGIN = 0.06  # m that the driver tries to keep from the cones
BOUND_WEIGHT = 50.0  # of a bound's penalty over smoothness; finite, as bounds may cross
EASING_LAGS = 1.0  # weights the change of curvature, over this many lags of travel
LEARNING_RATE = 0.8  # of the correction that an attempt suggests
COASTING_FLOOR = 0.6  # of the entry speed: one that would coast to a halt is kept going
MAX_OFFSET = 5.0  # m off the line, at which an attempt is given up
FIRST_FRACTION = 0.6  # of the speed at which the line would take all the grip
FIRST_STEP, LAST_STEP = 0.16, 0.01  # fractions by which the speed is raised
FIRST_TRIES, TRIES = 8, 4  # at one speed, before the first clean attempt and after it
LEAST_SPEED = 8 * KM_PER_HOUR
POSE = ("x", "y", "heading", "roll")
POSE_CHANNELS = (*POSE, *(f"*trailer.{name}" for name in POSE))


class Gate(NamedTuple):
    """Between these distances along the course, all of the vehicle must be between these x."""

    start: float
    end: float
    left: float
    right: float


class Attempt(NamedTuple):
    speed: float
    weights: Floats  # of the B-splines, whose sum is the line to follow


def footprint(blueprint: Blueprint) -> Floats:
    """Points down both sides of what could touch a cone, on the ground, from the center of mass."""
    corners = outline(blueprint)
    (left, rear, _), (right, front, _) = (
        end(corners[corners[:, 2] <= CONE_HEIGHT], axis=0) for end in (np.min, np.max)
    )
    along = np.linspace(rear, front, math.ceil((front - rear) / OUTLINE_SPACING) + 1)
    points: Floats = np.array([(x, y, 0.0) for x in (left, right) for y in along])
    points -= blueprint.body.center_of_mass
    return points


class Course:
    """Gates along +Y, from 0. The vehicle may start to turn `lead` m before the first."""

    def __init__(
        self,
        bench: Bench,
        gates: Sequence[Gate],
        cones: Floats,
        lead: float,
        lift_off: float = math.inf,
    ) -> None:
        self.gates, self.cones, self.lift_off = gates, cones, lift_off
        rear, self._front = bench.extent
        self.finish = gates[-1].end + self._front - rear
        self.stations = np.arange(-lead - self._front, self.finish + lead, STATION_SPACING)
        self._left, self._right = np.full((2, len(self.stations)), [[-np.inf], [np.inf]])
        for gate in gates:
            reach = STATION_SPACING / 2
            inside = (self.stations > gate.start - reach) & (self.stations <= gate.end + reach)
            self._left[inside], self._right[inside] = gate.left, gate.right
        self._footprints = [footprint(each) for each in bench.blueprint.train]
        self._shapes, self._roughness = _line_shapes(self.stations, gates[-1].end, bench.handling)

    def start(self, speed: float) -> float:
        """Where the course's 0 is in the world, for a vehicle that starts at the origin."""
        return RUN_UP_TIME * speed - float(self.stations[0])

    def aim(self, weights: Floats) -> Floats:
        """A line's x at each station."""
        return self._shapes @ weights

    def first_line(self) -> Floats:
        across = self._footprints[0][:, 0]
        low, high = self._left - across.min() + MARGIN, self._right - across.max() - MARGIN
        return self._smoothest(low, high, np.zeros(len(self._roughness)))

    def _smoothest(self, low: Floats, high: Floats, weights: Floats) -> Floats:
        """The smoothest line between two bounds, by Newton's method with a line search.

        cost = wᵀ · roughness · w + Σ (distance outside the bounds)²
        """

        def cost(weights: Floats) -> float:
            aim = self.aim(weights)
            past = np.maximum(low - aim, 0) ** 2 + np.maximum(aim - high, 0) ** 2
            return float(weights @ self._roughness @ weights + past.sum())

        for _ in range(NEWTON_STEPS):
            aim, before = self.aim(weights), cost(weights)
            under, over = aim < low, aim > high
            rows = np.concatenate([self._shapes[under], self._shapes[over]])
            pull = rows.T @ np.concatenate([low[under], high[over]])
            step = np.linalg.solve(self._roughness + rows.T @ rows, pull) - weights
            while (after := cost(weights + step)) > before:
                step /= 4
            weights = weights + step
            if before - after <= COST_TOLERANCE * before:
                break
        return weights

    def judge(self, tried: Attempt, recorder: Recorder) -> tuple[float, Floats]:
        """The least room that was left to a cone, in m, and a better line."""
        across, along = _swept_points(recorder, self._footprints)
        station = np.rint((along - self.start(tried.speed) - self.stations[0]) / STATION_SPACING)
        station = station.astype(np.intp).clip(0, len(self.stations) - 1)
        leftmost, rightmost = np.full((2, len(self.stations)), [[np.inf], [-np.inf]])
        np.minimum.at(leftmost, station, across)
        np.maximum.at(rightmost, station, across)
        to_left, to_right = leftmost - self._left, self._right - rightmost
        aim = self.aim(tried.weights)
        low, high = (
            aim - LEARNING_RATE * (to_left - MARGIN),
            aim + LEARNING_RATE * (to_right - MARGIN),
        )
        return min(to_left.min(), to_right.min()), self._smoothest(low, high, tried.weights)


def _line_shapes(stations: Floats, length: float, handling: Handling) -> tuple[Floats, Floats]:
    """The B-splines that a line is a weighted sum of, and the matrix of its roughness.

    The first and last few are tied, so that the line arrives straight at x = 0 and leaves straight.
    They are spaced no closer than the vehicle can follow, or the learning would diverge.
    """
    speed = math.sqrt(handling.cornering_limit * TYPICAL_RADIUS)
    lag_distance = speed * handling.lag(speed)
    knots = (stations - stations[0]) / max(length / KNOTS, KNOT_LAGS * lag_distance)
    humps = _cubic_spline(knots[:, None] - np.arange(2, math.ceil(knots[-1]) + 2))
    shapes = np.column_stack([humps[:, :-3], humps[:, -3:].sum(axis=1)])
    bends, eases = (np.diff(shapes, n, axis=0) / STATION_SPACING**n for n in (2, 3))
    eases *= EASING_LAGS * lag_distance
    return shapes, (bends.T @ bends + eases.T @ eases) / BOUND_WEIGHT


def _cubic_spline(place: Floats) -> Floats:
    """The cubic B-spline: a smooth hump that is 0 beyond 2 either way."""
    outer, inner = (np.maximum(reach - np.abs(place), 0.0) for reach in (2, 1))
    hump: Floats = (outer**3 - 4 * inner**3) / 6
    return hump


def _swept_points(recorder: Recorder, footprints: list[Floats]) -> tuple[Floats, Floats]:
    """The x and y of every point of each footprint, in every sample."""
    across, along = [], []
    for place, points in enumerate(footprints):
        x, y, heading, roll = (recorder["trailer." * place + name][:, None] for name in POSE)
        sine, cosine = np.sin(np.radians(heading)), np.cos(np.radians(heading))
        right, forward = points[:, 0] + points[:, 2] * np.sin(np.radians(roll)), points[:, 1]
        across.append((x + right * cosine - forward * sine).ravel())
        along.append((y + right * sine + forward * cosine).ravel())
    return np.concatenate(across), np.concatenate(along)


def attempt(course: Course, tried: Attempt, rig: Rig) -> Script[bool]:
    """Drives the course, and says whether it got to the end."""
    driver, start, distance = rig.driver, course.start(tried.speed), 0.0
    points = np.column_stack([course.aim(tried.weights), course.stations + start])
    line = Line([(0.0, 0.0), (0.0, points[0, 1] - STATION_SPACING), *points])
    has_pedals = True
    for _ in rig.during(3 * line.length / tried.speed):
        distance, offset, _ = driver.follow(line, distance)
        is_coasting = driver.y > start + course.lift_off
        if is_coasting and driver.speed > COASTING_FLOOR * tried.speed:
            if has_pedals:
                rig.controls.throttle = rig.controls.brake = 0.0
            has_pedals = False
        else:
            has_pedals = True
            driver.hold_speed(tried.speed * (COASTING_FLOOR if is_coasting else 1.0))
        if rig.is_upset or abs(offset) > MAX_OFFSET:
            return False
        if driver.y > start + course.finish:
            return True
        yield
    return False


def _rehearsal(course: Course, tried: Attempt, rig: Rig) -> Script[tuple[float, Floats]]:
    yield from rig.launch(tried.speed)
    recorder = rig.record(POSE_CHANNELS)
    has_finished = yield from attempt(course, tried, rig)
    room, weights = course.judge(tried, recorder)
    return (room if has_finished else -math.inf), weights


def _learn(
    bench: Bench, course: Course, speed: float, weights: Floats, tries: int
) -> tuple[Attempt, Floats] | None:
    """A clean attempt at this speed and the line that it suggests, if a few tries find one."""
    worst = -math.inf
    for left in reversed(range(tries)):
        tried = Attempt(speed, weights)
        room, weights = bench.rehearse(Site(), partial(_rehearsal, course, tried))
        if room >= 0:
            return tried, weights
        if room == -math.inf or room + left * (room - worst) < 0:  # it is learning too slowly
            break
        worst = room
    return None


def fastest_clean(bench: Bench, course: Course) -> Attempt:
    weights, top = course.first_line(), geared_top_speed(bench.blueprint.machine)
    tightest = np.abs(np.diff(course.aim(weights), 2)).max() / STATION_SPACING**2
    speed = min(FIRST_FRACTION * math.sqrt(bench.handling.cornering_limit / tightest), top)
    while not (clean := _learn(bench, course, speed, weights, FIRST_TRIES)):
        if speed <= LEAST_SPEED:
            raise ManeuverError("it cannot clear the cones even at 8 km/h.")
        speed = max(speed * FIRST_FRACTION, LEAST_SPEED)
    (best, weights), step = clean, FIRST_STEP
    while step >= LAST_STEP and best.speed < top:
        if clean := _learn(bench, course, min(best.speed * (1 + step), top), weights, TRIES):
            best, weights = clean
        else:
            step /= 2
    return best
