"""The figures that gizmos are made of, each as weights on a few vectors.

A vertex is a weighted sum of its figure's vectors, so that one matrix product places a figure on
every wheel at once. Strokes are thin solids, since a core OpenGL profile has no wide lines, with
a line down the middle that keeps them in sight from afar.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from physics.visuals.arrays import Floats, Indices

RING_STEPS = 24
NO_TRIANGLES, NO_LINES = np.zeros((0, 3), int), np.zeros((0, 2), int)


@dataclass(frozen=True, eq=False)
class Figure:
    weights: Floats  # (vertices, vectors)
    triangles: Indices
    lines: Indices

    def __add__(self, other: "Figure") -> "Figure":
        count = len(self.weights)
        return Figure(
            np.vstack([self.weights, other.weights]),
            np.vstack([self.triangles, other.triangles + count]),
            np.vstack([self.lines, other.lines + count]),
        )


def _weights(*columns: Any) -> Floats:
    """The first vector is always the figure's origin, with a weight of 1."""
    return np.stack(np.broadcast_arrays(1.0, *columns), axis=-1).astype(np.float32)


def _line(*columns: Any) -> Figure:
    weights = _weights(*columns)
    return Figure(weights, NO_TRIANGLES, np.add.outer(np.arange(len(weights) - 1), (0, 1)))


def _sheet(*columns: Any) -> Figure:
    """The columns broadcast to a grid."""
    weights = _weights(*columns)
    rows, width, vectors = weights.shape
    cells = np.arange(rows * width).reshape(rows, width)[:-1, :-1]
    triangles = np.add.outer(cells, (0, 1, width, width, 1, width + 1)).reshape(-1, 3)
    return Figure(weights.reshape(-1, vectors), triangles, NO_LINES)


def _circle(steps: int, start: float = 0.0, end: float = 1.0) -> tuple[Floats, Floats]:
    angles = 2 * np.pi * np.linspace(start, end, steps + 1)
    return np.cos(angles), np.sin(angles)


def _lathe(sides: int, *profile: tuple[float, float]) -> Figure:
    """Vectors: origin, length, and two across. The profile is (length, radius) pairs."""
    (along, radius), (cosine, sine) = np.transpose(profile)[..., None], _circle(sides)
    return _sheet(along, radius * cosine, radius * sine)


def _segment() -> Figure:
    """A parabola stands for the shallow arc."""
    along = np.linspace(-1, 1, 9)
    return _sheet(along, np.outer((0, 1), 1 - along**2)) + _line((-1, 1), 0)


def _outline() -> Figure:
    cosine, sine = _circle(RING_STEPS)
    outward, sideways = (0.02 * part[:, None] for part in _circle(3))
    rims = [
        _sheet((1 + outward) * cosine, (1 + outward) * sine, side, sideways)
        + _line(cosine, sine, side, 0)
        for side in (-1, 1)
    ]
    bars = [_line(a, b, (-1, 1), 0) for a, b in zip(cosine[6::6], sine[6::6], strict=True)]
    return sum(bars, rims[0] + rims[1])


def _arrow() -> Figure:
    cosine, sine = _circle(6)
    head = np.array([[1.0], [1.0], [0.0]])
    flare = np.array([[0.0], [2.6], [0.0]])
    shaft = _sheet([[0], [1]], cosine[::2], sine[::2], [[0], [-1]])
    return shaft + _sheet(1, flare * cosine, flare * sine, -head) + _line((0, 1), 0, 0, 0)


def _swept_tire() -> Figure:
    cosine, sine = (np.append(a, -a) for a in _circle(RING_STEPS // 2, 0.0, 0.5))
    cosine, sine = np.append(cosine, 1), np.append(sine, 0)
    drop = np.append(np.repeat((0, 1), RING_STEPS // 2 + 1), 0)
    sides = _line(cosine, sine, -1, drop) + _line(cosine, sine, 1, drop)
    return sides + _sheet(cosine, sine, [[-1], [1]], drop)


ROD = _lathe(4, (0, 1), (1, 1)) + _line((0, 1), 0, 0)
"""Origin, length, and two half thicknesses."""

ARROW = _arrow()
"""Origin, length, two half thicknesses, and the head's length."""

BALL = _lathe(6, (-1, 0), (-0.5, 0.87), (0.5, 0.87), (1, 0))
"""Center and three radii."""

DISC = _lathe(8, (0, 0), (0, 1))
"""Center, normal and two radii."""

OUTLINE = _outline()
"""Hub, two radii, half the width, and a radius along the axle."""

TREAD = _sheet(*_circle(RING_STEPS), [[-1], [1]])
"""Hub, two radii and half the width."""

SIDEWALL = _sheet(*(np.outer((0.8, 1.0), part) for part in _circle(RING_STEPS)), 1)
"""The same, for the face of the tire toward the last vector."""

SEGMENT = _segment()
"""The middle of a chord, half the chord, and the depth of the arc beyond it."""

SWEPT_TIRE = _swept_tire()
"""The top of the travel, the radius forward and up, half the width, and the travel."""
