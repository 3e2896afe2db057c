"""The edges of a collision shape, as (lines, 2, 3) in its collider's frame."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from physics.ground.layout import BOX_FLOATS, GRID, PLANE, TRIANGLE_FLOATS
from physics.visuals.arrays import Floats, crosses, units

CHUNK_TRIANGLES = 4096  # a large shape comes in chunks, so that the far ones can be left out
CHUNK_CELLS = 32
FLAT = math.cos(math.radians(0.5))  # no line is drawn between faces this close to coplanar
CURVED = math.cos(math.radians(10))  # the same on a cylinder or cone
PLANE_REACH, PLANE_CELL = 200.0, 5.0  # m
CIRCLE_STEPS = 24
EDGES = np.array([(0, 1), (1, 2), (2, 0)])


def wireframe(collider: Any, geometry: Floats) -> Iterator[Floats]:
    """Yields a collider's lines, in spatially compact chunks."""
    floats, scale = geometry[collider["start"] :], collider["scale"]
    if collider["kind"] == PLANE:
        steps = np.arange(-PLANE_REACH, PLANE_REACH + 1, PLANE_CELL)
        yield _net(steps, steps, np.zeros((1, 1)))
    elif collider["kind"] == GRID:
        heights = floats[: collider["rows"] * collider["columns"]].reshape(collider["rows"], -1)
        yield from (lines * scale for lines in _grid(heights))
    else:
        first, count = 2 * collider["leaf_count"] * BOX_FLOATS, collider["triangle_count"]
        triangles = floats[first:][: count * TRIANGLE_FLOATS].reshape(-1, 3, 3)
        if count == 1 and collider["radius"] > 0.0:
            yield _capsule(triangles[0, :2] * scale, collider["radius"])
        elif 0 < count <= CHUNK_TRIANGLES:
            yield _creases(triangles, is_round=not collider["spin_mask"][2]) * scale
        else:  # stored in BVH order, so each run is spatially compact
            for start in range(0, count, CHUNK_TRIANGLES):
                yield triangles[start:][:CHUNK_TRIANGLES, EDGES].reshape(-1, 2, 3) * scale


def _grid(heights: Floats) -> Iterator[Floats]:
    rows, columns = (np.arange(size, dtype=float) for size in heights.shape)
    for row in range(0, len(rows) - 1, CHUNK_CELLS):
        for column in range(0, len(columns) - 1, CHUNK_CELLS):
            ys, xs = slice(row, row + CHUNK_CELLS + 1), slice(column, column + CHUNK_CELLS + 1)
            yield _net(columns[xs], rows[ys], heights[ys, xs])


def _net(xs: Floats, ys: Floats, heights: Floats) -> Floats:
    points = np.stack(np.broadcast_arrays(xs, ys[:, None], heights), axis=-1)
    return np.concatenate([_chains(points), _chains(points.swapaxes(0, 1))])


def _chains(points: Floats) -> Floats:
    """Joins the points of each row."""
    return np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 2, 3)


def _capsule(ends: Floats, radius: float) -> Floats:
    """Three circles about each end, and four lines between them. A sphere's ends are the same."""
    angles = np.linspace(0, 2 * np.pi, CIRCLE_STEPS + 1)
    circle = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1) * radius
    ball = _chains(np.array([np.roll(circle, turn, axis=1) for turn in range(3)]))
    sides = circle[: -1 : CIRCLE_STEPS // 4, None] + ends
    return np.concatenate([ball + ends[0], ball + ends[1], sides])


def _creases(triangles: Floats, is_round: bool) -> Floats:
    """The crease edges, each once. A cylinder or a cone also keeps four lines along its side."""
    points, corners = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    ends = np.sort(corners.reshape(-1, 3)[:, EDGES].reshape(-1, 2), axis=1)
    _, firsts, edge, uses = np.unique(
        ends @ (len(points), 1), return_index=True, return_inverse=True, return_counts=True
    )
    sides = triangles[:, 1:].astype(float) - triangles[:, :1]
    normals = units(crosses(sides[:, 0], sides[:, 1])).repeat(3, axis=0)
    is_bent = abs(np.vecdot(normals, normals[firsts][edge])) < (CURVED if is_round else FLAT)
    is_kept = (uses == 1) | (np.bincount(edge, is_bent) > 0)
    lines: Floats = points[ends[firsts]]
    if is_round:
        is_kept |= (abs(lines[:, :, :2]).max(axis=1) < 1e-6).any(axis=1)
    kept: Floats = lines[is_kept]
    return kept
