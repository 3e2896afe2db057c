"""Collision proxies, shells and red seats do not mislead the importer, and it says its doubts."""

import re

import numpy as np
import pytest

from models.importing.gltf.scene import read_scene
from models.importing.vehicle.segmentation import segment_vehicle
from models.mesh import merge
from models.primitives import box, cylinder, sphere
from physics import Blueprint
from tests.models.importing.files import GRAY, HUBS, RADIUS, WHEELBASE, body, car, file_of, wheel
from tests.models.importing.vehicles import buggy, colored, game_car, kart, kart_shell, pickup

RED = colored(0.8, 0, 0)
BOX_BODY = box((1.8, 4.2, 1.1), GRAY, (0, 0, 0.85))


def body_triangles(file, folder):
    return segment_vehicle(read_scene(file.save(folder / "b.glb"))).body.sum()


def assert_is_the_car(preset, notes):
    assert [axle["y"] for axle in preset["axles"].values()] == [WHEELBASE / 2, -WHEELBASE / 2]
    assert preset["axles"]["front"]["wheels"]["wheel"]["radius"] == RADIUS
    assert "Up is" not in notes


@pytest.mark.parametrize(
    "extras", [{"data": "collision"}, {"type": "BoxCollider"}, {"isCollider": True}, None]
)
def test_collision_proxies_are_left_out_by_their_extras_or_their_shape(imported, tmp_path, extras):
    file = game_car(extras, extras and {"data": "wheel"})
    preset, notes = imported(file)
    assert_is_the_car(preset, notes)
    assert 1100 < preset["body"]["mass"] < 1700
    assert body_triangles(file, tmp_path) == len(body().triangles)


def test_spheres_are_not_wheels_even_if_they_are_painted(imported):
    assert_is_the_car(*imported(game_car(material=RED)))


@pytest.mark.parametrize(
    "extras",
    [
        {"collision": True},
        {"castShadow": True},
        {"physics": "no collision"},
        {"note": "make a collider for this"},
        ["collision"],
    ],
)
def test_extras_that_do_not_say_what_a_part_is_do_not_hide_it(tmp_path, extras):
    file = file_of(car())
    file.document["nodes"][0]["extras"] = extras
    assert body_triangles(file, tmp_path) == len(body().triangles)


def test_wheels_of_any_shape_are_found_by_their_extras(imported):
    file = file_of(car(box((0.2, 0.5, 0.5), GRAY)))
    for node in file.document["nodes"][1:]:
        node["extras"] = {"data": "wheel"}
    preset, notes = imported(file)
    assert len(preset["axles"]) == 2
    assert "--wheel NAME" in notes


def test_a_toy_with_only_balls_to_stand_on_imports_with_a_doubt(imported):
    preset, notes = imported(file_of(car(sphere(RADIUS, GRAY))))
    assert preset["axles"]["front"]["y"] == pytest.approx(WHEELBASE / 2, abs=0.01)
    assert "--wheel NAME" in notes


def test_a_load_of_barrels_does_not_lay_a_truck_on_its_side(imported):
    barrel = cylinder(0.36, 0.5, GRAY, "z")
    load = merge(barrel.moved(0.6, y, z) for y in (-1.6, -0.6, 0.6, 1.6) for z in (0.7, 1.8))
    assert_is_the_car(*imported(file_of(car() | {"load": load})))


def test_standing_on_parts_that_are_not_the_named_wheels_is_doubtful(imported):
    spare = wheel().moved(1, 0, 1).both_sides()
    assert "--wheel NAME" in imported(file_of(car() | {"Wheels": spare}))[1]


@pytest.mark.parametrize("units", [0.4, 1, 9])
def test_a_kart_loses_its_shell_and_has_a_karts_size_and_mass(imported, tmp_path, units):
    shell = kart_shell()
    assert len(shell.triangles) == 84
    file = file_of(kart() | {"object": shell}).under(units * np.eye(3))
    preset, notes = imported(file)
    assert body_triangles(file, tmp_path) == body_triangles(file_of(kart()), tmp_path)
    # A racing kart has a wheelbase of 1.01 to 1.07 m, and weighs 75 kg, or 175 kg with its driver.
    assert 1.01 < 2 * preset["axles"]["front"]["y"] < 1.07
    assert 75 < preset["body"]["mass"] < 175
    assert "Left out as collision shapes: 'object'" in notes


def test_a_plain_body_with_windows_is_not_taken_for_a_shell(tmp_path):
    walls = box((1.8, 4.2, 0.6), GRAY, (0, 0, 0.6))
    walls = walls.only(walls.face_normals()[:, 2] < 0.5) + box((1.8, 4.2, 0.05), GRAY, (0, 0, 1.4))
    seats = merge(box((1.5, 0.6, 0.9), GRAY, (0, y, 0.8), 0.05) for y in (-1.5, 0, 1.5))
    file = file_of(car() | {"body": walls, "inside": seats})
    assert body_triangles(file, tmp_path) == len((walls + seats).triangles)


@pytest.mark.parametrize("scale", [1, 1.03])
def test_a_plain_body_stays_when_a_copy_of_it_is_the_shell(tmp_path, scale):
    file = file_of(car() | {"object": body().scaled(scale, scale, scale)})
    assert body_triangles(file, tmp_path) == len(body().triangles)


def test_a_closed_body_that_is_called_paint_is_no_shell(imported, tmp_path):
    assert "put 'paint' in its name" in imported(file_of(kart() | {"cover": kart_shell()}))[1]
    painted = body_triangles(file_of(kart() | {"cover_paint": kart_shell()}), tmp_path)
    assert painted == body_triangles(file_of(kart()), tmp_path) + len(kart_shell().triangles)


def test_a_small_closed_car_is_not_taken_for_a_kart(imported):
    parts = {name: mesh.scaled(1, 0.62, 1) for name, mesh in car().items() if name == "body"}
    parts |= {str(y): wheel().moved(0.8, 0.62 * y, RADIUS).both_sides() for y in (1.35, -1.35)}
    preset, notes = imported(file_of(parts).under(20 * np.eye(3)))
    assert "kart" not in notes
    assert 1.7 < preset["collision"]["body"]["width"] < 2.5


@pytest.mark.parametrize("seat_y", [1.8, 1.5, 0.9])
def test_a_red_seat_and_helmet_are_not_tail_lamps(imported, seat_y):
    preset, notes = imported(file_of(buggy(seat_y), {"red": RED}))
    assert preset["model"]["forward"] == "-Z"
    assert "lamps" not in notes


def test_a_pair_of_red_seats_at_one_end_are_not_tail_lamps(imported):
    parts = buggy(1.75)
    parts["red"] = parts["red"].moved(0.35).both_sides()
    parts["tank"] = box((1.5, 3, 1.4), GRAY, (0, -0.2, 1.1))  # so that under 5% of it is red
    assert "lamps" not in imported(file_of(parts, {"red": RED}))[1]


@pytest.mark.parametrize(("end", "forward"), [(1, "-Z"), (-1, "+Z")])
def test_a_seat_tells_the_front(imported, end, forward):
    seat = buggy(0)["red"].scaled(1, end, 1).moved(z=1)
    preset, notes = imported(file_of(car() | {"body": BOX_BODY, "Seat_01": seat}))
    assert preset["model"]["forward"] == forward
    assert "seats face" in notes


def test_a_pickup_collides_as_a_frame_and_a_cab(imported, tmp_path):
    imported(file_of(pickup()), forward="-Z")
    frame, cab = Blueprint.load(tmp_path / "out" / "a.toml").hulls
    assert frame[:, 2].max() == pytest.approx(0.825, abs=0.08)
    assert (cab[:, 1].min(), cab[:, 1].max()) == pytest.approx((-0.3, 1.1), abs=0.02)


def test_an_unclear_front_names_the_option_that_turns_it_round(imported):
    file = file_of(car() | {"body": BOX_BODY})
    preset, notes = imported(file)
    (other,) = re.findall(r"Doubtful: the front .* --forward (\S+)\.", notes)
    turned, notes = imported(file, forward=other)
    assert {preset["model"]["forward"], turned["model"]["forward"]} == {"+Z", "-Z"}
    assert "Doubtful" not in notes


def test_a_guessed_size_names_the_option_that_sets_it(imported):
    file = file_of(car()).under(6 * np.eye(3))
    assert "--length" in imported(file, forward="-Z")[1]
    assert "Doubtful" not in imported(file, forward="-Z", length=4)[1]


def test_a_clear_model_raises_no_doubt(imported):
    names = ("wheel_FL", "wheel_FR", "wheel_RL", "wheel_RR")
    wheels = {name: wheel().moved(*hub) for name, hub in zip(names, HUBS, strict=True)}
    assert "Doubtful" not in imported(file_of({"body": body()} | wheels))[1]
