"""Filters over a grid of heights or pixels, with square windows. Its edge cells go on beyond it."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Grid = NDArray[Any]
_BLUR_REACH = 4.0  # standard deviations


def _filtered(grid: Grid, before: int, after: int, combine: Callable[[list[Grid]], Grid]) -> Grid:
    """`combine` takes the grid at each shift, from `before` cells back to `after` cells on."""
    for _ in range(2):
        padded = np.pad(grid, [(before, after), *[(0, 0)] * (grid.ndim - 1)], "edge")
        shifted = [padded[shift:][: len(grid)] for shift in range(before + after + 1)]
        grid = combine(shifted).swapaxes(0, 1)
    return grid


def eroded(grid: Grid, size: int) -> Grid:
    return _filtered(grid, size // 2, (size - 1) // 2, partial(reduce, np.minimum))


def dilated(grid: Grid, size: int) -> Grid:
    return _filtered(grid, (size - 1) // 2, size // 2, partial(reduce, np.maximum))


def without_peaks(grid: Grid, size: int) -> Grid:
    """The morphological opening, which cuts off what is narrower than `size` cells."""
    return dilated(eroded(grid, size), size)


def blurred(grid: Grid, deviation: float) -> Grid:
    """A Gaussian blur, whose standard deviation is in cells."""
    reach = round(_BLUR_REACH * deviation)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    shares = (weights / weights.sum()).tolist()

    def mean(shifted: list[Grid]) -> Grid:
        return np.asarray(sum(share * own for share, own in zip(shares, shifted, strict=True)))

    return _filtered(grid, reach, reach, mean)


def filled(grid: Grid, is_known: Grid) -> Grid:
    """Gives each other cell the value of the known one that is the fewest steps away."""
    values, is_open = np.pad(grid, 1), np.pad(~is_known, 1)
    frontier = np.flatnonzero(np.pad(is_known, 1) & dilated(is_open, 3))
    while len(frontier):
        reached = []
        for step in (-1, 1, -values.shape[1], values.shape[1]):
            sources = frontier[is_open.flat[frontier + step]]
            values.flat[sources + step], is_open.flat[sources + step] = values.flat[sources], False
            reached.append(sources + step)
        frontier = np.concatenate(reached)
    return values[1:-1, 1:-1]
