"""Lofts the right half of a rounded body from its side profile and its cross section."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.mesh import Floats, Mesh, Paint, unit
from models.primitives import grid_corners, loft
from models.vehicles.paints import GLASS, SHADOW

Line = Sequence[tuple[float, float]]  # (y, z) points from the rear forward

ACROSS, AROUND = 4, 4  # cells over half of an end, and round a corner
CREASE = 42.0  # degrees


class Level(NamedTuple):
    """One outline around the body, set in from the body's full size by so many meters."""

    height: float  # 0 on the bottom line, 1 on the top line
    side: float = 0.0
    front: float = 0.0
    rear: float = 0.0
    paint: Paint | None = None  # up to the next level. Glass leaves the corners as pillars


class End(NamedTuple):
    """The front or the rear, seen from above."""

    y: float
    corner: float  # its radius
    bow: float = 0.0  # how far the corners lie behind the middle
    taper: float = 0.0  # the fraction of the width that is lost toward it


def shell(
    paint: Paint,
    half_width: float,
    rear: End,
    front: End,
    bottom: Line,
    top: Line,
    levels: Sequence[Level],
    crown: float = 0.0,
    stations: int = 12,
) -> Mesh:
    """`crown` is how much lower the top is at the sides. `stations` are cells along the side."""
    bottom_line, top_line = _rounded(bottom), _rounded(top)

    def placed(plan: Floats, height: Floats | float) -> Floats:
        x, y = plan[..., 0], plan[..., 1]
        along = (2 * y - front.y - rear.y) / (front.y - rear.y)
        ahead, behind, outward = along.clip(0), (-along).clip(0), (x / half_width) ** 2
        y = y + outward * (rear.bow * behind - front.bow * ahead)
        low, high = np.interp(y, *bottom_line), np.interp(y, *top_line) - crown * outward
        narrowed = x * (1 - front.taper * ahead**3 - rear.taper * behind**3)
        return np.stack([narrowed, y, low + (high - low) * height], axis=-1)

    plans = np.array([_outline(half_width, rear, front, level, stations) for level in levels])
    heights = np.array([level.height for level in levels])[:, None]
    skin = placed(plans, heights)
    inward = np.column_stack([np.linspace(1, 0, ACROSS + 1), np.ones(ACROSS + 1)])[:, None]
    roof = placed(plans[-1, ACROSS:-ACROSS] * inward, levels[-1].height)
    floor = placed(plans[0, ACROSS:-ACROSS] * inward[::-ACROSS], levels[0].height)

    # The rear window wraps halfway round its corner.
    spans = [ACROSS + AROUND // 2, AROUND // 2, stations, AROUND, ACROSS]
    is_corner = np.repeat([False, True, False, True, False], spans)
    cells = [np.tile(SHADOW.row(), (floor.shape[1] - 1, 1))]
    for level in levels[:-1]:
        is_pillar = is_corner & (level.paint is GLASS)
        cells.append(np.where(is_pillar[:, None], paint.row(), (level.paint or paint).row()))
    cells.append(np.tile((levels[-1].paint or paint).row(), (ACROSS * (roof.shape[1] - 1), 1)))
    corners = np.concatenate([grid_corners(grid) for grid in (floor, skin, roof)])
    half = Mesh.from_triangles(corners, np.repeat(np.concatenate(cells), 6, axis=0)).smooth(CREASE)
    # Where the halves meet, their normals must agree.
    normals = half.normals.copy()
    normals[half.vertices[:, 0] < 1e-9, 0] = 0.0
    return replace(half, normals=unit(normals))


def _outline(half_width: float, rear: End, front: End, level: Level, stations: int) -> Floats:
    """(x, y) points from the middle of the rear, round the right side, to that of the front."""
    x, back, nose = half_width - level.side, rear.y + level.rear, front.y - level.front
    turn = np.linspace(0, np.pi / 2, AROUND + 1)

    def quarter(y: float, radius: float, sign: float) -> Floats:
        flat = np.linspace((0, y), (x - radius, y), ACROSS, endpoint=False)
        arc = np.column_stack([np.sin(turn) - 1, sign * (np.cos(turn) - 1)]) * radius + (x, y)
        return np.vstack([flat, arc])

    first, last = quarter(back, rear.corner, -1), quarter(nose, front.corner, 1)[::-1]
    return np.vstack([first, np.linspace(first[-1], last[0], stations + 1)[1:-1], last])


def _rounded(line: Line) -> Floats:
    """Chaikin's corner cutting, as rows of y and z."""
    points = np.array(line, dtype=np.float64)
    for _ in range(2):
        step = np.diff(points, axis=0) / 4
        inner = np.stack([points[:-1] + step, points[1:] - step], axis=1).reshape(-1, 2)
        points = np.vstack([points[:1], inner, points[-1:]])
    return points.T


def pod(
    sections: Sequence[tuple[float, float, float, float]], paint: Paint, squareness: float = 0.7
) -> Mesh:
    """A whole, smooth solid through sections of (y, lowest z, highest z, half width).

    They are ellipses at a `squareness` of 1, and rectangles toward 0.
    """
    y, low, high, half_width = np.array(sections).T[:, :, None]
    turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    across, up = (
        np.sign(c) * np.abs(c.round(9)) ** squareness for c in (np.cos(turn), np.sin(turn))
    )
    z = (high + low) / 2 + (high - low) / 2 * up
    rings = np.stack(np.broadcast_arrays(half_width * across, y, z), axis=-1)
    return loft(rings, paint).smooth(50)
