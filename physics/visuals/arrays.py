"""Arithmetic on many vectors at once, in forms that cost little on a few dozen rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.core.tolerances import TINY

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]

_NEXT, _PREVIOUS = np.array((1, 2, 0)), np.array((2, 0, 1))


def ramp(values: Floats, start: float, end: float) -> Floats:
    """0 up to `start`, rising to 1 at `end`."""
    risen: Floats = np.minimum(np.maximum((values - start) * (1 / (end - start)), 0.0), 1.0)
    return risen


def smooth_ramp(values: Floats, start: float, end: float) -> Floats:
    """The same with no corner at either end: a smoothstep."""
    share = ramp(values, start, end)
    return share * share * (3 - 2 * share)


def dots(a: Floats, b: Floats) -> Floats:
    products: Floats = np.vecdot(a, b)
    return products


def crosses(a: Floats, b: Floats) -> Floats:
    """Several times quicker than `np.cross`."""
    return a.take(_NEXT, -1) * b.take(_PREVIOUS, -1) - a.take(_PREVIOUS, -1) * b.take(_NEXT, -1)


def lengths(vectors: Floats) -> Floats:
    """As a column."""
    return np.sqrt(dots(vectors, vectors))[:, None]


def units(vectors: Floats) -> Floats:
    return vectors / (lengths(vectors) + TINY)
