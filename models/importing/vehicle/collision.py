"""A convex collision shape that covers a body and stays off the road."""

import math
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from models.importing.vehicle.measurements import Measurements
from models.mesh import Floats

_PROFILE_POINTS = 8
_APPROACH_SLOPE = math.tan(math.radians(14))  # under the overhangs, so that they clear a ramp
_LEAN_SLOPE = math.tan(math.radians(56))  # under a two-wheeler's sides, so that they clear a turn


def side_profile(measured: Measurements, clearance: float) -> Floats:
    """The body's convex outline as (y, z), cut off at `clearance` above the road."""
    front, rear = measured.axles[0], measured.axles[-1]
    # A body that has no height, or is not there at all, still gets a slab between its axles.
    slab = [
        (a.y, max(clearance, a.radius) + rise * a.radius) for a in (front, rear) for rise in (0, 1)
    ]
    points = np.vstack([measured.outline[:, 1:], slab])
    overhang = np.maximum(np.maximum(points[:, 0] - front.y, rear.y - points[:, 0]), 0)
    points[:, 1] = np.maximum(points[:, 1], clearance + _APPROACH_SLOPE * overhang)
    profile: Floats = points[ConvexHull(points).vertices]
    while len(profile) > _PROFILE_POINTS:
        before, after = (
            np.roll(profile, 1, axis=0) - profile,
            np.roll(profile, -1, axis=0) - profile,
        )
        lost_areas = np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0])
        profile = np.delete(profile, lost_areas.argmin(), axis=0)
    return profile


def body_width(measured: Measurements) -> float:
    """Across the body or the tires, whichever is wider."""
    over_tires = max(axle.track + axle.width for axle in measured.axles)
    return max(2 * float(np.abs(measured.outline[:, 0]).max()), over_tires)


def collision_table(measured: Measurements, profile: Floats) -> dict[str, Any]:
    """The keys of a preset's collision shape."""
    width = body_width(measured)
    if not measured.is_single_track:
        return {"width": width, "profile": profile.tolist()}
    half_widths = np.minimum(width / 2, profile[:, 1] / _LEAN_SLOPE)
    right = np.column_stack([half_widths, profile])
    return {"points": [point.tolist() for x in right for point in (x, x * (-1, 1, 1))]}
