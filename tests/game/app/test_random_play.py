"""A player who presses anything, in the menus and out of them."""

import math
import random

from drivekit.input.actions import KEYS

MENU_KEYS = ("escape", "enter", "enter", "arrow_down", "arrow_down", "arrow_up", "arrow_right")


def mash(game, seed, presses):
    chance = random.Random(seed)
    for _ in range(presses):
        key = chance.choice(MENU_KEYS if game.app.menu.is_open else KEYS)
        game.hold(key, chance.choice("wwwsad"), seconds=chance.choice((0, 0, 0.3)))
        game.app.draw_interface(game.frame_time)


def test_no_run_of_keys_breaks_the_game(play, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_pictures_path", lambda: tmp_path)
    game = play(frame_rate=10)
    mash(game, seed=1, presses=100)
    vehicles = game.app.garage.views
    assert game.player in vehicles and game.app.simulation.time > 1
    assert all(math.isfinite(vehicle.body.get_pos().length()) for vehicle in vehicles)
    assert all(vehicle.body.get_z() > 0 for vehicle in vehicles)
