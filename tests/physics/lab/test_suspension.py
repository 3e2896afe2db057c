import math

import numpy as np
import pytest

from physics import Blueprint, InputError, Vehicle
from physics.lab import Recorder, analyze_suspension, tune_suspension
from tests.lab_car import lab_car
from tests.scenes import (
    DAMPING,
    MASS,
    SAG,
    SPRING_FORCE,
    TRAVEL,
    G,
    add_box,
    flat_world,
    reference_car,
    trace,
)

PROGRESSIVE = [[0, 0], [0.2, 0.1], [0.8, 0.6], [1, 1]]
HOPPING = {"wheels__unsprung_mass": 40, "wheels__tire_stiffness": 200000}


def bounce(blueprint):
    """The undamped frequency and the damping ratio of a small push, from its peaks."""
    sim = flat_world(tick_rate=400)
    car = Vehicle.spawn(sim, blueprint)
    car.body.node().set_deactivation_enabled(False)
    sim.tick(2400)
    rest = car.body.get_z()
    car.body.node().linear_velocity = (0, 0, -0.15)
    recorder = Recorder(car, ["z"])
    sim.tick(1600)
    height = recorder["z"] - rest
    first, _, third = np.flatnonzero(np.diff(np.sign(np.diff(height))) < 0)[:3] + 1
    period = (recorder["time"][third] - recorder["time"][first]) / 2
    decrement = math.log(height[first] / height[third]) / 2
    ratio = decrement / math.hypot(math.tau, decrement)
    return 1 / (period * math.sqrt(1 - ratio**2)), ratio


def test_the_reference_car_has_the_figures_of_a_mass_on_a_spring():
    mass, rate = MASS / 4, SPRING_FORCE / TRAVEL
    ratio = DAMPING / (2 * math.sqrt(rate * mass))
    expected = (mass, SAG, math.sqrt(rate / mass) / math.tau, ratio, ratio, SPRING_FORCE)
    expected += (0, None, None)  # a rigid tire neither deflects nor hops
    for subject in (reference_car().group, lab_car()):
        assert [corner[1:] for corner in analyze_suspension(subject)] == [
            pytest.approx(expected)
        ] * 4


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"body__mass": 900},
        {"wheels__spring__force_curve": PROGRESSIVE},
        {"axles__front__wheels__caster": 25, "axles__rear__wheels__caster": -25},
        HOPPING,
        {**HOPPING, "axles__front__wheels__caster": 25, "axles__rear__wheels__caster": -25},
    ],
)
def test_the_analysis_gives_the_frequency_and_damping_of_a_measured_bounce(values):
    blueprint = lab_car(wheels__damper={"bump_rate": 500, "rebound_rate": 500}, **values)
    corner = analyze_suspension(blueprint)[0]
    frequency, ratio = bounce(blueprint)
    assert frequency == pytest.approx(corner.ride_frequency, rel=0.02)
    assert ratio == pytest.approx(corner.damping_ratio, abs=0.01)


def test_the_analysis_gives_the_frequency_and_damping_of_a_measured_hop():
    blueprint = lab_car(wheels__damper={"bump_rate": 200, "rebound_rate": 200}, **HOPPING)
    corner, sim = analyze_suspension(blueprint)[0], flat_world(tick_rate=1000)
    car = Vehicle.spawn(sim, blueprint)
    sim.tick()
    add_box(sim, (10, 10, 0.01), (0, 0, 0))
    hubs = np.diff(trace(sim, 0.5, lambda: car.wheels[0].spring.velocity))
    first, *_, fourth = np.flatnonzero(np.diff(np.sign(np.diff(hubs))) < 0)[:4] + 1
    assert 3000 / (fourth - first) == pytest.approx(corner.hop_frequency, rel=0.02)
    decay = math.log(hubs[first] / hubs[fourth]) / (3 * math.tau)
    assert decay == pytest.approx(corner.hop_ratio, rel=0.1)
    assert corner.tire_deflection == pytest.approx(MASS * G / 4 / 200000)


def test_a_ride_faster_than_the_tires_own_is_refused():
    with pytest.raises(InputError, match=r"bounces at 3\.68 Hz"):  # √(200000 / 375) / 2π
        tune_suspension(lab_car(**HOPPING), 4, 0.3)


@pytest.mark.parametrize("values", [{}, HOPPING])
@pytest.mark.parametrize("frequency", [0.9, 2.4])
def test_a_tuned_car_bounces_as_was_asked(frequency, values):
    blueprint = lab_car(wheels__spring__force_curve=PROGRESSIVE, **values)
    tuned = blueprint.with_values(tune_suspension(blueprint, frequency, 0.12))
    assert bounce(tuned) == (pytest.approx(frequency, rel=0.02), pytest.approx(0.12, abs=0.015))


@pytest.mark.parametrize("preset", ["sedan", "semi", "tank", "motorcycle"])
def test_tuning_reaches_every_wheel_and_keeps_its_sag(preset):
    blueprint = Blueprint.load(preset)
    tuned = blueprint.with_values(tune_suspension(blueprint, 1.7, 0.45))
    for before, after in zip(*map(analyze_suspension, (blueprint, tuned)), strict=True):
        wanted = pytest.approx((1.7, 0.45, before.sag), rel=1e-3)
        assert (after.ride_frequency, after.damping_ratio, after.sag) == wanted


def test_one_axle_of_a_lopsided_car_can_be_tuned_alone():
    blueprint = lab_car(body__center_of_mass=[0.2, 0, 0.5])
    tuned = blueprint.with_values(tune_suspension(blueprint, 2, 0.3, axles=["rear"]))
    corners = analyze_suspension(tuned)
    assert corners[:2] == analyze_suspension(blueprint)[:2]
    assert [corner.ride_frequency for corner in corners[2:]] == pytest.approx([2, 2], rel=1e-3)


def test_a_wrong_axle_or_frequency_is_named():
    with pytest.raises(InputError, match="'rear'"):
        tune_suspension(lab_car(), 1.5, 0.3, axles=["raer"])
    with pytest.raises(InputError, match="frequency must be"):
        tune_suspension(lab_car(), 0, 0.3)
