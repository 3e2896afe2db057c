"""Coarse stand-ins that cast a vehicle's shadow: a software renderer pays for each triangle."""

import numpy as np

from models.mesh import Mesh, distinct_rows
from models.primitives import cylinder
from models.vehicles.dimensions import Tire
from models.vehicles.paints import SHADOW

CELL = 0.075  # of a body's width
TIRE_WIDTH = 0.75  # of the drawn one, so that its rim stays in the sun


def body_caster(body: Mesh) -> Mesh:
    """Joins the vertices in each cell of a grid at their mean, which lies inside a convex skin."""
    cell = CELL * np.ptp(body.vertices[:, 0])
    first, cluster = distinct_rows(np.rint(body.vertices / cell))
    sums = np.column_stack([np.bincount(cluster, column) for column in body.vertices.T])
    triangles = cluster[body.triangles]
    corners = np.sort(triangles, axis=1)
    has_area = (np.diff(corners, axis=1) > 0).all(axis=1)
    distinct, _ = distinct_rows(corners[has_area].astype(np.float64))
    means = sums / np.bincount(cluster)[:, None]
    return Mesh(means, body.normals[first], body.paints[first], triangles[has_area][distinct])


def tire_caster(tire: Tire) -> Mesh:
    return cylinder(tire.radius, TIRE_WIDTH * tire.width, SHADOW, "x", 14).welded()
