"""What the stage draws, judged on its pixels."""

import os
import subprocess
import sys

import numpy as np
import pytest
from panda3d.bullet import BulletWorld
from panda3d.core import (
    AlphaTestAttrib,
    CardMaker,
    LODNode,
    Material,
    NodePath,
    Point2,
    Point3,
    Texture,
)

from drivekit.level.level import Level
from drivekit.render.looks import Look, draw_unlit, set_look
from drivekit.render.quality import QUALITIES, find_quality
from drivekit.render.shadows import TOWARD_SUN
from drivekit.render.stage import Stage
from drivekit.render.window import is_software
from models.lamps import Lamp, Lamps
from models.mesh import Paint
from models.primitives import box
from models.textures import mipmapped
from physics.core.errors import InputError
from tests.rendering import empty_stage, picture, shared_base

GRAY = Paint("#808080")
FRONT = (0, -4, 0)


def color_at(stage, pixels, point):
    film = Point2()
    assert stage.lens.project(stage.camera.get_relative_point(stage.scene, Point3(point)), film)
    rows, columns, _ = pixels.shape
    return pixels[round((1 - film.y) / 2 * rows), round((1 + film.x) / 2 * columns)]


def card(pixels=None, **material):
    """A square that faces -Y, with a glTF-like material if any of its settings is given."""
    maker = CardMaker("card")
    maker.set_frame(-1, 1, -1, 1)
    node = NodePath(maker.generate())
    if material:
        settings = Material()
        for name, value in ({"roughness": 1, "metallic": 0} | material).items():
            setattr(settings, name, value)
        node.set_material(settings)
    if pixels is not None:
        texture = mipmapped("test", np.array([pixels], dtype=np.uint8).repeat(8, axis=1))
        texture.set_format(Texture.F_srgb_alpha)
        node.set_texture(texture)
    return node


def shadow_ratio(stage, place):
    """How bright the ground is where a thing 3 m over `place` shades it, against open ground."""
    shade = Point3(place) + Point3(0, 0, 3) - TOWARD_SUN * (3 / TOWARD_SUN.z)
    pixels = picture(stage, tuple(shade + Point3(4, -4, 8)), tuple(shade))
    sunlit = color_at(stage, pixels, shade + Point3(3, 0, 0))
    return color_at(stage, pixels, shade).sum() / sunlit.sum()


def test_vehicle_and_scenery_cast_shadows_at_every_quality_and_far_from_the_origin():
    level = Level(BulletWorld())
    box((3000, 3000, 1), GRAY, (0, 0, -0.5)).attach_to(level.root)
    box((1.5, 1.5, 0.2), GRAY, (900, 12, 3)).attach_to(level.root)
    with empty_stage() as stage:
        level.show(stage.base)
        stage.add(NodePath(box((1.5, 1.5, 0.2), GRAY, (900, 0, 3)).node()))
        for name in QUALITIES:
            stage.set_quality(name)
            assert shadow_ratio(stage, (900, 0, 0)) < 0.75
            assert shadow_ratio(stage, (900, 12, 0)) < 0.75
            assert shadow_ratio(stage, (900, -12, 0)) == pytest.approx(1, abs=0.03)


def test_the_scenerys_shadows_are_drawn_once_even_if_the_clock_ticks_first():
    level = Level(BulletWorld())
    box((300, 300, 1), GRAY, (0, 0, -0.5)).attach_to(level.root)
    roof = box((1.5, 1.5, 0.2), GRAY, (0, 12, 3)).attach_to(level.root)
    with empty_stage() as stage:
        stage.set_quality("low")
        level.show(stage.base)
        stage.base.clock.tick()
        assert shadow_ratio(stage, (0, 12, 0)) < 0.75
        roof.hide()
        assert shadow_ratio(stage, (0, 12, 0)) < 0.75
        stage.redraw_scenery_shadows()
        stage.base.clock.tick()
        assert shadow_ratio(stage, (0, 12, 0)) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.parametrize("look", [Look.PAINT, Look.MATTE])
def test_sunlit_level_ground_shows_about_the_color_it_was_painted(quality, look):
    with empty_stage(quality) as stage:
        floor = NodePath(box((9, 9, 1), Paint("#c08040"), (0, 0, -0.5)).node())
        set_look(floor, look)
        stage.add(floor)
        shown = color_at(stage, picture(stage, (0, -3, 3)), (0, 0, 0))
    assert shown == pytest.approx([0xC0, 0x80, 0x40], abs=6)


def test_lamp_lights_only_from_its_own_switch():
    with empty_stage() as stage:
        lamp = NodePath(box((1, 1, 1), Paint("#a01010", glow=1, lamp=Lamp.BRAKE)).node())
        stage.add(lamp)
        reds = []
        for switches in ({}, {"head": 1, "reverse": 1}, {"brake": 1}):
            Lamps(lamp).set(**switches)
            reds.append(color_at(stage, picture(stage, FRONT), (0, 0, 0))[0])
    assert reds[0] == reds[1] < 160
    assert reds[2] > 240


def test_unlit_color_is_shown_as_given_and_blends():
    with empty_stage() as stage:
        back, front = card(), card()
        back.set_color(1, 0.5, 0, 1)
        front.set_color(0, 0, 1, 0.5)
        front.set_transparency(True)
        front.set_pos(1, -0.1, 0)
        for node in (back, front):
            draw_unlit(node)
            stage.add(node)
        pixels = picture(stage, FRONT)
        assert color_at(stage, pixels, (-0.5, 0, 0)) == pytest.approx([255, 128, 0], abs=1)
        assert color_at(stage, pixels, (0.5, 0, 0)) == pytest.approx([128, 64, 128], abs=1)


def test_material_multiplies_its_texture_and_adds_its_emission():
    with empty_stage() as stage:
        yellow = [(255, 255, 0, 255)]
        stage.add(card(yellow, base_color=(0, 1, 1, 1), emission=(0, 0, 0.216, 0)))
        red, green, blue = color_at(stage, picture(stage, FRONT), (0, 0, 0))
    assert red < 20
    assert green > 180
    assert blue == pytest.approx(128, abs=4)


def test_alpha_mask_cuts_holes_and_an_opaque_material_ignores_alpha():
    half_clear = [(255, 0, 0, 255), (255, 0, 0, 100)]
    for cutoff, is_cut in ((None, False), (0.3, False), (0.5, True)):
        with empty_stage() as stage:
            node = card(half_clear, base_color=(1, 1, 1, 1))
            if cutoff:
                node.set_attrib(AlphaTestAttrib.make(AlphaTestAttrib.M_greater_equal, cutoff))
            stage.add(node)
            pixels = picture(stage, FRONT)
            assert color_at(stage, pixels, (-0.5, 0, 0))[2] < 50
            assert (color_at(stage, pixels, (0.5, 0, 0))[2] > 200) == is_cut


def test_sky_deepens_upward():
    with empty_stage() as stage:
        horizon, zenith = (
            np.median(picture(stage, (0, 0, 0), target)[130:140], axis=(0, 1))
            for target in ((0, 9, 0), (0, 1, 9))
        )
    assert zenith[2] > zenith[1] > zenith[0]
    assert horizon[0] > zenith[0] + 60


@pytest.mark.parametrize("quality", QUALITIES.values(), ids=QUALITIES)
def test_small_things_show_as_far_away_as_the_quality_says(quality):
    switch = LODNode("nearby")
    switch.add_switch(10, 0)
    node = NodePath(switch)
    box((9, 1, 9), Paint("#ff0000")).attach_to(node)
    with empty_stage(quality.name) as stage:
        stage.add(node)
        for share, shows in ((0.95, True), (1.05, False)):
            pixels = picture(stage, (0, -10 * share * quality.detail_reach, 0))
            assert (color_at(stage, pixels, (0, 0, 0))[2] < 100) == shows


def test_switching_quality_leaves_no_buffers_behind():
    engine = shared_base().graphics_engine
    before = engine.get_num_windows()
    with empty_stage() as stage:
        for name in QUALITIES:
            stage.set_quality(name)
    assert engine.get_num_windows() == before


@pytest.mark.parametrize("quality", ["medium", "high"])
def test_samples_are_resolved_into_a_texture_of_their_own_format(quality):
    """OpenGL 3.2 refuses any other, though Mesa lets it pass."""
    with empty_stage(quality) as stage:
        stage.capture()
        (buffer,) = [out for out in shared_base().graphics_engine.windows if out.name == "view"]
        assert buffer.get_texture().format in (Texture.F_rgba, Texture.F_rgba8)


def test_only_a_graphics_card_filters_anisotropically():
    with empty_stage("high") as stage:
        node = card([(255, 0, 0, 255)], base_color=(1, 1, 1, 1))
        stage.add(node)
    assert (node.get_texture().anisotropic_degree == 1) == is_software(shared_base().win)


def test_software_renderer_starts_at_the_lowest_quality():
    stage = Stage(shared_base())
    stage.destroy()
    assert stage.quality.name == ("low" if is_software(shared_base().win) else "high")


def test_misspelled_quality_offers_the_nearest():
    with pytest.raises(InputError, match="medium"):
        find_quality("medum")


@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers as Linux allows")
@pytest.mark.parametrize("offscreen", [False, True])
def test_machine_with_no_opengl_gets_one_message(offscreen):
    script = (
        "from drivekit.render.window import open_window, InputError\n"
        f"try: open_window(offscreen={offscreen})\n"
        "except InputError as error: print(error)"
    )
    # An empty DISPLAY would mean :0. This one has no colon, so Xlib tries no connection at all.
    hidden = {"DISPLAY": "none", "__EGL_VENDOR_LIBRARY_FILENAMES": "", "ALSOFT_DRIVERS": "null"}
    result = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | hidden | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
    assert "OpenGL 3.2" in result.stdout
    assert result.stderr == ""
