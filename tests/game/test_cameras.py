"""The cameras, in the real app."""

import numpy as np
import pytest

from drivekit.cameras import CAMERAS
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


def test_the_camera_key_goes_through_four_different_views(play):
    game = play()
    places = {}
    for _ in CAMERAS:
        places[game.app.cameras.mode] = game.app.stage.camera.get_pos(game.player.visual)
        game.tap("c")
    assert game.app.cameras.mode == "chase"
    assert places["chase"].y < -4 and places["hood"].length() < 2
    assert abs(places["orbit"].x) > 2 and places["wheel"].x < -2 and places["wheel"].y > 0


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
