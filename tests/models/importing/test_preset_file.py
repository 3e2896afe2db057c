"""A model becomes a short preset of the right size, and the user is told what was chosen."""

import numpy as np
import pytest

from models.importing.preset_file import import_vehicle, preset_for_model
from models.mesh import merge
from models.primitives import box
from models.vehicles.imported import load_vehicle_model
from physics import Blueprint
from physics.core.errors import InputError
from tests.models.importing.files import (
    GRAY,
    RADIUS,
    TRACK,
    WHEELBASE,
    WIDTH,
    body,
    car,
    file_of,
    motorcycle,
    wheel,
)


def test_one_wheel_pattern_may_be_a_plain_string(imported):
    preset, _ = imported(file_of(car()), wheels="part *")
    assert preset["model"]["wheels"] == ["part *"]


def wheelbase(preset):
    return preset["axles"]["front"]["y"] - preset["axles"]["rear"]["y"]


def test_the_preset_has_the_measured_wheels_and_a_relative_path(imported):
    preset, notes = imported(file_of(car()))
    assert preset["model"] == {"file": "../my models/Käfer #1.glb", "forward": "-Z", "scale": 1}
    assert wheelbase(preset) == WHEELBASE
    for axle in preset["axles"].values():
        assert axle["track"] == TRACK
        assert axle["wheels"]["wheel"] == {"radius": RADIUS, "width": WIDTH}
    assert 1100 < preset["body"]["mass"] < 1700  # a hatchback of this size
    assert "Forward is -Z, because the body is lower at that end" in notes


@pytest.mark.parametrize(
    ("units", "said"),
    [
        (100, "centimeters"),
        (1000, "millimeters"),
        (0.2, "typical"),
        (39.37, "typical"),
        (6, "typical"),
    ],
)
def test_a_size_that_no_vehicle_has_is_scaled_and_said(imported, units, said):
    preset, notes = imported(file_of(car()).under(units * np.eye(3)))
    assert wheelbase(preset) == pytest.approx(WHEELBASE, rel=0.01)  # the car is of typical length
    assert said in notes


def test_length_mass_and_forward_override_the_guesses(imported):
    preset, _ = imported(file_of(car()), length=8.6, mass=777, forward="z")
    assert (preset["model"]["forward"], preset["body"]["mass"]) == ("+Z", 777)
    assert wheelbase(preset) == pytest.approx(2 * WHEELBASE)
    assert max(y for y, _ in preset["collision"]["body"]["profile"]) == pytest.approx(4.4, abs=0.01)


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ({"forward": "+X"}, "Did you mean '\\+Z' or '-Z'"),
        ({"forward": "ahead"}, "one of \\+X"),
        ({"length": 0}, "length must be from"),
        ({"mass": float("nan")}, "mass must be from"),
    ],
)
def test_an_impossible_override_is_refused(imported, override, said):
    with pytest.raises(InputError, match=said):
        imported(file_of(car()), **override)


def test_a_z_up_export_is_stood_on_its_wheels_and_said(imported):
    preset, notes = imported(file_of(car()).under([[1, 0, 0], [0, 0, -1], [0, 1, 0]]))
    assert preset["model"]["forward"] == "+Y"
    assert "Up is +Z" in notes


def test_two_wheels_in_line_make_a_motorcycle(imported):
    preset, notes = imported(file_of(motorcycle()))
    assert "rider" in preset
    assert [axle["track"] for axle in preset["axles"].values()] == [0, 0]
    assert "motorcycle" in notes


def test_a_trike_has_a_single_wheel_and_no_rider(imported):
    hubs = [(0, 1.3, RADIUS), (-0.8, -1.3, RADIUS), (0.8, -1.3, RADIUS)]
    preset, _ = imported(file_of({"all": merge([body(), *(wheel().moved(*hub) for hub in hubs)])}))
    assert [axle["track"] for axle in preset["axles"].values()] == [0, 1.6]
    assert "rider" not in preset


def test_an_aerial_and_mirrors_are_left_out_of_the_collision_shape(imported):
    extras = box((0.01, 0.01, 1.5), GRAY, (0, -1, 2.2)) + box((2.4, 0.02, 0.03), GRAY, (0, 0.6, 1))
    shape = imported(file_of(car() | {"extras": extras}))[0]["collision"]["body"]
    assert max(z for _, z in shape["profile"]) == pytest.approx(1.45, abs=0.05)
    assert shape["width"] == pytest.approx(TRACK + WIDTH)


@pytest.mark.parametrize(
    ("uri", "said"), [("glow.png", "'glow.png' is missing"), ("data:,abc", "not a PNG")]
)
def test_a_missing_or_damaged_texture_is_said(imported, uri, said):
    file = file_of(car(), {"part 0": {"emissiveTexture": {"index": 0}}})
    file.add("textures", source=file.add("images", uri=uri))
    assert said in imported(file, forward="-Z")[1]


def test_driving_a_model_directly_writes_only_to_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("models.importing.preset_file.cache_folder", lambda: tmp_path / "cache")
    model, notes = file_of(car()).save(tmp_path / "buggy" / "scene.glb"), []
    preset = preset_for_model(model, notes.append)
    assert preset.is_relative_to(tmp_path / "cache")
    assert preset.stem == "buggy"
    assert list(model.parent.iterdir()) == [model]
    assert "Forward is -Z" in notes[0]


def test_a_model_that_is_driven_directly_is_read_only_once(tmp_path, monkeypatch):
    monkeypatch.setattr("models.importing.preset_file.cache_folder", lambda: tmp_path / "cache")
    model = file_of(car()).save(tmp_path / "a.glb")
    blueprint = Blueprint.load(preset_for_model(model, print))
    model.write_bytes(b"")
    assert all(load_vehicle_model(model, blueprint.hubs, "-Z", 1).wheels)
    with pytest.raises(InputError, match="not glTF"):  # and it is not held for longer
        load_vehicle_model(model, blueprint.hubs, "-Z", 1)


def test_two_vehicles_in_one_file_are_said_to_look_so(imported):
    beside = {f"other {name}": mesh.moved(3, 0, 0) for name, mesh in car().items()}
    assert "several vehicles" in imported(file_of(car() | beside))[1]


@pytest.mark.parametrize(("name", "advice"), [("car.FBX", "export it as"), ("car.zip", "unpack")])
def test_a_file_of_another_format_is_told_the_way_to_gltf(tmp_path, name, advice):
    (tmp_path / name).write_bytes(b"not glTF")
    with pytest.raises(InputError, match=advice):
        import_vehicle(tmp_path / name, tmp_path / "a.toml")


def test_a_sidecar_outfit_keeps_its_size(tmp_path):
    outfit = motorcycle() | {"third": wheel(0.3, 0.12).moved(1.1, -0.4, 0.3)}
    import_vehicle(file_of(outfit).save(tmp_path / "a.glb"), tmp_path / "a.toml")
    assert Blueprint.load(tmp_path / "a.toml").model["scale"] == 1


def test_an_existing_file_is_kept_unless_replacing_is_asked_for(tmp_path):
    model, out = file_of(car()).save(tmp_path / "a.glb"), tmp_path / "a.toml"
    out.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        import_vehicle(model, out)
    assert out.read_text() == "mine"
    with pytest.raises(InputError, match=r"must end in \.toml"):
        import_vehicle(model, model, replace=True)
