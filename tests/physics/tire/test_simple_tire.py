"""Relaxation, load, camber and trail of the simple tire, against closed forms and real cars."""

import math

import numpy as np
import pytest
from pytest import approx

from physics import Blueprint, Vehicle
from physics.lab import run
from tests.scenes import MASS, RADIUS, G, flat_world, reference_car, spawn
from tests.tire_files import RELAXED
from tests.tire_rig import distance_to_63_percent, towed

LOAD = MASS * G / 4
STIFFNESS = 12 * 1.65  # per load and radian
HATCHBACK = """
body = { mass = 1250, center_of_mass = [0, 0.286, 0.54] }
engine.torque_curve = [[1000, 130], [4000, 200], [6200, 170]]
wheels.wheel = { radius = 0.31, width = 0.205 }
axles.front = { y = 1.3, track = 1.53, steer = 1, drive_share = 1 }
axles.rear = { y = -1.3, track = 1.51 }
"""


@pytest.mark.parametrize("substep_rate", [400, 1000, 10000])
@pytest.mark.parametrize("speed", [3, 10, 30])
def test_side_force_reaches_63_percent_after_one_relaxation_length(speed, substep_rate):
    car = reference_car(flat_world(substep_rate=substep_rate), friction=RELAXED)
    assert distance_to_63_percent(car, speed, angle=0.2) == approx(0.45, rel=0.05)


@pytest.mark.parametrize("speed", [3, 20])
def test_drive_force_reaches_63_percent_after_its_own_length(speed):
    car = reference_car(friction=RELAXED)
    assert distance_to_63_percent(car, speed, ratio=0.003) == approx(0.2, rel=0.08)


def test_without_a_relaxation_length_the_force_follows_within_a_tick():
    assert distance_to_63_percent(reference_car(), 10, angle=0.2) < 10 * 0.005


def test_a_parked_tire_is_a_spring_of_cornering_stiffness_over_relaxation_length():
    car = reference_car(friction=RELAXED, brake_torque=3000)
    car.node.angular_factor = (0, 0, 0)
    car.run(1)
    car.sim.before_tick += lambda: car.node.apply_central_force((2000, 0, 0))
    car.run(3)
    assert car.position[0] == approx(500 / (STIFFNESS * LOAD / 0.45), rel=0.05)


@pytest.mark.parametrize("heading", [0, 180, 90, 45])
def test_a_car_on_soft_carcasses_does_not_creep(heading):
    car = reference_car(slope=20, heading=heading, friction=RELAXED, brake_torque=3000)
    car.run(4)
    start = car.position
    car.run(60)
    assert np.linalg.norm(car.position - start) < 1e-4 and car.group.is_static_friction


@pytest.mark.parametrize(("load", "expected"), [(0.5, 0.5 * 1.25 / 1.0625), (2, 1.25), (4, 1.25)])
def test_cornering_stiffness_saturates_while_peak_grip_stays(load, expected):
    """With 0.25, the stiffness is greatest at twice the nominal load."""
    car = reference_car(friction={"stiffness_saturation": 0.25}, load_rating=2 * LOAD / load)
    wheel = towed(car, angle=0.1).wheels[1]
    nominal_stiffness = STIFFNESS * LOAD / load
    assert wheel.lateral_force / math.radians(0.1) == approx(expected * nominal_stiffness, rel=0.01)
    peak = max(towed(car, angle=a).wheels[1].lateral_force for a in (8, 11, 16, 22, 30))
    assert peak == approx(LOAD, rel=0.01)


@pytest.mark.parametrize("camber", [-8, -2, 0, 5])
def test_side_grip_is_greatest_at_the_best_lean(camber):
    car = reference_car(camber=camber, friction={"camber_sensitivity": 5, "camber_stiffness": 0})
    wheel = towed(car, angle=9.7).wheels[0]  # the outer one of a right turn
    off, best = math.radians(-camber - 2), math.radians(2)
    assert wheel.lateral_force / wheel.load == approx(1 / (1 + 5 * (off**2 - best**2)), rel=0.005)


@pytest.mark.parametrize("speed", [20, -20])
def test_side_force_acts_a_trail_behind_the_patch_and_turns_the_body(speed):
    car = towed(reference_car(friction={"pneumatic_trail": 0.1}), speed, angle=0.2)
    force = sum(wheel.lateral_force for wheel in car.wheels)
    torque = sum(wheel.aligning_torque for wheel in car.wheels)
    assert torque == approx(-math.copysign(0.1 * RADIUS, speed) * force, rel=0.03)
    assert car.group.substep_torque.z == approx(-torque, rel=0.01)


def test_the_trail_fades_before_the_tire_lets_go():
    car = reference_car(friction={"pneumatic_trail": 0.1})
    torques = [-towed(car, angle=angle).wheels[1].aligning_torque for angle in (1, 3, 8, 12)]
    assert torques[1] > torques[0] > torques[2] > 0 and torques[3] == 0


def test_a_bare_wheel_keeps_the_plain_tire_and_a_preset_gets_a_real_one():
    car = towed(reference_car(), angle=0.2)
    names = [*RELAXED, "stiffness_saturation", "camber_sensitivity"]
    assert not any(getattr(car.wheels[0].friction, name) for name in names)
    assert all(getattr(spawn("sedan").wheels[0].friction, name) for name in names)
    assert not any(getattr(Blueprint.load("tank").wheels[0].friction, name) for name in names)


def test_a_setting_that_is_handed_back_is_derived_again():
    car = Vehicle.spawn(flat_world(), "sedan")
    friction = car.wheels[0].friction
    usual, friction.lateral_relaxation_length = friction.lateral_relaxation_length, 0
    car.simulation.tick()
    friction.lateral_relaxation_length = None
    car.simulation.tick()
    assert friction.lateral_relaxation_length == usual


def test_negative_camber_helps_on_the_skidpad(tmp_path):
    (path := tmp_path / "hatchback.toml").write_text(HATCHBACK)
    grip = {
        camber: run("skidpad", path, values={"wheels.camber": camber}).figures["max_lateral_g"]
        for camber in (5, -3, -8)
    }
    assert grip[-3] > 1.02 * grip[5] and grip[-3] > grip[-8]
