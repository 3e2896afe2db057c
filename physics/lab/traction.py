"""The driver's limit on throttle, from the driven tires' grip and wheelspin."""

import math
from typing import Any

from physics.core.kernel import entry, kernel
from physics.core.vectors import clamp
from physics.lab.driver_state import DriverState
from physics.wheel.readings import rolling_resistance

GRIP_FRACTION = 0.96  # of the grip. Behind a slipping clutch a wheel lets go too fast to catch
CLUTCH_SLIP_RPM = 50.0  # rpm across the clutch
MIN_WHEELSPIN = 0.3  # m/s of wheelspin that is always allowed
MAX_SLIP = 0.4  # on ground where grip has no peak
SPIN_GAIN, SPIN_INTEGRAL_GAIN = 0.3, 1.5  # fractions of the grip per m/s and per m
MAX_INTEGRAL = 0.6  # of the grip; the extra only spins up the engine
MAX_BACKOFF = 0.5  # of the grip, that the integral term may leave unused
WHEELIE_SPIN = 1.0  # m/s; a lifted front wheel is taken for this much wheelspin
FRONT_LOAD_PER_STEER, FRONT_LOAD = 4.0, 0.5  # of a bike's static one, kept to steer with; the most
MIN_GRIP_LEFT = 0.15  # of the squared grip, kept for drive in the hardest turn
LEAST_SHARE = 1e-9  # of the torque, for a belt's wheel that the gearbox does not drive


@entry
def driven_resistance(wheels: Any, models: Any, first: int, count: int) -> float:
    """The rolling resistance of the driven wheels, in N."""
    total = 0.0
    for index in range(first, first + count):
        model, state = models[wheels[index].model], wheels[index].state
        if model.is_driven:
            torque = rolling_resistance(model, state.damage, state.tire.grip, state.load)
            total += torque / model.wheel.radius
    return total


@kernel
def traction(driver: DriverState, row: Any, wheels: Any, models: Any) -> float:
    """The most drive to ask of the engine, in N at the treads.

    It feeds forward the force that the tires' loads allow, with a PI controller on wheelspin.
    Cornering takes its part by the friction circle: left = √(1 - (lateral acceleration / limit)²).
    """
    handling, first = driver.handling, row.inputs.first_wheel
    count, total, weakest, spin = 0, 0.0, math.inf, 0.0
    for index in range(first, first + row.inputs.wheel_count):
        model, state = models[wheels[index].model], wheels[index].state
        if index < first + 2 if handling.has_tracks else model.is_driven:
            limit = state.tire.tread.longitudinal.limit
            count, total, spin = count + 1, total + limit, spin + state.tire.longitudinal_sliding
            weakest = min(limit / max(model.drive_share, LEAST_SHARE), weakest)
    if count == 0:
        return math.inf
    if handling.has_tracks:
        grip = handling.belt_grip * driver.uprightness
    else:  # open differentials give no wheel more than the first to spin can take
        grip = total if row.outputs.machine.has_locks else weakest
    cornering = driver.speed * driver.yaw_rate / handling.cornering_limit
    left = math.sqrt(max(1.0 - cornering * cornering, MIN_GRIP_LEFT))
    allowed = max(min(handling.peak_slip, MAX_SLIP) * left * driver.speed, MIN_WHEELSPIN)
    spin_error = allowed - spin / count
    if handling.has_rider and not wheels[first].state.is_grounded:  # a wheelie
        spin_error = -WHEELIE_SPIN
    integral = driver.spin_integral
    if abs(row.outputs.machine.clutch.slip_rpm) > CLUTCH_SLIP_RPM:
        integral, spin_error = 0.0, min(spin_error, 0.0)
    integral += SPIN_INTEGRAL_GAIN * spin_error * driver.dt
    driver.spin_integral = clamp(integral, -MAX_BACKOFF, MAX_INTEGRAL)
    force: float = grip * left * (GRIP_FRACTION + driver.spin_integral + SPIN_GAIN * spin_error)
    if handling.has_rider:  # it leans by steering, which takes a loaded front tire
        kept = min(FRONT_LOAD_PER_STEER * abs(row.controls.machine.controls.steer), FRONT_LOAD)
        force = min(force, (1.0 - kept) * handling.wheelie_force)
    return max(force + driver.rolling_resistance, 0.0)
