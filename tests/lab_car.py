"""The reference car as a preset, so that the lab's figures can be checked against closed forms."""

from pathlib import Path

from physics import Blueprint
from tests import scenes

B, C, D, E = scenes.CURVE
PLAIN_TIRE = {
    "load_sensitivity": 0,
    "stiffness_saturation": 0,
    "camber_sensitivity": 0,
    "pneumatic_trail": 0,
    "longitudinal_relaxation_length": 0,
    "lateral_relaxation_length": 0,
}


def lab_car(**values):
    """It has all-wheel drive, and a motor with no inertia or drag. Write `__` for a key's dots."""
    curve = {"b": B, "c": C, "d": D, "e": E}
    axle = {"track": scenes.TRACK, "drive_share": 0.5}
    table = {
        "body": {
            "mass": scenes.MASS,
            "inertia": scenes.INERTIA,
            "center_of_mass": [0, 0, scenes.HEIGHT],
        },
        "collision": {"body": {"center": [0, 0, 0.8], "size": [1.8, 3.6, 0.8]}},
        "air": {"drag_area": 0},
        "engine": {"torque_curve": [[800, 300], [6500, 300]], "inertia": 0.02, "braking_torque": 0},
        "gearbox": {"ratios": [1.0], "final_drive": 4, "efficiency": 1},
        "brakes": {"max_torque": 40000, "handbrake_torque": 20000},
        "wheels": {
            "wheel": {"radius": scenes.RADIUS, "width": scenes.WIDTH, "mass": scenes.WHEEL_MASS},
            "spring": {"max_force": scenes.SPRING_FORCE, "max_length": scenes.TRAVEL},
            "damper": {"bump_rate": scenes.DAMPING, "rebound_rate": scenes.DAMPING},
            "friction": {"longitudinal": curve, "lateral": curve, **PLAIN_TIRE},
            "rolling_resistance_torque": 0,
            "unsprung_mass": 0,
            "tire_stiffness": 0,
            "compliance_steer": 0,
            "roll_steer": 0,
        },
        "axles": {
            "front": {**axle, "y": scenes.WHEELBASE / 2, "steer": 1},
            "rear": {**axle, "y": -scenes.WHEELBASE / 2, "handbrake": True},
        },
    }
    overrides = {key.replace("__", "."): value for key, value in values.items()}
    return Blueprint(table, Path("reference.toml")).with_values(overrides)
