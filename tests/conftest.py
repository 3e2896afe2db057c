"""Fixtures for every test: a home folder of its own, and the real app to play."""

from contextlib import ExitStack

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps the developer's own settings and presets out of the tests, and the reverse."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CONTACT_PATCH_HOME", str(folder))
    return folder


@pytest.fixture
def play():
    """Starts the real app offscreen: `game = play("sedan")`, then `game.hold("w", seconds=1)`."""
    from tests.playing import Game

    with ExitStack() as running:

        def start(*arguments, **options):
            running.close()  # they share one window
            game = Game(*arguments, **options)
            running.callback(game.close)
            return game

        yield start


@pytest.fixture
def pad():
    """A gamepad that exists only inside SDL, plugged in."""
    from tests.virtual_pad import VirtualPad

    gamepad = VirtualPad()
    yield gamepad
    gamepad.close()
