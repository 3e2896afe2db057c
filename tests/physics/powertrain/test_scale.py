"""Toys and giants: what a preset leaves out must follow its size."""

import math
from pathlib import Path

import pytest
from pytest import approx

from physics import Blueprint, Vehicle
from physics.lab import run
from tests.scenes import TOY_CAR, coefficient, flat_world


def test_a_toy_car_brakes_between_its_tires_sliding_and_peak_grip():
    figures = run("braking", Blueprint(TOY_CAR, Path("toy.toml"))).figures
    assert coefficient(1.0) < figures["mean_g"] < 1


def scaled(scale, is_tracked):
    """Froude scaling: mass goes with scale³, torque with scale⁴, and time and speed with √scale."""
    root, torque = math.sqrt(scale), 400 * scale**4
    axle = {"track": 1.6 * scale}
    table = {
        "body": {"mass": 2000 * scale**3},
        "engine": {
            "torque_curve": [[800 / root, torque], [5000 / root, torque]],
            "idle_rpm": 800 / root,
            "inertia": 0.3 * scale**5,
        },
        "gearbox": {"ratios": [3], "final_drive": 4},
        "wheels": {
            "wheel": {"radius": 0.33 * scale, "width": 0.22 * scale},
            "spring": {"max_length": 0.25 * scale},
        },
        "axles": {
            "front": {**axle, "y": scale, "steer": 1},
            "rear": {**axle, "y": -scale, "drive_share": 1},
        },
    }
    if is_tracked:
        ends = {"idler": 1.6, "sprocket": -1.6}
        table["tracks"] = {end: [0.8 * scale, y * scale, 0.6 * scale] for end, y in ends.items()}
    else:
        table["axles"]["rear"]["differential"] = {"kind": "limited_slip"}
    return Blueprint(table, Path("scaled.toml"))


def speed_and_yaw_rate(scale, is_tracked):
    """After pulling away in a turn, both brought back to full size."""
    root, vehicle = math.sqrt(scale), Vehicle.spawn(flat_world(), scaled(scale, is_tracked))
    vehicle.controls.update(throttle=0.3, steer=0.5)
    vehicle.simulation.tick(round(400 * root))
    return vehicle.speed / root, vehicle.body.node().angular_velocity.z * root


@pytest.mark.parametrize("is_tracked", [False, True])
@pytest.mark.parametrize("scale", [0.05, 7])
def test_a_scale_model_drives_like_the_full_size_vehicle(scale, is_tracked):
    expected = speed_and_yaw_rate(1, is_tracked)
    assert expected[0] > 2
    assert speed_and_yaw_rate(scale, is_tracked) == approx(expected, rel=0.1)
