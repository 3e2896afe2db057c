"""`Line`: a path over the ground for a driver to follow."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from physics.core.errors import InputError
from physics.core.fields import FINITE, checked_flag, checked_number, numbers_in
from physics.core.kernel import kernel

LEAST_SPACING = 1e-3  # m; points that are closer are one point


class Place(NamedTuple):
    """A position relative to a line."""

    distance: float  # m along it; on a closed line it keeps counting from lap to lap
    offset: float  # m to its right
    bearing: float  # rad, the line's own, clockwise from +Y


class Stations(NamedTuple):
    """A line's points as its kernels take them: arrays when compiled, and lists in Python."""

    distances: Any
    xs: Any
    ys: Any
    bearings: Any
    curvatures: Any
    lap: float  # m; 0 for an open line


NO_STATIONS = Stations._make([*np.empty((5, 0)), 0.0])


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
        columns = np.array([self.distances, *path.T, bearings, self.curvatures])
        self.stations = Stations._make([*columns, self.length * closed])

    @cached_property
    def _lists(self) -> Stations:
        """Python reads single numbers from lists much faster."""
        return Stations._make([*(each.tolist() for each in self.stations[:-1]), self.stations.lap])

    def station(self, distance: float) -> tuple[int, float]:
        """The last point at or before `distance`, and how far past it that is."""
        return _station_at(self._lists, checked_distance(distance))

    def curvature(self, distance: float) -> float:
        return curvature_at(self._lists, checked_distance(distance))

    def locate(self, x: float, y: float, near: float) -> Place:
        """The position relative to the line of a point that is close to the distance `near`."""
        return Place(*locate_on(self._lists, *_checked_point(x, y), checked_distance(near)))

    def nearest(self, x: float, y: float) -> float:
        """The distance along the line of its nearest point."""
        return float(self.distances[np.hypot(*(self.points - _checked_point(x, y)).T).argmin()])


def _checked_point(x: float, y: float) -> tuple[float, float]:
    return checked_number("x", x, FINITE, "m"), checked_number("y", y, FINITE, "m")


def checked_distance(distance: float) -> float:
    return checked_number("A distance along a line", distance, FINITE, "m")


@kernel
def _station_at(line: Stations, distance: float) -> tuple[int, float]:
    distances = line.distances
    if line.lap > 0.0:
        distance %= line.lap
    low, high = 0, len(distances)
    while high - low > 1:
        middle = (low + high) >> 1
        if distances[middle] <= distance:
            low = middle
        else:
            high = middle
    return low, distance - distances[low]


@kernel
def curvature_at(line: Stations, distance: float) -> float:
    index, past = _station_at(line, distance)
    here: float = line.curvatures[index]
    if past <= 0.0 or index + 1 == len(line.distances):
        return here
    fraction: float = past / (line.distances[index + 1] - line.distances[index])
    onward: float = line.curvatures[index + 1]
    return here + (onward - here) * fraction


@kernel
def locate_on(line: Stations, x: float, y: float, near: float) -> tuple[float, float, float]:
    """The fields of a `Place`. From the station before `near`, the line is taken as an arc."""
    index, past = _station_at(line, near)
    east, north, bearing = x - line.xs[index], y - line.ys[index], line.bearings[index]
    sine, cosine = math.sin(bearing), math.cos(bearing)
    along, across = east * sine + north * cosine, east * cosine - north * sine
    turned = line.curvatures[index] * along
    return near - past + along, across - turned * along / 2.0, bearing + turned
