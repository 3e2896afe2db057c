"""A scanline rasterizer with a depth buffer, in NumPy, so that a preview needs no OpenGL."""

import numpy as np

from models.mesh import Floats, Integers, runs

_BATCH = 500_000  # pixels in the bounding boxes of the triangles that are drawn at once


def rasterize(corners: Floats, width: int, height: int) -> tuple[Integers, Floats]:
    """For each pixel, row by row, the triangle that is seen (or -1) and its barycentric weights.

    `corners` is (n, 3, 3), as x and y in pixels and a depth that grows toward the viewer. Pixel
    centers are at whole numbers.
    """
    seen, weights = np.full(width * height, -1), np.zeros((width * height, 3))
    depths = np.full(width * height, -np.inf)
    flat = corners[..., :2]
    lows = np.maximum(np.ceil(flat.min(axis=1)), 0)
    highs = np.minimum(np.floor(flat.max(axis=1)), (width - 1, height - 1))
    # Each weight is a x + b y + c: the edge function of the opposite edge, over twice the area.
    homogeneous = np.insert(flat, 2, 1.0, axis=2)
    planes = np.cross(np.roll(homogeneous, -1, axis=1), np.roll(homogeneous, -2, axis=1))
    areas = planes[..., 2].sum(axis=1)
    sizes = np.maximum(highs - lows + 1, 0).prod(axis=1)
    drawn = np.flatnonzero((sizes > 0) & (np.abs(areas) > 1e-6))
    planes[drawn] /= areas[drawn, None, None]
    for batch in np.split(drawn, np.flatnonzero(np.diff(np.cumsum(sizes[drawn]) // _BATCH)) + 1):
        of_row, y = _ranges(lows[batch, 1], highs[batch, 1])
        rows = batch[of_row]
        slopes, at_zero = planes[rows, :, 0], planes[rows, :, 1] * y[:, None] + planes[rows, :, 2]
        crossings = -(at_zero + 1e-9) / np.where(slopes == 0, 1, slopes)
        left = np.maximum(np.where(slopes > 0, crossings, -np.inf).max(axis=1), lows[rows, 0])
        right = np.minimum(np.where(slopes < 0, crossings, np.inf).min(axis=1), highs[rows, 0])
        row, x = _ranges(np.ceil(left), np.floor(right))
        own, index = rows[row], y[row] * width + x
        barycentric = slopes[row] * x[:, None] + at_zero[row]
        depth = np.einsum("ni,ni->n", barycentric, corners[own, :, 2])
        np.maximum.at(depths, index, depth)
        wins = depth == depths[index]
        seen[index[wins]], weights[index[wins]] = own[wins], barycentric[wins]
    return seen, weights


def _ranges(firsts: Floats, lasts: Floats) -> tuple[Integers, Integers]:
    """The `runs` from each first to its last, which are empty where those are crossed."""
    return runs(firsts.astype(int), np.maximum(lasts - firsts + 1, 0).astype(int))
