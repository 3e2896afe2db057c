"""Coarse meshes for shadows and for the distance: a software renderer pays for each triangle."""

from functools import lru_cache

import numpy as np

from models.mesh import Floats, Integers, Mesh, distinct_rows, merge
from models.primitives import cylinder, lathe
from models.vehicles.dimensions import Tire
from models.vehicles.paints import ALLOY, RUBBER, SHADOW

CASTER_CELL, DISTANT_CELL = 0.075, 0.06  # of a body's width
TIRE_WIDTH = 0.75  # of the drawn one, so that its rim stays in the sun
RIM_RADIUS = 0.5  # of the tire's


def body_caster(body: Mesh) -> Mesh:
    means, first, cluster = _clusters(body, CASTER_CELL * np.ptp(body.vertices[:, 0]))
    triangles = cluster[body.triangles]
    return Mesh(means, body.normals[first], body.paints[first], triangles[_survivors(triangles)])


def tire_caster(tire: Tire) -> Mesh:
    return cylinder(tire.radius, TIRE_WIDTH * tire.width, SHADOW, "x", 14).welded()


def distant_vehicle(body: Mesh, tires: tuple[Tire, ...]) -> Mesh:
    """The body and its wheels at rest, as one mesh. Each triangle that is left keeps its paint."""
    means, _, cluster = _clusters(body, DISTANT_CELL * np.ptp(body.vertices[:, 0]))
    moved = Mesh(means[cluster], body.normals, body.paints, body.triangles)
    is_kept = np.zeros(len(body.triangles), bool)
    is_kept[_survivors(cluster[body.triangles])] = True
    wheels = (distant_wheel(tire.radius, tire.width).moved(*tire.hub) for tire in tires)
    return merge([moved.only(is_kept), *wheels])


@lru_cache(maxsize=16)
def distant_wheel(radius: float, width: float) -> Mesh:
    rubber = cylinder(radius, width, RUBBER, "x", 10)
    rim = lathe([(RIM_RADIUS * radius, 0.5 * width), (0, 0.6 * width)], ALLOY, "x", 6)
    return (rubber + rim.both_sides()).smooth(50)


def _clusters(mesh: Mesh, cell: float) -> tuple[Floats, Integers, Integers]:
    """The mean of the vertices in each cell of a grid, its first vertex, and each vertex's cell.

    A mean lies inside a convex skin.
    """
    first, cluster = distinct_rows(np.rint(mesh.vertices / cell))
    sums = np.column_stack([np.bincount(cluster, column) for column in mesh.vertices.T])
    return sums / np.bincount(cluster)[:, None], first, cluster


def _survivors(triangles: Integers) -> Integers:
    """One of each triangle that spans three cells: the last, since trim follows its panel."""
    has_area = np.flatnonzero((triangles != np.roll(triangles, 1, axis=1)).all(axis=1))[::-1]
    # Starting each at its lowest corner keeps the two sides of a thin sheet apart.
    order = (triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3
    distinct, _ = distinct_rows(np.take_along_axis(triangles, order, 1)[has_area].astype(float))
    return has_area[distinct]
