"""Convex outlines and height maps of point sets."""

import numpy as np

from models.convex import convex_polygon
from models.importing.filters import dilated, eroded
from models.mesh import Floats, Integers

_MAX_CELLS = 400  # along one side of a height map


def convex_outline(points: Floats, max_corners: int) -> Floats:
    """The counterclockwise convex hull of 2D points, simplified by Visvalingam's method."""
    outline = convex_polygon(points)
    while len(outline) > max_corners:
        before, after = (np.roll(outline, step, axis=0) - outline for step in (1, -1))
        lost_areas = np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0])
        outline = np.delete(outline, lost_areas.argmin(), axis=0)
    return outline


class HeightMap:
    """The highest of some points over each cell of a grid on the ground, or 0 where none is."""

    def __init__(self, points: Floats, cell: float) -> None:
        self.cell = max(cell, float(np.ptp(points[:, :2], axis=0).max()) / _MAX_CELLS)
        border = 8 * self.cell  # room for the filters that are run over it
        self._origin = points[:, :2].min(axis=0) - border
        self._shape = ((points[:, :2].max(axis=0) + border - self._origin) / self.cell).astype(int)
        self.heights = self.heights_of(points)

    def heights_of(self, points: Floats) -> Floats:
        """The heights of other points on the same grid."""
        heights = np.zeros(self._shape)
        np.maximum.at(heights, self.cells(points), points[:, 2])
        # A closing fills the cells of a surface that happened to get no point.
        return eroded(dilated(heights, 3), 3)

    def cells(self, points: Floats) -> tuple[Integers, Integers]:
        """The indices of the cell under each point, or else of the nearest one."""
        places = np.clip((points[:, :2] - self._origin) / self.cell, 0, self._shape - 1)
        x, y = places.astype(int).T
        return x, y
