"""The replay, in the real app."""

import numpy as np
import pytest

from game.app.feedback import Feedback
from game.app.replay import Replay
from tests.playing import add_block


@pytest.fixture
def game(play):
    """It has skidded into a wall."""
    game = play("sedan", frame_rate=20)
    add_block(game.app.level, (0, 31, 1), (20, 2, 2))
    game.player.reset(speed=22)
    game.hold("space", seconds=2.2)
    return game


def test_it_plays_at_any_speed_and_leaves_the_player_exactly_where_they_were(game):
    replay, app, player = game.part(Replay), game.app, game.player
    before = app.simulation.time, player.get_state(), player.body.get_transform(), app.cameras.mode
    game.tap("enter")
    assert player.visual.get_y() < 2
    game.tap("s", "s")
    start = replay.time
    game.run(1)
    assert replay.time - start == pytest.approx(0.25)
    game.tap("space", "r", "v", "f", "n", "g", "c")
    game.hold("d", seconds=0.4)
    assert replay.time - start == pytest.approx(0.25 + 0.4 * 5 * 0.25)
    assert app.cameras.mode == "orbit" and app.shows_gizmos
    game.picture()
    game.press("escape")
    app.update(0.0)
    assert not (app.replay or app.menu.is_open) and len(app.garage.views) == 1
    after = app.simulation.time, player.get_state(), player.body.get_transform(), app.cameras.mode
    assert after == before
    assert player.visual.get_pos() == player.body.get_pos()


def test_an_open_workshop_neither_shifts_the_replays_picture_nor_takes_its_keys(game):
    replay, lens = game.part(Replay), game.app.stage.lens
    game.tap("f3")
    game.picture()
    game.run(0)
    shift = tuple(lens.film_offset)
    replay.start()
    game.tap("space")
    start = replay.time
    game.hold("arrow_right", seconds=0.2)
    assert replay.time > start + 0.5 and tuple(lens.film_offset) == (0, 0) != shift
    game.tap("escape")
    assert tuple(lens.film_offset) == shift


def test_the_trackside_camera_stands_still_and_sees_no_dent_or_mark_before_its_time(game):
    replay, camera, feedback = game.part(Replay), game.app.stage.camera, game.part(Feedback)
    game.tap("enter")
    place, first = camera.get_pos(), game.picture()
    with replay.playback.at(replay.time):
        assert not feedback.dents[game.player]
    feedback.effects.marks.root.hide()
    assert np.array_equal(game.picture(), first)
    feedback.effects.marks.root.show()
    game.run(2.1)
    assert camera.get_pos() == place and 4 < abs(place.x) < 15
    assert game.player.visual.get_pos(camera).xz.length() < 0.01
    assert feedback.dents[game.player]
    last = game.picture()
    feedback.effects.marks.root.hide()
    assert not np.array_equal(game.picture(), last)
