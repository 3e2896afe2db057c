"""The motorcycle: balanced by its steering, and down when the grip runs out."""

import math

import numpy as np
import pytest

from physics import Blueprint, Simulation, Vehicle
from tests.scenes import G, add_box, flat_world, roll_at, spawn, trace


def lean(bike):
    return -math.degrees(math.asin(bike.body.get_quat().get_right().z))


def resized(size, mass):
    """The motorcycle with every length times `size`, and with brakes and engine to match."""
    stock, weight = Blueprint.load("motorcycle"), mass / 270
    changes = {
        "body.mass": mass,
        "body.inertia": [moment * weight * size**2 for moment in stock.body.inertia],
        "body.center_of_mass": [length * size for length in stock.body.center_of_mass],
        "brakes.max_torque": 780 * weight * size,
        "engine.torque_curve": [[1400, 35 * weight * size], [12500, 90 * weight * size]],
    }
    for name, side, wheel in zip(("front", "rear"), (1, -1), stock.wheels, strict=True):
        changes[f"axles.{name}.y"] = 0.7 * side * size
        changes[f"axles.{name}.wheels.wheel.radius"] = wheel.wheel.radius * size
        changes[f"axles.{name}.wheels.wheel.mass"] = wheel.wheel.mass * weight
    return Blueprint.load("motorcycle", changes)


BIKES = pytest.mark.parametrize(("size", "mass"), [(1, 270), (0.8, 120), (1.2, 480)])


def cruising(speed, surface=None, sim=None, preset="motorcycle"):
    bike = Vehicle.spawn(sim or flat_world(surface=surface), preset)
    roll_at(bike, speed)

    def hold_speed():
        bike.controls.throttle = min(
            max(0.15 + 0.2 * (speed - bike.speed), 0), 0.9 if speed > 30 else 0.3
        )

    bike.simulation.before_tick += hold_speed
    bike.simulation.tick(100)
    return bike


@pytest.mark.parametrize("speed", [7, 15, 30, 55])
@pytest.mark.parametrize("steer", [0.5, -1])
def test_countersteers_and_then_leans_as_the_turn_needs(speed, steer):
    bike = cruising(speed)
    bike.controls.steer = steer
    angles, torques = trace(
        bike.simulation, 6, lambda: (bike.wheels[0].steer_angle, bike.rider.torque)
    ).T
    assert (angles[:15] * np.sign(steer)).min() < -0.02 and not torques.any()
    leans = trace(bike.simulation, 1, lambda: lean(bike)) * np.sign(steer)
    turn = math.degrees(math.atan(bike.speed * abs(bike.body.node().angular_velocity.z) / G))
    assert leans.min() > 8 and leans.max() < 50 and np.ptp(leans) < 0.5
    assert turn - 1 < leans[-1] < turn + 10


def test_same_turn_on_ice_drops_it():
    bike = cruising(15, "ice")
    bike.controls.steer = 0.5
    bike.simulation.tick(400)
    assert bike.rider.has_fallen and abs(lean(bike)) > 60


def test_stays_up_at_rest_after_a_shove():
    bike = spawn("motorcycle")
    bike.body.node().angular_velocity = (0, 1, 0)
    bike.simulation.tick(500)
    assert abs(lean(bike)) < 0.5


@pytest.mark.parametrize("steer", [0.3, 1])
def test_turns_from_rest_to_speed_and_back_to_rest(steer):
    bike = spawn("motorcycle")
    bike.controls.update(throttle=0.4, steer=steer)
    leans = trace(bike.simulation, 9, lambda: lean(bike))
    assert bike.speed > 10
    bike.controls.update(throttle=0, brake=0.35)
    leans = np.append(leans, trace(bike.simulation, 12, lambda: lean(bike)))
    bike.controls.steer = 0
    bike.simulation.tick(200)
    assert np.abs(leans).max() < 52 and abs(lean(bike)) < 1 and abs(bike.speed) < 0.01


@pytest.mark.parametrize("speed", [8, 20, 40])
def test_survives_keyboard_steering_and_full_pedals(speed):
    bike = cruising(speed)
    bike.simulation.before_tick.clear()
    for steer, throttle, brake in ((1, 0, 0), (-1, 0.5, 0), (0, 1, 0), (0.5, 0, 0.5), (0, 0, 1)):
        bike.controls.update(steer=steer, throttle=throttle, brake=brake)
        assert not trace(bike.simulation, 2, lambda: bike.rider.has_fallen).any()


@pytest.mark.parametrize("pedal", ["brake", "throttle"])
def test_full_pedal_at_full_lean_does_not_drop_it(pedal):
    bike = cruising(25)
    bike.controls.steer = 1
    bike.simulation.tick(300)
    bike.simulation.before_tick.clear()
    bike.controls.update(**{"throttle": 0, pedal: 1})
    assert not trace(bike.simulation, 8, lambda: bike.rider.has_fallen).any()


def test_can_wheelie_without_looping():
    bike = spawn("motorcycle")
    bike.controls.throttle = 1
    pitches, grounded = trace(
        bike.simulation, 9, lambda: (bike.body.get_p(), bike.wheels[0].is_grounded)
    ).T
    assert 8 < pitches.max() < 45 and grounded[-100:].all() and abs(lean(bike)) < 1


def test_lands_a_jump():
    sim = flat_world()
    add_box(sim, (4, 6, 0.2), (0, 40, 0.4), hpr=(0, 10, 0))
    bike = cruising(18, sim=sim)
    airborne = trace(
        bike.simulation, 6, lambda: not any(wheel.is_grounded for wheel in bike.wheels)
    )
    assert airborne.sum() > 40 and abs(lean(bike)) < 1 and bike.speed > 15


@BIKES
@pytest.mark.parametrize("speed", [1, 2.5, 3, 3.5, 4, 4.5, 6, 25])
def test_stays_up_under_full_steer_from_side_to_side(speed, size, mass):
    bike = cruising(speed, preset=resized(size, mass))
    for period in (2, 0.6, 1):
        for steer in (1, -1, 1, -1):
            bike.controls.steer = steer
            assert np.abs(trace(bike.simulation, period, lambda: lean(bike))).max() < 50


@pytest.mark.parametrize("speed", [1, 3])
def test_slow_turn_is_as_tight_as_the_steering_allows(speed):
    bike = cruising(speed)
    bike.controls.steer = 1
    bike.simulation.tick(400)
    radius = bike.speed / -bike.body.node().angular_velocity.z
    assert 0 < radius < 1.2 * 1.4 / math.tan(math.radians(0.8 * 32))


@BIKES
@pytest.mark.parametrize(("speed", "height"), [(30, 0.5), (10, 1), (50, 0.2)])
@pytest.mark.parametrize("waits_for_touchdown", [True, False])
def test_full_brake_on_landing_stops_it_without_a_somersault(
    waits_for_touchdown, speed, height, size, mass
):
    bike = Vehicle.spawn(flat_world(), resized(size, mass))
    bike.body.set_z(bike.body.get_z() + height)
    roll_at(bike, speed)
    bike.simulation.tick(round(100 * math.sqrt(2 * height / G)) if waits_for_touchdown else 0)
    bike.controls.brake = 1
    pitches = trace(bike.simulation, 1.5 + speed / (0.7 * G), bike.body.get_p)
    assert pitches.min() > -30 and abs(bike.speed) < 0.1 and not bike.rider.has_fallen


def test_brakes_that_could_flip_it_lift_the_rear_no_higher_than_max_stoppie():
    bike = cruising(25, preset=Blueprint.load("motorcycle", {"brakes.max_torque": 1500}))
    bike.simulation.before_tick.clear()
    bike.controls.update(throttle=0, brake=1)
    pitches, grounded = trace(
        bike.simulation, 3.5, lambda: (bike.body.get_p(), bike.wheels[1].is_grounded)
    ).T
    assert not grounded.all() and pitches.min() > -bike.rider.max_stoppie and bike.speed < 0.1


def test_keeps_its_pitch_while_it_coasts_through_the_air():
    bike = spawn("motorcycle")
    bike.controls.neutral = True
    bike.body.set_z(50)
    roll_at(bike, 30)
    assert np.abs(trace(bike.simulation, 2, bike.body.get_p)).max() < 1


def test_load_along_the_joint_between_boxes_is_the_same_as_beside_it():
    def loads(x):
        sim = Simulation()
        for y in range(0, 100, 7):
            for side in (-5, 5):
                add_box(sim, (10, 7, 1), (side, y, -0.5))
        bike = Vehicle.spawn(sim, "motorcycle", position=(x, 0, 0))
        roll_at(bike, 30)
        return trace(sim, 3, lambda: [wheel.impact_force for wheel in bike.wheels])

    assert loads(0) == pytest.approx(loads(0.01), rel=0.005)


@pytest.mark.parametrize("speed", [5.5, 6.5, 8])
@pytest.mark.parametrize("steer", [1, -1])
def test_full_brake_in_a_slow_turn_at_full_lean_does_not_drop_it(steer, speed):
    bike = cruising(speed)
    bike.controls.steer = 1
    bike.simulation.tick(300)
    bike.simulation.before_tick.clear()
    bike.controls.update(throttle=0, brake=1, steer=steer)
    assert not trace(bike.simulation, 4, lambda: bike.rider.has_fallen).any()
    assert abs(bike.speed) < 0.1
