"""Whole vehicles on soft tires and real linkages, against another model and real vehicles."""

import os
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from physics import Blueprint, Vehicle
from physics.lab import run
from tests.scenes import G, flat_world
from tools import commonroad


@pytest.mark.skipif("CONTACT_PATCH_REFERENCES" not in os.environ, reason="needs the references")
@pytest.mark.parametrize("maneuver", commonroad.MANEUVERS)
@pytest.mark.parametrize("car", commonroad.CARS)
def test_commonroads_cars_turn_and_roll_as_in_its_multi_body_model(car, maneuver):
    folder = Path(os.environ["CONTACT_PATCH_REFERENCES"], "vehicles")
    theirs = commonroad.their_run(folder, car, maneuver)
    blueprint = commonroad.blueprint_of(folder, car)
    yaw_rates, rolls = commonroad.our_run(blueprint, theirs)
    error = commonroad.peak_error(yaw_rates, theirs["yaw_rate"])
    assert error < 0.05
    if maneuver == "step":
        assert error < 0.02
        assert rolls[-1] == approx(theirs["roll"][-1], rel=0.04)


@pytest.mark.parametrize(
    ("mass", "front_share", "wheelbase", "radius"),
    [(1250, 0.61, 2.6, 0.31), (900, 0.65, 2.3, 0.28), (1800, 0.54, 2.9, 0.35)],
)
def test_a_front_heavy_car_from_its_spec_sheet_understeers_as_real_ones_do(
    mass, front_share, wheelbase, radius
):
    table = {
        "body": {"mass": mass, "center_of_mass": [0, (front_share - 0.5) * wheelbase, 0.53]},
        "collision": {"body": {"center": [0, 0, 0.8], "size": [1.75, 4.1, 1.25]}},
        "engine": {"torque_curve": [[800, 120], [4000, 180], [6200, 150]]},
        "wheels": {"wheel": {"radius": radius}},
        "axles": {
            "front": {"y": wheelbase / 2, "track": 1.53, "steer": 1, "drive_share": 1},
            "rear": {"y": -wheelbase / 2, "track": 1.53},
        },
    }
    figures = run("skidpad", Blueprint(table, Path("hatchback.toml"))).figures
    assert 1 < figures["understeer_gradient"] < 4


def test_some_negative_camber_grips_best_and_the_roll_stays_the_same():
    cambers = (5, 0, -3, -8)
    plain = Blueprint.load("sedan", {"wheels.stability_control.tcs_enabled": False})
    runs = [run("skidpad", plain, values={"wheels.camber": c}).figures for c in cambers]
    grips = [figures["max_lateral_g"] for figures in runs]
    assert max(grips) == grips[2] > 1.02 * grips[0]
    rolls = [figures["roll_gradient"] for figures in runs]
    assert max(rolls) < 1.06 * min(rolls)


def test_the_loaded_semi_lifts_its_trailers_inner_wheels_as_early_as_real_ones():
    sim = flat_world()
    semi = Vehicle.spawn(sim, "semi", speed=15)
    semi.esc.enabled = False
    sim.tick()
    while any(wheel.load for wheel in semi.trailer.wheels[1::2]) and sim.time < 60:
        semi.controls.update(steer=0.004 * sim.time, throttle=np.clip(15.3 - semi.speed, 0, 1))
        sim.tick()
    assert 0.35 < -semi.trailer.body.node().angular_velocity.z * semi.trailer.speed / G < 0.45
    assert sim.time < 60 and all(wheel.load > 0 for wheel in semi.wheels)


@pytest.mark.parametrize("preset", ["tank", "motorcycle", "semi_trailer"])
def test_only_a_steered_road_vehicle_derives_compliance_and_roll_steer(preset):
    assert not any(w.compliance_steer or w.roll_steer for w in Blueprint.load(preset).wheels)
    assert Blueprint.load("sedan").wheels[0].compliance_steer > 0
