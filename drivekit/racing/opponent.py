"""`Opponent`: races one vehicle around a circuit, among others."""

import math
from copy import copy
from typing import Any

import numpy as np

from drivekit.level.circuit import Circuit
from drivekit.racing import tactics
from drivekit.racing.pace import Pace
from drivekit.racing.placing import put_back
from drivekit.racing.recovery import STUCK_SPEED, Recovery
from drivekit.racing.traffic import Box, box_of, traffic_around
from physics import Vehicle
from physics.core.errors import check_kind
from physics.core.fields import checked_number
from physics.core.vectors import clamp
from physics.lab.autopilot import BACKING_THROTTLE, LOST_SPEED, TELEPORT_DISTANCE
from physics.lab.driver import Driver
from physics.lab.line import Place

EFFORTS = (0.5, 0.88)  # the fraction of the grip that it uses, at skills of 0 and 1
PLAN_INTERVAL = 0.1  # s
LANE_RATE, LANE_RATE_PER_GRIP = 2.5, 0.25  # m/s across the road at most, and that per m/s²
LANE_LEAD = 7.0  # m that its aim may be to the side of where it is
BEND_TIME, BEND_LENGTH = 3.0, 30.0  # s and m of road ahead, whose inside it makes for
INSIDE_GAIN = 0.05  # m/s that a lane is worth, per m to the inside and radian of bend
DETOUR_GAIN = 1.0  # the same per m to the other side, after it was stuck
URGENCY = 3.0  # 1/s of extra braking, per m/s over the speed that is safe in traffic
ASTRAY = 0.6  # rad off the road's direction, beyond which it goes slowly
AT_LIMIT = 0.75  # of the cornering limit, which is an estimate. From there on it may run wide
WIDE, LIFT_RATE = 0.7, 1.0  # m outside its lane at which it then slows, and m/s for each further m
SLIDE = 0.08  # rad of body slip, beyond which it adds no speed


class Opponent:
    """Call `step` before each tick. `skill` runs from 0 to 1, and may change at any time.

    It drives through the vehicle's controls alone, with the grip and power that a player has.
    """

    def __init__(self, vehicle: Vehicle, circuit: Circuit, skill: float = 0.7) -> None:
        check_kind("circuit", circuit, Circuit)
        self.skill, self.circuit = skill, circuit
        self.rescues = 0  # the times that it was put back on the road
        self._driver, self._pace = Driver(vehicle), Pace(vehicle.simulation, circuit)
        self._distance: float | None = None  # m along the circuit
        self._lane = self._aim = self._swerve = 0.0  # m right: chosen, steered for, and beyond it
        self._speed = self._acceleration = self._lane_rate = self._until_plan = 0.0
        self._recovery = Recovery()
        vehicle.simulation.participants.add(self)

    @property
    def vehicle(self) -> Vehicle:
        return self._driver.vehicle

    @property
    def skill(self) -> float:
        return self._skill

    @skill.setter
    def skill(self, skill: float) -> None:
        self._skill = checked_number("skill", skill, (0, 1), "")

    def save(self) -> dict[str, Any]:
        """For snapshots."""
        saved = {name: value for name, value in vars(self).items() if name != "_skill"}
        return saved | {"_recovery": copy(self._recovery)}

    def restore(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved, _recovery=copy(saved["_recovery"]))

    def forget(self) -> None:
        """Starts afresh from wherever the vehicle is. After a jump it does so by itself."""
        self._distance = None

    def step(self) -> None:
        driver, vehicle = self._driver, self.vehicle
        if vehicle.is_removed:
            return
        before, dt = (driver.x, driver.y), vehicle.simulation.dt
        driver.look()
        if self._distance is None or math.dist(before, (driver.x, driver.y)) > TELEPORT_DISTANCE:
            self._distance = self._start()
        most = self._lane_rate * dt
        self._aim += clamp(self._lane - self._aim, -most, most)
        place = driver.follow(self.circuit.line, self._distance, self._aim + self._swerve)
        self._aim = clamp(self._aim, place.offset - LANE_LEAD, place.offset + LANE_LEAD)
        self._distance, self._until_plan = place.distance, self._until_plan - dt
        self._speed = max(self._speed + self._acceleration * dt, 0.0)
        if self._until_plan <= 0:
            self._until_plan += PLAN_INTERVAL
            self._plan(place)
        controls = vehicle.controls
        if self._recovery.wreck_time:
            controls.update(throttle=0.0, brake=1.0)
        elif self._recovery.backing_time > 0:
            controls.update(steer=-controls.steer, throttle=BACKING_THROTTLE, brake=0.0)
            driver.forget()
        elif self._speed < STUCK_SPEED or driver.speed < -STUCK_SPEED:
            controls.update(throttle=0.0, brake=1.0)
        else:
            driver.hold_speed(self._speed, self._acceleration)

    def _start(self) -> float:
        driver, vehicle, pace = self._driver, self.vehicle, self._pace
        driver.forget()
        vehicle.controls.update(handbrake=0.0, clutch=0.0, neutral=False, reverse=False)
        station = np.linalg.norm(pace.points - tuple(vehicle.body.get_pos()), axis=1).argmin()
        place = self.circuit.line.locate(driver.x, driver.y, float(station) * pace.step)
        self._lane = self._aim = place.offset
        self._recovery = Recovery(place.distance, place.distance)
        simulation = vehicle.simulation  # opponents take turns to plan, so that no frame is long
        self._until_plan = simulation.groups.index(vehicle.group) * simulation.dt % PLAN_INTERVAL
        self._speed = max(driver.speed, 0.0)
        self._acceleration = self._lane_rate = self._swerve = 0.0
        return place.distance

    def _plan(self, place: Place) -> None:
        distance, offset, bearing = place
        driver, vehicle, circuit, pace = self._driver, self.vehicle, self.circuit, self._pace
        handling, speed = driver.handling, max(driver.speed, 0.0)
        effort = EFFORTS[0] + self._skill * (EFFORTS[1] - EFFORTS[0])
        half_width = max(part.blueprint.bounds[1].x for part in vehicle.train)
        own = box_of(vehicle.train, circuit, distance)
        others = traffic_around(vehicle, circuit, pace, distance)
        pace.look(distance, BEND_LENGTH + BEND_TIME * speed)
        left, right = min(offset, self._lane) - half_width, max(offset, self._lane) + half_width
        wanted, slowing = pace.plan(handling, effort, left, right, speed * handling.lag(speed))
        pull = INSIDE_GAIN * pace.bend
        if distance < self._recovery.detour_end:
            pull = DETOUR_GAIN * self._recovery.detour_side

        def cost_of(lane: float) -> float:
            grip = pace.grip(lane - half_width, lane + half_width)
            return -speed * math.sqrt(grip) - pull * lane

        cornering, braking = handling.limits_on(pace.grip(left, right))
        move = tactics.choose_move(
            own,
            others,
            self._lane,
            half_width=half_width,
            road_width=circuit.width,
            pace=wanted,
            braking=EFFORTS[0] * min(braking, handling.braking_limit),
            cost_of=cost_of,
        )
        self._lane, self._lane_rate = move.lane, min(LANE_RATE, LANE_RATE_PER_GRIP * cornering)
        self._swerve = move.swerve * (speed < 2 * tactics.CREEP)
        if abs(driver.body_slip) > SLIDE and speed > LOST_SPEED:
            wanted = min(wanted, speed)
        turning = speed * driver.yaw_rate / handling.cornering_limit
        wide = (self._aim - offset) * math.copysign(1, turning) - WIDE
        if abs(turning) > AT_LIMIT and wide > 0:
            wanted = min(wanted, speed - LIFT_RATE * wide)
        astray = abs(math.remainder(driver.bearing - bearing, math.tau))
        if astray > ASTRAY or abs(offset) > circuit.width / 2 + half_width:
            wanted, slowing = min(wanted, LOST_SPEED), 0.0
        if move.speed < wanted:
            slowing = min(slowing * (speed > wanted), URGENCY * (move.speed - speed))
            wanted = move.speed
        self._speed, self._acceleration = wanted, slowing
        self._recover(place, move.is_blocked, own, others)

    def _recover(self, place: Place, is_waiting: bool, own: Box, others: list[Box]) -> None:
        vehicle, recovery = self.vehicle, self._recovery
        recovery.watch(self._driver, self.circuit, place, is_waiting, PLAN_INTERVAL)
        recovery.mind_traffic(own, others)
        vehicle.controls.reverse = recovery.backing_time > 0
        if recovery.is_rescue_due(others):
            put_back(vehicle, self.circuit, recovery.last_on_road, recovery.detour_side)
            vehicle.repair()
            self.rescues += 1
            self.forget()
