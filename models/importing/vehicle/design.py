"""Derives mass, suspension, brakes and powertrain from a model's measurements.

A model may be a cartoon, too tall for its wheelbase. The center of mass is kept low enough that the
tires slide before the vehicle tips, whichever way it is pushed.
"""

import math
from typing import Any

import numpy as np

from models.convex import convex_polygon, depths_inside
from models.importing.vehicle.collision import collision_shapes
from models.importing.vehicle.measurements import Axle, Measurements
from models.mesh import Floats
from physics.core.files import Table
from physics.core.units import GRAVITY

MASSES = (0.5, 500_000.0)  # kg, from a toy to a mining truck

_DENSITY = 180.0  # kg/m³ of the collision shape, as in a sedan or a van
_CARRIER_DENSITY, _TANK_DENSITY = 600.0, 1400.0  # with tracks or a turret, and with both
_SEDAN_MASS, _SEDAN_POWER = 1400.0, 80.0  # kg, W/kg; heavier vehicles have less power per kg
_BIKE_MASS, _BIKE_LENGTH = 240.0, 2.1  # kg with its rider, m
_CAR_HEIGHT = 0.38  # of the center of mass, over the roof's
_BIKE_HEIGHT = 0.4  # of the center of mass, over the wheelbase
_GRIP = 1.0  # g, at the tires' peak
_TIPPING_MARGIN = 1.45  # tipping acceleration over the grip; body roll uses some of the margin
_TRAVEL, _BIKE_TRAVEL, _KART_TRAVEL = 0.7, 0.49, 0.35  # of the wheel radius
_MAX_TRAVEL_RATIO = 0.15  # the most travel, over the wheelbase
_TRAVELS = (0.01, 0.4)  # m
_BUMP_CLEARANCE = 1.15  # times the travel, under the body with its wheels hanging
_MAX_STEER, _MAX_LEAN = 32, 38  # degrees
_SAG = 0.4  # of the travel, at rest
_DIVE = 0.6  # of the travel, in a hard stop; an axle that would dive more gets a stiffer spring
_HARD_STOP = 0.85  # of the peak grip
_BUILD_TIME, _AIR_BUILD_TIME = 0.1, 0.4  # s, of hydraulic brakes and of air brakes
_AIR_BRAKED_MASS = 7500.0  # kg, above which a truck has those
RAKE = 24  # degrees, of a fork; braking pushes along it too, and so adds to the dive
_TORQUE_SHAPE = ((0.13, 0.6), (0.3, 0.88), (0.65, 1.0), (0.88, 0.92), (1.0, 0.75))  # over max_rpm
_MIN_IDLE_RPM = 650
_GEARS = 5
_TOP_SPEED = 55.0  # m/s, of a sedan
_DRAG_COEFFICIENT = 0.36
_STEERED_FRACTION = 0.3  # axles within this much of the wheelbase from the front steer
_TRACKED_POWER, _TRACKED_SPEED, _TRACKED_GEARS = 18.0, 18.0, 7  # W/kg and m/s, of a battle tank
_BELT_MASS, _MAX_BELT_MASS = 0.037, 10_000.0  # of the vehicle's, and kg
_TRACK_RESISTANCE = 0.035  # of the weight
_PIVOT_RATE = 1.1  # rad/s, at full steer
_TURRET_RATE = 40  # degrees a second


def design(measured: Measurements, mass: float | None = None) -> Table:
    """The tables of a preset."""
    axles, is_bike = measured.axles, measured.is_single_track
    travel, center = _travel(measured), _center_of_mass(measured)
    loads = _braking_loads(measured, center)
    sags = np.minimum(_SAG, _DIVE / loads)
    if is_bike:
        sags[0] /= 1 + _HARD_STOP * math.tan(math.radians(RAKE))
    shapes = collision_shapes(measured, clearance=(_BUMP_CLEARANCE - sags.min()) * travel)
    corners = np.vstack([shape.points for shape in shapes.values()])
    size = np.array([measured.width, np.ptp(corners[:, 1]), corners[:, 2].max()])
    if mass is None:
        mass = _mass(measured, volume=sum(shape.volume for shape in shapes.values()))
    # Mass is concentrated low and inboard, so its moments are below a solid box's side² / 12.
    moments = np.minimum(size, (np.inf, 1.7 * measured.wheelbase, 3 * center[2])) ** 2 / 13
    radius = float(np.mean([axle.radius for axle in axles]))
    tables: Table = {
        "body": {
            "mass": mass,
            "inertia": (mass * (moments.sum() - moments)).tolist(),
            "center_of_mass": [round(coordinate, 3) for coordinate in center],
        },
        **{f"collision.{name}": shape.table for name, shape in shapes.items()},
        **({} if measured.turret is None else {"turret": {"rate": _TURRET_RATE}}),
        **({"rider": {"max_lean": _MAX_LEAN}} if is_bike else {}),
        "air": {"drag_area": _DRAG_COEFFICIENT * size[0] * size[2]},
        **_powertrain(measured, mass, radius),
    }
    brakes = tables["brakes"] = {"max_torque": _braking(measured, center) * mass * GRAVITY * radius}
    if measured.belt is not None:
        return tables | _track_tables(measured, measured.belt, mass, travel, sags.min())
    brakes["build_time"] = _AIR_BUILD_TIME if mass > _AIR_BRAKED_MASS else _BUILD_TIME
    return tables | {
        **({} if is_bike or measured.is_kart else {"esc": {"enabled": True}}),
        "steering": {"max_angle": _MAX_STEER},
        "wheels": {
            "spring": {"max_length": travel},
            "stability_control": {"abs_enabled": True, "tcs_enabled": True},
            "friction.longitudinal": {"b": 13, "c": 1.6, "d": _GRIP, "e": 0.5},
        },
        **_axle_tables(measured, loads, sags, mass * GRAVITY / len(measured.contacts) / travel),
    }


def _travel(measured: Measurements) -> float:
    fraction = _KART_TRAVEL if measured.is_kart else _TRAVEL
    fraction = _BIKE_TRAVEL if measured.is_single_track else fraction
    travel = fraction * min(axle.radius for axle in measured.axles)
    return float(np.clip(min(travel, _MAX_TRAVEL_RATIO * measured.wheelbase), *_TRAVELS))


def _mass(measured: Measurements, volume: float) -> float:
    of_a_bike = _BIKE_MASS * (measured.length / _BIKE_LENGTH) ** 2
    armor = (measured.belt is not None) + (measured.turret is not None)
    density = (_DENSITY, _CARRIER_DENSITY, _TANK_DENSITY)[armor]
    return float(np.clip(of_a_bike if measured.is_single_track else density * volume, *MASSES))


def _braking(measured: Measurements, center: tuple[float, float, float]) -> float:
    """In g: enough to lock a car's wheels, and a little less than would lift a bike's rear one."""
    if measured.is_single_track:
        return min(_GRIP, 0.8 * (measured.axles[0].y - center[1]) / center[2])
    return 1.25 * _GRIP


def _center_of_mass(measured: Measurements) -> tuple[float, float, float]:
    contacts = measured.contacts
    y = float(contacts[:, 1].mean())
    if measured.is_single_track:
        return 0.0, y, _BIKE_HEIGHT * measured.wheelbase
    # It tips when acceleration in g times this height exceeds the distance to the support polygon.
    to_nearest_edge = float(depths_inside(convex_polygon(contacts), np.array([0.0, y])))
    height = max(float(measured.outline[:, 2].max()), 2 * measured.axles[0].radius)
    return 0.0, y, min(_CAR_HEIGHT * height, to_nearest_edge / (_TIPPING_MARGIN * _GRIP))


def _powertrain(measured: Measurements, mass: float, radius: float) -> Table:
    """A sedan's or a motorcycle's powertrain, scaled toward a truck's by power laws of the mass."""
    mass_ratio, is_bike = max(mass / _SEDAN_MASS, 1.0), measured.is_single_track
    max_rpm = 9000 if is_bike else round(max(6500 * mass_ratio**-0.4, 2200), -2)
    # A short wheelbase is twitchy, so it is geared for less speed, and needs less power.
    full_speed = _TOP_SPEED * mass_ratio**-0.3
    top_speed = min(full_speed, (33 if is_bike else 22) * measured.wheelbase)
    power = mass * _SEDAN_POWER * mass_ratio**-0.55 * top_speed / full_speed
    spread, gears = 2.6 if is_bike else min(4.2 * mass_ratio**0.25, 9.0), _GEARS
    reverse = spread * (3 if is_bike else 1)
    if measured.belt is not None:
        top_speed = min(_TRACKED_SPEED, 4.5 * measured.wheelbase)
        power, spread, reverse, gears = mass * _TRACKED_POWER, 8.6, 3.6, _TRACKED_GEARS
    max_spin = max_rpm * math.pi / 30
    # A diesel has a low limiter but a normal idle, so its curve is compressed between the two.
    speeds, fractions = np.transpose(_TORQUE_SHAPE)
    idle = max(speeds[0], _MIN_IDLE_RPM / max_rpm)
    speeds = np.interp(speeds, (speeds[0], 1), (idle, 1))
    torques = fractions * power / (max_spin * (fractions * speeds).max())
    curve = np.column_stack([np.round(speeds * max_rpm, -1), torques]).tolist()
    ratios = np.geomspace(spread, 1, gears)
    final_drive = max_spin * radius / top_speed
    return {
        "engine": {"torque_curve": curve, "idle_rpm": curve[0][0], "max_rpm": max_rpm},
        "gearbox": {
            "ratios": ratios.tolist(),
            "reverse_ratio": reverse,
            "final_drive": final_drive,
        },
    }


def _braking_loads(measured: Measurements, center: tuple[float, float, float]) -> Floats:
    """Each axle's load in a hard stop, over its load at rest.

    Load moves forward in proportion to an axle's distance from the center of mass.
    """
    arms = np.array([axle.y - center[1] for axle in measured.axles])
    spread = float(((measured.contacts[:, 1] - center[1]) ** 2).mean())
    return np.asarray(np.maximum(1 + _HARD_STOP * _GRIP * center[2] * arms / spread, 0.1))


def _axle_tables(
    measured: Measurements, loads: Floats, sags: Floats, rate_at_travel: float
) -> Table:
    """`rate_at_travel` is a wheel's share of the weight over its travel, in N/m."""
    axles = measured.axles
    brakes = loads * [2 if axle.track else 1 for axle in axles]
    tables = {}
    for index, (name, axle) in enumerate(zip(_axle_names(len(axles)), axles, strict=True)):
        behind = (axles[0].y - axle.y) / measured.wheelbase
        is_front = behind < _STEERED_FRACTION
        table: dict[str, Any] = {"y": axle.y, "track": axle.track}
        if is_front:
            table["steer"] = 1 - behind
        if not (measured.is_single_track and is_front):
            table["drive_share"] = 1
        table["brake_share"] = brakes[index] / brakes.sum()
        if not is_front:
            table["handbrake"] = True
        table |= _wheel_settings(measured, axle, is_front, rate_at_travel / _SAG)
        tables[f"axles.{name}"] = table | {"wheels.spring.target_position": sags[index]}
    return tables


def _wheel_settings(measured: Measurements, axle: Axle, is_front: bool, wheel_rate: float) -> Table:
    wheel = {"radius": axle.radius, "width": axle.width}
    settings: Table = {"wheels.wheel": wheel}
    # Softer, weaker tires and a stiffer bar in front make the front let go first.
    stiffness, grip = (11, 0.92 * _GRIP) if is_front else (14, 1.05 * _GRIP)
    if measured.is_single_track:
        wheel["crown_radius"] = min(axle.width / 2, 0.3 * axle.radius)
        stiffness, grip = stiffness - 1, 1.2 * _GRIP
        if is_front:
            settings["wheels.caster"] = RAKE
    elif axle.track:
        settings["wheels.arb_stiffness"] = wheel_rate * (0.6 if is_front else 0.3)
    return settings | {"wheels.friction.lateral": {"b": stiffness, "c": 1.4, "d": grip, "e": -0.2}}


def _track_tables(
    measured: Measurements, belt: Floats, mass: float, travel: float, sag: float
) -> Table:
    axles = measured.axles
    radius, gauge = axles[0].radius, axles[0].track
    ends = {}
    for name, axle, outward in (("idler", axles[0], 1), ("sprocket", axles[-1], -1)):
        beyond = outward * (belt[:, 1] - axle.y)
        height = float(belt[beyond > beyond.max() - 0.05 * radius, 2].mean())
        # An end wheel has no spring, so it must stay clear of a level road at full bump.
        y = axle.y + outward * max(beyond.max() - radius, 0.25 * radius)
        ends[name] = [gauge / 2, float(y), max(height, radius + travel)]
    wheel_load = mass * GRAVITY / (2 * len(axles))
    return {
        "tracks": {
            **ends,
            "belt_mass": min(_BELT_MASS * mass, _MAX_BELT_MASS),
            "pivot_speed": min(_PIVOT_RATE * gauge / 2, 10.0),
        },
        "wheels": {
            "wheel": {"radius": radius, "width": axles[0].width},
            "spring": {"max_length": travel, "target_position": float(sag)},
            "rolling_resistance_torque": _TRACK_RESISTANCE * wheel_load * radius,
            "friction.longitudinal": {"b": 12, "c": 1.2, "d": 0.95, "e": 0},
            "friction.lateral": {"b": 9, "c": 1.2, "d": 0.65, "e": 0},
        },
        "axles": {
            name: {"y": axle.y, "track": gauge, "handbrake": True}
            for name, axle in zip(_axle_names(len(axles)), axles, strict=True)
        },
    }


def _axle_names(count: int) -> list[str]:
    return ["front", *(f"axle_{number}" for number in range(2, count)), "rear"]
