"""`Fleet`: controls and readings of many vehicles at once, as NumPy arrays."""

from collections.abc import Iterable

import numpy as np

from physics.core.descriptor import RemovedError
from physics.core.errors import InputError, check_kind, checked_list
from physics.core.tables import row_of
from physics.group import WheelControllerGroup
from physics.members import Array, Members, Selection, measure_ranges
from physics.simulation import Simulation
from physics.vehicle import Vehicle


class Fleet(Members):
    """Vehicles, or groups, of one simulation.

    Readings are those that the wheels left, before any collision in the last tick. A member's
    rays see all bodies but those of its own train, as `Simulation.cast_ray` does.
    """

    def __init__(self, members: Iterable[Vehicle | WheelControllerGroup]) -> None:
        members = checked_list("A fleet's members", members)
        self._groups = [m.group if isinstance(m, Vehicle) else m for m in members]
        for group in self._groups:
            check_kind("A member of a fleet that is no Vehicle", group, WheelControllerGroup)
        simulations = {group.simulation for group in self._groups}
        if len(simulations) != 1 or None in simulations:
            raise InputError("A fleet needs one or more members, all in one simulation.")
        self._simulation: Simulation = simulations.pop()
        self._registry, self._generation = self._simulation.runtime.registry, -1

    def __len__(self) -> int:
        return len(self._groups)

    def _select(self) -> tuple[Selection, Selection]:
        simulation, registry = self._simulation, self._registry
        if registry.stale and not simulation.is_in_substep:
            simulation.runtime.take_in_changes()
        if self._generation != registry.generation:
            if any(group.simulation is not simulation for group in self._groups):
                raise RemovedError("A member of this fleet was removed. Make a new fleet.")
            wheels = [wheel for group in self._groups for wheel in group.wheels]
            self._selections = (
                Selection(registry.chassis, np.array(list(map(row_of, self._groups)), np.intp)),
                Selection(registry.wheels, np.array(list(map(row_of, wheels)), np.intp)),
            )
            self._generation = registry.generation
        return self._selections

    def _measure(self, rays: Array, reach: float, distances: Array) -> None:
        """The mirror has the others where the last tick began, so it is brought up to date."""
        runtime = self._simulation.runtime
        if not self._simulation.is_in_substep:
            runtime.sync()
        table, rows = self._select()[0]
        search = runtime.mirror.search()
        measure_ranges(search, table.rows, rows, rays, reach, distances, 0, len(rows))
