"""Compliance steer, roll steer and the moments about the steering axis, against closed forms."""

import math

import pytest
from pytest import approx

from tests.scenes import CURVE, MASS, RADIUS, TRACK, WHEELBASE, G, reference_car

NO_TRAIL = {"pneumatic_trail": 0, "camber_stiffness": 0}
SPEED, STEER = 20.0, 0.5


def tan(degrees):
    return math.tan(math.radians(degrees))


def cornering(front=None, rear=None):
    car = reference_car(friction=NO_TRAIL)
    car.set_all(car.wheels[:2], steer_angle=STEER, **front or {})
    car.set_all(car.wheels[2:], **rear or {})
    car.roll_at(SPEED)
    car.run(3)
    return car


def lateral_g(car):
    return -car.node.angular_velocity.z * car.speed / G


def understeer(car):
    """In °/g: the steering beyond what the path's curvature needs."""
    needed = math.degrees(WHEELBASE * -car.node.angular_velocity.z / car.speed)
    return (STEER - needed) / lateral_g(car)


@pytest.mark.parametrize(("front", "rear"), [(1.5, 0), (0, -1), (2, 0.5), (10, 0)])
def test_compliance_steer_adds_its_degrees_per_g_to_the_understeer(front, rear):
    car = cornering({"compliance_steer": front}, {"compliance_steer": rear})
    assert understeer(car) - understeer(cornering()) == approx(front - rear, rel=0.03)


@pytest.mark.parametrize(("front", "rear"), [(0.2, 0), (0, -0.3)])
def test_roll_steer_adds_its_share_of_the_roll_gradient(front, rear):
    car = cornering({"roll_steer": front}, {"roll_steer": rear})
    roll = -car.body.get_r()
    assert car.wheels[0].steer_deflection == approx(-front * roll, abs=0.005)
    expected = (front - rear) * roll / lateral_g(car)
    assert understeer(car) - understeer(cornering()) == approx(expected, rel=0.03)


def test_roll_steer_ignores_heave():
    car = reference_car(roll_steer=0.5)
    car.node.linear_velocity = (0, 0, -0.5)
    assert car.trace(0.5, lambda: car.wheels[0].steer_deflection) == approx(0, abs=1e-4)


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize(("offset", "inclination"), [(0.05, 0), (0.1, 10), (0.02, 12)])
def test_braking_one_wheel_pulls_with_the_scrub_radius(place, offset, inclination):
    car = reference_car(
        wheel={"rim_offset": offset}, kingpin_inclination=inclination, friction=NO_TRAIL
    )
    car.roll_at(SPEED)
    wheel, scrub = car.wheels[place], offset - RADIUS * tan(inclination)
    wheel.brake_torque = 400
    car.run(0.5)
    assert wheel.scrub_radius == approx(scrub)
    outward = -wheel.longitudinal_force * scrub * math.cos(math.radians(inclination))
    assert wheel.aligning_moment == approx(outward * (1 if place else -1), rel=0.1)


def test_a_driving_force_has_its_lever_at_the_hub():
    car = reference_car(wheel={"rim_offset": 0.07}, kingpin_inclination=12, motor_torque=150)
    car.run(1)
    wheel = car.wheels[1]
    assert abs(wheel.scrub_radius) < 0.001
    assert wheel.aligning_moment == approx(-wheel.longitudinal_force * 0.07, rel=0.1)


@pytest.mark.parametrize(("caster", "offset"), [(6, 0), (0, 0.04), (6, -0.02)])
def test_side_force_straightens_the_wheels_with_the_caster_trail(caster, offset):
    car = cornering({"caster": caster, "caster_offset": offset})
    front, roll = car.wheels[:2], -math.radians(car.body.get_r())
    trail = RADIUS * tan(caster) + offset
    assert front[0].caster_trail == approx(trail)
    # The load passes through the hub, so on a rolled body it has the offset alone for a lever.
    moment = sum(wheel.lateral_force * trail + wheel.load * roll * offset for wheel in front)
    assert sum(wheel.aligning_moment for wheel in front) == approx(-moment, rel=0.05)


def test_an_inclined_kingpin_lifts_the_car_and_so_centers_the_steering():
    """By virtual work, the moment is the load times the rise per radian of steering."""
    slippery = (*CURVE[:2], 0.01, CURVE[3])
    car = reference_car(curve=slippery, wheel={"rim_offset": 0.1}, kingpin_inclination=10)
    car.set_all(car.wheels[::2], steer_angle=30)
    car.set_all(car.wheels[1::2], steer_angle=-30)
    car.run(3)
    sine, cosine = math.sin(math.radians(10)), math.cos(math.radians(10))
    lever = 0.1 * cosine * sine
    assert car.position[2] - 0.5 == approx(lever * (1 - math.cos(math.radians(30))), abs=5e-3)
    assert car.wheels[0].aligning_moment == approx(-MASS * G / 4 * lever * 0.5, rel=0.1)


def test_a_caster_offset_swings_the_hub_round_the_axis():
    car = reference_car(at=(0, 0, 50), caster_offset=0.1, steer_angle=90)
    car.sim.tick()
    hub = car.wheels[1].wheel_local_position
    assert hub[:2] == approx((TRACK / 2 - 0.1, WHEELBASE / 2))
