"""`Driver`: steers and works the pedals of any vehicle, through its `controls` alone."""

import math
from typing import Any

from physics.controller import record_of
from physics.core.descriptor import ANY
from physics.core.errors import check_kind
from physics.core.fields import checked_number
from physics.core.tolerances import TINY
from physics.core.units import ANGULAR_VELOCITY_TO_RPM, RPM_TO_ANGULAR_VELOCITY
from physics.lab.handling import Handling, basis_of
from physics.lab.line import Line, Place
from physics.lab.motion import read_motion
from physics.lab.traction import Traction, clamp
from physics.tire.records import NO_SURFACE
from physics.vehicle import Vehicle
from physics.vehicle.vehicle import machine_of

ESTIMATE_INTERVAL = 0.5  # s between new estimates of the grip and the settings
CRAWL = 1.0  # m/s; slower, the direction of travel is the heading
MAX_BANDWIDTH = 2.5  # rad/s at which an error in position is removed
MAX_PHASE_LAG = 0.4  # rad of phase lag; a loop with more would weave
MAX_APPROACH = 0.8  # rad at which a far line is aimed for
MIN_LOOKAHEAD = 1.5  # wheelbases; at a crawl it could not turn onto a line sooner
TIGHTEST_LANE = 0.3  # of a bend's radius, for a lane on its inside
MAX_DEMAND = 1.5  # times the cornering limit, which is only an estimate
YAW_GAIN = 0.7  # proportional gain on the curvature error; it catches a slide
TRIM_RATE = 0.25  # integral gain on the curvature error, over the bandwidth
SPEED_GAIN = 2.0  # 1/s
RESISTANCE_RATE = 2.0  # 1/s at which drag and slope are estimated
COASTING = 0.1  # m/s²; for less slowing than this the brake is left alone
STEADY_HOLD = 0.6  # of the time to build a slip angle; steering that is held twice as long shakes
SPARE_GRIP = 1.1  # times the drive force; with less grip, wheelspin needs watching in each tick
MANUAL_UPSHIFT, MANUAL_DOWNSHIFT = 0.92, 0.7  # of max_rpm


def _bandwidth(lag: float) -> float:
    bandwidth = MAX_PHASE_LAG / lag
    return bandwidth if bandwidth < MAX_BANDWIDTH else MAX_BANDWIDTH


class Driver:
    """Before each tick call `look`, and then one method that steers and one for the pedals."""

    def __init__(self, vehicle: Vehicle) -> None:
        check_kind("vehicle", vehicle, Vehicle)
        self.vehicle = vehicle
        self._machine, self._state = machine_of(vehicle), vehicle.group.state
        self._controls, self._gearbox = vehicle.controls, self._machine.gearbox
        self._engine, self._clutch = self._machine.engine, self._machine.clutch
        self._traction = Traction(vehicle)
        self._basis: list[object] = []  # what the estimates were made from
        self.x = self.y = self.bearing = self.course = self.yaw_rate = self.speed = 0.0
        self.uprightness = 1.0
        self.longest_hold = math.inf  # s for which the controls that it last set will do
        self.forget()
        self._estimate()
        vehicle.simulation.participants.add(self)

    def save(self) -> tuple[dict[str, Any], ...]:
        """For snapshots. Values are replaced and never edited, so shallow copies are enough."""
        return dict(vars(self)), dict(vars(self._traction))

    def restore(self, saved: tuple[dict[str, Any], ...]) -> None:
        for part, values in zip((self, self._traction), saved, strict=True):
            vars(part).update(values)

    def forget(self) -> None:
        """Drops what it has learned of the road, as after a reset."""
        self._trim = self._resistance = self._estimate_due = 0.0
        self._last_demand: float | None = None  # the acceleration that the pedals last asked for

    def _estimate(self) -> None:
        vehicle = self.vehicle
        if (basis := basis_of(vehicle)) != self._basis:
            self._basis, self.handling = basis, Handling(vehicle)
            self._traction.fit(self.handling)
            self._read_settings()
        self._traction.estimate()

    def _read_settings(self) -> None:
        self._dt = self._tick = self.vehicle.simulation.dt
        self._idle_rpm = self._engine.idle_rpm
        control = self._clutch.control
        self._creep_gain = control.creep_gain
        self._max_creep = min(control.max_creep, control.creep_gain)
        self._mass, self._per_radius = self._machine.train_mass, 1 / self._machine.driven_radius
        self._drag_per_speed = self._engine.braking_torque / (
            self._engine.max_rpm * RPM_TO_ANGULAR_VELOCITY
        )
        self._is_manual = not self._gearbox.automatic

    def look(self, ticks: int = 1) -> None:
        """Reads the vehicle's motion, so many ticks after it last did.

        Angles are in radians, and positive to the right.
        """
        self._estimate_due -= ticks * self._tick
        if self._estimate_due <= 0:
            self._estimate()
            has_touched = record_of(self.vehicle.wheels[-1]).tire.grip.surface != NO_SURFACE
            self._estimate_due = ESTIMATE_INTERVAL if has_touched else 0.0
        self._dt, self.longest_hold = ticks * self._tick, math.inf
        motion, before = read_motion(self._state), self.speed
        self.x, self.y = motion[:2]
        nose_x, nose_y, nose_z, _, _, self.uprightness, east, north, rise, _, _, spin = motion[6:]
        self.speed = east * nose_x + north * nose_y + rise * nose_z
        self.bearing = math.atan2(nose_x, nose_y)
        self.course = math.atan2(east, north) if self.speed > CRAWL else self.bearing
        self.yaw_rate = -spin
        if self._last_demand is not None:
            lost = self._last_demand - (self.speed - before) / self._dt
            self._resistance += (lost - self._resistance) * RESISTANCE_RATE * self._dt
            self._last_demand = None

    @property
    def body_slip(self) -> float:
        return math.remainder(self.course - self.bearing, math.tau)

    def follow(self, line: Line, near: float, offset: float = 0.0) -> Place:
        """Steers `offset` m right of a line, on which the vehicle is near the distance `near`."""
        check_kind("line", line, Line)
        handling, speed = self.handling, clamp(self.speed, CRAWL)
        place, lag = line.locate(self.x, self.y, near), handling.lag(speed)
        # Critically damped over a distance r: curvature = -2 · heading / r - offset / r².
        lookahead = clamp(speed / _bandwidth(lag), MIN_LOOKAHEAD * handling.wheelbase)
        approach = clamp((place.offset - offset) / (2 * lookahead), -MAX_APPROACH, MAX_APPROACH)
        heading_error = math.remainder(self.course - place.bearing + approach, math.tau)
        lag += (self._dt - self._tick) / 2  # the steering is held until it looks again
        curvature = line.curvature(place.distance + speed * lag)
        curvature /= clamp(1 - curvature * offset, TIGHTEST_LANE)
        self.turn(curvature - 2 * heading_error / lookahead)
        return place

    def turn(self, curvature: float) -> None:
        """Steers for a turn of this curvature: 1 over its radius, positive to the right."""
        handling, speed = self.handling, clamp(self.speed, CRAWL)
        most = MAX_DEMAND * handling.cornering_limit / (speed * speed)
        curvature = clamp(checked_number("curvature", curvature, ANY, "1/m"), -most, most)
        error = curvature - self.yaw_rate / speed
        asked = curvature + self._trim
        low, high = -1.0, 1.0
        if not handling.has_rider:  # a rider steers for balance, and is only told how to lean
            asked += YAW_GAIN * error
            if handling.steers_by_front and handling.can_steer:
                low, high = self._useful_steer(speed)
        steer = handling.steer_for(asked, speed)
        if low < steer < high or error * self._trim < 0:
            bandwidth = _bandwidth(handling.lag(speed))
            self._trim += error * TRIM_RATE * bandwidth * self._dt * (self.speed > CRAWL)
        self._controls.steer = clamp(steer, low, high)
        self.longest_hold = clamp(STEADY_HOLD * handling.slip_time(speed), 0.0, self.longest_hold)

    def _useful_steer(self, speed: float) -> tuple[float, float]:
        """The range of `steer` that keeps the front tires within their peak slip angle."""
        handling = self.handling
        travel = self.body_slip + math.atan(handling.front_lever * self.yaw_rate / speed)
        slip = handling.peak_slip_angle + (CRAWL / speed) ** 2
        low, high = (travel - slip) / handling.lock, (travel + slip) / handling.lock
        return clamp(low, -1.0, 1.0), clamp(high, -1.0, 1.0)

    def hold_speed(self, speed: float, acceleration: float = 0.0) -> None:
        """Works the pedals for a speed, which is itself changing at `acceleration`."""
        speed = checked_number("speed", speed, ANY, "m/s")
        acceleration = checked_number("acceleration", acceleration, ANY, "m/s²")
        wanted = acceleration + SPEED_GAIN * (speed - self.speed) + self._resistance
        braking = clamp(-wanted - COASTING, 0.0, self.handling.braking_limit)
        demand = self.drive(wanted * self._mass) / self._mass - braking
        self._controls.brake = braking / self.handling.braking_per_pedal
        self._last_demand = None if self._gearbox.shift_left else demand

    def drive(self, force: float = math.inf) -> float:
        """Asks for a force in N, by default all there is. Returns what engine and tires give."""
        force = checked_number("force", force, ANY, "N")
        if self._is_manual:
            self._shift()
        if force <= 0:
            self._controls.throttle = 0.0
            return 0.0
        grip = self._traction.force(self.speed, self.yaw_rate, self.uprightness, self._dt)
        engine, per_torque = self._engine, abs(self._gearbox.ratio) * self._per_radius
        full, engine_speed = engine.full_torque, engine.speed
        torque = (grip if grip < force else force) / per_torque if per_torque else 0.0
        torque = full if per_torque and full < torque else torque
        is_between_gears = not per_torque or self._gearbox.shift_left > 0
        if is_between_gears or grip <= SPARE_GRIP * torque * per_torque:
            self.longest_hold = 0.0
        if (
            torque < self._max_creep * full
            and engine_speed * ANGULAR_VELOCITY_TO_RPM - self._clutch.slip_rpm < self._idle_rpm
        ):
            self._controls.throttle = torque / (self._creep_gain * full)
        else:
            drag = engine_speed * self._drag_per_speed
            self._controls.throttle = clamp((torque + drag) / (full + drag + TINY), 0.0, 1.0)
        return torque * per_torque

    def _shift(self) -> None:
        """Moves a manual gearbox's lever by road speed."""
        gearbox, controls = self._gearbox, self._controls
        ratios, gear = gearbox.ratios, max(gearbox.gear, 1)
        if gearbox.gear < 1 or controls.gear != gear or gear > len(ratios):
            controls.gear = min(gear, len(ratios))
            return
        rpm = self.speed / self._machine.driven_radius * gearbox.ratio * ANGULAR_VELOCITY_TO_RPM
        rev_fraction = rpm / self._machine.engine.max_rpm
        if rev_fraction > MANUAL_UPSHIFT and gear < len(ratios):
            controls.gear = gear + 1
        elif gear > 1 and rev_fraction * ratios[gear - 2] / ratios[gear - 1] < MANUAL_DOWNSHIFT:
            controls.gear = gear - 1
