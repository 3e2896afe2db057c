"""A file's triangles as arrays, and the ways to move, cut and join them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.mesh import Flags, Floats, Integers, area_vectors, renumber, unit

ATTRIBUTES = ("normals", "texcoords", "colors")  # the optional ones


@dataclass(frozen=True, eq=False)
class Geometry:
    """Triangles that wind counterclockwise, with one row of each attribute per vertex."""

    positions: Floats
    triangles: Integers
    normals: Floats | None = None
    texcoords: Floats | None = None
    colors: Floats | None = None

    def moved(self, matrices: Floats) -> "Geometry":
        """The mesh under a 4 by 4 transform, or one copy of it under each of several."""
        matrices = matrices.reshape(-1, 4, 4)
        linear = matrices[:, :3, :3]
        positions = self.positions @ linear.mT + matrices[:, None, :3, 3]
        normal_matrices, is_mirrored = normal_transforms(linear)
        triangles = np.where(is_mirrored[:, None, None], self.triangles[:, ::-1], self.triangles)
        triangles += (np.arange(len(matrices)) * len(self.positions))[:, None, None]
        normals = self.normals
        if normals is not None:
            normals = unit(normals @ normal_matrices.mT)
        copies = (len(matrices), 1)
        return Geometry(
            positions.reshape(-1, 3),
            triangles.reshape(-1, 3),
            None if normals is None else normals.reshape(-1, 3),
            None if self.texcoords is None else np.tile(self.texcoords, copies),
            None if self.colors is None else np.tile(self.colors, copies),
        )

    def only(self, chosen: Flags | Integers) -> "Geometry":
        """The chosen triangles, and no vertex that they do not use."""
        used, corners = renumber(self.triangles[chosen], len(self.positions))
        return self._vertices(used, corners)

    def inside_out(self) -> "Geometry":
        normals = None if self.normals is None else -self.normals
        return replace(self, triangles=self.triangles[:, ::-1], normals=normals)

    def flat_shaded(self) -> "Geometry":
        """The mesh with a normal for each face, as glTF draws one that has none."""
        corners = self.triangles.reshape(-1)
        apart = self._vertices(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))
        normals = np.repeat(unit(area_vectors(self.positions[self.triangles])), 3, axis=0)
        return Geometry(apart.positions, apart.triangles, normals, apart.texcoords, apart.colors)

    def with_attributes(self, names: Container[str]) -> "Geometry":
        """The mesh with glTF's defaults for those of the named attributes that it lacks."""
        mesh = self.flat_shaded() if "normals" in names and self.normals is None else self
        count = len(mesh.positions)
        if "texcoords" in names and mesh.texcoords is None:
            mesh = replace(mesh, texcoords=np.broadcast_to(0.0, (count, 2)))
        if "colors" in names and mesh.colors is None:
            mesh = replace(mesh, colors=np.broadcast_to(1.0, (count, 4)))
        return mesh

    def _vertices(self, used: Integers, triangles: Integers) -> "Geometry":
        extras = (self.normals, self.texcoords, self.colors)
        return Geometry(
            self.positions[used], triangles, *(None if a is None else a[used] for a in extras)
        )


def join(meshes: Sequence[Geometry]) -> Geometry:
    """One mesh of them all. It has each attribute that any of them has."""
    if len(meshes) == 1:
        return meshes[0]
    names = [name for name in ATTRIBUTES if any(getattr(m, name) is not None for m in meshes)]
    meshes = [mesh.with_attributes(names) for mesh in meshes]

    def joined(name: str) -> Floats | None:
        return np.concatenate([getattr(mesh, name) for mesh in meshes]) if name in names else None

    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes]).tolist()
    return Geometry(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([m.triangles + start for m, start in zip(meshes, starts, strict=False)]),
        joined("normals"),
        joined("texcoords"),
        joined("colors"),
    )


def normal_transforms(linear: Floats) -> tuple[Floats, Flags]:
    """For (n, 3, 3) transforms: the matrices that transform normals, and which ones mirror.

    The cofactor matrix is the inverse transpose times the determinant. Unlike the inverse, it
    exists for a transform that flattens a mesh.
    """
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    is_mirrored = np.sum(linear[:, 0] * cofactors[:, 0], axis=1) < 0
    return np.where(is_mirrored[:, None, None], -cofactors, cofactors), is_mirrored


def moved_points(points: Floats, matrix: Floats) -> Floats:
    """Rows of points under a 4 by 4 transform."""
    moved = points @ matrix[:3, :3].T
    moved += matrix[:3, 3]
    return moved


def transform(linear: Floats, shift: Floats) -> Floats:
    """The 4 by 4 matrix that applies `linear` and then moves by `shift`."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, shift
    return matrix
