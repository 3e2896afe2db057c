"""The motorcycle: balanced by its steering, and down when the grip runs out."""

import math

import numpy as np
import pytest

from physics import Vehicle
from tests.scenes import G, add_box, flat_world, roll_at, spawn, trace


def lean(bike):
    return -math.degrees(math.asin(bike.body.get_quat().get_right().z))


def cruising(speed, surface=None, sim=None):
    bike = Vehicle.spawn(sim or flat_world(surface=surface), "motorcycle")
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
