"""A loop and a wall ride, both plain triangle meshes."""

import math

import numpy as np

from game.level.proving_ground.grounds import ASPHALT, CONCRETE
from game.level.proving_ground.markings import chevrons, lines
from game.level.proving_ground.signs import lanes
from game.level.proving_ground.site import Plot, Rectangle
from models.mesh import Floats, Mesh, Paint, merge
from models.primitives import box, polygon, sheet
from models.scenery.palette import ORANGE, STEEL, TEAL, WHITE
from models.scenery.structures import post
from physics.core.units import GRAVITY

LANE_WIDTH = 22.0  # m
RUN_UP = 70.0  # m from the gantry

LOOP_RADIUS = 7.0  # m at the top, where it is tightest
LOOP_LENGTH = math.pi**2 * LOOP_RADIUS  # m, in which its curvature adds up to one turn
LOOP_WIDTH = 7.0  # m
LOOP_SKEW = 11.0  # degrees between the lane and the loop's plane, so that the exit clears the entry
LOOP_FACETS = 160
LOOP_MARGIN = 1.2  # the signed speed, over the least that keeps a coasting point on the track
DECK_DEPTH, RAIL_SIZE = 0.3, 0.35  # m

WALL_RADIUS = 26.0  # m, in plan
WALL_FILLET = 9.0  # m: the radius of the curve from the floor up to the vertical
WALL_HEIGHT = 13.0  # m
WALL_STRAIGHT = 20.0  # m before and after the half circle
WALL_FACETS, FILLET_FACETS = 72, 24


def build_stunts(plot: Plot) -> None:
    plot.start("Stunts", -LANE_WIDTH / 2, 6)
    plot.pave(Rectangle(-34, -8, 58, 152), ASPHALT)
    labels = (f"LOOP {_loop_speed()} KM/H", "WALL RIDE")
    loop, wall = lanes(plot.at(0, 24), "STUNTS", labels, LANE_WIDTH, ORANGE)
    for lane, paint in ((loop, ORANGE), (wall, TEAL)):
        lane.paint(chevrons(0, np.arange(8, RUN_UP - 4, 12), 3, paint))
    loop.paint(lines([-LOOP_WIDTH / 2, LOOP_WIDTH / 2], 0, RUN_UP))
    _loop(loop.at(0, RUN_UP, -LOOP_SKEW))
    _wall_ride(wall.at(WALL_RADIUS - WALL_FILLET - 1, RUN_UP + WALL_STRAIGHT))


def _loop_side() -> tuple[Floats, Floats]:
    """The (y, z) side view, and the slope at each point in radians.

    The curvature follows half a sine wave. A circle would load a car with 6 g at once.
    """
    fractions = np.linspace(0, 1, LOOP_FACETS + 1)
    slopes = math.pi * (1 - np.cos(math.pi * fractions))
    middles = (slopes[1:] + slopes[:-1]) / 2
    strides = np.column_stack([np.cos(middles), np.sin(middles)]) * LOOP_LENGTH / LOOP_FACETS
    return np.cumsum(np.vstack([[0, 0], strides]), axis=0), slopes


def _loop_speed() -> int:
    """In km/h. At the top, v² must exceed g r, and the climb has cost 2 g h."""
    height = _loop_side()[0][:, 1].max()
    return 5 * math.ceil(3.6 * LOOP_MARGIN * math.sqrt(GRAVITY * (LOOP_RADIUS + 2 * height)) / 5)


def _loop(plot: Plot) -> None:
    """Unrolled, the track is a straight strip, so a car that enters in line need not steer."""
    side, slopes = _loop_side()
    skew = math.radians(LOOP_SKEW)
    center = np.column_stack([np.linspace(0, -LOOP_LENGTH * math.tan(skew), len(side)), side])
    normals = np.column_stack([np.zeros_like(slopes), -np.sin(slopes), np.cos(slopes)])

    def swept(section: list[tuple[float, float]], paint: Paint) -> Mesh:
        across, up = np.array(section).T[:, :, None]
        return sheet(center[:, None] + across * (1, 0, 0) + up * normals[:, None], paint)

    half, line = LOOP_WIDTH / 2 / math.cos(skew), 0.15
    outer = half + RAIL_SIZE
    casing = [(half, 0), (half, RAIL_SIZE), (outer, RAIL_SIZE), (outer, -DECK_DEPTH)]
    deck = [
        swept([(-half, 0), (-line, 0)], CONCRETE.paint),
        swept([(-line, 0), (line, 0)], ORANGE),
        swept([(line, 0), (half, 0)], CONCRETE.paint),
    ]
    plot.solid(merge(deck), CONCRETE)
    plot.fixture(swept([*casing, *((-x, z) for x, z in reversed(casing))], ORANGE))
    for end, turn in ((0, 1), (-1, -1)):
        corners = [(x, 0, z) for x, z in (*casing[:3], (outer, 0))]
        plot.fixture(polygon(corners[::-turn], ORANGE).both_sides().moved(*center[end]))

    x, y, top = center[LOOP_FACETS // 2] + (0, 0, DECK_DEPTH)
    reach = abs(x) + outer + 1
    beam = box((2 * reach + 0.8, 0.8, 0.8), STEEL, (0, 0, top + 0.4))
    plot.fixture((post(reach, 0, top, 0.8, WHITE).both_sides() + beam).moved(x, y))


def _wall_ride(plot: Plot) -> None:
    """A U-turn to the right around the plot's origin, whose floor curves up into a wall."""
    wall, ends = _wall(WALL_FACETS, FILLET_FACETS)
    distant, _ = _wall(WALL_FACETS // 3, FILLET_FACETS // 4)
    plot.solid(wall, CONCRETE, distant.smooth(20))
    plot.fixture(ends)


def _wall(wall_facets: int, fillet_facets: int) -> tuple[Mesh, Mesh]:
    """The wall ride, and the faces that close its ends."""
    angles = np.linspace(0, math.pi / 2, fillet_facets + 1)
    face = np.column_stack([np.sin(angles) - 1, 1 - np.cos(angles)]) * WALL_FILLET
    band = [(0, WALL_FILLET), (0, WALL_HEIGHT - 1)]
    back = [band[-1], (0, WALL_HEIGHT), (0.6, WALL_HEIGHT), (0.6, 0)]

    turns = np.pad(np.linspace(0, math.pi, wall_facets + 1), 1, "edge")
    outward = np.column_stack([-np.cos(turns), np.sin(turns), np.zeros_like(turns)])
    path = WALL_RADIUS * outward
    path[[0, -1], 1] = -WALL_STRAIGHT

    def swept(section: Floats) -> Floats:
        out, up = section.T[:, :, None]
        return np.asarray(path[:, None] + out * outward[:, None] + up * (0, 0, 1))

    bands = (face, CONCRETE.paint), (band, WHITE), (back, TEAL)
    wall = merge(sheet(swept(np.array(own))[:, ::-1], paint) for own, paint in bands)
    ends = swept(np.vstack([face, back[1:]]))
    return wall, polygon(ends[0], TEAL) + polygon(ends[-1, ::-1], TEAL)
