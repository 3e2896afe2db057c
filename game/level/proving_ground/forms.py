"""The concrete forms that several areas share: blocks, pits, slopes and ramps."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import Vec3

from drivekit.level.shapes import heightfield_shape
from game.level.proving_ground.grounds import CONCRETE, Ground
from game.level.proving_ground.markings import bars
from game.level.proving_ground.site import Plot, Rectangle
from models.grids import grid_triangles
from models.mesh import Floats, Mesh, Paint, unit
from models.primitives import box, extrusion
from models.scenery.lettering import lettering
from models.scenery.palette import NAVY, YELLOW

BEND_RADIUS = 10.0  # m at a slope's foot and crest, so that a car's nose and belly clear
BEND_STEP = 2.5  # degrees between the facets of a bend
STEEP = 0.5  # a face whose normal has less Z than this is a wall


def block(
    plot: Plot, profile: ArrayLike, width: float, walls: Paint, top: Paint = CONCRETE.paint
) -> None:
    """A concrete solid from a (y, z) side view that starts and ends on the ground."""
    solid = extrusion(profile, -width / 2, width / 2, top)
    solid = solid.only(_upness(solid) > -STEEP)
    plot.solid(solid.painted(walls, _upness(solid) < STEEP), CONCRETE)


def step(
    plot: Plot,
    width: float,
    length: float,
    height: float,
    walls: Paint,
    top: Paint = CONCRETE.paint,
) -> None:
    block(plot, [(0, 0), (0, height), (length, height), (length, 0)], width, walls, top)


def pit(plot: Plot, width: float, length: float, depth: float, ground: Ground) -> None:
    """A square-edged hole from the plot's origin onward, with a warning line on each lip."""
    plot.dig(Rectangle(-width / 2, 0, width / 2, length))
    shaded = Paint("#55514b")
    hollow = box((width, length, depth), shaded, (0, length / 2, -depth / 2)).inside_out()
    plot.solid(hollow.only(_upness(hollow) > -STEEP), ground)
    plot.paint(bars(0, [-0.15, length + 0.15], width, 0.3, YELLOW))


def bend(start: float, end: float, radius: float = BEND_RADIUS) -> Floats:
    """The (y, z) strides along an arc from one gradient to another, both in degrees."""
    angles = np.radians(np.linspace(start, end, int(np.ceil(abs(end - start) / BEND_STEP)) + 1))
    points = np.column_stack([np.sin(angles), -np.cos(angles)])
    return np.diff(points, axis=0) * radius * float(np.sign(end - start))


def straight(angle: float, length: float) -> Floats:
    return np.array([[length * np.cos(np.radians(angle)), length * np.sin(np.radians(angle))]])


def walk(*strides: Floats) -> Floats:
    """The side view that the strides trace from the origin."""
    return np.cumsum(np.vstack([[0, 0], *strides]), axis=0)


def slope(plot: Plot, angle: float, length: float, width: float, walls: Paint) -> None:
    """Up at `angle` for `length` meters, across a level top, and down the same way."""
    foot = bend(0, angle)
    up = walk(foot, straight(angle, length), bend(angle, 0))
    down = up[::-1] * (-1, 1) + (2 * up[-1, 0] + 5, 0)
    block(plot, np.vstack([up, down]), width, walls)
    y, z = up[len(foot) : len(foot) + 2].mean(axis=0)
    plot.write(lettering(f"{angle:g}°", 0.36 * width, NAVY), 0, y, z, pitch=angle)


def kicker(angle: float, height: float) -> Floats:
    """The side view of a take-off ramp, up to its lip."""
    foot = bend(0, angle, 2 * BEND_RADIUS)
    return walk(foot, straight(angle, (height - foot[:, 1].sum()) / np.sin(np.radians(angle))))


def paint_lip(plot: Plot, ramp: Floats, marks: Mesh) -> None:
    """Lay paint, drawn back from y = 0, on the last face of a ramp's side view."""
    run, rise = ramp[-1] - ramp[-2]
    plot.paint(marks.turned(pitch=np.degrees(np.arctan2(rise, run))).moved(0, *ramp[-1]))


def heightfield(
    plot: Plot, heights: Floats, cell: float, ground: Ground
) -> tuple[BulletRigidBodyNode, Mesh]:
    """Adds a body for a grid of heights that is centered on the plot. Returns its picture too."""
    low, span = heights.min(), float(np.ptp(heights))
    pose = plot.pose(0, 0, low + span / 2).set_scale(Vec3(cell, cell, 1))
    shape = heightfield_shape((heights - low) / span, span)
    body = plot.site.level.add_ground(shape, ground.surface, pose)
    y, x = np.meshgrid(*(cell * (np.arange(n) - (n - 1) / 2) for n in heights.shape), indexing="ij")
    north, east = np.gradient(heights, cell)
    points = np.column_stack([x.ravel(), y.ravel(), heights.ravel()])
    normals = unit(np.column_stack([-east.ravel(), -north.ravel(), np.ones(heights.size)]))
    paints = np.tile(ground.paint.row(), (heights.size, 1))
    return body, Mesh(points, normals, paints, grid_triangles(*heights.shape))


def in_relief(mesh: Mesh, contrast: float) -> Mesh:
    """Darker in its hollows and lighter on its tops, which shows a shape that a high sun hides."""
    heights = mesh.vertices[:, 2:] / mesh.vertices[:, 2].max()
    paints = mesh.paints.copy()
    paints[:, :3] *= 1 + contrast * (heights - 0.5)
    return replace(mesh, paints=paints)


def _upness(mesh: Mesh) -> Floats:
    return mesh.face_normals()[:, 2]
