"""Which bodies cut into a convex shape, for finding room for a vehicle."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.core.kernel import entry, kernel, shared_kernel
from physics.core.vectors import Frame, Vec3, cross, dot, greater, lesser, norm, to_local, to_world
from physics.ground.facets import Facet, Region, begin_search, next_batch
from physics.ground.layout import Ground, stored
from physics.ground.touch import highest
from physics.ground.tree import END

Points = NDArray[np.float32]  # flat, three to a point
PARALLEL = 1e-6  # the length of a cross product that gives no axis


@entry
def mark_overlaps(
    ground: Ground,
    neighborhoods: Any,
    batches: Any,
    points: Points,
    origin: Vec3,
    frame: Frame,
    depth: float,
    mask: int,
    marks: NDArray[np.bool_],
) -> None:
    """Marks each body whose surface is more than `depth` into the hull of some local points."""
    low = high = stored(points, 0)
    for place in range(3, len(points), 3):
        low, high = lesser(low, stored(points, place)), greater(high, stored(points, place))
    region = Region(origin + to_world(frame, (low + high) * 0.5), frame, (high - low) * 0.5, 0.0)
    facets = batches[0]
    begin_search(facets)
    while facets.branch != END:
        next_batch(ground, neighborhoods[0], facets, region, 0.0, mask)
        for index in range(facets.count):
            facet = facets.items[index]
            if not marks[facet.body]:
                marks[facet.body] = _least_overlap(facet, points, origin, frame) > depth


@kernel
def _least_overlap(facet: Facet, points: Points, origin: Vec3, frame: Frame) -> float:
    """Over the axes that would part the facet from a box. For another hull it may be too much."""
    least = _overlap_along(facet.normal, facet, points, origin, frame)
    for axis in frame:
        least = min(least, _overlap_along(axis, facet, points, origin, frame))
        for edge in (facet.b - facet.a, facet.c - facet.b, facet.a - facet.c):
            least = min(least, _overlap_along(cross(axis, edge), facet, points, origin, frame))
    return least


@shared_kernel
def _overlap_along(axis: Vec3, facet: Facet, points: Points, origin: Vec3, frame: Frame) -> float:
    if norm(axis) < PARALLEL:
        return math.inf
    axis = axis * (1.0 / norm(axis))
    local, low, high = to_local(frame, axis), math.inf, -math.inf
    for place in range(0, len(points), 3):
        along = dot(stored(points, place), local) + dot(origin, axis)
        low, high = min(low, along), max(high, along)
    return min(highest(facet, axis) - low, high + highest(facet, -axis))
