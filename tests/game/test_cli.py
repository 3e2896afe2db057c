"""The command line, as a user meets it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from game.cli import run
from tests.rendering import shared_base

MAIN = Path(__file__).parents[2] / "main.py"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("lsit", "'list'"),
        ("tank", "'drive tank'"),
        ("drive sedna", "'sedan'"),
        ("--gizmo", "'--gizmos'"),
        ("--seconds soon", "'--seconds'"),
        ("--seconds nan", "from 0 up"),
        ("--screenshot shot.jpg", ".png"),
        ("--level missing.glb", "missing.glb"),
        ("drive \x1b[2J", "no vehicle"),
    ],
)
def test_a_mistake_gets_one_plain_line(capsys, arguments, advice):
    assert run(arguments.split()) != 0
    output, message = capsys.readouterr()
    assert not output and advice in message and message[:-1].isprintable()


def test_list_names_built_in_presets_and_the_users_own(capsys, home):
    (home / "vehicles").mkdir()
    (home / "vehicles" / "buggy.toml").write_text("# My [bold]buggy\n")
    assert run(["list"]) == 0
    output = capsys.readouterr().out
    assert all(name in output for name in ("sedan", "ice", "braking", "My [bold]buggy"))


def test_options_alone_drive_and_save_the_last_frame(tmp_path, home):
    shared_base()
    (home / "settings.toml").write_text("window_width = 320\nwindow_height = 200\n")
    arguments = [
        "--offscreen",
        "--autopilot",
        "--gizmos",
        "--seconds",
        "1",
        "--screenshot",
        "shot.png",
    ]
    done = subprocess.run([sys.executable, MAIN, *arguments], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    picture = np.asarray(Image.open(tmp_path / "shot.png"))
    assert picture.shape == (200, 320, 3) and len(np.unique(picture.reshape(-1, 3), axis=0)) > 500
