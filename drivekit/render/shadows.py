"""The sun's shadow maps.

The near map is small and drawn every frame around the vehicle. The far map holds the scenery of a
wide region, and is drawn again only when the vehicle nears its edge.
"""

from panda3d.core import (
    BitMask32,
    CallbackData,
    Camera,
    CullFaceAttrib,
    DepthWriteAttrib,
    GraphicsOutput,
    Mat4,
    NodePath,
    OrthographicLens,
    Point3,
    PTA_LMatrix4f,
    PythonCallbackObject,
    RenderState,
    SamplerState,
    Vec2,
    Vec3,
)

from drivekit.render.buffers import depth_buffer, remove_buffer
from drivekit.render.looks import CASTER_TAG, FAR_SHADOW, LOOK_TAG, MOVER_SHADOW, Look
from drivekit.render.programs import program

TOWARD_SUN = Vec3(-0.58, -0.42, 0.70).normalized()  # behind the left shoulder of a car facing +Y
WRITES_DEPTH = RenderState.make(DepthWriteAttrib.make(DepthWriteAttrib.M_on), 1)
DEPTH_PER_SPAN = 4.0  # deep enough that a tall thing outside the map still shades it


class ShadowMap:
    """The depth of what `mask` sees in `scene`, from the sun, over a square of `span` meters."""

    def __init__(
        self,
        name: str,
        window: GraphicsOutput,
        scene: NodePath,
        mask: BitMask32,
        size: int,
        span: float,
    ) -> None:
        self.center = Point3(0)
        self._texel = span / (size - 2)
        inset = (size - 2) / size / 2
        self._clip_to_texture = Mat4.scale_mat(inset, inset, 0.5) * Mat4.translate_mat(Vec3(0.5))
        self._lens = OrthographicLens()
        self._lens.set_film_size(span, span)
        self._lens.set_near_far(-span * DEPTH_PER_SPAN / 2, span * DEPTH_PER_SPAN / 2)
        camera = Camera(name, self._lens)
        camera.camera_mask = mask
        if mask == FAR_SHADOW:  # it is kept while the vehicle drives up to what was far away
            camera.lod_scale = 0.0
        camera.initial_state = program("unlit", "PLAIN")
        camera.tag_state_key = LOOK_TAG
        camera.set_tag_state(CASTER_TAG, WRITES_DEPTH)
        if mask != MOVER_SHADOW:
            # Scenery has open sheets. Vehicles are closed, and cost half as much with one side.
            both_faces = CullFaceAttrib.make(CullFaceAttrib.M_cull_none)
            camera.initial_state = camera.initial_state.add_attrib(both_faces, 1)
        camera.set_tag_state(Look.MAPPED.value, program("unlit", "CUTOUT"))
        self._camera = scene.attach_new_node(camera)
        self._camera.look_at(Point3(-TOWARD_SUN))
        self._buffer = depth_buffer(window, self._camera, size)
        self._region = self._buffer.get_active_display_region(0)
        # An array is shared with the shaders, so writing to it changes no render state.
        self._matrix = PTA_LMatrix4f.empty_array(1)
        scene.set_shader_input(f"{name}_map", self._buffer.get_texture())
        unfiltered = SamplerState(self._buffer.get_texture().default_sampler)
        unfiltered.minfilter = unfiltered.magfilter = SamplerState.FT_nearest
        scene.set_shader_input(f"{name}_depth", self._buffer.get_texture(), unfiltered)
        scene.set_shader_input(f"{name}_matrix", self._matrix)
        scene.set_shader_input(f"{name}_texel", Vec2(self._texel, 1 / size))
        self.center_on(self.center)

    def center_on(self, point: Point3) -> None:
        """Move in whole texels, so that the edges of still shadows do not crawl."""
        self.center = Point3(point)
        turn = self._camera.get_quat()
        seen = turn.conjugate().xform(point) / self._texel
        self._camera.set_pos(turn.xform(Vec3(round(seen.x), seen.y, round(seen.z)) * self._texel))
        to_camera = self._camera.get_transform().get_inverse().get_mat()
        self._matrix[0] = to_camera * self._lens.get_projection_mat() * self._clip_to_texture

    def draw_once(self) -> None:
        """Draw in the next frame, and keep that picture until asked again.

        Panda3D's own one-shot flag holds a frame's number, so a tick of the clock would cancel it.
        """
        buffer = self._buffer

        def draw(data: CallbackData) -> None:
            data.upcall()
            buffer.set_active(False)

        self._region.set_draw_callback(PythonCallbackObject(draw))
        buffer.set_active(True)

    def destroy(self) -> None:
        self._region.clear_draw_callback()
        remove_buffer(self._buffer)
        self._camera.remove_node()
