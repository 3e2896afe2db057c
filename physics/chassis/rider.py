"""A motorcycle's rider, who asks for a lean and gets it by steering, as on a real bike."""

import math

from physics.chassis.parts import Rider
from physics.chassis.record import BodyState, Chassis
from physics.core.kernel import kernel
from physics.core.vectors import TINY, Vec3, clamp, dot, norm, normalized
from physics.wheel.record import WheelRecord

FEET_DOWN_SPEED = 4.0  # m/s; slower, the feet help to balance
FEET_UP_SPEED = 5.0  # m/s; faster, the steering alone balances
FALLEN_MARGIN = 15.0  # degrees past max_lean, from which there is no way back
MAX_STEERING_SPEED = 6.0  # rad/s that arms can manage
CORRECTION_RATE = 150.0  # 1/s at which the steering removes an error in roll torque
PITCH_LOOKAHEAD = 0.35  # s
BRAKING_LOOKAHEAD = 0.8  # s; the bike is stood up before it is too slow to lean
SURGE_SMOOTHING = 8.0  # 1/s
LEAN_MARGIN = 5.0  # degrees past max_lean at which the rider expects no grip to be left
USABLE_LOCK = 0.8  # the rest of the steering is kept for balance
USABLE_TORQUE = 0.5  # of the feet's, that a turn may take; the rest is kept for balance
BRAKING_SLIP = 0.5  # of the slip angle of peak grip, by which the brake is let off
FLAT = 80.0  # degrees of lean, short of where the tangent has no bound
LEAST_PEDAL = 0.1  # that the rider allows at any lean
SURGE_CAUTION = 1.5  # times the grip, squared, that braking or drive really takes
CENTERING_RATE = 10.0  # 1/s at which a lifted front wheel is straightened


@kernel
def pedal_allowed(rider: Rider) -> float:
    """Leaned over, the rider uses only as much brake or throttle as the tires have grip left."""
    leaning = math.tan(math.radians(min(abs(rider.lean), FLAT)))
    used = leaning / math.tan(math.radians(rider.max_lean + LEAN_MARGIN))
    return 1.0 if rider.has_fallen else max(1.0 - used * used, LEAST_PEDAL)


@kernel
def _coming_pitch(state: BodyState, up: Vec3) -> float:
    """The nose-up pitch in degrees, over the plane with normal `up`, a moment from now."""
    pitch = math.asin(clamp(dot(state.rotation.forward, up), -1.0, 1.0))
    return math.degrees(pitch + dot(state.angular_velocity, state.rotation.right) * PITCH_LOOKAHEAD)


@kernel
def _eased(angle: float, limit: float) -> float:
    """The fraction of a pedal that is left: all of it up to half the limit, and none at it."""
    return clamp(2.0 - 2.0 * angle / limit, 0.0, 1.0)


@kernel
def throttle_allowed(group: Chassis, front: WheelRecord, rear: WheelRecord) -> float:
    """The rider rolls off as the front wheel is about to rise too high."""
    if front.is_grounded or not rear.is_grounded:
        return 1.0
    return _eased(_coming_pitch(group.state, rear.patch.normal), group.machine.rider.max_wheelie)


@kernel
def brake_allowed(group: Chassis, front: WheelRecord, rear: WheelRecord) -> float:
    """The rider eases off as the front tire nears its side grip, or the rear rises too high.

    The rear counts in a jump too: braking passes the wheels' spin to the bike and drops its nose.
    """
    rider = group.machine.rider
    if rider.has_fallen:
        return 1.0
    slip_angle = abs(front.patch.lateral_sliding) / front.patch.reference_speed
    allowed = _eased(slip_angle, BRAKING_SLIP * front.grip.lateral_peak)
    if rear.is_grounded:
        return allowed if front.longitudinal_speed > FEET_DOWN_SPEED else 1.0
    up = front.patch.normal if front.is_grounded else -normalized(group.gravity)
    return min(allowed, _eased(-_coming_pitch(group.state, up), rider.max_stoppie))


@kernel
def _wanted_roll_acceleration(group: Chassis, lean: float, speed: float, step: float) -> float:
    rider, state = group.machine.rider, group.state
    gravity = norm(group.gravity) + TINY
    surge = dot(state.force, state.rotation.forward) / group.mass
    rider.surge += (surge - rider.surge) * min(SURGE_SMOOTHING * step, 1.0)
    # In a steady turn tan(lean) = v² / (g radius), and the lock sets the tightest radius.
    lock = math.radians(group.machine.steering.max_angle) * USABLE_LOCK
    soon = max(speed + min(rider.surge, 0.0) * BRAKING_LOOKAHEAD, 0.0)
    tightest = soon * soon * lock / (rider.wheelbase * gravity)
    # Grip that is spent on braking or drive is not there to lean on.
    spent = SURGE_CAUTION * (rider.surge / gravity) ** 2
    spare = max(math.tan(math.radians(rider.max_lean)) ** 2 - spent, 0.0)
    asked = group.machine.controls.steer * math.atan(min(tightest, math.sqrt(spare)))
    most = math.radians(rider.lean_rate) * step
    rider.target += clamp(asked - rider.target, -most, most)
    roll_rate = dot(state.angular_velocity, state.rotation.forward)
    error: float = rider.target - lean
    return rider.response * (rider.response * error - 2.0 * roll_rate)  # critically damped


@kernel
def _balancing_steer(group: Chassis, front: WheelRecord, wanted: float, step: float) -> float:
    """The change of steering that turns the present roll torque toward the wanted one.

    Steering right pushes the front tire to the right, under the center of mass, and so rolls the
    bike to the left. Countersteering follows from that alone.
    """
    state, tire = group.state, front.grip.lateral
    excess = dot(state.torque, state.rotation.forward) - wanted / (state.inverse_inertia.y + TINY)
    load = max(front.load, 0.5 * front.static_load)
    torque_per_steer = load * tire.b * tire.c * tire.d * group.machine.rider.height
    change = excess / (torque_per_steer + TINY) * min(CORRECTION_RATE * step, 0.5)
    slip_angle = front.patch.lateral_sliding / front.patch.reference_speed
    peak = front.grip.lateral_peak
    return clamp(change, -peak - slip_angle, peak - slip_angle)


@kernel
def _slow_steer(group: Chassis, lean: float, speed: float, wanted: float) -> float:
    """The steer angle nearest to the driver's at which the feet can still hold the bike.

    Slow tires hardly slip, so the turn's acceleration is `a = v² tan(steer) / wheelbase`. About
    the tires, the feet must add `m h (h wanted - g sin(lean) + a cos(lean))`. Bounding that bounds
    the steering, which so waits for the lean. At rest there is no bound.
    """
    machine, rider = group.machine, group.machine.rider
    balanced = norm(group.gravity) * math.sin(lean) - rider.height * wanted
    margin = USABLE_TORQUE * rider.max_torque / (group.mass * rider.height)
    per_tangent = speed * speed * math.cos(lean) / rider.wheelbase
    least = math.atan2(balanced - margin, per_tangent)
    most = math.atan2(balanced + margin, per_tangent)
    asked = machine.controls.steer * math.radians(machine.steering.max_angle) * USABLE_LOCK
    return clamp(asked, least, most)


@kernel
def _steer(
    group: Chassis, front: WheelRecord, lean: float, speed: float, wanted: float, step: float
) -> None:
    rider, lock = group.machine.rider, math.radians(group.machine.steering.max_angle)
    if speed <= FEET_DOWN_SPEED:
        change = _slow_steer(group, lean, speed, wanted) - rider.steer
    elif front.is_grounded:
        change = _balancing_steer(group, front, wanted, step)
    else:
        change = -rider.steer * CENTERING_RATE * step
    most = MAX_STEERING_SPEED * step
    rider.steer = clamp(rider.steer + clamp(change, -most, most), -lock, lock)
    front.steer_angle = math.degrees(rider.steer)


@kernel
def _tipping_torque(group: Chassis, lean: float, speed: float, wanted: float) -> float:
    """On the ground the bike pivots on its tires, and its weight tips it."""
    gravity, height = norm(group.gravity), group.machine.rider.height
    turning = speed * dot(group.state.angular_velocity, group.gravity) / (gravity + TINY)
    tipping = gravity * math.sin(lean) - turning * math.cos(lean)
    return group.mass * height * (height * wanted - tipping)


@kernel
def ride(group: Chassis, front: WheelRecord, rear: WheelRecord, step: float) -> None:
    """Runs after the tires have added their forces, so that it sees the roll torque."""
    rider, state = group.machine.rider, group.state
    right, forward, up = state.rotation
    lean = math.atan2(dot(right, group.gravity), -dot(up, group.gravity))
    rider.lean = math.degrees(lean)
    limit = LEAN_MARGIN if rider.has_fallen else rider.max_lean + FALLEN_MARGIN
    rider.has_fallen = abs(rider.lean) > limit
    rider.torque = 0.0
    if rider.has_fallen:
        return
    speed = front.longitudinal_speed if front.is_grounded else dot(state.velocity, forward)
    wanted = _wanted_roll_acceleration(group, lean, speed, step)
    _steer(group, front, lean, speed, wanted, step)

    torque = wanted / (state.inverse_inertia.y + TINY)
    if front.is_grounded or rear.is_grounded:
        torque += _tipping_torque(group, lean, speed, wanted)
    feet_share = clamp((FEET_UP_SPEED - speed) / (FEET_UP_SPEED - FEET_DOWN_SPEED), 0.0, 1.0)
    share = feet_share if front.is_grounded else 1.0
    rider.torque = share * clamp(torque, -rider.max_torque, rider.max_torque)
    state.torque += forward * rider.torque
