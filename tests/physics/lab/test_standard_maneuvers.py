"""The open-loop and ride maneuvers, against linear models and closed forms."""

import math
import os
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from physics import Blueprint
from physics.blueprint.saving import save_preset
from physics.lab import run
from physics.lab.maneuvers.ride import comfort_weight
from physics.lab.roads import random_road, read_road, roughness_index
from tests.lab_car import PLAIN_TIRE, B, C, D, E, lab_car
from tests.scenes import INERTIA, MASS, TRACK, WHEELBASE, G

SPEED = 80 / 3.6
STIFFNESS = B * C * D * G  # N of side force per radian and kg carried
LOW = {"body__center_of_mass": [0, 0, 0.05]}  # so that it does not roll


def figures(maneuver, vehicle, **parameters):
    return run(maneuver, vehicle, parameters=parameters).figures


def test_a_neutral_cars_yaw_rate_answers_steer_as_a_first_order_lag():
    found = figures("frequency-response", lab_car(**LOW), speed=30, lateral_g=0.05)
    lag = INERTIA[2] * 30 / (STIFFNESS * MASS * (WHEELBASE / 2) ** 2)
    assert found["yaw_gain"] == approx(30 / WHEELBASE, rel=0.03)
    assert found["yaw_bandwidth"] == approx(1 / (math.tau * lag), rel=0.05)
    assert found["yaw_lag"] == approx(math.degrees(math.atan(math.tau * lag)), abs=1.5)
    assert found["yaw_peak_ratio"] == approx(1, abs=0.01)


def test_a_car_with_weak_rear_tires_fails_the_sine_with_dwell_and_a_safe_one_passes():
    safe = figures("sine-dwell", "sedan", amplitude=6.5)
    assert safe["passes"] is True and safe["lateral_displacement"] > 1.83
    assert safe["fails_at"] is None
    loose = run("sine-dwell", lab_car(axles__rear__wheels__friction__lateral__d=0.85))
    assert loose.figures["passes"] is False and loose.figures["yaw_ratio_1s"] > 35
    assert 1.5 < loose.figures["fails_at"] < 6.5
    angle = loose.channels["handwheel_angle"]
    height = loose.figures["fails_at"] * loose.figures["reference_angle"]
    assert np.count_nonzero(angle) / 100 == approx(1 / 0.7 + 0.5, abs=0.011)
    assert np.isclose(angle, -height * np.sign(angle[60])).sum() / 100 == approx(0.5, abs=0.011)


def test_a_car_that_barely_sidesteps_fails_although_it_does_not_spin():
    found = figures("sine-dwell", "sedan", amplitude=5, frequency=3, dwell=0.6)
    assert found["yaw_ratio_1s"] < 35 and found["lateral_displacement"] < 1.83
    assert found["passes"] is False


def test_the_fishhook_lifts_a_car_only_if_it_tips_before_it_slides():
    grip = {"axles__front__wheels__friction__lateral__d": 0.8}
    low, tall = (
        figures("fishhook", lab_car(body__center_of_mass=[0, 0, height], **grip))
        for height in (0.4, 1.1)
    )
    assert (low["lifts"], low["overturns"], low["lift_speed"]) == (False, False, None)
    rigid = 100 * low["peak_lateral_g"] * 0.4 / (TRACK / 2)
    assert rigid < low["peak_load_transfer"] < 1.3 * rigid
    assert tall["lifts"] and tall["peak_load_transfer"] == 100 and tall["lift_speed"] < SPEED


@pytest.mark.parametrize(("letter", "index"), [("A", 2.21), ("C", 8.84), ("h", 282.88)])
def test_a_random_road_has_its_classs_roughness(letter, index):
    """IRI = 2.21 · √(G / 16e-6 m³), the relation that Project Chrono uses."""
    assert roughness_index(random_road(letter.upper(), 3000, 1)) == approx(index, rel=0.04)


def test_a_measured_road_has_its_published_roughness():
    if not (folder := os.environ.get("CONTACT_PATCH_REFERENCES")):
        pytest.skip("CONTACT_PATCH_REFERENCES is not set.")
    road = read_road(str(Path(folder) / "ride" / "profile_544m.csv"))
    assert roughness_index(road[road[:, 0] <= 540]) == approx(3.309, rel=0.01)


def test_a_car_of_golden_quarter_cars_strokes_as_the_roads_roughness_index():
    sprung = MASS / 4 / 1.15
    golden = lab_car(
        body__inertia=[MASS * (WHEELBASE / 2) ** 2, 600, 2500],
        wheels__spring={"rate": 63.3 * sprung, "max_length": 0.4},
        wheels__damper={"bump_rate": 6 * sprung, "rebound_rate": 6 * sprung},
        wheels__unsprung_mass=0.15 * sprung,
        wheels__tire_stiffness=653 * sprung,
        wheels__tire_damping=0,
    )
    found = figures("ride", golden, road="A", length=300)
    assert found["stroke"] == approx(found["road_iri"], rel=0.08)


def test_a_sine_road_from_a_file_is_felt_as_the_weighting_says(tmp_path):
    rows = "".join(f"{y / 4};{5 * math.sin(math.tau * y / 80):.2f}\n" for y in range(801))
    file = tmp_path / "road.csv"
    file.write_text("Station (m);Elevation (mm)\n" + rows.replace(".", ","))
    found = figures("ride", "sedan", road=file, speed=20)
    at_1_hz = 0.482 * G * found["rms_vertical_g"]
    assert found["weighted_acceleration"] == approx(at_1_hz, rel=0.05)


def test_the_comfort_weighting_is_the_table_of_wk_in_iso_2631():
    thirds_of_octaves = 10 ** (np.arange(-3, 20) / 10)  # 0.5 to 80 Hz
    table = [418, 459, 477, 482, 484, 494, 531, 631, 804, 967, 1039, 1054, 1036, 988, 902, 768]
    table += [636, 513, 405, 314, 246, 186, 132]
    assert 1000 * comfort_weight(thirds_of_octaves) == approx(table, rel=0.015)


def test_split_braking_turns_toward_the_grip_and_is_straight_without_a_split():
    split = run("split-braking", lab_car(), parameters={"pedal": 0.1})
    assert split.channels["yaw"][100] > 1 and split.channels["drift"][100] > 0
    even = run("split-braking", lab_car(), "asphalt", parameters={"left": "asphalt"}).figures
    assert even["max_yaw"] < 0.1
    alone = run("braking", lab_car(), "asphalt", parameters={"speed": SPEED}).figures
    assert even["stopping_distance"] == approx(alone["stopping_distance"], rel=0.01)


def test_stability_control_saves_a_tail_heavy_car_in_the_sine_with_dwell():
    def passes(esc):
        values = {"body.center_of_mass": [0, -0.35, 0.5], "esc.enabled": esc}
        return run("sine-dwell", "coupe", None, values, {"amplitude": 8}).figures["passes"]

    assert (passes(True), passes(False)) == (True, False)


def test_the_sedan_stays_nearly_straight_on_split_grip_and_a_driver_keeps_it_in_its_lane():
    assert figures("split-braking", "sedan")["yaw_in_2s"] < 20
    assert figures("split-braking", "sedan", steering=True)["max_drift"] < 0.85


def sway_of_the_linear_model(speed, mass, inertia, to_hitch, to_axle, overhang):
    """The least damped mode, in sideways speed, both yaw rates and the hitch angle."""
    half, tongue = WHEELBASE / 2, mass * to_axle / (to_hitch + to_axle)
    carried = (
        MASS / 2 - tongue * (overhang - half) / WHEELBASE,
        MASS / 2 + tongue * (overhang + half) / WHEELBASE,
        mass - tongue,
    )
    axles = np.array([[1, half, 0], [1, -half, 0], [1, -overhang, -to_hitch - to_axle]])
    center = np.array([1, -overhang, -to_hitch])
    masses = np.diag([MASS, INERTIA[2], inertia]) + mass * np.outer(center, center)
    forces = -STIFFNESS * axles.T * carried
    system = np.zeros((4, 4))
    rates = forces @ axles / speed
    rates[:, 1] -= speed * (mass * center + [MASS, 0, 0])
    system[:3] = np.linalg.solve(masses, np.column_stack([rates, forces[:, 2]]))
    system[3, 1:3] = 1, -1
    mode = max((s for s in np.linalg.eigvals(system) if s.imag > 0), key=lambda s: s.real)
    return -mode.real / abs(mode), mode.imag / math.tau


@pytest.mark.parametrize(("speed", "to_axle"), [(25, 0.3), (35, 0.3), (35, -0.25)])
def test_a_trailer_sways_as_the_linear_model_does(speed, to_axle):
    curve = {"b": B, "c": C, "d": D, "e": E}
    rig = lab_car(
        **LOW,
        hitch={"kind": "ball", "position": [0, -2.3, 0.05]},
        trailer="utility_trailer",
        trailer__body={"mass": 900, "inertia": [900, 300, 2500], "center_of_mass": [0, 0, 0.05]},
        trailer__coupler__position=[0, 2.3, 0.05],
        trailer__axles__main__y=-to_axle,
        trailer__air__drag_area=0,
        trailer__wheels={
            "friction": {"lateral": curve, **PLAIN_TIRE},
            **dict.fromkeys(("compliance_steer", "roll_steer", "rolling_resistance_torque"), 0),
        },
    )
    found = figures("trailer-sway", rig, speed=speed, lateral_g=0.02)
    damping, frequency = sway_of_the_linear_model(speed, 900, 2500, 2.3, to_axle, 2.3)
    assert found["damping_ratio"] == approx(damping, abs=0.025)
    assert found["frequency"] == approx(frequency, rel=0.05)
    assert found["is_stable"] == (damping > 0)


def test_parameters_set_the_size_of_the_first_maneuvers():
    circle = figures("skidpad", lab_car(), radius=20)
    assert circle["speed_at_limit"] ** 2 == approx(circle["max_lateral_g"] * G * 20)
    assert circle["max_lateral_g"] == approx(D, rel=0.1)
    step = figures("step-steer", lab_car(), speed=15, steer=0.03)
    lock = math.radians(lab_car().machine.steering.max_angle)
    assert step["steady_yaw_rate"] == approx(15 * 0.03 * lock / WHEELBASE, rel=0.03)
    assert figures("step-steer", "sedan", lateral_g=0.2)["steady_lateral_g"] == approx(0.2, 0.05)
    fall = run("drop", "sedan", parameters={"height": 1.0})
    assert fall.channels["height"].max() == approx(1.0, abs=0.01)


def test_overrides_reach_each_trailer_and_last_through_further_ones():
    rig = Blueprint.load("sedan", {"trailer.body.mass": 700, "trailer": "utility_trailer"})
    rig = rig.with_values({"body.mass": 1600, "trailer.axles.main.y": -0.3})
    assert (rig.body.mass, rig.trailer.body.mass, rig.trailer.axles["main"].y) == (1600, 700, -0.3)
    assert rig.with_values({"trailer": "utility_trailer"}).trailer.body.mass == 450
    assert Blueprint.load("utility_trailer").body.mass == 450
    double = Blueprint.load(
        "semi",
        {
            "trailer": "road_train_trailer",
            "trailer.trailer": "dolly",
            "trailer.trailer.body.mass": 1234,
        },
    )
    assert double.train[2].body.mass == 1234


def test_a_saved_preset_keeps_its_trailers_overrides(tmp_path):
    save_preset(Blueprint.load("semi", {"trailer.body.mass": 9000}), tmp_path / "light.toml")
    assert Blueprint.load(tmp_path / "light.toml").trailer.body.mass == 9000
