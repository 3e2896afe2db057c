"""The circuit: one sheet across road, curbs and verges, and out to the edges of its plot."""

from itertools import pairwise

import numpy as np

from drivekit.level.circuit import Circuit
from game.level.proving_ground.grounds import ASPHALT, GRASS, SAND, Ground
from game.level.proving_ground.markings import LINE_WIDTH, bars, checkers
from game.level.proving_ground.signs import gantry, signpost
from game.level.proving_ground.site import Plot, Rectangle
from models.mesh import Flags, Floats, Mesh, Paint, unit
from models.primitives import grid_corners
from models.scenery import structures
from models.scenery.palette import BLUE, RED, TEAL, WHITE
from physics.visuals.arrays import smooth_ramp

BOUNDS = Rectangle(-220, 0, 220, 200)
HUB = np.array([0.0, 66.0])  # a point of the infield that sees the whole track
START = np.array([-40.0, 20.0])
# The lap runs counterclockwise around these corners: x, y, and the radius that rounds each.
CORNERS = np.array(
    [
        (185, 20, 62),
        (185, 144, 62),
        (70, 144, 60),
        (10, 108, 50),
        (-75, 170, 50),
        (-185, 170, 45),
        (-185, 20, 50),
    ],
    dtype=float,
)
STATIONS = 340  # cross sections in a lap, about 3 m apart
VERGE_STRIDE = 5  # stations to each vertex of the grass

WIDTH = 16.0  # m
CURB_WIDTH, CURB_HEIGHT = 1.4, 0.05  # m
VERGE_WIDTH = 9.0  # m
BANK_ANGLE = 12.0  # degrees; mild enough for a loaded semi to stop on
BANKED_FROM_X = 100.0  # the road is banked east of here
BANK_RUN_IN = 70.0  # m of road over which the bank builds up
ENTRANCE_WIDTH = 50.0  # m of the main straight that is open to the rest of the site


def build_circuit(plot: Plot) -> None:
    plot.dig(BOUNDS)
    line = _center_line()
    ahead = unit(np.roll(line, -1, axis=0) - np.roll(line, 1, axis=0))
    outward = ahead[:, ::-1] * (1, -1)
    turning = -(np.roll(ahead, -1, axis=0) * outward).sum(axis=1)  # positive to the left
    gradient = np.tan(np.radians(BANK_ANGLE)) * _bank_fraction(line)

    def rail(offset: float, lift: Floats | float = 0.0) -> Floats:
        """The points `offset` meters outside the center line. The inner edge stays at height 0."""
        height = gradient * max(offset + WIDTH / 2, 0) + lift
        return np.column_stack([line + offset * outward, height])

    curbed = np.abs(turning) > 1e-3
    edge, lip = WIDTH / 2, CURB_HEIGHT * (curbed & np.roll(curbed, 1))
    road = [rail(offset) for offset in np.linspace(-edge, edge, 3)]
    inner_curb, outer_curb = rail(-edge - CURB_WIDTH, lip), rail(edge + CURB_WIDTH, lip)
    coarse = np.rint(np.arange(STATIONS) / VERGE_STRIDE).astype(int) * VERGE_STRIDE % STATIONS
    reach = edge + CURB_WIDTH + VERGE_WIDTH
    infield, outfield = (rail(offset)[coarse] * (1, 1, 0) for offset in (-reach, reach))

    def lay(
        inner: Floats, outer: Floats, ground: Ground, where: Flags, paint: Paint | None = None
    ) -> None:
        plot.solid(_strip(inner, outer, paint or ground.paint, where), ground)

    everywhere, even = np.ones(STATIONS, dtype=bool), np.arange(STATIONS) % 2 == 0
    entrance = (np.abs(outfield[:, 0]) < ENTRANCE_WIDTH / 2) & (line[:, 1] < HUB[1])
    entrance &= np.roll(entrance, -1)
    run_off = (turning > 1e-3) & (line[:, 0] < 0)
    for inner, outer in pairwise(road):
        lay(inner, outer, ASPHALT, everywhere)
    for inner, outer in ((inner_curb, road[0]), (road[-1], outer_curb)):
        lay(inner, outer, ASPHALT, curbed & even, RED)
        lay(inner, outer, ASPHALT, curbed & ~even, WHITE)
        lay(inner, outer, ASPHALT, ~curbed)
    lay(np.tile([*HUB, 0], (STATIONS, 1)), infield, GRASS, everywhere)
    lay(infield, inner_curb, GRASS, everywhere)
    lay(outer_curb, outfield, SAND, run_off)
    lay(outer_curb, outfield, GRASS, ~run_off & ~entrance)
    lay(outer_curb, outfield, ASPHALT, entrance)
    border = _on_bounds(outfield)
    lay(outfield, border, GRASS, ~entrance)
    lay(outfield, border, ASPHALT, entrance)

    dashed = np.arange(STATIONS) % 3 == 0
    for offset, where in ((0.5 - edge, everywhere), (0, dashed), (edge - 0.5, everywhere)):
        sides = rail(offset - LINE_WIDTH / 2), rail(offset + LINE_WIDTH / 2)
        plot.paint(_strip(*sides, WHITE, where))
    plot.site.level.circuit = Circuit(rail(0) + np.array(plot.point(0, 0)), WIDTH)
    _furnish(plot)


def _furnish(plot: Plot) -> None:
    grid = plot.at(START[0], START[1], heading=-90)
    grid.start("Circuit", y=-14)
    grid.paint(checkers(0, WIDTH - 2))
    grid.paint(bars(-3.5, [-8, -24, -40], 3, 0.3) + bars(3.5, [-16, -32, -48], 3, 0.3))
    gantry(grid.at(0, 10), "CIRCUIT", WIDTH + 9, RED)
    signpost(grid.at(-16, 135), f"BANKED {BANK_ANGLE:g}°", 0.9, RED)
    plot.clear(Rectangle(-120, 0, 70, 56))
    for x, roof in ((-42, RED), (42, BLUE)):
        plot.at(x, 42).fixture(structures.grandstand(48, roof))
    plot.at(-100, 44).fixture(structures.garages(5, TEAL))


def _center_line() -> Floats:
    """Evenly spaced (x, y) stations along straights joined by arcs, from the start line."""
    corners = CORNERS[:, 0] + 1j * CORNERS[:, 1]
    arriving = corners - np.roll(corners, 1)
    arriving /= np.abs(arriving)
    turns = np.angle(np.roll(arriving, -1) / arriving)
    path = [np.array([complex(*START)])]
    for corner, direction, turn, radius in zip(
        corners, arriving, turns, CORNERS[:, 2], strict=True
    ):
        entry = corner - direction * radius * np.tan(abs(turn) / 2)
        spoke = -1j * direction * radius * np.sign(turn)
        path.append(entry + spoke * (np.exp(1j * np.linspace(0, turn, 200)) - 1))
    points = np.concatenate([*path, path[0]])
    distance = np.concatenate([[0], np.cumsum(np.abs(np.diff(points)))])
    stations = np.interp(np.linspace(0, distance[-1], STATIONS, endpoint=False), distance, points)
    return np.column_stack([stations.real, stations.imag])


def _bank_fraction(line: Floats) -> Floats:
    """From 0 on the level to 1 on the full bank, with no kink between."""
    banked = line[:, 0] > BANKED_FROM_X
    along = np.cumsum(banked) * np.linalg.norm(line[1] - line[0])
    return np.asarray(smooth_ramp(np.minimum(along, along[-1] - along), 0, BANK_RUN_IN))


def _on_bounds(points: Floats) -> Floats:
    """Where rays from the hub through the points leave the plot, with its corners among them."""
    rays = points[:, :2] - HUB
    walls = np.where(rays > 0, BOUNDS[2:], BOUNDS[:2]) - HUB
    exits = HUB + rays / (rays / walls).max(axis=1, keepdims=True)
    for corner in [(x, y) for x in BOUNDS[::2] for y in BOUNDS[1::2]]:
        distance = np.linalg.norm(exits - corner, axis=1)
        exits[distance == distance.min()] = corner
    return np.column_stack([exits, np.zeros(len(exits))])


def _strip(inner: Floats, outer: Floats, paint: Paint, where: Flags) -> Mesh:
    """The cells between two closed rails, from each station that `where` picks to the next."""
    rails = np.stack([inner, outer], axis=1)
    cells = grid_corners(np.concatenate([rails, rails[:1]])).reshape(STATIONS, 2, 3, 3)
    return Mesh.from_triangles(cells[where], paint)
