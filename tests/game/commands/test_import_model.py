"""The `import` command says what it chose, and shows a mistake as one line."""

import pytest

from game.cli import run
from physics import Blueprint
from tests.models.importing.files import car, file_of


@pytest.fixture
def command(tmp_path):
    model = file_of(car()).save(tmp_path / "my car.glb")
    return ["import", str(model), "--out", str(tmp_path / "my car.toml")]


def test_the_options_reach_the_preset(command, capsys):
    options = ["--forward", "-Z", "--length", "2.15", "--mass", "300", "--wheel", "part *"]
    assert run(command + options) == 0
    assert "Forward is -Z" in capsys.readouterr().out
    blueprint = Blueprint.load(command[-1])
    assert blueprint.body.mass == 300
    assert (blueprint.model["scale"], blueprint.model["wheels"]) == (0.5, ["part *"])


def test_a_preset_is_replaced_only_with_force(command, capsys):
    assert run(command) == 0
    assert run([*command, "--mass", "900"]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "--force" in line
    assert Blueprint.load(command[-1]).body.mass != 900
    assert run([*command, "--mass", "900", "--force"]) == 0
    assert Blueprint.load(command[-1]).body.mass == 900


@pytest.mark.parametrize("command", [["drive"], ["run", "braking"]])
def test_a_model_of_another_format_is_not_taken_for_a_preset(command, tmp_path, capsys):
    (tmp_path / "car.fbx").write_text("")
    assert run([*command, str(tmp_path / "car.fbx")]) != 0
    assert "export it as a .glb" in capsys.readouterr().err


def test_a_preview_needs_no_preset_and_is_replaced_only_with_force(command, tmp_path, capsys):
    picture = tmp_path / "look.png"
    picture.write_text("mine")
    looking = [*command[:2], "--preview", str(picture)]
    assert run(looking) != 0
    assert "--force" in capsys.readouterr().err
    assert picture.read_text() == "mine"
    assert run([*looking, "--force"]) == 0
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert not list(tmp_path.glob("*.toml"))


def test_an_import_with_nothing_to_write_is_refused(command, capsys):
    assert run(command[:2]) != 0
    assert "--out" in capsys.readouterr().err


def test_tracks_makes_a_skid_steer_of_a_car(command):
    assert run([*command, "--tracks", "--no-turret"]) == 0
    assert "tracks" in Blueprint.load(command[-1]).table
