"""Curves that users draw as points joined by straight lines."""

from typing import Any

import numpy as np

from physics.core.kernel import kernel

MAX_POINTS = 16
CURVE_DTYPE = np.dtype([("count", np.int64), ("points", np.float64, (MAX_POINTS, 2))])


@kernel
def sample(curve: Any, x: float) -> float:
    """The height of a stored curve at `x`. It is level beyond its ends."""
    points = curve.points
    index = 1
    while index < curve.count - 1 and x > points[index, 0]:
        index += 1
    start, run = points[index - 1, 0], points[index, 0] - points[index - 1, 0]
    slope = (points[index, 1] - points[index - 1, 1]) / run
    height: float = points[index - 1, 1] + slope * min(max(x - start, 0.0), run)
    return height
