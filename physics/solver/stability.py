"""Once a tick: stability control looks over a whole train, and plans each unit's braking."""

import math

from physics.control.stability import (
    ask_yaw_moment,
    beyond,
    follow_steering,
    load_transfer,
    read_steering,
    rest,
    yaw_error,
    yaw_rate_of,
)
from physics.core.kernel import kernel, shared_kernel
from physics.core.units import GRAVITY
from physics.core.vectors import clamp, dot, norm
from physics.solver.chassis import NO_TRAILER
from physics.solver.tables import Chassis, Tables, body_of, chassis_at, wheels_of
from physics.wheel.record import wheel_at

MAX_BRAKING = 0.7  # of the grip; the rest is left to steer with


@kernel
def plan_stability(tables: Tables, lead: int, dt: float) -> bool:
    """Returns whether it is at work, and so has filled in the outputs of the whole train."""
    chassis = chassis_at(tables, lead)
    model, state = chassis.model.machine.esc, chassis.state.machine.esc
    if model.enabled and model.is_available and _plan(tables, chassis, dt):
        return True
    state.is_watching, state.wanted_yaw_rate, state.swing = False, 0.0, 0.0
    return False


@shared_kernel
def _plan(tables: Tables, chassis: Chassis, dt: float) -> bool:
    machine, state = chassis.model.machine, chassis.state.machine.esc
    model, outputs, body = machine.esc, chassis.outputs.machine.esc, body_of(chassis)
    motion, wheels = body.motion, wheels_of(tables, chassis.inputs)
    speed, yaw_rate = norm(motion.velocity), yaw_rate_of(body)
    is_backing = dot(motion.velocity, motion.rotation.forward) < 0.0
    if speed < model.min_speed or is_backing or chassis.controls.machine.controls.handbrake > 0.0:
        return False
    asked, lag, grip = read_steering(wheels, speed)
    if grip <= 0.0:
        return False
    banking = dot(body.inputs.gravity, motion.rotation.right)
    asked = clamp(asked, (banking - grip) / speed, (banking + grip) / speed)
    wanted = follow_steering(state, asked, yaw_rate, lag, dt)
    rear = wheel_at(wheels, machine.axles[model.rear_axle].left)
    error = yaw_error(model, rear, yaw_rate, wanted, grip / speed)

    # A move of the steering gives warning of a rollover before the body has begun to lean.
    coming = yaw_rate + model.lookahead * (asked - wanted) / (lag + dt)
    cornering = max(abs(coming * speed - banking), abs(yaw_rate * speed - banking))
    transfer, swing = _watch_train(tables, chassis, speed, min(cornering, grip))
    state.swing = max(swing, state.swing * (1.0 - dt / model.sway_memory))
    rolling = model.rollover_braking * (transfer - model.rollover)
    swaying = model.sway_braking * (state.swing / math.radians(model.sway) - 2.0)
    braking = clamp(max(rolling, swaying), 0.0, MAX_BRAKING * grip / GRAVITY)

    is_understeering = error * yaw_rate < 0.0 and error * wanted < 0.0
    if is_understeering and rolling > 0.0:  # a tighter turn would only tip it
        error = 0.0
    ask_yaw_moment(model, outputs, body, error)
    outputs.braked_axle = model.rear_axle if is_understeering else model.front_axle
    outputs.wheel_slip = 0.0 if is_understeering else model.braked_slip  # it sheds side force too
    outputs.braking = braking
    cut = abs(math.degrees(error)) / model.cut_error
    outputs.throttle_cut = 1.0 if braking > 0.0 else min(cut, 1.0)
    outputs.is_active = outputs.throttle_cut > 0.0 or swing > math.radians(model.sway)
    return True


@kernel
def _watch_train(
    tables: Tables, lead: Chassis, speed: float, cornering: float
) -> tuple[float, float]:
    """Brakes one side of each trailer that swings on its hitch.

    Returns the load transfer of the unit that is nearest to tipping, and the fastest swing.
    """
    settings, index = lead.model.machine.esc, lead.inputs.trailer
    transfer, fastest = load_transfer(settings, wheels_of(tables, lead.inputs), cornering), 0.0
    ahead = yaw_rate_of(body_of(lead))
    while index != NO_TRAILER:
        trailer = chassis_at(tables, index)
        model, outputs = trailer.model.machine.esc, trailer.outputs.machine.esc
        index, own = trailer.inputs.trailer, yaw_rate_of(body_of(trailer))
        swing = own - ahead if speed > settings.sway_speed else 0.0
        rest(outputs)
        if model.is_available:
            error = beyond(swing, math.radians(settings.sway))
            ask_yaw_moment(settings, outputs, body_of(trailer), error)
            outputs.braked_axle = model.rear_axle
            wheels = wheels_of(tables, trailer.inputs)
            transfer = max(transfer, load_transfer(model, wheels, cornering))
        ahead, fastest = own, max(fastest, abs(swing))
    return transfer, fastest
