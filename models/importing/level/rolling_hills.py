"""A level file of any size, for measuring how fast levels load and how they drive."""

import math

import numpy as np

from models.importing.gltf.writer import Writer
from models.importing.level.heightmap import Heightmap
from models.importing.level.terrain import Y_UP_TO_Z_UP


def rolling_hills(triangles: int, side: float = 400.0) -> bytes:
    """A GLB file of at least so many triangles, over `z = 0.3 sin(0.3 x) cos(0.23 y)`."""
    count = math.ceil(math.sqrt(triangles / 2)) + 1
    x = np.linspace(-side / 2, side / 2, count)
    samples = np.sin(0.3 * x) * np.cos(0.23 * x)[:, None]
    grid = Heightmap(samples, side / (count - 1), 0.3).patch(slice(None), slice(None))
    grid = grid.moved(Y_UP_TO_Z_UP.T)
    writer = Writer()
    points = grid.positions.astype(np.float32)
    attributes = {
        "POSITION": writer.accessor(points, min=points.min(0).tolist(), max=points.max(0).tolist()),
        "NORMAL": writer.accessor(np.asarray(grid.normals, np.float32)),
    }
    indices = writer.accessor(grid.triangles.astype(np.uint32).ravel())
    mesh = writer.add("meshes", primitives=[{"attributes": attributes, "indices": indices}])
    writer.add("scenes", nodes=[writer.add("nodes", name="hills", mesh=mesh)])
    return writer.glb()
