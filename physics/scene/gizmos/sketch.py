"""Gathers a frame's figures into one node."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import NodePath

from physics.scene.canvas import Canvas
from physics.scene.gizmos.figures import Figure
from physics.scene.gizmos.legend import LegendEntry
from physics.visuals.arrays import Floats, Indices

POSITIONS, COLORS = np.dtype([("vertex", "f4", 3)]), np.dtype([("color", "u1", 4)])

Ink = np.uint32 | NDArray[np.uint32]
"""The four bytes of one color, or of one for each copy of a figure."""


@cache
def ink(entry: LegendEntry, opacity: float = 1.0) -> np.uint32:
    channels = np.rint(np.multiply((*entry.color, opacity), 255)).astype(np.uint8)
    return np.uint32(channels.view(np.uint32)[0])


class Sketch:
    """Later figures cover earlier ones."""

    def __init__(self, parent: NodePath) -> None:
        self._canvas = Canvas(parent, POSITIONS, COLORS)
        self._strokes: list[tuple[Figure, Ink, NDArray[Any]]] = []
        self._plan: list[tuple[Figure, int]] = []
        self._positions, self._colors = np.zeros((0, 3), np.float32), np.zeros(0, np.uint32)
        self.path = self._canvas.path

    def add(self, figure: Figure, color: Ink, *vectors: Floats) -> None:
        """Draws a copy of `figure` for each row of the `vectors`."""
        if len(vectors[0]):
            self._strokes.append((figure, color, np.array(vectors, np.float32)))

    def finish(self) -> None:
        """Shows what has been added since the last call."""
        strokes, self._strokes = self._strokes, []
        plan = [(figure, vectors.shape[1]) for figure, _, vectors in strokes]
        if plan != self._plan:
            total = sum(len(figure.weights) * copies for figure, copies in plan)
            self._positions = np.zeros((total, 3), np.float32)
            self._colors = np.zeros(total, np.uint32)
        start = 0
        for figure, color, vectors in strokes:
            count = len(figure.weights)
            end = start + count * vectors.shape[1]
            placed = self._positions[start:end].reshape(count, -1)
            np.matmul(figure.weights, vectors.reshape(len(vectors), -1), out=placed)
            self._colors[start:end].reshape(count, -1)[:] = color
            start = end
        self._canvas.write(self._positions, self._colors)
        if plan != self._plan:
            self._plan = plan
            self._canvas.connect(*_connections(plan))


def _connections(plan: list[tuple[Figure, int]]) -> tuple[Indices, Indices]:
    """All copies of one vertex are stored together."""
    triangles, lines, start = [np.zeros(0, int)], [np.zeros(0, int)], 0
    for figure, copies in plan:
        offsets = start + np.arange(copies)[:, None]
        triangles.append((figure.triangles.ravel() * copies + offsets).ravel())
        lines.append((figure.lines.ravel() * copies + offsets).ravel())
        start += len(figure.weights) * copies
    return np.concatenate(triangles), np.concatenate(lines)
