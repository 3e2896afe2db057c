"""A `.tir` file on a running wheel, and in a preset."""

import math
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from physics import Blueprint, FrictionPreset, InputError, MagicFormula, Vehicle, WheelController
from physics.blueprint.saving import save_preset
from physics.lab import run
from physics.tire.library import LIBRARY
from tests.scenes import MASS, G, flat_world, reference_car
from tests.tire_files import ALL_FILES, TOURING, edited
from tests.tire_rig import distance_to_63_percent, towed

SPEC_SHEET = """
body.mass = 1300
wheels.friction.file = "tires/touring.tir"
axles.front = { y = 1.3, track = 1.5 }
axles.rear = { y = -1.3, track = 1.5 }
"""


def car_on(path, sim=None, **options):
    """The reference car, at a weight that suits the tire."""
    scale = 0.9 * MagicFormula.load(path).nominal_load / (MASS * G / 4)
    return reference_car(sim, scale=scale, friction={"file": path}, **options)


@pytest.fixture
def preset(tmp_path):
    (tmp_path / "tires").mkdir()
    shutil.copy(TOURING, tmp_path / "tires")
    (tmp_path / "car.toml").write_text(SPEC_SHEET)
    return tmp_path / "car.toml"


@pytest.mark.parametrize("path", ALL_FILES)
@pytest.mark.parametrize(
    ("speed", "ratio", "angle", "camber"),
    [(20, 0, 0, 0), (20, 0.04, -3, -3), (8, -0.3, 12, 2), (30, -1, 1, 0), (-10, 0.02, 2, 0)],
)
def test_a_running_wheel_gives_the_files_forces_on_either_side(path, speed, ratio, angle, camber):
    tire, car = (
        MagicFormula.load(path),
        towed(car_on(path, camber=camber), speed, ratio, angle, 1.5),
    )
    for wheel, side in zip(car.wheels, ("left", "right"), strict=False):
        mirror, lean = 1 if side == tire.side else -1, camber if side == "right" else -camber
        alpha, gamma = math.radians(angle) * np.sign(speed), math.radians(lean)
        fx, fy, mz = tire.evaluate(wheel.load, ratio, mirror * alpha, mirror * gamma, vx=speed)
        near = {"rel": 0.005, "abs": 0.001 * wheel.load}
        assert wheel.longitudinal_force == approx(fx, **near)
        assert wheel.lateral_force == approx(-mirror * fy, **near)
        assert wheel.aligning_torque == approx(-mirror * mz, rel=0.01, abs=1e-4 * wheel.load)


@pytest.mark.parametrize("path", ALL_FILES)
def test_a_car_runs_straight(path):
    car = car_on(path)
    car.roll_at(25)
    car.run(8)
    assert abs(car.position[0]) < 0.01 and car.speed == approx(25, rel=0.01)


@pytest.mark.parametrize("path", ALL_FILES)
def test_a_parked_car_does_not_creep(path):
    sim = flat_world(20)
    cars = [
        car_on(path, sim, at=(x, 0, 0), slope=20, heading=heading, brake_torque=1e5)
        for x, heading in ((-5, 0), (0, 90), (5, 225))
    ]
    sim.tick(500)
    starts = [car.position for car in cars]
    sim.tick(6000)
    for car, start in zip(cars, starts, strict=True):
        assert np.linalg.norm(car.position - start) < 1e-4 and car.group.is_static_friction


@pytest.mark.parametrize("friction", [{"file": TOURING}, {"lateral_relaxation_length": 0.45}])
def test_the_hold_ends_at_the_tires_grip_and_lets_a_car_sleep(friction):
    held, sliding = (
        reference_car(
            flat_world(slope, "ice"), slope=slope, heading=90, sleeps=True, friction=friction
        )
        for slope in (4, 7)
    )
    for car in (held, sliding):
        car.set_all(brake_torque=3000)
        car.run(6)
    assert held.group.is_asleep and np.linalg.norm(sliding.velocity) > 1


@pytest.mark.parametrize("substep_rate", [400, 4000])
@pytest.mark.parametrize("speed", [3, 10, 30])
def test_side_force_relaxes_over_the_files_length(speed, substep_rate):
    car = car_on(TOURING, flat_world(substep_rate=substep_rate))
    cornering_stiffness = 19 * 4000 * math.sin(2 * math.atan(0.9 / 1.8))
    distance = distance_to_63_percent(car, speed, angle=0.2)
    assert distance == approx(cornering_stiffness / 140e3, rel=0.05)


def test_a_file_with_the_opposite_slip_angle_is_the_same_tire(tmp_path):
    even = {"PHY1": None, "PEY3": None, "QHZ1": None}
    usual, flipped = edited(tmp_path, "a.tir", **even), edited(tmp_path, "b.tir", PKY1=19, **even)
    wheels = [towed(car_on(path), ratio=0.03, angle=3).wheels[0] for path in (usual, flipped)]
    assert (
        wheels[1].lateral_force == approx(wheels[0].lateral_force) and wheels[0].lateral_force > 0
    )
    assert wheels[1].aligning_torque == approx(wheels[0].aligning_torque)


def test_surfaces_and_damage_scale_a_files_forces():
    dry = towed(car_on(TOURING), ratio=0.1, angle=3).wheels[0]
    icy = towed(car_on(TOURING, flat_world(surface="ice")), ratio=0.1, angle=3).wheels[0]
    worn = towed(car_on(TOURING, damage=0.5, damage_camber_drift=0), ratio=0.1, angle=3).wheels[0]
    for wheel, factor in ((icy, 0.1), (worn, 0.8)):
        assert wheel.friction_force_magnitude == approx(
            factor * np.array(dry.friction_force_magnitude), rel=0.01
        )


@pytest.mark.parametrize("friction", [{"file": TOURING}, {"stiffness_saturation": 0.3}])
@pytest.mark.parametrize("surface", [None, "gravel"])
def test_the_summary_of_any_tire_is_what_a_rig_measures(friction, surface):
    car = towed(reference_car(flat_world(surface=surface), friction=friction, load_rating=6000))
    wheel = car.wheels[0]
    peak, slip, stiffness = wheel.peak_grip, wheel.peak_slip, wheel.slip_stiffness

    def forces(**slips):  # the two sides' offsets cancel
        return np.mean([w.friction_force_magnitude for w in towed(car, **slips).wheels], axis=0)

    assert forces(ratio=slip.longitudinal)[0] == approx(peak.longitudinal * wheel.load, rel=0.01)
    assert forces(angle=slip.lateral)[1] == approx(peak.lateral * wheel.load, rel=0.01)
    assert forces(angle=0.1)[1] == approx(0.1 * stiffness.lateral, rel=0.01)
    rise = forces(ratio=0.002)[0] - forces(ratio=-0.002)[0]
    assert rise == approx(0.004 * stiffness.longitudinal, rel=0.01)


def test_pressure_changes_the_forces_and_the_vertical_rate():
    car = car_on(TOURING)
    car.set_all(friction={"pressure": 161e3})
    wheel = towed(car, angle=2).wheels[0]
    expected = MagicFormula.load(TOURING).evaluate(wheel.load, 0, math.radians(2), 0, 161e3)
    assert wheel.lateral_force == approx(-expected.fy, rel=0.005)
    assert wheel.tire_stiffness == approx(220e3 * (1 - 0.75 * 0.3))


def test_a_file_supplies_what_a_preset_leaves_out(preset):
    wheel = Blueprint.load(preset).wheels[0]
    assert (wheel.wheel.radius, wheel.wheel.width) == (0.316, 0.205)
    assert (wheel.tire_stiffness, wheel.tire_damping) == (220e3, 150)
    assert wheel.rolling_resistance_torque == approx(0.01 * 1300 * G / 4 * 0.316)
    stated = {"wheel.radius": 0.4, "tire_stiffness": 1e5, "friction.lateral_relaxation_length": 0}
    wheel = Blueprint.load(preset, {f"wheels.{key}": v for key, v in stated.items()}).wheels[0]
    assert (wheel.wheel.radius, wheel.wheel.width, wheel.tire_stiffness) == (0.4, 0.205, 1e5)
    assert wheel.friction.lateral_relaxation_length == 0
    assert WheelController((0, 0, 0), friction={"file": TOURING}).wheel.radius == 0.316


def test_a_preset_on_a_file_rests_at_its_stated_height(preset):
    car = Vehicle.spawn(flat_world(), preset)
    car.simulation.tick(300)
    assert car.body.get_z() == approx(car.blueprint.body.center_of_mass.z, abs=1e-3)


def test_the_path_is_relative_to_the_preset_that_states_it(preset, tmp_path):
    (tmp_path / "other").mkdir()
    child = tmp_path / "other" / "child.toml"
    child.write_text('extends = "../car.toml"\naxles.rear.left.friction.file = ""')
    files = [wheel.friction.file for wheel in Blueprint.load(child).wheels]
    assert files[2] == "" and (tmp_path / "tires/touring.tir").samefile(files[3])


@pytest.mark.parametrize("target", ["saved.toml", "elsewhere/saved.toml"])
def test_saving_keeps_the_files(preset, tmp_path, target):
    own = edited(tmp_path / "tires", "soft.tir", LMUY=0.8)
    values = {"axles.front.wheels.friction.file": own, "axles.rear.left.friction.file": ""}
    blueprint = Blueprint.load(preset, values)
    save_preset(blueprint, tmp_path / target)
    saved = Blueprint.load(tmp_path / target)
    assert [w.friction.file for w in saved.wheels] == [w.friction.file for w in blueprint.wheels]
    assert ('"tires/soft.tir"' in (tmp_path / target).read_text()) == (target == "saved.toml")


def test_an_edited_or_missing_file_shows_at_the_next_load(preset):
    Blueprint.load(preset)
    path = edited(preset.parent / "tires", "touring.tir", UNLOADED_RADIUS=0.35)
    assert Blueprint.load(preset).wheels[0].wheel.radius == 0.35
    path.unlink()
    with pytest.raises(InputError, match=r"car.toml: wheels.friction.file: .*touring.tir: No such"):
        Blueprint.load(preset)


def test_wheels_that_share_a_file_share_one_row_of_coefficients(preset):
    sim, before = flat_world(), len(LIBRARY.array)
    for place in range(3):
        Vehicle.spawn(sim, Blueprint.load(preset, {"body.mass": 1000 + place}), (5 * place, 0, 0))
    sim.tick()
    assert len(LIBRARY.array) == before + 1


def test_a_file_can_be_fitted_and_taken_off_while_driving(tmp_path):
    car = towed(reference_car(), angle=10)
    usual = car.wheels[0].lateral_force
    car.set_all(friction={"file": edited(tmp_path, LMUY=0.5)})
    assert towed(car, angle=10).wheels[0].lateral_force == approx(0.5 * usual, rel=0.1)
    with pytest.raises(InputError, match="must be the path"):
        car.wheels[0].friction.file = 3
    car.set_all(friction={"file": None})
    assert towed(car, angle=10).wheels[0].lateral_force == approx(usual, rel=0.005)
    assert car.wheels[0].tire_stiffness == 0


def test_a_pickled_tire_means_the_same_in_another_process(tmp_path):
    friction = FrictionPreset(file=(path := edited(tmp_path, LMUX=0.9)))
    path.unlink()
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).file)"
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps(friction), capture_output=True, check=True
    )
    assert done.stdout.decode().strip() == str(path)


@pytest.mark.parametrize("values", [{}, {"wheels.friction.file": TOURING}])
def test_the_tire_maneuver_plots_forces_and_torque_at_three_loads(values):
    """At the static load, the curves are what the running wheel gave."""
    result = run("tire", "coupe", "wet_asphalt", values={"wheels.camber": 0, **values})
    for chart in result.charts[2:5]:
        light, usual, heavy = (result.channels[trace.y][chart.rows] for trace in chart.traces)
        running = result.channels[chart.traces[0].y.partition("_at_")[0]][chart.rows]
        assert usual == approx(running, abs=0.03 * abs(running).max())
        assert abs(light).max() < abs(usual).max() < abs(heavy).max()
    assert result.charts[4].y_label == "Front aligning torque"
