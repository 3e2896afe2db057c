"""Convex hulls of points in the plane and in space."""

import numpy as np

from models.mesh import Floats, area_vectors
from physics.bullet.mirror.primitives import hull

_COLLINEAR = 1e-12  # of the points' size, within which a point lies on an edge


def convex_polygon(points: Floats) -> Floats:
    """The hull's corners, counterclockwise, by Quickhull. Points in a line give fewer than 3."""
    if len(points) == 0:
        return points
    places = points[:, 0] + 1j * points[:, 1].astype(float)
    first, last = places.min(), places.max()  # by x, and then by y
    tolerance = _COLLINEAR * np.ptp(points, axis=0).max()
    corners, edges = [], [(last, first, places), (first, last, places)]
    while edges:
        start, end, among = edges.pop()
        offsets = (among - start) * np.conj(end - start)
        is_outside = -offsets.imag > tolerance * abs(end - start)
        if is_outside.any():
            among, offsets = among[is_outside], offsets[is_outside]
            # Of a row that are equally far, only an end is a corner.
            is_farthest = offsets.imag <= offsets.imag.min() + tolerance * abs(end - start)
            corner = among[np.where(is_farthest, offsets.real, np.inf).argmin()]
            edges += [(corner, end, among), (start, corner, among)]
        else:
            corners.append(start)
    return np.column_stack([np.real(corners), np.imag(corners)])


def polygon_area(corners: Floats) -> float:
    """Positive if they run counterclockwise."""
    (x, y), (next_x, next_y) = corners.T, np.roll(corners, -1, axis=0).T
    return float((x * next_y - y * next_x).sum() / 2)


def depths_inside(corners: Floats, points: Floats) -> Floats:
    """How far each point is from the nearest edge of a convex polygon. Outside it is negative."""
    edges = np.roll(corners, -1, axis=0) - corners
    inward = edges[:, ::-1] * (-1, 1) / np.linalg.norm(edges, axis=1, keepdims=True)
    return np.asarray((points @ inward.T - (corners * inward).sum(axis=1)).min(axis=-1))


def hull_volume(points: Floats) -> float:
    faces = hull(points) - points.mean(axis=0)
    return float(np.abs(np.linalg.det(faces)).sum() / 6)


def hull_depth(points: Floats) -> float:
    """How far the origin is from the nearest face of the hull. Outside it is negative."""
    faces = hull(points)
    normals = area_vectors(faces)
    areas = np.linalg.norm(normals, axis=1)
    is_face = areas > _COLLINEAR * areas.max()
    normals, corners = normals[is_face] / areas[is_face, None], faces[is_face, 0]
    outward = np.sign(((corners - points.mean(axis=0)) * normals).sum(axis=1))
    return float(min(outward * (corners * normals).sum(axis=1), default=0.0))
