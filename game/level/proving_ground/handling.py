"""The level areas: skidpad, slalom, drag strip, surface lanes and trailer bay."""

import numpy as np
from panda3d.core import NodePath

from game.level.courses import DragStrip, Skidpad, Slalom, TrailerBays
from game.level.proving_ground.grounds import ASPHALT, BY_SURFACE, CONCRETE, ICE
from game.level.proving_ground.markings import bars, checkers, chevrons, circle, dashes, lines
from game.level.proving_ground.props import add_cones, add_fence, add_standing
from game.level.proving_ground.signs import gantry, lanes, signpost
from game.level.proving_ground.site import Plot, Rectangle
from models.mesh import Paint, merge
from models.primitives import box
from models.scenery import structures
from models.scenery.lettering import lettering
from models.scenery.palette import BLUE, ORANGE, RED, TEAL, WHITE, YELLOW
from physics.lab.maneuvers.straight import QUARTER_MILE

SKIDPAD_RADII = (15, 30, 45)  # m
CONE_SPACING = 18.0  # m, as in the usual slalom test
TREE_MASS = 80.0  # kg
BAY_WIDTH, BAY_DEPTH = 5.0, 18.0  # m

SURFACE_LANE_WIDTH = 7.0  # m


def build_skidpad(plot: Plot) -> None:
    plot.start("Skidpad", x=SKIDPAD_RADII[1], y=-4)
    plot.pave(Rectangle(-52, -52, 52, 58), ASPHALT)
    plot.score(Skidpad(plot.zone(Rectangle(-54, -54, 54, 60))))
    plot.pave(Rectangle(52, -6, 64, 6), ASPHALT)
    for radius, paint in zip(SKIDPAD_RADII, (TEAL, YELLOW, WHITE), strict=True):
        plot.paint(circle(radius, paint))
        plot.write(lettering(f"R {radius} M", 1.1, paint), radius + 3.2, 3)
    plot.paint(circle(1.5, RED, width=3) + circle(4.5, WHITE, width=1))
    signpost(plot.at(55, 30), "SKIDPAD", 1.6, TEAL)
    add_fence(plot.at(53.5, -32), 6, TEAL)


def build_slalom(plot: Plot) -> None:
    plot.start("Slalom")
    plot.pave(Rectangle(-11, -14, 11, 274), ASPHALT)
    gantry(plot.at(0, 20), "SLALOM", 23, ORANGE)
    places = 40 + CONE_SPACING * np.arange(10)
    cones = add_cones(plot, [(0, y) for y in places])
    plot.score(Slalom(plot.zone(Rectangle(-14, -14, 14, 274)), 20, places[-1] + 20, cones))
    plot.paint(bars(0, 20, 20, 0.5))
    plot.paint(lines([-10, 10], 0, 260) + bars(0, places, 0.9, 0.9) + checkers(places[-1] + 20, 19))
    plot.paint(chevrons(-3, places[::2], 1.6, YELLOW) + chevrons(3, places[1::2], 1.6, YELLOW))


def build_drag_strip(plot: Plot) -> None:
    line = 6.0
    plot.start("Drag strip", x=4.5)
    plot.pave(Rectangle(-10, -20, 10, 586), ASPHALT)
    plot.pave(Rectangle(-9, -8, 9, 40), CONCRETE)
    plot.paint(lines([-9, 9], 0, 580) + dashes(0, 20, 570, YELLOW) + bars(0, line, 18, 0.5, RED))
    plot.paint(checkers(line + QUARTER_MILE, 18))
    plot.score(
        DragStrip(plot.zone(Rectangle(-12, -20, 12, 600)), line, _add_tree(plot.at(0, line + 6)))
    )
    gantry(plot.at(0, 28), "DRAG STRIP", 22, RED)
    gantry(plot.at(0, line + QUARTER_MILE), "1/4 MILE", 22, RED)
    for meters in (100, 200, 300):
        signpost(plot.at(14, line + meters), f"{meters} M", 0.9, RED)
    walls = [structures.barrier(7.8, paint) for paint in (RED, WHITE)]
    plot.fixture(merge(walls[n % 2].moved(10.5, 36 + 8 * n) for n in range(12)).both_sides())


def _add_tree(plot: Plot) -> list[NodePath]:
    """Returns its rows of lit lamps, which start stashed."""
    tree, rows = add_standing(plot, "tree", structures.starting_tree(), TREE_MASS), []
    for row, color in enumerate(structures.TREE_COLORS):
        lamps = structures.tree_lamps(row, Paint(color, glow=0.5), swell=0.02)
        rows.append(lamps.moved(z=-tree.home.get_pos().z).attach_to(tree.drawn))
        rows[-1].stash()
    return rows


def build_surfaces(plot: Plot) -> None:
    plot.start("Surfaces", x=-SURFACE_LANE_WIDTH, y=-20)
    plot.pave(Rectangle(-42, -24, 42, 88), ASPHALT)
    labels = [
        *(name.removesuffix("_asphalt").replace("_", " ").upper() for name in BY_SURFACE),
        "HALF ICE",
    ]
    *plots, split = lanes(plot.at(0, 8), "SURFACES", labels, SURFACE_LANE_WIDTH, BLUE)
    half = SURFACE_LANE_WIDTH / 2
    for lane, ground in zip(plots, BY_SURFACE.values(), strict=True):
        lane.pave(Rectangle(-half, 0, half, 76), ground)
    split.pave(Rectangle(0, 0, half, 76), ICE)
    split.paint(dashes(0, 0, 74, YELLOW))


def build_trailer_bay(plot: Plot) -> None:
    """A wide apron to swing a rig on, and three bays to back it into."""
    plot.start("Trailer bay", y=-4)
    plot.pave(Rectangle(-32, -24, 34, 88), ASPHALT)
    line, dock, middles = 2.0, 52.0, (-BAY_WIDTH, 0.0, BAY_WIDTH)
    plot.score(TrailerBays(plot.zone(Rectangle(-34, -26, 36, 60)), line, dock, middles, BAY_WIDTH))
    plot.paint(bars(0, line, 60, 0.5, BLUE))
    plot.pave(Rectangle(-12, dock - BAY_DEPTH, 12, dock), CONCRETE)
    plot.paint(lines(BAY_WIDTH * np.arange(-1.5, 2), dock - BAY_DEPTH, dock, YELLOW))
    plot.at(0, dock).fixture(structures.garages(3, BLUE).scaled(BAY_WIDTH / 7, 1, 1.2))
    plot.paint(dashes(0, 4, dock - BAY_DEPTH - 2, YELLOW) + circle(14).moved(y=8))
    for bay in (-1, 0, 1):
        plot.write(lettering(str(bay + 2), 2.2, BLUE), bay * BAY_WIDTH, dock - BAY_DEPTH + 4)
        plot.fixture(box((3, 0.4, 0.4), YELLOW, (bay * BAY_WIDTH, dock - 0.3, 1.1)))
    for y, paint in ((dock - 3.2, ORANGE), (dock - 9.6, TEAL)):
        plot.fixture(structures.container(paint).moved(9.6, y).both_sides())
    add_cones(plot, [(x * BAY_WIDTH, dock - BAY_DEPTH) for x in (-0.5, 0.5)])
    signpost(plot.at(-21, dock - 8), "TRAILER BAY", 1.3, BLUE)
