"""Edits, their history, and the preset's file, with no window."""

import pytest
from pytest import approx

from game.workshop.sheet import ALL_WHEELS, Sheet
from game.workshop.tuning import Tuning
from models.importing.preset_file import preset_for_model
from models.vehicles.parts import parts_of
from physics import Blueprint, InputError
from physics.core import library
from physics.core.fields import Number
from tests.models.importing.files import car, file_of
from tests.scenes import spawn

MASS, DRAG = ("body", "mass"), ("air", "drag_area")


def mass_of(tuning):
    return tuning.vehicle.body.node().mass


def edit(tuning, scope, key, value):
    tuning.edit(Sheet(tuning.blueprint, scope).entries[key].set_to(value))


@pytest.fixture
def tuning():
    return Tuning(spawn("sedan"))


@pytest.fixture
def typed(tmp_path):
    """A tuning of a preset in a file, which extends another."""
    (tmp_path / "base.toml").write_text('extends = "sedan"\n')
    (tmp_path / "car.toml").write_text('extends = "base.toml"\nbody.mass = 1000\n')
    return Tuning(spawn(tmp_path / "car.toml"), parts_of)


def test_undo_redo_and_revert(tuning):
    original, drag = mass_of(tuning), object()
    for mass in (1600, 1700, 1800):
        tuning.edit({MASS: mass}, drag)
    tuning.edit({MASS: 2000})
    seen = []
    for step in (tuning.undo, tuning.undo, tuning.redo, tuning.revert, tuning.undo):
        step()
        seen.append((mass_of(tuning), bool(tuning.unsaved)))
    assert seen == [(1800, True), (original, False), (1800, True), (original, False), (1800, True)]


def test_a_copy_of_a_tuned_vehicle_is_unsaved_too(tuning):
    tuning.edit({MASS: 2000})
    assert Tuning(spawn(tuning.blueprint)).unsaved == {MASS: 2000}


def test_a_refused_edit_changes_nothing(tuning):
    with pytest.raises(InputError, match="less than the one before"):
        tuning.edit({("gearbox", "ratios"): [1, 2]})
    assert tuning.blueprint is tuning.preset and not tuning.can_undo


def test_an_edit_reaches_one_wheel_an_axle_or_all(tuning):
    def rates():
        return [wheel.spring.rate for wheel in tuning.vehicle.wheels]

    edit(tuning, ALL_WHEELS, "wheels.spring.rate", 3e4)
    edit(tuning, ("axles", "rear", "wheels"), "axles.rear.wheels.spring.rate", 4e4)
    travel = tuning.vehicle.wheels[1].spring.max_length
    edit(tuning, ("axles", "front", "right"), "axles.front.right.spring.max_force", 5e4 * travel)
    assert rates() == approx([3e4, 5e4, 4e4, 4e4])
    edit(tuning, ALL_WHEELS, "wheels.spring.rate", 2e4)
    assert rates() == approx([2e4] * 4)


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        ("sedan", "axles.front.differential.kind", "axles.rear.differential.kind"),
        ("tank", "tracks.pivot_speed", "steering.max_angle"),
        ("motorcycle", "rider.max_lean", "tracks.pivot_speed"),
        ("semi_trailer", "coupler.legs_y", "engine.max_rpm"),
    ],
)
def test_the_sheet_has_only_the_parts_of_the_vehicle(name, has, lacks):
    entries = Sheet(Blueprint.load(name), ALL_WHEELS).entries
    assert has in entries and lacks not in entries


def test_every_wheel_setting_is_on_the_sheet_and_can_be_set(tuning):
    scope, prefix = ("axles", "rear", "left"), "axles.rear.left."
    entries = Sheet(tuning.blueprint, scope).entries
    for key, field, value, _ in list(tuning.blueprint.settings()):
        if key.startswith(prefix):
            value = (0.9 * value or 0.01) if isinstance(field, Number) else value
            tuning.edit(entries[key].set_to(value))
            assert Sheet(tuning.blueprint, scope).entries[key].values == [
                approx(value) if isinstance(field, Number) else value
            ]


def test_what_the_driver_has_switched_outlasts_edits_and_is_saved(tuning):
    tuning.vehicle.gearbox.automatic = False
    for wheel in tuning.vehicle.wheels:
        wheel.stability_control.abs_enabled = False
    tuning.edit({MASS: 1500})
    assert not tuning.vehicle.gearbox.automatic
    tuning.save(tuning.destination("Mine"))
    saved = Blueprint.load("mine")
    assert not saved.machine.gearbox.automatic and not tuning.unsaved
    assert not any(wheel.stability_control.abs_enabled for wheel in saved.wheels)


@pytest.mark.parametrize(
    "name", ["", "../up", "a/b", "c:", "NUL", "Sedan", "semi trailer", "x" * 99]
)
def test_a_name_that_cannot_be_a_preset_is_refused(tuning, name):
    with pytest.raises(InputError):
        tuning.destination(name)


def test_a_name_finds_its_file_in_any_spelling(tuning):
    path = tuning.destination("My Car")
    assert path.parent == library.user_folder() / "vehicles"
    tuning.save(path)
    assert tuning.destination(" my-car.TOML ") == path


def test_an_edited_file_reloads_and_so_does_its_base(typed, tmp_path):
    assert typed.reload_if_edited() == ""
    typed.preset.path.write_text('extends = "base.toml"\nbody.mass = 1100.0\n')
    assert "Reloaded" in typed.reload_if_edited() and mass_of(typed) == approx(1100)
    (tmp_path / "base.toml").write_text('extends = "truck"\n')
    typed.reload_if_edited()
    typed.vehicle.simulation.tick()
    assert len(typed.vehicle.wheels) == len(Blueprint.load("truck").wheels) and not typed.unsaved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[body", "not valid TOML"),
        ('extends = "base.toml"\nbody.mas = 1', "Did you mean 'mass'"),
        ('extends = "base.toml"\nlook.style = "sedun"', "sedun"),
    ],
)
def test_a_broken_edit_keeps_the_vehicle_until_it_is_mended(typed, text, message):
    running = typed.blueprint
    typed.preset.path.write_text(text)
    assert message in typed.reload_if_edited() and message in typed.file_fault
    assert typed.blueprint is running and typed.reload_if_edited() == ""
    typed.preset.path.write_text('extends = "base.toml"\nbody.mass = 900\n')
    typed.reload_if_edited()
    assert mass_of(typed) == approx(900) and not typed.file_fault


def test_unsaved_tuning_stays_on_top_of_a_reload(typed):
    typed.edit({DRAG: 3.0})
    typed.preset.path.write_text('extends = "base.toml"\nbody.mass = 900\nair.drag_area = 1\n')
    assert "unsaved" in typed.reload_if_edited()
    assert mass_of(typed) == approx(900) and typed.vehicle.group.air.drag_area == 3
    typed.revert()
    assert typed.vehicle.group.air.drag_area == 1


def test_a_model_that_is_driven_directly_saves_without_its_cached_preset(tmp_path, monkeypatch):
    monkeypatch.setattr("models.importing.preset_file.cache_folder", lambda: tmp_path / "cache")
    model = file_of(car()).save(tmp_path / "buggy.glb")
    cached = preset_for_model(model, print)
    tuning, imported = Tuning(spawn(cached), parts_of), cached.read_bytes()
    tuning.edit({MASS: 900})
    tuning.save(tuning.destination(tuning.preset.name))
    assert cached.read_bytes() == imported
    cached.unlink()
    saved = Blueprint.load("buggy")
    assert saved.body.mass == 900
    assert model.samefile(saved.model["file"])
