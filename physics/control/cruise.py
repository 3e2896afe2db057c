"""Cruise control: it asks for an acceleration, and works out the pedal that gives it.

    drive = response (wanted speed - speed) + the slope's pull + resistance

A disturbance observer finds the resistance, as the drive that was given less the acceleration that
came of it. Unlike an integral of the error, it does not wind up while the engine is at its limit.
"""

from physics.body.rigid import RigidBody
from physics.core.fields import Flag, Number
from physics.core.kernel import shared_kernel
from physics.core.records import Record
from physics.core.roles import DERIVED, READING, SETTING, STATE, Model, Outputs, State
from physics.core.tolerances import TINY
from physics.core.units import ANGULAR_VELOCITY_TO_RPM, GRAVITY
from physics.core.vectors import clamp, dot
from physics.powertrain.engine import drag_torque, full_torque
from physics.powertrain.records import Demands, Powertrain


class Cruise(Record):
    """How `controls.cruise_speed` is reached and held."""

    response = Number(SETTING, "1/s", "Acceleration per error in speed.", 1, (0.05, 5))
    max_acceleration = Number(SETTING, "m/s²", "The most that it asks, either way.", 2.5, (0.1, 20))
    adaptation = Number(SETTING, "1/s", "How fast it learns drag and load.", 1, (0, 5))
    throttle = Number(READING, "", "The throttle that it asks for.")
    brake = Number(READING, "", "The brake pedal that it asks for.")

    full_braking = Number(DERIVED)  # m/s² at full pedal
    is_observing = Flag(STATE)  # whether it drove in the last tick
    expected_speed = Number(STATE)
    resistance = Number(STATE)  # m/s²


@shared_kernel
def hold_speed(
    model: Model[Cruise],
    state: State[Cruise],
    outputs: Outputs[Cruise],
    powertrain: Model[Powertrain],
    running: State[Powertrain],
    demands: Demands,
    body: RigidBody,
    mass: float,
    wanted: float,
    dt: float,
) -> None:
    """Backward in a reverse gear. The driver's brakes, or more throttle than its own, win."""
    gearbox, rpm = running.gearbox, running.engine.speed * ANGULAR_VELOCITY_TO_RPM
    ahead = body.motion.rotation.forward * (-1.0 if gearbox.gear < 0 else 1.0)
    speed, slope = dot(body.motion.velocity, ahead), -dot(body.inputs.gravity, ahead)
    if state.is_observing:
        learned = state.resistance + model.adaptation * (state.expected_speed - speed)
        state.resistance = clamp(learned, -GRAVITY, GRAVITY)
    most, load = model.max_acceleration, slope + state.resistance
    drive = clamp(model.response * (wanted - speed), -most, most) + load

    per_torque = abs(gearbox.ratio) / (powertrain.driven_radius * mass)
    shut = -drag_torque(powertrain.engine, rpm) * per_torque
    full = full_torque(powertrain, rpm) * per_torque
    is_overruled = demands.brake > 0.0 or demands.handbrake > 0.0
    if gearbox.gear != 0 and not is_overruled:
        outputs.throttle = clamp((drive - shut) / (full - shut + TINY), 0.0, 1.0)
    if demands.throttle == 0.0:
        outputs.brake = clamp((shut - drive) / (model.full_braking + TINY), 0.0, 1.0)
    is_driving = gearbox.shift_left == 0.0 and gearbox.gear != 0 and demands.clutch == 0.0
    state.is_observing = is_driving and not is_overruled and demands.throttle <= outputs.throttle
    state.expected_speed = speed + (clamp(drive, shut - model.full_braking, full) - load) * dt
    demands.throttle = max(demands.throttle, outputs.throttle)
    demands.brake = max(demands.brake, outputs.brake)
