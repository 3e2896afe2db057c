"""The wheels that run inside a track's belt."""

from functools import lru_cache

import numpy as np

from models.mesh import Mesh, Paint, merge
from models.primitives import box, extrusion, lathe
from models.vehicles import paints
from models.vehicles.belt import THICKNESS
from models.vehicles.model import WheelMeshes
from models.vehicles.wheels import around, spun


@lru_cache(maxsize=8)
def road_wheel(radius: float, width: float, paint: Paint) -> WheelMeshes:
    """Fits inside a belt whose outside has this radius."""
    r, x = radius * (1 - THICKNESS), 0.42 * width
    tire = spun([(0, -x), (r, -x), (r, x), (0.84 * r, x)], paints.RUBBER, 16)
    dish = [
        (0.84 * r, x),
        (0.7 * r, 0.7 * x),
        (0.3 * r, 0.7 * x),
        (0.22 * r, 1.05 * x),
        (0, 1.05 * x),
    ]
    bolt = box(np.full(3, 0.11 * r), paints.CHASSIS, (0.7 * x, 0, 0.5 * r))
    bolts = around(bolt.only(bolt.face_normals()[:, 0] > -0.5), 6)
    return WheelMeshes(merge([tire, lathe(dish, paint, "x", 16).smooth(30), bolts]))


def sprocket(radius: float, width: float, paint: Paint) -> Mesh:
    r = radius * (1 - THICKNESS)
    tooth = extrusion(
        np.array([(-0.14, 0.8), (0.14, 0.8), (0.05, 1.14), (-0.05, 1.14)]) * r,
        0.42 * width,
        0.51 * width,
        paints.STEEL,
    )
    return road_wheel(radius, width, paint).rotating + around(tooth, 11)
