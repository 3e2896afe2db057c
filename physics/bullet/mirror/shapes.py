"""Reads each kind of Bullet shape as shared geometry, with the size and pose that Bullet has."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d import bullet
from panda3d.core import LPoint3f, LVecBase3f, TransformState

from physics.bullet.mirror import bam, primitives
from physics.bullet.mirror.measuring import measure_aabb, measure_scale
from physics.bullet.mirror.packing import pack_mesh
from physics.bullet.mirror.pool import Build, Geometry
from physics.core.errors import InputError
from physics.ground.layout import GRID, MESH, PLANE

PLANE_SIZE = 1e9
"""m. The half width of a plane's AABB."""

MIN_SCALE = 1e-9
"""A flattened shape keeps this much thickness, so that its placement can be inverted."""

ABOUT_AXIS = ([1, 2, 0], [0, 2, 1], [0, 1, 2])
"""For each up axis, the shape's axes in the order that a collider has them: up comes last."""


@dataclass(eq=False, kw_only=True)
class Grid(Geometry):
    up: int
    middle: float  # the height that is level with the heightfield's node
    twisted_cell: tuple[int, int, float, float]  # its column, row, mean height and twist


class ColliderShape(NamedTuple):
    geometry: Geometry
    scale: ArrayLike = (1.0, 1.0, 1.0)
    radius: float = 0.0
    axes: NDArray[Any] = np.eye(3)  # rows, in the shape's frame
    origin: ArrayLike = (0.0, 0.0, 0.0)
    spin_mask: ArrayLike = (1.0, 1.0, 1.0)
    is_box: bool = False
    is_diamond: bool = False
    margin: float = 0.0  # that Bullet adds to a mesh or a heightfield, and wheels do not


Shared = Callable[[Hashable, Build], Any]
"""Gives the geometry with a key, building it if there is none."""

SYMMETRIC_ABOUT_Z = (1.0, 1.0, 0.0)


def read_shape(shape: bullet.BulletShape, scale: LVecBase3f, shared: Shared) -> ColliderShape:
    """Raises `InputError`, with the reason alone, for a shape that cannot be mirrored."""
    reader = _READERS.get(type(shape))
    if reader is None:
        raise InputError("this kind of shape is not supported. Use a convex hull or a compound")
    collider_shape = reader(shape, np.array(tuple(scale)), shared)
    size = np.asarray(collider_shape.scale, float)
    if not np.isfinite([*size, collider_shape.radius]).all():
        raise InputError("its size is not finite")
    return collider_shape._replace(scale=np.copysign(np.maximum(np.abs(size), MIN_SCALE), size))


def _mesh_geometry(triangles: bam.Floats) -> tuple[Geometry, bam.Floats]:
    floats, leaf_count = pack_mesh(triangles)
    layout = {"kind": MESH, "leaf_count": leaf_count, "triangle_count": len(triangles)}
    aabb_min, aabb_max = (
        floats[6:12].reshape(2, 3).astype(float) if len(triangles) else np.zeros((2, 3))
    )
    return Geometry(aabb_min, aabb_max, layout), floats


def _primitive(shared: Shared, build: Callable[..., bam.Floats], *arguments: int) -> Geometry:
    geometry: Geometry = shared((build, *arguments), lambda: _mesh_geometry(build(*arguments)))
    return geometry


def _plane(shape: bullet.BulletPlaneShape, _scale: NDArray[Any], shared: Shared) -> ColliderShape:
    def build() -> tuple[Geometry, bam.Floats]:
        corner = np.array([PLANE_SIZE, PLANE_SIZE, 0.0])
        return Geometry(-corner, corner, {"kind": PLANE}), np.zeros(0, np.float32)

    normal = np.array(tuple(shape.get_plane_normal()))
    if not np.linalg.norm(normal) > 0.0:
        raise InputError("it has no normal")
    normal /= np.linalg.norm(normal)
    across = np.cross(np.eye(3)[np.abs(normal).argmin()], normal)
    across /= np.linalg.norm(across)
    axes = np.array([across, np.cross(normal, across), normal])
    origin = normal * shape.get_plane_constant()
    return ColliderShape(
        shared(PLANE, build), axes=axes, origin=origin, spin_mask=SYMMETRIC_ABOUT_Z
    )


def _box(shape: bullet.BulletBoxShape, _scale: NDArray[Any], shared: Shared) -> ColliderShape:
    return ColliderShape(
        _primitive(shared, primitives.box), tuple(shape.get_half_extents_with_margin()), is_box=True
    )


def _sphere(shape: bullet.BulletSphereShape, _scale: NDArray[Any], shared: Shared) -> ColliderShape:
    radius = abs(shape.get_margin())  # in Bullet a sphere is all margin, scaled by the scale in X
    return ColliderShape(
        _primitive(shared, primitives.point), radius=radius, spin_mask=(0.0, 0.0, 0.0)
    )


def _cylinder(
    shape: bullet.BulletCylinderShape, _scale: NDArray[Any], shared: Shared
) -> ColliderShape:
    order = ABOUT_AXIS[bam.read_up_axis(shape.encode_to_bam_stream(), 4)]
    half = shape.get_half_extents_with_margin()
    radius, half_height = half[order[0]], half[order[2]]
    geometry = _primitive(shared, primitives.cylinder, primitives.side_count(radius))
    return ColliderShape(
        geometry, (radius, radius, half_height), axes=np.eye(3)[order], spin_mask=SYMMETRIC_ABOUT_Z
    )


def _capsule(
    shape: bullet.BulletCapsuleShape, _scale: NDArray[Any], shared: Shared
) -> ColliderShape:
    order = ABOUT_AXIS[bam.read_up_axis(shape.encode_to_bam_stream(), 3)]
    across, _, along = measure_aabb(shape)[1, order]  # the capsule's own, plus the margin
    radius, size = max(across - shape.get_margin(), 0.0), (1, 1, along - across)
    return ColliderShape(
        _primitive(shared, primitives.segment),
        size,
        radius,
        np.eye(3)[order],
        spin_mask=SYMMETRIC_ABOUT_Z,
    )


def _cone(shape: bullet.BulletConeShape, scale: NDArray[Any], shared: Shared) -> ColliderShape:
    order, margin = ABOUT_AXIS[bam.read_up_axis(shape.encode_to_bam_stream(), 3)], shape.margin
    radius, _, half_height = np.abs(measure_aabb(shape)[1, order] - 2 * margin)
    geometry = _primitive(shared, primitives.cone, primitives.side_count(radius))
    size = (radius, radius, np.copysign(half_height, scale[order[2]]))
    return ColliderShape(geometry, size, margin, np.eye(3)[order], spin_mask=SYMMETRIC_ABOUT_Z)


@lru_cache(maxsize=64)
def _hull_geometry(points: bytes) -> tuple[Geometry, bam.Floats]:
    """Each new simulation of a vehicle asks for the same hulls again."""
    return _mesh_geometry(primitives.hull(np.frombuffer(points, np.float32).reshape(-1, 3)))


def _hull(shape: bullet.BulletShape, scale: NDArray[Any], shared: Shared) -> ColliderShape:
    is_cloud = isinstance(shape, bullet.BulletConvexPointCloudShape)
    points = (bam.read_point_cloud if is_cloud else bam.read_hull)(shape.encode_to_bam_stream())
    if not len(points):
        raise InputError("it has no points")

    def build() -> tuple[Geometry, bam.Floats]:
        geometry, floats = _hull_geometry(points.tobytes())
        return replace(geometry), floats

    hull = shared(points.tobytes(), build)
    return ColliderShape(
        hull, measure_scale(shape, np.array([hull.aabb_min, hull.aabb_max]), scale), shape.margin
    )


def _mesh(
    shape: bullet.BulletTriangleMeshShape, scale: NDArray[Any], shared: Shared
) -> ColliderShape:
    mesh = shared(shape, lambda: _mesh_geometry(bam.read_mesh(shape.encode_to_bam_stream())))
    if shape.is_static() and mesh.layout["triangle_count"]:  # a dynamic one's AABB ignores scale
        scale = measure_scale(shape, np.array([mesh.aabb_min, mesh.aabb_max]), scale)
    return ColliderShape(mesh, scale, margin=shape.margin)


def _heightfield(
    shape: bullet.BulletHeightfieldShape, scale: NDArray[Any], shared: Shared
) -> ColliderShape:
    def build() -> tuple[Grid, bam.Floats]:
        up, max_height, heights = bam.read_heights(shape.encode_to_bam_stream())
        rows, columns = heights.shape
        aabb_min, aabb_max = np.array(
            [(0, 0, heights.min()), (columns - 1, rows - 1, heights.max())], float
        )
        layout, cell = {"kind": GRID, "columns": columns, "rows": rows}, _most_twisted_cell(heights)
        grid = Grid(aabb_min, aabb_max, layout, up=up, middle=max_height / 2, twisted_cell=cell)
        return grid, heights.ravel()

    grid = shared(shape, build)
    order = ABOUT_AXIS[grid.up]
    axes = np.eye(3)[order]
    center = np.array([grid.aabb_max[0] / 2, grid.aabb_max[1] / 2, grid.middle])
    size = measure_scale(shape, np.array([-center, center]) @ axes, scale)[order]
    collider_shape = ColliderShape(grid, size, axes=axes, origin=-(center * size) @ axes)
    return collider_shape._replace(
        margin=shape.margin, is_diamond=_is_diamond(shape, grid, collider_shape)
    )


def _most_twisted_cell(heights: bam.Floats) -> tuple[int, int, float, float]:
    """Of the cells whose diagonal depends on diamond subdivision, the one that shows it best."""
    twist = heights[:-1, :-1] + heights[1:, 1:] - heights[1:, :-1] - heights[:-1, 1:]
    twist[::2, 1::2] = twist[1::2, ::2] = 0.0
    row, column = map(int, np.unravel_index(np.abs(twist).argmax(), twist.shape))
    mean = heights[row : row + 2, column : column + 2].mean()
    return column, row, float(mean), float(twist[row, column])


def _is_diamond(
    shape: bullet.BulletHeightfieldShape, grid: Grid, collider_shape: ColliderShape
) -> bool:
    """Casts a ray in Bullet to see how a twisted cell is split, which the bam stream omits."""
    column, row, mean, twist = grid.twisted_cell
    if twist == 0.0:
        return False
    node, world = bullet.BulletRigidBodyNode("heightfield"), bullet.BulletWorld()
    offset = LVecBase3f(1.0)  # makes a compound, which leaves the shape's scale alone
    node.add_shape(shape, TransformState.make_pos(offset))
    world.attach(node)
    # At the cell's center, the split chooses between the means of its two diagonals.
    ends = [(column + 0.5, row + 0.51, mean + side * abs(twist)) for side in (1, -1)]
    points = (
        np.multiply(ends, collider_shape.scale) @ collider_shape.axes
        + collider_shape.origin
        + tuple(offset)
    )
    start, end = (LPoint3f(*point) for point in points)
    is_high = world.ray_test_closest(start, end).hit_fraction < 0.5
    world.remove(node)
    return is_high == (twist > 0.0)


_READERS: dict[type, Callable[[Any, NDArray[Any], Shared], ColliderShape]] = {
    bullet.BulletPlaneShape: _plane,
    bullet.BulletBoxShape: _box,
    bullet.BulletSphereShape: _sphere,
    bullet.BulletCylinderShape: _cylinder,
    bullet.BulletCapsuleShape: _capsule,
    bullet.BulletConeShape: _cone,
    bullet.BulletConvexHullShape: _hull,
    bullet.BulletConvexPointCloudShape: _hull,
    bullet.BulletTriangleMeshShape: _mesh,
    bullet.BulletHeightfieldShape: _heightfield,
}
