"""The driver's kernels that work the throttle, the brake and a manual gearbox's lever."""

from typing import Any

from physics.core.kernel import entry, kernel
from physics.core.tolerances import TINY
from physics.core.units import ANGULAR_VELOCITY_TO_RPM
from physics.core.vectors import clamp
from physics.lab.driver_state import DriverState
from physics.lab.traction import traction

SPEED_GAIN = 2.0  # 1/s
COASTING = 0.1  # m/s²; for less slowing than this the brake is left alone
SPARE_GRIP = 1.1  # times the drive force; with less grip, wheelspin needs watching in each tick
MANUAL_UPSHIFT, MANUAL_DOWNSHIFT = 0.92, 0.7  # of max_rpm


@entry
def work_pedals(
    drivers: Any,
    chassis: Any,
    models: Any,
    wheels: Any,
    wheel_models: Any,
    index: int,
    holds_speed: bool,
    asked: float,
    acceleration: float,
) -> float:
    """`asked` is a speed to hold, or else a force. Returns the force that the throttle gives."""
    driver, row, braking, force = drivers[0], chassis[index], 0.0, asked
    model, controls = models[row.model].machine, row.controls.machine.controls
    mass, before = row.inputs.machine.train_mass, (controls.throttle, controls.brake, controls.gear)
    if holds_speed:
        wanted = acceleration + SPEED_GAIN * (asked - driver.speed) + driver.resistance
        braking = clamp(-wanted - COASTING, 0.0, driver.handling.braking_limit)
        controls.brake = min(braking / driver.handling.braking_per_pedal, 1.0)
        force = wanted * mass
    if not model.gearbox.automatic:
        controls.gear = _lever(model, row.state.machine.gearbox, controls.gear, driver.speed)
    if force > 0.0:
        force = _open_throttle(
            driver, model, row, force, traction(driver, row, wheels, wheel_models)
        )
    else:
        controls.throttle = force = 0.0
    if holds_speed:
        driver.last_demand = force / mass - braking
        driver.has_demand = row.state.machine.gearbox.shift_left == 0.0
    row.is_touched |= before != (controls.throttle, controls.brake, controls.gear)
    return force


@kernel
def _open_throttle(driver: DriverState, model: Any, row: Any, force: float, grip: float) -> float:
    """Sets the throttle for a force at the treads, and returns what engine and tires give."""
    gearbox, speed = row.state.machine.gearbox, row.state.machine.engine.speed
    full, clutch = row.outputs.machine.engine.full_torque, model.clutch.control
    per_torque = abs(gearbox.ratio) / model.driven_radius
    torque = min(min(grip, force) / per_torque, full) if per_torque > 0.0 else 0.0
    is_between_gears = per_torque == 0.0 or gearbox.shift_left > 0.0
    if is_between_gears or grip <= SPARE_GRIP * torque * per_torque:
        driver.longest_hold = 0.0
    rpm = speed * ANGULAR_VELOCITY_TO_RPM
    is_creeping = rpm - row.outputs.machine.clutch.slip_rpm < model.engine.idle_rpm
    if is_creeping and torque < min(clutch.max_creep, clutch.creep_gain) * full:
        throttle = torque / (clutch.creep_gain * full)
    else:
        drag = model.engine.braking_torque * rpm / model.engine.max_rpm
        throttle = (torque + drag) / (full + drag + TINY)
    row.controls.machine.controls.throttle = clamp(throttle, 0.0, 1.0)
    given: float = torque * per_torque
    return given


@kernel
def _lever(model: Any, gearbox: Any, lever: int, speed: float) -> int:
    """Where a manual gearbox's lever goes, by road speed."""
    ratios, count = model.gearbox.ratios, model.gearbox.gear_count
    gear: int = max(gearbox.gear, 1)
    if gearbox.gear < 1 or lever != gear or gear > count:
        return min(gear, int(count))
    rpm = speed / model.driven_radius * gearbox.ratio * ANGULAR_VELOCITY_TO_RPM
    rev_fraction = rpm / model.engine.max_rpm
    if rev_fraction > MANUAL_UPSHIFT and gear < count:
        return gear + 1
    if gear > 1 and rev_fraction * ratios[gear - 2] / ratios[gear - 1] < MANUAL_DOWNSHIFT:
        return gear - 1
    return gear
