"""Grids of heights, cut into triangles as Bullet cuts a heightfield."""

import numpy as np
from numpy.typing import NDArray

from models.mesh import Floats


def grid_heights(samples: Floats, x: Floats, y: Floats) -> Floats:
    """The heights of `grid_triangles` at places that are measured in cells from the first point."""
    row = np.clip(y.astype(int), 0, samples.shape[0] - 2)
    column = np.clip(x.astype(int), 0, samples.shape[1] - 2)
    east, north = x - column, y - row
    beyond = east + north - 1  # the diagonal; positive in the cell's second triangle
    corner = np.where(beyond > 0, samples[row + 1, column + 1], samples[row, column])
    heights: Floats = (
        np.abs(beyond) * corner
        + np.minimum(east, 1 - north) * samples[row, column + 1]
        + np.minimum(north, 1 - east) * samples[row + 1, column]
    )
    return heights


def grid_triangles(rows: int, columns: int) -> NDArray[np.int32]:
    """Upward triangles over points that run along +X within a row, and rows along +Y."""
    corner = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1]
    cell = np.array([0, 1, columns, 1, columns + 1, columns], np.int32)
    return (corner.reshape(-1, 1) + cell).reshape(-1, 3)
