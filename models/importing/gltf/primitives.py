"""Reads one glTF primitive as a mesh: strips and fans, Draco, morph weights and skins."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.importing.geometry import Geometry, normal_transforms
from models.importing.gltf.accessors import Accessors
from models.importing.gltf.materials import Material
from models.importing.gltf.schema import Primitive
from models.mesh import Floats, Integers, renumber, unit
from physics.core.errors import InputError

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_JOINT_GROUPS = 4  # of four joints a vertex each


def triangle_count(primitive: Primitive, accessors: Accessors) -> int:
    """How many triangles a primitive declares. Points and lines have none."""
    if primitive.mode < _TRIANGLES or "POSITION" not in primitive.attributes:
        return 0
    counted = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    corners = accessors.describe(counted).count
    return corners // 3 if primitive.mode == _TRIANGLES else max(corners - 2, 0)


def has_weights(primitive: Primitive) -> bool:
    return {"JOINTS_0", "WEIGHTS_0"} <= primitive.attributes.keys()


def read_primitive(
    primitive: Primitive,
    accessors: Accessors,
    material: Material,
    morph_weights: Sequence[float],
    joint_matrices: Floats | None,
) -> Geometry:
    """The primitive in its resting pose. With `joint_matrices` that is in the scene's frame."""
    vertices = _Vertices(primitive, accessors)
    positions = vertices.floats("POSITION", 3)
    assert positions is not None  # or the primitive would have declared no triangles
    normals = vertices.floats("NORMAL", 3)
    for target, weight in zip(primitive.targets, morph_weights, strict=False):
        for name, values in (("POSITION", positions), ("NORMAL", normals)):
            if weight and name in target and values is not None:
                values[:] += weight * vertices.from_accessor(target[name], 3)
    triangles = vertices.triangles
    if joint_matrices is not None:
        blend = _blend_joints(vertices, joint_matrices)
        positions = np.einsum("nij,nj->ni", blend[:, :, :3], positions) + blend[:, :, 3]
        normal_matrices, is_mirrored = normal_transforms(blend[:, :, :3])
        if normals is not None:
            normals = unit(np.einsum("nij,nj->ni", normal_matrices, normals))
        # The joints take the place of the node's transform, so they decide the winding too.
        is_reversed = is_mirrored[triangles].sum(axis=1, keepdims=True) >= 2
        triangles = np.where(is_reversed, triangles[:, ::-1], triangles)
    if not np.isfinite(positions).all():
        raise InputError(f"accessor {primitive.attributes['POSITION']} holds NaN or infinity")
    if normals is not None and not np.isfinite(normals).all():
        normals = None  # exporters write NaN for degenerate faces
    texcoords = None
    if material.textures:
        texture = material.textures[0]
        texcoords = vertices.floats(f"TEXCOORD_{texture.texcoord_set}", 2)
        if texcoords is not None:
            texcoords = np.nan_to_num(texture.map_texcoords(texcoords))
    colors = _colors(vertices)
    if colors is not None and not material.uses_vertex_alpha:
        colors[:, 3] = 1.0
    return Geometry(positions, triangles, normals, texcoords, colors)


class _Vertices:
    """Reads attributes for just the vertices that a primitive uses, since accessors are shared."""

    def __init__(self, primitive: Primitive, accessors: Accessors) -> None:
        self._attributes = primitive.attributes
        self._accessors = accessors
        self._decoded: dict[str, NDArray[Any]] = {}
        draco = primitive.extensions.draco if primitive.extensions else None
        if draco is not None:
            declared = triangle_count(primitive, accessors)
            corners, self._decoded = accessors.decode_draco(draco, declared)
        elif primitive.indices is not None:
            corners = accessors.read(primitive.indices)[:, 0]
        else:
            corners = np.arange(len(self._rows("POSITION")))
        self._count = len(self._rows("POSITION"))
        if corners.dtype.kind == "f" or ((corners < 0) | (corners >= self._count)).any():
            raise InputError("a triangle refers to a vertex that its mesh lacks")
        triangles = _assemble(corners, _TRIANGLES if draco else primitive.mode)
        self._used, self.triangles = renumber(triangles, self._count)

    def __len__(self) -> int:
        return len(self._used)

    def width(self, name: str) -> int:
        return int(self._rows(name).shape[1]) if name in self._attributes else 0

    def floats(self, name: str, width: int) -> Floats | None:
        if name not in self._attributes:
            return None
        return self._convert(self._rows(name), self._attributes[name], width)

    def from_accessor(self, index: int, width: int) -> Floats:
        return self._convert(self._accessors.read(index), index, width)

    def _rows(self, name: str) -> NDArray[Any]:
        if name in self._decoded:
            return self._decoded[name]
        return self._accessors.read(self._attributes[name])

    def _convert(self, rows: NDArray[Any], index: int, width: int) -> Floats:
        if len(rows) < self._count:
            raise InputError(f"accessor {index} is shorter than its mesh")
        return self._accessors.to_floats(rows[self._used], index, width)


def _assemble(corners: Integers, mode: int) -> Integers:
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(len(corners) - 2)
    if mode == _FAN:
        order = (first + 1, first + 2, 0 * first)
    else:  # every other triangle of a strip winds backward
        order = (first, first + 1 + first % 2, first + 2 - first % 2)
    return corners[np.stack(order, axis=1)]


def _colors(vertices: _Vertices) -> Floats | None:
    colors = vertices.floats("COLOR_0", 3 if vertices.width("COLOR_0") == 3 else 4)
    if colors is None:
        return None
    rgba = np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1.0)
    return np.clip(np.nan_to_num(rgba), 0.0, 1.0)


def _blend_joints(vertices: _Vertices, joint_matrices: Floats) -> Floats:
    """Each vertex's 3 by 4 skinning matrix. One with no weight follows the first joint."""
    matrices = joint_matrices[:, :3]
    blend, total = np.zeros((len(vertices), 3, 4)), np.zeros(len(vertices))
    for group in range(_JOINT_GROUPS):
        joints = vertices.floats(f"JOINTS_{group}", 4)
        weights = vertices.floats(f"WEIGHTS_{group}", 4)
        if joints is None or weights is None:
            break
        if not ((joints >= 0) & (joints < len(matrices))).all():
            raise InputError("a vertex refers to a joint that its skin lacks")
        for joint, weight in zip(joints.T.astype(np.intp), weights.T, strict=True):
            blend += matrices[joint] * weight[:, None, None]
            total += weight
    blend[total <= 0] = matrices[0]
    return blend / np.where(total > 0, total, 1)[:, None, None]
