"""Whether a tune helped: the background tests, the balance meter and the search for cures."""

import pytest
from pytest import approx

from game.workshop import proof
from game.workshop.balance import balance_of
from game.workshop.cures import CURES, cures_for
from game.workshop.lab_worker import perform
from game.workshop.sheet import Sheet
from physics import Blueprint
from physics.core.units import GRAVITY
from physics.lab import run
from tests.scenes import roll_at, spawn


@pytest.fixture
def quick_tests(monkeypatch):
    monkeypatch.setattr(proof, "MEASURES", {m: proof.MEASURES[m] for m in ("braking", "drop")})


def test_one_button_shows_what_a_tune_did_and_an_edit_ends_the_tests(open_workshop, quick_tests):
    _, mouse = open_workshop()
    tests = mouse.workshop.panels.proof
    mouse.click("Test", "Test the tune")
    first = tests.run
    mouse.type("search", "weak brakes")
    mouse.type("wheels.friction.longitudinal.d", "0.7")
    first.join()
    assert tests.run is None and first.process.returncode is not None
    assert "has changed since" in mouse.text
    mouse.click("Test the tune")
    tests.run.join()
    mouse.frames(2)
    (row,) = tests.rows("braking")
    assert row.preset == run("braking", "sedan").figures["stopping_distance"]
    assert row.tune / row.preset == approx(1.05 / 0.7, rel=0.1)  # the ratio of the grips
    assert f"{row.tune:.1f}" in mouse.texts and "0 better, 1 worse" in mouse.text


def test_the_tests_end_with_the_game(open_workshop, play):
    _, mouse = open_workshop()
    mouse.click("Test", "Test the tune")
    process = mouse.workshop.panels.proof.run.process
    play()
    assert process.returncode not in (None, 0)


def test_a_process_that_dies_is_reported(open_workshop):
    _, mouse = open_workshop()
    mouse.click("Test", "Test the tune")
    tests = mouse.workshop.panels.proof
    tests.run.cancel()
    tests.run.join()
    mouse.frames(2)
    assert "stopped early" in mouse.text


def train_of(*blueprints):
    return [(each.table, each.path) for each in blueprints]


def test_a_train_is_tested_as_it_is_hitched_and_tuned():
    semi = Blueprint.load("semi")
    weak = semi.trailer.with_values({"brakes.max_torque": 1000})
    trains = train_of(semi), train_of(semi, semi.trailer), train_of(semi, weak)
    alone, towing, unbraked = (perform("braking", each)["stopping_distance"][0] for each in trains)
    assert alone != towing == run("braking", "semi").figures["stopping_distance"] < unbraked / 1.3
    assert perform("braking", train_of(weak)) == "it has no engine."


@pytest.mark.parametrize("name", ["tank", "motorcycle"])
def test_tracks_and_riders_have_the_figures_that_are_shown(name):
    for maneuver in ("braking", "step-steer", "drop"):
        outcome = perform(maneuver, train_of(Blueprint.load(name)))
        assert all(outcome[each.figure][0] is not None for each in proof.MEASURES[maneuver])


@pytest.mark.parametrize(("front", "rear"), [(8, 16), (16, 10)])
def test_the_balance_is_the_difference_of_the_axles_compliances(front, rear):
    """An axle with cornering stiffness b c d, in g per radian, slips by the cornering over that."""
    values = {"wheels.friction.stiffness_saturation": 0, "wheels.friction.camber_sensitivity": 0}
    for axle, b in (("front", front), ("rear", rear)):
        values[f"axles.{axle}.wheels.friction.lateral"] = {"b": b, "c": 1.4, "d": 1, "e": 0}
    car = spawn(Blueprint.load("sedan", values | {"wheels.friction.load_sensitivity": 0}))
    roll_at(car, 15)
    car.controls.update(steer=-0.04, cruise_speed=15)
    car.simulation.tick(300)
    cornering = car.body.node().angular_velocity.z * car.speed / GRAVITY
    assert balance_of(car) == approx(57.3 * cornering * (1 / front - 1 / rear) / 1.4, rel=0.2)


def test_the_meter_follows_the_driving(open_workshop):
    game, mouse = open_workshop()
    assert "Neutral" in mouse.texts
    game.launch(20)
    game.hold("d", seconds=1.5)
    mouse.frames()
    assert any(text.startswith("Understeer ") for text in mouse.texts)
    game.hold("d", "space", seconds=1)
    mouse.frames()
    assert any(text.startswith("Oversteer ") for text in mouse.texts)


@pytest.mark.parametrize(
    ("search", "symptom"),
    [
        ("Understeering", "Understeer at the limit"),
        ("the car bottoms out", "Bottoms out"),
        ("spinning out", "Oversteer, or a loose tail"),
        ("bouncy", "Keeps bouncing"),
        ("rate", None),
        ("e", None),
    ],
)
def test_a_symptom_is_found_in_the_players_own_words(search, symptom):
    assert next((cure.symptom for cure in cures_for(search)), None) == symptom


def test_every_cure_is_found_by_its_symptom_and_names_real_settings():
    sheet = Sheet(Blueprint.load("sedan"), ("wheels",))
    known = {key for scope in sheet.scopes for key in Sheet(sheet.blueprint, scope).entries}
    assert all(cure in cures_for(cure.symptom) and known >= set(cure.keys) for cure in CURES)


def test_a_cure_is_dragged_where_it_is_found_on_the_axle_that_it_names(open_workshop):
    game, mouse = open_workshop("truck")
    before = [wheel.arb_stiffness for wheel in game.player.wheels]
    mouse.type("search", "understeer")
    assert "A stiffer rear bar" in mouse.text
    mouse.drag(f"axles.{list(game.player.axles)[-1]}.wheels.arb_stiffness", 40)
    after = [wheel.arb_stiffness for wheel in game.player.wheels]
    assert after[:-2] == before[:-2] and after[-1] > before[-1]
