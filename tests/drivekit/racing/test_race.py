"""Circuits, the grid, checkpoints, standings, saved races and the ghost."""

import json
import math
import random

import numpy as np
import pytest

from drivekit import Circuit, Ghost, Race
from drivekit.hud.race_board import ordinal
from physics import InputError, Snapshot, Vehicle
from tests.drivekit.racing.ovals import carry, ring, where
from tests.rendering import clear_scene, shared_base
from tests.scenes import flat_world

RING = ring()
LAP = RING.length


def race_of(*skills, laps=2, countdown=0, presets=("sedan",) * 9):
    sim = flat_world()
    race = Race(sim, RING, laps, countdown)
    for preset, skill in zip(presets, skills, strict=False):
        race.enter(Vehicle.spawn(sim, preset), preset, skill)
    return race, *race.entrants


def lap(race, entrant, step, start=-4.0):
    carry(race, entrant, np.arange(start, LAP + 2 * step, step))


@pytest.fixture
def base():
    yield shared_base()
    clear_scene()


def test_a_circuit_through_points_of_a_circle_is_that_circle():
    angles = np.radians([0, 30, 70, 100, 135, 180, 215, 250, 290, 325, 360])
    circuit = Circuit.through(50 * np.c_[np.cos(angles), np.sin(angles), 0 * angles], 10)
    assert circuit.length == pytest.approx(math.tau * 50, rel=2e-3)
    assert circuit.line.curvatures == pytest.approx(-1 / 50, rel=0.08)
    position, heading = circuit.place(circuit.length / 4, 3)
    assert (*position, heading) == pytest.approx((0, 53, 0, 90), abs=0.3)


@pytest.mark.parametrize("points", [[], [(0, 0, 0)] * 5, [(0, 0), (9, 0), (0, 9)], "abc", 3])
def test_a_circuit_needs_three_points_in_space(points):
    with pytest.raises(InputError, match=r"three different|waypoints"):
        Circuit.through(points, 10)


def test_the_grid_is_staggered_behind_the_line_whatever_stood_there():
    sim = flat_world()
    race, (start, heading) = Race(sim, RING), RING.place(-5, -2.6)
    cars = [Vehicle.spawn(sim, name, start, heading) for name in ("sedan", "semi", "motorcycle")]
    entrants = [race.enter(car, "name") for car in reversed(cars)]
    places = [where(RING, each.vehicle) for each in entrants]
    assert LAP > places[0].distance > places[1].distance > places[2].distance + 15
    assert [np.sign(place.offset) for place in places] == [-1, 1, -1]
    assert not any(part.overlapping() for car in cars for part in car.train)
    sim.tick()
    assert all(wheel.is_grounded for car in cars for wheel in car.wheels)
    assert race.standings == entrants


def test_nobody_moves_before_the_start_even_a_driver_who_was_added_later():
    race, rival, you = race_of(1, None, countdown=1)
    race.simulation.before_tick.add(lambda: you.vehicle.controls.update(throttle=1, brake=0))
    race.simulation.tick(100)
    assert max(abs(each.vehicle.speed) for each in race.entrants) < 0.05
    race.simulation.tick(150)
    assert min(you.vehicle.speed, rival.vehicle.speed) > 3


def test_laps_are_timed_from_the_start_and_the_first_home_wins():
    race, first, second = race_of(None, None, laps=1)
    heard = []
    race.on_finish.add(heard.append)
    carry(race, second, np.arange(-4, LAP + 2, 2.0), offset=5)
    assert race.standings == [*heard, first] == [second, first] and not race.is_over
    assert second.laps == pytest.approx([0.01 * (1 + (LAP + 4) / 2)], abs=1e-3)
    assert race.gap(first) > 0.9 * race.time  # it is still on the grid
    carry(race, first, np.arange(-4, LAP + 2, 2.0), offset=-5)
    assert race.is_over and race.standings == heard == [second, first]
    assert race.gap(first) == pytest.approx(first.finish_time - second.finish_time)
    race.restart()
    assert race.time == 0 and not (second.laps or race.is_over)


def test_a_short_cut_gains_nothing_and_put_back_returns_to_the_missed_checkpoint():
    race, you = race_of(None)
    carry(race, you, np.arange(-4, 20, 2.0))
    carry(race, you, np.arange(LAP / 2, LAP / 2 + 20, 2.0))
    assert you.has_missed_checkpoint and you.distance < 24
    race.put_back(you)
    assert you.running == race.time
    assert 15 < where(RING, you.vehicle).distance < 3 * LAP / 24
    lap(race, you, 2, start=21)
    assert len(you.laps) == 1 and not you.has_missed_checkpoint


def test_driving_to_and_fro_over_the_line_is_no_lap():
    race, you = race_of(None)
    carry(race, you, [-3, 3] * 30)
    carry(race, you, np.arange(3, -LAP - 9, -2.0))
    assert not you.laps


def test_a_snapshot_takes_back_a_lap():
    race, you = race_of(None)
    carry(race, you, np.arange(-4, LAP - 4, 2.0))
    snapshot, time = Snapshot(race.simulation), race.time
    lap(race, you, 2, LAP - 4)
    laps = you.laps
    snapshot.restore()
    assert (you.laps, race.time) == ((), time)
    lap(race, you, 2, LAP - 4)
    assert you.laps == pytest.approx(laps) and len(laps) == 1


def test_a_saved_race_goes_on_in_a_new_simulation(tmp_path):
    race, *_ = race_of(0.3, 0.9)
    race.simulation.tick(400)
    race.write(tmp_path / "race.json")
    other, *_ = race_of(0.3, 0.9)
    other.read(tmp_path / "race.json")
    for each in (race, other):
        each.simulation.tick(100)
    assert other.time == race.time
    for one, copy in zip(race.entrants, other.entrants, strict=True):
        assert copy.distance == pytest.approx(one.distance, abs=1) and copy.distance > 10


def test_a_file_of_another_race_is_refused_and_changes_nothing(tmp_path):
    path = tmp_path / "race.json"
    race, *_ = race_of(1, 1)
    race.simulation.tick(100)
    race.write(path)
    other, first, _ = race_of(1, 1, presets=("sedan", "tank"))
    before = first.vehicle.body.get_pos()
    for wrong, said in (
        (other, "race.json"),
        (race_of(1)[0], "2 entrants"),
        (Race(flat_world(), ring(40)), "another circuit"),
    ):
        with pytest.raises(InputError, match=said):
            wrong.read(path)
    assert first.vehicle.body.get_pos() == before and other.time == 0
    with pytest.raises(InputError, match="could not be read"):
        race.read(tmp_path / "none.json")


def test_the_ghost_replays_the_best_lap_and_survives_a_file(base, tmp_path):
    race, you = race_of(None, laps=None)
    ghost = Ghost(base, race, you)
    carry(race, you, np.arange(-4, LAP, 2.0))
    ghost.update()
    assert ghost.node.is_hidden()
    for step in (1, 1.5):
        carry(race, you, np.arange(0.1, LAP, step))
    carry(race, you, [0.1] * 50)
    assert ghost.time == you.best == pytest.approx(LAP / 200, abs=0.01) and len(you.laps) == 3
    ghost.write(tmp_path / "ghost.json")
    copy = Ghost(base, race, you)
    copy.read(tmp_path / "ghost.json")
    for each in (ghost, copy):
        each.update()
        expected, heading = RING.place(200 * (you.running - race.simulation.visuals.lag))
        assert (each.node.get_pos().xy - expected.xy).length() < 1 and not each.node.is_hidden()
        assert each.node.get_h() == pytest.approx(heading, abs=2)


def damaged(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
        value[key] = damaged(value[key], rng)
        return value
    return rng.choice([None, "x", "", [], {}, [[]], -1, math.nan, 1e300, 10**400, True])


def test_a_damaged_file_is_read_or_refused_by_name(base, tmp_path):
    race, you = race_of(None)
    ghost, path, rng = Ghost(base, race, you), tmp_path / "saved.json", random.Random(1)
    lap(race, you, 3)
    for part in (race, ghost):
        part.write(path)
        text, refused = path.read_text(), 0
        for trial in range(150):
            cut = text[: rng.randrange(len(text))]
            path.write_text(json.dumps(damaged(json.loads(text), rng)) if trial % 9 else cut)
            try:
                part.read(path)
            except InputError as error:
                assert "saved.json" in str(error)
                refused += 1
            ghost.update()
            assert race.standings == [you]
        assert refused > 100


def test_a_mistake_is_named():
    race, you = race_of(None)
    with pytest.raises(InputError, match="in the race already"):
        race.enter(you.vehicle, "Twin")
    with pytest.raises(InputError, match="not an entrant"):
        race.put_back(you.vehicle)
    with pytest.raises(InputError, match="laps"):
        Race(race.simulation, RING, 0)
    race.simulation.tick()
    with pytest.raises(InputError, match="has started"):
        race.enter(Vehicle.spawn(race.simulation, "sedan"), "Late")


def test_places_are_in_english():
    assert " ".join(map(ordinal, (1, 2, 3, 4, 11, 12, 21))) == "1st 2nd 3rd 4th 11th 12th 21st"
