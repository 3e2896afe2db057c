"""All the tires of a simulation as arrays, for whatever marks, smokes or sounds with them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.core.vectors import TINY
from physics.scene.arrays import Floats, ramp
from physics.simulation import Simulation

SCUFFING_SLIP, FULL_SKID_SLIP = 0.6, 2.0
"""Over the slip of peak grip. The rear of a patch slides well before the whole of it does."""

SCUFFING_SPEED, FULL_SKID_SPEED = 0.3, 2.0  # m/s of sliding; parking is not skidding


class Tires:
    """Each array has one entry for each of `Simulation.wheel_rows`, as of the last `read`."""

    rows: NDArray[Any]
    group: NDArray[np.intp]  # its place among `Simulation.group_rows`
    is_wheel: NDArray[np.bool_]  # false for an unused row and for the span of a track
    is_tracked: NDArray[np.bool_]
    leaves_trace: NDArray[np.bool_]  # a track leaves one trace, behind its last road wheel

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._layout: object = None
        self.read()

    def read(self) -> bool:
        """Catches up with the simulation, and says whether wheels have come or gone."""
        self.rows, groups = self._simulation.wheel_rows(), self._simulation.group_rows()
        columns = groups["first_wheel"], groups["wheel_count"], groups["row_count"]
        layout = (len(self.rows), *(column.tobytes() for column in columns))
        if layout == self._layout:
            return False
        self._layout = layout
        self.group = np.zeros(len(self.rows), np.intp)
        self.is_wheel, self.is_tracked, self.leaves_trace = np.zeros((3, len(self.rows)), bool)
        for place, (first, count, row_count) in enumerate(np.transpose(columns).tolist()):
            end = first + min(count, row_count)  # a group has no rows until its first tick
            self.group[first:end], self.is_wheel[first:end] = place, True
            self.is_tracked[first:end] = has_tracks = row_count > count
            self.leaves_trace[end - 2 if has_tracks else first : end] = True
        return True

    def surfaces(self) -> NDArray[Any]:
        return self._simulation.surface_rows(self.rows["contact"]["body"])

    def pressure(self) -> Floats:
        """From 0 in the air to 1 under half the static load or more."""
        rows = self.rows
        share: Floats = np.minimum(rows["load"] / (0.5 * rows["static_load"] + TINY), 1.0)
        share *= rows["is_grounded"] & self.is_wheel
        return share

    def sliding_speed(self) -> Floats:
        patch = self.rows["patch"]
        speed: Floats = np.hypot(patch["longitudinal_sliding"], patch["lateral_sliding"])
        return speed

    def slip(self) -> Floats:
        """Combined slip, over the slip of peak grip."""
        patch, grip = self.rows["patch"], self.rows["grip"]
        along = patch["longitudinal_sliding"] / (grip["longitudinal_peak"] + TINY)
        across = patch["lateral_sliding"] / (grip["lateral_peak"] + TINY)
        slip: Floats = np.hypot(along, across) / (patch["reference_speed"] + TINY)
        return slip

    def skid(self) -> Floats:
        """From 0, rolling, to 1, sliding fast."""
        by_speed = ramp(self.sliding_speed(), SCUFFING_SPEED, FULL_SKID_SPEED)
        return ramp(self.slip(), SCUFFING_SLIP, FULL_SKID_SLIP) * by_speed


def hardness(surfaces: NDArray[Any]) -> Floats:
    """How well each surface rubs a tire: 1 for dry asphalt, less if wet, 0 if soft or icy."""
    firm = 1.0 - ramp(surfaces["softness"], 0.0, 0.25)
    rubbing: Floats = firm * ramp(surfaces["grip"], 0.05, 0.9) * (1.0 - 0.75 * surfaces["wetness"])
    return rubbing
