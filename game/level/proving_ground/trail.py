"""The off-road trail: its ground, rocks and trees, and the signs and markers that show the way."""

import numpy as np

from drivekit.level.trail import Trail
from game.level.proving_ground import trail_land
from game.level.proving_ground.grounds import DIRT, ROCK
from game.level.proving_ground.markings import checkers
from game.level.proving_ground.props import add_markers
from game.level.proving_ground.signs import gantry, signpost
from game.level.proving_ground.site import Plot, Rectangle
from game.level.proving_ground.trail_ground import lay_ground
from game.level.proving_ground.trail_land import CELL, LAND, Land
from models.grids import grid_heights
from models.mesh import Floats, Paint, rotations, unit
from models.primitives import lathe
from models.scenery.nature import broadleaf_plant, pine_plant, rock_plant, twisted
from models.scenery.palette import BLUE, ORANGE, RED, TEAL, YELLOW

SECTIONS = {
    "Bog": (trail_land.BOG, BLUE),
    "Dunes": (trail_land.DUNES, YELLOW),
    "Side slopes": (trail_land.SIDE_SLOPES, TEAL),
    "Axle twisters": (trail_land.TWISTERS, ORANGE),
    "Rock crawl": (trail_land.ROCK_CRAWL, RED),
    "Steep hill": (trail_land.STEEP_HILL, RED),
}
WIDTH = 10.0  # m between the markers
MARKER_SPACING, MARKER_LEEWAY = 12, 3  # points of the route
MARKER_FOOT = 0.2  # m to each side, over which the ground's slope is measured
MARKER_STEEPEST = 0.55  # the slope on which its foot still holds; a worse place has no marker
MARKER_CREASE = 0.03  # m of unevenness under the foot, which counts as much as a slope of 45°
SIGN_OFFSET, SIGN_LEAD = 7.0, 4  # m to the right of the line, and before its section
APRON = 37.0  # m of level dirt before the land
TREE_OFFSET, TREE_TRIES = 9.3, 400  # the least m from the line
ROCK_SPACING, ROCK_HEIGHTS = 2.0, (0.16, 0.48)  # m; the rocks grow from the first to the second


def build_trail(plot: Plot) -> None:
    line, random = trail_land.route(), np.random.default_rng(5)
    ahead = unit(np.gradient(line, axis=0))
    right = ahead[:, ::-1] * (1, -1)
    stations = [start - SIGN_LEAD for start, _ in SECTIONS.values()]
    signs = line[stations] + SIGN_OFFSET * right[stations]
    land = trail_land.shape_land(line, signs)

    plot.start("Off-road trail", line[0, 0], -12)
    plot.pave(Rectangle(LAND.left, -APRON, LAND.right, 0), DIRT)
    plot.dig(LAND)
    plot.clear(LAND)
    lay_ground(plot, land)
    _lay_rocks(plot, land, line, right, random)
    _plant(plot, land, signs, random)

    gantry(plot.at(line[0, 0], -1.5), "OFF-ROAD TRAIL", 16, ORANGE)
    gantry(plot.at(line[-1, 0], -1, 180), "FINISH", WIDTH + 2, TEAL)
    signpost(plot.at(line[0, 0] - 13, -3), "LOW RANGE - LOCKERS", 0.4, ORANGE)
    for x in line[[0, -1], 0]:
        plot.paint(checkers(-1.5, WIDTH).moved(x))
    for (name, (_, accent)), station, (x, y) in zip(SECTIONS.items(), stations, signs, strict=True):
        heading = np.degrees(np.arctan2(-ahead[station, 0], ahead[station, 1]))
        signpost(plot.at(x, y, heading - 15), name.upper(), 0.45, accent)
    for side, paint in ((-1, YELLOW), (1, RED)):
        _mark(plot, land, line + side * WIDTH / 2 * right, paint)

    points = np.array([plot.point(*point) for point in _on(land, line)])
    starts = {name: float(start) for name, (start, _) in SECTIONS.items()}
    plot.site.level.trail = Trail(points, WIDTH, starts)


def _mark(plot: Plot, land: Land, edge: Floats, paint: Paint) -> None:
    """Each marker takes the best of the points around its own: level, and with no crease."""
    corners = MARKER_FOOT * np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
    rises = np.column_stack([_read(land.heights, edge + corner) for corner in corners])
    rises -= _read(land.heights, edge)[:, None]
    slopes = rises @ np.linalg.pinv(corners).T
    creases = np.abs(rises - slopes @ corners.T).max(axis=1)
    faults = np.hypot(*slopes.T) + creases / MARKER_CREASE
    stations = np.arange(MARKER_SPACING // 2, len(edge) - MARKER_LEEWAY, MARKER_SPACING)
    around = stations[:, None] + np.arange(-MARKER_LEEWAY, MARKER_LEEWAY + 1)
    chosen = around[np.arange(len(around)), faults[around].argmin(axis=1)]
    chosen = chosen[faults[chosen] < MARKER_STEEPEST]
    normals = unit(np.column_stack([-slopes, np.ones(len(edge))]))
    add_markers(plot, _on(land, edge[chosen]), normals[chosen], paint)


def _on(land: Land, places: Floats) -> Floats:
    """(x, y) places with the ground's heights."""
    return np.column_stack([places, _read(land.heights, places)])


def _read(grid: Floats, places: Floats) -> Floats:
    return grid_heights(grid, *((places - LAND[:2]) / CELL).T)


def _lay_rocks(
    plot: Plot, land: Land, line: Floats, right: Floats, random: np.random.Generator
) -> None:
    """A bed of low boulders to drive over, between rows of large ones."""
    length = trail_land.ROCKS_LENGTH
    grid = np.mgrid[6:length:ROCK_SPACING, -3:3.1:ROCK_SPACING].reshape(2, -1)
    into, across = grid + random.uniform(-0.45, 0.45, grid.shape)
    stations = trail_land.ROCK_CRAWL + into
    places = np.column_stack([np.interp(stations, np.arange(len(line)), axis) for axis in line.T])
    places += across[:, None] * right[stations.astype(int)]
    count = len(places)
    heights = np.interp(into, (6, 0.6 * length), ROCK_HEIGHTS) * random.uniform(0.55, 1, count)
    sizes = np.column_stack([random.uniform(0.55, 1.2, (count, 2)), heights])
    boulder = twisted(lathe([(1.2, -0.8), (0.62, 0.7), (0, 1)], ROCK.paint, sides=5), 0.25)
    matrices = sizes[:, :, None] * rotations(random.uniform(0, 2 * np.pi, count), axis=2)
    bed = boulder.copies(matrices, _on(land, places)[:, None]).flat()
    bed.paints[:, :3] *= random.uniform(0.6, 1.2, count).repeat(3 * len(boulder.triangles))[:, None]
    rows = np.arange(6, length, 4, dtype=int) + trail_land.ROCK_CRAWL
    sides = [
        line[rows] + right[rows] * side * random.uniform(6.4, 8, (len(rows), 1)) for side in (-1, 1)
    ]
    plot.detail(bed, ROCK)
    plot.plant(rock_plant(), _on(land, np.vstack(sides)), random)


def _plant(plot: Plot, land: Land, signs: Floats, random: np.random.Generator) -> None:
    places = random.uniform(LAND[:2], LAND[2:], (TREE_TRIES, 2))
    is_free = _read(land.offsets, places) > TREE_OFFSET
    is_free &= _read(land.grounds.astype(float), places) == 0
    is_free &= np.linalg.norm(places[:, None] - signs, axis=2).min(axis=1) > 9
    plants = pine_plant(Paint("#2f8552")), broadleaf_plant(Paint("#5cab3f")), rock_plant()
    places = _on(land, places[is_free])
    kinds = random.choice(len(plants), len(places), p=(0.5, 0.25, 0.25))
    for kind, plant in enumerate(plants):
        plot.plant(plant.scaled(0.75), places[kinds == kind], random)
