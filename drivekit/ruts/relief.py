"""Shapes a grid of rut depths into rounded grooves with raised edges, and meshes them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.grids import grid_triangles
from models.mesh import Flags, Floats, Integers, renumber, unit

MARGIN = 4  # cells around a patch that bear on its shape
BERM_GAIN = 5.0  # makes an edge's crest half as high as the rut is deep
DEEPEST_BERM = 0.22  # m; a deeper rut heaps no more
CLODS = 0.35  # the share by which an edge's height varies
LIFT = 0.006  # m by which the relief stands over the ground, so that it shows
TOE = 0.025  # m under the ground at its rim, so that the two meet along a smooth line
LID_LIFT = 0.02  # m; a rut's heights of the ground may be this far off
RELIEF = 1.8  # by which slopes are overstated to the light, as a high sun flattens them
CREST_LIGHT = 5.0  # 1/m; heaped soil is drier
SKIRT = 0.3  # m that a patch's border hangs down, to close the gap to a coarser neighbor
DARKEST = 0.22  # the shade of a deep rut's floor
DARK_DEPTH = 0.035  # m at which a floor is halfway to that shade


class Relief(NamedTuple):
    """The mesh of some ruts, and that of their lids."""

    cells: Integers  # each vertex's index into the flattened grid
    points: Floats
    normals: Floats
    shades: Floats  # factors on the soil's color
    depths: Floats  # m under the untouched ground
    triangles: Integers
    lid_points: Floats  # a cover for the groove, at the height of the untouched ground
    lid_triangles: Integers


def shape_relief(
    depths: NDArray[np.float32],
    heights: NDArray[np.float32],
    first_cell: Integers,
    cell_size: float,
    stride: int,
) -> Relief | None:
    """The relief of a square of cells less its `MARGIN`, with a vertex for every `stride` cells.

    `first_cell` is the column and row of [0, 0] among all cells. Heights are NaN where unknown.
    """
    cell = np.arange(len(depths))
    x, y = np.meshgrid(first_cell[0] + cell, first_cell[1] + cell)
    narrow, wide = _blur(len(depths), 1), _blur(len(depths), 3)
    groove, cover = narrow @ depths @ narrow.T, narrow @ (depths > 0) @ narrow.T
    heap = wide @ np.minimum(depths, DEEPEST_BERM) @ wide.T
    clods = _noise(x, y)
    offset = BERM_GAIN * heap * (1 - cover) ** 4 * (1 + CLODS * clods) - groove * (1 + 0.08 * clods)
    nearness = np.minimum(wide @ (depths > 0) @ wide.T / 0.08, 1)
    offset += (LIFT + TOE) * nearness - TOE
    ground = _extended(heights)
    north, east = np.gradient(ground + RELIEF * (offset + TOE * (1 - nearness)), cell_size)

    # The outermost vertices come twice, and the second of each hangs down.
    inner = np.arange(MARGIN, len(depths) - MARGIN, stride)
    places = np.pad(inner, 1, mode="edge")
    cells = (places[:, None] * len(depths) + places).ravel()
    drop = np.pad(np.zeros((len(inner),) * 2), 1, constant_values=SKIRT).ravel()
    triangles = _triangles(len(places))
    is_known, is_near = np.isfinite(ground).ravel()[cells], nearness.ravel()[cells] > 0.5
    triangles = triangles[_corner_count(is_near, triangles) > 0]
    triangles = triangles[_corner_count(is_known, triangles) == 3]
    if not len(triangles):
        return None
    used, triangles = renumber(triangles, len(cells))
    drop, cells = drop[used], cells[used]
    x, y, ground, offset, groove, heap, north, east = (
        grid.ravel()[cells] for grid in (x, y, ground, offset, groove, heap, north, east)
    )
    points = np.column_stack([(x + 0.5) * cell_size, (y + 0.5) * cell_size, ground + offset - drop])
    normals = unit(np.nan_to_num(np.column_stack([-east, -north, np.ones(len(cells))])))
    shades = 1 - (1 - DARKEST) * groove / (groove + DARK_DEPTH)
    shades += CREST_LIGHT * np.clip(offset, 0, 0.08)

    is_open = groove > 0
    lid = triangles[
        (_corner_count(is_open, triangles) > 0) & (_corner_count(drop > 0, triangles) == 0)
    ]
    lid_points = points.copy()
    # It stays under the raised edges, or a ray could pass through it and miss the groove.
    lift = np.where(is_open, np.maximum(offset, LIFT + heap), offset)
    lid_points[:, 2] = ground + np.minimum(lift, LID_LIFT)
    sunk = np.maximum(-offset, 0.0)
    return Relief(cells, points, normals, shades, sunk, triangles, lid_points, lid)


@cache
def _triangles(side: int) -> Integers:
    return grid_triangles(side, side)


def _corner_count(flags: Flags, triangles: Integers) -> Integers:
    first, second, third = flags.view(np.uint8)[triangles.T]
    count: Integers = first + second + third
    return count


@cache
def _blur(side: int, radius: int) -> Floats:
    """The matrix of a binomial filter along one axis."""
    once = np.eye(side) / 2 + (np.eye(side, k=1) + np.eye(side, k=-1)) / 4
    return np.linalg.matrix_power(once, radius)


def _noise(x: Integers, y: Integers) -> Floats:
    """From -1 to 1, and always the same for a cell."""
    mixed = (x * 374761393 + y * 668265263) & 0xFFFFFFFF
    mixed = ((mixed ^ (mixed >> 13)) * 1274126177) >> 16
    return np.asarray((mixed & 0xFF) / 127.5 - 1)


def _extended(heights: NDArray[np.float32]) -> Floats:
    """Carries the ground's slope on for two cells beyond where it is known."""
    ground = heights.astype(np.float64)
    for view in (ground, ground[::-1], ground.T, ground.T[::-1]) * 2:
        np.copyto(view[2:], 2 * view[1:-1] - view[:-2], where=np.isnan(view[2:]))
    return ground
