"""A car as a tire test rig: towed dead straight and level, with its wheels held at a slip."""

import math

import numpy as np


def _hold(car, speed, ratio, angle):
    """A positive angle, in degrees, is one that pushes the tires to the right."""
    sideways = -abs(speed) * math.tan(math.radians(angle))
    car.node.linear_velocity = (sideways, speed, car.node.linear_velocity.z)
    for wheel in car.wheels:
        wheel.angular_velocity = (speed + ratio * abs(speed)) / wheel.wheel.radius
        wheel.motor_torque = wheel.counter_torque


def towed(car, speed=20.0, ratio=0.0, angle=0.0, seconds=0.8):
    car.node.angular_factor, car.node.linear_factor = (0, 0, 0), (0, 0, 1)
    car.set_all(wheel={"mass": 1e4})
    for _ in range(round(seconds * car.sim.tick_rate)):
        _hold(car, speed, ratio, angle)
        car.sim.tick()
    return car


def distance_to_63_percent(car, speed, ratio=0.0, angle=0.0):
    """How far the front right tire rolls after a step of slip, read in each substep."""
    wheel, name = car.wheels[1], "lateral_force" if angle else "longitudinal_force"
    towed(car, speed, seconds=1.5)
    times, forces = [0.0], [getattr(wheel, name)]

    def record(step):
        times.append(times[-1] + step)
        forces.append(getattr(wheel, name))

    car.group.on_substep_complete += record
    car.set_all(steer_angle=angle)
    towed(car, speed, ratio, seconds=1.5 / speed)
    car.group.on_substep_complete -= record
    towed(car, speed, ratio, seconds=8 / speed)
    shares = (np.array(forces) - forces[0]) / (getattr(wheel, name) - forces[0])
    past = np.argmax(shares > 1 - 1 / math.e)
    return speed * np.interp(
        1 - 1 / math.e, shares[past - 1 : past + 1], times[past - 1 : past + 1]
    )
