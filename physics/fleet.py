"""`Fleet`: controls and readings of many vehicles at once, as NumPy arrays."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.chassis.parts import Controls
from physics.chassis.record import Chassis
from physics.core.errors import InputError, check_kind, checked_list
from physics.core.fields import numbers_in
from physics.core.records import CONTROL, STATE, Field, Part, Record, RemovedError
from physics.group import WheelControllerGroup
from physics.vehicle import Vehicle
from physics.wheel.record import WheelRecord

Array = NDArray[Any]


class Fleet:
    """Vehicles, or groups, of one simulation. Wheel arrays list each member's wheels in turn."""

    def __init__(self, members: Iterable[Vehicle | WheelControllerGroup]) -> None:
        members = checked_list("A fleet's members", members)
        self._groups = [m.group if isinstance(m, Vehicle) else m for m in members]
        for group in self._groups:
            check_kind("A member of a fleet that is no Vehicle", group, WheelControllerGroup)
        simulations = {group.simulation for group in self._groups}
        simulation = simulations.pop() if len(simulations) == 1 else None
        if simulation is None:
            raise InputError("A fleet needs one or more members, all in one simulation.")
        self._simulation, self._roster, self._edition = simulation, simulation.runtime.roster, -1

    def __len__(self) -> int:
        return len(self._groups)

    def set_controls(self, **values: ArrayLike) -> None:
        """Such as `throttle=array` with a value for each vehicle, or `brake=1` for all."""
        self._locate()
        controls = self._roster.groups.array["machine"]["controls"]
        _write(controls, self._group_rows, Controls, values)

    def set_wheels(self, **values: ArrayLike) -> None:
        """Such as `motor_torque=array`, with a value for each wheel."""
        self._locate()
        _write(self._roster.wheels.array, self._wheel_rows, WheelRecord, values)

    def read(self, name: str) -> Array:
        """A group's field, as of the last tick: `"state.velocity"`, `"machine.gearbox.gear"`."""
        self._locate()
        table = self._roster.groups.array
        return _read(table, self._group_rows, Chassis, name, self._groups)

    def read_wheels(self, name: str) -> Array:
        """A wheel's field, such as `"load"` or `"spring.length"`."""
        self._locate()
        table = self._roster.wheels.array
        return _read(table, self._wheel_rows, WheelRecord, name, self._wheels)

    @property
    def speeds(self) -> Array:
        """Forward speeds as the wheels left them, before any collision in the last tick."""
        self._locate()
        state, rows = self._roster.groups.array["state"], self._group_rows
        speeds: Array = np.einsum("ij,ij->i", state["velocity"][rows], state["rotation"][rows, 1])
        return speeds

    def _locate(self) -> None:
        simulation = self._simulation
        if self._roster.stale and not simulation.is_in_substep:
            simulation.runtime.take_in_changes()
        if self._edition != self._roster.edition:
            if any(group.simulation is not simulation for group in self._groups):
                raise RemovedError("A member of this fleet was removed. Make a new fleet.")
            self._wheels = [wheel for group in self._groups for wheel in group.wheels]
            self._group_rows = np.array([group.row for group in self._groups])
            self._wheel_rows = np.array([wheel.row for wheel in self._wheels], dtype=np.intp)
            self._edition = self._roster.edition


def _field(kind: type[Record], name: str) -> Field[Any]:
    field = kind.fields.get(name)
    if field is None or (field.role is STATE and not isinstance(field, Part)):
        raise kind.unknown(name)
    return field


def _read(table: Array, rows: Array, kind: type[Record], path: str, records: list[Any]) -> Array:
    check_kind("A field's name", path, str)
    *parents, name = path.split(".")
    for parent in parents:
        part = _field(kind, parent)
        if not isinstance(part, Part):
            raise InputError(f"'{parent}' has no parts, so there is no '{path}'.")
        table, kind = table[parent], part.kind
    field = _field(kind, name)
    if field.dtype is not None and field.slot == name:
        values: Array = table[name][rows]
        return values
    return np.array(list(map(attrgetter(path), records)))


def _write(table: Array, rows: Array, kind: type[Record], values: dict[str, ArrayLike]) -> None:
    arrays = {
        name: _checked(_field(kind, name), value, len(rows)) for name, value in values.items()
    }
    for name, array in arrays.items():
        table[name][rows] = array


def _checked(field: Field[Any], value: ArrayLike, count: int) -> Array:
    if field.role is not CONTROL or field.dtype is None:
        raise InputError(f"'{field.name}' cannot be set for a whole fleet. Set it on each member.")
    array = numbers_in(value)
    if array is None or array.shape not in ((), (count,)):
        raise InputError(f"{field.name} must be one number, or {count} of them.")
    if array.size:
        # A NaN is both the least and the greatest. A fraction of a gear may lie between them.
        telling = (array.min(), array.max()) if field.dtype.kind == "f" else np.unique(array)
        for number in telling:
            field.checked(number.item())
    return array
