"""Notices that an opponent is stuck or wrecked, and decides when it backs up or is put back."""

import math
from dataclasses import dataclass

from drivekit.level.circuit import Circuit
from drivekit.racing.tactics import is_close_behind
from drivekit.racing.traffic import Box
from physics.lab.driver import Driver
from physics.lab.line import Place

OVERTURNED = 0.4  # the height of its up axis
DROP = 8.0  # m below the road
PROGRESS = 3.0  # m; its efforts are futile for as long as it has not gained this much
STUCK_SPEED = 0.5  # m/s
STUCK_TIME, BACKING_TIME, WRECK_TIME, RESCUE_TIME = 1.5, 1.8, 2.0, 12.0  # s
DETOUR_LENGTH = 15.0  # m for which it keeps to the other side, after it was stuck
CLEAR_TIME = 3.0  # s that traffic from behind must be away, for it to rejoin


@dataclass
class Recovery:
    """Distances are along the circuit, and times are in seconds."""

    last_on_road: float = 0.0
    reached: float = 0.0
    detour_end: float = -math.inf
    detour_side: float = 1.0  # to the right
    stuck_time: float = 0.0
    backing_time: float = 0.0  # that is left
    wreck_time: float = 0.0
    futile_time: float = 0.0

    def watch(
        self, driver: Driver, circuit: Circuit, place: Place, is_waiting: bool, dt: float
    ) -> None:
        """Waiting at a blocked road is not being stuck."""
        vehicle, (distance, offset, _) = driver.vehicle, place
        is_overturned = driver.uprightness < OVERTURNED or vehicle.rider.has_fallen
        has_dropped = vehicle.body.get_z() < circuit.place(distance)[0].z - DROP
        if is_overturned or has_dropped or abs(offset) > circuit.width or self.wreck_time:
            self.wreck_time += dt
        elif abs(offset) < circuit.width / 2:
            self.last_on_road = distance
        is_stuck = abs(driver.speed) < STUCK_SPEED and self.backing_time <= 0 and not is_waiting
        self.stuck_time = self.stuck_time + dt if is_stuck else 0.0
        self.futile_time += 0.0 if is_waiting else dt
        self.backing_time -= dt
        if distance > self.reached + PROGRESS:
            self.reached, self.futile_time = distance, 0.0
        if self.stuck_time > STUCK_TIME:
            self.backing_time = BACKING_TIME
            self.detour_end, self.detour_side = distance + DETOUR_LENGTH, -math.copysign(1, offset)

    def mind_traffic(self, own: Box, others: list[Box]) -> None:
        if self.backing_time > 0 and any(is_close_behind(own, other) for other in others):
            self.backing_time = 0.0

    def is_rescue_due(self, others: list[Box]) -> bool:
        is_helpless = self.wreck_time > WRECK_TIME or self.futile_time > RESCUE_TIME
        arriving = (0 < self.last_on_road - box.front < CLEAR_TIME * box.speed for box in others)
        return is_helpless and not any(arriving)
