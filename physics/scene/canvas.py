"""Geometry that is written from NumPy arrays, and drawn the same with or without shaders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    ColorAttrib,
    CompassEffect,
    Geom,
    GeomLines,
    GeomNode,
    GeomPrimitive,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    OmniBoundingVolume,
    Texture,
    TransparencyAttrib,
)

from physics.visuals.arrays import Floats, Indices

_CONTENTS: dict[str, Any] = {
    "vertex": Geom.C_point,
    "color": Geom.C_color,
    "texcoord": Geom.C_texcoord,
}
_NUMBERS: dict[str, Any] = {"f": Geom.NT_float32, "u": Geom.NT_uint8}


class Canvas:
    """A node whose vertices change often. Each structured dtype is one array of columns."""

    def __init__(self, parent: NodePath, *layouts: np.dtype[Any]) -> None:
        vertex_format = GeomVertexFormat()
        for layout in layouts:
            columns = GeomVertexArrayFormat()
            for name in layout.names or ():
                numbers, contents = _NUMBERS[layout[name].base.kind], _CONTENTS.get(name)
                columns.add_column(name, layout[name].shape[0], numbers, contents or Geom.C_other)
            vertex_format.add_array(columns)
        vertex_format = GeomVertexFormat.register_format(vertex_format)
        self._vertices = GeomVertexData("canvas", vertex_format, Geom.UH_dynamic)
        self._node = GeomNode("canvas")
        self._node.set_bounds(OmniBoundingVolume())  # cheaper than measuring each new drawing
        self._node.set_final(True)
        self.path: NodePath = parent.attach_new_node(self._node)

    def write(self, *arrays: NDArray[Any]) -> None:
        """Replaces the vertices. If there are now fewer, `connect` them again."""
        for place, array in enumerate(arrays):
            self._vertices.modify_array_handle(place).copy_data_from(array.reshape(-1).view("u1"))

    def connect(self, triangles: Indices | None = None, lines: Indices | None = None) -> None:
        self._node.remove_all_geoms()
        for kind, indices in ((GeomTriangles, triangles), (GeomLines, lines)):
            if indices is not None and indices.size:
                geom = Geom(self._vertices)
                geom.add_primitive(_primitive(kind(Geom.UH_static), indices))
                geom.set_bounds(OmniBoundingVolume())
                self._node.add_geom(geom)


def _primitive(primitive: GeomPrimitive, indices: Indices) -> GeomPrimitive:
    primitive.set_index_type(Geom.NT_uint32)
    primitive.modify_vertices().modify_handle().copy_data_from(indices.astype(np.uint32).ravel())
    return primitive


def quad_triangles(count: int) -> Indices:
    """For quads whose corners are stored as two on one edge, then two on the opposite edge."""
    return np.add.outer(4 * np.arange(count), (0, 1, 2, 2, 1, 3))


def texture_of(name: str, pixels: Floats) -> Texture:
    """A mipmapped texture from (rows from the bottom, columns, RGBA), each from 0 to 1."""
    texture = Texture(name)
    height, width, _ = pixels.shape
    texture.setup_2d_texture(width, height, Texture.T_unsigned_byte, Texture.F_rgba8)
    texture.set_ram_image_as(np.rint(255 * pixels.clip(0, 1)).astype(np.uint8).tobytes(), "RGBA")
    texture.minfilter = Texture.FT_linear_mipmap_nearest
    return texture


def overlay(parent: NodePath, name: str) -> NodePath:
    """For translucent drawing in the world: it ignores the poses, lights and shaders above it."""
    root = parent.attach_new_node(name)
    root.set_effect(CompassEffect.make(NodePath(), CompassEffect.P_all))
    root.set_light_off()
    root.set_material_off()
    root.set_shader_off()
    root.set_texture_off()
    root.set_attrib(ColorAttrib.make_vertex())
    root.set_transparency(TransparencyAttrib.M_alpha)
    root.set_depth_write(False)
    root.set_two_sided(True)
    return root
