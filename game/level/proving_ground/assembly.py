"""Turns the site's description into a few Geoms and a few Bullet bodies, from the same meshes."""

from collections import defaultdict
from dataclasses import replace
from math import ceil, inf

import numpy as np
from panda3d.core import LODNode, NodePath, Point3

from drivekit.level.level import Level
from drivekit.level.shapes import mesh_shape
from drivekit.render.looks import (
    Layer,
    Look,
    cast_no_shadow,
    draw_after_solids,
    draw_as_decal,
    draw_as_ground,
    set_look,
)
from game.level.proving_ground.grounds import ASPHALT, Ground
from game.level.proving_ground.site import Rectangle, Site
from models.mesh import Floats, Mesh, distinct_rows, merge
from models.primitives import flat_corners
from models.scenery.lettering import lettering_node
from models.vehicles.lod import coarsened

TILE = 40.0  # m; Bullet's contacts, which props rest on, get noisy on much larger triangles
CHUNK = 180.0  # m along the side of a square that is drawn or culled as one
CHUNK_TRIANGLES = 1500  # a mesh with fewer is cheaper to draw whole than in chunks
CHUNKED_REACH = 400.0  # m from the origin
DETAIL_CHUNK = 80.0  # m
DETAIL_REACH = 65.0  # m within which paint and small stones show, at the lowest quality
FINE_TRIANGLES = 500  # a piece with fewer is always drawn as it is
FINE_REACH = 30.0  # m within which such a piece has all its facets, at the lowest quality
COARSE_CELL = 1.3  # m between the vertices of a distant piece


def assemble(site: Site, flat_ground: list[tuple[Rectangle, Ground]]) -> None:
    level = site.level
    colliding: dict[str | None, list[Mesh]] = defaultdict(list)

    tiles: dict[Ground, list[Floats]] = defaultdict(list)
    for patch, ground in flat_ground:
        tiles[ground].append(_tiles(patch))
    for ground, corners in tiles.items():
        mesh = Mesh.from_triangles(np.concatenate(corners), ground.paint).welded()
        flat = _draw_ground(level, mesh, ground)
        cast_no_shadow(flat)
        draw_after_solids(flat, Layer.GROUND)
        colliding[ground.surface].append(mesh)

    for ground, meshes in site.solids.items():
        draw_as_ground(_draw_pieces(level, meshes, ground.texture), ground.texture)
        colliding[ground.surface] += meshes
    for ground, meshes in site.details.items():
        mesh = merge(meshes)
        cast_no_shadow(draw_as_ground(_draw_nearby(level, mesh), ground.texture))
        colliding[ground.surface].append(mesh)
    for ground, meshes in site.heightfields.items():
        _draw_ground(level, merge(meshes), ground)

    set_look(_draw_pieces(level, site.fixtures, "fixtures"), Look.MATTE)
    colliding[None] += site.fixtures
    _draw_paint(site)

    for surface, meshes in colliding.items():
        whole = merge(meshes)
        level.add_ground(mesh_shape(whole.vertices, whole.triangles), surface)


def _draw_paint(site: Site) -> None:
    markings = draw_as_ground(_draw_nearby(site.level, merge(site.markings)), ASPHALT.texture)
    letters = lettering_node(site.letterings)
    letters.reparent_to(site.level.root)
    draw_after_solids(letters, Layer.LETTERING)
    for decal in (markings, letters):
        decal.name = "paint"
        draw_as_decal(decal)


def _cuts(start: float, end: float) -> Floats:
    return np.linspace(start, end, ceil((end - start) / TILE) + 1)


def _tiles(patch: Rectangle) -> Floats:
    return flat_corners(_cuts(patch.left, patch.right), _cuts(patch.near, patch.far))


def _draw_ground(level: Level, mesh: Mesh, ground: Ground) -> NodePath:
    return draw_as_ground(_draw(level, mesh, ground.texture), ground.texture)


def _draw(level: Level, mesh: Mesh, name: str) -> NodePath:
    if len(mesh.triangles) < CHUNK_TRIANGLES:
        return mesh.attach_to(level.root, name)
    group = level.root.attach_new_node(name)
    for chunk in _chunks(mesh, CHUNK):
        chunk.attach_to(group, name)
    return group


def _draw_pieces(level: Level, pieces: list[Mesh], name: str) -> NodePath:
    """A piece with many small facets, such as the loop, is drawn coarsely from afar."""
    coarse = {  # rounding keeps the two sides of a seam in one cell
        piece: coarsened(replace(piece, vertices=piece.vertices.round(6)), COARSE_CELL)
        for piece in pieces
        if len(piece.triangles) > FINE_TRIANGLES
    }
    coarse = {p: c for p, c in coarse.items() if 2 * len(c.triangles) < len(p.triangles)}
    group = level.root.attach_new_node(name)
    _draw(level, merge(p for p in pieces if p not in coarse), name).reparent_to(group)
    for piece, distant in coarse.items():
        _switch(piece, distant).reparent_to(group)
    return group


def _switch(mesh: Mesh, distant: Mesh | None = None) -> NodePath:
    """Shows `mesh` nearby, and any `distant` beyond."""
    (low, high), switch = mesh.bounds(), LODNode("nearby")
    radius, path = float(np.linalg.norm(high - low)) / 2, NodePath(switch)
    reach = radius + (FINE_REACH if distant else DETAIL_REACH)
    switch.center = Point3(*(low + high) / 2)
    switch.add_switch(reach, 0)
    mesh.attach_to(path)
    if distant:
        switch.add_switch(inf, reach)
        distant.attach_to(path, "distant")
    return path


def _draw_nearby(level: Level, mesh: Mesh) -> NodePath:
    """Triangles smaller than a pixel cost a software renderer more than all the large ones."""
    group = level.root.attach_new_node("details")
    for chunk in _chunks(mesh, DETAIL_CHUNK):
        _switch(chunk).reparent_to(group)
    return group


def _chunks(mesh: Mesh, side: float) -> list[Mesh]:
    # The outermost chunks reach to the horizon.
    places = np.clip(mesh.vertices[mesh.triangles[:, 0], :2], -CHUNKED_REACH, CHUNKED_REACH)
    _, cells = distinct_rows(np.rint(places / side))
    return [mesh.only(cells == cell) for cell in range(cells.max() + 1)]
