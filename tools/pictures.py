"""Draws docs/axes.jpg and docs/gizmos.jpg: labeled pictures of a sedan.

Run it as `python -m tools.pictures`.
"""

import io
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode
from PIL import Image

from drivekit import Stage, VehicleViews, open_window
from game.reports.plots import STYLE
from models.mesh import Paint
from models.primitives import box
from physics import Gizmos, Simulation, Vehicle

DOCS = Path(__file__).parent.parent / "docs"
SIZE, DPI = (900, 500), 100
RED, GREEN, BLUE, INK = "#c62828", "#1b7f3b", "#1557c0", "#1c2026"
LABEL = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": "none", "alpha": 0.9}


class Studio:
    """A sedan on a plain floor, and labels on pictures of it. Points are in the chassis frame."""

    def __init__(self) -> None:
        self.base, self.sim = open_window(SIZE, offscreen=True), Simulation()
        self.stage = Stage(self.base, "high")
        ground = BulletRigidBodyNode("ground")
        ground.add_shape(BulletPlaneShape((0, 0, 1), 0))
        self.sim.world.attach(ground)
        self.car = Vehicle.spawn(self.sim, "sedan")
        self.views = VehicleViews(self.base, self.sim)
        self.figure = Figure((SIZE[0] / DPI, SIZE[1] / DPI), dpi=DPI)
        self.axes: Axes = self.figure.add_axes((0, 0, 1, 1))

    def shoot(self, floor: str, paint: Any, eye: Any, target: Any) -> None:
        slab = box((600, 600, 1), Paint(floor), center=(0, 0, -0.5)).attach_to(self.base.render)
        self.stage.add(slab)
        self.sim.advance(self.sim.dt)
        self.base.camera.set_pos(self.in_world(eye))
        self.base.camera.look_at(self.in_world(target))
        self.views.update()
        self.views[self.car].repaint(paint)
        self.stage.follow(self.car.visual.get_pos())
        self.axes.clear()
        self.axes.imshow(self.stage.capture())
        self.axes.set_axis_off()
        self.axes.set_autoscale_on(False)
        slab.remove_node()

    def in_world(self, point: Any) -> Any:
        return self.base.render.get_relative_point(self.car.visual, tuple(point))

    def in_chassis(self, point: Any) -> Any:
        return np.array(self.car.body.get_relative_point(self.base.render, tuple(point)))

    def pixels(self, *points: Any) -> Any:
        return self.stage.pixels_of(np.array([self.in_world(point) for point in points]), SIZE)

    def label(self, text: str, point: Any, offset: Any, color: str = INK, line: str = "") -> None:
        self.axes.annotate(
            text,
            self.pixels(point)[0],
            offset,
            textcoords="offset pixels",
            color=color,
            fontsize=11,
            ha="center",
            va="center",
            bbox=LABEL,
            arrowprops={"arrowstyle": "-", "color": line} if line else None,
        )

    def arrow(self, text: str, path: Any, offset: Any, color: str) -> None:
        pixels = self.pixels(*path)
        self.axes.plot(*pixels[:-1].T, color=color, linewidth=2.5)
        head = {"arrowstyle": "-|>", "color": color, "linewidth": 2.5, "shrinkA": 0, "shrinkB": 0}
        self.axes.annotate("", pixels[-1], pixels[-2], arrowprops=head | {"mutation_scale": 18})
        self.label(text, path[-1], offset, color)

    def save(self, name: str) -> None:
        self.figure.savefig(file := io.BytesIO(), format="png", dpi=DPI)
        picture = Image.open(file).convert("RGB")
        picture.save(DOCS / name, quality=88, subsampling=0)


def _arc(center: Any, radius: float, start: float, end: float) -> Any:
    """A level arc, by its angles in degrees to the right of forward."""
    angles = np.radians(np.linspace(start, end, 8))
    return center + radius * np.column_stack([np.sin(angles), np.cos(angles), 0 * angles])


def draw_axes(studio: Studio) -> None:
    car = studio.car
    car.controls.update(steer=0.8, brake=1)
    studio.sim.tick(150)
    studio.shoot("#e4e7ec", (0.95, 0.95, 0.96), (4.1, -1.6, 3.6), (0.5, 0.85, -0.1))
    origin = np.zeros(3)
    studio.arrow("X, right", [origin, (1.9, 0, 0)], (-46, -14), RED)
    studio.arrow("Y, forward", [origin, (0, 3.6, 0)], (45, 14), GREEN)
    studio.arrow("Z, up", [origin, (0, 0, 1.6)], (-34, 0), BLUE)
    studio.arrow("+ heading", _arc(origin, 3.1, 0, -24), (-10, 20), INK)
    studio.label("Center of mass", origin, (-170, 130), line=INK)
    wheel = car.wheels[1]
    patch, angle = studio.in_chassis(wheel.tread_position), wheel.steer_angle
    ahead, side = _arc(patch, 2.2, angle, 0)[0], _arc(patch, 1.2, angle + 90, 0)[0]
    studio.arrow("+ longitudinal_force", [patch, ahead], (0, -28), INK)
    studio.arrow("+ lateral_force", [patch, side], (80, 0), INK)
    studio.axes.plot(*studio.pixels(patch, np.add(patch, (0, 2.2, 0))).T, ":", color=INK)
    studio.arrow("+ steer_angle", _arc(patch, 1.6, 0, angle), (50, 56), INK)
    studio.save("axes.jpg")


def draw_gizmos(studio: Studio) -> None:
    car = studio.car
    car.reset((0, 0, 0), 0, speed=12)
    car.controls.update(steer=0.25, brake=0, throttle=0.7)
    Gizmos(studio.sim, studio.base.render)
    studio.sim.tick(100)
    studio.shoot("#4b5059", (0.17, 0.2, 0.25), (-3.0, 2.9, 1.5), (0, 0.55, -0.15))
    front, rear = car.wheels[0], car.wheels[2]
    patch = studio.in_chassis(front.tread_position)
    rear_hub = studio.in_chassis(rear.wheel_world_position)
    for text, point, offset in (
        ("forces: load", np.add(patch, (0, 0, 1.2)), (-70, 130)),
        ("forces: drive", np.add(patch, (0, 0.25, 0)), (-130, -50)),
        ("forces: side", np.add(rear_hub, (0.5, 0, -0.32)), (-10, -110)),
        ("contacts, force_points", patch, (70, -60)),
        ("anti_roll", np.add(rear_hub, (0.9, -0.3, 0)), (90, 120)),
        ("body: center of mass", (0, 0, 0), (20, 170)),
        ("body: velocity", (0, 1.9, 0), (-70, 110)),
        ("suspension", rear_hub, (110, 110)),
        ("wheels, grip", np.add(rear_hub, (-0.1, -0.15, -0.2)), (60, -80)),
    ):
        studio.label(text, point, offset, line="white")
    studio.save("gizmos.jpg")


if __name__ == "__main__":
    with matplotlib.rc_context(STYLE):
        scene = Studio()
        draw_axes(scene)
        draw_gizmos(scene)
