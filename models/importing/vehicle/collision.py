"""A few convex collision shapes that cover a body and stay off the road.

Each is a side profile with a width. A shape is split in two wherever that saves much volume, as
between a pickup's cab and its bed. This is a greedy approximate convex decomposition.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from models.convex import convex_polygon, hull_volume, polygon_area
from models.importing.vehicle.measurements import Measurements
from models.importing.vehicle.outlines import convex_outline
from models.mesh import Floats

_OUTLINE_CORNERS = 8
_MAX_BODY_SHAPES = 3
_MIN_SAVING = 0.18  # of the body's volume, that a split must save; a sedan's best saves less
_SEARCH_POINTS = 2000  # a split is chosen from this many of the body's points
_SPLITS = np.linspace(0.06, 0.94, 23)  # the planes that are tried, as fractions of an extent
_MIN_THICKNESS = 0.02  # m
_APPROACH_SLOPE = math.tan(math.radians(14))  # under the overhangs, so that they clear a ramp
_TRACKED_SLOPE = math.tan(math.radians(30))  # so that the belts meet a step before the hull does
_LEAN_SLOPE = math.tan(math.radians(56))  # under a two-wheeler's sides, so that they clear a turn


class Shape(NamedTuple):
    table: dict[str, Any]  # its keys in a preset
    points: Floats
    volume: float


def collision_shapes(measured: Measurements, clearance: float) -> dict[str, Shape]:
    """The shapes by name, cut off at `clearance` above the road."""
    points = _body_points(measured, clearance)
    if measured.is_single_track:
        return {"body": _tapered(_prism(points))}
    prisms = sorted(map(_prism, _decomposed(points)), key=lambda shape: -shape.volume)
    shapes = {f"body_{n}" if n > 1 else "body": shape for n, shape in enumerate(prisms, 1)}
    if measured.turret is not None and np.ptp(measured.turret, axis=0).min() > _MIN_THICKNESS:
        shapes["turret"] = _frustum(np.maximum(measured.turret, (-np.inf, -np.inf, clearance)))
    return shapes


def _body_points(measured: Measurements, clearance: float) -> Floats:
    """Slabs over the axles come first. They cover the tires, and stand in for a missing body."""
    front, rear = measured.axles[0], measured.axles[-1]
    slabs = [
        ((axle.track + axle.width) / 2, axle.y, max(clearance, axle.radius) + rise * axle.radius)
        for axle in measured.axles
        for rise in (0, 1)
    ]
    points = np.vstack([slabs, measured.outline])
    overhang = np.maximum(np.maximum(points[:, 1] - front.y, rear.y - points[:, 1]), 0)
    slope = _APPROACH_SLOPE if measured.belt is None else _TRACKED_SLOPE
    points[:, 2] = np.maximum(points[:, 2], clearance + slope * overhang)
    return points


def _decomposed(points: Floats) -> list[Floats]:
    """The points in groups, each of which makes one prism."""
    groups = [points]
    while len(groups) < _MAX_BODY_SHAPES and len(points) > _SEARCH_POINTS:
        splits = [(*split, n) for n, group in enumerate(groups) for split in _splits(group)]
        saving, axis, place, index = max(splits, default=(0.0, 0, 0.0, 0))
        if saving < _MIN_SAVING * sum(map(_prism_volume, groups)):
            break
        group = groups.pop(index)
        groups += [group[group[:, axis] <= place], group[group[:, axis] > place]]
    return groups


def _splits(points: Floats) -> Iterator[tuple[float, int, float]]:
    """The volume that each transverse or level plane would save, with its axis and place."""
    widest = np.argsort(-np.abs(points[:, 0]))[:16]  # the tires must not be sampled away
    points = np.vstack([points[widest], points[:: len(points) // _SEARCH_POINTS + 1]])
    whole = _prism_volume(points)
    for axis in (1, 2):
        for place in points[:, axis].min() + _SPLITS * np.ptp(points[:, axis]):
            is_below = points[:, axis] <= place
            saving = whole - _prism_volume(points[is_below]) - _prism_volume(points[~is_below])
            if math.isfinite(saving):
                yield saving, axis, float(place)


def _prism_volume(points: Floats) -> float:
    """Infinite if the points are too flat to make a collision shape."""
    if len(points) < 3 or np.ptp(points, axis=0).min() < _MIN_THICKNESS:
        return math.inf
    area = polygon_area(convex_polygon(points[:, 1:]))
    return area * 2 * float(np.abs(points[:, 0]).max()) or math.inf


def _prism(points: Floats) -> Shape:
    profile = convex_outline(points[:, 1:], _OUTLINE_CORNERS)
    width = 2 * float(np.abs(points[:, 0]).max())
    corners = np.vstack([np.insert(profile, 0, x, axis=1) for x in (width / 2, -width / 2)])
    table = {"width": width, "profile": profile.tolist()}
    return Shape(table, corners, polygon_area(profile) * width)


def _tapered(prism: Shape) -> Shape:
    """Narrower toward the ground, so that a two-wheeler can lean."""
    points = prism.points.copy()
    limits = points[:, 2] / _LEAN_SLOPE
    points[:, 0] = np.clip(points[:, 0], -limits, limits)
    return Shape({"points": points.tolist()}, points, prism.volume)


def _frustum(points: Floats) -> Shape:
    """A turret's plan at its bottom, joined to the plan of its upper part at its top."""
    bottom, top = points[:, 2].min(), points[:, 2].max()
    upper = points[points[:, 2] >= 0.4 * bottom + 0.6 * top]
    margin = _MIN_THICKNESS / 2 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # never a line
    rings = []
    for ring, z in ((points, bottom), (upper, max(top, bottom + _MIN_THICKNESS))):
        plan = convex_outline((ring[:, None, :2] + margin).reshape(-1, 2), _OUTLINE_CORNERS)
        rings.append(np.insert(plan, 2, z, axis=1))
    corners = np.vstack(rings)
    return Shape({"points": corners.tolist()}, corners, hull_volume(corners))
