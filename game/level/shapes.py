"""Bullet's collision shapes from arrays, with no Python loop over their elements."""

import numpy as np
from panda3d.bullet import BulletHeightfieldShape, BulletTriangleMesh, BulletTriangleMeshShape, ZUp
from panda3d.core import PNMImage, PTA_int, PTA_LVecBase3f, StringStream

from models.importing.geometry import Geometry
from models.importing.level.heightmap import Heightmap

# Bullet's compressed tree numbers at most 2 million, and smaller shapes let progress be shown.
MOST_SHAPE_TRIANGLES = 2**18


def mesh_shape(geometry: Geometry) -> BulletTriangleMeshShape:
    points, indices = PTA_LVecBase3f(), PTA_int()
    points.set_data(geometry.positions.astype(np.float32).tobytes())
    indices.set_data(geometry.triangles.astype(np.int32).tobytes())
    mesh = BulletTriangleMesh()
    mesh.add_array(points, indices, False)
    return BulletTriangleMeshShape(mesh, dynamic=False)


def heightfield_shape(heightmap: Heightmap) -> BulletHeightfieldShape:
    """A shape with cells of 1 m, which is centered on its node in height too."""
    rows, columns = heightmap.shares.shape
    grays = np.rint(heightmap.shares[::-1] * 0xFFFF).astype(">u2")
    image = PNMImage()
    image.read(StringStream(f"P5 {columns} {rows} 65535\n".encode() + grays.tobytes()), "map.pgm")
    shape = BulletHeightfieldShape(image, heightmap.height, ZUp)
    shape.set_use_diamond_subdivision(False)
    return shape
