"""Presets and settings that release 0.1.0 wrote open whole.

Its menu, workshop and importer wrote the files in `saved/release_0_1_0`, and four bindings were
then changed as its manual says. Never write them again with a later release.
"""

import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

from game.settings import Settings
from models.vehicles.imported import load_vehicle_model
from physics import Blueprint, Vehicle
from tests.models.importing.files import RADIUS, car, file_of
from tests.scenes import flat_world

SAVED = Path(__file__).parent / "saved" / "release_0_1_0"
VEHICLES = sorted(path.stem for path in (SAVED / "vehicles").glob("*.toml"))


@pytest.fixture(autouse=True)
def old_home(home):
    shutil.copytree(SAVED, home, dirs_exist_ok=True)
    file_of(car()).save(home / "vehicles" / "hatchback.glb")


def settings_of(name):
    return {setting.key: setting.value for setting in Blueprint.load(name).settings()}


def test_every_preference_is_read():
    stated = tomllib.loads((SAVED / "settings.toml").read_text(encoding="utf-8"))
    del stated["format"], stated["keyboard"], stated["gamepad"]
    preferences = Settings().preferences
    assert len(stated) == 12
    assert {name: getattr(preferences, name) for name in stated} == stated


def test_a_players_keys_win_over_the_defaults_of_newer_actions():
    keyboard, gamepad = (Settings().bindings[name].inputs for name in ("keyboard", "gamepad"))
    assert keyboard["handbrake"] == ["space", "i"] and keyboard["esc"] == []
    assert keyboard["lockers"] == ["o"] and keyboard["cruise"] == []
    assert keyboard["reset"] == ["enter"] and keyboard["replay"] == []
    assert gamepad["low_range"] == ["back"]


def test_a_newer_preference_is_saved_beside_all_the_old_lines(home):
    Settings().change("force_strength", 0.2)
    old, new = ((folder / "settings.toml").read_text(encoding="utf-8") for folder in (SAVED, home))
    assert set(old.splitlines()) < set(new.splitlines())
    assert Settings().preferences.force_strength == 0.2


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("tuned_sedan", "body.mass", 1450),
        ("tuned_sedan", "gearbox.final_drive", 4.3),
        ("tuned_sedan", "axles.rear.right.arb_stiffness", 20000),
        ("tuned_sedan", "axles.front.left.spring.max_length", 0.22),
        ("tuned_sedan", "axles.rear.left.stability_control.abs_enabled", False),
        ("tuned_tank", "body.mass", 36000),
        ("tuned_motorcycle", "body.mass", 260),
        ("hatchback", "body.mass", 1418),
    ],
)
def test_a_tuned_value_is_kept(name, key, value):
    assert settings_of(name)[key] == value


def test_a_tractor_tows_the_players_own_trailer():
    assert Blueprint.load("light_semi").trailer.body.mass == 12000


@pytest.mark.parametrize("name", VEHICLES)
def test_a_preset_drives_off_upright(name):
    vehicle = Vehicle.spawn(flat_world(), name)
    vehicle.controls.throttle = 0.6
    vehicle.simulation.tick(400)
    assert vehicle.speed > 2 and vehicle.body.get_quat().get_up().z > 0.99


def test_an_imported_model_still_has_a_wheel_at_each_hub(home):
    blueprint = Blueprint.load("hatchback")
    stated = blueprint.table["model"]
    file = home / "vehicles" / "hatchback.glb"
    model = load_vehicle_model(file, blueprint.hubs, stated["forward"], stated["scale"])
    assert np.allclose([wheel.radius for wheel in model.wheels], [RADIUS] * 4, atol=0.005)


def test_a_players_preset_keeps_a_name_that_was_built_in_later(home):
    (home / "trailers").mkdir(exist_ok=True)
    (home / "vehicles" / "Kart.toml").write_text('extends = "coupe"\nbody.mass = 777')
    (home / "vehicles" / "sedan.toml").write_text('extends = "coupe"\nbody.mass = 777')
    (home / "trailers" / "dolly.toml").write_text('extends = "utility_trailer"\nbody.mass = 777')
    masses = [Blueprint.load(name).body.mass for name in ("kart", "dolly", "sedan")]
    assert [mass == 777 for mass in masses] == [True, True, False]
    assert Blueprint.load("road_train").trailer.trailer.body.mass != 777
