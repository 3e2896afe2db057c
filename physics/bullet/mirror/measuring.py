"""Measures the size that a shape has in Bullet now, which Panda3D has no getter for.

Bullet keeps the scale in the shape, not in the body. So a shape on several bodies has the scale
that was set last, and a cone's or a capsule's size depends on the order of its earlier changes.
All of that shows in the shape's AABB.
"""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletGhostNode, BulletShape, BulletSphereShape
from panda3d.core import TransformState, Vec3

DEFAULT_MARGIN = 0.04
"""m. Bullet's, for a convex shape."""

ROUNDING = 1e-5
"""The error of a measured AABB, at most, as a fraction of its distance from the origin."""

# A compound of scale 1 leaves its children's scales alone. The point keeps it a compound.
_gauge, _gauge_lock = BulletGhostNode("gauge"), threading.Lock()
_gauge.add_shape(BulletSphereShape(0.0), TransformState.make_pos(Vec3(1e-20)))


def bounding_radius(shape: BulletShape) -> float:
    """Half the diagonal of Bullet's AABB. It is quick to read, and infinite for a broken shape."""
    try:
        return shape.get_shape_bounds().radius
    except AssertionError:  # how Panda3D reports a NaN
        return math.inf


def measure_aabb(shape: BulletShape) -> NDArray[Any]:
    """The low and the high corner of Bullet's AABB, in the shape's frame.

    Panda3D gives only the sphere around an AABB. But for a compound of a point at the origin and
    the shape moved into the positive octant, that sphere's center is half the high corner.
    """
    radius = bounding_radius(shape)
    if not math.isfinite(radius):
        return np.full((2, 3), np.nan)
    center = np.array(tuple(shape.get_shape_bounds().center))
    offset = float(np.float32(2 * (radius + np.abs(center).max())))
    with _gauge_lock:
        _gauge.add_shape(shape, TransformState.make_pos(Vec3(offset)))
        aabb_max = 2 * np.array(tuple(_gauge.get_shape_bounds().center)) - offset
        _gauge.remove_shape(shape)
    return np.array([2 * center - aabb_max, aabb_max])


def measure_scale(shape: BulletShape, unscaled: NDArray[Any], usual: NDArray[Any]) -> NDArray[Any]:
    """The scale of a hull or a mesh whose vertices have the AABB `unscaled`.

    That is `usual`, the body's own, unless Bullet's AABB shows another. Bullet pads the AABB by the
    margin, and again by the margin that the shape had when it was last scaled.
    """
    aabb, margin = measure_aabb(shape), shape.get_margin()
    if not (aabb[0] <= aabb[1]).all():  # as for a mirrored heightfield
        return usual
    tolerance, outward = ROUNDING * np.abs(aabb).max(), np.array([[-1.0], [1.0]])
    gaps = (aabb - np.sort(unscaled * usual, axis=0)) * outward
    paddings = (2 * margin, margin + DEFAULT_MARGIN if shape.is_convex() else margin)
    if np.ptp(gaps) <= tolerance:
        # Around a cube, an even gap may also be another scale.
        is_cube = np.ptp(np.abs(unscaled * usual)) <= tolerance
        if not is_cube or min(abs(gaps.mean() - padding) for padding in paddings) <= tolerance:
            return usual
    for padding in paddings:
        # Least squares on each axis, as it is and mirrored. A flat axis keeps its usual scale.
        bare = aabb - padding * outward
        ends, lengths = np.array([bare, bare[::-1]]), (unscaled**2).sum(axis=0)
        fits = np.tile(usual, (2, 1))
        np.divide((ends * unscaled).sum(axis=1), lengths, out=fits, where=lengths > 0)
        is_fit = np.abs(fits[:, None] * unscaled - ends).max(axis=1) <= tolerance
        if is_fit.any(axis=0).all():
            is_mirrored = is_fit[1] & ((usual < 0) | ~is_fit[0])
            return np.array(np.where(is_mirrored, fits[1], fits[0]))
    return usual
