"""A wheel's spin under tire, motor, brakes and rolling resistance, with ABS and TCS.

Each thing that resists is a bounded impulse toward a speed. Brakes aim at zero, and so lock and
hold exactly. ABS aims the same brake at the speed of best slip instead, and TCS aims from above.
"""

import math

from physics.chassis.record import BodyState
from physics.core.kernel import kernel
from physics.core.vectors import clamp, cross
from physics.wheel.record import MAX_SPIN, WheelRecord, rolling_resistance
from physics.wheel.state import Shaft

TCS_LEAST_SPEED = 1.0  # m/s; from rest, slip is allowed as if at this speed
MAX_HELD_SLIP = 0.5  # for a curve that peaks late or never, as on sand
RELEASED = 1e-3  # of the brake's torque, from which ABS counts as active


@kernel
def _choose_assist(wheel: WheelRecord, step: float) -> float:
    """Sets up ABS or TCS, and returns the brake torque that is left to act plainly."""
    shaft, assists, speed = wheel.shaft, wheel.stability_control, wheel.longitudinal_speed
    peak = wheel.grip.longitudinal_peak
    brake: float = wheel.brake_torque
    if assists.abs_enabled and brake > 0.0 and abs(speed) > assists.abs_min_speed:
        tread_speed = speed * (1.0 - min(assists.abs_slip * peak, MAX_HELD_SLIP))
        limit, brake = -math.copysign(brake, speed) * step, 0.0
        shaft.is_braking = True
    elif assists.tcs_enabled and wheel.is_grounded:
        allowed = min(assists.tcs_slip * peak, MAX_HELD_SLIP) * max(abs(speed), TCS_LEAST_SPEED)
        tread_speed = speed + math.copysign(allowed, wheel.motor_torque)
        limit = -wheel.motor_torque * step
    else:
        return brake
    shaft.assist_target = tread_speed / wheel.patch.radius
    shaft.assist_low, shaft.assist_high = min(limit, 0.0), max(limit, 0.0)
    return brake


@kernel
def prepare_shaft(wheel: WheelRecord, may_assist: bool, step: float) -> None:
    """I (w' - w) = h (motor - r (force_at_rest + force_per_spin w')), solved for w'."""
    shaft, patch = wheel.shaft, wheel.patch
    if wheel.motor_torque != wheel.reported_torque:
        wheel.own_torque = wheel.reported_torque = wheel.motor_torque
    momentum = wheel.inertia * wheel.angular_velocity
    momentum += (wheel.own_torque - patch.radius * patch.force_at_rest) * step
    shaft.mobility = 1.0 / (wheel.inertia + patch.radius * patch.force_per_spin * step)
    shaft.speed = shaft.free_speed = momentum * shaft.mobility
    shaft.assist_low = shaft.assist_high = 0.0
    shaft.is_braking = False
    brake = _choose_assist(wheel, step) if may_assist else wheel.brake_torque
    shaft.drag_limit = (brake + wheel.handbrake_torque + rolling_resistance(wheel)) * step


@kernel
def resume_resisting(shaft: Shaft) -> None:
    """Starts from the last substep's impulses, which are nearly always this one's too."""
    shaft.drag_impulse = clamp(shaft.drag_impulse, -shaft.drag_limit, shaft.drag_limit)
    shaft.assist_impulse = clamp(shaft.assist_impulse, shaft.assist_low, shaft.assist_high)
    shaft.speed += (shaft.drag_impulse + shaft.assist_impulse) * shaft.mobility


@kernel
def resist(shaft: Shaft) -> float:
    """Corrects the resisting impulses, and returns how much that changed the speed."""
    before, inertia = shaft.speed, 1.0 / shaft.mobility
    if shaft.assist_low < shaft.assist_high:
        wanted = shaft.assist_impulse + (shaft.assist_target - shaft.speed) * inertia
        impulse = clamp(wanted, shaft.assist_low, shaft.assist_high)
        shaft.speed += (impulse - shaft.assist_impulse) * shaft.mobility
        shaft.assist_impulse = impulse
    impulse = clamp(shaft.drag_impulse - shaft.speed * inertia, -shaft.drag_limit, shaft.drag_limit)
    shaft.speed += (impulse - shaft.drag_impulse) * shaft.mobility
    shaft.drag_impulse = impulse
    change: float = shaft.speed - before
    return abs(change)


@kernel
def spin_wheel(wheel: WheelRecord, state: BodyState, step: float) -> None:
    """Takes the solved speed. The chassis feels each change of the wheel's angular momentum."""
    speed = clamp(wheel.shaft.speed, -MAX_SPIN, MAX_SPIN)
    axle = wheel.wheel_right * wheel.reaction_inertia
    spin_up = (speed - wheel.angular_velocity) / step
    state.torque += axle * spin_up + cross(state.angular_velocity, axle) * speed
    wheel.angular_velocity = speed
    wheel.angular_position += math.degrees(speed * step)


@kernel
def report_assists(wheel: WheelRecord, step: float) -> None:
    shaft = wheel.shaft
    applied = abs(shaft.assist_impulse) / step
    released = (shaft.assist_high - shaft.assist_low) / step - applied
    wheel.abs_counter_torque = released if shaft.is_braking else 0.0
    wheel.tcs_counter_torque = 0.0 if shaft.is_braking else applied
    wheel.abs_active = wheel.abs_counter_torque > RELEASED * applied
    wheel.tcs_active = wheel.tcs_counter_torque > 0.0
