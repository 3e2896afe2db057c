"""The kinds of ground that fleets are timed on. All but the boxes and hulls are the same hills."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import (
    BulletBoxShape,
    BulletConvexHullShape,
    BulletHeightfieldShape,
    BulletRigidBodyNode,
    BulletShape,
    BulletTriangleMesh,
    BulletTriangleMeshShape,
    BulletWorld,
    ZUp,
)
from panda3d.core import NodePath, PNMImage, PTA_int, PTA_LVecBase3f, Texture, Vec3

SIDE = 400  # m
AMPLITUDE = 0.3  # m
TILE = 5.0  # m; 32 by 32 of them lie under a hundred cars and their way ahead
TILES = 32

Placed = list[tuple[BulletShape, Vec3]]


def hills(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    heights: NDArray[np.float64] = AMPLITUDE * np.sin(0.3 * x) * np.cos(0.23 * y)
    return heights


def hills_mesh(side: float, cell: float) -> Placed:
    count = round(side / cell) + 1
    x, y = np.meshgrid(*[np.linspace(-side / 2, side / 2, count)] * 2)
    corner = np.arange(count * count).reshape(count, count)[:-1, :-1].reshape(-1, 1)
    points, indices = PTA_LVecBase3f(), PTA_int()
    points.set_data(np.stack([x, y, hills(x, y)], axis=-1).astype(np.float32).tobytes())
    indices.set_data(
        np.add(corner, [0, 1, count + 1, 0, count + 1, count]).astype(np.int32).tobytes()
    )
    mesh = BulletTriangleMesh()
    mesh.add_array(points, indices)
    return [(BulletTriangleMeshShape(mesh, dynamic=False), Vec3(0))]


def _heightfield() -> Placed:
    x, y = np.meshgrid(*[np.linspace(-SIDE / 2, SIDE / 2, SIDE + 1)] * 2)
    texture, image = Texture(), PNMImage()
    texture.setup_2d_texture(SIDE + 1, SIDE + 1, Texture.T_unsigned_short, Texture.F_luminance)
    texture.set_ram_image(((hills(x, y) / AMPLITUDE + 1) * 32767).astype(np.uint16).tobytes())
    texture.store(image)
    return [(BulletHeightfieldShape(image, 2 * AMPLITUDE, ZUp), Vec3(0))]


def _tiles(shape: Callable[[], BulletShape]) -> Placed:
    """Paving stones, each up to 20 mm off the level."""
    steps = np.random.default_rng(0).uniform(-0.02, 0.02, (TILES, TILES))
    return [
        (shape(), Vec3((i - TILES / 2) * TILE, (j - TILES / 2) * TILE, step - 0.5))
        for (i, j), step in np.ndenumerate(steps)
    ]


def _beveled_stone() -> BulletShape:
    shape = BulletConvexHullShape()
    for half, z in ((TILE / 2, -0.5), (TILE / 2, 0.44), (TILE / 2 - 0.2, 0.46)):
        for x, y in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
            shape.add_point((x * half, y * half, z))
    return shape


GROUNDS: dict[str, Callable[[], Placed]] = {
    "mesh": lambda: hills_mesh(SIDE, 1.0),
    "heightfield": _heightfield,
    "1,000 boxes": lambda: _tiles(lambda: BulletBoxShape(Vec3(TILE / 2, TILE / 2, 0.5))),
    "1,000 hulls": lambda: _tiles(_beveled_stone),
    "dense mesh": lambda: hills_mesh(160, 0.2),
}


@cache
def _shapes(ground: str) -> Placed:
    return GROUNDS[ground]()


def world_with(ground: str, surface: str = "") -> BulletWorld:
    world = BulletWorld()
    world.set_gravity((0, 0, -9.81))
    for shape, position in _shapes(ground):
        node = BulletRigidBodyNode(ground)
        node.add_shape(shape)
        if surface:
            node.set_tag("surface", surface)
        NodePath(node).set_pos(position)
        world.attach(node)
    return world
