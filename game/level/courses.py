"""The places where a level keeps score. Lengths are in meters, in a zone's own axes."""

import math
from dataclasses import dataclass, field

from panda3d.core import NodePath

from drivekit.level.level import Level, Prop


class Zone:
    """A rectangle with axes of its own, in which one drives along +Y."""

    def __init__(
        self, x: float, y: float, heading: float, bounds: tuple[float, float, float, float]
    ) -> None:
        self._x, self._y, self.heading = x, y, heading
        self._cos, self._sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
        self._left, self._near, self._right, self._far = bounds

    def local(self, x: float, y: float) -> tuple[float, float]:
        x, y = x - self._x, y - self._y
        return x * self._cos + y * self._sin, y * self._cos - x * self._sin

    def holds(self, x: float, y: float) -> bool:
        x, y = self.local(x, y)
        return self._left < x < self._right and self._near < y < self._far


@dataclass(frozen=True)
class Course:
    zone: Zone  # an attempt ends on leaving it


@dataclass(frozen=True)
class DragStrip(Course):
    line: float
    lamps: list[NodePath]  # the tree's rows when lit, from the top


@dataclass(frozen=True)
class Skidpad(Course):
    """Its circles are around the zone's origin."""


@dataclass(frozen=True)
class Jumps(Course):
    """Any ramp in the zone counts."""


@dataclass(frozen=True)
class Slalom(Course):
    start: float
    finish: float
    cones: list[Prop]  # in order, along x = 0


@dataclass(frozen=True)
class TrailerBays(Course):
    line: float
    dock: float
    middles: tuple[float, ...]
    width: float


@dataclass(eq=False)
class ScoredLevel(Level):
    courses: list[Course] = field(default_factory=list)
