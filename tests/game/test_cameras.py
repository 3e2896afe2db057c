"""The cameras, in the real app."""

import math

import numpy as np
import pytest
from panda3d.core import Vec3

from drivekit.cameras import CAMERAS
from game.level.proving_ground import build_proving_ground
from game.level.proving_ground.signs import HEADROOM
from tests.playing import add_block, open_field


def test_nothing_judders_at_50_m_s_when_frames_do_not_divide_ticks(play):
    game = play("coupe", frame_rate=144)
    game.launch(50)
    game.run(2)
    stage, body, wheel = game.app.stage, game.player.visual, game.player.wheels[0].visual.rotating
    trace = np.array(
        [
            (body.get_y(stage.scene), stage.camera.get_y(stage.scene), wheel.get_y(body))
            for _ in game.frames(0.5)
        ]
    )
    # A pose taken from the last tick would jump by 0.5 m.
    assert np.abs(np.diff(trace[:, :2], n=2, axis=0)).max() < 0.002
    assert np.ptp(trace[:, 2]) < 0.002


@pytest.mark.parametrize("mode", ["chase", "orbit", "wheel"])
def test_the_camera_stays_out_of_a_bank_behind_and_of_the_ground(play, mode):
    def banked(world):
        level = open_field(world)
        add_block(level, (0, -9, 5), (40, 10, 10))
        return level

    game = play(build_level=banked)
    game.app.cameras.mode = mode
    game.app.cameras.zoom(3)
    for keys in ((), ("home",), ("home", "delete"), ("end", "page_down")):
        game.press(*keys)
        for _ in game.frames(1.5):
            eye = game.app.stage.camera.get_pos()
            assert eye.y > -4 and eye.z > 0.15
        game.release(*keys)


def test_the_camera_key_goes_through_five_different_views(play):
    game = play()
    places = {}
    for _ in CAMERAS:
        places[game.app.cameras.mode] = game.app.stage.camera.get_pos(game.player.visual)
        game.tap("c")
    assert game.app.cameras.mode == "chase"
    assert places["chase"].y < -4 and places["hood"].length() < 2
    assert abs(places["orbit"].x) > 2 and places["wheel"].x < -2 and places["wheel"].y > 0
    assert places["top"].z > 5 * places["top"].xy.length()


@pytest.mark.parametrize(
    ("center", "size"), [((0, -4, 2), (0.3, 0.3, 4)), ((0, -4, 2.3), (20, 0.3, 0.8))]
)
def test_a_pole_or_a_beam_does_not_pull_the_camera_in(play, center, size):
    def obstructed(world):
        level = open_field(world)
        add_block(level, center, size)
        return level

    free = play().app.stage.camera.get_pos()
    assert play(build_level=obstructed).app.stage.camera.get_pos().almost_equal(free, 1e-3)


def test_the_chase_camera_stays_behind_through_a_barrel_roll(play):
    """About an axis 40° off the nose, which sweeps the nose 80° round the compass."""
    game = play("rally")
    body, camera = game.player.body, game.app.stage.camera
    body.set_z(30)
    game.run(0.2)
    axis = Vec3(0, math.cos(math.radians(40)), math.sin(math.radians(40)))
    body.node().linear_velocity, body.node().angular_velocity = (0, 20, 8), axis * 3.5
    headings = np.array([(game.player.heading, camera.get_h()) for _ in game.frames(2)])
    assert np.ptp(headings[:, 0]) > 60 and np.abs(headings[:, 1]).max() < 3


def test_the_semis_camera_passes_under_a_gantry_with_it(play):
    game = play("semi", build_proving_ground, frame_rate=25)
    gantries = (p.body.get_pos() for p in game.app.level.props if p.body.name == "gantry")
    gantry = min(gantries, key=lambda place: (place - game.player.body.get_pos()).length())
    game.launch(20)
    eyes = np.array([tuple(game.app.stage.camera.get_pos()) for _ in game.frames(6)])
    past = eyes[:, 1] - gantry.y
    assert eyes[(past > -10) & (past < 1), 2].max() < HEADROOM
    assert min(eyes[0, 2], eyes[-1, 2]) > HEADROOM + 2


def test_the_semi_backs_under_its_trailer_in_a_view_from_above(play):
    game = play("semi", frame_rate=25)
    tractor, trailer, stage = game.player, game.player.trailer, game.app.stage
    game.tap("h")
    game.hold("w", seconds=2)
    game.tap("r")
    game.run(1.5)
    eye, cab = stage.camera.get_pos(), tractor.body.get_pos()
    assert tractor.hitch_gap(trailer) > 3 and stage.camera.get_p() < -80
    hit = game.app.simulation.cast_ray(eye, (cab - eye).normalized(), 100)
    assert hit[1] == tractor.body.node()
    game.press("s")
    assert any(tractor.hitch_gap(trailer) < 1 for _ in game.frames(8))
    assert -tractor.speed < 1.7
    game.tap("h")
    game.run(1)
    assert tractor.trailer is trailer and stage.camera.get_p() < -80
    game.release("s")
    game.hold("w", seconds=7)
    assert stage.camera.get_p() > -15
