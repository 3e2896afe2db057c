"""Drives the cars of the CommonRoad vehicle models, and plots our traces over that model's.

    python -m tools.commonroad FOLDER

The folder holds each car's parameters as `commonroad_CAR.json`, and runs of the multi-body model
as `commonroad_CAR.csv`. Their axes are SAE's: y to the right and z down.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode

from physics import Blueprint, Simulation, Vehicle

CARS = {"bmw_320i": "BMW 320i", "ford_escort": "Ford Escort"}
MANEUVERS = {
    "step": "Step steer",
    "sine_dwell_1.5A": "Sine with dwell, 1.5 A",
    "sine_dwell_2.5A": "Sine with dwell, 2.5 A",
}
STEP_TIME = 0.1  # s in which the step's steering rises; the runs are sampled too coarsely for it
PICTURE = Path(__file__).parent.parent / "docs" / "commonroad.png"

Floats = NDArray[np.float64]


def _axle(car: dict[str, Any], end: str, y: float) -> dict[str, Any]:
    """CommonRoad's yaw equation, `sumN`, leaves out the side force that turns each axle's own mass.

    So its whole mass corners at the sprung mass's center, and ours is put there. Yet its axle
    stands on the load `m_s · share + m_u`, where that rigid body's has `m · share`. Its tire forces
    are proportional to load, so the ratio of the two is a factor on the axle's side force.
    """
    damping, share = car[f"K_sd{end}"], 1 - abs(y) / (car["a"] + car["b"])
    scale = (car["m_s"] * share + car[f"m_u{end}"]) / (car["m"] * share)
    wheels = {
        "friction": {"lateral": {"d": scale * car["tire"]["p_dy1"]}},
        "spring": {"rate": car[f"K_s{end}"], "max_length": 0.4, "target_position": 0.5},
        "damper": {"bump_rate": damping, "rebound_rate": damping},
        "arb_stiffness": abs(car[f"K_ts{end}"]),
        "unsprung_mass": car[f"m_u{end}"] / 2,
    }
    return {"y": y, "track": car[f"T_{end}"], "wheels": wheels}


def _curve(tire: dict[str, float], axis: str) -> dict[str, float]:
    c, d, e, stiffness = (tire[f"p_{name}{axis}1"] for name in "cdek")
    return {"b": abs(stiffness) / (c * d), "c": c, "d": d, "e": e}


def blueprint_of(folder: Path, name: str) -> Blueprint:
    """With the settings that CommonRoad's model lacks turned off."""
    path = folder / f"commonroad_{name}.json"
    car = json.loads(path.read_text("utf-8"))["as_published"]
    radius, height = car["R_w"], car["h_cg"]
    front, rear, a, b = car["m_uf"], car["m_ur"], car["a"], car["b"]
    upright = car["m_s"] * (car["h_s"] - height) ** 2 + (front + rear) * (height - radius) ** 2
    pitch = car["I_y_s"] + front * a**2 + rear * b**2 + upright
    roll = car["I_Phi_s"] + car["I_uf"] + car["I_ur"] + upright
    lacking = ("load_sensitivity", "stiffness_saturation", "camber_sensitivity", "pneumatic_trail")
    lacking_lengths = ("longitudinal_relaxation_length", "lateral_relaxation_length")
    curves = {"longitudinal": _curve(car["tire"], "x"), "lateral": _curve(car["tire"], "y")}
    table = {
        "body": {
            "mass": car["m"],
            "inertia": [pitch, roll, car["I_z"]],
            "center_of_mass": [0, 0, height],
        },
        "wheels": {
            "wheel": {"radius": radius, "mass": 2 * car["I_y_w"] / radius**2},
            "friction": curves | dict.fromkeys(lacking + lacking_lengths, 0),
            "tire_stiffness": car["K_zt"],
            "tire_damping": 0,
            "compliance_steer": 0,
            "roll_steer": 0,
            "rolling_resistance_torque": 0,
        },
        "axles": {"front": _axle(car, "f", a), "rear": _axle(car, "r", -b)},
    }
    return Blueprint(table, path)


def their_run(folder: Path, name: str, maneuver: str) -> Any:
    path = folder / f"commonroad_{name}.csv"
    rows = np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")
    return rows[rows["maneuver"] == maneuver]


def _start_high(car: Vehicle) -> None:
    """CommonRoad's `init_mb` deflects the tires but does not lower the body with them.

    So each of its runs starts with the body too high by that deflection, and it bounces.
    """
    front, rear = car.wheels[0], car.wheels[-1]
    ahead, behind = (wheel.static_load / wheel.tire_stiffness for wheel in (front, rear))
    slope = (ahead - behind) / (front.position.y - rear.position.y)
    car.body.set_pos_hpr(
        car.body, (0, 0, ahead - slope * front.position.y), (0, math.degrees(slope), 0)
    )


def our_run(blueprint: Blueprint, theirs: Any) -> tuple[Floats, Floats]:
    """The yaw rate and the roll under the same steering, at their times and with their signs."""
    simulation, ground = Simulation(), BulletRigidBodyNode("ground")
    ground.add_shape(BulletPlaneShape((0, 0, 1), 0))
    simulation.world.attach(ground)
    car = Vehicle.spawn(simulation, blueprint, speed=float(theirs["vx"][0]))
    _start_high(car)
    steering = theirs["t"], theirs["steer"]
    if theirs["maneuver"][0] == "step":
        steering = [0, STEP_TIME], [0, theirs["steer"][-1]]
    samples = [(0.0, 0.0, 0.0)]
    while simulation.time < theirs["t"][-1]:
        for wheel in car.wheels[:2]:
            middle = simulation.time + simulation.dt / 2
            wheel.steer_angle = math.degrees(np.interp(middle, *steering))
        simulation.tick()
        yaw_rate = -car.body.node().angular_velocity.z
        samples.append((simulation.time, yaw_rate, math.radians(car.body.get_r())))
    times, yaw_rates, rolls = np.transpose(samples)
    return np.interp(theirs["t"], times, yaw_rates), np.interp(theirs["t"], times, rolls)


def peak_error(ours: Floats, theirs: Floats) -> float:
    """The greatest difference, as a fraction of their peak."""
    return float(np.abs(ours - theirs).max() / np.abs(theirs).max())


def plot(folder: Path) -> None:
    figure = Figure(figsize=(9.6, 4.8), layout="constrained")
    grid = figure.subplots(2, len(MANEUVERS), sharex=True)
    for column, (maneuver, title) in zip(grid.T, MANEUVERS.items(), strict=True):
        column[0].set_title(title, fontsize=10)
        column[1].set_xlabel("Time (s)")
        for (name, label), color in zip(CARS.items(), ("C0", "C1"), strict=True):
            theirs = their_run(folder, name, maneuver)
            ours = our_run(blueprint_of(folder, name), theirs)
            for axes, key, values in zip(column, ("yaw_rate", "roll"), ours, strict=True):
                dots = theirs["t"][::2], np.degrees(theirs[key][::2])
                axes.plot(*dots, "o", color=color, ms=3, mfc="none", label=f"{label}, CommonRoad")
                axes.plot(theirs["t"], np.degrees(values), color, lw=1, label=f"{label}, here")
            yaw, roll = peak_error(ours[0], theirs["yaw_rate"]), peak_error(ours[1], theirs["roll"])
            print(f"{label}, {title}: yaw rate {yaw:.1%}, roll {roll:.1%}")
            if maneuver == "step":
                print(f"    steady roll {ours[1][-1]:.4f} rad, against {theirs['roll'][-1]:.4f}")
    grid[0, 0].set_ylabel("Yaw rate (°/s)")
    grid[1, 0].set_ylabel("Roll (°)")
    grid[0, 0].legend(fontsize=8, frameon=False)
    figure.savefig(PICTURE, dpi=90)


if __name__ == "__main__":
    plot(Path(sys.argv[1]))
