"""From a vehicle's controls to each wheel's steer angle and brake torque.

They are written when a control moves, so what a user sets on one wheel lasts until then.
"""

import math

from physics.chassis.parts import Machine
from physics.core.kernel import kernel
from physics.wheel.record import Wheels

LEAST_WIDTH = 0.1  # of the middle's turn, for an inner wheel that would lie past its center


@kernel
def steer_wheels(machine: Machine, wheels: Wheels, first: int) -> None:
    """Ackermann: on a path of curvature `k`, a wheel `x` to the right turns `1 - k x` as wide."""
    steering = machine.steering
    if steering.applied == machine.controls.steer:
        return
    steering.applied = machine.controls.steer
    tangent = math.tan(math.radians(steering.max_angle * machine.controls.steer))
    curvature = steering.curvature * tangent * steering.ackermann
    for place in range(machine.axle_count):
        axle = machine.axles[place]
        for row in range(first + axle.left, first + axle.right + 1):
            width = max(1.0 - curvature * wheels[row].mount.x, LEAST_WIDTH)
            wheels[row].steer_angle = math.degrees(math.atan(axle.steer * tangent / width))


@kernel
def brake_wheels(machine: Machine, wheels: Wheels, first: int, pedal: float, lever: float) -> None:
    brakes = machine.brakes
    if brakes.applied_pedal == pedal and brakes.applied_lever == lever:
        return
    brakes.applied_pedal, brakes.applied_lever = pedal, lever
    for place in range(machine.axle_count):
        axle = machine.axles[place]
        per_wheel = 1.0 if axle.left == axle.right else 0.5
        brake = pedal * brakes.per_share * axle.brake_share * per_wheel
        hand = lever * brakes.per_handbraked_axle * per_wheel if axle.handbrake else 0.0
        for row in range(first + axle.left, first + axle.right + 1):
            wheels[row].brake_torque = brake
            wheels[row].handbrake_torque = hand


@kernel
def turn_turret(machine: Machine, dt: float) -> None:
    if machine.controls.turret != 0.0:
        angle = machine.turret.angle + machine.controls.turret * machine.turret.rate * dt
        machine.turret.angle = (angle + 180.0) % 360.0 - 180.0
