"""`Autopilot`: drives laps of a circuit, using a given fraction of the vehicle's grip."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from physics.core.fields import checked_number
from physics.core.vectors import clamp
from physics.lab.driver import Driver
from physics.lab.line import Line
from physics.vehicle import Vehicle

WIDEST_RADIUS = 1e4  # m; a wider bend is a straight
BRAKING_FRACTION = 0.7  # of its cornering grip, so that it can brake and turn in at once
TELEPORT_DISTANCE = 5.0  # m in one tick: it was reset or rewound
LOST_SPEED = 7.0  # m/s, while it heads back to the line
LOST_OFFSET, LOST_ANGLE = 8.0, 1.0  # m and rad off the line that slow it to LOST_SPEED
STUCK_SPEED, STUCK_TIME, BACKING_TIME = 0.3, 3.0, 2.5  # m/s, s and s
BACKING_THROTTLE = 0.4


class Autopilot:
    """Call `step` before each tick. `center_line` is a closed loop of points, in driving order.

    `effort` is the fraction of the vehicle's cornering limit that it aims to use. Snapshots and
    rewinding restore all but that setting.
    """

    def __init__(self, vehicle: Vehicle, center_line: ArrayLike, effort: float = 0.75) -> None:
        self.effort = checked_number("effort", effort, (0.05, 1), "")
        self.offset = 0.0  # m to the right of the line
        self.distance = 0.0  # m driven along the line
        self._driver, self._line = Driver(vehicle), Line(center_line, closed=True)
        self._radii = _speed_plan(self._line)
        self._near: float | None = None
        self._stuck_time = self._backing_time = 0.0
        vehicle.simulation.participants.add(self)

    @property
    def vehicle(self) -> Vehicle:
        return self._driver.vehicle

    @property
    def laps(self) -> int:
        """Whole laps since it took over."""
        return max(int(self.distance / self._line.length), 0)

    def save(self) -> dict[str, Any]:
        """For snapshots. Its driver takes part in them by itself."""
        return {name: value for name, value in vars(self).items() if name != "effort"}

    def restore(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)

    def step(self) -> None:
        driver, controls = self._driver, self.vehicle.controls
        before = driver.x, driver.y
        driver.look()
        if self._near is None or math.dist(before, (driver.x, driver.y)) > TELEPORT_DISTANCE:
            driver.forget()
            self._stuck_time = self._backing_time = 0.0
            self._near = self._line.nearest(driver.x, driver.y)
            controls.update(handbrake=0.0, clutch=0.0, neutral=False, reverse=False)
        elif abs(self.offset) > LOST_OFFSET:
            self._near = self._line.nearest(driver.x, driver.y)
        place = driver.follow(self._line, self._near)
        self.distance += place.distance - self._near if abs(place.offset) < LOST_OFFSET else 0.0
        self._near, self.offset = place.distance, place.offset
        if self._is_backing():
            controls.update(steer=-controls.steer, throttle=BACKING_THROTTLE, brake=0.0)
        else:
            astray = math.remainder(driver.bearing - place.bearing, math.tau)
            self._keep_pace(place.distance, max(abs(place.offset) / LOST_OFFSET, abs(astray)))

    def _keep_pace(self, distance: float, lostness: float) -> None:
        driver = self._driver
        handling, speed = driver.handling, max(driver.speed, 0.0)
        grip = self.effort * min(
            handling.cornering_limit, handling.braking_limit / BRAKING_FRACTION
        )
        index, past = self._line.station(distance + speed * handling.lag(speed))
        radius, slope = self._radii[index]
        planned = math.sqrt(grip * max(radius + slope * past, 0.0))
        caution = clamp(2 * lostness / LOST_ANGLE - 1, 0.0, 1.0)
        if caution and planned > LOST_SPEED:
            driver.hold_speed(planned + (LOST_SPEED - planned) * caution)
        else:
            driver.hold_speed(planned, grip * slope / 2)

    def _is_backing(self) -> bool:
        """Backs away from whatever has stopped it."""
        dt, controls = self.vehicle.simulation.dt, self.vehicle.controls
        if self._backing_time > 0:
            self._backing_time -= dt
            controls.reverse = self._backing_time > 0
            self._driver.forget()
            return True
        is_stuck = abs(self._driver.speed) < STUCK_SPEED
        self._stuck_time = self._stuck_time + dt if is_stuck else 0.0
        if self._stuck_time > STUCK_TIME:
            self._stuck_time, self._backing_time = 0.0, BACKING_TIME
        return False


def _speed_plan(line: Line) -> list[tuple[float, float]]:
    """At each point, v² / a for a cornering limit a, and its change per meter.

    In a bend of radius R, v² / a = R. A distance s before it, braking allows

        v² / a = R + 2 · BRAKING_FRACTION · s

    The plan is the least of these over the bends ahead, and is the same for any grip.
    """
    radii = 1 / np.maximum(np.abs(line.curvatures[:-1]), 1 / WIDEST_RADIUS)
    two_laps = np.concatenate([line.distances[:-1], line.distances[:-1] + line.length])
    shed = 2 * BRAKING_FRACTION * two_laps
    plan = np.minimum.accumulate((np.tile(radii, 2) + shed)[::-1])[::-1] - shed
    plan = np.append(plan[: len(radii)], plan[0])
    is_braking = np.diff(plan) / np.diff(line.distances) < -BRAKING_FRACTION
    slopes = np.where(is_braking, -2 * BRAKING_FRACTION, 0.0)
    return list(zip(plan.tolist(), [*slopes.tolist(), 0.0], strict=True))
