"""`Fleet`: controls and readings of many vehicles at once, as NumPy arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.core.access import read_field, write_controls
from physics.core.errors import InputError, check_kind, checked_list
from physics.core.records import RemovedError
from physics.core.tables import row_of
from physics.group import WheelControllerGroup
from physics.simulation import Simulation
from physics.solver.machine import Machine
from physics.vehicle import Vehicle

Array = NDArray[Any]


class Fleet:
    """Vehicles, or groups, of one simulation. Wheel arrays list each member's wheels in turn.

    Readings are those that the wheels left, before any collision in the last tick.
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

    def set_controls(self, **values: ArrayLike) -> None:
        """Such as `throttle=array` with a value for each vehicle, or `brake=1` for all."""
        self._locate()
        write_controls(self._registry.chassis, self._chassis_rows, "machine.controls.", values)

    def set_wheels(self, **values: ArrayLike) -> None:
        """Such as `motor_torque=array`, with a value for each wheel."""
        self._locate()
        write_controls(self._registry.wheels, self._wheel_rows, "", values)

    def read(self, name: str) -> Array:
        """A field of each group or vehicle, such as `"state.velocity"` or `"gearbox.gear"`."""
        check_kind("A field's name", name, str)
        if name in ("speed", "heading"):
            return self.speeds if name == "speed" else self.headings
        self._locate()
        path = f"machine.{name}" if name.partition(".")[0] in Machine.fields else name
        return read_field(self._registry.chassis, self._chassis_rows, path)

    def read_wheels(self, name: str) -> Array:
        """A field of each wheel, such as `"load"`, `"slip_ratio"` or `"spring.length"`."""
        check_kind("A field's name", name, str)
        self._locate()
        return read_field(self._registry.wheels, self._wheel_rows, name)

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
        self._locate()
        motion, rows = self._registry.chassis.rows["state"]["state"], self._chassis_rows
        speeds: Array = np.einsum("ij,ij->i", motion["velocity"][rows], motion["rotation"][rows, 1])
        return speeds

    def _locate(self) -> None:
        simulation = self._simulation
        if self._registry.stale and not simulation.is_in_substep:
            simulation.runtime.take_in_changes()
        if self._generation != self._registry.generation:
            if any(group.simulation is not simulation for group in self._groups):
                raise RemovedError("A member of this fleet was removed. Make a new fleet.")
            wheels = [wheel for group in self._groups for wheel in group.wheels]
            self._chassis_rows = np.array(list(map(row_of, self._groups)), np.intp)
            self._wheel_rows = np.array(list(map(row_of, wheels)), np.intp)
            self._generation = self._registry.generation
