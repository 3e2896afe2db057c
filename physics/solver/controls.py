"""Once a tick: a vehicle's controls, passed on to its brakes, steering and powertrain."""

from physics.chassis.driver import brake_wheels, steer_wheels, turn_turret
from physics.chassis.parts import Controls
from physics.chassis.record import Chassis
from physics.chassis.rider import brake_allowed, pedal_allowed, throttle_allowed
from physics.core.kernel import kernel
from physics.powertrain.differentials import set_lock_limits
from physics.powertrain.engine import read_torque_curve
from physics.powertrain.gearbox import select_gear
from physics.powertrain.tracks import steer_tracks
from physics.wheel.record import Wheels


@kernel
def work_controls(group: Chassis, wheels: Wheels, driver: Controls, dt: float) -> None:
    machine, first, step = group.machine, group.first_wheel, dt / group.substep_count
    controls = machine.controls
    pedal, lever = max(driver.brake, controls.brake), max(driver.handbrake, controls.handbrake)
    restraint = pedal_allowed(machine.rider) if machine.has_rider else 1.0
    pedal = min(pedal, restraint)
    if machine.has_rider:
        pedal *= brake_allowed(group, wheels[first], wheels[first + 1])
    brake_wheels(machine, wheels, first, pedal, lever)
    if not machine.has_rider:
        steer_wheels(machine, wheels, first)
    turn_turret(machine, dt)
    if machine.has_engine:
        machine.throttle = min(controls.throttle, restraint)
        if machine.has_rider:
            machine.throttle *= throttle_allowed(group, wheels[first], wheels[first + 1])
        if (
            machine.has_tracks
        ):  # brake override: a low gear would drive the belts through the brakes
            machine.throttle = min(machine.throttle, 1.0 - max(pedal, lever))
        read_torque_curve(machine.engine)
        select_gear(machine, wheels, first, group.wheel_count, dt)
        if machine.has_tracks:
            steer_tracks(machine, max(pedal, lever), step, dt)
        else:
            set_lock_limits(machine, step)
