"""Tires, rims and brakes. Each wheel is built for the right side, around its hub."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from models.mesh import Mesh, Paint, merge, rotations
from models.primitives import box, cylinder, extrusion, lathe, loft
from models.vehicles import paints
from models.vehicles.dimensions import Dimensions
from models.vehicles.model import WheelMeshes

SIDES = 24
TWIN_WIDTH = 1.0  # radii; a heavy wheel that is wider stands for twin tires


class WheelStyle(NamedTuple):
    rim: float  # its radius over the tire's
    spokes: int
    spoke_width: float  # over the rim's radius
    paint: Paint = paints.ALLOY
    caliper: Paint = paints.STEEL
    has_lugs: bool = False
    is_heavy: bool = False  # a dished steel wheel, with holes between its spokes


def wheels_for(dimensions: Dimensions, style: WheelStyle) -> list[WheelMeshes]:
    return [wheel(tire.radius, tire.width, style) for tire in dimensions.tires]


@lru_cache(maxsize=32)
def wheel(radius: float, width: float, style: WheelStyle) -> WheelMeshes:
    half, rim = width / 2, radius * style.rim
    if style.is_heavy and width > TWIN_WIDTH * radius:
        tires = _tire(radius, 0.47 * half, rim, style.has_lugs).moved(0.53 * half).both_sides()
        face = 0.35 * half
    else:
        tires, face = _tire(radius, half, rim, style.has_lugs), 0.9 * half
    parts = [tires, _rim(rim, half, style.paint)]
    if style.is_heavy:
        return WheelMeshes(merge([*parts, _steel_disc(rim, face, style)]))
    parts += [_spokes(rim, face, style), brake_disc(0.72 * rim).moved(face - 0.3 * rim)]
    return WheelMeshes(merge(parts), caliper(0.78 * rim, style.caliper).moved(face - 0.3 * rim))


def around(mesh: Mesh, count: int, start: float = 0.0) -> Mesh:
    """Copies spread evenly round the axle, the first at `start` of the way to the next."""
    return mesh.copies(rotations((np.arange(count) + start) * (2 * np.pi / count), axis=0))


def spun(profile: list[tuple[float, float]], paint: Paint, sides: int = SIDES) -> Mesh:
    """A smooth surface round the axle through (radius, x) points."""
    return lathe(profile, paint, "x", sides).smooth(50)


def tread_marks(places: list[tuple[float, float, float]], count: int, start: float = 0.0) -> Mesh:
    """Dark grooves along (radius, x, radians round the axle), by which a spin can be seen."""
    radius, x, turn = np.array(places).T
    edges = [
        np.column_stack([x, radius * np.cos(turn + aside), radius * np.sin(turn + aside)])
        for aside in (-0.018, 0.018)
    ]
    cells = np.stack([edges[0][:-1], edges[1][:-1], edges[1][1:], edges[0][1:]], axis=1)
    return around(Mesh.from_triangles(cells[:, [0, 1, 2, 0, 2, 3]], paints.GROOVE), count, start)


def _tire(radius: float, half: float, rim: float, has_lugs: bool) -> Mesh:
    tread = radius * (0.945 if has_lugs else 0.997)
    wall = tread - rim
    outer = [(tread, 0.72 * half), (tread - 0.2 * wall, 0.96 * half), (rim + 0.4 * wall, half)]
    outer.append((rim, 0.9 * half))
    carcass = spun([(r, -x) for r, x in reversed(outer)] + outer, paints.RUBBER)
    if has_lugs:
        return carcass + _lugs(radius, tread - 0.3 * wall, half)
    top = 1.003 * tread
    marks = tread_marks(
        [(top, 0.36 * half, 0.05), (top, 0.73 * half, 0), (top - 0.2 * wall, 0.975 * half, 0)],
        SIDES,
    )
    ring = lathe([(top, 0.22 * half), (top, 0.34 * half)], paints.GROOVE, "x", SIDES)
    return carcass + (marks + ring).both_sides()


def _lugs(radius: float, root: float, half: float) -> Mesh:
    """Blocks that wrap over the shoulders, with the two sides' out of step."""
    count = 16
    length = 0.3 * 2 * np.pi * radius / count
    section = [(0.06, 0.92 * radius), (0.1, 0.994 * radius), (0.9, 0.994 * radius), (1.03, root)]
    ends = [[(x * half, y + 0.5 * length * x, z) for x, z in section] for y in (-length, length)]
    lug = loft(ends, paints.RUBBER).moved(y=-0.25 * length)
    lug = lug.only(lug.face_normals()[:, 2] > -0.5).welded()
    return around(lug, count) + around(lug.mirrored(), count, 0.5)


def _rim(rim: float, half: float, paint: Paint) -> Mesh:
    lip = spun([(1.03 * rim, 0.88 * half), (rim, 0.97 * half), (0.92 * rim, 0.9 * half)], paint)
    barrel = lathe(
        [(0.92 * rim, 0.9 * half), (0.9 * rim, -0.2 * half), (0, -0.2 * half)],
        paints.SHADOW,
        "x",
        12,
    )
    back = lathe([(0, -0.5 * half), (1.06 * rim, -0.9 * half)], paints.SHADOW, "x", 12)
    return merge([lip, barrel.scaled(1, 1.04, 1.04), back])


def _spokes(rim: float, face: float, style: WheelStyle) -> Mesh:
    def section(z: float, half_width: float, x: float) -> list[tuple[float, float, float]]:
        back = x - 0.12 * rim
        edge = 0.6 * half_width
        return [(back, -half_width, z), (x, -edge, z), (x, edge, z), (back, half_width, z)]

    width = style.spoke_width * rim / 2
    ends = [section(0.12 * rim, 1.1 * width, face - 0.06 * rim), section(0.95 * rim, width, face)]
    spoke = loft(ends, style.paint, caps=False)
    boss = [(0.3 * rim, face - 0.2 * rim), (0.25 * rim, face - 0.03 * rim), (0, face - 0.03 * rim)]
    cap = cylinder(0.11 * rim, 0.04 * rim, paints.TRIM, "x", 8).moved(face - 0.03 * rim)
    return merge([around(spoke, style.spokes), spun(boss, style.paint, 10), cap])


def _steel_disc(rim: float, face: float, style: WheelStyle) -> Mesh:
    deep, boss = face - 0.22 * rim, face - 0.02 * rim
    dish = spun(
        [(0.95 * rim, deep), (0.58 * rim, deep), (0.48 * rim, boss), (0, boss)], style.paint, 16
    )
    hole = cylinder(0.1 * rim, 0.02 * rim, paints.SHADOW, "x", 6).moved(deep, 0, 0.74 * rim)
    nut = box(np.full(3, 0.07 * rim), paints.STEEL, (boss, 0, 0.38 * rim))
    hub = cylinder(0.27 * rim, 0.2 * rim, paints.CHASSIS, "x", 10, 0.2 * rim).smooth().moved(boss)
    hole = hole.only(hole.face_normals()[:, 0] > 0.5)
    return merge([dish, hub, around(hole + nut, style.spokes)])


def brake_disc(radius: float) -> Mesh:
    return cylinder(radius, 0.05 * radius, paints.STEEL, "x", 16).smooth()


def caliper(radius: float, paint: Paint) -> Mesh:
    """Grips a disc of about this radius, behind the axle."""
    turn = np.radians(np.linspace(130, 200, 4))
    arc = np.column_stack([np.cos(turn), np.sin(turn)]) * radius
    return extrusion(
        np.vstack([arc * 1.06, arc[::-1] * 0.66]), -0.14 * radius, 0.14 * radius, paint
    )
