"""Shapes of road paint, flat on the ground."""

import numpy as np
from numpy.typing import ArrayLike

from models.mesh import Mesh, Paint
from models.primitives import lathe
from models.scenery.palette import BLACK, WHITE

LINE_WIDTH = 0.22  # m

_UNIT_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]) / 2


def bars(x: ArrayLike, y: ArrayLike, width: float, length: float, paint: Paint = WHITE) -> Mesh:
    """A rectangle centered on each x and y, which broadcast against each other."""
    centers = np.stack(np.broadcast_arrays(x, y), axis=-1).reshape(-1, 1, 2)
    corners = np.zeros((len(centers), 6, 3))
    corners[..., :2] = centers + _UNIT_SQUARE * (width, length)
    return Mesh.from_triangles(corners, paint)


def lines(x: ArrayLike, near: float, far: float, paint: Paint = WHITE) -> Mesh:
    return bars(x, (near + far) / 2, LINE_WIDTH, far - near, paint)


def dashes(x: float, near: float, far: float, paint: Paint = WHITE) -> Mesh:
    return bars(x, np.arange(near + 1.5, far, 8.0), LINE_WIDTH, 3.0, paint)


def checkers(y: float, width: float) -> Mesh:
    """A start or finish line, three squares deep."""
    column, row = np.mgrid[: round(width), :3]
    x, along, dark = column + 0.5 - round(width) / 2, y + row - 1, (column + row) % 2 == 0
    return bars(x[dark], along[dark], 1, 1, BLACK) + bars(x[~dark], along[~dark], 1, 1)


def circle(radius: float, paint: Paint = WHITE, width: float = 0.35) -> Mesh:
    return lathe([(radius + width / 2, 0), (radius - width / 2, 0)], paint, sides=72)


def chevrons(x: float, y: ArrayLike, width: float, paint: Paint = WHITE) -> Mesh:
    """Arrowheads that point along +Y."""
    half = np.array([(0, 0.4), (0.5, 0), (0.5, 0.25), (0, 0.4), (0.5, 0.25), (0, 0.65)]) * width
    corners = np.zeros((np.size(y), 6, 3))
    corners[..., :2] = half
    corners[..., 1] += np.reshape(y, (-1, 1))
    return Mesh.from_triangles(corners, paint).both_sides().moved(x)
