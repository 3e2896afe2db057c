"""`Line`: a path over the ground for a driver to follow."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from physics.core.errors import InputError
from physics.core.fields import FINITE, checked_flag, checked_number, numbers_in

LEAST_SPACING = 1e-3  # m; points that are closer are one point


class Place(NamedTuple):
    """A position relative to a line."""

    distance: float  # m along it; on a closed line it keeps counting from lap to lap
    offset: float  # m to its right
    bearing: float  # rad, the line's own, clockwise from +Y


class Line:
    """A smooth path through (x, y) points, which should be a few meters apart at most.

    Curvature is in 1/m, and positive to the right. An open line runs straight on past its ends.
    """

    def __init__(self, points: ArrayLike, closed: bool = False) -> None:
        given, closed = numbers_in(points), checked_flag("closed", closed)
        if given is None or given.ndim != 2 or given.shape[1] < 2 or not np.isfinite(given).all():
            raise InputError("A line must be a list of (x, y) points.")
        path = np.concatenate([given, given[:1]] if closed else [given], dtype=np.float64)[:, :2]
        path = path[np.hypot(*np.diff(path, axis=0, prepend=np.inf).T) > LEAST_SPACING]
        if len(path) < (4 if closed else 2):
            raise InputError("A line needs at least two different points, or three if closed.")
        steps = np.diff(path, axis=0)
        lengths, chords = np.hypot(*steps.T), np.arctan2(*steps.T)
        mode = "wrap" if closed else "edge"
        lengths, chords = np.pad(lengths, 1, mode), np.unwrap(np.pad(chords, 1, mode))  # type: ignore[call-overload]
        self.points, self.closed = path, closed
        self.distances = np.concatenate([[0.0], np.cumsum(lengths[1:-1])])
        self.curvatures = 2 * np.diff(chords) / (lengths[:-1] + lengths[1:])
        self.length = float(self.distances[-1])
        bearings = chords[:-1] + self.curvatures * lengths[:-1] / 2
        # Plain lists: a driver reads single numbers from them in every tick.
        self._distances, self._curvatures = self.distances.tolist(), self.curvatures.tolist()
        self._stations = np.column_stack([path, bearings, self.curvatures]).tolist()

    def station(self, distance: float) -> tuple[int, float]:
        """The last point at or before `distance`, and how far past it that is."""
        distance = checked_number("A distance along a line", distance, FINITE, "m")
        if self.closed:
            distance %= self.length
        index = bisect_right(self._distances, distance, 1) - 1
        return index, distance - self._distances[index]

    def curvature(self, distance: float) -> float:
        index, past = self.station(distance)
        here: float = self._curvatures[index]
        if past <= 0 or index + 1 == len(self._distances):
            return here
        fraction: float = past / (self._distances[index + 1] - self._distances[index])
        onward: float = self._curvatures[index + 1]
        return here + (onward - here) * fraction

    def locate(self, x: float, y: float, near: float) -> Place:
        """The position relative to the line of a point that is close to the distance `near`."""
        (x, y), (index, past) = _checked_point(x, y), self.station(near)
        station_x, station_y, bearing, curvature = self._stations[index]
        sine, cosine = math.sin(bearing), math.cos(bearing)
        along = (x - station_x) * sine + (y - station_y) * cosine
        across = (x - station_x) * cosine - (y - station_y) * sine
        turned = curvature * along
        return Place(near - past + along, across - turned * along / 2, bearing + turned)

    def nearest(self, x: float, y: float) -> float:
        """The distance along the line of its nearest point."""
        return float(self.distances[np.hypot(*(self.points - _checked_point(x, y)).T).argmin()])


def _checked_point(x: float, y: float) -> tuple[float, float]:
    return checked_number("x", x, FINITE, "m"), checked_number("y", y, FINITE, "m")
