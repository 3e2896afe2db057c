"""Reads the triangles of a mesh, a heightfield or a plane, in the collider's own coordinates."""

import numpy as np

from physics.core.kernel import kernel, prefetch
from physics.core.vectors import (
    Vec3,
    clamp,
    norm,
)
from physics.ground.bvh import END, ROOT
from physics.ground.layout import (
    BOX_FLOATS,
    LEAF_TRIANGLES,
    MESH,
    PLANE,
    TRIANGLE_FLOATS,
    Collider,
    Ground,
    load_vector,
)

FLOAT_BYTES = 4


@kernel
def triangle_offset(collider: Collider, index: int) -> int:
    offset: int = collider.start + 2 * BOX_FLOATS * collider.leaf_count + TRIANGLE_FLOATS * index
    return offset


@kernel
def touches_node(
    ground: Ground, collider: Collider, node: int, aabb_min: Vec3, aabb_max: Vec3
) -> int:
    """1 if an AABB overlaps that of a node of a mesh's BVH, or else 0. It is tested in 32 bits."""
    at, floats, overlap = np.uint64(collider.start + BOX_FLOATS * node), ground.geometry, 1
    for axis in range(3):
        overlap &= floats[at + np.uint64(axis)] <= np.float32(aabb_max[axis])
        overlap &= floats[at + np.uint64(axis + 3)] >= np.float32(aabb_min[axis])
    return int(overlap)


@kernel
def prefetch_triangle(ground: Ground, collider: Collider, index: int) -> None:
    prefetch(ground.geometry, 1, FLOAT_BYTES * triangle_offset(collider, index))


@kernel
def prefetch_below(ground: Ground, collider: Collider, node: int) -> None:
    """A large mesh is not in the cache. This asks for what lies three levels further down."""
    if 4 * node < collider.leaf_count:
        offset = collider.start + BOX_FLOATS * 8 * node
        prefetch(ground.geometry, FLOAT_BYTES * BOX_FLOATS * 10, FLOAT_BYTES * offset)
    elif 2 * node < collider.leaf_count:
        offset = triangle_offset(collider, (4 * node - collider.leaf_count) * LEAF_TRIANGLES)
        prefetch(ground.geometry, FLOAT_BYTES * TRIANGLE_FLOATS * 10, FLOAT_BYTES * offset)


@kernel
def next_cell(collider: Collider, cursor: int, aabb_min: Vec3, aabb_max: Vec3) -> tuple[int, int]:
    """The first triangle of cell number `cursor` of those in an AABB, and the next such number."""
    left = int(clamp(aabb_min.x, 0.0, collider.columns - 2))
    right = int(clamp(aabb_max.x, 0.0, collider.columns - 2))
    near = int(clamp(aabb_min.y, 0.0, collider.rows - 2))
    far = int(clamp(aabb_max.y, 0.0, collider.rows - 2))
    row, column = divmod(cursor - ROOT, right - left + 1)
    is_last = near + row == far and left + column == right
    return 2 * ((near + row) * collider.columns + left + column), END if is_last else cursor + 1


@kernel
def _grid_point(ground: Ground, collider: Collider, column: int, row: int) -> Vec3:
    height = ground.geometry[collider.start + row * collider.columns + column]
    return Vec3(float(column), float(row), np.float64(height))


@kernel
def corners_of(
    ground: Ground, collider: Collider, index: int, center: Vec3, reach: Vec3
) -> tuple[Vec3, Vec3, Vec3]:
    if collider.kind == MESH:
        offset, floats = triangle_offset(collider, index), ground.geometry
        return (
            load_vector(floats, offset),
            load_vector(floats, offset + 3),
            load_vector(floats, offset + 6),
        )
    if collider.kind == PLANE:  # a triangle whose edges are far outside the query box
        size, foot = 16.0 * norm(reach), Vec3(center.x, center.y, 0.0)
        return (
            foot + Vec3(-size, -size, 0.0),
            foot + Vec3(size, -size, 0.0),
            foot + Vec3(0.0, size, 0.0),
        )
    row, column = divmod(index >> 1, collider.columns)
    side = index & 1
    # Which diagonal splits the cell.
    is_rising = int(collider.is_diamond and (row + column) & 1 == 0)
    return (
        _grid_point(ground, collider, column + 1 - is_rising, row),
        _grid_point(ground, collider, column + is_rising, row + 1),
        _grid_point(ground, collider, column + (side ^ is_rising), row + side),
    )
