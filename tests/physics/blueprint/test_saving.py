"""A saved preset loads as the blueprint that was saved, and still reads like its source."""

import random

import pytest

from physics import Blueprint, InputError
from physics.blueprint.saving import save_preset
from physics.core import library
from tests.scenes import spawn


def values_of(blueprint):
    return {setting.key: setting.value for setting in blueprint.settings()}


def saved(blueprint, path, **options):
    save_preset(blueprint, path, **options)
    assert values_of(Blueprint.load(path)) == values_of(blueprint)
    return path.read_bytes().decode()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("name", sorted(library.catalog("vehicles", "trailers")))
def test_any_edits_keep_every_comment(name, tmp_path):
    preset, chance = Blueprint.load(name), random.Random(name)
    numbers = [s for s in preset.settings() if type(s.value) is float and s.value > 0]
    numbers = [s for s in numbers if s.key.partition(".")[0] in preset.table]
    edits = {}
    for setting in chance.sample(numbers, 12):
        parts = setting.key.split(".", 3)
        if parts[0] == "axles" and parts[2] in ("left", "right"):
            parts[:3] = chance.choice([parts[:3], [*parts[:2], "wheels"], ["wheels"]])
        if "radius" not in setting.key and "max_force" not in setting.key:
            edits[".".join(parts)] = max(0.99 * setting.value, setting.field.within[0])
    text = saved(preset.with_values(edits), tmp_path / "mine.toml")
    for line in preset.path.read_text("utf-8").splitlines():
        assert line.partition("#")[2] in text


def test_one_edit_changes_one_line(tmp_path):
    sedan = Blueprint.load("sedan")
    text = saved(sedan.with_values({"air.drag_area": 0.5}), tmp_path / "mine.toml")
    lines = zip(sedan.path.read_text("utf-8").splitlines(), text.splitlines(), strict=True)
    changed = [new for old, new in lines if old != new]
    assert changed == ["drag_area = 0.5  # drag coefficient times frontal area"]


def test_a_new_line_does_not_part_a_comment_from_its_table(tmp_path):
    source = write(tmp_path / "a.toml", 'extends = "sedan"\n[body]\nmass = 900\n\n# Air\n[air]\n')
    text = saved(Blueprint.load(source, {"body.friction": 0.2}), tmp_path / "b.toml")
    assert "mass = 900\nfriction = 0.2\n\n# Air\n[air]" in text


def test_the_saved_vehicle_drives_exactly_as_the_tuned_one(tmp_path):
    edits = {"axles.front.left.spring.max_force": 9e3 / 7 * 6, "wheels.toe": 0.1 + 0.2}
    tuned = Blueprint.load("semi", edits | {"gearbox.ratios": (9, 5, 2.5)})
    save_preset(tuned, tmp_path / "mine.toml")
    ends = []
    for preset in (tuned, tmp_path / "mine.toml"):
        car = spawn(preset)
        car.controls.update(throttle=1, steer=0.3)
        car.simulation.tick(300)
        ends.append([tuple(part.group.state.position) for part in car.train])
    assert ends[0] == ends[1] and len(ends[0]) == 2


def test_the_files_that_it_names_are_found_from_the_new_folder(tmp_path):
    write(tmp_path / "old/base.toml", 'extends = "sedan"\nbody.mass = 1234\n')
    cart = write(tmp_path / "old/parts/cart.toml", 'extends = "utility_trailer"\n')
    text = 'extends = "base.toml"  # mine\ntrailer = "parts/cart.toml"\nmodel.file = "car.glb"\n'
    source = write(tmp_path / "old/car.toml", text)
    assert 'base.toml"  # mine' in saved(Blueprint.load(source), tmp_path / "new/car.toml")
    moved = Blueprint.load(tmp_path / "new/car.toml")
    assert moved.trailer.path.samefile(cart)
    assert (tmp_path / "old/car.glb").resolve() == type(cart)(moved.model["file"]).resolve()
    assert saved(Blueprint.load(source), tmp_path / "old/copy.toml") == text


def test_a_built_in_trailer_is_named_and_not_located(tmp_path):
    blueprint = Blueprint.load("sedan", {"trailer": "utility_trailer"})
    assert 'trailer = "utility_trailer"' in saved(blueprint, tmp_path / "mine.toml")


def test_leaving_out_what_the_base_states_writes_the_base_in(tmp_path):
    source = write(tmp_path / "a.toml", '# Light\nextends = "sedan"\n')
    text = saved(Blueprint.load(source, {"body.inertia": None}), tmp_path / "b.toml")
    assert "# Light" in text and "extends" not in text


def test_saving_over_its_own_base_makes_no_loop(tmp_path):
    base = write(tmp_path / "base.toml", 'extends = "sedan"\nbody.mass = 1234\n')
    source = write(tmp_path / "car.toml", 'extends = "base.toml"\nair.drag_area = 2\n')
    assert "base.toml" not in saved(Blueprint.load(source), base, replace=True)


def test_windows_line_ends_stay(tmp_path):
    source = write(tmp_path / "a.toml", '\ufeffextends = "sedan"\r\n[body]\r\nmass = 900')
    text = saved(Blueprint.load(source, {"wheels.toe": 1}), tmp_path / "b.toml")
    assert text.count("\n") == text.count("\r\n") > 3


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: write(path, "[")])
def test_it_saves_though_its_source_is_gone_or_broken(damage, tmp_path):
    source = write(tmp_path / "a.toml", 'extends = "semi"\n')
    blueprint = Blueprint.load(source, {"body.mass": 9000})
    damage(source)
    assert "9000" in saved(blueprint, tmp_path / "b.toml")


def test_an_existing_file_stays(tmp_path):
    path = write(tmp_path / "mine.toml", "precious")
    with pytest.raises(InputError, match="already exists"):
        save_preset(Blueprint.load("sedan"), path)
    assert path.read_text() == "precious"


def test_inline_table_is_spaced_evenly_when_a_key_comes_or_goes(tmp_path):
    edits = {
        "axles.front.wheels.damper.bump_rate": None,
        "wheels.damper.bump_rate": 4000.0,
        "wheels.stability_control.tcs_enabled": True,
        "wheels.friction.longitudinal.e": None,
    }
    text = saved(Blueprint.load("sedan").with_values(edits), tmp_path / "mine.toml")
    assert "damper = { rebound_rate = 3100 }\n" in text
    assert "damper = { bump_rate = 4000.0 }\n" in text
    assert "stability_control = { abs_enabled = true, tcs_enabled = true }\n" in text
    assert "friction.longitudinal = { b = 13, c = 1.6, d = 1.05 }  # Pacejka" in text


COMMENTED = """extends = "sedan"  # base
description = "Car #1, the \\"red\\" one"  # it's mine
[air]
drag_area = 2  # measured
downforce_area = 1
[gearbox]
ratios = [
    3,  # low
    1,  # high
]  # two
[wheels]
friction.lateral = { b = 9 }  # soft
"""


@pytest.mark.parametrize(
    "edits",
    [
        {"air.drag_area": None},
        {"description": None},
        {"gearbox.ratios": None},
        {"gearbox.ratios": [4, 2, 1]},
        {"wheels.friction.lateral.b": None},
        {"body.inertia": None},
    ],
)
def test_a_value_that_goes_leaves_its_comments(edits, tmp_path):
    text = saved(Blueprint.load(write(tmp_path / "a.toml", COMMENTED), edits), tmp_path / "b.toml")
    for comment in ("# base", "# it's mine", "# measured", "# low", "# high", "# two", "# soft"):
        assert text.count(comment) == 1
    assert text.count("#1") == ("description" not in edits)
