"""Starting at speed, and saved states: their use, their bytes and their reader."""

import json
import math
import pickle
import random
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from physics import InputError, Vehicle, VehicleState
from tests.scenes import flat_world, motion, spawn

PRESETS = ["sedan", "coupe", "rally", "offroader", "truck", "semi", "tank", "motorcycle"]
HEADER = 6  # bytes
ROOT = Path(__file__).parents[2]
SAMPLE = Path(__file__).parent / "saved" / "coupe_version_1.state"


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("speed", [12, -3])
def test_it_starts_rolling_with_no_jolt(preset, speed):
    vehicle = Vehicle.spawn(flat_world(), preset, heading=40, speed=speed)
    assert [unit.speed for unit in vehicle.train] == approx([speed] * len(vehicle.train), abs=0.01)
    axle = speed / vehicle.wheels[-1].wheel.radius * 60 / math.tau
    matched = min(
        max(axle * vehicle.gearbox.ratio, vehicle.engine.idle_rpm), vehicle.engine.max_rpm
    )
    assert vehicle.engine.rpm == approx(matched)
    for _ in range(30):
        vehicle.simulation.tick()
        assert max(abs(wheel.slip_ratio) for wheel in vehicle.wheels) < 0.05


def test_a_coupe_placed_at_speed_gains_speed_at_once():
    car = spawn("coupe")
    car.controls.throttle = 1
    car.reset(speed=18)
    speeds = [car.simulation.tick() or car.speed for _ in range(30)]
    assert min(speeds) > 17.97 and speeds[-1] > 18.5


def test_a_manual_gearbox_gets_the_gear_for_its_speed():
    car = spawn("sedan")
    car.gearbox.automatic = False
    car.reset(speed=30)
    car.simulation.tick(50)
    assert car.gearbox.gear == car.controls.gear > 2


def in_a_slide(preset):
    vehicle = Vehicle.spawn(flat_world(surface="gravel"), preset, speed=14)
    vehicle.controls.update(throttle=0.8, steer=0.5, handbrake=preset != "motorcycle")
    vehicle.wheels[0].damage = 0.2
    vehicle.simulation.tick(60)
    vehicle.controls.handbrake = 0
    return vehicle


@pytest.mark.parametrize("preset", PRESETS)
def test_a_copy_in_another_simulation_goes_the_same_way(preset):
    original = in_a_slide(preset)
    copy = Vehicle.spawn(flat_world(surface="gravel"), preset, (50, 50, 0), 90)
    copy.simulation.tick(400)
    copy.set_state(VehicleState.from_bytes(original.get_state().to_bytes()))
    assert (copy.gearbox.gear, copy.engine.rpm) == (original.gearbox.gear, original.engine.rpm)
    assert (copy.controls.steer, copy.wheels[0].damage) == (0.5, 0.2)
    for vehicle in (original, copy):
        vehicle.simulation.tick(200)
    for first, second in zip(original.train, copy.train, strict=True):
        assert (first.body.get_pos() - second.body.get_pos()).length() < 0.005


FOLLOW_STATES = """
import json, sys
from physics import VehicleState
from tests.scenes import spawn

for preset, data in json.load(sys.stdin):
    vehicle = spawn(preset, surface="gravel")
    vehicle.set_state(VehicleState.from_bytes(bytes.fromhex(data)))
    vehicle.simulation.tick(200)
    print(json.dumps([list(unit.body.get_pos()) for unit in vehicle.train]))
"""


def test_a_copy_of_any_preset_in_another_process_goes_the_same_way():
    presets = sorted(path.stem for path in (ROOT / "presets" / "vehicles").glob("*.toml"))
    originals = {preset: in_a_slide(preset) for preset in presets}
    states = [(preset, each.get_state().to_bytes().hex()) for preset, each in originals.items()]
    command = [sys.executable, "-c", FOLLOW_STATES]
    ends = subprocess.check_output(command, input=json.dumps(states), text=True, cwd=ROOT)
    assert set(presets) >= set(PRESETS)
    for (preset, original), end in zip(originals.items(), ends.splitlines(), strict=True):
        original.simulation.tick(200)
        for unit, position in zip(original.train, json.loads(end), strict=True):
            assert math.dist(unit.body.get_pos(), position) < 0.005, preset


def test_rollouts_from_one_state_agree_bit_for_bit():
    car = in_a_slide("coupe")
    state, ends = car.get_state(), []
    for _ in range(3):
        car.set_state(state)
        car.simulation.tick(100)
        ends.append(motion(car.body))
    assert ends[0] == ends[1] == ends[2]
    assert pickle.loads(pickle.dumps(state)) == state != car.get_state()


def test_a_state_leaves_the_settings_alone():
    state, car = in_a_slide("coupe").get_state(), spawn("sedan")
    car.set_state(state)
    car.simulation.tick(100)
    assert car.engine.max_rpm == car.blueprint.machine.engine.max_rpm
    assert car.body.get_quat().get_up().z > 0.9


@pytest.mark.parametrize("other", ["truck", "motorcycle", "semi", "utility_trailer"])
def test_another_layout_is_refused(other):
    vehicle = spawn(other)
    before = vehicle.get_state()
    with pytest.raises(InputError, match=r"of \(2\+2 wheels, engine\).*same layout"):
        vehicle.set_state(spawn("sedan").get_state())
    assert vehicle.get_state() == before


def test_a_state_of_version_1_opens_whole():
    """A coupe in second gear at full throttle, 6 s from rest."""
    data, car = SAMPLE.read_bytes(), spawn("coupe")
    car.set_state(VehicleState.from_bytes(data))
    (stored,), (again,) = tables_of(data), tables_of(car.get_state().to_bytes())
    del stored["wheels"]["fields"][
        "loose_ground.share"
    ]  # a warm start that the solver has no use for
    for part in ("chassis", "wheels"):
        assert stored[part]["fields"].items() <= again[part]["fields"].items()
    speed, gear = car.speed, car.gearbox.gear
    car.simulation.tick(10)
    assert (car.gearbox.gear, car.controls.throttle) == (gear, 1) and gear == 2
    assert 0 < car.speed - speed < 0.5


def tables_of(data):
    return json.loads(zlib.decompress(data[HEADER:]))


def with_text(data, text):
    return data[:HEADER] + zlib.compress(text.encode())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a saved vehicle state"),
        (lambda data: pickle.dumps([1]), "not a saved vehicle state"),
        (lambda data: data[:4] + b"\x09\0" + data[HEADER:], "version 9"),
        (lambda data: data[:-9], "cut short"),
        (lambda data: data + b"x", "other bytes follow"),
        (lambda data: with_text(data, " " * 10**7), "unpacks to more than"),
        (lambda data: with_text(data, "[" * 10**5), "damaged"),
        (lambda data: with_text(data, '[{"layout": 1}]'), "no valid 'layout'"),
        (lambda data: data.hex(), "must be a bytes"),
    ],
)
def test_damaged_or_foreign_bytes_get_a_clear_error(damage, message):
    with pytest.raises(InputError, match=message):
        VehicleState.from_bytes(damage(SAMPLE.read_bytes()))


def test_no_flipped_bit_changes_a_state_unnoticed():
    data, chance = SAMPLE.read_bytes(), random.Random(0)
    for _ in range(500):
        spoiled = bytearray(data)
        spoiled[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        try:
            assert VehicleState.from_bytes(spoiled) == VehicleState.from_bytes(data)
        except InputError:
            continue


ODD_VALUES = [None, "x", True, -1, 0, 99, 1e9, -1e9, 1e300, math.nan, 10**30, [], {}, [[1]], 0.5]


@pytest.mark.parametrize("preset", ["semi", "tank", "motorcycle"])
def test_any_edited_value_is_refused_or_can_be_ticked(preset):
    vehicle, chance = in_a_slide(preset), random.Random(1)
    data, accepted = vehicle.get_state().to_bytes(), 0
    for _ in range(300):
        holder = tables = tables_of(data)
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (
                isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.97
            ):
                break
            holder = holder[key]
        holder[key] = chance.choice(ODD_VALUES)
        try:
            vehicle.set_state(VehicleState.from_bytes(with_text(data, json.dumps(tables))))
        except InputError:
            continue
        accepted += 1
        vehicle.simulation.tick(3)
        assert np.isfinite(vehicle.body.get_pos()).all()
    assert 20 < accepted < 280
