"""Playing the real app with SDL's virtual gamepad."""

from itertools import pairwise

import pytest

from drivekit.input.gamepads import sdl2
from tests.playing import add_block, open_field


def test_triggers_and_stick_are_analog(play, pad):
    game = play()
    pad.set("right_trigger", 0.5)
    pad.set("left_stick_left", 0.6)
    game.run(1)
    assert game.player.controls.throttle == pytest.approx(0.5, abs=0.03)
    assert -0.6 < game.player.controls.steer < -0.1
    assert game.player.speed > 0.5


def test_a_stick_leaves_its_dead_zone_from_zero_with_no_step(play, pad):
    game = play()
    steers = []
    for percent in range(101):
        pad.set("left_stick_right", percent / 100)
        game.run(0)
        steers.append(game.player.controls.steer)
    assert set(steers[:10]) == {0} and 0 < steers[11] < 0.01 and steers[-1] == 1
    assert all(0 <= later - earlier < 0.03 for earlier, later in pairwise(steers))


def test_unplugging_releases_the_controls_and_plugging_in_takes_them_again(play, pad):
    game = play()
    pad.set("right_trigger", 1)
    game.run(0.1)
    assert game.player.controls.throttle == 1
    pad.unplug()
    game.run(0)
    assert game.player.controls.throttle == 0
    pad.plug_in()
    game.run(0)
    pad.set("right_trigger", 1)
    game.run(0.1)
    assert game.player.controls.throttle == 1


def test_a_window_without_the_focus_ignores_the_pad(play, pad):
    game = play()
    pad.set("right_trigger", 1)
    game.app.inputs.set_focus(False)
    pad.tap(game, "start")
    assert game.player.controls.throttle == 0 and not game.app.menu.is_open


def test_scrub_runs_the_light_motor_and_a_pause_stops_it(play, pad):
    game = play()
    game.launch(15)
    game.run(0.5)
    assert pad.motors == (0, 0)
    game.hold("space", seconds=0.5)
    assert pad.motors[1] > 0.3
    game.tap("p")
    assert pad.motors == (0, 0)


def test_a_crash_runs_the_heavy_motor_and_a_reset_does_not(play, pad):
    def walled(world):
        level = open_field(world)
        add_block(level, (0, 20, 1), (20, 2, 2))
        return level

    game = play(build_level=walled)
    game.launch(15)
    game.run(0.2)
    game.press("r")
    assert max(pad.motors[0] for _ in game.frames(0.3)) == 0
    game.launch(15)
    assert max(pad.motors[0] for _ in game.frames(1.5)) > 0.5


def test_the_menu_works_from_the_pad_alone(play, pad):
    game = play()
    pad.tap(game, "start", "dpad_down", "left_stick_down", "a", "dpad_down", "a")
    assert game.player.blueprint.name == "semi" and not game.app.menu.is_open
    pad.tap(game, "start", "b")
    assert not game.app.menu.is_open
    pad.tap(game, "start", "dpad_up", "a")
    assert not game.app.is_running


def test_the_button_that_closes_a_menu_does_not_pull_the_handbrake(play, pad):
    game = play()
    pad.tap(game, "start")
    pad.set("a", 1)
    game.run(0.1)
    assert not game.app.menu.is_open and game.player.controls.handbrake == 0


def test_playstation_pads_are_asked_to_rumble_over_bluetooth(play):
    play()
    assert sdl2.SDL_GetHint(b"SDL_JOYSTICK_HIDAPI_PS4_RUMBLE") == b"1"


def test_a_rewind_to_before_a_crash_ends_its_rumble(play, pad):
    def walled(world):
        level = open_field(world)
        add_block(level, (0, 20, 1), (20, 1, 2))
        return level

    game = play(build_level=walled)
    game.launch(12)
    asked = []
    game.app.inputs.gamepads.rumble = lambda heavy, light: asked.append(heavy)
    assert any(asked[-1] > 0.5 for _ in game.frames(3))
    game.hold("backspace", seconds=0.5)
    asked.clear()
    game.run(0.6)
    assert game.player.speed > 10 and max(asked) == 0
