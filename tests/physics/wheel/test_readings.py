"""What a wheel reports of its place and its forces."""

import math

import numpy as np
from pytest import approx

from tests.scenes import MASS, RADIUS, TRAVEL, G, flat_world, reference_car


def test_parked_wheels_report_where_they_are_and_what_they_carry():
    sim = flat_world(slope=10, surface="gravel")
    car = reference_car(sim, slope=10, brake_torque=3000, force_app_point_distance=0.1)
    car.run(4)
    wheel, normal = car.wheels[1], (0, -math.sin(math.radians(10)), math.cos(math.radians(10)))
    hit, hub = wheel.wheel_hit, wheel.wheel_world_position
    assert hit.normal == approx(normal, abs=1e-6) and hit.surface == "gravel"
    assert hit.point == approx(hub - hit.normal * RADIUS, abs=1e-4) and hit.load == approx(
        wheel.load
    )
    assert wheel.tread_position == approx(hit.point, abs=5e-3)
    assert wheel.force_point == approx(hit.point + hit.normal * 0.1)
    assert wheel.hit_rigidbody_force_position == approx(hit.point)
    top = car.body.get_mat().xform_point(wheel.position)
    assert wheel.world_position == approx(tuple(top), abs=1e-4)
    assert wheel.wheel_forward == approx(tuple(car.body.get_quat().get_forward()), abs=1e-5)
    assert wheel.friction_slip == approx((0, 0), abs=1e-4)
    total = sum(wheel.suspension_force + wheel.friction_force for wheel in car.wheels)
    assert total == approx((0, 0, MASS * G), abs=1)
    assert car.group.substep_force == approx(total) and car.group.substep_torque.length() < 1


def test_wheel_in_the_air_reports_nothing():
    car = reference_car(at=(0, 0, 20))
    car.run(1)
    wheel = car.wheels[0]
    assert (wheel.is_grounded, wheel.wheel_hit, wheel.hits, wheel.load) == (False, None, (), 0)
    assert wheel.friction_force == wheel.hit_rigidbody_force == (0, 0, 0)
    assert wheel.spring.length == approx(TRAVEL, abs=1e-4)


def test_spin_angle_follows_the_distance_rolled_and_can_be_set():
    car = reference_car()
    car.roll_at(2)
    car.wheels[0].angular_position = 90
    car.run(2)
    assert car.wheels[0].angular_position == approx((90 + math.degrees(4 / RADIUS)) % 360, abs=0.01)


def test_pairs_of_readings_are_longitudinal_then_lateral():
    car = reference_car(steer_angle=-3, brake_torque=1e6)
    car.roll_at(20)
    car.run(0.2)
    wheel = car.wheels[0]
    assert wheel.abs_friction_slip == approx((1, 3), rel=0.02)
    assert wheel.normalized_slip.longitudinal == -1 and wheel.tire_scrub == 1
    along_and_across = car.speed * np.array([math.cos(math.radians(3)), math.sin(math.radians(3))])
    assert wheel.abs_friction_speed == approx(along_and_across, rel=0.02)
    assert math.hypot(*wheel.friction_force_magnitude) == approx(wheel.friction_force.length())
