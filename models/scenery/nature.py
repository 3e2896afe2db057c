"""Trees and rocks of a few triangles each, and a way to plant many at once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.mesh import Floats, Mesh, Paint, merge, rotations
from models.primitives import lathe

BARK, STONE = Paint("#7a5234"), Paint("#a3a39e")


class Plant(NamedTuple):
    """A tree or a rock, and a stand-in for when it is only a few pixels wide."""

    near: Mesh
    distant: Mesh

    def scaled(self, scale: float) -> "Plant":
        return Plant(self.near.scaled(scale), self.distant.scaled(scale))


def pine_plant(foliage: Paint) -> Plant:
    tiers = (_spike(2.8, 1.6, 6.4, foliage), _spike(1.9, 4.6, 9.4, foliage).turned(45))
    return Plant(pine(foliage), _rounded(merge([_spike(0.6, -0.6, 5, BARK, 3), *tiers])))


def broadleaf_plant(foliage: Paint) -> Plant:
    crown = lathe([(2.3, 2.6), (3.0, 5.2), (0, 7.4)], foliage, sides=4)
    return Plant(broadleaf(foliage), _rounded(_spike(0.6, -0.6, 6, BARK, 3) + crown))


def rock_plant() -> Plant:
    return Plant(rock(), _rounded(_spike(1.9, -0.6, 1.2, STONE)))


def pine(foliage: Paint) -> Mesh:
    tiers = [(2.5, 1.6, 5.6), (1.9, 3.9, 7.4), (1.25, 6.0, 9.4)]  # radius, bottom, tip
    return _trunk(0.32, 2.4) + merge(
        _spike(radius, bottom, tip, foliage, 6).turned(30 * index)
        for index, (radius, bottom, tip) in enumerate(tiers)
    )


def broadleaf(foliage: Paint) -> Mesh:
    crown = lathe([(0, 2.2), (2.3, 3.0), (2.8, 4.9), (1.7, 6.7), (0, 7.2)], foliage, sides=6)
    return _trunk(0.36, 2.8) + twisted(crown, 0.3)


def rock() -> Mesh:
    boulder = lathe([(1.3, -0.6), (1.1, 0.6), (0, 1.1)], STONE, sides=5)
    return twisted(boulder, 0.5).scaled(1.3, 0.9, 1.0)


def scatter(model: Mesh, places: Floats, random: np.random.Generator) -> Mesh:
    """A copy at each of the (n, 3) places, each with its own heading, size and shade."""
    count = len(places)
    turns = rotations(random.uniform(0, 2 * np.pi, count), axis=2)
    grove = model.copies(turns * random.uniform(0.85, 1.6, (count, 1, 1)), places[:, None])
    grove.paints[:, :3] *= random.uniform(0.75, 1.25, count).repeat(len(model.vertices))[:, None]
    return grove


def _spike(radius: float, bottom: float, tip: float, paint: Paint, sides: int = 4) -> Mesh:
    return lathe([(radius, bottom), (0, tip)], paint, sides=sides)


def _rounded(mesh: Mesh) -> Mesh:
    """Smooth faces share their vertices, and so there are a third as many to light."""
    return mesh.smooth(179)


def _trunk(radius: float, height: float) -> Mesh:
    # It starts underground, so that it meets a hillside all the way around.
    return lathe([(1.3 * radius, -0.6), (0.8 * radius, height)], BARK, sides=4)


def twisted(mesh: Mesh, radians_per_meter: float) -> Mesh:
    """Wrung about Z, which breaks a lathe's regular bands into facets."""
    x, y, z = mesh.vertices.T
    flat = (x + 1j * y) * np.exp(1j * radians_per_meter * z)
    return replace(mesh, vertices=np.column_stack([flat.real, flat.imag, z])).flat()
