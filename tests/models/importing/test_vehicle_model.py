"""The drawn model stands on the ground, with wheels that turn about their own centers."""

import numpy as np
import pytest

from models.importing.drawing import Painter
from models.importing.gltf.scene import read_scene
from models.lamps import Lamps
from models.mesh import merge
from models.primitives import box, cylinder
from models.vehicles.dimensions import Dimensions
from models.vehicles.imported import load_vehicle_model
from models.vehicles.styles import build_model
from physics import Blueprint
from tests.models.importing.files import (
    GRAY,
    HUBS,
    RADIUS,
    WIDTH,
    body,
    caliper,
    car,
    file_of,
    image_bytes,
    motorcycle,
    sweep,
    textured_square,
    wheel,
)
from tests.rendering import empty_stage, picture

BIKE_HUBS = [(0, 0.7, 0.3), (0, -0.7, 0.3)]


def test_wheels_modeled_steered_and_cambered_spin_true(tmp_path):
    posed = (wheel() + caliper()).turned(20, roll=5)
    path = file_of(car(posed)).under(np.diag([-100, 100, 100])).save(tmp_path / "a.glb")
    model = load_vehicle_model(path, HUBS, "-Z", 0.01)
    drawn = np.array(model.body.get_tight_bounds())
    assert drawn == pytest.approx(np.array(body().bounds()), abs=3e-3)
    for part in model.wheels:
        assert sweep(part.rotating) == pytest.approx((WIDTH / 2, RADIUS), abs=3e-3)
        assert np.array(part.non_rotating.get_tight_bounds())[:, 1].max() < -0.09  # behind the hub


def test_a_wheel_that_was_saved_inside_out_is_turned_right_side_out(tmp_path):
    parts = car(cylinder(RADIUS, WIDTH, GRAY, "x"))
    parts["part 0"] = parts["part 0"].inside_out()
    model = load_vehicle_model(file_of(parts).save(tmp_path / "a.glb"), HUBS, "-Z", 1)
    for part in model.wheels:
        vertices = part.rotating.get_child(0).node().get_geom(0).get_vertex_data()
        rows = np.frombuffer(vertices.get_array(0), np.float32).reshape(-1, 12)
        assert ((rows[:, :3] * rows[:, 3:6]).sum(axis=1) > 0).all()  # normals point from the hub


def test_a_flat_cutout_of_a_wheel_has_a_width_to_be_scaled_by(tmp_path):
    path = file_of(car(cylinder(RADIUS, 0, GRAY, "x"))).save(tmp_path / "a.glb")
    assert all(part.width > 0.01 for part in load_vehicle_model(path, HUBS, "-Z", 1).wheels)


def test_each_hub_gets_the_wheel_that_was_modeled_there(tmp_path):
    parts = car() | {"part 3": wheel(width=0.3).moved(*HUBS[3])}
    hubs = [HUBS[3], (0, 0, RADIUS), *HUBS[:3]]
    model = load_vehicle_model(file_of(parts).save(tmp_path / "a.glb"), hubs, "-Z", 1)
    assert [w and round(w.width, 3) for w in model.wheels] == [0.3, None, WIDTH, WIDTH, WIDTH]


def test_a_texture_is_drawn_the_right_way_up(tmp_path):
    quarters = (
        np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [0, 0, 0]]]).repeat(8, 0).repeat(8, 1)
    )
    scene = read_scene(textured_square(image_bytes(quarters)).save(tmp_path / "a.glb"))
    node = Painter(scene.images).draw("square", [(p.placed(), p.material) for p in scene.parts])
    node.set_p(90)
    with empty_stage() as stage:
        stage.add(node)
        pixels = picture(stage, (0, -3, 0))
    row, column = np.array(pixels.shape[:2]) // 2
    seen = [
        pixels[row + down, column + right] for down, right in ((-40, -40), (-40, 40), (40, -40))
    ]
    assert [color.argmax() for color in seen] == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "emission", "switch"),
    [
        ("Red_Lights", (1, 0, 0), "brake"),
        ("M_BrakeLight.001", (0, 0, 0), "brake"),
        ("taillamps", (0, 0, 0), "brake"),
        ("rear_light_reverse", (0, 0, 0), "reverse"),
        ("Brake", (0, 0, 0), None),
        ("LightRed", (0, 0, 0), None),
        ("rear turn light", (1, 0, 0), None),
    ],
)
def test_a_material_named_as_a_lamp_lights_up_with_its_switch(tmp_path, name, emission, switch):
    red = {"baseColorFactor": (0.8, 0, 0, 1), "metallicFactor": 0}
    lens = {"name": name, "emissiveFactor": emission, "pbrMetallicRoughness": red}
    path = file_of(car(), {"body": lens}).save(tmp_path / "a.glb")
    node = load_vehicle_model(path, HUBS, "-Z", 1).body
    with empty_stage() as stage:
        stage.add(node)
        unlit = picture(stage, (0, -5, 1))
        for lamp in ("brake", "reverse"):
            Lamps(node).set(**{lamp: 1.0})
            assert ((picture(stage, (0, -5, 1)) - unlit).max() > 60) == (lamp == switch)


def test_a_motorcycles_fork_and_bars_are_apart_from_its_frame_and_pivot_at_the_hub(tmp_path):
    leg = box((0.04, 0.04, 0.8), GRAY, (0.1, 0, 0.4)).turned(pitch=22).moved(0, 0.7, 0.3)
    path = file_of(motorcycle() | {"leg": leg}).save(tmp_path / "a.glb")
    model = load_vehicle_model(path, BIKE_HUBS, "-Z", 1)
    assert tuple(model.fork.get_pos()) == pytest.approx((0, 0.7, 0.3), abs=1e-3)
    (left, _, bottom), (right, _, _) = model.fork.get_tight_bounds()
    assert (left, right, bottom) == pytest.approx((-0.4, 0.4, 0.3), abs=0.01)
    (left, back, _), (_, front, _) = model.body.get_tight_bounds()
    assert (left, back, front) == pytest.approx((-0.15, -0.9, 0.5), abs=1e-3)


def test_bars_stay_with_the_frame_if_no_fork_would_turn_with_them(tmp_path):
    path = file_of(motorcycle()).save(tmp_path / "a.glb")
    assert load_vehicle_model(path, BIKE_HUBS, "-Z", 1).fork is None


def test_a_rider_sits_on_the_frame_and_holds_the_bars(tmp_path):
    path = file_of(motorcycle()).save(tmp_path / "a.glb")
    riding_position = load_vehicle_model(path, BIKE_HUBS, "-Z", 1).riding_position
    assert riding_position.seat.z == pytest.approx(
        0.85, abs=0.02
    )  # the frame's top, amid the wheels
    assert -0.5 < riding_position.seat.y < -0.1
    assert tuple(riding_position.grip) == pytest.approx((0.38, 0.45, 1.05), abs=0.04)


@pytest.mark.parametrize("has_rider", [False, True])
def test_only_a_bike_that_was_modeled_without_a_rider_gets_one(tmp_path, has_rider):
    bike = build_model(Dimensions.of(Blueprint.load("motorcycle")))
    bars = bike.handlebar.mesh.moved(*bike.handlebar.pivot)
    parts = {str(hub): wheel(0.3, 0.12).moved(*hub) for hub in BIKE_HUBS}
    parts["object"] = merge([bike.body, bike.fittings, bars, *[bike.rider] * has_rider])
    model = load_vehicle_model(file_of(parts).save(tmp_path / "a.glb"), BIKE_HUBS, "-Z", 1)
    assert (model.riding_position is None) == has_rider
