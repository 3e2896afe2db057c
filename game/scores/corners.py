"""The judges of cornering: grip on the skidpad, and drifts."""

import math
from collections.abc import Callable, Iterator

from game.level.courses import Skidpad
from game.scores.judge import CourseJudge, Judge, Motion, Report, Result
from game.scores.kinds import DRIFT, SKIDPAD
from physics.core.units import GRAVITY
from physics.core.vectors import heading_of

SMALLEST_RADIUS, SLOWEST_CIRCLING = 8.0, 2.0  # m and m/s
SHOWN_FROM, LEAST_SHOWN = 0.1, 0.02  # of a circle; g
DRIFT_ANGLE, SPIN_ANGLE = 15.0, 100.0  # degrees of body slip
WIDEST_PAID = 60.0  # degrees; sliding broadside earns no more
SLOWEST_DRIFT = 6.0  # m/s, which is over that of a donut
LINK_TIME = 1.0  # s within which the next slide adds to the same drift
FEWEST_POINTS = 100.0


class SkidpadJudge(CourseJudge[Skidpad]):
    """The mean acceleration toward the pad's center, over one circle of it.

    That is v² / r - r'', where v is the speed around the center. So a spiral gains nothing.
    """

    scores = (SKIDPAD,)

    def attempt(self) -> Iterator[None]:
        start, turned, gained = self.before.time, 0.0, 0.0
        first_outward = self._outward(self.before)
        while abs(turned) < math.tau:
            (last_x, last_y), (x, y) = self.place(self.before), self.place()
            step = math.atan2(last_x * y - last_y * x, last_x * x + last_y * y)
            radius, dt = math.hypot(x, y), self.now.time - self.before.time
            speed = abs(step) * radius / dt
            if radius < SMALLEST_RADIUS or speed < SLOWEST_CIRCLING or step * turned < 0:
                return
            turned, gained = turned + step, gained + speed * abs(step)
            inward = gained - (self._outward(self.now) - first_outward)
            mean = max(inward, 0.0) / (self.now.time - start) / GRAVITY
            if abs(turned) > SHOWN_FROM * math.tau and mean > LEAST_SHOWN:
                self.live, self.hint = {SKIDPAD: mean}, f"{abs(turned) / math.tau:.0%} of a circle"
            if abs(turned) < math.tau:
                yield
        self.report(Result(SKIDPAD, mean, speed=speed))

    def _outward(self, motion: Motion) -> float:
        """Its speed away from the center."""
        here = self.place(motion)
        soon = self.course.zone.local(motion.x + motion.east, motion.y + motion.north)
        along = sum(a * (b - a) for a, b in zip(here, soon, strict=True))
        return along / max(math.hypot(*here), SMALLEST_RADIUS)

    def leave(self) -> None:
        """Driving across the pad is no failure."""
        self.abandon()


class DriftJudge(Judge):
    """A point for each degree of body slip over each meter. A spin or a crash loses them."""

    scores = (DRIFT,)

    def __init__(self, places: list[Callable[[Motion], bool]], report: Report) -> None:
        super().__init__(report)
        self._places = places

    def is_here(self, motion: Motion) -> bool:
        return any(holds(motion) for holds in self._places)

    def attempt(self) -> Iterator[None]:
        while not DRIFT_ANGLE / 2 < self._slip() < DRIFT_ANGLE:
            yield  # it starts from driving forward, so backing up or a spin's end is not one
        points, last_slide = 0.0, self.now.time
        while self.now.time < last_slide + LINK_TIME:
            slip, now = self._slip(), self.now
            if slip > SPIN_ANGLE or not now.is_upright or (points and self._has_crashed()):
                if self.live:
                    self.report(Result(DRIFT, None, "Spun" if slip > SPIN_ANGLE else "Crashed"))
                return
            if slip > DRIFT_ANGLE and now.speed > SLOWEST_DRIFT and now.is_grounded:
                points += min(slip, WIDEST_PAID) * now.distance_to(self.before)
                last_slide = now.time
            if points > FEWEST_POINTS:
                self.live, self.hint = {DRIFT: points}, f"Sliding at {slip:.0f}°"
            yield
        if self.live:
            self.report(Result(DRIFT, points))

    def _slip(self) -> float:
        now = self.now
        if now.speed < SLOWEST_CIRCLING:
            return 0.0
        travel = heading_of(now.east, now.north)
        return abs(math.remainder(travel - now.heading, 360))

    def _has_crashed(self) -> bool:
        return any(contact.speed > 1.0 for contact in self.now.vehicle.contacts)
