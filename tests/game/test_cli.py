"""The command line, as a user meets it."""

import os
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
        ("drive xyz", "Choose from 'coupe', 'dolly',"),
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


@pytest.mark.parametrize(("arguments", "shown"), [("help", "Commands:"), ("help run", "--sweep")])
def test_help_is_a_command_too(capsys, arguments, shown):
    assert run(arguments.split()) == 0
    assert shown in capsys.readouterr().out


def test_the_version_is_the_changelogs_newest(capsys):
    assert run(["--version"]) == 0
    changelog = (MAIN.parent / "CHANGELOG.md").read_text(encoding="utf-8")
    releases = changelog.replace("\n## Unreleased", "").split("\n## ")
    assert capsys.readouterr().out.split()[-1] == releases[1].split()[0]


@pytest.mark.parametrize("module", ["typer", "panda3d.bullet"])
def test_ctrl_c_in_the_middle_of_an_import_ends_quietly(module):
    script = f"""
import signal, sys
from game.cli import main

def press(event, details):
    if event == "import" and details[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(press)
main()
"""
    command = [sys.executable, "-c", script, "run", "slalom", "tank"]
    done = subprocess.run(command, cwd=MAIN.parent, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


def test_a_missing_library_of_the_system_is_one_line(capsys, monkeypatch):
    def fail(*_):
        raise ImportError("libX11.so.6: cannot open shared object file", path="_imgui_bundle.so")

    monkeypatch.setattr("game.commands.listing.describe", fail)
    assert run(["list"]) == 1
    assert "libX11.so.6" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["cp1252", "cp437"])
def test_a_sweep_is_readable_in_a_windows_code_page(encoding):
    command = [sys.executable, MAIN, "run", "braking", "sedan", "--sweep", "body.mass=1400"]
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    text = (done.stdout + done.stderr).decode(encoding)
    assert "°" in text and "\\" not in text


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
        "--force",
    ]
    (tmp_path / "shot.png").write_text("an earlier picture")
    done = subprocess.run([sys.executable, MAIN, *arguments], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    picture = np.asarray(Image.open(tmp_path / "shot.png"))
    assert picture.shape == (200, 320, 3) and len(np.unique(picture.reshape(-1, 3), axis=0)) > 500


@pytest.mark.parametrize("arguments", ["list", "--help", "run --help"])
def test_listing_and_help_load_neither_numba_nor_panda3d(arguments):
    command = [sys.executable, "-X", "importtime", MAIN, *arguments.split()]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports and "numba" not in imports and "panda3d" not in imports
