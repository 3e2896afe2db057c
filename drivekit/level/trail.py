"""`Trail`: a route from a start to a finish, as its center line and its width."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from panda3d.core import LVecBase3f

from models.mesh import Floats
from physics.lab.line import Line


@dataclass(frozen=True, eq=False)
class Trail:
    """It starts at the first point of `center_line`, and finishes at the last."""

    center_line: Floats  # (n, 3), on the ground
    width: float  # m
    sections: dict[str, float] = field(default_factory=dict)  # m along it, where each begins

    @cached_property
    def line(self) -> Line:
        return Line(self.center_line)

    @property
    def length(self) -> float:
        return self.line.length

    def locate(self, position: LVecBase3f | Sequence[float]) -> tuple[float, float]:
        """How far along the trail a position is, and how far from its line, seen from above."""
        x, y = position[0], position[1]
        place = self.line.locate(x, y, self.line.nearest(x, y))
        return place.distance, abs(place.offset)
