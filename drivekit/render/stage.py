"""The sunlit 3D scene and its camera, drawn under the window's 2D layer."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray
from panda3d.core import (
    AntialiasAttrib,
    Camera,
    CardMaker,
    ColorAttrib,
    Lens,
    LVecBase3f,
    NodePath,
    OrthographicLens,
    Point3,
    SamplerState,
    ShaderAttrib,
    Vec4,
)
from PIL import Image

from drivekit.render import looks
from drivekit.render.buffers import color_buffer, remove_buffer
from drivekit.render.looks import Look
from drivekit.render.overlap import can_overlap, overlap_scenery
from drivekit.render.programs import look_program, program
from drivekit.render.quality import HIGH, LOW, Quality, find_quality
from drivekit.render.shadows import TOWARD_SUN, ShadowMap
from drivekit.render.sky import build_sky
from drivekit.render.window import is_software, is_srgb, shaded_window
from models.lamps import ALL_OFF, LEVELS_INPUT
from physics.core.errors import InputError

FIELD_OF_VIEW = 50.0  # degrees across the window's shorter side
NEAR, FAR = 0.15, 3000.0  # m
FAR_SHADOW_SIZE = 4096
FAR_SHADOW_SPAN = 800.0  # m
FAR_SHADOW_DRIFT = 330.0  # m that the vehicle may stray from that map's center
SHADOW_LEAD = 0.25  # how far the near shadow map's center is ahead of the camera, in map spans
SCENE_ATTRIBS = [kind.get_class_type() for kind in (AntialiasAttrib, ColorAttrib, ShaderAttrib)]
STAGE_TAG = "drivekit stage"
SHARPENING = -1.0  # mipmap levels
QUICK_COMPRESSION = 2  # zlib's level; its default would stall the game for a fifth of a second
PICTURE_SORT = -10  # before the display regions of the 2D layer


class Stage:
    """Draws `base.render` through `base.cam` with a sun, shadows and a sky, in place of its lights.

    With no `quality`, a software renderer gets the lowest and a graphics card the highest.
    """

    def __init__(self, base: ShowBase, quality: str | None = None) -> None:
        self._window = shaded_window(base, "A Stage")
        if stage_of(base):
            raise InputError("This ShowBase has a Stage already. Destroy that one first.")
        self.quality = quality_of(base) if quality is None else find_quality(quality)
        self.base = base
        self.scene: NodePath = base.render
        self.camera: NodePath = base.camera
        self.lens: Lens = base.camLens
        self.scene.set_python_tag(STAGE_TAG, self)
        self._former_attribs = {kind: self.scene.get_attrib(kind) for kind in SCENE_ATTRIBS}
        self.scene.clear_shader()
        self.scene.set_attrib(ColorAttrib.make_vertex())
        self.scene.set_antialias(AntialiasAttrib.M_multisample)
        self.scene.set_shader_inputs(toward_sun=TOWARD_SUN, cutoff=Vec4(0))
        self.scene.set_shader_input(LEVELS_INPUT, ALL_OFF)
        self.scene.hide(looks.FAR_SHADOW)
        looks.adopt_materials(self.scene)

        self._former_lens = self.lens.make_copy()
        self.lens.set_min_fov(FIELD_OF_VIEW)
        self.lens.set_near_far(NEAR, FAR)
        self._view = base.cam.attach_new_node(Camera("view", self.lens))
        self._view.node().camera_mask = looks.VIEW
        self._view.node().tag_state_key = looks.LOOK_TAG
        build_sky(self.scene, self._view)
        if can_overlap(self._window):
            overlap_scenery(self._view)

        self._set_own_view_active(False)
        self._picture, picture_camera = _picture_card(is_srgb(self._window))
        self._region = self._window.make_display_region()
        self._region.sort = PICTURE_SORT
        self._region.camera = picture_camera
        self._window.disable_clears()  # the picture covers every pixel

        self._far_shadow = ShadowMap(
            "far_shadow",
            self._window,
            self.scene,
            looks.FAR_SHADOW,
            FAR_SHADOW_SIZE,
            FAR_SHADOW_SPAN,
        )
        self._far_shadow.draw_once()
        self._apply_quality()

    def update(self, dt: float = 0.0) -> None:
        """Call it once a frame, after the camera is posed. It keeps the shadows in view."""
        ahead = Point3(0, SHADOW_LEAD * self.quality.shadow_span, 0)
        self.follow(self.scene.get_relative_point(self._view, ahead))

    def add(self, node: NodePath) -> None:
        """Puts a model in the scene, with the shaders that its materials and textures need."""
        node.reparent_to(self.scene)
        looks.adopt_materials(node)
        self._filter_textures(node)

    def redraw_scenery_shadows(self) -> None:
        """Call it after scenery has come or gone, since its distant shadows are drawn only once."""
        self._far_shadow.draw_once()

    def follow(self, target: LVecBase3f | tuple[float, float, float]) -> None:
        """Keep the shadows around `target`, and the picture fitted to the window."""
        point = Point3(*target)
        zoom = max(FIELD_OF_VIEW / self.lens.get_min_fov(), 1.0)  # a long lens shows far detail
        # Panda3D multiplies squared distances by it.
        self._view.node().lod_scale = (self.quality.detail_reach * zoom) ** -2
        self._near_shadow.center_on(point)
        if (point - self._far_shadow.center).length() > FAR_SHADOW_DRIFT:
            self._far_shadow.center_on(point)
            self._far_shadow.draw_once()
        if self._window_size() != self._fitted_size:
            remove_buffer(self._buffer)
            self._fit_window()

    def pixels_of(self, points: Any, size: Sequence[float]) -> NDArray[np.float64]:
        """Where (n, 3) points of the scene lie in a picture of that size. NaN is behind the eye."""
        to_clip = np.array(self.scene.get_mat(self._view) * self.lens.get_projection_mat())
        x, y, _, depth = (np.asarray(points, float) @ to_clip[:3] + to_clip[3]).T
        depth = np.where(depth > self.lens.near, depth, np.nan)
        return np.column_stack([(1 + x / depth) * size[0] / 2, (1 - y / depth) * size[1] / 2])

    def set_quality(self, name: str) -> None:
        self.quality = find_quality(name)
        target = self._near_shadow.center
        self._near_shadow.destroy()
        remove_buffer(self._buffer)
        self._apply_quality()
        self.follow(target)

    def capture(self) -> NDArray[np.uint8]:
        """Draw a frame and return it, 2D layer included, as (rows from the top, columns, RGB)."""
        self._window.get_engine().render_frame()
        texture = self._window.get_screenshot()
        pixels = np.frombuffer(texture.get_ram_image_as("RGB").get_data(), dtype=np.uint8)
        return pixels.reshape(texture.get_y_size(), texture.get_x_size(), 3)[::-1]

    def screenshot(self) -> bytes:
        """Draw a frame and return it as the contents of a PNG file."""
        file = io.BytesIO()
        Image.fromarray(self.capture()).save(file, format="PNG", compress_level=QUICK_COMPRESSION)
        return file.getvalue()

    def destroy(self) -> None:
        """Gives the scene back to the ShowBase's own camera and lights."""
        if stage_of(self.base) is not self:
            return
        self.scene.clear_python_tag(STAGE_TAG)
        for kind, attrib in self._former_attribs.items():
            self.scene.set_attrib(attrib) if attrib else self.scene.clear_attrib(kind)
        self.scene.show(looks.FAR_SHADOW)
        self._view.remove_node()
        self._set_own_view_active(True)
        self.lens.set_min_fov(self._former_lens.get_min_fov())
        self.lens.set_near_far(self._former_lens.near, self._former_lens.far)
        self._near_shadow.destroy()
        self._far_shadow.destroy()
        remove_buffer(self._buffer)
        self._window.remove_display_region(self._region)
        self._window.set_clear_color_active(True)
        self._window.set_clear_depth_active(True)

    def _set_own_view_active(self, is_active: bool) -> None:
        """By its regions: one whose camera is inactive goes on drawing its last frame."""
        for region in self.base.camNode.display_regions:
            region.active = is_active

    def _apply_quality(self) -> None:
        quality, camera = self.quality, self._view.node()
        camera.initial_state = look_program(Look.PAINT, quality.fine)
        camera.lod_scale = quality.detail_reach**-2
        for look in Look:
            camera.set_tag_state(look.value, look_program(look, quality.fine))
        casters = looks.NEAR_SHADOW if quality.fine else looks.MOVER_SHADOW
        self._near_shadow = ShadowMap(
            "near_shadow",
            self._window,
            self.scene,
            casters,
            quality.shadow_size,
            quality.shadow_span,
        )
        self._filter_textures(self.scene)
        self._fit_window()

    def _window_size(self) -> tuple[int, int]:
        # A minimized window reports no size.
        return max(self._window.get_x_size(), 1), max(self._window.get_y_size(), 1)

    def _fit_window(self) -> None:
        width, height = self._fitted_size = self._window_size()
        field_of_view = self.lens.get_min_fov()
        self.lens.set_aspect_ratio(width / height)
        self.lens.set_min_fov(field_of_view)
        pixels = width * height
        scale = math.sqrt(min(self.quality.most_pixels or pixels, pixels) / pixels)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        self._buffer = color_buffer(self._window, self._view, size, self.quality.samples)
        texture = self._buffer.get_texture()
        if not self.quality.fine and width % size[0] == height % size[1] == 0:
            # Whole pixels repeat evenly, and filtering them is a tenth of a frame in software.
            texture.minfilter = texture.magfilter = SamplerState.FT_nearest
        self._picture.set_texture(texture)

    def _filter_textures(self, node: NodePath) -> None:
        # Mesa's software filter reads every texel under a pixel: minutes, for a face seen edge-on.
        anisotropy = 1 if is_software(self._window) else self.quality.anisotropy
        for texture in node.find_all_textures():
            if SamplerState.is_mipmap(texture.minfilter):
                sampler = SamplerState(texture.default_sampler)
                sampler.anisotropic_degree = anisotropy
                # A slanted view picks too blurred a level, unless the filter allows for it.
                sampler.lod_bias = 0.0 if anisotropy > 1 else SHARPENING
                sampler.minfilter = (
                    SamplerState.FT_linear_mipmap_linear
                    if self.quality.fine
                    else SamplerState.FT_linear_mipmap_nearest
                )
                texture.default_sampler = sampler
        for ground in node.find_all_matches(f"**/={looks.LOOK_TAG}={Look.GROUND.value}"):
            if texture := ground.get_texture(looks.GROUND_STAGE):
                texture.magfilter = SamplerState.FT_linear
                if not self.quality.fine:  # grain looks the same unfiltered, at a quarter the reads
                    texture.minfilter = SamplerState.FT_nearest_mipmap_nearest
                    texture.magfilter = SamplerState.FT_nearest


def stage_of(base: ShowBase) -> Stage | None:
    stage: Stage | None = base.render.get_python_tag(STAGE_TAG)
    return stage


def quality_of(base: ShowBase) -> Quality:
    """That of its stage, or else the one that suits its renderer."""
    if stage := stage_of(base):
        return stage.quality
    return LOW if base.win is None or is_software(base.win) else HIGH


def add_to_scene(base: ShowBase, node: NodePath) -> None:
    """Shows the kit's own meshes, with or without a stage."""
    node.set_attrib(ColorAttrib.make_vertex())
    if stage := stage_of(base):
        stage.add(node)
    else:
        node.reparent_to(base.render)


def _picture_card(is_srgb_target: bool) -> tuple[NodePath, NodePath]:
    """A card for the finished 3D picture, and a camera whose view it fills."""
    root: NodePath = NodePath("picture")
    root.set_state(program("unlit", "PICTURE", *["SRGB_TARGET"] * is_srgb_target))
    root.set_shader_input("toward_sun", TOWARD_SUN)
    root.set_depth_test(False)
    root.set_depth_write(False)
    card = CardMaker("card")
    card.set_frame_fullscreen_quad()
    lens = OrthographicLens()
    lens.set_film_size(2, 2)
    lens.set_near_far(-1, 1)
    return root.attach_new_node(card.generate()), root.attach_new_node(Camera("picture", lens))
