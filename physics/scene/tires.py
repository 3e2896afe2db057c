"""All the tires of a simulation as arrays, for whatever marks, smokes or sounds with them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.core.tolerances import TINY
from physics.simulation import Simulation
from physics.tracks.records import SIDES
from physics.visuals.arrays import Floats, ramp

SCUFFING_SLIP, FULL_SKID_SLIP = 0.6, 2.0
"""Over the slip of peak grip. The rear of a patch slides well before the whole of it does."""

SCUFFING_SPEED, FULL_SKID_SPEED = 0.3, 2.0  # m/s of sliding; parking is not skidding


class Tires:
    """Each array has one entry for each row of the table of wheels, as of the last `read`."""

    rows: Any  # as columns
    group: NDArray[np.intp]  # the row of its chassis
    is_wheel: NDArray[np.bool_]  # false for an unused row
    is_tracked: NDArray[np.bool_]
    leaves_trace: NDArray[np.bool_]  # a track leaves one trace, behind its last road wheel

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._generation, self._surfaces_key = -1, (-1, 0)
        self._traits: dict[object, Floats] = {}
        self.read()

    def read(self) -> bool:
        """Reads the simulation's wheels. Returns whether any have been added or removed."""
        runtime = self._simulation.runtime
        self.rows, registry = runtime.wheel_columns(), runtime.registry
        if registry.generation == self._generation:
            return False
        self._generation, count = registry.generation, registry.wheels.used
        self.group = np.zeros(count, np.intp)
        self.is_wheel, self.is_tracked, self.leaves_trace = np.zeros((3, count), bool)
        for row, assembly in registry.by_row.items():
            own = assembly.wheel_rows
            self.group[own] = row
            self.is_wheel[own] = True
            self.is_tracked[own] = bool(assembly.spans)
            self.leaves_trace[own.stop - SIDES if assembly.spans else own.start : own.stop] = True
        return True

    def of_surfaces(self, traits: Callable[[NDArray[Any]], Sequence[ArrayLike]]) -> Floats:
        """For each of some traits, its value on the surface that each tire has touched last.

        `traits` takes the models of all surfaces, and is asked again only when they change.
        """
        surfaces = self._simulation.runtime.surfaces
        if self._surfaces_key != (key := (surfaces.revision, len(surfaces.array))):
            self._surfaces_key, self._traits = key, {}
        if traits not in self._traits:
            self._traits[traits] = np.array(traits(surfaces.array), float)
        under = self.rows.tire.grip.surface
        values: Floats = self._traits[traits].take(under, 1, mode="clip")  # for NO_SURFACE
        return values

    def surface_points(self) -> Floats:
        """Where each contact would be if the tire had not sunk into soil."""
        rows = self.rows
        points: Floats = rows.contact.point + rows.up * rows.sinking.depth[:, None]
        return points

    def pressure(self) -> Floats:
        """From 0 in the air to 1 under half the static load or more."""
        rows = self.rows
        fraction: Floats = np.minimum(rows.load / (0.5 * rows.static_load + TINY), 1.0)
        fraction *= rows.is_grounded & self.is_wheel
        return fraction

    def sliding_speed(self) -> Floats:
        speed: Floats = self.rows.sliding_speed
        return speed

    def slip(self) -> Floats:
        """Combined slip, over the slip of peak grip."""
        tire, tread = self.rows.tire, self.rows.tire.tread
        along = tire.longitudinal_sliding / (tread.longitudinal.peak_slip + TINY)
        across = tire.lateral_sliding / (tread.lateral.peak_slip + TINY)
        slip: Floats = np.hypot(along, across) / (tire.reference_speed + TINY)
        return slip

    def skid(self) -> Floats:
        """From 0, rolling, to 1, sliding fast."""
        by_speed = ramp(self.sliding_speed(), SCUFFING_SPEED, FULL_SKID_SPEED)
        return ramp(self.slip(), SCUFFING_SLIP, FULL_SKID_SLIP) * by_speed


def have_soil(surfaces: NDArray[Any]) -> NDArray[np.bool_]:
    flags: NDArray[np.bool_] = np.maximum(surfaces["soil"]["kphi"], surfaces["soil"]["kc"]) > 0.0
    return flags


def hardness(surfaces: NDArray[Any]) -> Floats:
    """How well each surface rubs a tire: 1 for dry asphalt, less if wet, 0 if soft or icy."""
    firm = 1.0 - ramp(surfaces["softness"], 0.0, 0.25)
    rubbing: Floats = firm * ramp(surfaces["grip"], 0.05, 0.9) * (1.0 - 0.75 * surfaces["wetness"])
    return rubbing
