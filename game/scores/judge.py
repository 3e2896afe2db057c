"""`Judge`: watches the player's vehicle at each tick, for one kind of attempt."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

from game.level.courses import Course
from game.scores.kinds import Score
from physics import Vehicle

AnyCourse = TypeVar("AnyCourse", bound=Course)
STILL = 0.1  # m/s
UPRIGHT = 0.6  # the height of the up axis, with a rider's lean allowed for


class Motion(NamedTuple):
    """Of the center of mass, over the ground."""

    vehicle: Vehicle
    time: float
    x: float
    y: float
    east: float  # m/s
    north: float
    speed: float
    heading: float  # degrees

    @classmethod
    def of(cls, vehicle: Vehicle) -> "Motion":
        node = vehicle.group.node
        pose, velocity = node.get_transform(), node.get_linear_velocity()
        place, east, north = pose.get_pos(), velocity.x, velocity.y
        time, speed = vehicle.simulation.time, math.hypot(east, north)
        return cls(vehicle, time, place.x, place.y, east, north, speed, pose.get_hpr().x)

    @property
    def is_grounded(self) -> bool:
        return any(wheel.is_grounded for wheel in self.vehicle.wheels)

    @property
    def is_upright(self) -> bool:
        vehicle = self.vehicle
        return vehicle.body.get_quat().get_up().z > UPRIGHT and not vehicle.rider.has_fallen

    def distance_to(self, other: "Motion") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)


class Result(NamedTuple):
    score: Score
    value: float | None  # none for a failed attempt
    remark: str = ""
    speed: float = 0.0  # m/s, where it is worth telling


Report = Callable[[Result], object]


class Judge(ABC):
    """A subclass writes `attempt` as a generator, in which each `yield` waits for the next tick."""

    scores: tuple[Score, ...]

    def __init__(self, report: Report) -> None:
        self.live: dict[Score, float] = {}  # the figures of the attempt so far
        self.hint = ""  # takes the place of the first score's advice
        self.report = report
        self.before: Motion
        self.now: Motion
        self._attempt: Iterator[None] | None = None

    @abstractmethod
    def is_here(self, motion: Motion) -> bool:
        """Whether the vehicle is in the area that this judge scores."""

    @abstractmethod
    def attempt(self) -> Iterator[None]:
        """Waits for a start, and reports the results. When it returns, another begins."""

    def watch(self, before: Motion, now: Motion) -> None:
        self.before, self.now = before, now
        self._attempt = self._attempt or self.attempt()
        if next(self._attempt, self) is self:
            self.abandon()

    def leave(self) -> None:
        """The vehicle has driven out of its place."""
        for score in list(self.live)[-1:]:
            self.report(Result(score, None, "Off the course"))
        self.abandon()

    def abandon(self) -> None:
        self.live, self.hint, self._attempt = {}, "", None

    def time_at(self, mark: float, before: float, now: float) -> float:
        """When in the last tick a quantity that went from `before` to `now` was at `mark`."""
        return self.now.time - (self.now.time - self.before.time) * (now - mark) / (now - before)


class CourseJudge(Judge, Generic[AnyCourse]):
    def __init__(self, course: AnyCourse, report: Report) -> None:
        super().__init__(report)
        self.course = course

    def is_here(self, motion: Motion) -> bool:
        return self.course.zone.holds(motion.x, motion.y)

    def place(self, motion: Motion | None = None) -> tuple[float, float]:
        """In the course's axes, by default at this tick."""
        motion = motion or self.now
        return self.course.zone.local(motion.x, motion.y)

    def crossing(self, line: float) -> float | None:
        """When the vehicle crossed this y going forward, if it did in the last tick."""
        before, now = self.place(self.before)[1], self.place()[1]
        return self.time_at(line, before, now) if before < line <= now else None
