"""`Driver`: steers and works the pedals of any vehicle, through its `controls` alone."""

import math
from typing import Any

import numpy as np

from physics.core.descriptor import ANY, RemovedError
from physics.core.errors import check_kind
from physics.core.fields import FINITE, checked_number, checked_whole
from physics.core.views import formula_view
from physics.group import assembly_of
from physics.lab.driver_state import DRIVER_STATE
from physics.lab.handling import Handling, basis_of
from physics.lab.line import NO_STATIONS, Line, Place, checked_distance
from physics.lab.pedals import work_pedals
from physics.lab.steering import look, steer
from physics.lab.traction import driven_resistance
from physics.tire.records import NO_SURFACE
from physics.vehicle import Vehicle

ESTIMATE_INTERVAL = 0.5  # s between new estimates of the grip and the settings


class Driver:
    """Before each tick call `look`, and then one method that steers and one for the pedals."""

    def __init__(self, vehicle: Vehicle) -> None:
        check_kind("vehicle", vehicle, Vehicle)
        self.vehicle, self._assembly = vehicle, assembly_of(vehicle.group)
        registry, self._storage = vehicle.simulation.runtime.registry, vehicle.group._storage
        self._chassis, self._wheels = registry.chassis, registry.wheels
        self._state = np.zeros(1, DRIVER_STATE)
        self._longest_hold = self._state["longest_hold"].data
        self._basis: list[object] = []  # what the estimates were made from
        self.x = self.y = self.bearing = self.course = self.yaw_rate = self.speed = 0.0
        self.uprightness = self._state["uprightness"] = 1.0
        self._estimate()
        self._state["dt"], self._state["longest_hold"], self._estimate_due = self._tick, np.inf, 0.0
        vehicle.simulation.participants.add(self)

    def save(self) -> tuple[dict[str, Any], bytes]:
        """For snapshots. Other values are replaced and never edited, so a shallow copy will do."""
        return dict(vars(self)), self._state.tobytes()

    def restore(self, saved: tuple[dict[str, Any], bytes]) -> None:
        vars(self).update(saved[0])
        self._state.view(np.uint8).data[:] = saved[1]

    def forget(self) -> None:
        """Drops what it has learned of the road, as after a reset."""
        state, self._estimate_due = self._state, 0.0
        state["trim"] = state["resistance"] = state["has_demand"] = 0

    def _row(self) -> int:
        """The vehicle's, in the table of chassis."""
        if (row := self._storage.row) < 0:
            raise RemovedError(f"This driver's {self.vehicle.blueprint.name} was removed.")
        return row

    def _estimate(self) -> None:
        self._row()  # which raises for a removed vehicle
        vehicle, state, chassis = self.vehicle, self._state, self._assembly.chassis
        if (basis := basis_of(vehicle)) != self._basis:
            self._basis, self.handling = basis, Handling(vehicle)
            state["handling"] = self.handling.row()
            state["tick"] = self._tick = vehicle.simulation.dt
        state["rolling_resistance"] = driven_resistance(
            self._wheels.rows, self._wheels.models, chassis.first_wheel, chassis.wheel_count
        )
        has_touched = formula_view(self._assembly.wheels[-1]).tire.grip.surface != NO_SURFACE
        self._estimate_due = ESTIMATE_INTERVAL if has_touched else 0.0

    def look(self, ticks: int = 1) -> None:
        """Reads the vehicle's motion, so many ticks after it last did.

        Angles are in radians, and positive to the right.
        """
        if type(ticks) is not int or ticks < 1:
            ticks = checked_whole("ticks", ticks, (1, FINITE[1]))
        self._estimate_due -= ticks * self._tick
        if self._estimate_due <= 0:
            self._estimate()
        seen = look(self._state, self._chassis.rows, self._row(), ticks)
        self.x, self.y, self.bearing, self.course, self.yaw_rate, self.speed, self.uprightness = (
            seen
        )

    @property
    def body_slip(self) -> float:
        return math.remainder(self.course - self.bearing, math.tau)

    @property
    def longest_hold(self) -> float:
        """The seconds for which the controls that it last set will do."""
        return self._longest_hold[0]

    def follow(self, line: Line, near: float, offset: float = 0.0) -> Place:
        """Steers `offset` m right of a line, on which the vehicle is near the distance `near`."""
        if type(line) is not Line:
            check_kind("line", line, Line)
        near, offset = checked_distance(near), checked_number("offset", offset, FINITE, "m")
        place = steer(self._state, self._chassis.rows, self._row(), line.stations, near, offset)
        return tuple.__new__(Place, place)

    def turn(self, curvature: float) -> None:
        """Steers for a turn of this curvature: 1 over its radius, positive to the right."""
        curvature = checked_number("curvature", curvature, ANY, "1/m")
        steer(self._state, self._chassis.rows, self._row(), NO_STATIONS, 0.0, curvature)

    def hold_speed(self, speed: float, acceleration: float = 0.0) -> None:
        """Works the pedals for a speed, which is itself changing at `acceleration`."""
        speed = checked_number("speed", speed, ANY, "m/s")
        self._work(True, speed, checked_number("acceleration", acceleration, FINITE, "m/s²"))

    def drive(self, force: float = math.inf) -> float:
        """Asks for a force in N, by default all there is. Returns what engine and tires give."""
        return self._work(False, checked_number("force", force, ANY, "N"), 0.0)

    def _work(self, holds_speed: bool, asked: float, acceleration: float) -> float:
        chassis, wheels = self._chassis, self._wheels
        return work_pedals(
            self._state,
            chassis.rows,
            chassis.models,
            wheels.rows,
            wheels.models,
            self._row(),
            holds_speed,
            asked,
            acceleration,
        )
