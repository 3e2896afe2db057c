"""How a hull is stored: convex parts in the body's frame, each a polytope inflated by a radius.

A hull's block of `Ground.geometry` starts with a header for each part. Offsets count from there.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.kernel import kernel
from physics.core.vectors import Vec3
from physics.ground.layout import BOX_FLOATS, load_vector

HEADER_FLOATS = 8
"""The offset of the vertices, the counts of vertices, edges and faces, the radius, the centroid."""

VERTEX_FLOATS, EDGE_FLOATS, FACE_FLOATS = 3, 6, 4

EDGE_RUN = 16
"""Edges that lie near each other are stored in runs of this many, and each run has an AABB."""


class ConvexPart(NamedTuple):
    floats: NDArray[np.float32]
    start: int  # of its vertices, which its edges, its faces and its runs' AABBs follow
    vertex_count: int
    edge_count: int
    face_count: int
    radius: float
    centroid: Vec3


@kernel
def part_at(floats: NDArray[np.float32], hull_start: int, index: int) -> ConvexPart:
    at = hull_start + HEADER_FLOATS * index
    counts = load_vector(floats, at + 1)
    return ConvexPart(
        floats,
        hull_start + int(floats[at]),
        int(counts.x),
        int(counts.y),
        int(counts.z),
        np.float64(floats[at + 4]),
        load_vector(floats, at + 5),
    )


@kernel
def vertex_at(part: ConvexPart, index: int) -> Vec3:
    return load_vector(part.floats, part.start + VERTEX_FLOATS * index)


@kernel
def edge_at(part: ConvexPart, index: int) -> tuple[Vec3, Vec3]:
    at = part.start + VERTEX_FLOATS * part.vertex_count + EDGE_FLOATS * index
    return load_vector(part.floats, at), load_vector(part.floats, at + 3)


@kernel
def face_at(part: ConvexPart, index: int) -> tuple[Vec3, float]:
    """The outward normal n and the offset d of the plane n · x = d."""
    at = part.start + VERTEX_FLOATS * part.vertex_count + EDGE_FLOATS * part.edge_count
    at += FACE_FLOATS * index
    return load_vector(part.floats, at), np.float64(part.floats[at + 3])


@kernel
def run_bounds(part: ConvexPart, run: int) -> tuple[Vec3, Vec3]:
    at = part.start + VERTEX_FLOATS * part.vertex_count + EDGE_FLOATS * part.edge_count
    at += FACE_FLOATS * part.face_count + BOX_FLOATS * run
    return load_vector(part.floats, at), load_vector(part.floats, at + 3)
