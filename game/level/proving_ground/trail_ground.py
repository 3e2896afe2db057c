"""The trail's land as one heightfield with a map of surfaces, drawn coarsely from afar."""

import itertools
from dataclasses import replace

import numpy as np
from panda3d.core import LODNode, NodePath, Point3

from drivekit.render.looks import Layer, cast_no_shadow, draw_after_solids, draw_as_ground
from drivekit.render.stage import FAR
from game.level.proving_ground import forms
from game.level.proving_ground.grounds import DIRT, GRASS
from game.level.proving_ground.site import Plot
from game.level.proving_ground.trail_land import CELL, GROUNDS, LAND, Land
from models.grids import grid_triangles
from models.mesh import Floats, Integers, Mesh, Paint
from physics import SurfaceMap

CHUNK_CELLS = (18, 30)  # rows and columns
COARSE_STRIDE = 3  # cells
FINE_REACH = 25.0  # m from a chunk within which it is drawn in full, at the lowest quality
SKIRT = 1.0  # m that a coarse chunk's border hangs down, to close the gap to a fine one
CLIFF = Paint("#8d8478")


def lay_ground(plot: Plot, land: Land) -> None:
    middle = plot.at((LAND.left + LAND.right) / 2, (LAND.near + LAND.far) / 2)
    body, mesh = forms.heightfield(middle, land.heights, CELL, GRASS)
    size = (CELL * np.array(land.grounds.shape[::-1])).tolist()  # a cell around each point
    SurfaceMap(land.grounds, [ground.surface for ground in GROUNDS], size).apply(body)

    mesh = middle.place(replace(mesh, paints=_paints(land, mesh.normals)))
    root = plot.site.level.root.attach_new_node("trail")
    cast_no_shadow(root)
    draw_after_solids(root, Layer.GROUND)
    points, (rows, columns) = np.arange(land.heights.size).reshape(land.heights.shape), CHUNK_CELLS
    for row, column in itertools.product(
        range(0, len(points) - 1, rows), range(0, len(points[0]) - 1, columns)
    ):
        chunk = points[row : row + rows + 1, column : column + columns + 1]
        _draw_chunk(root, mesh, land.grounds.ravel(), chunk)


def _paints(land: Land, normals: Floats) -> Floats:
    kinds = land.grounds.reshape(-1, 1)
    paints: Floats = np.array([ground.paint.row() for ground in GROUNDS])[kinds[:, 0]]
    cliff = np.clip((0.85 - normals[:, 2:]) / 0.1, 0, 1) * (kinds == GROUNDS.index(GRASS))
    paints += (CLIFF.row() - paints) * cliff
    # Crests are lighter than hollows, which shows a shape that a high sun hides.
    bulge = -sum(np.gradient(np.gradient(land.heights, axis=n), axis=n) for n in (0, 1))
    paints[:, :3] *= 1 + np.clip(1.6 * np.reshape(bulge, (-1, 1)), -0.25, 0.2)
    return paints


def _draw_chunk(root: NodePath, whole: Mesh, kinds: Integers, points: Integers) -> None:
    """`points` is a grid of indices into the vertices of the whole."""
    mesh, switch = _sheet(whole, points), LODNode("chunk")
    low, high = mesh.bounds()
    reach = FINE_REACH + float(np.linalg.norm(high - low)) / 2
    switch.center = Point3(*(low + high) / 2)
    switch.add_switch(reach, 0)
    switch.add_switch(FAR, reach)
    chunk = root.attach_new_node(switch)

    fine = chunk.attach_new_node("fine")
    by_triangle = np.sort(kinds[points.ravel()][mesh.triangles])[:, 1]
    for kind in np.unique(by_triangle):
        draw_as_ground(mesh.only(by_triangle == kind).attach_to(fine), GROUNDS[kind].texture)

    sparse = points[::COARSE_STRIDE, ::COARSE_STRIDE]
    coarse = _sheet(whole, np.pad(sparse, 1, mode="edge"))
    coarse.vertices[:, 2] -= np.pad(np.zeros(sparse.shape), 1, constant_values=SKIRT).ravel()
    distant = draw_as_ground(coarse.attach_to(chunk, "distant"), DIRT.texture)
    draw_after_solids(distant, Layer.SCENERY)


def _sheet(whole: Mesh, points: Integers) -> Mesh:
    used, triangles = points.ravel(), grid_triangles(*points.shape)
    return Mesh(whole.vertices[used], whole.normals[used], whole.paints[used], triangles)
