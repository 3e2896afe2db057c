"""A triangle mesh in NumPy arrays, painted per vertex, and its way into Panda3D.

A mesh needs no texture or material, so any number of parts merge into one draw call. Each vertex
holds a `color` (linear RGBA, as in glTF) and a `finish` (gloss, metal, glow, lamp). The stage's
shaders read the finish, and any other renderer ignores it. See `models.lamps` for lamps.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d.core import (
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    RenderState,
    TransformState,
    Vec3,
)

from models.lamps import Lamp, lamp_state
from physics.visuals.arrays import crosses

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

DISPLAY_GAMMA = 2.2
FINISH_COLUMN = "finish"
LAMP_BRIGHTNESS = 3.0  # times its color, as in the stage's shaders
WELD_DISTANCE = 1e-5  # m; corners closer than this are one corner when normals are smoothed
SLIVER_AREA = 1e-12  # m²; a smaller triangle has no direction to face


def linear_color(color: str | tuple[float, float, float]) -> Floats:
    """The light that a screen gives off for "#rrggbb", or for three values from 0 to 1."""
    shown = np.array(list(bytes.fromhex(color[1:]))) / 255 if isinstance(color, str) else color
    return np.asarray(shown, dtype=np.float64) ** DISPLAY_GAMMA


@dataclass(frozen=True)
class Paint:
    """What a surface is made of. Everything but the color runs from 0 to 1."""

    color: str | tuple[float, float, float]  # as a color picker gives it
    gloss: float = 0.0  # 0 is chalk, 0.3 plastic, 0.8 car paint, 1 glass
    metal: float = 0.0  # tints reflections and takes away diffuse light
    glow: float = 0.0  # gives off its own color while its lamp is on
    lamp: Lamp = Lamp.ALWAYS
    alpha: float = 1.0  # shows only under a node with transparency on

    def row(self) -> Floats:
        """The color and the finish, as a vertex holds them."""
        finish = (self.alpha, self.gloss, self.metal, self.glow, self.lamp)
        return np.concatenate([linear_color(self.color), finish])


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles that wind counterclockwise seen from outside. Every method returns a new mesh."""

    vertices: Floats  # (n, 3)
    normals: Floats  # (n, 3)
    paints: Floats  # (n, 8), rows of `Paint.row`
    triangles: Integers  # (m, 3)

    @staticmethod
    def from_triangles(corners: ArrayLike, paint: Paint | Floats) -> Mesh:
        """A flat-shaded mesh from (m, 3, 3) corners, with one paint or a row for each corner."""
        points = np.asarray(corners, dtype=np.float64).reshape(-1, 3, 3)
        rows = paint.row() if isinstance(paint, Paint) else paint.reshape(-1, 3, 8)
        areas = area_vectors(points)
        kept = np.linalg.norm(areas, axis=1) > SLIVER_AREA
        return Mesh(
            points[kept].reshape(-1, 3),
            np.repeat(unit(areas[kept]), 3, axis=0),
            np.broadcast_to(rows, (len(points), 3, 8))[kept].reshape(-1, 8),
            np.arange(3 * kept.sum()).reshape(-1, 3),
        )

    def __add__(self, other: Mesh) -> Mesh:
        return merge([self, other])

    def corners(self) -> Floats:
        """The (m, 3, 3) corners of the triangles, such as a collision shape takes."""
        return self.vertices[self.triangles]

    def face_normals(self) -> Floats:
        return unit(area_vectors(self.corners()))

    def is_lamp(self) -> Flags:
        """Which triangles are wired to a switch."""
        return np.asarray(self.paints[self.triangles[:, 0], -1] != Lamp.ALWAYS)

    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of the box around the mesh."""
        return self.vertices.min(axis=0), self.vertices.max(axis=0)

    def moved(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Mesh:
        return replace(self, vertices=self.vertices + np.array([x, y, z]))

    def turned(self, heading: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Mesh:
        """Rotated about the origin as by `set_hpr`: degrees about Z, X and Y."""
        return self.transformed(rotation(heading, pitch, roll))

    def scaled(self, x: float, y: float | None = None, z: float | None = None) -> Mesh:
        """Scaled about the origin. One factor scales all axes."""
        return self.transformed(np.diag([x, x if y is None else y, x if z is None else z]))

    def transformed(self, matrix: Floats) -> Mesh:
        """Each vertex, as a row, times a 3×3 matrix. A reflection keeps the outside out."""
        triangles = self.triangles if np.linalg.det(matrix) > 0 else self.triangles[:, ::-1]
        normals = unit(self.normals @ np.linalg.inv(matrix).T)
        return Mesh(self.vertices @ matrix, normals, self.paints, triangles)

    def copies(self, matrices: Floats, places: Floats | float = 0.0) -> Mesh:
        """One for each of (n, 3, 3) matrices that turn and scale evenly, at (n, 1, 3) places."""
        firsts = len(self.vertices) * np.arange(len(matrices))[:, None, None]
        return Mesh(
            (self.vertices @ matrices + places).reshape(-1, 3),
            unit(self.normals @ matrices).reshape(-1, 3),
            np.tile(self.paints, (len(matrices), 1)),
            (self.triangles + firsts).reshape(-1, 3),
        )

    def mirrored(self) -> Mesh:
        """The same part for the other side: X becomes -X."""
        return self.scaled(-1.0, 1.0, 1.0)

    def both_sides(self) -> Mesh:
        return self + self.mirrored()

    def inside_out(self) -> Mesh:
        return replace(self, normals=-self.normals, triangles=self.triangles[:, ::-1])

    def painted(self, paint: Paint, where: Flags | None = None) -> Mesh:
        """Repainted all over, or only on the triangles that `where` picks."""
        if where is None:
            return replace(self, paints=np.broadcast_to(paint.row(), self.paints.shape))
        return self.only(~where) + self.only(where).painted(paint)

    def only(self, where: Flags | Integers) -> Mesh:
        """The triangles that `where` picks, such as `mesh.corners().mean(axis=1)[:, 2] > 1`."""
        used, triangles = renumber(self.triangles[where], len(self.vertices))
        return Mesh(self.vertices[used], self.normals[used], self.paints[used], triangles)

    def flat(self) -> Mesh:
        """Faceted: each triangle is lit by its own normal."""
        return Mesh.from_triangles(self.corners(), self.paints[self.triangles])

    def smooth(self, crease: float = 40.0) -> Mesh:
        """Rounded shading, except across edges that bend by more than `crease` degrees."""
        flat = self.flat()
        corner, neighbor = _coincident_pairs(flat.vertices)
        agreement = np.einsum("ij,ij->i", flat.normals[corner], flat.normals[neighbor])
        blends = agreement >= np.cos(np.radians(crease)) - 1e-9
        # Weighing by angle makes the result independent of how a quad was cut into triangles.
        weighted = flat.normals * _corner_angles(flat.corners()).reshape(-1, 1)
        normals = np.zeros_like(flat.normals)
        np.add.at(normals, corner[blends], weighted[neighbor[blends]])
        return replace(flat, normals=unit(normals)).welded()

    def welded(self) -> Mesh:
        """The same picture from fewer vertices: those that are alike in every way become one."""
        first, index = distinct_rows(np.hstack([self.vertices, self.normals, self.paints]))
        return Mesh(
            self.vertices[first], self.normals[first], self.paints[first], index[self.triangles]
        )

    def node(self, name: str = "mesh") -> GeomNode:
        """One Geom, and one more for each switch that has lamps. They share their vertices."""
        rows = np.hstack([self.vertices, self.normals, self.paints], dtype=np.float32)
        data = vertex_data(name, mesh_format(), rows)
        node, switches = GeomNode(name), self.paints[self.triangles[:, 0], -1]
        for lamp in map(Lamp, np.unique(switches).astype(int)):
            triangles, state = self.triangles[switches == lamp], RenderState.make_empty()
            if lamp != Lamp.ALWAYS:
                paints = self.paints[triangles.ravel()]
                glow = (paints[:, :3] * paints[:, -2:-1]).mean(axis=0)
                state = lamp_state(state, lamp, LAMP_BRIGHTNESS * glow)
            node.add_geom(indexed_geom(data, triangles), state)
        return node

    def attach_to(self, parent: NodePath, name: str = "mesh") -> NodePath:
        return parent.attach_new_node(self.node(name))


def merge(meshes: Iterable[Mesh]) -> Mesh:
    """All the meshes as one. None at all give an empty mesh."""
    parts = list(meshes) or [Mesh.from_triangles([], Paint("#ffffff"))]
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.paints for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
    )


def geom_node(
    name: str, layout: GeomVertexFormat, rows: ArrayLike, triangles: Integers
) -> GeomNode:
    """A node of triangles over vertex rows whose columns, all floats, follow `layout`."""
    node = GeomNode(name)
    node.add_geom(indexed_geom(vertex_data(name, layout, rows), triangles))
    return node


def vertex_data(name: str, layout: GeomVertexFormat, rows: ArrayLike) -> GeomVertexData:
    data = GeomVertexData(name, layout, Geom.UH_static)
    data.modify_array_handle(0).set_data(np.asarray(rows, dtype=np.float32).tobytes())
    return data


def indexed_geom(data: GeomVertexData, triangles: Integers) -> Geom:
    primitive = GeomTriangles(Geom.UH_static)
    primitive.set_index_type(Geom.NT_uint32)
    primitive.modify_vertices().modify_handle().set_data(triangles.astype(np.uint32).tobytes())
    geom = Geom(data)
    geom.add_primitive(primitive)
    return geom


def geom_arrays(geom: Geom) -> tuple[NDArray[Any], Integers]:
    """Views of the vertex rows and the triangles of a Geom that this module has made."""
    data = geom.get_vertex_data()
    arrays: tuple[Any, Any] = data.get_array(0), geom.get_primitive(0).get_vertices()
    rows = np.frombuffer(arrays[0], np.float32).reshape(data.get_num_rows(), -1)
    return rows, np.frombuffer(arrays[1], np.uint32).reshape(-1, 3)


def rotation(heading: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Floats:
    """The 3×3 matrix, for row vectors, of Panda3D's heading, pitch and roll."""
    matrix = TransformState.make_hpr(Vec3(heading, pitch, roll)).get_mat()
    return np.array([tuple(matrix.get_row3(row)) for row in range(3)])


def rotations(angles: Floats, axis: int) -> Floats:
    """A 3×3 matrix, for row vectors, for each angle in radians about axis 0, 1 or 2."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.tile(np.eye(3), (len(angles), 1, 1))
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angles)
    matrices[:, first, second], matrices[:, second, first] = np.sin(angles), -np.sin(angles)
    return matrices


def unit(vectors: Floats) -> Floats:
    """The vectors along the last axis, at length 1. A zero vector stays zero."""
    lengths: Floats = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, sys.float_info.min)


def area_vectors(corners: Floats) -> Floats:
    """Each triangle's normal times its area."""
    sides = corners[:, 1:] - corners[:, :1]
    return np.asarray(crosses(sides[:, 0], sides[:, 1]) / 2, dtype=np.float64)


def renumber(triangles: Integers, vertex_count: int) -> tuple[Integers, Integers]:
    """The vertices that triangles use, and the triangles as indices into those."""
    if triangles.size < vertex_count // 8:  # a few out of many: sorting beats a full table
        used, corners = np.unique(triangles, return_inverse=True)
        return used, corners.reshape(-1, 3).astype(np.int32)
    is_used = np.zeros(vertex_count, bool)
    is_used[triangles] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[triangles]


def distinct_rows(rows: Floats) -> tuple[Integers, Integers]:
    """Where each distinct row first occurs, and which of them each row is."""
    keys = np.ascontiguousarray(np.rint(rows / WELD_DISTANCE), dtype=np.int64)
    packed = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()
    _, first, index = np.unique(packed, return_index=True, return_inverse=True)
    return first, index


def runs(firsts: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """Every number in several runs of whole numbers: which run it is in, and its value."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]


def _coincident_pairs(points: Floats) -> tuple[Integers, Integers]:
    """Every ordered pair of points in one place, each point with itself included."""
    _, place = distinct_rows(points)
    sizes = np.bincount(place)
    point, partner = runs((np.cumsum(sizes) - sizes)[place], sizes[place])
    return point, np.argsort(place, kind="stable")[partner]


def _corner_angles(corners: Floats) -> Floats:
    ahead = unit(np.roll(corners, -1, axis=1) - corners)
    behind = unit(np.roll(corners, 1, axis=1) - corners)
    return np.asarray(np.arccos(np.clip((ahead * behind).sum(axis=2), -1.0, 1.0)))


def mesh_format() -> GeomVertexFormat:
    return _vertex_format(FINISH_COLUMN, 4, Geom.C_other)


def textured_format() -> GeomVertexFormat:
    """For rows of a position, a normal, a color and texture coordinates."""
    return _vertex_format("texcoord", 2, Geom.C_texcoord)


@cache
def _vertex_format(last_name: str, last_width: int, last_contents: Any) -> GeomVertexFormat:
    columns = GeomVertexArrayFormat()
    columns.add_column("vertex", 3, Geom.NT_float32, Geom.C_point)
    columns.add_column("normal", 3, Geom.NT_float32, Geom.C_normal)
    columns.add_column("color", 4, Geom.NT_float32, Geom.C_color)
    columns.add_column(last_name, last_width, Geom.NT_float32, last_contents)
    return GeomVertexFormat.register_format(GeomVertexFormat(columns))
