"""Stability control. It only brakes wheels and shuts the throttle, and adds no force of its own.

The steering asks for the steady yaw rate of the linear single-track model, within the tires' grip
(Rajamani, "Vehicle Dynamics and Control", chapter 8). With each wheel's cornering stiffness C,
angle δ, place y and carried mass m, a path of curvature k and a body slip β satisfy

    Σ C (δ - β - y k) = v² k Σ m        Σ C y (δ - β - y k) = v² k Σ m y

The error in yaw rate, and rear slip that nears the peak's, are taken out at the rate `response`.
Rates and moments here are positive to the right. Like ABS, it knows the grip under each tire.
"""

import math
from collections.abc import Sequence

from physics.body.rigid import RigidBody
from physics.core.fields import Flag, Integer, Number
from physics.core.kernel import kernel
from physics.core.records import Record
from physics.core.roles import DERIVED, READING, SETTING, STATE, Model, Outputs, State
from physics.core.tolerances import TINY
from physics.core.units import GRAVITY
from physics.core.vectors import clamp, dot
from physics.powertrain.records import Axle
from physics.wheel.record import WheelRows, Wheels, wheel_at

FLYING = 0.3  # of the static load, under which the tires have too little to work with
MOST_LEAN_GAIN = 1.5  # the load transfer of a body on soft springs and tires, over a rigid one's


class Stability(Record):
    """Stability control. It works the brakes of trailers too, and rests under the handbrake."""

    enabled = Flag(SETTING, "It has no effect on a bike or on tracks.")
    min_speed = Number(SETTING, "m/s", "Slower, and in reverse, it rests.", 5, (1, 50))
    response = Number(SETTING, "1/s", "Yaw acceleration per error in yaw rate.", 10, (0, 30))
    oversteer = Number(SETTING, "°/s", "Excess of yaw rate that it allows.", 3, (0.1, 90))
    understeer = Number(SETTING, "", "Lack of cornering that it allows, per grip.", 0.3, (0.05, 2))
    rear_slip = Number(SETTING, "", "Rear slip angle that it allows, per peak's.", 0.5, (0.1, 10))
    slip_gain = Number(SETTING, "1/s", "Error in yaw rate per slip angle past that.", 3, (0, 20))
    braked_slip = Number(SETTING, "", "Slip allowed at a wheel that stops a spin.", 0.5, (0, 1))
    cut_error = Number(SETTING, "°/s", "Error that shuts the throttle fully.", 6, (0.1, 360))
    sway = Number(SETTING, "°/s", "Swing of a trailer that it allows.", 5, (0.1, 360))
    sway_speed = Number(SETTING, "m/s", "Slower, a trailer may swing freely.", 14, (1, 100))
    sway_braking = Number(SETTING, "g", "Per multiple of sway, past twice that.", 0.15, (0, 1))
    sway_memory = Number(SETTING, "s", "Over which that braking fades.", 1, (0.1, 10))
    rollover = Number(SETTING, "", "Load transfer allowed. 1 lifts one side.", 0.83, (0.1, 5))
    lookahead = Number(SETTING, "s", "How far ahead the steering warns of that.", 0.2, (0, 2))
    rollover_braking = Number(SETTING, "g", "Per load transfer past that.", 2, (0, 20))

    is_active = Flag(READING, "Whether it is braking or taking throttle.")
    wanted_yaw_rate = Number(STATE, "°/s", "What the steering asks for, positive to the right.")
    yaw_moment = Number(READING, "N·m", "Asked of single brakes, positive to the right.")
    braking = Number(READING, "g", "Asked of all brakes, against sway and rollover.")
    throttle_cut = Number(READING, "", "The fraction of the throttle that it takes.")

    is_available = Flag(DERIVED, "Whether it has wheels on both sides, and no tracks.")
    front_axle = Integer(DERIVED)  # the first and the last that have two wheels
    rear_axle = Integer(DERIVED)
    tipping = Number(DERIVED, default=1)  # g that would tip it if it were rigid
    is_watching = Flag(STATE)  # whether wanted_yaw_rate is current
    swing = Number(STATE)  # rad/s: the fading peak of the trailers' sway
    braked_axle = Integer(READING)  # which makes the yaw moment
    wheel_slip = Number(READING)  # that ABS is to allow its braked wheel


@kernel
def beyond(value: float, allowed: float) -> float:
    return value - clamp(value, -allowed, allowed)


@kernel
def yaw_rate_of(body: RigidBody) -> float:
    return -dot(body.motion.angular_velocity, body.motion.rotation.up)


@kernel
def rest(outputs: Outputs[Stability]) -> None:
    outputs.is_active, outputs.braked_axle = False, 0
    outputs.yaw_moment = outputs.braking = outputs.throttle_cut = outputs.wheel_slip = 0.0


@kernel
def read_steering(wheels: Wheels, speed: float) -> tuple[float, float, float]:
    """The yaw rate that the steering asks for, its lag in s, and the tires' grip in m/s².

    A vehicle that oversteers by nature is asked to steer neutrally. The grip is 0 in flight.
    """
    stiffness = lever = spread = force = moment = weight = weight_lever = grip = load = 0.0
    for index in range(wheels.size):
        model, _, state, _, _ = wheel_at(wheels, index)
        tire, y = state.tire.grip.lateral, model.strut.mount.y
        own = tire.stiffness * model.static_load
        steered = own * math.radians(state.steer_angle + state.steer_deflection)
        stiffness, lever, spread = stiffness + own, lever + own * y, spread + own * y * y
        force, moment = force + steered, moment + steered * y
        weight, weight_lever = weight + model.static_load, weight_lever + model.static_load * y
        grip, load = grip + tire.peak * state.load, load + state.load
    neutral_point, mass = lever / (stiffness + TINY), weight / GRAVITY
    understeer = max(weight_lever / GRAVITY - mass * neutral_point, 0.0) * speed * speed
    resistance = spread - lever * neutral_point + understeer + TINY
    yaw_rate = speed * (moment - force * neutral_point) / resistance
    return yaw_rate, mass * speed / (stiffness + TINY), grip / mass * (load > FLYING * weight)


@kernel
def load_transfer(model: Model[Stability], wheels: Wheels, cornering: float) -> float:
    """Of one unit of a train at this cornering in m/s², where 1 lifts one side.

    A rigid body's is known ahead. The wheels' loads add what leaning brings, and bumps too, so they
    count only up to a multiple of that.
    """
    difference = total = 0.0
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        difference += wheel.model.strut.side * wheel.state.load
        total += wheel.state.load
    rigid = cornering / (model.tipping * GRAVITY)
    return clamp(abs(difference) / (total + TINY), rigid, MOST_LEAN_GAIN * rigid)


@kernel
def follow_steering(
    state: State[Stability], asked: float, yaw_rate: float, lag: float, dt: float
) -> float:
    """The wanted yaw rate lags as the vehicle's own does, from the one that it had at the start."""
    wanted = math.radians(state.wanted_yaw_rate) if state.is_watching else yaw_rate
    wanted += (asked - wanted) * dt / (lag + dt)
    state.wanted_yaw_rate, state.is_watching = math.degrees(wanted), True
    return wanted


@kernel
def yaw_error(
    model: Model[Stability], rear: WheelRows, yaw_rate: float, wanted: float, grip_rate: float
) -> float:
    """The yaw rate to take out. `grip_rate` is the greatest that the tires could hold."""
    error, allowed, tire = yaw_rate - wanted, math.radians(model.oversteer), rear.state.tire
    if error * yaw_rate < 0.0:
        allowed += model.understeer * max(grip_rate, abs(wanted))
    slip = -tire.lateral_speed / max(abs(tire.longitudinal_speed), model.min_speed)
    sliding = beyond(slip, model.rear_slip * tire.grip.lateral.peak_slip)
    error = beyond(error, allowed)
    if sliding * error < 0.0 and sliding * yaw_rate > 0.0:  # never turn further into a slide
        error = 0.0
    return error + model.slip_gain * sliding


@kernel
def ask_yaw_moment(
    settings: Model[Stability], outputs: Outputs[Stability], body: RigidBody, error: float
) -> None:
    inverse_inertia = body.inputs.inverse_inertia.z
    outputs.yaw_moment = -settings.response * error / inverse_inertia if inverse_inertia else 0.0


@kernel
def _grip_torque(wheel: WheelRows) -> float:
    return wheel.state.tire.grip.longitudinal.peak * wheel.state.load * wheel.model.wheel.radius


@kernel
def add_braking(outputs: Outputs[Stability], axles: Sequence[Model[Axle]], wheels: Wheels) -> None:
    """Asks no wheel for more than its grip. A yaw moment first eases the opposite brake."""
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        torque = outputs.braking * wheel.state.load * wheel.model.wheel.radius
        _raise_demand(wheel, torque)
    axle, is_right = axles[outputs.braked_axle], outputs.yaw_moment > 0.0
    if outputs.yaw_moment != 0.0:
        braked = wheel_at(wheels, axle.right if is_right else axle.left)
        eased = wheel_at(wheels, axle.left if is_right else axle.right)
        torque = abs(outputs.yaw_moment) * 2.0 / axle.track * braked.model.wheel.radius
        working = min(eased.scratch.brake_demand, _grip_torque(eased))
        eased.scratch.brake_demand = max(working - torque, 0.0)
        braked.scratch.allowed_slip = outputs.wheel_slip
        _raise_demand(braked, braked.scratch.brake_demand + max(torque - working, 0.0))


@kernel
def _raise_demand(wheel: WheelRows, torque: float) -> None:
    most = min(_grip_torque(wheel), wheel.model.max_brake_torque)
    wheel.scratch.brake_demand = max(wheel.scratch.brake_demand, min(torque, most))
