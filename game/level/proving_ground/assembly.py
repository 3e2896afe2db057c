"""Turns the site's description into a few Geoms and a few Bullet bodies, from the same meshes."""

from collections import defaultdict
from math import ceil

import numpy as np
from panda3d.bullet import BulletRigidBodyNode, BulletTriangleMesh, BulletTriangleMeshShape
from panda3d.core import NodePath

from game.level.level import Level
from game.level.proving_ground.grounds import Ground
from game.level.proving_ground.site import Rectangle, Site
from game.render.looks import Look, cast_no_shadow, draw_after_solids, set_look
from models.mesh import Floats, Mesh, merge
from models.primitives import grid_corners
from models.scenery.lettering import lettering_node
from models.textures import ground_texture

TILE = 40.0  # m; Bullet's contacts get noisy on triangles that are much larger
CHUNK = 130.0  # m along the side of a square that is drawn or culled as one
CHUNK_TRIANGLES = 1500  # a mesh with fewer is cheaper to draw whole than in chunks
FRICTION = 0.9  # for bodies that slide on the level; tires have their own


def assemble(site: Site) -> None:
    level = site.level
    colliding: dict[str | None, list[Mesh]] = defaultdict(list)

    tiles: dict[Ground, list[Floats]] = defaultdict(list)
    for patch, ground in site.flat_ground():
        tiles[ground].append(_tiles(patch))
    for ground, corners in tiles.items():
        mesh = Mesh.from_triangles(np.concatenate(corners), ground.paint).welded()
        cast_no_shadow(_draw_ground(level, mesh, ground.texture))
        colliding[ground.surface].append(mesh)

    for ground, meshes in site.solids.items():
        _draw_ground(level, merge(meshes), ground.texture)
        colliding[ground.surface] += meshes
    for ground, meshes in site.heightfields.items():
        _draw_ground(level, merge(meshes), ground.texture)

    set_look(_draw(level, merge(site.fixtures), "fixtures"), Look.MATTE)
    colliding[None] = site.fixtures

    markings = _draw_ground(level, merge(site.markings), "asphalt")
    letters = lettering_node(site.letterings)
    letters.reparent_to(level.root)
    # Lettering is blended, and goes under skid marks and smoke, which are too.
    draw_after_solids(letters)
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


def _draw_ground(level: Level, mesh: Mesh, texture: str) -> NodePath:
    node = _draw(level, mesh, texture)
    node.set_texture(ground_texture(texture))
    set_look(node, Look.GROUND)
    return node


def _draw(level: Level, mesh: Mesh, name: str) -> NodePath:
    if len(mesh.triangles) < CHUNK_TRIANGLES:
        return mesh.attach_to(level.root, name)
    group = level.root.attach_new_node(name)
    # The outermost chunks reach to the horizon.
    cells = np.clip(np.rint(mesh.vertices[mesh.triangles[:, 0], :2] / CHUNK), -2, 2) @ (5, 1)
    for cell in np.unique(cells):
        mesh.only(cells == cell).attach_to(group, name)
    return group


def _static_body(mesh: Mesh, surface: str | None) -> BulletRigidBodyNode:
    triangles = BulletTriangleMesh()
    triangles.add_geom(mesh.node().get_geom(0), remove_duplicate_vertices=False)
    body = BulletRigidBodyNode(surface or "fixtures")
    body.add_shape(BulletTriangleMeshShape(triangles, dynamic=False))
    body.friction = FRICTION
    if surface is not None:
        body.set_tag("surface", surface)
    return body
