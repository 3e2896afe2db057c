"""Designs a vehicle to suit a model's measures: mass, suspension, brakes and powertrain.

A model may be a cartoon, too tall for its wheelbase. The center of mass is kept low enough that
the tires slide before the vehicle tips, whichever way it is pushed.
"""

import math
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from models.importing.vehicle.collision import body_width, collision_table, side_profile
from models.importing.vehicle.measuring import Axle, Measures
from presets.files import Table

_GRAVITY = 9.81  # m/s²
_DENSITY = 180.0  # kg/m³ of the collision shape, as in a sedan or a van
_SEDAN_MASS, _SEDAN_POWER = 1400.0, 80.0  # kg, W/kg; heavier vehicles have less of the second
_BIKE_MASS, _BIKE_LENGTH = 240.0, 2.1  # kg with its rider, m
_BIKE_HEIGHT = 0.4  # of the center of mass, over the wheelbase
_GRIP = 1.0  # g, at the tires' peak
_TIPPING_MARGIN = 1.45  # times that would be needed to tip it; body roll uses up some
_TRAVEL = 0.7  # of the wheel radius
_SAG = 0.4  # of the travel
_FORK_SAG = 0.25  # less, because a two-wheeler's braking nearly doubles the load on its fork
_TORQUE_SHAPE = ((0.13, 0.6), (0.3, 0.88), (0.65, 1.0), (0.88, 0.92), (1.0, 0.75))  # over max_rpm
_GEARS = 5
_DRAG_COEFFICIENT = 0.36
_STEERED_SHARE = 0.3  # axles within this much of the wheelbase from the front steer


def design(measures: Measures, mass: float | None = None) -> Table:
    """The tables of a preset."""
    axles, is_bike = measures.axles, measures.is_single_track
    travel = min(axle.radius for axle in axles) * _TRAVEL * (0.7 if is_bike else 1)
    travel = max(min(travel, 0.15 * measures.wheelbase, 0.4), 0.01)
    profile = side_profile(measures, clearance=(1.15 - (_FORK_SAG if is_bike else _SAG)) * travel)
    size = np.array([body_width(measures), np.ptp(profile[:, 0]), profile[:, 1].max()])
    if mass is None and is_bike:
        mass = _BIKE_MASS * (measures.length / _BIKE_LENGTH) ** 2
    elif mass is None:
        mass = _DENSITY * float(ConvexHull(profile).volume * size[0])
    center = _center_of_mass(measures, height=size[2])
    # Mass gathers low and inboard, so its spread is less than a full box's side² / 12.
    spreads = np.minimum(size, (np.inf, 1.7 * measures.wheelbase, 3 * center[2])) ** 2 / 13
    radius = float(np.mean([axle.radius for axle in axles]))
    deceleration = 1.25 * _GRIP
    if is_bike:  # a little less than would lift the rear wheel
        deceleration = min(_GRIP, 0.8 * (axles[0].y - center[1]) / center[2])
    return {
        "body": {
            "mass": mass,
            "inertia": (mass * (spreads.sum() - spreads)).tolist(),
            "center_of_mass": list(center),
        },
        "collision.body": collision_table(measures, profile),
        **({"rider": {"max_lean": 38}} if is_bike else {}),
        "air": {"drag_area": _DRAG_COEFFICIENT * size[0] * size[2]},
        **_powertrain(measures, mass, radius),
        "steering": {"max_angle": 32},
        "brakes": {"max_torque": deceleration * mass * _GRAVITY * radius},
        "wheels": {
            "spring": {"max_length": travel, "target_position": _SAG},
            "stability_control": {"abs_enabled": True, "tcs_enabled": True},
            "friction.longitudinal": {"b": 13, "c": 1.6, "d": _GRIP, "e": 0.5},
        },
        **_axle_tables(measures, center, roll_stiffness=mass * _GRAVITY / (_SAG * travel)),
    }


def _center_of_mass(measures: Measures, height: float) -> tuple[float, float, float]:
    contacts = measures.contacts
    y = float(contacts[:, 1].mean())
    if measures.is_single_track:
        return 0.0, y, _BIKE_HEIGHT * measures.wheelbase
    # It tips over an edge of the polygon of its wheels once g-force times height is the distance.
    edges = ConvexHull(contacts).equations
    to_nearest_edge = float(-(edges @ (0.0, y, 1.0)).max())
    return 0.0, y, min(0.38 * height, to_nearest_edge / (_TIPPING_MARGIN * _GRIP))


def _powertrain(measures: Measures, mass: float, radius: float) -> Table:
    heaviness = max(mass / _SEDAN_MASS, 1.0)
    max_rpm = 9000 if measures.is_single_track else round(max(6500 * heaviness**-0.4, 2200), -2)
    # A short wheelbase is twitchy, so it is geared for less speed, and needs less power.
    top_speed = min(
        55 * heaviness**-0.3, (33 if measures.is_single_track else 22) * measures.wheelbase
    )
    power = mass * _SEDAN_POWER * heaviness**-0.55 * min(top_speed * heaviness**0.3 / 55, 1)
    max_spin = max_rpm * math.pi / 30
    torque = power / max(share * speed * max_spin for speed, share in _TORQUE_SHAPE)
    curve = [[round(speed * max_rpm, -1), share * torque] for speed, share in _TORQUE_SHAPE]
    spread = 2.6 if measures.is_single_track else min(4.2 * heaviness**0.25, 9.0)
    ratios = np.geomspace(spread, 1, _GEARS)
    final_drive = max_spin * radius / top_speed
    return {
        "engine": {"torque_curve": curve, "idle_rpm": curve[0][0], "max_rpm": max_rpm},
        "gearbox": {
            "ratios": ratios.tolist(),
            "reverse_ratio": spread * (3 if measures.is_single_track else 1),
            "final_drive": final_drive,
        },
    }


def _axle_tables(
    measures: Measures, center: tuple[float, float, float], roll_stiffness: float
) -> Table:
    axles, wheelbase = measures.axles, measures.wheelbase
    wheel_rate = roll_stiffness / len(measures.contacts)
    # Braking moves load forward, in proportion to each axle's distance from the center of mass.
    arms = np.array([axle.y - center[1] for axle in axles])
    counts = np.array([2 if axle.track else 1 for axle in axles])
    shifted = 0.85 * _GRIP * center[2] * arms / (counts * arms**2).sum()
    brake_shares = np.maximum(counts * (1 / counts.sum() + shifted), 0.05)
    tables = {}
    for index, (name, axle) in enumerate(zip(_axle_names(len(axles)), axles, strict=True)):
        behind = (axles[0].y - axle.y) / wheelbase
        is_front = behind < _STEERED_SHARE
        table: dict[str, Any] = {"y": axle.y, "track": axle.track}
        if is_front:
            table["steer"] = 1 - behind
        if not (measures.is_single_track and is_front):
            table["drive_share"] = 1
        table["brake_share"] = min(float(brake_shares[index]), 1.0)
        if not is_front:
            table["handbrake"] = True
        tables[f"axles.{name}"] = table | _wheel_settings(measures, axle, is_front, wheel_rate)
    return tables


def _wheel_settings(measures: Measures, axle: Axle, is_front: bool, wheel_rate: float) -> Table:
    wheel = {"radius": axle.radius, "width": axle.width}
    settings: Table = {"wheels.wheel": wheel}
    # Softer, weaker tires and a stiffer bar in front make the front let go first.
    stiffness, grip = (11, 0.92 * _GRIP) if is_front else (14, 1.05 * _GRIP)
    if measures.is_single_track:
        wheel["crown_radius"] = min(axle.width / 2, 0.3 * axle.radius)
        stiffness, grip = stiffness - 1, 1.2 * _GRIP
        if is_front:
            settings |= {"wheels.caster": 24, "wheels.spring.target_position": _FORK_SAG}
    elif axle.track:
        settings["wheels.arb_stiffness"] = wheel_rate * (0.6 if is_front else 0.3)
    return settings | {"wheels.friction.lateral": {"b": stiffness, "c": 1.4, "d": grip, "e": -0.2}}


def _axle_names(count: int) -> list[str]:
    return ["front", *(f"axle_{number}" for number in range(2, count)), "rear"]
