"""The shape of the off-road trail: its route, and the heights and surfaces around it.

A feature is described by the distance along the route and the offset to its right, both in meters.
"""

from typing import NamedTuple

import numpy as np

from game.level.proving_ground.grounds import DIRT, GRASS, GRAVEL, MUD, SAND, SLICKROCK
from game.level.proving_ground.site import Rectangle
from models.mesh import Floats, Integers, unit
from physics.visuals.arrays import smooth_ramp

LAND = Rectangle(-45, 0, 45, 162)
CELL = 1.5  # m
GROUNDS = (GRASS, DIRT, MUD, SAND, GRAVEL, SLICKROCK)
LEGS = (33.0, 11.0, -11.0, -33.0)  # the x of each, which run up and down the land in turn
NEAR_TURN, FAR_TURN = 24.0, 140.0  # the y at which a leg ends
MEANDER, MEANDER_LENGTH = 2.6, 58.0  # m
TREAD = 3.4  # m of bare ground on each side of the line
BENCH, REACH = 4.0, 10.5  # m to each side that a feature is whole, and at which it has faded

BOG, DUNES, SIDE_SLOPES, TWISTERS, ROCK_CRAWL, STEEP_HILL = 22, 178, 334, 403, 484, 556
"""Where each section begins."""

BOG_POOLS = ((BOG + 8, BOG + 38), (BOG + 52, BOG + 108))
POOL_DEPTH = 0.35  # m under the banks
HUMMOCK_LENGTH, HUMMOCK_HEIGHT = 15.0, 0.7  # m, in the last pool
DUNES_LENGTH, DUNE_LENGTH, DUNE_HEIGHTS = 110.0, 22.0, (0.8, 2.0)  # m; the first and the last
SIDE_SLOPE_LENGTH, SIDE_SLOPE_ANGLE = 32.0, 17.0  # m and degrees, of each of two
TWISTERS_LENGTH, TWISTER_LENGTH, TWISTER_HEIGHT = 48.0, 6.0, 0.5  # m
TWISTERS_RISE = 3.2  # m; they lead over a hill, where a lifted wheel must be driven past
ROCKS_LENGTH, ROCKS_RISE = 58.0, 2.2  # m
HILL_HEIGHT, HILL_ANGLE, HILL_TOP = 6.5, 37.0, 6.0  # m, degrees, and m of level top
HILL_ROUNDING = 6.0  # m over which its foot and its crest bend


class Land(NamedTuple):
    """Each is a grid of points, in rows along +Y."""

    heights: Floats
    grounds: Integers  # indices into GROUNDS
    offsets: Floats  # m from the route


def route() -> Floats:
    """(x, y) points about 1 m apart. It starts and ends on the near edge of the land."""
    pieces, radius = [], (LEGS[0] - LEGS[1]) / 2
    angles = np.linspace(0, np.pi, 24)[1:-1]
    for number, x in enumerate(LEGS):
        is_outer, way = number in (0, len(LEGS) - 1), (-1) ** number
        y = np.arange(0 if is_outer else NEAR_TURN, FAR_TURN + 1)[::way]
        sway = _window(y, NEAR_TURN, FAR_TURN, 25) * np.sin(2 * np.pi * y / MEANDER_LENGTH)
        pieces.append(np.column_stack([x + MEANDER * sway, y]))
        turn = radius * np.column_stack([np.cos(angles) - 1, way * np.sin(angles)])
        pieces.append(turn + np.array([x, y[-1]]))
    path = np.vstack(pieces[:-1])
    distances = np.cumsum(np.hypot(*np.diff(path, axis=0, prepend=path[:1]).T))
    even = np.linspace(0, distances[-1], round(distances[-1]) + 1)
    return np.column_stack([np.interp(even, distances, column) for column in path.T])


def shape_land(line: Floats, level_places: Floats) -> Land:
    """The land around a route. It is at height 0 on its edges, and at each of `level_places`."""
    xs, ys = (np.arange(LAND[axis], LAND[axis + 2] + CELL / 2, CELL) for axis in (0, 1))
    x, y = np.meshgrid(xs, ys)
    along, across = _route_coordinates(line, np.stack([x, y], axis=-1))
    offsets = np.abs(across)
    ragged = np.sin(0.41 * x + 1.3 * np.sin(0.23 * y)) * np.sin(0.37 * y + 0.9 * np.sin(0.31 * x))
    knolls = 0.9 + 0.7 * np.sin(0.17 * x + 1) * np.sin(0.13 * y) + 0.3 * ragged
    heights = knolls * smooth_ramp(offsets, 5.0, 11.0)
    heights += _features(along, across) * smooth_ramp(-offsets, -REACH, -BENCH)
    heights *= _window(x, LAND.left, LAND.right, 5) * _window(y, LAND.near + 2, LAND.far, 5)
    for place in level_places:
        heights *= smooth_ramp(np.hypot(x - place[0], y - place[1]), 4.0, 8.0)

    grounds = np.zeros(x.shape, int)
    for ground, (start, end), width in (
        (DIRT, (-np.inf, np.inf), TREAD),
        *((MUD, pool, 6.0) for pool in BOG_POOLS),
        (SAND, (DUNES, DUNES + DUNES_LENGTH + 4), 8.5),
        (GRAVEL, (ROCK_CRAWL, ROCK_CRAWL + ROCKS_LENGTH + 4), 5.5),
        (SLICKROCK, (STEEP_HILL + 3, STEEP_HILL + 44), 6.5),
    ):
        inside = np.minimum(width - offsets, np.minimum(along - start, end - along))
        grounds[inside + 0.2 * width * ragged > 0] = GROUNDS.index(ground)
    return Land(heights, grounds, offsets)


def _route_coordinates(line: Floats, points: Floats) -> tuple[Floats, Floats]:
    nearest = ((line**2).sum(axis=1) - 2 * points @ line.T).argmin(axis=-1)
    ahead, arm = unit(np.gradient(line, axis=0))[nearest], points - line[nearest]
    across = arm[..., 0] * ahead[..., 1] - arm[..., 1] * ahead[..., 0]
    return nearest + (arm * ahead).sum(axis=-1), across


def _features(along: Floats, across: Floats) -> Floats:
    pools = sum(_window(along, start - 4, end + 4, 8) for start, end in BOG_POOLS)
    heights = -POOL_DEPTH * pools * smooth_ramp(-np.abs(across), -8.0, -4.0)

    start, end = BOG_POOLS[-1]
    hummocks = np.sin(np.pi * (along - start + 0.5 * across) / HUMMOCK_LENGTH) ** 2
    heights += HUMMOCK_HEIGHT * hummocks * _window(along, start + 4, end, 6)

    into = along - DUNES - 4
    crests = np.sin(np.pi * (into + 0.35 * across) / DUNE_LENGTH) ** 2
    heights += (
        _window(into, 0, DUNES_LENGTH, 6)
        * crests
        * np.interp(into, (0, DUNES_LENGTH), DUNE_HEIGHTS)
    )

    for number, side in enumerate((1, -1)):
        foot = SIDE_SLOPES + 3 + number * SIDE_SLOPE_LENGTH
        bank = np.tan(np.radians(SIDE_SLOPE_ANGLE)) * np.clip(side * across, -BENCH, BENCH)
        heights += bank * _window(along, foot, foot + SIDE_SLOPE_LENGTH, 12)

    # Mounds under the left and right wheels by turns, which lift a diagonal pair.
    into = along - TWISTERS - 3
    mounds = np.sin(2 * np.pi * into / TWISTER_LENGTH) * np.clip(across / 0.9, -1, 1)
    growth = np.interp(into, (0, TWISTERS_LENGTH), (0.4, 1.0))
    heights += TWISTER_HEIGHT * growth * mounds * _window(into, 0, TWISTERS_LENGTH, 4)

    heights += TWISTERS_RISE * _window(into, 6, TWISTERS_LENGTH + 14, 26)

    into = along - ROCK_CRAWL - 4
    heights += ROCKS_RISE * _window(into, 0, ROCKS_LENGTH, ROCKS_LENGTH / 2.2)

    run = HILL_HEIGHT / np.tan(np.radians(HILL_ANGLE))
    corners = STEEP_HILL + 9 + np.cumsum([0, run, HILL_TOP, 2 * run])
    spread = along[..., None] + np.linspace(-0.5, 0.5, 7) * HILL_ROUNDING
    hill = np.interp(spread, corners, (0, HILL_HEIGHT, HILL_HEIGHT, 0)).mean(axis=-1)
    return np.asarray(heights + hill)


def _window(values: Floats, start: float, end: float, fade: float) -> Floats:
    return smooth_ramp(values, start, start + fade) * smooth_ramp(-values, -end, fade - end)
