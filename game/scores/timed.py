"""The judges of runs against the clock: the slalom, the trailer bays, the trail and laps."""

import math
from collections.abc import Iterator

import numpy as np

from drivekit.laps import LapTimer
from drivekit.level.circuit import Circuit
from drivekit.level.level import Level, Prop
from drivekit.level.trail import Trail
from drivekit.parking import footprint
from game.level.courses import Slalom, TrailerBays, Zone
from game.scores.judge import STILL, CourseJudge, Judge, Motion, Report, Result
from game.scores.kinds import LAP, PARKING, SLALOM, TRAIL
from models.mesh import unit
from physics import Vehicle

CONE_PENALTY, BUMP_PENALTY = 2.0, 5.0  # s
BUMP_INTERVAL = 1.0  # s without contact, after which another bump counts
DOCK_REACH, STRAIGHT = 2.5, 6.0  # m from the trailer's tail to the dock; degrees
DOCK_IN_VIEW = 15.0  # m
PARKED_TIME = 0.7  # s at rest
GATE_SPACING, TRAIL_MARGIN = 10.0, 16.0  # m
GATE_REACH = 0.8  # trail widths to each side of its line


class SlalomJudge(CourseJudge[Slalom]):
    """The cones stand up again for each run. The first may be passed on either side."""

    scores = (SLALOM,)

    def __init__(self, course: Slalom, report: Report, level: Level) -> None:
        super().__init__(course, report)
        self._level = level

    def attempt(self) -> Iterator[None]:
        course = self.course
        while (start := self.crossing(course.start)) is None:
            yield
        self._level.reset_props(course.cones)
        ahead, side = [course.zone.local(*cone.home.get_pos().xy)[1] for cone in course.cones], 0.0
        hit: set[Prop] = set()
        while (end := self.crossing(course.finish)) is None:
            x, y = self.place()
            if ahead and y >= ahead[0]:
                if x * side > 0:
                    self.report(Result(SLALOM, None, "Missed a cone"))
                    return
                ahead, side = ahead[1:], math.copysign(1, x)
            if y < course.start:
                return
            hit.update(c for c in course.cones if c.body.node().active and not c.is_home)
            self.live = {SLALOM: self.now.time - start + CONE_PENALTY * len(hit)}
            self.hint = _penalties(len(hit), "cone", CONE_PENALTY)
            yield
        self.report(Result(SLALOM, end - start + CONE_PENALTY * len(hit), self.hint or "Clean"))


class ParkingJudge(CourseJudge[TrailerBays]):
    """From the line until the last trailer stands straight in a bay, with its tail at the dock."""

    scores = (PARKING,)

    def attempt(self) -> Iterator[None]:
        vehicle = self.now.vehicle
        while (start := self.crossing(self.course.line)) is None or not self._is_towing_ahead():
            yield
        train, bumps, last_bump, last_move = vehicle.train, 0, -math.inf, start
        while vehicle.train == train:
            time = self.now.time
            if any(unit.contacts for unit in train):
                bumps, last_bump = bumps + (time > last_bump + BUMP_INTERVAL), time
            penalties, fault = _penalties(bumps, "bump", BUMP_PENALTY), self._fault(train[-1])
            if fault or self.now.speed > STILL:
                last_move = time
            if time > last_move + PARKED_TIME:
                total = last_move - start + BUMP_PENALTY * bumps
                self.report(Result(PARKING, total, penalties or "Clean"))
                return
            self.live = {PARKING: last_move - start + BUMP_PENALTY * bumps}
            self.hint = ". ".join(filter(None, (fault or "Stop here", penalties)))
            yield
        self.report(Result(PARKING, None, "Unhitched"))

    def _is_towing_ahead(self) -> bool:
        return bool(self.now.vehicle.trailer) and self.now.vehicle.speed > 0

    def _fault(self, trailer: Vehicle) -> str:
        """What is still to be done."""
        course = self.course
        xs, ys = zip(*(course.zone.local(*c.xy) for c in footprint(trailer)), strict=True)
        askew = abs(math.remainder(trailer.heading - course.zone.heading - 180, 360))
        gap = course.dock - max(ys)
        if askew > 90 or not -DOCK_REACH < gap < DOCK_IN_VIEW:
            return "Turn around, and back the trailer into a bay"
        if gap > DOCK_REACH:
            return f"Keep backing: {gap:.1f} m to the dock"
        if not any(
            max(abs(x - middle) for x in xs) < course.width / 2 for middle in course.middles
        ):
            return "Get between the lines"
        return f"{askew:.0f}° askew" if askew > STRAIGHT else ""


class TrailJudge(Judge):
    """Through unseen gates all along the trail. One that was missed can be gone back for."""

    scores = (TRAIL,)

    def __init__(self, trail: Trail, report: Report) -> None:
        super().__init__(report)
        line, self._reach = trail.center_line[:, :2], GATE_REACH * trail.width
        count = math.ceil(trail.length / GATE_SPACING) + 1
        chosen = np.linspace(0, len(line) - 1, count).astype(int)
        gates = np.column_stack([line, unit(np.gradient(line, axis=0))])[chosen]
        self._gates: list[list[float]] = gates.tolist()
        low, high = line.min(axis=0) - TRAIL_MARGIN, line.max(axis=0) + TRAIL_MARGIN
        self._zone, self._trail = Zone(0, 0, 0, (low[0], low[1], high[0], high[1])), trail

    def is_here(self, motion: Motion) -> bool:
        return self._zone.holds(motion.x, motion.y)

    def attempt(self) -> Iterator[None]:
        while (start := self._passing(0)) is None:
            yield
        passed = 1
        while True:
            if (time := self._passing(passed)) is not None:
                passed += 1
                if passed == len(self._gates):
                    self.report(Result(TRAIL, time - start))
                    return
            elif (again := self._passing(0)) is not None:
                start, passed = again, 1
            self.live, self.hint = {TRAIL: self.now.time - start}, self._way_to(passed)
            yield

    def _way_to(self, gate: int) -> str:
        distance = math.dist(self._gates[gate][:2], (self.now.x, self.now.y))
        if distance > GATE_SPACING + self._reach:
            return f"Go back to where you left the trail, {distance:.0f} m away"
        done = (gate - 1) / (len(self._gates) - 1)
        begun = [
            name for name, at in self._trail.sections.items() if at <= done * self._trail.length
        ]
        return ", ".join([*begun[-1:], f"{done:.0%} of the way"])

    def _passing(self, gate: int) -> float | None:
        (x, y, east, north), before, now = self._gates[gate], self.before, self.now
        if math.hypot(now.x - x, now.y - y) > self._reach:
            return None
        first, last = ((each.x - x) * east + (each.y - y) * north for each in (before, now))
        return self.time_at(0, first, last) if first < 0 <= last else None


class LapJudge(Judge):
    """It also times the player's laps of a race."""

    scores = (LAP,)

    def __init__(self, circuit: Circuit, report: Report) -> None:
        super().__init__(report)
        self._timer = LapTimer(circuit)

    def is_here(self, motion: Motion) -> bool:
        return True

    def attempt(self) -> Iterator[None]:
        self._timer.abandon()
        while True:
            if lap := self._timer.track(self.now.x, self.now.y, self.now.time):
                self.report(Result(LAP, lap))
            yield


def _penalties(count: int, thing: str, each: float) -> str:
    return f"{count} {thing}{'s' * (count > 1)}, +{count * each:g} s" if count else ""
