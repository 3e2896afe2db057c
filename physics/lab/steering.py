"""The driver's kernels that read the vehicle's motion and steer it."""

import math
from typing import Any

from physics.core.kernel import entry, kernel
from physics.core.vectors import clamp, dot
from physics.lab.driver_state import DriverState
from physics.lab.handling import lag, slip_time, steer_for
from physics.lab.line import Stations, curvature_at, locate_on

TAU = math.tau
CRAWL = 1.0  # m/s; slower, the direction of travel is the heading
MAX_BANDWIDTH = 2.5  # rad/s at which an error in position is removed
MAX_PHASE_LAG = 0.4  # rad of phase lag; a loop with more would weave
MAX_APPROACH = 0.8  # rad at which a far line is aimed for
MIN_LOOKAHEAD = 1.5  # wheelbases; at a crawl it could not turn onto a line sooner
TIGHTEST_LANE = 0.3  # of a bend's radius, for a lane on its inside
MAX_DEMAND = 1.5  # times the cornering limit, which is only an estimate
YAW_GAIN = 0.7  # proportional gain on the curvature error; it catches a slide
TRIM_RATE = 0.25  # integral gain on the curvature error, over the bandwidth
RESISTANCE_RATE = 2.0  # 1/s at which drag and slope are estimated
STEADY_HOLD = 0.6  # of the time to build a slip angle; steering that is held twice as long shakes


@entry
def look(drivers: Any, chassis: Any, row: int, ticks: int) -> tuple[float, ...]:
    """Returns the fields of `SEEN`. What the pedals failed to give is put down to resistance."""
    driver, motion = drivers[0], chassis[row].state.state
    velocity, nose = motion.velocity, motion.rotation.forward
    dt, speed, bearing = ticks * driver.tick, dot(velocity, nose), math.atan2(nose.x, nose.y)
    if driver.has_demand:
        lost = driver.last_demand - (speed - driver.speed) / dt
        driver.resistance += (lost - driver.resistance) * RESISTANCE_RATE * dt
    driver.dt, driver.longest_hold, driver.has_demand = dt, math.inf, False
    driver.x = x = motion.position.x
    driver.y = y = motion.position.y
    driver.course = course = math.atan2(velocity.x, velocity.y) if speed > CRAWL else bearing
    driver.yaw_rate = yaw_rate = -motion.angular_velocity.z
    driver.speed, driver.bearing, driver.uprightness = speed, bearing, motion.rotation.up.z
    return x, y, bearing, course, yaw_rate, speed, driver.uprightness


@entry
def steer(
    drivers: Any, chassis: Any, row: int, line: Stations, near: float, aim: float
) -> tuple[float, float, float]:
    """Follows a line at the offset `aim`, and returns the place on it.

    On a line with no points, `aim` is the curvature to turn at.
    """
    driver, place, curvature = drivers[0], (0.0, 0.0, 0.0), aim
    speed = max(driver.speed, CRAWL)
    delay = lag(driver.handling, speed)
    bandwidth = min(MAX_PHASE_LAG / delay, MAX_BANDWIDTH)
    if len(line.distances) > 0:
        place = distance, offset, bearing = locate_on(line, driver.x, driver.y, near)
        # Critically damped over a distance r: curvature = -2 · heading / r - offset / r².
        lookahead = max(speed / bandwidth, MIN_LOOKAHEAD * driver.handling.wheelbase)
        approach = clamp((offset - aim) / (2.0 * lookahead), -MAX_APPROACH, MAX_APPROACH)
        delay += (driver.dt - driver.tick) / 2.0  # the steering is held until it looks again
        curvature = curvature_at(line, distance + speed * delay)
        curvature /= max(1.0 - curvature * aim, TIGHTEST_LANE)
        curvature -= 2.0 * _wrapped(driver.course - bearing + approach) / lookahead
    controls, asked = chassis[row].controls.machine.controls, _turn(driver, curvature, bandwidth)
    chassis[row].is_touched |= controls.steer != asked
    controls.steer = asked
    return place


@kernel
def _turn(driver: DriverState, curvature: float, bandwidth: float) -> float:
    """The `steer` for a curvature: feedforward, with a PI controller on the yaw rate."""
    handling, speed = driver.handling, max(driver.speed, CRAWL)
    most = MAX_DEMAND * handling.cornering_limit / (speed * speed)
    curvature = clamp(curvature, -most, most)
    error, asked = curvature - driver.yaw_rate / speed, curvature + driver.trim
    low, high = -1.0, 1.0
    if not handling.has_rider:  # a rider steers for balance, and is only told how to lean
        asked += YAW_GAIN * error
        if handling.steers_by_front and handling.can_steer:
            # It keeps the front tires within their peak slip angle.
            travel = _wrapped(driver.course - driver.bearing)
            travel += math.atan(handling.front_lever * driver.yaw_rate / speed)
            slip = handling.peak_slip_angle + CRAWL * CRAWL / (speed * speed)
            low = clamp((travel - slip) / handling.lock, -1.0, 1.0)
            high = clamp((travel + slip) / handling.lock, -1.0, 1.0)
    wanted = steer_for(handling, asked, speed)
    if driver.speed > CRAWL and (low < wanted < high or error * driver.trim < 0.0):
        driver.trim += error * TRIM_RATE * bandwidth * driver.dt
    driver.longest_hold = min(STEADY_HOLD * slip_time(handling, speed), driver.longest_hold)
    return clamp(wanted, low, high)


@kernel
def _wrapped(angle: float) -> float:
    """The same direction, within half a turn of 0."""
    return angle - TAU * math.floor(angle / TAU + 0.5)
