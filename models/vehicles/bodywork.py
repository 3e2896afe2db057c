"""What many bodies share: stretching to size, wheel arches, fenders, mirrors and lamps."""

from collections.abc import Iterable

import numpy as np

from models.mesh import Floats, Mesh, Paint, merge
from models.primitives import box, cylinder, extrusion, grid_corners, polygon, tube
from models.vehicles import paints
from models.vehicles.cutting import without
from models.vehicles.dimensions import Box, Tire
from physics.core.vectors import Vec3

# Arches over a hub, from the front to the rear, as (y, z) for an arch of radius 1.
_TURN = np.radians(np.linspace(-10, 190, 15))
ROUND_ARCH = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
SQUARE_ARCH = np.array([(1.1, 0), (1.0, 0.42), (0.58, 1), (-0.58, 1), (-1.0, 0.42), (-1.1, 0)])

STEERING_ROOM = 0.55  # radii, inboard of a tire


class Stretch:
    """Takes a design, drawn at the size of a typical vehicle, to the size of this one."""

    def __init__(self, design: Box, wanted: Box) -> None:
        self._scale = np.array(wanted.size) / design.size
        self._offset = np.array(wanted.low) - self._scale * design.low

    @staticmethod
    def of_half(half: Mesh, wanted: Box, inset: float = 0.0) -> "Stretch":
        """Fits a right half into `wanted`, less a fraction of its width."""
        half_width = wanted.size.x / 2 * (1 - inset)
        design = Box.around(half.vertices)
        return Stretch(design.cut(0, 0, design.high.x), wanted.cut(0, 0, half_width))

    def __call__(self, mesh: Mesh) -> Mesh:
        return mesh.scaled(*self._scale).moved(*self._offset)

    def point(self, x: float, y: float, z: float) -> Vec3:
        return Vec3(*(self._scale * (x, y, z) + self._offset).tolist())


def with_arches(
    half: Mesh,
    tires: Iterable[Tire],
    bounds: Box,
    paint: Paint,
    gap: float = 0.14,
    lip: float = 0.16,
    shape: Floats = ROUND_ARCH,
) -> Mesh:
    """Cuts an arch for each tire, lines it, and flares it. `gap` and `lip` are in radii."""
    for tire in tires:
        hub, size = np.array(tire.hub[1:]), tire.radius * (1 + gap)
        arch = hub + shape * size
        is_clear = arch[:, 1].max() <= bounds.low.z or arch[:, 0].max() <= bounds.low.y
        if is_clear or not tire.hub.x:  # a wheel on the center line hides under the body
            continue
        wall = max(tire.hub.x - tire.width / 2 - STEERING_ROOM * tire.radius, 0.0)
        below = bounds.low.z - size
        opening = np.vstack([(arch[0, 0], below), arch, (arch[-1, 0], below)])
        sill = _lowest_near(half, arch, tire.radius * lip)
        half = without(half, opening, wall)
        half += _flare(hub, shape, size, tire.radius * lip, sill, wall, bounds, paint)
    return half


def _lowest_near(half: Mesh, arch: Floats, reach: float) -> Floats:
    """The height of the body's underside at the front and the rear of an arch."""
    corners = half.corners()
    low, high = corners.min(axis=1), corners.max(axis=1)
    ends = arch[0, 0] + reach, arch[-1, 0] - reach
    under = [high[(low[:, 1] <= y) & (high[:, 1] >= y), 2] for y in ends]
    return np.array([z.min() if len(z) else arch[0, 1] for z in under])


def _flare(
    hub: Floats,
    shape: Floats,
    size: float,
    lip: float,
    sill: Floats,
    wall: float,
    bounds: Box,
    paint: Paint,
) -> Mesh:
    face = bounds.size.x / 2
    section = [(0, wall), (0, face), (0.35 * lip, face), (lip, face - 0.8 * lip), (lip, wall)]
    rings = []
    for extra, x in section:
        line = hub + shape * (size + extra)
        line = np.vstack([(line[0, 0], sill[0]), line, (line[-1, 0], sill[1])])
        line[:, 1] = np.maximum(line[:, 1], np.where(line[:, 0] > hub[0], *sill))
        rings.append(np.column_stack([np.full(len(line), x), line]))
    grid = np.clip(rings, (0, *bounds.low[1:]), (face, *bounds.high[1:]))
    liner = Mesh.from_triangles(grid_corners(grid[1::-1]), paints.SHADOW)
    flare = Mesh.from_triangles(grid_corners(grid[:0:-1]), paint).smooth()
    back = polygon(_distinct(grid[-1])[::-1], paint)  # shows where an arch rises over the hood
    return merge([liner, flare, back, polygon(_distinct(grid[0]), paints.SHADOW)])


def _distinct(points: Floats) -> Floats:
    steps = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1)
    return points.compress(steps > 1e-9, axis=0)


def fender(tire: Tire, paint: Paint, gap: float = 0.14, shape: Floats = ROUND_ARCH[1:-1]) -> Mesh:
    """A mudguard that stands free over a tire."""
    size = tire.radius * (1 + gap)
    outline = np.vstack([shape * size, shape[::-1] * (size + 0.04 * tire.radius)])
    half = 0.54 * tire.width
    return extrusion(outline, -half, half, paint).smooth().moved(*tire.hub)


def door_mirror(x: float, y: float, z: float, paint: Paint) -> Mesh:
    """A car's, growing out of the door at this place."""
    stalk = tube([(x - 0.04, y + 0.02, z - 0.04), (x + 0.08, y, z + 0.02)], 0.018, paints.TRIM, 5)
    housing = box((0.17, 0.09, 0.11), paint, (x + 0.12, y, z + 0.05), bevel=0.028).smooth(50)
    return stalk + housing + box((0.125, 0.01, 0.07), paints.GLASS, (x + 0.12, y - 0.043, z + 0.05))


def round_lamp(x: float, y: float, z: float, radius: float, rim: Paint = paints.TRIM) -> Mesh:
    """Faces forward, with its lens at `y`."""
    bowl = cylinder(0.7 * radius, radius, rim, "y", 12, end_radius=1.18 * radius).smooth()
    lens = cylinder(radius, 0.2 * radius, paints.HEAD_LAMP, "y", 12, end_radius=0.7 * radius)
    return bowl.moved(x, y - 0.7 * radius, z) + lens.smooth(60).moved(x, y - 0.1 * radius, z)


def tail_lamps(x: float, y: float, z: float, size: float) -> Mesh:
    """A utility vehicle's cluster, three `size`s wide, with its lenses at `y`."""
    parts = [box((3.2 * size, 0.4 * size, size), paints.TRIM, (x, y + 0.3 * size, z))]
    for place, width, paint in (
        (-1.15, 0.6, paints.REVERSE_LAMP),
        (0.05, 1.6, paints.BRAKE_LAMP),
        (1.2, 0.5, paints.AMBER_LAMP),
    ):
        lens = np.array([width, 0.2, 0.75]) * size
        parts.append(box(lens, paint, (x + place * size, y + 0.1 * size, z)))
    return merge(parts)
