"""Bullet's collision shapes from arrays, with no Python loop over their elements."""

import numpy as np
from numpy.typing import ArrayLike
from panda3d.bullet import BulletHeightfieldShape, BulletTriangleMesh, BulletTriangleMeshShape, ZUp
from panda3d.core import PNMImage, PTA_int, PTA_LVecBase3f, StringStream

from models.mesh import Floats

HEIGHT_STEPS = 0xFFFF  # Panda3D takes a heightfield as an image, of 16 bits at most


def mesh_shape(positions: Floats, triangles: ArrayLike) -> BulletTriangleMeshShape:
    points, indices = PTA_LVecBase3f(), PTA_int()
    points.set_data(positions.astype(np.float32).tobytes())
    indices.set_data(np.asarray(triangles, np.int32).tobytes())
    mesh = BulletTriangleMesh()
    mesh.add_array(points, indices, False)
    return BulletTriangleMeshShape(mesh, dynamic=False)


def heightfield_shape(fractions: Floats, height: float) -> BulletHeightfieldShape:
    """Cells of 1 m, from fractions of `height` in rows along +Y. It is centered in height too."""
    rows, columns = fractions.shape
    grays = np.rint(fractions[::-1] * HEIGHT_STEPS).astype(">u2")
    header = f"P5 {columns} {rows} {HEIGHT_STEPS}\n".encode()
    image = PNMImage()
    image.read(StringStream(header + grays.tobytes()), "map.pgm")
    shape = BulletHeightfieldShape(image, height, ZUp)
    shape.set_use_diamond_subdivision(False)
    return shape
