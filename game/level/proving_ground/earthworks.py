"""The areas with height: slopes, jumps, hills and the tank trench."""

import math
from dataclasses import replace

import numpy as np

from game.level.courses import Jumps
from game.level.proving_ground import forms
from game.level.proving_ground.grounds import ASPHALT, CONCRETE, DIRT
from game.level.proving_ground.markings import bars, chevrons, lines
from game.level.proving_ground.signs import gantry, lanes
from game.level.proving_ground.site import Plot, Rectangle
from models.grids import grid_triangles
from models.mesh import Paint
from models.scenery.palette import ORANGE, RED, TEAL, YELLOW
from models.scenery.structures import container
from physics.core.units import GRAVITY
from physics.visuals.arrays import smooth_ramp

SLOPE_ANGLES = (5, 10, 15, 20, 25, 30, 35)  # degrees
SLOPE_LENGTH = 9.0  # m at the marked angle, enough to park a truck on
SLOPE_COLORS = ("#19b3a6", "#4fbf6b", "#a5cc45", "#ffc933", "#ff9d2b", "#f5702e", "#e2453c")

JUMPS = ((12, 0.8, 3.0), (14, 1.6, 11.0), (16, 3.0, 24.0))  # lip angle, height and table length
JUMP_RUN_UP = 90.0  # m
LANDING_ANGLE = 8.0  # degrees

HILL_CELLS, HILL_CELL = 42, 2.0  # along a side, and m along each
HILL_HEIGHT = 5.0  # m

TRENCH_WIDTH, TRENCH_DEPTH = 2.0, 1.6  # m
WALL_HEIGHT = 0.8  # m


def build_slopes(plot: Plot) -> None:
    plot.start("Slopes", y=-20)
    plot.pave(Rectangle(-34, -24, 34, 88), ASPHALT)
    plots = lanes(plot.at(0, 6), "SLOPES", [f"{angle}°" for angle in SLOPE_ANGLES], 9, TEAL)
    for lane, angle, color in zip(plots, SLOPE_ANGLES, SLOPE_COLORS, strict=True):
        forms.slope(lane.at(0, 6), angle, SLOPE_LENGTH, 7, Paint(color))


def build_jumps(plot: Plot) -> None:
    """Table tops, so that too little speed still lands. Each is labeled with enough to clear it."""
    plot.start("Jumps")
    plot.score(Jumps(plot.zone(Rectangle(-22, -14, 22, 300))))
    plot.pave(Rectangle(-18, -14, 18, 274), ASPHALT)
    plot.paint(lines([-16.5, -5.5, 5.5, 16.5], 30, JUMP_RUN_UP))
    labels = [f"{_clearing_speed(angle, table)} KM/H" for angle, _, table in JUMPS]
    plots = lanes(plot.at(0, 30), "JUMPS", labels, 11, ORANGE)
    for lane, (angle, height, table), paint in zip(plots, JUMPS, (TEAL, ORANGE, RED), strict=True):
        lane.paint(chevrons(0, np.arange(6, 56, 12), 3, paint))
        jump, ramp = lane.at(0, JUMP_RUN_UP - 30), forms.kicker(angle, height)
        brow = ramp[-1, 0] + table
        toe = brow + height / math.tan(math.radians(LANDING_ANGLE))
        forms.block(jump, [*ramp, (brow, height), (toe, 0)], 8, paint)
        forms.paint_lip(jump, ramp, bars(0, -0.3, 8, 0.6, paint) + chevrons(0, -2.5, 2.2, paint))


def _clearing_speed(angle: float, table: float) -> int:
    """In km/h, from the range of a throw, v² sin 2θ / g, with a car's length to spare."""
    speed = math.sqrt(GRAVITY * (table + 4) / math.sin(math.radians(2 * angle)))
    return 5 * math.ceil(3.6 * speed / 5)


def build_hills(plot: Plot) -> None:
    half = HILL_CELLS * HILL_CELL / 2
    plot.start("Hills", y=-20)
    plot.pave(Rectangle(-12, -24, 12, 4), DIRT)
    field = Rectangle(-half, 4, half, 4 + 2 * half)
    plot.dig(field)
    plot.clear(field)
    gantry(plot.at(0, 2), "HILLS", 18, TEAL)
    across = np.linspace(-half, half, HILL_CELLS + 1)
    x, y = np.meshgrid(across, across)
    rolling = np.sin(0.19 * x + 1) * np.cos(0.17 * y) + 0.45 * np.sin(0.13 * y + 0.1 * x + 2)
    shore = smooth_ramp(half - np.abs([x, y]), 0, 20).prod(axis=0)
    middle, heights = plot.at(0, 4 + half), HILL_HEIGHT * shore * (0.5 + rolling / 2.9)
    _, mesh = forms.heightfield(middle, heights, HILL_CELL, DIRT)
    points = np.arange(heights.size).reshape(heights.shape)[::2, ::2]
    distant = replace(mesh, triangles=points.ravel()[grid_triangles(*points.shape)])
    middle.heightfield(forms.in_relief(mesh.flat(), 0.8), DIRT, forms.in_relief(distant, 0.8))


def build_trench(plot: Plot) -> None:
    plot.start("Tank trench", -6, -16)
    plot.pave(Rectangle(-18, -24, 18, 88), DIRT)
    labels = (f"{TRENCH_WIDTH:g} M TRENCH", f"{WALL_HEIGHT:g} M STEP")
    trench, wall = lanes(plot.at(0, 6), "TANKS", labels, 12, YELLOW)
    trench.pave(Rectangle(-5.5, 0, 5.5, 16), CONCRETE)
    forms.pit(trench.at(0, 6), 10, TRENCH_WIDTH, TRENCH_DEPTH, CONCRETE)
    profile = [(6, 0), (6, WALL_HEIGHT), (18, WALL_HEIGHT), (24, 0)]
    forms.block(wall, profile, 9, YELLOW)
    for y, paint in ((14, TEAL), (21, RED)):
        plot.fixture(container(paint).moved(15.5, y).both_sides())
