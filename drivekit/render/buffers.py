"""Offscreen buffers that are drawn before the window, each through one camera."""

from panda3d.core import (
    ATS_none,
    FrameBufferProperties,
    GraphicsOutput,
    GraphicsPipe,
    NodePath,
    SamplerState,
    Texture,
    WindowProperties,
)

from physics.core.errors import InputError

SHADOW_SORT = -20
SCENE_SORT = -10


def depth_buffer(window: GraphicsOutput, camera: NodePath, size: int) -> GraphicsOutput:
    """A square buffer whose texture answers, filtered, whether a depth is in front."""
    properties = FrameBufferProperties()
    properties.set_depth_bits(16)
    buffer = _buffer(window, camera, (size, size), properties, SHADOW_SORT)
    buffer.set_clear_color_active(False)
    # The outermost texels stay empty, so that all beyond the map is in the sun.
    buffer.get_active_display_region(0).set_dimensions(*[1 / size, 1 - 1 / size] * 2)
    texture = _texture()
    texture.minfilter = texture.magfilter = SamplerState.FT_shadow
    buffer.add_render_texture(texture, GraphicsOutput.RTM_bind_or_copy, GraphicsOutput.RTP_depth)
    return buffer


def color_buffer(
    window: GraphicsOutput, camera: NodePath, size: tuple[int, int], samples: int
) -> GraphicsOutput:
    properties = FrameBufferProperties()
    if samples:
        # Panda3D always keeps samples in 8 bits, and before OpenGL 4.4, as on macOS, they can
        # only be resolved into a texture of the same format.
        properties.set_rgba_bits(8, 8, 8, 8)
    else:
        properties.set_rgba_bits(10, 10, 10, 2)  # Mesa's software renderer writes these faster
    properties.set_depth_bits(24)
    properties.set_multisamples(samples)
    buffer = _buffer(window, camera, size, properties, SCENE_SORT)
    buffer.set_clear_color_active(False)  # the sky fills what nothing else does
    buffer.add_render_texture(_texture(), GraphicsOutput.RTM_bind_or_copy)
    return buffer


def remove_buffer(buffer: GraphicsOutput) -> None:
    buffer.get_engine().remove_window(buffer)


def _buffer(
    window: GraphicsOutput,
    camera: NodePath,
    size: tuple[int, int],
    properties: FrameBufferProperties,
    sort: int,
) -> GraphicsOutput:
    Texture.set_textures_power_2(ATS_none)  # by default, Panda3D would pad the buffer's texture
    extent = WindowProperties()
    extent.set_size(*size)
    buffer = window.get_engine().make_output(
        window.get_pipe(),
        camera.name,
        sort,
        properties,
        extent,
        GraphicsPipe.BF_refuse_window,
        window.get_gsg(),
        window,
    )
    if buffer is None:
        raise InputError(f"The graphics driver refused a buffer of {size[0]}×{size[1]} pixels.")
    buffer.make_display_region().set_camera(camera)
    return buffer


def _texture() -> Texture:
    texture = Texture("buffer")
    texture.minfilter = texture.magfilter = SamplerState.FT_linear
    texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
    return texture
