"""Wheels that swivel freely."""

import math

import numpy as np
import pytest
from panda3d.core import Vec3

from physics import Blueprint, Spring, Vehicle, Wheel, WheelController
from tests.scenes import G, flat_world, trace, wheels_on_a_box


def cart(mass=40.0):
    casters = [
        WheelController(
            position=(x, y, -0.15),
            wheel=Wheel(radius=0.06, width=0.03),
            spring=Spring(max_length=0.02),
            swivels=True,
            caster_offset=0.04,
        )
        for y in (0.45, -0.45)
        for x in (-0.3, 0.3)
    ]
    inertia = Vec3(0.1, 0.06, 0.12) * mass
    cart = wheels_on_a_box(flat_world(), casters, mass, inertia, (0, 0, 0.222), sleeps=True)
    cart.run(0.5)
    return cart


@pytest.mark.parametrize("mass", [5, 40, 400])
@pytest.mark.parametrize("direction", [90, -90, 150])
def test_casters_swing_round_and_trail_a_pushed_cart(mass, direction):
    pushed = cart(mass)
    push = Vec3(math.sin(math.radians(direction)), math.cos(math.radians(direction)), 0)
    speeds = []
    for _ in range(300):
        pushed.node.apply_central_force(push * mass)
        pushed.node.active = True
        pushed.sim.tick()
        speeds.append(pushed.velocity @ push)
    angles = [wheel.steer_angle - pushed.body.get_h() for wheel in pushed.wheels]
    assert angles == pytest.approx([direction] * 4, abs=5)
    # Only rolling resistance and the wheels' inertia then take from the push of 1 m/s².
    assert speeds[-1] - speeds[-101] == pytest.approx((1 - 0.012 * G) / 1.03, rel=0.02)


def test_a_cart_that_has_rolled_to_a_stop_sleeps():
    pushed = cart()
    pushed.node.linear_velocity, pushed.node.active = (0.4, 0, 0), True
    pushed.run(10)
    assert pushed.position[0] > 0.2 and pushed.group.is_asleep


@pytest.mark.parametrize("speed", [5, 30])
def test_a_swiveling_wheel_ignores_the_steering_and_does_not_shimmy(speed):
    values = {"axles.front.wheels": {"swivels": True, "caster_offset": 0.15}, "esc.enabled": False}
    car = Vehicle.spawn(flat_world(), Blueprint.load("coupe", values), speed=speed)
    car.controls.steer, car.wheels[0].steer_angle = 1, 5
    angles = trace(car.simulation, 3, lambda: car.wheels[0].steer_angle)
    assert np.ptp(angles[-50:]) < 0.2 and abs(angles[-1]) < 3
