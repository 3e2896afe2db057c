"""Levels of detail and shadow casters, simplified by vertex clustering on a grid."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from panda3d.core import LODNode, NodePath

from models.mesh import Floats, Integers, Mesh, distinct_rows, merge
from models.primitives import cylinder, lathe
from models.vehicles.dimensions import Tire
from models.vehicles.paints import ALLOY, RUBBER, SHADOW

# Cell sizes for vertex clustering, as fractions of a vehicle's width.
CASTER_CELL = 0.075
NEAR_CELL, FAR_CELL, PROXY_CASTER_CELL = 0.06, 0.13, 0.2

FAR_REACH = 12.0  # widths or heights, times the camera's scale; a car is then 35 pixels wide
SPOKE_REACH = 40.0  # radii, times the camera's scale; the wheel is then 20 pixels wide
TIRE_WIDTH = 0.75  # of the drawn one, so that its rim stays in the sun
RIM_RADIUS = 0.5  # of the tire's


class LodProxy(NamedTuple):
    """One coarse mesh for a whole distant vehicle, with its wheels at rest."""

    drawn: NodePath
    caster: NodePath


def lod_proxy(body: Mesh, width: float, tires: Sequence[Tire] = ()) -> LodProxy:
    """Each of `tires` adds a plain wheel."""
    wheels = merge(_plain_wheel(tire.radius, tire.width).moved(*tire.hub) for tire in tires)
    is_lamp = body.is_lamp()
    near = coarsened(body.only(~is_lamp), NEAR_CELL * width)
    far = coarsened(near, FAR_CELL * width)
    caster = _silhouette(near + wheels, PROXY_CASTER_CELL * width)
    whole = wheels + body.only(is_lamp)  # clustering would remove the small lamps
    levels = NodePath((near + whole).node("near")), NodePath((far + whole).node("far"))
    drawn = _switch(*levels, FAR_REACH * max(width, body.vertices[:, 2].max()))
    return LodProxy(drawn, NodePath(caster.node("caster")))


def thinned(vertices: Floats, triangles: Integers, cell: float) -> tuple[Floats, Integers]:
    """Each vertex moved to the mean of those in its cell, and which triangles are left."""
    means, _, cluster = _clusters(vertices, cell)
    return means[cluster], np.sort(_survivors(cluster[triangles]))


def wheel_lod(wheel: NodePath, tire: Tire) -> NodePath:
    """An LOD node that shows a plain cylinder once the wheel is only a few pixels wide."""
    plain = NodePath(_plain_wheel(tire.radius, tire.width).node("plain tire"))
    return _switch(wheel, plain, SPOKE_REACH * tire.radius)


def body_caster(body: Mesh) -> Mesh:
    return _silhouette(body, CASTER_CELL * np.ptp(body.vertices[:, 0]))


def tire_caster(tire: Tire) -> Mesh:
    return cylinder(tire.radius, TIRE_WIDTH * tire.width, SHADOW, "x", 14).welded()


def _switch(near: NodePath, far: NodePath, reach: float) -> NodePath:
    switch = LODNode("switch")
    switch.add_switch(reach, 0)
    switch.add_switch(math.inf, reach)
    root = NodePath(switch)
    near.copy_to(root)
    far.copy_to(root)
    return root


def coarsened(mesh: Mesh, cell: float) -> Mesh:
    """Each triangle that is left keeps its paint and its shading."""
    vertices, kept = thinned(mesh.vertices, mesh.triangles, cell)
    return replace(mesh, vertices=vertices).only(kept)


def _silhouette(mesh: Mesh, cell: float) -> Mesh:
    """The same triangles over fewer vertices, for where only their shape counts."""
    means, first, cluster = _clusters(mesh.vertices, cell)
    triangles = cluster[mesh.triangles]
    return Mesh(means, mesh.normals[first], mesh.paints[first], triangles[_survivors(triangles)])


@lru_cache(maxsize=16)
def _plain_wheel(radius: float, width: float) -> Mesh:
    rubber = cylinder(radius, width, RUBBER, "x", 10)
    rim = lathe([(RIM_RADIUS * radius, 0.5 * width), (0, 0.6 * width)], ALLOY, "x", 6)
    return (rubber + rim.both_sides()).smooth(50)


def _clusters(vertices: Floats, cell: float) -> tuple[Floats, Integers, Integers]:
    """The mean of the vertices in each cell of a grid, its first vertex, and each vertex's cell.

    A mean lies inside a convex skin.
    """
    cells = np.rint(vertices / cell).astype(np.int64)
    cells -= cells.min(axis=0)
    keys = np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1)
    _, first, cluster = np.unique(keys, return_index=True, return_inverse=True)
    sums = np.column_stack([np.bincount(cluster, column) for column in vertices.T])
    return sums / np.bincount(cluster)[:, None], first, cluster


def _survivors(triangles: Integers) -> Integers:
    """The triangles that span three cells. Of duplicates the last stays, as trim over a panel."""
    has_area = np.flatnonzero((triangles != np.roll(triangles, 1, axis=1)).all(axis=1))[::-1]
    kept = triangles[has_area]
    # Starting each at its lowest corner keeps the two sides of a thin sheet apart.
    order = (kept.argmin(axis=1)[:, None] + np.arange(3)) % 3
    distinct, _ = distinct_rows(np.take_along_axis(kept, order, 1).astype(float))
    return has_area[distinct]
