"""Presets as people write them: what loads, and what is refused with its file, key and reason."""

import copy
import json
import random

import pytest
from pytest import approx

from physics import Blueprint, InputError, Simulation, Vehicle
from physics.core.library import BUILT_IN, catalog
from tests.scenes import G, add_box, flat_world, spawn

SEDAN = (BUILT_IN / "vehicles" / "sedan.toml").read_text(encoding="utf-8")
KART = """
[body]
mass = 160
[engine]
torque_curve = [[1000, 20], [6000, 25]]
[wheels]
wheel.radius = 0.14
spring.max_length = 0.06
[axles]
front = { y = 0.5, track = 1.0, steer = 1 }
rear = { y = -0.5, track = 1.1, drive_share = 1 }
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="car.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


def values(blueprint):
    return {setting.key: setting.value for setting in blueprint.settings()}


def test_short_file_makes_a_vehicle_that_drives(write):
    kart = spawn(str(write(KART)))
    kart.controls.update(throttle=1, steer=0.1)
    kart.simulation.tick(300)
    assert kart.speed > 4 and kart.body.get_x() > 0.5


def test_limiter_that_is_left_out_is_where_the_torque_curve_ends(write):
    diesel = Blueprint.load(write(KART), {"engine.torque_curve": [[600, 30], [2200, 40]]})
    assert diesel.machine.engine.max_rpm == 2200
    assert diesel.with_values({"engine.max_rpm": 2500}).machine.engine.max_rpm == 2500


def test_drag_that_is_left_out_follows_the_frontal_area_of_what_leads(write):
    box = {"collision.body": {"center": [0, 0, 1.7], "size": [2.5, 12, 2.6]}}
    bus = Blueprint.load(write(KART), box)
    assert bus.chassis.air.drag_area == approx(0.45 * 2.5 * 3)
    assert bus.with_values({"air.drag_area": 0}).chassis.air.drag_area == 0
    assert Blueprint.load("utility_trailer").chassis.air.drag_area == 0


@pytest.mark.parametrize("name", catalog("vehicles", "trailers"))
def test_body_has_the_stated_mass_center_and_inertia(name):
    vehicle = spawn(name)
    stated, node = vehicle.blueprint.table["body"], vehicle.body.node()
    assert (node.mass, *node.inertia) == approx((stated["mass"], *stated["inertia"]))
    assert tuple(vehicle.body.get_pos()) == approx(stated["center_of_mass"], abs=1e-5)
    assert vehicle.blueprint.path.read_text(encoding="utf-8").count("format = 1") == 1


def test_file_from_a_windows_editor_gives_the_same_vehicle(write):
    typed = SEDAN.replace("mass = 1400", "mass = 1400.0").replace('"ball"', '"Ball"')
    path = write(
        b"\xef\xbb\xbf" + typed.replace("\n", "\r\n").encode(), "Mes modèles/Ma Citroën.TOML"
    )
    assert values(Blueprint.load(str(path))) == values(Blueprint.load("SeDaN"))


def test_users_own_folder_is_searched(home):
    (home / "vehicles").mkdir(parents=True)
    (home / "vehicles" / "Ma Citroën.toml").write_text(KART)
    assert Blueprint.load("ma citroën").body.mass == 160


def test_extending_states_only_what_differs(write):
    write('extends = "sedan"\nbody.mass = 1600\nhitch = false', "base/heavy.toml")
    path = write('extends = "base/heavy.toml"\naxles.front.wheels.spring.max_force = 9000')
    blueprint = Blueprint.load(path)
    assert (blueprint.body.mass, blueprint.machine.hitch.kind) == (1600, "none")
    assert [wheel.spring.max_force for wheel in blueprint.wheels] == approx([9000] * 2 + [6480] * 2)


def test_value_for_all_wheels_beats_what_the_base_says_of_one_axle(write):
    text = 'extends = "sedan"\ntracks = false\nwheels.spring.max_force = 9000\n'
    blueprint = Blueprint.load(write(text + "axles.rear.right.spring.rate = 25000"))
    assert [wheel.spring.max_force for wheel in blueprint.wheels] == approx([9000] * 3 + [6000])
    blueprint = blueprint.with_values({"axles.rear.wheels.spring.rate": 50000})
    assert [wheel.spring.max_force for wheel in blueprint.wheels] == approx(
        [9000] * 2 + [12000] * 2
    )


def test_edit_to_a_file_shows_on_the_next_load(write):
    path = write('extends = "semi"\ntrailer = "load.toml"')
    for mass in (9000, 12000):
        write(f'extends = "semi_trailer"\nbody.mass = {mass}', "load.toml")
        assert Blueprint.load(path).trailer.body.mass == mass


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("body.mass = 100", "axles: a vehicle needs wheels"),
        (KART.replace("mass = 160", ""), "body.mass: a vehicle needs a mass"),
        ('extends = "sedan"\nbody.mass = -5', "body.mass: mass must be a number from 0.1"),
        ('extends = "sedan"\nbody.mass = "1,500"', "body.mass: .* not '1,500'"),
        ('extends = "sedan"\nbody.mass = nan', "body.mass: .* not nan"),
        ('extends = "sedan"\nbody.mas = 5', "body.mas: .* Did you mean 'mass'"),
        ('extends = "sedan"\n[engin]', "engin: .* Did you mean 'engine'"),
        ('extends = "sedan"\nbody = 5', r"body must be a table, as in \[body\]"),
        ('extends = "sedan"\nwheels.spring.lenght = 1', "wheels.spring.lenght: .* 'max_length'"),
        ('extends = "sedan"\nwheels.load = 1', "wheels.load: there is no such setting"),
        ('extends = "sedan"\nwheels.position = [0, 0, 0]', "y and track place its wheels"),
        ('extends = "sedan"\nwheels.spring = {rate = 1, max_force = 1}', "not both"),
        ('extends = "sedan"\naxles.reer.drive_share = 1', "axles.reer: .* y and track. .* 'rear'"),
        (KART.replace("track = 1.1, ", ""), r"axles.rear: an axle needs track\.$"),
        ("[[axles]]\ny = 1", r"axles: .* such as \[axles.front\]"),
        ('extends = "sedan"\nmass = 900', "mass: .* Did you mean 'body.mass'"),
        ('extends = "sedan"\naxles.rear.spring.rate = 1', "Did you mean 'wheels.spring'"),
        (KART + "[collision]\nx = {center = [0, 0, 0], size = [1, 2, 1]}", "0.5 m into the ground"),
        ('extends = "sedan"\naxles.front.drive_share = 0', "the engine drives nothing"),
        ('extends = "sedan"\ngearbox.ratios = [1, 2]', "gearbox.ratios: each gear"),
        (KART + "[hitch]\nposition = [0, -1, 0.2]", "hitch.kind: a hitch needs a kind"),
        ('extends = "sedan"\n[rider]', "rider: a rider needs two wheels in line"),
        ('extends = "sedan"\ncollision.x = {center = [0, 0, 1]}', "collision.x: A shape needs"),
        ('extends = "sedan"\ntrailer = "semi_trailer"', "trailer: .* fifth_wheel coupler"),
        ('extends = "sedan"\ntrailer = "car.toml"', "trailer: it leads back to itself"),
        ('extends = "tank"\ntracks.idler = [1, 0, 1]', "tracks.idler: it must be ahead"),
        ('extends = "car.toml"', "extends: it leads back to itself"),
        ('extends = "sedna"', "extends: .* Did you mean 'sedan'"),
        ("format = 2", "this release reads format 1"),
        ("[body\nmass = 1", "not valid TOML: .* line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("a" + ".a" * 2000 + " = 1", "nested too deeply"),
        ("#" * 1_000_001, "limit of 1 MB"),
        (SEDAN.encode("utf-16"), "Save it again as UTF-8"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_preset_that_cannot_work_is_refused(write, text, message):
    with pytest.raises(InputError, match=rf"car\.toml: .*{message}"):
        Blueprint.load(write(text))


def test_unknown_vehicle_offers_the_nearest():
    with pytest.raises(InputError, match=r"no vehicle named 'tnak'\. Did you mean 'tank'"):
        spawn("tnak")


def as_toml(table, separator=", "):
    """With inline tables. Its other values are spelled as in JSON."""
    return separator.join(
        f"{key} = " + (f"{{{as_toml(value)}}}" if isinstance(value, dict) else json.dumps(value))
        for key, value in table.items()
    )


@pytest.mark.parametrize("name", ["sedan", "semi", "tank", "motorcycle"])
def test_damaged_preset_runs_or_gets_a_clear_error(write, name):
    chance, original = random.Random(name), Blueprint.load(name)
    junk = [0, -1, 1e30, 0.5, 3, "", "x", True, False, [], [0], [[0, 0]], [0, 0, 0], {}, {"x": {}}]
    outcomes = set()
    for _ in range(150):
        table = branch = copy.deepcopy(original.table)
        while isinstance(branch.get(key := chance.choice(list(branch))), dict) and branch[key]:
            if chance.random() < 0.15:
                break
            branch = branch[key]
        branch[key] = chance.choice(junk)
        try:
            vehicle = spawn(write(as_toml(table, "\n")))
        except InputError as error:
            outcomes.add("refused")
            assert "car.toml" in str(error)
        else:
            outcomes.add("ran")
            vehicle.controls.throttle = 1
            vehicle.simulation.tick(20)
            assert abs(vehicle.speed) < 50, (key, branch[key])
    assert outcomes == {"refused", "ran"}


def test_applied_blueprint_drives_exactly_as_a_spawned_one():
    edits = {"body.mass": 1700, "axles.rear.left.camber": -2, "engine.max_rpm": 6000}
    tuned = Blueprint.load("sedan", edits)
    applied, spawned = spawn("sedan"), spawn(tuned)
    applied.apply(tuned)
    for car in (applied, spawned):
        car.reset((0, 0, 0), 0)
        car.controls.update(throttle=1, steer=0.2)
        car.simulation.tick(400)
    assert (applied.body.get_pos() - spawned.body.get_pos()).length() < 1e-3


def test_applying_another_layout_rebuilds_the_wheels():
    vehicle = spawn("sedan")
    vehicle.simulation.tick(10)
    vehicle.apply(Blueprint.load("tank"))
    vehicle.simulation.tick(300)
    assert sum(wheel.load for wheel in vehicle.wheels) == approx(60000 * G, rel=0.01)


@pytest.mark.parametrize("position", [(3, 5, 1.82), (3, 5, 40), (3, 5, 0)])
def test_spawns_on_the_slope_at_or_under_the_position(position):
    car = Vehicle.spawn(flat_world(slope=20), "sedan", position, heading=60)
    assert car.body.get_quat().get_up().angle_deg((0, -0.34202, 0.93969)) < 0.05
    forward = car.body.get_quat().get_forward()
    assert forward.x / forward.y == approx(-(3**0.5), rel=1e-3)
    for wheel in car.wheels:
        _, y, z = wheel.wheel_world_position
        loaded_radius = 0.32 - wheel.static_load / wheel.tire_stiffness
        assert z * 0.93969 - y * 0.34202 == approx(loaded_radius, abs=1e-3)


def test_spawns_under_a_bridge_and_not_on_it():
    sim = flat_world()
    add_box(sim, (20, 20, 0.5), (0, 0, 3))
    assert Vehicle.spawn(sim, "sedan").body.get_z() == approx(0.53, abs=1e-3)


@pytest.mark.parametrize("preset", ["sedan", "semi"])
def test_vehicle_put_over_a_narrow_trench_is_not_buried_in_its_walls(preset):
    sim = Simulation()
    for y, top in ((-21, 0), (0, -1.6), (21, 0)):
        add_box(sim, (30, 40 if y else 2, 4), (0, y, top - 2))
    vehicle = Vehicle.spawn(sim, preset, (0, 0, 0.5))
    vehicle.controls.brake = 1
    for _ in range(200):
        sim.tick()
        velocity = vehicle.body.node().linear_velocity  # it may drop, but nothing throws it
        assert velocity.xy.length() < 1 and velocity.z < 1.5 and vehicle.body.get_z() > 0
