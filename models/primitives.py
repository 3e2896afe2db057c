"""Solids and sheets to build meshes from. All come flat shaded: call `smooth` to round them.

Solids face outward whichever way their outlines run.
"""

from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import Triangulator

from models.mesh import Floats, Mesh, Paint, area_vectors, merge, unit
from physics.visuals.arrays import crosses

Axis = Literal["x", "y", "z"]

# Where the columns (first, second, along the axis) go, so that an outline reads as it would in a
# drawing: (y, z) from the side, (x, z) from behind, (x, y) from above.
_COLUMNS = {"x": [2, 0, 1], "y": [0, 2, 1], "z": [0, 1, 2]}


def box(size: ArrayLike, paint: Paint, center: ArrayLike = (0, 0, 0), bevel: float = 0.0) -> Mesh:
    """A box of full `size`, with its edges cut back by `bevel`."""
    if not bevel:
        cube = _unit_cube().painted(paint)
        return replace(cube, vertices=cube.vertices * np.abs(size) + np.asarray(center))
    x, y, z = np.asarray(size, dtype=np.float64) / 2

    def ring(height: float, inset: float) -> list[tuple[float, float, float]]:
        quarter = [(x - inset, y - bevel), (x - bevel, y - inset)]
        half = quarter + [(-a, b) for a, b in reversed(quarter)]
        return [(side * a, side * b, height) for side in (1, -1) for a, b in half]

    rings = [ring(-z, bevel), ring(bevel - z, 0), ring(z - bevel, 0), ring(z, bevel)]
    return loft(np.array(rings) + np.asarray(center), paint)


@cache
def _unit_cube() -> Mesh:
    square = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
    return extrusion(square, -0.5, 0.5, Paint("#ffffff")).welded()


def cylinder(
    radius: float,
    length: float,
    paint: Paint,
    axis: Axis = "z",
    sides: int = 16,
    end_radius: float | None = None,
) -> Mesh:
    """Centered on the origin. `end_radius`, at the axis's positive end, makes it a cone."""
    end = radius if end_radius is None else end_radius
    profile = [(0, -length / 2), (radius, -length / 2), (end, length / 2), (0, length / 2)]
    return lathe(profile, paint, axis, sides)


def sphere(radius: float, paint: Paint, sides: int = 12) -> Mesh:
    angles = np.linspace(0, np.pi, sides // 2 + 1)
    return lathe(radius * np.column_stack([np.sin(angles), -np.cos(angles)]), paint, sides=sides)


def lathe(
    profile: ArrayLike,
    paint: Paint,
    axis: Axis = "z",
    sides: int = 16,
    arc: tuple[float, float] = (0.0, 360.0),
) -> Mesh:
    """A line of (radius, position along the axis) spun through `arc`, in degrees.

    Where the profile runs up the axis, the surface faces away from it. Angle 0 is +X, or +Y
    around the X axis.
    """
    radii, heights = np.asarray(profile, dtype=np.float64).T[:, :, None]
    angles = np.radians(np.linspace(*arc, sides + 1))
    points = np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights)
    mesh = sheet(np.stack(points, axis=-1), paint)
    return mesh.transformed(np.eye(3)[:, _COLUMNS[axis]])


def sheet(grid: ArrayLike, paint: Paint) -> Mesh:
    """A surface through (rows, columns, 3) points, seen from one side.

    It faces up when columns advance along X and rows along Y. Cell (row, column) becomes
    triangles 2 (row × cells in a row + column) and the next, unless some have no area.
    """
    return Mesh.from_triangles(grid_corners(grid), paint)


def grid_corners(grid: ArrayLike) -> Floats:
    """The (m, 3, 3) corners of the two triangles in each cell of a grid of points."""
    points = np.asarray(grid, dtype=np.float64)
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def flat_corners(xs: Floats, ys: Floats) -> Floats:
    """The same for a grid on the ground, facing up."""
    return grid_corners(np.stack(np.broadcast_arrays(xs, ys[:, None], 0.0), axis=-1))


def polygon(outline: ArrayLike, paint: Paint) -> Mesh:
    """A flat face, convex or not, seen from the side where its 3D points run counterclockwise."""
    points = np.asarray(outline, dtype=np.float64)
    local = points - points[0]
    normal = crosses(local[:-1], local[1:]).sum(axis=0)
    triangulator = Triangulator()
    for first, second in np.delete(local, np.abs(normal).argmax(), axis=1).tolist():
        triangulator.add_polygon_vertex(triangulator.add_vertex(first, second))
    triangulator.triangulate()
    getters = (
        triangulator.get_triangle_v0,
        triangulator.get_triangle_v1,
        triangulator.get_triangle_v2,
    )
    indices = [get(n) for n in range(triangulator.get_num_triangles()) for get in getters]
    corners = points[indices].reshape(-1, 3, 3)
    backward = area_vectors(corners) @ normal < 0
    corners[backward] = corners[backward, ::-1]
    return Mesh.from_triangles(corners, paint)


def loft(sections: ArrayLike, paint: Paint, caps: bool = True) -> Mesh:
    """A skin over (sections, points, 3) closed outlines, with flat ends unless `caps` is off."""
    rings = np.asarray(sections, dtype=np.float64)
    skin = sheet(np.concatenate([rings, rings[:, :1]], axis=1), paint)
    solid = merge([skin, polygon(rings[0, ::-1], paint), polygon(rings[-1], paint)])
    mesh = solid if caps else skin
    return mesh if volume(solid) >= 0 else mesh.inside_out()


def extrusion(outline: ArrayLike, start: float, end: float, paint: Paint, axis: Axis = "x") -> Mesh:
    """A 2D outline pulled along an axis: (y, z) along X, (x, z) along Y, or (x, y) along Z."""
    points = np.asarray(outline, dtype=np.float64)
    ends = [np.column_stack([points, np.full(len(points), at)]) for at in (start, end)]
    return loft(np.array(ends)[:, :, _COLUMNS[axis]], paint)


def tube(path: ArrayLike, radius: ArrayLike, paint: Paint, sides: int = 8) -> Mesh:
    """A round bar along 3D points, with one radius or one for each point."""
    points = np.asarray(path, dtype=np.float64)
    legs = unit(np.diff(points, axis=0))
    tangents = unit(np.vstack([legs[:1], legs[:-1] + legs[1:], legs[-1:]]))
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    side: Floats = np.eye(3)[np.abs(tangents[0]).argmin()]
    rings = []
    for tangent in tangents:
        # Carrying the last ring's side along keeps the bar from twisting.
        side = unit(side - tangent * (side @ tangent))
        rings.append(np.cos(angles) * side + np.sin(angles) * np.cross(tangent, side))
    return loft(points[:, None] + np.array(rings) * np.reshape(radius, (-1, 1, 1)), paint)


def volume(solid: Mesh) -> float:
    """What a closed mesh holds, by the divergence theorem. Negative if it is inside out."""
    corners = solid.corners()
    return float((area_vectors(corners) * corners[:, 0]).sum() / 3)
