"""Paint, effects and gizmos, as the player switches them."""

import numpy as np
import pytest
from panda3d.core import Vec3

from game.app.feedback import Feedback
from game.app.gizmo_switches import GizmoSwitches


def test_twins_differ_in_color_and_in_nothing_else(play):
    game = play()
    game.tap("n", "n")
    pictures = []
    for _ in range(3):
        game.tap("tab")
        game.run(0.1)
        picture = game.picture()
        tail = game.player.body.get_pos() + Vec3(0.5, -2, 0.45)
        x, y = game.app.stage.pixels_of([tail], picture.shape[1::-1])[0].astype(int)
        pictures.append(picture[y, x])
    assert all(np.abs(pictures[n] - pictures[n - 1]).max() > 30 for n in range(3))
    assert len({vehicle.blueprint for vehicle in game.app.garage.views}) == 1


def test_marks_and_smoke_outlast_a_change_of_quality(play):
    game = play()
    game.tap("b")
    game.launch(25)
    game.hold("s", "space", seconds=1)
    game.tap("p")
    effects, now = game.part(Feedback).effects, game.app.simulation.time

    def traces():
        return sorted(effects.marks.corners()[0].tolist()), len(effects.particles.alive(now))

    before = traces()
    assert all(before)
    for quality in ("medium", "low"):
        game.app.stage.set_quality(quality)
        game.run(0)
        assert traces() == before


def test_the_close_up_draws_the_gizmos_of_its_own_wheel_alone(play):
    game = play()
    game.tap("g", "y", "y")
    root = game.part(GizmoSwitches).gizmos.root
    game.run(0.1)
    low, high = root.get_tight_bounds()
    hub = game.player.wheels[1].wheel_world_position
    assert max(abs(corner[axis] - hub[axis]) for corner in (low, high) for axis in (0, 1)) < 0.6


@pytest.mark.parametrize("size", [(1280, 720), (640, 400)])
def test_the_legend_leaves_the_car_in_view_beside_the_workshop(play, monkeypatch, size):
    game, dots = play(), []
    monkeypatch.setattr(
        "game.interface.gizmo_legend._draw_entry", lambda pen, x, y, _: dots.append(y * pen.scale)
    )
    game.lay_out_for(size)
    game.tap("f2", "g")
    for _ in game.frames(0.06):
        dots.clear()
        game.app.draw_interface(game.frame_time)
    roof = game.player.body.get_pos() + Vec3(0, 0, 0.92)
    assert dots and max(dots) < game.app.stage.pixels_of([roof], size)[0, 1]
