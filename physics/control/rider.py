"""A motorcycle's rider, who asks for a lean and gets it by steering, as on a real bike.

A critically damped controller turns the error in lean into a wanted roll acceleration:

    wanted = response (response (target - lean) - 2 roll rate)

At speed the rider steers until the tires' roll torque gives that. When slow, or with the front
wheel up, a bounded torque stands for feet and body weight.
"""

import math
from typing import NamedTuple

from physics.body.rigid import Motion, RigidBody
from physics.core.fields import Flag, Number, Vector
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Part, Record
from physics.core.roles import DERIVED, READING, SETTING, STATE, Model, Outputs, State
from physics.core.tolerances import TINY
from physics.core.vectors import Vec3, clamp, dot, norm, normalized
from physics.powertrain.records import TORQUES
from physics.wheel.record import WheelRecord, WheelRows

MAX_TANGENT_LEAN = 80.0  # degrees, short of where the tangent has no bound


class RiderControl(Record):
    """The rider's habits."""

    feet_down_speed = Number(SETTING, "m/s", "Slower, the feet help to balance.", 4, (0.1, 20))
    feet_fade = Number(SETTING, "m/s", "This much faster, only the steering does.", 1, (0.1, 10))
    usable_torque = Number(SETTING, "", "Of max_torque, that a slow turn may take.", 0.5, (0.05, 1))
    usable_lock = Number(SETTING, "", "Of the steering; the rest is for balance.", 0.8, (0.05, 1))
    steering_speed = Number(SETTING, "rad/s", "The fastest that arms can steer.", 6, (1, 30))
    steering_gain = Number(SETTING, "1/s", "Removes an error in roll torque.", 150, (20, 1000))
    centering_rate = Number(SETTING, "1/s", "Straightens a lifted front wheel.", 10, (0, 20))
    pitch_lookahead = Number(SETTING, "s", "For wheelies and stoppies.", 0.35, (0, 2))
    braking_lookahead = Number(SETTING, "s", "Stands it up before it is too slow.", 0.8, (0, 3))
    smoothing = Number(SETTING, "1/s", "Of the felt longitudinal acceleration.", 8, (0.5, 50))
    caution = Number(SETTING, "", "Weight of that acceleration against lean.", 1.5, (0, 5))
    lean_margin = Number(SETTING, "°", "Past max_lean, where no grip is left.", 5, (1, 20))
    min_pedal = Number(SETTING, "", "Throttle or brake allowed at any lean.", 0.1, (0, 1))
    braking_slip = Number(SETTING, "", "Of the peak's slip angle: the brake is off.", 0.5, (0.1, 5))
    fall_margin = Number(SETTING, "°", "Past max_lean, where it has fallen.", 15, (1, 45))


class Rider(Record):
    """Balances a single-track vehicle and leans it into turns."""

    is_fitted = Flag(DERIVED, "Whether the vehicle has one.")
    max_lean = Number(SETTING, "°", "Asked for at full steer.", 45, (1, 60))
    lean_rate = Number(SETTING, "°/s", "How fast the asked lean changes.", 60, (5, 300))
    max_wheelie = Number(SETTING, "°", "The throttle is shut by this pitch.", 35, (1, 360))
    max_stoppie = Number(
        SETTING, "°", "The brake is let off by this nose-down pitch.", 12, (1, 360)
    )
    response = Number(SETTING, "rad/s", "How briskly lean is corrected.", 4, (1, 8))
    max_torque = Number(
        SETTING, "N·m", "Of feet and weight, when slow or in the air.", 900, TORQUES, derived=True
    )
    control = Part(RiderControl, "The rider's habits.")
    height = Number(DERIVED)  # of the center of mass
    wheelbase = Number(DERIVED)
    lean = Number(STATE, "°", "Positive to the right.")
    torque = Number(READING, "N·m", "From feet and weight.")
    has_fallen = Flag(STATE, "Whether it has gone down.")
    target_lean = Number(STATE)  # rad
    steer_angle = Number(STATE)  # rad
    longitudinal_acceleration = Number(STATE)  # m/s², smoothed
    ground_normal = Vector(STATE, default=(0, 0, 1))  # under a wheel that is down


class Bike(NamedTuple):
    model: Model[Rider]
    state: State[Rider]
    body: RigidBody
    mass: float
    lock: float  # rad of steering
    steer: float  # the command


@kernel
def lean_pedal_limit(model: Model[Rider], state: State[Rider]) -> float:
    """Leaned over, the rider uses only as much brake or throttle as the tires have grip left."""
    leaning = math.tan(math.radians(min(abs(state.lean), MAX_TANGENT_LEAN)))
    used = leaning / math.tan(math.radians(model.max_lean + model.control.lean_margin))
    return 1.0 if state.has_fallen else max(1.0 - used * used, model.control.min_pedal)


@kernel
def _coming_pitch(motion: State[Motion], up: Vec3, lookahead: float) -> float:
    """The nose-up pitch in degrees, over the plane with normal `up`, a moment from now."""
    pitch = math.asin(clamp(dot(motion.rotation.forward, up), -1.0, 1.0))
    return math.degrees(pitch + dot(motion.angular_velocity, motion.rotation.right) * lookahead)


@kernel
def _eased(angle: float, limit: float) -> float:
    """The fraction of a pedal that is left: all of it up to half the limit, and none at it."""
    return clamp(2.0 - 2.0 * angle / limit, 0.0, 1.0)


@kernel
def pedal_fractions(
    bike: Bike, front: State[WheelRecord], is_rear_down: bool
) -> tuple[float, float]:
    """The fractions of throttle and brake that keep the wheels down and the front tire gripping.

    The brake is eased in a jump too, where it passes the wheels' spin to the bike.
    """
    model, state, body, control = bike.model, bike.state, bike.body, bike.model.control
    is_down, tire = front.is_grounded or is_rear_down, front.tire
    up = state.ground_normal if is_down else -normalized(body.inputs.gravity)
    pitch = _coming_pitch(body.motion, up, control.pitch_lookahead)
    throttle = _eased(pitch, model.max_wheelie) if is_rear_down and not front.is_grounded else 1.0
    if state.has_fallen or (is_rear_down and tire.longitudinal_speed <= control.feet_down_speed):
        return throttle, 1.0
    slip_angle = abs(tire.lateral_sliding) / tire.reference_speed
    brake = _eased(slip_angle, control.braking_slip * tire.grip.lateral.peak_slip)
    return throttle, brake if is_rear_down else min(brake, _eased(-pitch, model.max_stoppie))


@kernel
def _wanted_roll_acceleration(bike: Bike, lean: float, speed: float, step: float) -> float:
    model, state, control, motion = bike.model, bike.state, bike.model.control, bike.body.motion
    gravity, felt = norm(bike.body.inputs.gravity) + TINY, state.longitudinal_acceleration
    now = dot(motion.force, motion.rotation.forward) / bike.mass
    felt += (now - felt) * min(control.smoothing * step, 1.0)
    state.longitudinal_acceleration = felt
    # In a steady turn tan(lean) = v² / (g radius), and the lock sets the tightest radius.
    soon = max(speed + min(felt, 0.0) * control.braking_lookahead, 0.0)
    tightest = soon * soon * bike.lock * control.usable_lock / (model.wheelbase * gravity)
    # Grip that is spent on braking or drive is not there to lean on.
    spent = control.caution * (felt / gravity) ** 2
    spare = max(math.tan(math.radians(model.max_lean)) ** 2 - spent, 0.0)
    asked = bike.steer * math.atan(min(tightest, math.sqrt(spare)))
    most = math.radians(model.lean_rate) * step
    state.target_lean += clamp(asked - state.target_lean, -most, most)
    roll_rate = dot(motion.angular_velocity, motion.rotation.forward)
    error: float = state.target_lean - lean
    return model.response * (model.response * error - 2.0 * roll_rate)


@kernel
def _balancing_change(bike: Bike, front: WheelRows, wanted: float, step: float) -> float:
    """The change of steering that turns the present roll torque toward the wanted one.

    Steering right pushes the front tire to the right, under the center of mass, and so rolls the
    bike to the left. Countersteering follows from that alone.
    """
    (motion, inputs), tire = bike.body, front.state.tire
    wanted_torque = wanted / (inputs.inverse_inertia.y + TINY)
    excess = dot(motion.torque, motion.rotation.forward) - wanted_torque
    load, grip = max(front.state.load, 0.5 * front.model.static_load), tire.grip.lateral
    torque_per_steer = load * grip.stiffness * bike.model.height
    change = excess / (torque_per_steer + TINY) * min(bike.model.control.steering_gain * step, 0.5)
    slip_angle = tire.lateral_sliding / tire.reference_speed
    return clamp(change, -grip.peak_slip - slip_angle, grip.peak_slip - slip_angle)


@kernel
def _slow_angle(bike: Bike, lean: float, speed: float, wanted: float) -> float:
    """The steer angle nearest to the driver's at which the feet can still hold the bike.

    Slow tires hardly slip, so the turn's acceleration is `a = v² tan(steer) / wheelbase`. About
    the tires, the feet must add `m h (h wanted - g sin(lean) + a cos(lean))`. Bounding that bounds
    the steering, which so waits for the lean. At rest there is no bound.
    """
    model = bike.model
    balanced = norm(bike.body.inputs.gravity) * math.sin(lean) - model.height * wanted
    margin = model.control.usable_torque * model.max_torque / (bike.mass * model.height)
    per_tangent = speed * speed * math.cos(lean) / model.wheelbase
    least = math.atan2(balanced - margin, per_tangent)
    most = math.atan2(balanced + margin, per_tangent)
    return clamp(bike.steer * bike.lock * model.control.usable_lock, least, most)


@kernel
def _steer(
    bike: Bike, front: WheelRows, lean: float, speed: float, wanted: float, step: float
) -> None:
    state, control = bike.state, bike.model.control
    if speed <= control.feet_down_speed:
        change = _slow_angle(bike, lean, speed, wanted) - state.steer_angle
    elif front.state.is_grounded:
        change = _balancing_change(bike, front, wanted, step)
    else:
        change = -state.steer_angle * control.centering_rate * step
    most = control.steering_speed * step
    state.steer_angle = clamp(state.steer_angle + clamp(change, -most, most), -bike.lock, bike.lock)
    front.state.steer_angle = math.degrees(state.steer_angle)


@kernel
def _tipping_torque(bike: Bike, lean: float, speed: float, wanted: float) -> float:
    """On the ground the bike pivots on its tires, and its weight tips it."""
    gravity, height = bike.body.inputs.gravity, bike.model.height
    turning = speed * dot(bike.body.motion.angular_velocity, gravity) / (norm(gravity) + TINY)
    tipping = norm(gravity) * math.sin(lean) - turning * math.cos(lean)
    return bike.mass * height * (height * wanted - tipping)


@shared_kernel
def ride(
    bike: Bike, outputs: Outputs[Rider], front: WheelRows, rear: WheelRows, step: float
) -> None:
    """Runs after the tires have added their forces, so that it sees the roll torque."""
    model, state, control = bike.model, bike.state, bike.model.control
    (motion, inputs), is_front_down = bike.body, front.state.is_grounded
    is_down = is_front_down or rear.state.is_grounded
    if is_down:
        state.ground_normal = (front if is_front_down else rear).outputs.patch.normal
    right, forward, up = motion.rotation
    lean = math.atan2(dot(right, inputs.gravity), -dot(up, inputs.gravity))
    state.lean = math.degrees(lean)
    limit = control.lean_margin if state.has_fallen else model.max_lean + control.fall_margin
    state.has_fallen, outputs.torque = abs(state.lean) > limit, 0.0
    if state.has_fallen:
        return
    speed = front.state.tire.longitudinal_speed if is_front_down else dot(motion.velocity, forward)
    wanted = _wanted_roll_acceleration(bike, lean, speed, step)
    _steer(bike, front, lean, speed, wanted, step)

    torque = wanted / (inputs.inverse_inertia.y + TINY)
    if is_down:
        torque += _tipping_torque(bike, lean, speed, wanted)
    feet = clamp(1.0 - (speed - control.feet_down_speed) / control.feet_fade, 0.0, 1.0)
    outputs.torque = clamp(torque, -model.max_torque, model.max_torque)
    outputs.torque *= feet if is_front_down else 1.0
    motion.torque += forward * outputs.torque
