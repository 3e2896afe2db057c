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
from models.mesh import Floats
from physics.core.files import Table
from physics.setup.wheels import GRAVITY

MASSES = (0.5, 500_000.0)  # kg, from a toy to a mining truck

_DENSITY = 180.0  # kg/m³ of the collision shape, as in a sedan or a van
_SEDAN_MASS, _SEDAN_POWER = 1400.0, 80.0  # kg, W/kg; heavier vehicles have less of the second
_BIKE_MASS, _BIKE_LENGTH = 240.0, 2.1  # kg with its rider, m
_CAR_HEIGHT = 0.38  # of the center of mass, over the roof's
_BIKE_HEIGHT = 0.4  # of the center of mass, over the wheelbase
_GRIP = 1.0  # g, at the tires' peak
_TIPPING_MARGIN = 1.45  # times that would be needed to tip it; body roll uses up some
_TRAVEL, _BIKE_TRAVEL = 0.7, 0.49  # of the wheel radius
_PITCH_ROOM = 0.15  # the most travel, over the wheelbase
_TRAVELS = (0.01, 0.4)  # m
_BUMP_ROOM = 1.15  # times the travel, under the body with its wheels hanging
_MAX_STEER, _MAX_LEAN = 32, 38  # degrees
_SAG = 0.4  # of the travel, at rest
_DIVE = 0.6  # of the travel, in a hard stop; an axle that would dive more gets a stiffer spring
_HARD_STOP = 0.85  # of the peak grip
RAKE = 24  # degrees, of a fork; braking pushes along it too, and so adds to the dive
_TORQUE_SHAPE = ((0.13, 0.6), (0.3, 0.88), (0.65, 1.0), (0.88, 0.92), (1.0, 0.75))  # over max_rpm
_GEARS = 5
_TOP_SPEED = 55.0  # m/s, of a sedan
_DRAG_COEFFICIENT = 0.36
_STEERED_SHARE = 0.3  # axles within this much of the wheelbase from the front steer


def design(measures: Measures, mass: float | None = None) -> Table:
    """The tables of a preset."""
    axles, is_bike = measures.axles, measures.is_single_track
    travel, center = _travel(measures), _center_of_mass(measures)
    loads = _braking_loads(measures, center)
    sags = np.minimum(_SAG, _DIVE / loads)
    if is_bike:
        sags[0] /= 1 + _HARD_STOP * math.tan(math.radians(RAKE))
    profile = side_profile(measures, clearance=(_BUMP_ROOM - sags.min()) * travel)
    size = np.array([body_width(measures), np.ptp(profile[:, 0]), profile[:, 1].max()])
    if mass is None:
        mass = _mass(measures, volume=float(ConvexHull(profile).volume * size[0]))
    # Mass gathers low and inboard, so its spread is less than a full box's side² / 12.
    spreads = np.minimum(size, (np.inf, 1.7 * measures.wheelbase, 3 * center[2])) ** 2 / 13
    radius = float(np.mean([axle.radius for axle in axles]))
    return {
        "body": {
            "mass": mass,
            "inertia": (mass * (spreads.sum() - spreads)).tolist(),
            "center_of_mass": [
                round(along, 3) for along in center
            ],  # mm, which hides a mesh's noise
        },
        "collision.body": collision_table(measures, profile),
        **({"rider": {"max_lean": _MAX_LEAN}} if is_bike else {}),
        "air": {"drag_area": _DRAG_COEFFICIENT * size[0] * size[2]},
        **_powertrain(measures, mass, radius),
        "steering": {"max_angle": _MAX_STEER},
        "brakes": {"max_torque": _braking(measures, center) * mass * GRAVITY * radius},
        "wheels": {
            "spring": {"max_length": travel},
            "stability_control": {"abs_enabled": True, "tcs_enabled": True},
            "friction.longitudinal": {"b": 13, "c": 1.6, "d": _GRIP, "e": 0.5},
        },
        **_axle_tables(measures, loads, sags, mass * GRAVITY / len(measures.contacts) / travel),
    }


def _travel(measures: Measures) -> float:
    share = _BIKE_TRAVEL if measures.is_single_track else _TRAVEL
    travel = share * min(axle.radius for axle in measures.axles)
    return float(np.clip(min(travel, _PITCH_ROOM * measures.wheelbase), *_TRAVELS))


def _mass(measures: Measures, volume: float) -> float:
    of_a_bike = _BIKE_MASS * (measures.length / _BIKE_LENGTH) ** 2
    return float(np.clip(of_a_bike if measures.is_single_track else _DENSITY * volume, *MASSES))


def _braking(measures: Measures, center: tuple[float, float, float]) -> float:
    """In g: enough to lock a car's wheels, and a little less than would lift a bike's rear one."""
    if measures.is_single_track:
        return min(_GRIP, 0.8 * (measures.axles[0].y - center[1]) / center[2])
    return 1.25 * _GRIP


def _center_of_mass(measures: Measures) -> tuple[float, float, float]:
    contacts = measures.contacts
    y = float(contacts[:, 1].mean())
    if measures.is_single_track:
        return 0.0, y, _BIKE_HEIGHT * measures.wheelbase
    # It tips over an edge of the polygon of its wheels once g-force times height is the distance.
    edges = ConvexHull(contacts).equations
    to_nearest_edge = float(-(edges @ (0.0, y, 1.0)).max())
    height = max(float(measures.outline[:, 2].max()), 2 * measures.axles[0].radius)
    return 0.0, y, min(_CAR_HEIGHT * height, to_nearest_edge / (_TIPPING_MARGIN * _GRIP))


def _powertrain(measures: Measures, mass: float, radius: float) -> Table:
    """A sedan's or a bike's, made slower by powers of the mass that lead on to a truck's."""
    heaviness, is_bike = max(mass / _SEDAN_MASS, 1.0), measures.is_single_track
    max_rpm = 9000 if is_bike else round(max(6500 * heaviness**-0.4, 2200), -2)
    # A short wheelbase is twitchy, so it is geared for less speed, and needs less power.
    full_speed = _TOP_SPEED * heaviness**-0.3
    top_speed = min(full_speed, (33 if is_bike else 22) * measures.wheelbase)
    power = mass * _SEDAN_POWER * heaviness**-0.55 * top_speed / full_speed
    max_spin = max_rpm * math.pi / 30
    torque = power / max(share * speed * max_spin for speed, share in _TORQUE_SHAPE)
    curve = [[round(speed * max_rpm, -1), share * torque] for speed, share in _TORQUE_SHAPE]
    spread = 2.6 if is_bike else min(4.2 * heaviness**0.25, 9.0)
    ratios = np.geomspace(spread, 1, _GEARS)
    final_drive = max_spin * radius / top_speed
    return {
        "engine": {"torque_curve": curve, "idle_rpm": curve[0][0], "max_rpm": max_rpm},
        "gearbox": {
            "ratios": ratios.tolist(),
            "reverse_ratio": spread * (3 if is_bike else 1),
            "final_drive": final_drive,
        },
    }


def _braking_loads(measures: Measures, center: tuple[float, float, float]) -> Floats:
    """Each axle's load in a hard stop, over its load at rest.

    Load moves forward in proportion to an axle's distance from the center of mass.
    """
    arms = np.array([axle.y - center[1] for axle in measures.axles])
    spread = float(((measures.contacts[:, 1] - center[1]) ** 2).mean())
    return np.asarray(np.maximum(1 + _HARD_STOP * _GRIP * center[2] * arms / spread, 0.1))


def _axle_tables(measures: Measures, loads: Floats, sags: Floats, rate_at_travel: float) -> Table:
    """`rate_at_travel` is a wheel's share of the weight over its travel, in N/m."""
    axles = measures.axles
    brakes = loads * [2 if axle.track else 1 for axle in axles]
    tables = {}
    for index, (name, axle) in enumerate(zip(_axle_names(len(axles)), axles, strict=True)):
        behind = (axles[0].y - axle.y) / measures.wheelbase
        is_front = behind < _STEERED_SHARE
        table: dict[str, Any] = {"y": axle.y, "track": axle.track}
        if is_front:
            table["steer"] = 1 - behind
        if not (measures.is_single_track and is_front):
            table["drive_share"] = 1
        table["brake_share"] = brakes[index] / brakes.sum()
        if not is_front:
            table["handbrake"] = True
        table |= _wheel_settings(measures, axle, is_front, rate_at_travel / _SAG)
        tables[f"axles.{name}"] = table | {"wheels.spring.target_position": sags[index]}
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
            settings["wheels.caster"] = RAKE
    elif axle.track:
        settings["wheels.arb_stiffness"] = wheel_rate * (0.6 if is_front else 0.3)
    return settings | {"wheels.friction.lateral": {"b": stiffness, "c": 1.4, "d": grip, "e": -0.2}}


def _axle_names(count: int) -> list[str]:
    return ["front", *(f"axle_{number}" for number in range(2, count)), "rear"]
