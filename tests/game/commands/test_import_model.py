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
