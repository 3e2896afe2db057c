"""A wheel's spin, by backward Euler on the tire's force `F = force_at_rest + force_per_spin ω'`.

I (ω' - ω) = h (motor torque - r F) + the impulses of brakes and powertrain
"""

import math

from physics.body.rigid import Motion
from physics.core.kernel import kernel
from physics.core.roles import Model, State
from physics.core.tolerances import MAX_SPIN
from physics.core.vectors import Vec3, clamp, cross
from physics.powertrain.shaft import Shaft
from physics.wheel.readings import rolling_resistance
from physics.wheel.record import WheelRecord, WheelRows


@kernel
def brake_torque(wheel: WheelRows) -> float:
    """The user's own command and the pedal's add up."""
    return wheel.controls.brake_torque + wheel.state.service_torque


@kernel
def prepare_shaft(shaft: Shaft, wheel: WheelRows, brake: float, step: float) -> None:
    """Sets up the wheel's unknown. `brake` is the torque that ABS does not work."""
    model, controls, state, outputs, scratch = wheel
    radius, tire = outputs.patch.radius, scratch.tire
    momentum = model.inertia * state.angular_velocity
    momentum += (controls.motor_torque - radius * tire.force_at_rest) * step
    shaft.inverse_inertia = 1.0 / (model.inertia + radius * tire.force_per_spin * step)
    shaft.speed = shaft.free_speed = momentum * shaft.inverse_inertia
    shaft.last_speed, shaft.drive_share = state.angular_velocity, model.drive_share
    handbrake = controls.handbrake_torque + outputs.handbrake_demand
    rolling = rolling_resistance(model, state.damage, state.tire.grip, state.load)
    shaft.drag_limit = (brake + handbrake + rolling) * step
    shaft.drag_impulse, shaft.assist_impulse = state.drag_impulse, state.assist_impulse


@kernel
def spin_wheel(
    model: Model[WheelRecord],
    state: State[WheelRecord],
    shaft: Shaft,
    axle: Vec3,
    chassis: State[Motion],
    step: float,
) -> None:
    """Takes the solved speed. The chassis feels each change of the wheel's angular momentum.

    That is the torque of spinning up, and the gyroscopic torque of turning the axle.
    """
    speed, momentum = clamp(shaft.speed, -MAX_SPIN, MAX_SPIN), axle * model.reaction_inertia
    spin_up = (speed - state.angular_velocity) / step
    chassis.torque += momentum * spin_up + cross(chassis.angular_velocity, momentum) * speed
    state.angular_velocity = speed
    state.angular_position += math.degrees(speed * step)
    state.drag_impulse, state.assist_impulse = shaft.drag_impulse, shaft.assist_impulse
