"""The overlap query: which bodies cut into a convex hull. It finds room for a vehicle."""

import math

import numpy as np
from numpy.typing import NDArray

from physics.core.kernel import entry, kernel, shared_kernel
from physics.core.tolerances import PARALLEL_AXES
from physics.core.vectors import Frame, Vec3, cross, dot, greater, lesser, norm, to_local, to_world
from physics.ground.bvh import END
from physics.ground.layout import load_vector
from physics.ground.rays import Search
from physics.ground.shape_cast import triangle_support
from physics.ground.triangles import QueryBox, Triangle, begin_search, next_batch

Points = NDArray[np.float32]  # flat, three to a point
Marks = NDArray[np.bool_]  # one for each body


@entry
def mark_overlaps(
    search: Search, points: Points, origin: Vec3, frame: Frame, depth: float, marks: Marks
) -> None:
    find_overlaps(search, points, origin, frame, depth, marks)


@kernel
def find_overlaps(
    search: Search, points: Points, origin: Vec3, frame: Frame, depth: float, marks: Marks
) -> bool:
    """Marks each body whose surface is more than `depth` into the hull of some local points.

    Returns whether it has set any mark.
    """
    ground, cast_filters, batches, mask = search
    aabb_min = aabb_max = load_vector(points, 0)
    for place in range(3, len(points), 3):
        aabb_min = lesser(aabb_min, load_vector(points, place))
        aabb_max = greater(aabb_max, load_vector(points, place))
    box = QueryBox(
        origin + to_world(frame, (aabb_min + aabb_max) * 0.5),
        frame,
        (aabb_max - aabb_min) * 0.5,
        0.0,
    )
    batch, has_marked = batches[0], False
    begin_search(batch)
    while batch.next_node != END:
        next_batch(ground, cast_filters[0], batch, box, 0.0, mask)
        for index in range(batch.count):
            triangle = batch.items[index]
            if not marks[triangle.body]:
                marks[triangle.body] = least_overlap(triangle, points, origin, frame) > depth
                has_marked |= marks[triangle.body]
    return has_marked


@kernel
def least_overlap(triangle: Triangle, points: Points, origin: Vec3, frame: Frame) -> float:
    """The penetration depth by the separating axis test, with the 13 axes of a box and a triangle.

    It is exact for a box, and may be too large for another hull.
    """
    least = _overlap_along(triangle.normal, triangle, points, origin, frame)
    for axis in frame:
        least = min(least, _overlap_along(axis, triangle, points, origin, frame))
        for edge in (triangle.b - triangle.a, triangle.c - triangle.b, triangle.a - triangle.c):
            least = min(least, _overlap_along(cross(axis, edge), triangle, points, origin, frame))
    return least


@shared_kernel
def _overlap_along(
    axis: Vec3, triangle: Triangle, points: Points, origin: Vec3, frame: Frame
) -> float:
    """How far the two shapes' projections on an axis overlap."""
    if norm(axis) < PARALLEL_AXES:
        return math.inf
    axis = axis * (1.0 / norm(axis))
    local, least, most = to_local(frame, axis), math.inf, -math.inf
    for place in range(0, len(points), 3):
        along = dot(load_vector(points, place), local) + dot(origin, axis)
        least, most = min(least, along), max(most, along)
    return min(triangle_support(triangle, axis) - least, most + triangle_support(triangle, -axis))
