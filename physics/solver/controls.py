"""Once a tick: commands pass through the aids, and become the actuators' demands.

The aids that need each substep are called from there: the clutch, ABS, TCS and the rider's balance.
"""

import math

from physics.control.automatic import Automatic, choose_gear, watch_road
from physics.control.braking import build_pressure, demand_brakes, limit_split_braking
from physics.control.commands import DriverControls
from physics.control.cruise import hold_speed
from physics.control.rider import Bike, lean_pedal_limit, pedal_fractions
from physics.control.stability import add_braking, rest
from physics.control.steering import steer_wheels, turn_turret
from physics.control.track_steering import override_throttle, steer_tracks
from physics.core.kernel import kernel
from physics.core.roles import Controls
from physics.core.units import ANGULAR_VELOCITY_TO_RPM
from physics.powertrain.differentials import set_lock_limits
from physics.powertrain.engine import full_torque
from physics.powertrain.gearbox import engage, run_shift_timers
from physics.powertrain.records import Demands
from physics.solver.tables import Chassis, body_of
from physics.wheel.record import Wheels, wheel_at


@kernel
def driver_of(chassis: Chassis) -> Controls[DriverControls]:
    return chassis.controls.machine.controls


@kernel
def bike_of(chassis: Chassis) -> Bike:
    model, state = chassis.model.machine, chassis.state.machine
    lock, steer = math.radians(model.steering.max_angle), driver_of(chassis).steer
    return Bike(model.rider, state.rider, body_of(chassis), chassis.model.mass, lock, steer)


@kernel
def run_controls(
    chassis: Chassis, wheels: Wheels, lead: Chassis, is_stabilized: bool, dt: float
) -> None:
    """`lead` is the first of the island, whose brakes a trailer follows. Its controls ran first."""
    model, state, controls = chassis.model.machine, chassis.state.machine, driver_of(chassis)
    demands = chassis.scratch.machine.demands
    _take_commands(demands, controls, lead.scratch.machine.demands)
    _cruise(chassis, dt)
    if model.engine.is_fitted:
        _select_gear(chassis, wheels, dt)
    if model.rider.is_fitted:
        _ease_pedals(demands, bike_of(chassis), wheels)
    else:
        steer_wheels(
            model.steering, state.steering, model.axles, model.axle_count, wheels, controls.steer
        )
    turn_turret(model.turret, state.turret, controls.turret, dt)
    demand_brakes(demands, wheels)
    if demands.brake > 0.0 and not model.tracks.is_fitted:
        limit_split_braking(model.brakes, model.axles, model.axle_count, wheels)
    _stabilize(chassis, wheels, lead, is_stabilized)
    build_pressure(model.brakes, wheels, dt)
    chassis.outputs.machine.has_locks = False
    if model.engine.is_fitted:
        _set_differentials(chassis, dt)


@kernel
def _take_commands(demands: Demands, controls: Controls[DriverControls], lead: Demands) -> None:
    """A trailer brakes at least as hard as `lead`. The lead itself passes its own `demands`."""
    demands.throttle, demands.clutch = controls.throttle, controls.clutch
    demands.brake, demands.handbrake = controls.brake, controls.handbrake
    demands.brake = max(demands.brake, lead.brake)
    demands.handbrake = max(demands.handbrake, lead.handbrake)
    demands.lock_differentials = controls.lock_differentials
    demands.idle_raise = demands.accessory_torque = 0.0


@kernel
def _cruise(chassis: Chassis, dt: float) -> None:
    model, state = chassis.model.machine, chassis.state.machine
    outputs, wanted = chassis.outputs.machine.cruise, driver_of(chassis).cruise_speed
    outputs.throttle = outputs.brake = 0.0
    if wanted > 0.0 and model.engine.is_fitted:
        demands, mass = chassis.scratch.machine.demands, chassis.inputs.machine.train_mass
        body = body_of(chassis)
        hold_speed(
            model.cruise, state.cruise, outputs, model, state, demands, body, mass, wanted, dt
        )
    else:
        state.cruise.is_observing, state.cruise.resistance = False, 0.0


@kernel
def _stabilize(chassis: Chassis, wheels: Wheels, lead: Chassis, is_planned: bool) -> None:
    outputs, plan = chassis.outputs.machine.esc, lead.outputs.machine.esc
    if not is_planned:
        rest(outputs)
    elif plan.is_active:
        outputs.braking = plan.braking
        add_braking(outputs, chassis.model.machine.axles, wheels)
        chassis.scratch.machine.demands.throttle *= 1.0 - plan.throttle_cut
        chassis.state.machine.cruise.is_observing = False


@kernel
def _ease_pedals(demands: Demands, bike: Bike, wheels: Wheels) -> None:
    limit = lean_pedal_limit(bike.model, bike.state)
    front, rear = wheel_at(wheels, 0).state, wheel_at(wheels, 1).state
    throttle, brake = pedal_fractions(bike, front, rear.is_grounded)
    demands.throttle = min(demands.throttle, limit) * throttle
    demands.brake = min(demands.brake, limit) * brake


@kernel
def _select_gear(chassis: Chassis, wheels: Wheels, dt: float) -> None:
    model, state, controls = chassis.model.machine, chassis.state.machine, driver_of(chassis)
    gearbox, rpm = state.gearbox, state.engine.speed * ANGULAR_VELOCITY_TO_RPM
    chassis.outputs.machine.engine.full_torque = full_torque(model, rpm)
    run_shift_timers(gearbox, dt)
    mass, demands = chassis.inputs.machine.train_mass, chassis.scratch.machine.demands
    automatic = Automatic(model, gearbox, controls, mass, demands.throttle, demands.brake)
    is_grounded = watch_road(automatic, wheels, state.clutch.torque * gearbox.ratio, dt)
    gear = choose_gear(automatic, is_grounded)
    engage(model.gearbox, gearbox, gear, controls.low_range, gearbox.control.road_speed)


@kernel
def _set_differentials(chassis: Chassis, dt: float) -> None:
    """A tracked vehicle has a steering drive in their place."""
    model, state, scratch = chassis.model.machine, chassis.state.machine, chassis.scratch.machine
    step, outputs = dt / chassis.inputs.substep_count, chassis.outputs.machine
    if model.tracks.is_fitted:
        override_throttle(scratch.demands)
        steer_tracks(
            model.tracks,
            state.tracks,
            model,
            state,
            scratch,
            driver_of(chassis),
            outputs.engine.full_torque,
            step,
            dt,
        )
        outputs.has_locks = True
    else:
        outputs.has_locks = set_lock_limits(model, state, scratch, step)
