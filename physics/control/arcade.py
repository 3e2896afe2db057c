"""Arcade aids. They are not physical: they turn and push the body with nothing to push against."""

import math

from physics.body.rigid import RigidBody, angular_response
from physics.control.commands import DriverControls
from physics.core.fields import Number
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Record
from physics.core.roles import SETTING, Controls, Model
from physics.core.tolerances import TINY
from physics.core.vectors import clamp, cross, dot, norm
from physics.wheel.record import Wheels, wheel_at


class Arcade(Record):
    """Aids for games that are not simulations. They break the laws of motion, and are off at 0."""

    drift_assist = Number(
        SETTING, "", "Prevents spins. Under the handbrake, the steering sets a drift.", 0, (0, 1)
    )
    drift_angle = Number(SETTING, "°", "The body slip of a full drift.", 30, (5, 70))
    drift_speed = Number(SETTING, "m/s", "Slower, there is no drift assist.", 4, (0.5, 50))
    air_control = Number(SETTING, "", "In flight, levels the body and steers it.", 0, (0, 1))
    air_turn_rate = Number(SETTING, "°/s", "In flight, at full steer.", 90, (0, 720))
    air_pitch = Number(SETTING, "°", "Throttle dips the nose and brake lifts it.", 8, (0, 60))
    response = Number(SETTING, "rad/s", "How briskly both aids act.", 7, (1, 20))


@shared_kernel
def assist(
    model: Model[Arcade],
    controls: Controls[DriverControls],
    body: RigidBody,
    wheels: Wheels,
    step: float,
) -> None:
    """Call it with the substep's forces summed."""
    is_grounded = False
    for index in range(wheels.size):
        is_grounded |= wheel_at(wheels, index).state.is_grounded
    if is_grounded:
        _drift(model, controls, body, step)
    else:
        _fly(model, controls, body, step)


@kernel
def _drift(
    model: Model[Arcade], controls: Controls[DriverControls], body: RigidBody, step: float
) -> None:
    """Keeps the yaw acceleration between those of two critically damped springs on body slip.

    They are anchored at the full drift to either side, or both at the drift that is steered.
    The throttle then gives back the speed that the sliding tires take.
    """
    motion, (right, forward, up) = body.motion, body.motion.rotation
    travel = motion.velocity - up * dot(motion.velocity, up)
    speed, most, rate = norm(travel), math.radians(model.drift_angle), model.response
    if dot(travel, forward) < model.drift_speed:
        return
    slip = math.atan(-dot(travel, right) / dot(travel, forward))  # positive with the nose right
    pull = motion.force * body.inputs.inverse_mass.z + body.inputs.gravity
    slip_rate = dot(cross(travel, pull), up) / (speed * speed) - dot(motion.angular_velocity, up)
    centered = rate * (rate * (controls.handbrake * controls.steer * most - slip) - 2.0 * slip_rate)
    freedom = rate * rate * most * (1.0 - controls.handbrake)
    own = -dot(angular_response(body, motion.torque), up)
    added = clamp(own, centered - freedom, centered + freedom) - own
    motion.angular_velocity -= up * (model.drift_assist * added * step)
    scrub = max(-dot(motion.force, travel), 0.0) * min(abs(slip) / most, 1.0)
    motion.force += travel * (model.drift_assist * controls.throttle * scrub / (speed * speed))


@kernel
def _fly(
    model: Model[Arcade], controls: Controls[DriverControls], body: RigidBody, step: float
) -> None:
    motion, gravity = body.motion, body.inputs.gravity
    right, _, up = motion.rotation
    tilt = cross(gravity, up) * (1.0 / (norm(gravity) + TINY))
    tilt += right * (math.radians(model.air_pitch) * (controls.brake - controls.throttle))
    wanted = tilt * (0.5 * model.response) - up * math.radians(model.air_turn_rate * controls.steer)
    blend = min(2.0 * model.response * model.air_control * step, 1.0)
    motion.angular_velocity += (wanted - motion.angular_velocity) * blend
