"""Fixtures for every test: a home folder of its own, and the real app to play."""

import gc
import importlib
import os
import sys
from contextlib import ExitStack
from importlib.abc import MetaPathFinder
from tempfile import TemporaryDirectory

import pytest

from game.cli import COLLECTION_THRESHOLD

INTERFACE_LIBRARY = "imgui_bundle"  # it links to X11's libraries, which a bare server lacks


class SkipOnImport(MetaPathFinder):
    """Skips whichever test or module of tests imports the interface library, however indirectly."""

    def __init__(self, reason):
        self._reason = reason

    def find_spec(self, name, path, target=None):
        if name == INTERFACE_LIBRARY:
            pytest.skip(self._reason, allow_module_level=True)


def pytest_configure(config):
    gc.set_threshold(COLLECTION_THRESHOLD)  # as the game has it; the default slows the imports
    # Collection and shared fixtures list presets too, before any test has its `home`.
    scratch = ExitStack()
    config.add_cleanup(scratch.close)
    environment = scratch.enter_context(pytest.MonkeyPatch.context())
    environment.setenv("CONTACT_PATCH_HOME", scratch.enter_context(TemporaryDirectory()))
    environment.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # dozens of tests start Python
    try:
        importlib.import_module(INTERFACE_LIBRARY)
    except ImportError as error:
        if os.environ.get("CI") == "true":
            raise
        sys.meta_path.insert(0, SkipOnImport(f"The game's interface cannot load: {error}"))


def pytest_collection_finish():
    gc.freeze()  # modules and tests stay, so no later collection need go through them


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps the developer's own settings and presets out of the tests, and the reverse."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CONTACT_PATCH_HOME", str(folder))
    return folder


@pytest.fixture
def play(monkeypatch):
    """Starts the real app offscreen: `game = play("sedan")`, then `game.hold("w", seconds=1)`."""
    from tests.playing import Game

    # The whole map takes longer to clear than the rest of a start. The stage's own tests have it.
    monkeypatch.setattr("drivekit.render.stage.FAR_SHADOW_SIZE", 1024)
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
