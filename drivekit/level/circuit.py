"""`Circuit`: a closed road, as its center line and its width."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import LVecBase3f, NodePath, Point3

from models.mesh import Floats
from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_number, numbers_in
from physics.lab.line import LEAST_SPACING, Line

WIDTHS = (2.0, 200.0)  # m
SPACING = 3.0  # m between the points of a line that is drawn through waypoints
MOST_WAYPOINTS = 2000  # the spline is solved as a dense matrix
LONGEST = 200_000.0  # m


class Circuit:
    """The start line is at the first point of `center_line`, and the last point joins it.

    The points are on the road, in driving order, and a few meters apart.
    """

    def __init__(self, center_line: ArrayLike, width: float) -> None:
        self.center_line = _loop(center_line)  # (n, 3)
        self.width = checked_number("width", width, WIDTHS, "m")

    @classmethod
    def through(
        cls, waypoints: Iterable[NodePath | LVecBase3f | Sequence[float]] | Floats, width: float
    ) -> "Circuit":
        """A smooth circuit through a few points or nodes, such as a level's empties."""
        check_kind("waypoints", waypoints, Iterable)
        given = [w.get_net_transform().pos if isinstance(w, NodePath) else w for w in waypoints]
        return cls(_periodic_spline(_loop(given)), width)

    @cached_property
    def line(self) -> Line:
        return Line(self.center_line, closed=True)

    @property
    def length(self) -> float:
        """Of a lap, in m."""
        return self.line.length

    def is_near(self, point: Point3) -> bool:
        """Whether it is within the track's width of the center line."""
        offsets = self.center_line - (point[0], point[1], point[2])
        return bool(np.vecdot(offsets, offsets).min() < self.width**2)

    def place(self, distance: float, offset: float = 0.0) -> tuple[Point3, float]:
        """The position and heading `distance` m past the start line, and `offset` m to the right.

        The height is the center line's.
        """
        (index, past), points = self.line.station(distance), self.center_line
        offset = checked_number("offset", offset, (-LONGEST, LONGEST), "m")
        chord = points[(index + 1) % len(points)] - points[index]
        x, y, z = points[index] + chord * past / math.hypot(*chord[:2])
        bearing = self.line.locate(x, y, distance).bearing
        position = Point3(x + offset * math.cos(bearing), y - offset * math.sin(bearing), z)
        return position, math.remainder(-math.degrees(bearing), 360)


def _loop(points: object) -> Floats:
    """Without repeats, such as a last point that is the first again."""
    given = numbers_in(points)
    if given is not None and given.ndim == 2 and given.shape[1] == 3 and np.isfinite(given).all():
        steps = np.hypot(*(np.roll(given, -1, axis=0) - given).T[:2])
        if steps.sum() > LONGEST:
            raise InputError(f"A circuit can be {LONGEST / 1000:g} km long at most.")
        if (steps > LEAST_SPACING).sum() >= 3:
            return np.array(given[steps > LEAST_SPACING], dtype=np.float64)
    raise InputError("A circuit needs at least three different (x, y, z) points.")


def _periodic_spline(knots: Floats) -> Floats:
    """Evenly spaced points on the closed cubic spline, whose curvature has no jumps.

    With chord lengths h and chord directions d, the second derivatives m solve

        h₋ m₋ + 2 (h₋ + h) m + h m₊ = 6 (d - d₋)
    """
    if len(knots) > MOST_WAYPOINTS:
        raise InputError(f"Give at most {MOST_WAYPOINTS} waypoints, or else use Circuit(points).")
    chords = np.roll(knots, -1, axis=0) - knots
    lengths = np.linalg.norm(chords, axis=1)
    directions, upper = chords / lengths[:, None], np.roll(np.diag(lengths), 1, axis=1)
    matrix = np.diag(2 * (lengths + np.roll(lengths, 1))) + upper + upper.T
    bends = np.linalg.solve(matrix, 6 * (directions - np.roll(directions, 1, axis=0)))
    ends = np.concatenate([[0.0], np.cumsum(lengths)])
    count = max(round(ends[-1] / SPACING), len(knots))
    along = np.linspace(0, ends[-1], count, endpoint=False)
    span = np.searchsorted(ends, along, side="right") - 1
    h, t = lengths[span, None], ((along - ends[span]) / lengths[span])[:, None]
    sag = (2 - t) * bends[span] + (1 + t) * np.roll(bends, -1, axis=0)[span]
    return np.asarray(knots[span] + t * chords[span] - h * h / 6 * t * (1 - t) * sag)
