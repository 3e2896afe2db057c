"""A drawn vehicle shows what the simulated one is doing."""

import numpy as np
import pytest
from panda3d.core import NodePath

from drivekit.vehicle_view import VehicleView, choose_details
from models.importing.preset_file import Overrides, import_vehicle
from models.lamps import Lamps
from models.mesh import Paint
from models.primitives import box, sphere
from physics import Blueprint, InputError, Vehicle
from tests.models.importing import files, vehicles
from tests.rendering import empty_stage, picture
from tests.scenes import add_box, spawn

WORLD = NodePath()
PROXIES = ("caster", "plain tire", "far")


@pytest.fixture
def stage():
    with empty_stage() as stage:
        yield stage


@pytest.fixture(params=["built-in", "imported"])
def tank(request, tmp_path):
    if request.param == "built-in":
        return spawn("tank")
    import_vehicle(files.file_of(vehicles.tank()).save(tmp_path / "a.glb"), tmp_path / "a.toml")
    return spawn(tmp_path / "a.toml")


def run(view, seconds, frame=1 / 73):
    for _ in range(round(seconds / frame)):
        view.vehicle.simulation.advance(frame)
        view.update()


def vertices(node):
    rows = np.frombuffer(node.node().get_geom(0).get_vertex_data().get_array(0), np.float32)
    matrix = np.array(node.get_mat(WORLD))
    return rows.reshape(-1, 14)[:, :3] @ matrix[:3, :3] + matrix[3, :3]


def triangle_count(node):
    paths = [path for path in node.find_all_matches("**/+GeomNode") if path.name not in PROXIES]
    geoms = (geom for path in paths for geom in path.node().get_geoms())
    return sum(geom.get_primitive(0).get_num_primitives() for geom in geoms)


@pytest.mark.parametrize("preset", ["sedan", "semi"])
def test_the_last_vehicles_lamps_light_for_the_brake_and_for_reverse(stage, preset):
    driver = spawn(preset)
    last = driver.train[-1]
    view = VehicleView(stage.base, last)
    run(view, 1)
    rear = stage.scene.get_relative_point(view.node, (0, view.bounds[0].y, 0))

    def gain(**controls):
        before = picture(stage, (0, rear.y - 4, 1), (0, rear.y, 1))
        driver.controls.update(**controls)
        run(view, 0.05)
        change = picture(stage, (0, rear.y - 4, 1), (0, rear.y, 1)) - before
        return (change > 30).sum(axis=(0, 1))

    red, green, _ = gain(brake=1)
    assert red > 100
    assert green < red / 4
    assert gain(reverse=True).min() > 20


def test_links_on_the_ground_stand_still_while_the_tank_drives_over_them(stage, tank):
    view = VehicleView(stage.base, tank)
    view.vehicle.controls.throttle = 0.5
    run(view, 3)
    belt = view.node.find("**/belt")
    before, start = vertices(belt), view.node.get_y()
    run(view, 1 / 73)
    after, moved = vertices(belt), view.node.get_y() - start
    grounded = before[(before[:, 2] < 0.02) & (np.abs(before[:, 1] - start) < 1.5)]
    slid = np.linalg.norm(grounded[:, None] - after, axis=2).min(axis=1)
    assert moved > 0.02
    assert slid.max() < 0.15 * moved


def test_the_belt_rides_over_a_log_with_the_road_wheel(stage, tank):
    view = VehicleView(stage.base, tank)
    y = tank.blueprint.hubs[6].y
    add_box(tank.simulation, (1, 0.3, 0.15), (1.45, y, 0.075))
    run(view, 2)
    points = np.vstack([vertices(belt) for belt in view.node.find_all_matches("**/belt")])
    near = points[np.abs(points[:, 1] - y) < 0.1]
    assert near[near[:, 0] > 0, 2].min() == pytest.approx(0.15, abs=0.025)
    assert near[near[:, 0] < 0, 2].min() == pytest.approx(0, abs=0.025)


def test_the_turret_turns_right_at_an_even_rate(stage, tank):
    view = VehicleView(stage.base, tank)
    view.vehicle.controls.turret = 1
    headings = []
    for _ in range(20):
        run(view, 1 / 73)
        headings.append(view.node.find("**/turret").get_h())
    assert np.diff(headings) == pytest.approx(-view.vehicle.turret.rate / 73, abs=1e-3)


def test_a_solid_axle_stays_between_its_hubs_on_a_step(stage):
    car = spawn("offroader")
    view = VehicleView(stage.base, car)
    add_box(car.simulation, (0.6, 1, 0.2), (0.82, 1.35, 0.1))
    car.controls.brake = 1
    run(view, 2)
    beam = max(view.node.find_all_matches("beam"), key=NodePath.get_y)
    for wheel, x in zip(car.wheels[:2], (-0.82, 0.82), strict=True):
        end = stage.scene.get_relative_point(beam, (x, 0, 0))
        assert tuple(end) == pytest.approx(tuple(wheel.wheel_world_position), abs=0.01)


def test_a_trailer_lets_its_legs_down_when_it_is_unhitched(stage):
    semi = spawn("semi")
    view = VehicleView(stage.base, semi.trailer)
    legs = view.node.find("**/legs")
    assert vertices(legs)[:, 2].min() > 0.4
    semi.detach_trailer()
    semi.remove()
    run(view, 2)
    assert vertices(legs)[:, 2].min() == pytest.approx(0, abs=0.03)


def test_the_view_is_rebuilt_only_for_a_change_that_shows(stage):
    car = spawn("sedan")
    view = VehicleView(stage.base, car)
    body = view.node.find("**/body")
    car.apply(car.blueprint.with_values({"body.center_of_mass": [0, -0.3, 0.7]}))
    run(view, 0.02)
    assert view.node.find("**/body") == body
    assert tuple(body.get_pos(WORLD)) == pytest.approx((0, 0, 0), abs=0.01)
    car.apply(Blueprint.load("truck"))
    run(view, 0.02)
    assert view.node.find_all_matches("**/tire").get_num_paths() == 6
    assert view.node.find_all_matches("**/body").get_num_paths() == 1
    view.destroy()
    assert not stage.scene.find("**/tire")


def test_a_bad_style_is_reported_once_and_the_old_picture_stays(stage):
    car = spawn("offroader")
    view = VehicleView(stage.base, car)
    car.apply(car.blueprint.with_values({"look.style": "tnak"}))
    with pytest.raises(InputError, match="tank"):
        view.update()
    run(view, 0.02)
    assert view.node.find("**/body")


def test_the_picture_follows_a_change_of_wheels_that_is_undone_within_one_frame(stage):
    car = spawn("sedan")
    view, sedan = VehicleView(stage.base, car), car.blueprint
    car.apply(Blueprint.load("truck"))
    car.apply(sedan)
    run(view, 0.02)
    assert view.node.find_all_matches("**/tire").get_num_paths() == 4


def test_a_body_casts_its_shadow_through_its_lod_proxy(stage):
    box((30, 30, 0.1), Paint("#c0c0c0"), (0, 0, -0.05)).attach_to(stage.scene)
    view = VehicleView(stage.base, spawn("offroader"))
    run(view, 0.02)
    with_shadow = picture(stage, (0, -0.1, 12))
    for caster in view.node.find_all_matches("**/caster"):
        caster.stash()
    lighter = picture(stage, (0, -0.1, 12)) - with_shadow
    assert (lighter.min(axis=2) > 25).sum() > 1000
    assert lighter.min() > -3


def test_an_imported_model_stands_on_its_own_wheels(stage, tmp_path):
    model, preset = files.file_of(files.car()).save(tmp_path / "car.glb"), tmp_path / "car.toml"
    import_vehicle(model, preset, Overrides())
    view = VehicleView(stage.base, spawn(preset))
    run(view, 1)
    for wheel in view.vehicle.wheels:
        low, high = wheel.visual.rotating.get_tight_bounds(stage.scene)
        sunk = wheel.static_load / wheel.tire_stiffness
        assert (low.z, high.z) == pytest.approx((-sunk, 2 * files.RADIUS - sunk), abs=0.01)


@pytest.mark.parametrize("key", ["file", "forward", "scale", "wheels"])
def test_a_model_value_of_the_wrong_type_is_refused_with_the_preset(key):
    with pytest.raises(InputError, match=rf"model\.{key}"):
        Blueprint.load("sedan", {"model.file": "car.glb", f"model.{key}": [1]})


@pytest.mark.parametrize("preset", ["sedan", "offroader", "truck"])
def test_a_distant_vehicle_looks_alike_from_under_a_third_of_the_triangles(stage, preset):
    view = VehicleView(stage.base, spawn(preset))
    run(view, 0.02)
    detailed, count = picture(stage, (30, 30, 5)), triangle_count(view.node)
    choose_details(stage.base, [view])
    distant = picture(stage, (30, 30, 5))
    assert triangle_count(view.node) < count / 3
    view.node.hide()
    empty = picture(stage, (30, 30, 5))
    assert np.abs(distant - detailed).sum() < 0.35 * np.abs(detailed - empty).sum()


def test_wheels_turn_again_once_the_camera_has_come_back(stage):
    view = VehicleView(stage.base, spawn("sedan"))
    wheel = view.vehicle.wheels[0]
    stage.camera.set_pos(100, 0, 2)
    choose_details(stage.base, [view])
    view.vehicle.controls.steer = 1
    run(view, 1)
    assert abs(wheel.visual.non_rotating.get_h()) < 1
    stage.camera.set_pos(0, -5, 2)
    choose_details(stage.base, [view])
    run(view, 0.02)
    assert wheel.visual.non_rotating.get_h() < -20
    assert view.node.find("**/tire")
    assert not view.node.find("**/distant")


def test_of_a_crowd_only_the_player_and_the_nearest_in_view_keep_their_detail(stage):
    simulation = spawn("sedan").simulation
    places = (-9, 16, 4, 13, 7, 10)
    views = [VehicleView(stage.base, Vehicle.spawn(simulation, "sedan", (3, y, 0))) for y in places]
    views[1].is_followed = True
    choose_details(stage.base, views)
    detailed = {y for y, view in zip(places, views, strict=True) if view.node.find("**/tire")}
    assert detailed == {16, 4, 7, 10}


def test_an_lod_proxy_shows_its_brake_lamps(stage):
    view = VehicleView(stage.base, spawn("semi"))
    view.show_detail(False)
    before = picture(stage, (0, -7, 1.5), (0, 0, 1))
    Lamps(view.node).set(head=1, brake=1)
    assert ((picture(stage, (0, -7, 1.5), (0, 0, 1)) - before)[..., 0] > 30).sum() > 20


def test_a_dense_import_has_a_light_lod_proxy_of_its_own_colors(stage, tmp_path):
    parts = files.car() | {"load": sphere(0.8, files.GRAY, 120).moved(0, -0.8, 1.5)}
    green = {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1], "metallicFactor": 0}}
    model = files.file_of(parts, {"load": green}).save(tmp_path / "a.glb")
    import_vehicle(model, tmp_path / "a.toml", Overrides(forward="-Z"))
    view = VehicleView(stage.base, spawn(tmp_path / "a.toml"))
    detailed, count = picture(stage, (-12, -12, 5)), triangle_count(view.node)
    view.show_detail(False)
    coarse = picture(stage, (-12, -12, 5))
    assert triangle_count(view.node) < count / 4
    greens = [(each[..., 1] > each[..., 2] + 80).sum() for each in (detailed, coarse)]
    assert greens[1] == pytest.approx(greens[0], rel=0.1)
    assert greens[0] > 200


def test_an_imported_motorcycle_carries_a_rider_who_can_be_hidden(stage, tmp_path):
    import_vehicle(files.file_of(files.motorcycle()).save(tmp_path / "a.glb"), tmp_path / "a.toml")
    view = VehicleView(stage.base, spawn(tmp_path / "a.toml"))
    rider = view.node.find("**/rider")
    assert 1.3 < vertices(rider)[:, 2].max() < 1.8
    view.show_rider(False)
    assert rider.is_hidden()
