"""A save that is cut short leaves every earlier file as it was, and nothing beside them."""

import errno
import os

import pytest

from tests.mouse import Mouse

FULL_DISK = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
SAVES = {
    "a setting": lambda game, mouse: game.choose("Settings", "Speed in"),
    "a preset": lambda game, mouse: mouse.click("Save…", "Save", "Replace it"),
    "telemetry": lambda game, mouse: mouse.export(),
    "a screenshot": lambda game, mouse: game.tap("f12"),
}


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def tuned(play, home, monkeypatch):
    """A game with a preset that has been saved once, and changed since."""
    monkeypatch.setattr("platformdirs.user_pictures_path", lambda: home)
    game = play()
    mouse = Mouse(game, monkeypatch)
    mouse.click("Save…", "Save")
    mouse.drag("wheels.spring.rate", 20)
    return game, mouse


def fail_with(monkeypatch, error):
    def fail(_):
        raise error

    monkeypatch.setattr(os, "fsync", fail)


@pytest.mark.parametrize("saved", SAVES)
def test_a_full_disk_gets_a_message_and_play_goes_on(tuned, home, monkeypatch, saved):
    (game, mouse), before = tuned, files_in(home)
    fail_with(monkeypatch, FULL_DISK)
    SAVES[saved](game, mouse)
    assert FULL_DISK.strerror in " ".join([mouse.text, *game.app.notices.texts])
    assert files_in(home) == before and mouse.workshop.objection([game.player])


@pytest.mark.parametrize("saved", SAVES)
def test_ctrl_c_loses_no_file(tuned, home, monkeypatch, saved):
    before = files_in(home)
    fail_with(monkeypatch, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        SAVES[saved](*tuned)
    assert files_in(home) == before
