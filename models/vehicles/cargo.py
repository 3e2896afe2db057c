"""An open bed with drop sides, and its load of crates and drums."""

import numpy as np

from models.mesh import Floats, Mesh, Paint, merge
from models.primitives import box, lathe
from models.vehicles import paints
from models.vehicles.dimensions import Box

SIDE_HEIGHT = 0.6  # of the room over the floor; the load takes the rest
DRUM = Paint("#2f66b0", gloss=0.5)
BATTEN = Paint("#96703f")


def load_bed(room: Box, paint: Paint) -> Mesh:
    """A whole bed that fills `room`."""
    width, length, height = room.size
    wall, side = 0.025 * width, SIDE_HEIGHT * height
    dark = paints.shaded(paint, 0.75)
    half = [box((wall, length - wall, side), paint, (width / 2 - wall, 0, side / 2))]
    half.append(box((1.5 * wall, length, wall), dark, (width / 2 - 0.75 * wall, 0, side)))
    half.append(
        box((1.5 * wall, length, wall), paints.CHASSIS, (width / 2 - 0.75 * wall, 0, wall / 2))
    )
    posts = max(2, round(2.2 * length / width))
    for y in np.linspace(-1, 1, posts + 1) * (length / 2 - wall):
        half.append(
            box((1.4 * wall, 1.9 * wall, side), dark, (width / 2 - 0.72 * wall, y, side / 2))
        )
    parts = [merge(half).both_sides()]
    parts.append(box((width - 2 * wall, length - 2 * wall, wall), BATTEN, (0, 0, 0.6 * wall)))
    for y, rise in ((wall - length / 2, side), (length / 2 - wall, height - wall)):
        parts.append(box((width - 2 * wall, wall, rise), paint, (0, y, rise / 2)))
        parts.append(box((width - 2 * wall, 1.6 * wall, wall), dark, (0, y, rise)))
    parts.append(_load(width - 5 * wall, length - 6 * wall, height - wall).moved(z=wall))
    return merge(parts).moved(room.center.x, room.center.y, room.low.z)


def _load(width: float, length: float, height: float) -> Mesh:
    rows = int(np.clip(round(2 * length / width), 1, 8))
    cell = np.array([width / 2, length / rows, height])
    drum = _drum(min(cell[0], cell[1]) * 0.22, 0.96 * height)
    drums = merge(drum.moved(*(cell * (x, y, 0))) for x in (-0.24, 0.24) for y in (-0.24, 0.24))
    kinds = [_crate(cell * (0.9, 0.88, 1.0)), drums, _crate(cell * (0.8, 0.75, 0.8)).turned(7)]
    return merge(
        kinds[(2 * row + column) % 3].moved(
            cell[0] * (column - 0.5), length / 2 - cell[1] * (row + 0.5)
        )
        for row in range(rows)
        for column in range(2)
        if (row, column) != (rows - 1, 0)
    )


def _crate(size: Floats) -> Mesh:
    middle = size * (0, 0, 0.5)
    battens = [box(size * (1, 0.1, 1), BATTEN, middle + size * (0, y, 0)) for y in (-0.36, 0.36)]
    return merge([box(size * (0.96, 1, 0.96), paints.TIMBER, middle), *battens])


def _drum(radius: float, height: float) -> Mesh:
    profile = np.array([(1, 0), (1, 1), (0.88, 1), (0.88, 0.96), (0, 0.96)]) * (radius, height)
    return lathe(profile, DRUM, sides=10).smooth()
