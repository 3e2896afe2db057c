"""Cruise control, brake pressure, steering torque and the arcade aids."""

import math

import numpy as np
import pytest

from physics import Blueprint, Vehicle
from tests.scenes import add_box, flat_world, spawn, trace


@pytest.mark.parametrize("slope", [4, -4])
@pytest.mark.parametrize(
    ("preset", "speed"),
    [
        *(("sedan", 25), ("sedan", 2), ("coupe", 14), ("offroader", 20), ("truck", 12)),
        *(("semi", 9), ("tank", 7), ("motorcycle", 20)),
    ],
)
def test_cruise_control_reaches_its_speed_and_holds_it_in_one_gear(preset, speed, slope):
    car = spawn(preset, slope)
    car.controls.cruise_speed = speed
    speeds, gears = trace(car.simulation, 60, lambda: (car.speed, car.gearbox.gear)).T
    assert speeds.max() < speed + 0.5 and speeds[-2000:].min() > speed - 0.5
    assert len(set(gears[-2000:])) == 1


def test_cruise_control_wakes_a_sleeper_and_yields_to_both_pedals():
    car = spawn("sedan")
    sim, controls = car.simulation, car.controls
    sim.tick(500)
    assert car.group.is_asleep
    controls.cruise_speed = 10
    sim.tick(1000)
    controls.throttle = 1
    sim.tick(200)
    assert car.speed > 14
    controls.throttle, controls.brake = 0, 0.5
    sim.tick(600)
    assert abs(car.speed) < 0.01 and car.cruise.throttle == 0
    controls.brake, controls.reverse, controls.cruise_speed = 0, True, 3
    sim.tick(1000)
    assert car.speed == pytest.approx(-3, abs=0.2)


@pytest.mark.parametrize("preset", ["sedan", "truck"])
def test_brakes_build_their_torque_over_the_stated_time(preset):
    car = Vehicle.spawn(flat_world(), preset, speed=20)
    car.controls.brake = 1
    torques = trace(car.simulation, 0.6, lambda: sum(wheel.brake_torque for wheel in car.wheels))
    ramp = np.minimum(np.arange(1, 61) / 100 / car.brakes.build_time, 1)
    assert torques == pytest.approx(ramp * car.brakes.max_torque)


@pytest.mark.parametrize("preset", ["sedan", "coupe", "offroader"])
def test_steering_torque_centers_grows_and_fades_before_the_front_lets_go(preset):
    car = Vehicle.spawn(flat_world(), Blueprint.load(preset, {"esc.enabled": False}), speed=18)
    car.controls.cruise_speed, rows = 18, []
    for steer in np.linspace(0, 0.4, 1000):
        car.controls.steer = steer
        car.simulation.tick()
        rows.append((-car.steering.torque, sum(wheel.lateral_force for wheel in car.wheels[:2])))
    centering, force = np.array(rows).T
    heaviest, limit = centering.argmax(), force.argmax()
    assert (centering[20:heaviest] > 0).all()
    assert np.corrcoef(centering[:heaviest], force[:heaviest])[0, 1] > 0.9
    assert heaviest < limit and centering[limit] < 0.85 * centering[heaviest]


def test_steering_torque_does_the_work_of_the_wheels_moments():
    car = Vehicle.spawn(flat_world(), "sedan", speed=6)
    angles = []
    for steer in (0.7, 0.7001):
        car.controls.steer = steer
        car.simulation.tick(50)
        angles.append(np.array([wheel.steer_angle for wheel in car.wheels]))
    work = (angles[1] - angles[0]) @ [wheel.aligning_moment for wheel in car.wheels]
    handwheel = 0.0001 * car.steering.max_angle * car.steering.ratio
    assert car.steering.torque == pytest.approx(work / handwheel, rel=1e-3)


@pytest.mark.parametrize("side", [1, -1])
def test_a_curb_kicks_the_steering_toward_the_wheel_that_hits_it(side):
    sim = flat_world()
    add_box(sim, (3, 20, 0.16), (side * 1.9, 25, 0))
    car = Vehicle.spawn(sim, "sedan", speed=10)
    torques = side * trace(sim, 2, lambda: car.steering.torque)
    assert np.abs(torques[:100]).max() < 0.01 and torques.max() > 5 > -torques.min()


def body_slip(car):
    velocity = car.body.get_quat().conjugate().xform(car.body.node().linear_velocity)
    return math.degrees(math.atan2(-velocity.x, velocity.y))


def arcade(preset, speed, **values):
    values = {f"arcade.{name}": value for name, value in values.items()} | {"esc.enabled": False}
    return Vehicle.spawn(flat_world(), Blueprint.load(preset, values), speed=speed)


@pytest.mark.parametrize("preset", ["coupe", "kart"])
def test_the_drift_assist_holds_the_steered_drift_and_its_speed(preset):
    car = arcade(preset, 18, drift_assist=1, drift_angle=30)
    car.controls.update(throttle=1, handbrake=1, steer=0.8)
    car.simulation.tick(400)
    assert body_slip(car) == pytest.approx(24, abs=3) and car.speed > 11
    car.controls.update(throttle=0.3, handbrake=0, steer=0)
    car.simulation.tick(300)
    assert abs(body_slip(car)) < 3


def test_the_drift_assist_stops_a_power_slide_at_its_angle():
    worst = []
    for strength in (1, 0):
        car = arcade("coupe", 12, drift_assist=strength, drift_angle=30)
        car.controls.update(throttle=1, steer=0.4)
        worst.append(np.abs(trace(car.simulation, 4, lambda car=car: body_slip(car))).max())
    assert worst[0] < 33 and worst[1] > 60


def test_air_control_levels_and_turns_a_flying_car_and_leaves_its_path():
    ends = []
    for strength in (1, 0):
        car = arcade("rally", 0, air_control=strength)
        car.body.set_pos_hpr((0, 0, 50), (0, 30, 50))
        car.controls.steer = 1
        car.simulation.tick(150)
        ends.append((car.body.get_quat().get_up().z, car.heading, car.body.get_z()))
    assert ends[0][0] > 0.99 and ends[1][0] < 0.6
    assert ends[0][1] < -90 and ends[0][2] == pytest.approx(ends[1][2], abs=0.01)
