"""`Members`: controls and readings of many vehicles as NumPy arrays, for `Fleet` and `Batch`."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.core.access import Rows, read_field, write_controls
from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_number, numbers_in
from physics.core.kernel import entry
from physics.core.vectors import normalized, to_world
from physics.ground.rays import Search, cast_ray
from physics.solver.machine import Machine

Array = NDArray[Any]
RAY = np.dtype([("direction", np.float64, 3)], align=True)


class Selection(NamedTuple):
    """Some rows of a table."""

    table: Rows
    rows: NDArray[np.intp]


class Members(ABC):
    """An argument is one value for all, or an array with a row for each member.

    Wheel arrays list each member's wheels in turn, without its trailers'.
    """

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _select(self) -> tuple[Selection, Selection]:
        """The members' chassis and wheels, as they now are."""

    @abstractmethod
    def _measure(self, rays: Array, reach: float, distances: Array) -> None:
        """Fills `distances` through `measure_ranges`."""

    def set_controls(self, **values: ArrayLike) -> None:
        """Such as `throttle=array` with a value for each vehicle, or `brake=1` for all."""
        write_controls(*self._select()[0], "machine.controls.", values)

    def set_wheels(self, **values: ArrayLike) -> None:
        """Such as `motor_torque=array`, with a value for each wheel."""
        write_controls(*self._select()[1], "", values)

    def read(self, name: str) -> Array:
        """A field of each group or vehicle, such as `"state.velocity"` or `"gearbox.gear"`."""
        check_kind("A field's name", name, str)
        if name in ("speed", "heading"):
            return self.speeds if name == "speed" else self.headings
        path = f"machine.{name}" if name.partition(".")[0] in Machine.fields else name
        return read_field(*self._select()[0], path)

    def read_wheels(self, name: str) -> Array:
        """A field of each wheel, such as `"load"`, `"slip_ratio"` or `"spring.length"`."""
        check_kind("A field's name", name, str)
        return read_field(*self._select()[1], name)

    @property
    def positions(self) -> Array:
        """The centers of mass, shaped (members, 3)."""
        return self.read("state.position")

    @property
    def rotations(self) -> Array:
        """Shaped (members, 3, 3). The rows are right, forward and up, as in a Panda3D matrix."""
        return self.read("state.rotation")

    @property
    def headings(self) -> Array:
        """Degrees to the left of +Y, as `spawn` takes them."""
        forward = self.rotations[:, 1]
        headings: Array = np.degrees(np.arctan2(-forward[:, 0], forward[:, 1]))
        return headings

    @property
    def speeds(self) -> Array:
        """Forward speeds, in m/s."""
        table, rows = self._select()[0]
        motion = table.rows["state"]["state"]
        speeds: Array = np.einsum("ij,ij->i", motion["velocity"][rows], motion["rotation"][rows, 1])
        return speeds

    def cast_rays(self, directions: ArrayLike, reach: float) -> Array:
        """Distances from each center of mass, shaped (members, rays). A miss gives `reach`.

        `directions` are in the vehicle's frame, shaped (rays, 3) or (members, rays, 3).
        """
        count, given = len(self), numbers_in(directions)
        reach = checked_number("reach", reach, (0, np.inf), "m")
        if given is None or given.shape[-1:] != (3,) or given.shape[:-2] not in ((), (count,)):
            raise InputError(f"directions must be shaped (rays, 3) or ({count}, rays, 3).")
        vectors = np.array(given, np.float64, order="C", ndmin=3)
        squares = np.einsum("ijk,ijk->ij", vectors, vectors)
        if not np.all((squares > 0) & (squares < np.inf)):
            raise InputError("A ray's direction must be finite, and cannot be zero.")
        distances = np.empty((count, vectors.shape[1]))
        self._measure(vectors.reshape(-1).view(RAY), reach, distances)
        return distances


@entry
def measure_ranges(
    search: Search,
    chassis: Any,
    rows: NDArray[np.intp],
    rays: Any,
    reach: float,
    distances: NDArray[np.float64],
    first: int,
    last: int,
) -> None:
    """For members `first` to `last`. `rays` has one set for all, or a set for each."""
    count = distances.shape[1]
    for member in range(first, last):
        row = chassis[rows[member]]
        motion, own = row.state.state, member * count if len(rays) > count else 0
        search.cast_filters[0].collision_group = row.inputs.collision_group
        for ray in range(count):
            direction = normalized(to_world(motion.rotation, rays[own + ray].direction))
            distances[member, ray] = cast_ray(search, motion.position, direction, reach).distance
