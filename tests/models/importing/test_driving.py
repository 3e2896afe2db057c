"""Imported vehicles drive on the real solver: built ones always, and published ones if at hand."""

import numpy as np
import pytest

from drivekit.level.loader import load_level
from models.importing.preset_file import Overrides, import_vehicle
from models.mesh import merge
from models.primitives import box
from models.vehicles.imported import load_vehicle_model
from physics import Blueprint, Simulation, Vehicle
from tests.models.importing.files import GRAY, car, file_of, motorcycle, sample, sweep, wheel
from tests.models.importing.vehicles import block_belt, kart, pickup, tank
from tests.scenes import add_box, spawn

# Each file's forward axis, wheel radii and wheelbase, as measured from its vertices.
PUBLISHED = {
    "cesium_milk_truck/CesiumMilkTruck.glb": ("+X", (0.426, 0.426), 2.785),
    "kenney_truck/vehicle-truck-red.glb": ("+Z", (0.3, 0.3), 1.514),
    "kenney_motorcycle/vehicle-motorcycle.glb": ("+Z", (0.3, 0.3), 1.514),
    "kenney_tractor/model.gltf": ("+Z", (0.269, 0.438), 0.999),
    "sketchfab_mx5/scene.gltf": ("-Z", (0.113, 0.113), 0.904),
    "bicycle_draco/model.gltf": ("+X", (0.874, 0.874), 2.952),
}


def on_wheels(size, radius, places):
    hull = box(size, GRAY, (0, 0, radius + size[2] / 2))
    return {"all": merge([hull, *(wheel(radius, radius / 2).moved(*p, radius) for p in places)])}


def pairs(track, *axles):
    return [(side * track / 2, y) for y in axles for side in (-1, 1)]


BUILT = {
    "hatchback": (car, None),
    "radio-controlled": (car, 0.8),
    "tall cartoon": (lambda: on_wheels((1, 2, 1.8), 0.3, pairs(1.1, 0.55, -0.55)), None),
    "eight-wheeler": (lambda: on_wheels((2.4, 9, 3), 0.5, pairs(2.1, 3.4, 2, -1.8, -3.1)), None),
    "trike": (lambda: on_wheels((1, 2.6, 1.3), 0.25, [(0, 1), *pairs(1.2, -0.9)]), None),
    "motorcycle": (motorcycle, None),
    "kart": (kart, None),
    "pickup": (pickup, None),
}


def drive(vehicle, seconds, **controls):
    """Holds the controls, and checks all the while that it neither tips nor bottoms out."""
    vehicle.controls.update(**controls)
    most_roll = 45 if len(vehicle.wheels) == 2 else 8
    for _ in range(round(10 * seconds)):
        vehicle.simulation.tick(10)
        _, pitch, roll = vehicle.body.get_hpr()
        assert abs(pitch) < 10
        assert abs(roll) < most_roll
        assert max(wheel.spring.compression for wheel in vehicle.wheels) < 0.85
        assert not vehicle.contacts


def assert_drives(preset):
    vehicle = spawn(preset)
    drive(vehicle, 4, throttle=1)
    assert vehicle.speed > 5
    assert vehicle.body.get_y() > 10
    drive(vehicle, 1, throttle=0.3, steer=1)
    assert vehicle.body.node().angular_velocity.z < -0.1  # to the right
    drive(vehicle, 1.5, steer=-1)
    drive(vehicle, 1.5, steer=0)
    drive(vehicle, 3, throttle=0, brake=1)
    assert abs(vehicle.speed) < 0.05


@pytest.mark.parametrize("name", BUILT)
def test_an_import_drives_with_its_model_gone(tmp_path, name):
    make, length = BUILT[name]
    model = file_of(make()).save(tmp_path / "a.glb")
    import_vehicle(model, tmp_path / "a.toml", Overrides(length=length))
    model.unlink()
    assert_drives(tmp_path / "a.toml")
    machine = Blueprint.load(tmp_path / "a.toml").machine
    assert machine.esc.enabled == (name not in ("motorcycle", "kart"))
    assert machine.brakes.build_time == (0.4 if name == "eight-wheeler" else 0.1)


@pytest.mark.parametrize(
    ("parts", "length"), [(tank, None), (tank, 4), (lambda: tank(block_belt, None), None)]
)
def test_an_imported_tank_pivots_on_the_spot_and_drives_and_stops(tmp_path, parts, length):
    model = file_of(parts()).save(tmp_path / "a.glb")
    import_vehicle(model, tmp_path / "a.toml", Overrides(length=length))
    vehicle = spawn(tmp_path / "a.toml")
    drive(vehicle, 3, steer=1)
    assert vehicle.tracks.left_speed > 0 > vehicle.tracks.right_speed
    assert vehicle.body.get_h() < -30
    assert vehicle.body.get_pos().xy.length() < 0.3
    drive(vehicle, 8, steer=0, throttle=1)
    assert vehicle.speed > 5
    drive(vehicle, 3, throttle=0, brake=1)
    assert abs(vehicle.speed) < 0.05


def test_an_imported_tank_climbs_a_step_that_is_higher_than_its_hubs(tmp_path):
    import_vehicle(file_of(tank()).save(tmp_path / "a.glb"), tmp_path / "a.toml")
    vehicle = spawn(tmp_path / "a.toml")
    add_box(vehicle.simulation, (10, 100, 0.6), (0, 55, 0.3))
    start = vehicle.body.get_z()
    vehicle.controls.throttle = 0.5
    vehicle.simulation.tick(800)
    assert vehicle.body.get_y() > 10
    assert vehicle.body.get_z() - start == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_vehicle_is_measured_drawn_and_driven(tmp_path, name):
    forward, radii, wheelbase = PUBLISHED[name]
    file = sample(f"vehicles/{name}")
    import_vehicle(file, tmp_path / "a.toml")
    blueprint = Blueprint.load(tmp_path / "a.toml")
    assert blueprint.model["forward"] == forward
    front, *_, rear = blueprint.hubs
    ratios = np.array([front.z, rear.z]) / (front.y - rear.y)
    assert ratios == pytest.approx(np.array(radii) / wheelbase, rel=0.01)
    model = load_vehicle_model(file, blueprint.hubs, forward, blueprint.model["scale"])
    for drawn, hub in zip(model.wheels, blueprint.hubs, strict=True):
        # A wheel that is off center, or has a stray part, sweeps more than its radius.
        assert sweep(drawn.rotating)[1] == pytest.approx(hub.z, rel=0.01)
    assert_drives(tmp_path / "a.toml")


@pytest.mark.parametrize(
    "name",
    [
        "desert_track_draco/track-draco.glb",
        *(
            f"kenney_track_tiles/track-{tile}.glb"
            for tile in ("bump", "corner", "finish", "straight")
        ),
    ],
)
def test_a_published_level_carries_a_car(name):
    simulation = Simulation()
    start = load_level(sample(f"levels/{name}"), simulation.world).areas[0]
    sedan = Vehicle.spawn(simulation, "sedan", start.position, start.heading)
    drive(sedan, 1, brake=1)
    assert sum(wheel.load for wheel in sedan.wheels) == pytest.approx(1400 * 9.81, rel=0.02)
    drive(sedan, 1, brake=0, throttle=0.5)
    assert sedan.speed > 0.5
    assert all(wheel.is_grounded for wheel in sedan.wheels)
