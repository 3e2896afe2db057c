"""Pulls rigid wheels through sand, and prints the result beside that of Wong and Reece's model.

    python -m tools.wong_reece TABLE.csv

The table has the columns case, W, r, b, slip, sinkage and drawbar_pull, in SI units.
"""

import csv
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from panda3d.bullet import BulletBoxShape, BulletPlaneShape, BulletRigidBodyNode
from panda3d.core import NodePath, Vec3

from physics import Simulation, Wheel, WheelController, WheelControllerGroup
from physics.core.units import GRAVITY

INCH, PSI = 0.0254, 6894.76  # m, Pa
SANDS = {  # c in psi, φ, and k1, k2 and n of p = (k1 + k2 b) (z / b)^n in inches and psi
    "compact": (0.1, 33.3, 20.0, 2.5, 0.47),
    "loose": (0.12, 31.1, 0.0, 2.0, 1.15),
}
SHEAR_MODULUS = 1.5 * INCH
SPEED, SETTLING, MEASURING = 1.0, 300, 50  # m/s, ticks and ticks


def write_soil(path: Path, soil: Mapping[str, float], grip: float = 1.0) -> str:
    lines = (f"{key} = {value}" for key, value in soil.items())
    path.write_text("\n".join([f"grip = {grip}", "[soil]", *lines]))
    return str(path)


class Reading(NamedTuple):
    sinkage: float  # m, of the first wheel
    pull: float  # N, of all of them


class SoilBin:
    """Rigid wheels in a row, on a carriage that is free only to rise and fall."""

    def __init__(
        self, surface: str, load: float, radius: float, width: float, places: Sequence[float] = (0,)
    ) -> None:
        self.simulation = Simulation()
        ground, self.node = BulletRigidBodyNode("soil"), BulletRigidBodyNode("carriage")
        ground.add_shape(BulletPlaneShape(Vec3.up(), 0))
        ground.set_tag("surface", surface)
        self.node.add_shape(BulletBoxShape(Vec3(radius / 4)))
        self.node.mass = len(places) * load / GRAVITY
        self.node.linear_factor, self.node.angular_factor = Vec3(0, 1, 1), Vec3(0)
        self.node.set_deactivation_enabled(False)
        body = NodePath(self.node)
        body.set_z(3 * radius + 0.15)
        for node in (ground, self.node):
            self.simulation.world.attach(node)
        group = WheelControllerGroup(body)
        for y in places:
            wheel = WheelController((0, y, -2 * radius), wheel=Wheel(radius=radius, width=width))
            wheel.rolling_resistance_torque = 0
            group.register(wheel)
        self.simulation.add(group)
        self.wheels = group.wheels

    def run(self, slip: float | None = None, speed: float = SPEED) -> Reading:
        """With the wheels rolling freely, or at this slip: 1 - ground speed / tread speed."""
        readings = []
        for wheel in self.wheels if slip is not None else ():
            wheel.wheel.mass = Wheel.mass.within[1]
        for _ in range(SETTLING + MEASURING):
            self.node.linear_velocity = Vec3(0, speed, self.node.linear_velocity.z)
            if slip is not None:
                for wheel in self.wheels:
                    wheel.angular_velocity = speed / (1 - slip) / wheel.wheel.radius
                    wheel.motor_torque = wheel.counter_torque
            self.simulation.tick()
            pull = self.node.mass * (self.node.linear_velocity.y - speed) / self.simulation.dt
            readings.append((self.wheels[0].sinkage, pull))
        return Reading(*np.mean(readings[SETTLING:], axis=0).tolist())


def sand_of(case: str, width: float) -> dict[str, float]:
    cohesion, angle, k1, k2, n = SANDS[case.partition("_")[0]]
    return {
        "n": n,
        "kc": 0.0,
        "kphi": (k1 + k2 * width / INCH) * PSI / width**n,
        "cohesion": cohesion * PSI,
        "friction_angle": angle,
        "shear_modulus": SHEAR_MODULUS,
    }


def compare(table: Path, slips: Sequence[float]) -> Iterator[tuple[dict[str, str], Reading]]:
    """Each row of the table at one of these slips, with our reading for it."""
    with TemporaryDirectory() as folder:
        for row in csv.DictReader(table.read_text().splitlines()):
            load, radius, width, slip = (float(row[key]) for key in ("W", "r", "b", "slip"))
            if slip in slips:
                surface = write_soil(Path(folder, "sand.toml"), sand_of(row["case"], width))
                yield row, SoilBin(surface, load, radius, width).run(slip)


if __name__ == "__main__":
    print("case, slip; pull over load, theirs and ours; sinkage in mm, theirs and ours")
    for row, ours in compare(Path(sys.argv[1]), (0.05, 0.2, 0.4, 0.6, 0.8)):
        pulls = (pull / float(row["W"]) for pull in (float(row["drawbar_pull"]), ours.pull))
        depths = (1000 * depth for depth in (float(row["sinkage"]), ours.sinkage))
        print(row["case"], row["slip"], *(f"{x:.3f}" for x in pulls), *(f"{x:.0f}" for x in depths))
