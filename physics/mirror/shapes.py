"""Each kind of Bullet shape as a form: shared geometry, sized and placed as Bullet has it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d import bullet
from panda3d.core import LPoint3f, LVecBase3f, TransformState

from physics.core.errors import InputError
from physics.ground.layout import GRID, MESH, PLANE
from physics.mirror import bam, solids
from physics.mirror.packing import pack_mesh

PLANE_SIZE = 1e9
"""m. The half width of a plane's box."""

LEAST_SCALE = 1e-9
"""A flattened shape keeps this much thickness, so that its placement can be inverted."""

ABOUT_AXIS = ([1, 2, 0], [0, 2, 1], [0, 1, 2])
"""For each up axis, the shape's axes in the order that a form has them: up comes last."""


@dataclass(eq=False)
class Geometry:
    """Stored triangles or heights, which all bodies with the same shape share."""

    floats: bam.Floats
    low: NDArray[Any]
    high: NDArray[Any]
    layout: dict[str, int]  # the fields of a piece that say how to read the floats
    source: Any = None  # keeps alive the shape whose address is its key
    up: int = 2
    middle: float = 0.0  # the height that is level with a heightfield's node
    start: int = -1
    users: int = 0


class Form(NamedTuple):
    geometry: Geometry
    scale: ArrayLike = (1.0, 1.0, 1.0)
    radius: float = 0.0
    axes: NDArray[Any] = np.eye(3)  # rows, in the shape's frame
    origin: ArrayLike = (0.0, 0.0, 0.0)
    sway: ArrayLike = (1.0, 1.0, 1.0)
    is_diamond: bool = False


Shared = Callable[[Hashable, Callable[[], Geometry]], Geometry]
"""Gives the geometry with a key, building it if there is none."""

SPINS_IN_PLACE = (1.0, 1.0, 0.0)


def form_of(shape: bullet.BulletShape, scale: LVecBase3f, shared: Shared) -> Form:
    """Raises `InputError`, with the reason alone, for a shape that cannot be mirrored."""
    reader = _READERS.get(type(shape))
    if reader is None:
        raise InputError("this kind of shape is not supported. Use a convex hull or a compound")
    form = reader(shape, np.array(tuple(scale)), shared)
    size = np.asarray(form.scale, float)
    if not np.isfinite([*size, form.radius]).all():
        raise InputError("its size is not finite")
    return form._replace(scale=np.copysign(np.maximum(np.abs(size), LEAST_SCALE), size))


def _mesh_geometry(triangles: bam.Floats, source: Any = None) -> Geometry:
    floats, leaf_count = pack_mesh(triangles)
    layout = {"kind": MESH, "leaf_count": leaf_count, "triangle_count": len(triangles)}
    low, high = floats[6:12].reshape(2, 3).astype(float) if len(triangles) else np.zeros((2, 3))
    return Geometry(floats, low, high, layout, source)


def _solid(shared: Shared, build: Callable[..., bam.Floats], *arguments: int) -> Geometry:
    return shared((build, *arguments), lambda: _mesh_geometry(build(*arguments)))


def _plane(shape: bullet.BulletPlaneShape, _scale: NDArray[Any], shared: Shared) -> Form:
    def build() -> Geometry:
        corner = np.array([PLANE_SIZE, PLANE_SIZE, 0.0])
        return Geometry(np.zeros(0, np.float32), -corner, corner, {"kind": PLANE})

    normal = np.array(tuple(shape.get_plane_normal()))
    if not np.linalg.norm(normal) > 0.0:
        raise InputError("it has no normal")
    normal /= np.linalg.norm(normal)
    across = np.cross(np.eye(3)[np.abs(normal).argmin()], normal)
    across /= np.linalg.norm(across)
    axes = np.array([across, np.cross(normal, across), normal])
    origin = normal * shape.get_plane_constant()
    return Form(shared(PLANE, build), axes=axes, origin=origin, sway=SPINS_IN_PLACE)


def _box(shape: bullet.BulletBoxShape, _scale: NDArray[Any], shared: Shared) -> Form:
    return Form(_solid(shared, solids.box), tuple(shape.get_half_extents_with_margin()))


def _sphere(shape: bullet.BulletSphereShape, scale: NDArray[Any], shared: Shared) -> Form:
    radius = abs(shape.get_radius() * scale[0])  # Bullet keeps a sphere round, by the scale in X
    return Form(_solid(shared, solids.dot), radius=radius, sway=(0.0, 0.0, 0.0))


def _cylinder(shape: bullet.BulletCylinderShape, _scale: NDArray[Any], shared: Shared) -> Form:
    order = ABOUT_AXIS[bam.read_up_axis(shape.encode_to_bam_stream(), 4)]
    half = shape.get_half_extents_with_margin()
    radius, half_height = half[order[0]], half[order[2]]
    geometry = _solid(shared, solids.cylinder, solids.side_count(radius))
    return Form(geometry, (radius, radius, half_height), axes=np.eye(3)[order], sway=SPINS_IN_PLACE)


def _capsule(shape: bullet.BulletCapsuleShape, scale: NDArray[Any], shared: Shared) -> Form:
    up = bam.read_up_axis(shape.encode_to_bam_stream(), 3)
    margin = shape.get_margin()  # Bullet scales each dimension with the margin added to it
    radius = (shape.radius + margin) * abs(scale[(up + 2) % 3]) - margin
    half_height = (shape.height / 2 + margin) * abs(scale[up]) - margin
    axes = np.eye(3)[ABOUT_AXIS[up]]
    return Form(_solid(shared, solids.rod), (1, 1, half_height), radius, axes, sway=SPINS_IN_PLACE)


def _cone(shape: bullet.BulletConeShape, scale: NDArray[Any], shared: Shared) -> Form:
    order = ABOUT_AXIS[bam.read_up_axis(shape.encode_to_bam_stream(), 3)]
    radius = shape.radius * abs(scale[order[:2]].mean())
    geometry = _solid(shared, solids.cone, solids.side_count(radius))
    size = (radius, radius, shape.height / 2 * scale[order[2]])
    return Form(geometry, size, shape.get_margin(), np.eye(3)[order], sway=SPINS_IN_PLACE)


def _hull(shape: bullet.BulletShape, scale: NDArray[Any], shared: Shared) -> Form:
    is_cloud = isinstance(shape, bullet.BulletConvexPointCloudShape)
    points = (bam.read_point_cloud if is_cloud else bam.read_hull)(shape.encode_to_bam_stream())
    if not len(points):
        raise InputError("it has no points")
    geometry = shared(points.tobytes(), lambda: _mesh_geometry(solids.hull(points)))
    return Form(geometry, scale, shape.get_margin())


def _mesh(shape: bullet.BulletTriangleMeshShape, scale: NDArray[Any], shared: Shared) -> Form:
    def build() -> Geometry:
        return _mesh_geometry(bam.read_mesh(shape.encode_to_bam_stream()), shape)

    return Form(shared(shape, build), scale)


def _heightfield(shape: bullet.BulletHeightfieldShape, scale: NDArray[Any], shared: Shared) -> Form:
    def build() -> Geometry:
        up, max_height, heights = bam.read_heights(shape.encode_to_bam_stream())
        rows, columns = heights.shape
        low, high = np.array([(0, 0, heights.min()), (columns - 1, rows - 1, heights.max())], float)
        layout = {"kind": GRID, "columns": columns, "rows": rows}
        return Geometry(heights.ravel(), low, high, layout, shape, up, max_height / 2)

    grid = shared(shape, build)
    order = ABOUT_AXIS[grid.up]
    axes, size = np.eye(3)[order], scale[order]
    origin = -(np.array([grid.high[0] / 2, grid.high[1] / 2, grid.middle]) * size) @ axes
    form = Form(grid, size, axes=axes, origin=origin)
    return form._replace(is_diamond=_is_diamond(shape, LVecBase3f(*scale), form))


def _is_diamond(shape: bullet.BulletHeightfieldShape, scale: LVecBase3f, form: Form) -> bool:
    """Asks Bullet which way a twisted cell is split, since the bam stream does not say."""
    grid = form.geometry
    heights = grid.floats.reshape(grid.layout["rows"], -1)
    twist = heights[:-1, :-1] + heights[1:, 1:] - heights[1:, :-1] - heights[:-1, 1:]
    twist[::2, 1::2] = twist[1::2, ::2] = 0.0  # these cells are split the same way in any case
    row, column = np.unravel_index(np.abs(twist).argmax(), twist.shape)
    if twist[row, column] == 0.0:
        return False
    node, world = bullet.BulletRigidBodyNode("heightfield"), bullet.BulletWorld()
    node.set_transform(TransformState.make_scale(scale))  # else adding the shape would unscale it
    node.add_shape(shape)
    world.attach(node)
    # At the cell's center, the split chooses between the means of its two diagonals.
    level = heights[row : row + 2, column : column + 2].mean()
    ends = [(column + 0.5, row + 0.51, level + side * abs(twist[row, column])) for side in (1, -1)]
    start, end = (
        LPoint3f(*point) for point in np.multiply(ends, form.scale) @ form.axes + form.origin
    )
    is_high = world.ray_test_closest(start, end).get_hit_fraction() < 0.5
    world.remove(node)
    return bool(is_high == (twist[row, column] > 0.0))


_READERS: dict[type, Callable[[Any, NDArray[Any], Shared], Form]] = {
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
