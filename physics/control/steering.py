"""From the steer command to each wheel's angle and back to the handwheel; and the turret."""

import math
from collections.abc import Sequence

from physics.control.commands import Steering, Turret
from physics.core.kernel import kernel
from physics.core.roles import Model, State
from physics.powertrain.records import Axle
from physics.wheel.record import Wheels, wheel_at

MIN_TURN_RADIUS = 0.1  # of the vehicle's, for an inner wheel that would lie past the turn's center


@kernel
def steer_wheels(
    model: Model[Steering],
    state: State[Steering],
    axles: Sequence[Model[Axle]],
    axle_count: int,
    wheels: Wheels,
    steer: float,
) -> None:
    """Ackermann: on a path of curvature `k`, a wheel `x` to the right turns `1 - k x` as wide.

    The angles are set when the command moves, so one that a user sets on a wheel lasts until then.
    """
    if state.applied == steer:
        return
    state.applied = steer
    tangent = math.tan(math.radians(model.max_angle * steer))
    curvature = model.curvature * tangent * model.ackermann
    for index in range(axle_count):
        axle = axles[index]
        for side in range(axle.left, axle.right + 1):
            wheel = wheel_at(wheels, side)
            radius = max(1.0 - curvature * wheel.model.strut.mount.x, MIN_TURN_RADIUS)
            if not wheel.model.swivels:
                wheel.state.steer_angle = math.degrees(math.atan(axle.steer * tangent / radius))


@kernel
def handwheel_torque(
    model: Model[Steering], axles: Sequence[Model[Axle]], axle_count: int, wheels: Wheels
) -> float:
    """By virtual work: each wheel's moment, times how far it turns as the handwheel does."""
    torque = 0.0
    for index in range(axle_count):
        axle = axles[index]
        for side in range(axle.left, axle.right + 1 if axle.steer != 0.0 else 0):
            wheel = wheel_at(wheels, side)
            if not wheel.model.swivels:
                offset = model.curvature * model.ackermann * wheel.model.strut.mount.x
                own = math.tan(math.radians(wheel.state.steer_angle))
                # The lock's tangent is own / run, from the formula of `steer_wheels`.
                run = axle.steer + offset * own
                gain = (run * run + own * own) / (axle.steer * (1.0 + own * own))
                torque += gain * wheel.outputs.aligning_moment
    return torque / model.ratio


@kernel
def turn_turret(model: Model[Turret], state: State[Turret], command: float, dt: float) -> None:
    if command != 0.0:
        state.angle = (state.angle + command * model.rate * dt + 180.0) % 360.0 - 180.0
