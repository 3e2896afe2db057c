"""Builds a dynamic body's hull from its colliders, in the layout of `physics.body.hull.parts`."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.body.hull.parts import EDGE_RUN, HEADER_FLOATS
from physics.bullet.mirror import primitives
from physics.bullet.mirror.bam import Floats
from physics.bullet.mirror.packing import tree_order
from physics.bullet.mirror.pool import Geometry

SKIN, SKIN_FRACTION = 0.02, 0.1
"""m, and of its least half size. A sharp shape is shrunk by the lesser, and rounded as much."""

MAX_CONCAVE_TRIANGLES = 256
"""A dynamic mesh with more meets fixed ground as its convex hull."""

BACKING = 0.1
"""Of the way to the mesh's center. Each triangle of a concave mesh is a tetrahedron this deep."""

COPLANAR = 1e-5
"""Of a polytope's size. A vertex that is nearer to a face lies on it."""


class Solid(NamedTuple):
    """A collider's triangles, and their place in the body's frame."""

    triangles: Floats
    is_convex: bool
    scale: NDArray[Any]
    rotation: NDArray[Any]
    position: NDArray[Any]
    radius: float


class _Polytope(NamedTuple):
    vertices: NDArray[Any]
    edges: NDArray[np.intp]  # pairs of vertices
    normals: NDArray[Any]


def build_hull(solids: list[Solid]) -> tuple[Geometry, Floats]:
    parts = [part for solid in solids for part in _parts(solid)]
    headers, blocks, offset = [], [], HEADER_FLOATS * len(parts)
    for (vertices, edges, normals), radius in parts:
        faces = np.column_stack([normals, (vertices @ normals.T).max(axis=0)])
        counts = len(vertices), len(edges), len(faces)
        headers += [offset, *counts, radius, *vertices.mean(axis=0)]
        ends, runs = vertices[edges], np.arange(0, len(edges), EDGE_RUN)
        lows, highs = (
            np.minimum.reduceat(ends.min(axis=1), runs),
            np.maximum.reduceat(ends.max(axis=1), runs),
        )
        blocks.append(np.concatenate([vertices, ends, faces, np.hstack([lows, highs])], axis=None))
        offset += len(blocks[-1])
    low = np.min([part.vertices.min(axis=0) - radius for part, radius in parts], axis=0)
    high = np.max([part.vertices.max(axis=0) + radius for part, radius in parts], axis=0)
    floats = np.concatenate([headers, *blocks]).astype(np.float32)
    return Geometry(low, high, {"hull_part_count": len(parts)}), floats


def _parts(solid: Solid) -> list[tuple[_Polytope, float]]:
    corners, scale, radius = solid.triangles.reshape(-1, 3), solid.scale, solid.radius
    low, high = corners.min(axis=0), corners.max(axis=0)
    center, half = (low + high) / 2, np.abs((high - low) / 2 * scale)
    if radius == 0.0:
        radius = min(SKIN, SKIN_FRACTION * float(half.min()))
        scale = scale * (1.0 - radius / np.maximum(half, 1e-9))
    if solid.is_convex or len(solid.triangles) > MAX_CONCAVE_TRIANGLES:
        clouds = [corners]
    else:
        middles = solid.triangles.mean(axis=1)
        apexes = (middles + (center - middles) * BACKING).astype(np.float32)
        clouds = list(np.concatenate([solid.triangles, apexes[:, None]], axis=1))
    parts = []
    for vertices, edges, normals in (_polytope(cloud.tobytes()) for cloud in clouds):
        vertices = (center * solid.scale + (vertices - center) * scale) @ solid.rotation
        normals = normals / scale @ solid.rotation
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        parts.append((_Polytope(vertices + solid.position, edges, normals), radius))
    return parts


@lru_cache(maxsize=1024)
def _polytope(cloud: bytes) -> _Polytope:
    points = np.unique(np.frombuffer(cloud, np.float32).reshape(-1, 3), axis=0).astype(float)
    spokes = points - points.mean(axis=0)
    tolerance = COPLANAR * np.abs(spokes).max()
    axes = np.linalg.eigh(spokes.T @ spokes)[1].T  # from the thinnest to the longest
    extents = np.ptp(spokes @ axes.T, axis=0)
    if extents[1] <= tolerance:  # the core of a sphere or a capsule
        along = spokes @ axes[2]
        ends = points[sorted({int(along.argmin()), int(along.argmax())})]
        return _Polytope(ends, np.array([[0, len(ends) - 1]]), np.zeros((0, 3)))
    if extents[0] <= 10 * tolerance:  # a flat shape needs faces around its rim too
        points = np.concatenate([points + side * 100 * tolerance * axes[0] for side in (-1, 1)])
    triangles = primitives.hull(points.astype(np.float32)).astype(float)
    vertices, corners = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    across = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(across, axis=1)
    is_face = areas > tolerance * extents[2]
    normals, spots = across[is_face] / areas[is_face, None], triangles[is_face, 0]
    normals *= np.sign(((spots - vertices.mean(axis=0)) * normals).sum(axis=1))[:, None]
    normals = normals[np.unique(normals.round(4) + 0.0, axis=0, return_index=True)[1]]
    heights = vertices @ normals.T
    is_on = heights > heights.max(axis=0) - tolerance
    sides = np.sort(corners.reshape(-1, 3)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges = np.unique(sides, axis=0)
    edges = edges[is_on[edges].all(axis=1).sum(axis=1) > 1]
    if len(edges) > 4 * EDGE_RUN:
        order = tree_order(vertices[edges].mean(axis=1), 1 << (len(edges) - 1).bit_length())
        edges = edges[order[order < len(edges)]]
    return _Polytope(vertices, edges, normals)
