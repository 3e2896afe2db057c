"""Bullet's convex shapes as triangles, at unit size and about the Z axis."""

import math
from itertools import product
from typing import Any, TypeVar

import numpy as np
from manifold3d import Manifold
from numpy.typing import NDArray

from physics.bullet.mirror.bam import Floats

Precision = TypeVar("Precision", np.float32, np.float64)

CHORD_ERROR = 2e-4
"""m. How far a flat side may lie inside the curve that it stands for."""

MIN_SIDES, MAX_SIDES = 128, 8192
"""At 128, neighboring sides are alike enough to be ridden as one smooth surface."""

LARGE_RADIUS = 2.0
"""m. A wheel can roll along a larger curve at speed, where only the angle between sides matters."""

FLAT = 1e-10
"""Of a cloud's length. A lesser thickness is only the rounding of 64-bit arithmetic."""


def side_count(radius: float) -> int:
    """How many flat sides stand for a circle, which is a power of two."""
    radius = float(np.nan_to_num(radius, posinf=0.0))  # the caller refuses such a shape
    needed = math.pi * math.sqrt(radius / (2.0 * CHORD_ERROR)) * (4 if radius > LARGE_RADIUS else 1)
    return min(max(1 << int(needed).bit_length(), MIN_SIDES), MAX_SIDES)


def box() -> Floats:
    corners = np.array(list(product((-1, 1), repeat=3)), np.float32)
    quads = np.array(
        [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    )
    return corners.take(quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), axis=0)


def segment() -> Floats:
    """The core of a capsule."""
    return np.array([[(0, 0, -1), (0, 0, 1), (0, 0, 1)]], np.float32)


def point() -> Floats:
    """The core of a sphere."""
    return np.zeros((1, 3, 3), np.float32)


def cylinder(sides: int) -> Floats:
    bottom, top = _ring(sides, -1.0), _ring(sides, 1.0)
    next_bottom, next_top = np.roll(bottom, -1, axis=0), np.roll(top, -1, axis=0)
    wall = [np.stack([bottom, next_bottom, top], 1), np.stack([next_bottom, next_top, top], 1)]
    return np.concatenate([*wall, _disc(bottom), _disc(top)])


def cone(sides: int) -> Floats:
    base = _ring(sides, -1.0)
    apex = np.broadcast_to(np.array((0, 0, 1), np.float32), base.shape)
    return np.concatenate([np.stack([base, np.roll(base, -1, axis=0), apex], 1), _disc(base)])


def hull(points: NDArray[Precision]) -> NDArray[Precision]:
    """The convex hull. That of flat points is a polygon, and that of a line is a segment."""
    points = np.unique(points, axis=0)
    spokes = points - points.mean(axis=0, dtype=float)
    local: NDArray[Any] = spokes @ np.linalg.eigh(spokes.T @ spokes)[1]  # the thinnest axis first
    extents = np.ptp(local, axis=0)
    is_flat = extents <= FLAT * extents.max()
    if is_flat.sum() > 1:
        return points.take([[local[:, 2].argmin(), *[local[:, 2].argmax()] * 2]], axis=0)
    # Manifold loses corners of a very thin cloud, and stretching one keeps the same faces.
    local /= np.where(is_flat, np.inf, extents)
    if is_flat.any():  # the base of a pyramid
        local = np.vstack([local, is_flat])
    mesh = Manifold.hull_points(local).to_mesh64()
    rows = {point: row for row, point in enumerate(map(tuple, local.tolist()))}
    corners = np.array([rows[tuple(point)] for point in mesh.vert_properties.tolist()])
    triangles = corners.take(mesh.tri_verts.astype(np.intp))
    faces: NDArray[Precision] = points[triangles[triangles.max(axis=1) < len(points)]]
    return faces


def _ring(sides: int, height: float) -> Floats:
    angles = np.arange(sides) * (2.0 * math.pi / sides)
    return np.stack([np.cos(angles), np.sin(angles), np.full(sides, height)], 1).astype(np.float32)


def _disc(ring: Floats) -> Floats:
    """Cuts off every other corner in turn. A fan would crowd the middle with slivers."""
    rounds = []
    while len(ring) > 2:
        rounds.append(np.stack([ring[::2], ring[1::2], np.roll(ring[::2], -1, axis=0)], 1))
        ring = ring[::2]
    return np.concatenate(rounds)
