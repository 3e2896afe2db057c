"""Turns the site's description into a few Geoms and a few Bullet bodies, from the same meshes."""

from collections import defaultdict
from math import ceil

import numpy as np
from panda3d.bullet import BulletRigidBodyNode, BulletTriangleMesh, BulletTriangleMeshShape
from panda3d.core import LODNode, NodePath, Point3

from game.level.level import Level
from game.level.proving_ground.grounds import Ground
from game.level.proving_ground.site import Rectangle, Site
from game.render.looks import Layer, Look, cast_no_shadow, draw_after_solids, set_look
from models.mesh import Floats, Mesh, merge
from models.primitives import grid_corners
from models.scenery.lettering import lettering_node
from models.textures import ground_texture

TILE = 40.0  # m; Bullet's contacts get noisy on triangles that are much larger
CHUNK = 180.0  # m along the side of a square that is drawn or culled as one
CHUNK_TRIANGLES = 1500  # a mesh with fewer is cheaper to draw whole than in chunks
CHUNKED_REACH = 400.0  # m from the origin
DETAIL_CHUNK = 80.0  # m
DETAIL_REACH = 65.0  # m within which paint and small stones show, at the lowest quality
FRICTION = 0.9  # for bodies that slide on the level; tires have their own


def assemble(site: Site) -> None:
    level = site.level
    colliding: dict[str | None, list[Mesh]] = defaultdict(list)

    tiles: dict[Ground, list[Floats]] = defaultdict(list)
    for patch, ground in site.flat_ground():
        tiles[ground].append(_tiles(patch))
    for ground, corners in tiles.items():
        mesh = Mesh.from_triangles(np.concatenate(corners), ground.paint).welded()
        flat = _draw_ground(level, mesh, ground.texture)
        cast_no_shadow(flat)
        draw_after_solids(flat, Layer.GROUND)
        colliding[ground.surface].append(mesh)

    for ground, meshes in site.solids.items():
        _draw_ground(level, merge(meshes), ground.texture)
        colliding[ground.surface] += meshes
    for ground, meshes in site.details.items():
        cast_no_shadow(_draw_ground(level, merge(meshes), ground.texture, DETAIL_REACH))
        colliding[ground.surface] += meshes
    for ground, meshes in site.heightfields.items():
        _draw_ground(level, merge(meshes), ground.texture)

    set_look(_draw(level, merge(site.fixtures), "fixtures"), Look.MATTE)
    colliding[None] = site.fixtures

    markings = _draw_ground(level, merge(site.markings), "asphalt", DETAIL_REACH)
    letters = lettering_node(site.letterings)
    letters.reparent_to(level.root)
    draw_after_solids(letters, Layer.LETTERING)
    for decal in (markings, letters):
        decal.name = "paint"
        decal.set_depth_offset(1)
        cast_no_shadow(decal)

    for surface, meshes in colliding.items():
        level.add_body(_static_body(merge(meshes), surface))


def _tiles(patch: Rectangle) -> Floats:
    xs = np.linspace(patch.left, patch.right, ceil((patch.right - patch.left) / TILE) + 1)
    ys = np.linspace(patch.near, patch.far, ceil((patch.far - patch.near) / TILE) + 1)
    return grid_corners(np.stack(np.broadcast_arrays(xs, ys[:, None], 0.0), axis=-1))


def _draw_ground(level: Level, mesh: Mesh, texture: str, reach: float | None = None) -> NodePath:
    node = _draw(level, mesh, texture) if reach is None else _draw_nearby(level, mesh, reach)
    node.set_texture(ground_texture(texture))
    set_look(node, Look.GROUND)
    return node


def _draw(level: Level, mesh: Mesh, name: str) -> NodePath:
    if len(mesh.triangles) < CHUNK_TRIANGLES:
        return mesh.attach_to(level.root, name)
    group = level.root.attach_new_node(name)
    for chunk in _chunks(mesh, CHUNK):
        chunk.attach_to(group, name)
    return group


def _draw_nearby(level: Level, mesh: Mesh, reach: float) -> NodePath:
    """Triangles smaller than a pixel cost a software renderer more than all the large ones."""
    group = level.root.attach_new_node("details")
    for chunk in _chunks(mesh, DETAIL_CHUNK):
        low, high = chunk.bounds()
        switch = LODNode("nearby")
        switch.center = Point3(*(low + high) / 2)
        switch.add_switch(reach + float(np.linalg.norm(high - low)) / 2, 0)
        chunk.attach_to(group.attach_new_node(switch))
    return group


def _chunks(mesh: Mesh, side: float) -> list[Mesh]:
    # The outermost chunks reach to the horizon.
    places = np.clip(mesh.vertices[mesh.triangles[:, 0], :2], -CHUNKED_REACH, CHUNKED_REACH)
    cells = np.rint(places / side) @ (1, 1j)
    return [mesh.only(cells == cell) for cell in np.unique(cells)]


def _static_body(mesh: Mesh, surface: str | None) -> BulletRigidBodyNode:
    triangles = BulletTriangleMesh()
    triangles.add_geom(mesh.node().get_geom(0), remove_duplicate_vertices=False)
    body = BulletRigidBodyNode(surface or "fixtures")
    body.add_shape(BulletTriangleMeshShape(triangles, dynamic=False))
    body.friction = FRICTION
    if surface is not None:
        body.set_tag("surface", surface)
    return body
