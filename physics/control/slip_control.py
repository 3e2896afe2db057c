"""ABS and traction control. Both are ideal: each is a bound on a shaft's impulse toward a speed."""

import math

from physics.core.kernel import kernel
from physics.core.roles import Model, Outputs, State
from physics.core.tolerances import ABS_ACTIVE
from physics.powertrain.shaft import Shaft
from physics.tire.records import Tire
from physics.wheel.parts import StabilityControl
from physics.wheel.record import WheelRecord


@kernel
def no_slip_control(shaft: Shaft) -> None:
    shaft.assist_min = shaft.assist_max = 0.0
    shaft.is_braking = False


@kernel
def control_slip(
    shaft: Shaft,
    settings: Model[StabilityControl],
    tire: State[Tire],
    radius: float,
    allowed_slip: float,
    brake: float,
    drive: float,
    step: float,
) -> float:
    """Sets up ABS or TCS for a grounded wheel. Returns the brake torque that acts plainly."""
    speed, peak = tire.longitudinal_speed, tire.grip.longitudinal.peak_slip
    if settings.abs_enabled and brake > 0.0 and abs(speed) > settings.abs_min_speed:
        slip = min(max(settings.abs_slip * peak, allowed_slip), settings.max_slip)
        tread_speed = speed * (1.0 - slip)
        limit, brake = -math.copysign(brake, speed) * step, 0.0
        shaft.is_braking = True
    elif settings.tcs_enabled:
        slip = min(settings.tcs_slip * peak, settings.max_slip)
        tread_speed = speed + math.copysign(slip * max(abs(speed), settings.tcs_min_speed), drive)
        limit = -drive * step
    else:
        return brake
    shaft.assist_target = tread_speed / radius
    shaft.assist_min, shaft.assist_max = min(limit, 0.0), max(limit, 0.0)
    return brake


@kernel
def report_slip_control(outputs: Outputs[WheelRecord], shaft: Shaft, step: float) -> None:
    applied = abs(shaft.assist_impulse) / step
    released = (shaft.assist_max - shaft.assist_min) / step - applied
    outputs.abs_counter_torque = released if shaft.is_braking else 0.0
    outputs.tcs_counter_torque = 0.0 if shaft.is_braking else applied
    outputs.abs_active = outputs.abs_counter_torque > ABS_ACTIVE * applied
    outputs.tcs_active = outputs.tcs_counter_torque > 0.0
