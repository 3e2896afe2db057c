"""Shapes of road paint, flat on the ground."""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from models.mesh import Mesh, Paint
from models.primitives import lathe
from models.scenery.palette import BLACK, WHITE

LINE_WIDTH = 0.22  # m
LONGEST_PIECE = 40.0  # m; long lines come in pieces, since paint is drawn and culled by region

_UNIT_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]) / 2


def bars(
    x: ArrayLike, y: ArrayLike, width: ArrayLike, length: ArrayLike, paint: Paint = WHITE
) -> Mesh:
    """Rectangles centered on each x and y. All four measures broadcast against each other."""
    boxes = np.stack(np.broadcast_arrays(x, y, width, length), axis=-1).reshape(-1, 1, 4)
    corners = np.zeros((len(boxes), 6, 3))
    corners[..., :2] = boxes[..., :2] + _UNIT_SQUARE * boxes[..., 2:]
    return Mesh.from_triangles(corners, paint)


def lines(x: ArrayLike, near: float, far: float, paint: Paint = WHITE) -> Mesh:
    pieces = ceil((far - near) / LONGEST_PIECE)
    length = (far - near) / pieces
    return bars(
        np.reshape(x, (-1, 1)), near + (np.arange(pieces) + 0.5) * length, LINE_WIDTH, length, paint
    )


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
    half = np.array([(0, 0.4), (0.5, 0), (0.5, 0.4), (0, 0.4), (0.5, 0.4), (0, 0.8)]) * width
    corners = np.zeros((np.size(y), 6, 3))
    corners[..., :2] = half
    corners[..., 1] += np.reshape(y, (-1, 1))
    return Mesh.from_triangles(corners, paint).both_sides().moved(x)
