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
from game.level.proving_ground.site import Grove, Rectangle, Site
from models.mesh import Floats, Integers, Mesh, distinct_rows, merge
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
GROVE_CHUNK = 130.0  # m
GROVE_REACH = 70.0  # m from such a chunk within which its plants have all their facets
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
        draw_as_ground(_draw_pieces(site, meshes, ground.texture), ground.texture)
        colliding[ground.surface] += meshes
    for ground, meshes in site.details.items():
        mesh = merge(meshes)
        cast_no_shadow(draw_as_ground(_draw_nearby(level, mesh), ground.texture))
        colliding[ground.surface].append(mesh)
    for ground, meshes in site.heightfields.items():
        draw_as_ground(_draw_pieces(site, meshes, ground.texture), ground.texture)

    plants = {grove.near for grove in site.groves}
    structures = [mesh for mesh in site.fixtures if mesh not in plants]
    set_look(fixtures := _draw_pieces(site, structures, "fixtures"), Look.MATTE)
    draw_after_solids(fixtures, Layer.SCENERY)
    if site.groves:
        set_look(_draw_groves(level, site.groves), Look.MATTE)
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


def _draw_pieces(site: Site, pieces: list[Mesh], name: str) -> NodePath:
    """A piece with many small facets, such as the loop, is drawn coarsely from afar."""
    group, plain = site.level.root.attach_new_node(name), []
    for piece in pieces:
        if distant := site.stand_ins.get(piece) or _coarse_copy(piece):
            _switch(piece, FINE_REACH, distant).reparent_to(group)
        else:
            plain.append(piece)
    if plain:
        _draw(site.level, merge(plain).welded(), name).reparent_to(group)
    return group


def _coarse_copy(piece: Mesh) -> Mesh | None:
    """None unless that saves many triangles. Rounding keeps both sides of a seam in one cell."""
    if len(piece.triangles) <= FINE_TRIANGLES:
        return None
    coarse = coarsened(replace(piece, vertices=piece.vertices.round(6)), COARSE_CELL)
    return coarse if 2 * len(coarse.triangles) < len(piece.triangles) else None


def _draw_groves(level: Level, groves: list[Grove]) -> NodePath:
    """In chunks of whole plants."""
    group = level.root.attach_new_node("plants")
    _, cells = distinct_rows(
        np.rint(np.vstack([each.places[:, :2] for each in groves]) / GROVE_CHUNK)
    )
    counts = [len(grove.places) for grove in groves]

    def chunks(meshes: list[Mesh]) -> list[Mesh]:
        sizes = [len(mesh.triangles) // count for mesh, count in zip(meshes, counts, strict=True)]
        return _split(merge(meshes), cells.repeat(np.repeat(sizes, counts)))

    near, distant = (
        chunks([each.near for each in groves]),
        chunks([each.distant for each in groves]),
    )
    for mesh, stand_in in zip(near, distant, strict=True):
        _switch(mesh, GROVE_REACH, stand_in).reparent_to(group)
    return group


def _switch(mesh: Mesh, within: float, distant: Mesh | None = None) -> NodePath:
    """Shows `mesh` to a camera that is within so many meters of it, and any `distant` beyond."""
    (low, high), switch = mesh.bounds(), LODNode("nearby")
    reach, path = within + float(np.linalg.norm(high - low)) / 2, NodePath(switch)
    switch.center = Point3(*(low + high) / 2)
    switch.add_switch(reach, 0)
    mesh.attach_to(path)
    if distant:
        switch.add_switch(inf, reach)
        draw_after_solids(distant.attach_to(path, "distant"), Layer.SCENERY)
    return path


def _draw_nearby(level: Level, mesh: Mesh) -> NodePath:
    """Triangles smaller than a pixel cost a software renderer more than all the large ones."""
    group = level.root.attach_new_node("details")
    for chunk in _chunks(mesh, DETAIL_CHUNK):
        _switch(chunk, DETAIL_REACH).reparent_to(group)
    return group


def _chunks(mesh: Mesh, side: float) -> list[Mesh]:
    # The outermost chunks reach to the horizon.
    places = np.clip(mesh.vertices[mesh.triangles[:, 0], :2], -CHUNKED_REACH, CHUNKED_REACH)
    return _split(mesh, distinct_rows(np.rint(places / side))[1])


def _split(mesh: Mesh, cells: Integers) -> list[Mesh]:
    """By a number for each triangle."""
    return [mesh.only(cells == cell) for cell in range(cells.max() + 1)]
