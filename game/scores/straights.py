"""The judges of driving in a straight line: launches, stops and jumps."""

from collections.abc import Iterator

from game.level.courses import DragStrip, Jumps
from game.scores.judge import STILL, CourseJudge, Result
from game.scores.kinds import BRAKING, JUMP, QUARTER_MILE, SPRINT
from physics.lab.maneuvers.straight import QUARTER_MILE as LENGTH

HUNDRED = 100 / 3.6  # m/s
STAGING_DEPTH = 14.0  # m behind the line, within which a start counts
STAGING_TIME, LAMP_TIME = 1.0, 0.5  # s before the first lamp, and between lamps
LONGEST_REACTION = 2.0  # s; the green then goes out
ROLLING = 3.0  # m/s; a stop before this speed is creeping up to the line
BRAKING_PEDAL = 0.1
RAMP_HEIGHT, SHORTEST_FLIGHT = 0.5, 0.3  # m above the flat; s
SETTLING_TIME = 0.8  # s after touching down at which it must be on its wheels


class LaunchJudge(CourseJudge[DragStrip]):
    """As on a real strip, the clock starts when the vehicle moves, and not at the green."""

    scores = SPRINT, QUARTER_MILE
    lit: int | None = None  # the tree's row

    def attempt(self) -> Iterator[None]:
        while not (self.now.speed < STILL and self._is_staged()):
            yield
        rows = len(self.course.lamps)
        first = self.now.time + STAGING_TIME
        green, start = first + (rows - 1) * LAMP_TIME, self.now
        while self.now.speed < STILL:
            start, row = self.now, int((self.now.time - first) // LAMP_TIME)
            self._light(min(row, rows - 1) if row >= 0 else None)
            self.hint = "Go" if self.now.time >= green else "Ready"
            yield
        reaction, self.hint = start.time - green, ""
        remark = f"Reaction {reaction:.2f} s" if 0 <= reaction < LONGEST_REACTION else ""
        finish, has_sprinted = self.place(start)[1] + LENGTH, False
        while (end := self.crossing(finish)) is None:
            before, now = self.before, self.now
            if reaction < 0 or now.time > start.time + LONGEST_REACTION:
                self._light(None)
            if now.speed < STILL:
                return
            if now.speed >= HUNDRED and not has_sprinted:
                has_sprinted, time = True, self.time_at(HUNDRED, before.speed, now.speed)
                self.report(Result(SPRINT, time - start.time, remark))
            if self.live or now.speed > ROLLING:
                self.live = dict.fromkeys(self.scores[has_sprinted:], now.time - start.time)
            yield
        self.report(Result(QUARTER_MILE, end - start.time, speed=self.now.speed))

    def abandon(self) -> None:
        super().abandon()
        self._light(None)

    def _is_staged(self) -> bool:
        return 0 <= self.course.line - self.place()[1] < STAGING_DEPTH

    def _light(self, row: int | None) -> None:
        if row != self.lit:
            self.lit = row
            for number, lamps in enumerate(self.course.lamps):
                lamps.unstash() if number == row else lamps.stash()


class BrakingJudge(CourseJudge[DragStrip]):
    scores = (BRAKING,)

    def attempt(self) -> Iterator[None]:
        while not (self.before.speed >= HUNDRED > self.now.speed and self._is_braking()):
            yield
        time = self.time_at(HUNDRED, self.before.speed, self.now.speed)
        distance = (self.now.time - time) * self.now.speed
        while not any(unit.contacts for unit in self.now.vehicle.train):
            if self.now.speed < STILL:
                self.report(Result(BRAKING, distance))
                return
            if self.now.vehicle.controls.throttle > BRAKING_PEDAL:
                return
            self.live = {BRAKING: distance}
            yield
            distance += self.now.distance_to(self.before)
        self.report(Result(BRAKING, None, "Hit something"))

    def _is_braking(self) -> bool:
        controls = self.now.vehicle.controls
        return max(controls.brake, controls.handbrake) > BRAKING_PEDAL


class JumpJudge(CourseJudge[Jumps]):
    """From where the last wheel leaves a ramp to where anything first touches down."""

    scores = (JUMP,)

    def attempt(self) -> Iterator[None]:
        vehicle, height = self.now.vehicle, 0.0
        while touching := [wheel for wheel in vehicle.wheels if wheel.is_grounded]:
            height = max(wheel.contact.point.z for wheel in touching)
            yield
        if height < RAMP_HEIGHT or vehicle.group.state.velocity.z <= 0:
            return
        start = self.before
        while not (self.now.is_grounded or vehicle.contacts):
            if self.now.time > start.time + SHORTEST_FLIGHT:
                self.live = {JUMP: self.now.distance_to(start)}
            yield
        landing = self.now
        if not self.live:
            return
        while self.now.is_upright:
            if self.now.time > landing.time + SETTLING_TIME and self.now.is_grounded:
                flight = f"{landing.time - start.time:.1f} s in the air"
                self.report(Result(JUMP, landing.distance_to(start), flight))
                return
            yield
        self.report(Result(JUMP, None, "Crashed"))
