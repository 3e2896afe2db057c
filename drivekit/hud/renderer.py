"""Draws Dear ImGui's triangles with Panda3D, over all else in a window."""

import ctypes
from functools import lru_cache

from imgui_bundle import imgui
from panda3d.core import (
    Camera,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    GraphicsOutput,
    NodePath,
    OmniBoundingVolume,
    OrthographicLens,
    RenderState,
    SamplerState,
    ScissorAttrib,
    Shader,
    Texture,
    TextureAttrib,
    TransparencyAttrib,
)

from drivekit.render.window import is_srgb
from models.mesh import DISPLAY_GAMMA

SORT = 100  # after Panda3D's own 2D layers
VERTEX_SHADER = """#version 150
uniform vec2 display_size;
uniform float gamma;  // turns sRGB colors into those that the window takes
in vec4 p3d_Vertex;
in vec2 p3d_MultiTexCoord0;
in vec4 tint;
out vec2 place;
out vec4 color;
void main() {
    place = p3d_MultiTexCoord0;
    color = vec4(pow(tint.rgb, vec3(gamma)), tint.a);
    gl_Position = vec4((p3d_Vertex.xy / display_size - 0.5) * vec2(2, -2), 0, 1);
}
"""
FRAGMENT_SHADER = """#version 150
uniform sampler2D p3d_Texture0;
in vec2 place;
in vec4 color;
out vec4 result;
void main() {
    result = color * texture(p3d_Texture0, place);
}
"""

Frame = tuple[float, float, float, float]
Batch = tuple[int, Texture, Frame, bytes]  # a draw list's number, and indices into its vertices


def _vertex_format() -> GeomVertexFormat:
    """The layout of an `ImDrawVert`."""
    array = GeomVertexArrayFormat()
    array.add_column("vertex", 2, Geom.NT_float32, Geom.C_point, imgui.VERTEX_BUFFER_POS_OFFSET)
    array.add_column("texcoord", 2, Geom.NT_float32, Geom.C_texcoord, imgui.VERTEX_BUFFER_UV_OFFSET)
    array.add_column("tint", 4, Geom.NT_uint8, Geom.C_color, imgui.VERTEX_BUFFER_COL_OFFSET)
    array.stride = imgui.VERTEX_SIZE
    return GeomVertexFormat.register_format(array)


@lru_cache(maxsize=256)
def _state(texture: Texture, frame: Frame) -> RenderState:
    return RenderState.make(TextureAttrib.make(texture), ScissorAttrib.make(*frame))


class Renderer:
    def __init__(self, window: GraphicsOutput) -> None:
        self._window, self._format = window, _vertex_format()
        self._textures: dict[int, Texture] = {}
        self._size = 0.0, 0.0
        self._vertices: list[GeomVertexData] = []  # for each of ImGui's draw lists
        self._layout: list[tuple[int, Texture, Frame]] = []
        self._node = GeomNode("interface")
        self._node.set_bounds(OmniBoundingVolume())
        self._node.final = True
        self._root: NodePath = NodePath(self._node)
        self._root.set_shader(Shader.make(Shader.SL_GLSL, VERTEX_SHADER, FRAGMENT_SHADER))
        self._root.set_shader_input("gamma", DISPLAY_GAMMA if is_srgb(window) else 1.0)
        self._root.set_transparency(TransparencyAttrib.M_alpha)
        self._root.set_bin("unsorted", 0)
        self._root.set_two_sided(True)
        self._root.set_depth_test(False)
        self._root.set_depth_write(False)
        self._region = window.make_display_region()
        self._region.sort = SORT
        self._region.camera = self._root.attach_new_node(Camera("interface", OrthographicLens()))
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def show(self, frame: imgui.ImDrawData) -> None:
        """Replaces what the window draws from now on."""
        self._update_textures()
        width, height = frame.display_size.x, frame.display_size.y
        if (width, height) != self._size:
            self._size = width, height
            self._root.set_shader_input("display_size", self._size)
        batches: list[Batch] = []
        for number, drawing in enumerate(frame.cmd_lists):
            if number == len(self._vertices):
                self._vertices.append(GeomVertexData("interface", self._format, Geom.UH_stream))
            points, indices = drawing.vtx_buffer, drawing.idx_buffer
            data = ctypes.string_at(points.data_address(), points.size() * imgui.VERTEX_SIZE)
            self._vertices[number].modify_array_handle(0).set_data(data)
            for command in drawing.cmd_buffer:
                clip = command.clip_rect
                left, right = max(clip.x / width, 0.0), min(clip.z / width, 1.0)
                bottom, top = max(1 - clip.w / height, 0.0), min(1 - clip.y / height, 1.0)
                if command.elem_count and left < right and bottom < top:
                    start = indices.data_address() + command.idx_offset * imgui.INDEX_SIZE
                    data = ctypes.string_at(start, command.elem_count * imgui.INDEX_SIZE)
                    texture = self._textures[command.get_tex_id()]
                    batches.append((number, texture, (left, right, bottom, top), data))
        self._fill_geoms(batches)

    def destroy(self) -> None:
        self._window.remove_display_region(self._region)
        _state.cache_clear()

    def _fill_geoms(self, batches: list[Batch]) -> None:
        """Most frames have the same batches as the last, and differ only in their indices."""
        if self._layout != (layout := [batch[:-1] for batch in batches]):
            self._layout = layout
            self._node.remove_all_geoms()
            for number, texture, frame in layout:
                geom, triangles = Geom(self._vertices[number]), GeomTriangles(Geom.UH_stream)
                triangles.set_index_type(
                    Geom.NT_uint16 if imgui.INDEX_SIZE == 2 else Geom.NT_uint32
                )
                geom.add_primitive(triangles)
                self._node.add_geom(geom, _state(texture, frame))
        for index, (*_, data) in enumerate(batches):
            primitive = self._node.modify_geom(index).modify_primitive(0)
            primitive.modify_vertices().modify_handle().set_data(data)

    def _update_textures(self) -> None:
        """The font atlas gains each letter, at each size, when it is first drawn."""
        for atlas in imgui.get_platform_io().textures:
            key = atlas.unique_id + 1  # 0 means no texture
            if atlas.status == imgui.ImTextureStatus.want_destroy:
                self._textures.pop(key, None)
                _state.cache_clear()
                atlas.set_tex_id(0)
                atlas.set_status(imgui.ImTextureStatus.destroyed)
            elif atlas.status not in (imgui.ImTextureStatus.ok, imgui.ImTextureStatus.destroyed):
                texture = self._textures.setdefault(key, Texture("font atlas"))
                texture.setup_2d_texture(
                    atlas.width, atlas.height, Texture.T_unsigned_byte, Texture.F_rgba8
                )
                texture.minfilter = texture.magfilter = SamplerState.FT_linear
                texture.set_ram_image_as(atlas.get_pixels_array().tobytes(), "RGBA")
                atlas.set_tex_id(key)
                atlas.set_status(imgui.ImTextureStatus.ok)
