"""A race and a time trial, from the sandbox's menu."""

import numpy as np
import pytest

from drivekit import load_level
from game.app.racing import Racing
from game.launch.options import LaunchOptions
from game.level.waypoints import add_circuit
from models.exporting import save_glb
from models.mesh import Paint
from models.primitives import box
from physics import Blueprint, InputError, Simulation
from tests.drivekit.racing.ovals import carry, ring, where
from tests.playing import Game, open_field


def field_with_a_circuit(world):
    level = open_field(world)
    level.circuit = ring(50)
    return level


@pytest.fixture
def game():
    game = Game(build_level=field_with_a_circuit, frame_rate=20)
    yield game
    game.close()


def test_a_race_against_seven_starts_after_its_countdown_and_can_be_left(game):
    game.choose("Race", "Opponents", "Opponents", "Start a race")
    race = game.part(Racing).race
    assert len(race.entrants) == len(game.app.garage.drivable) == 8
    assert len({game.app.garage.views[each.vehicle].color for each in race.entrants}) == 8
    game.hold("w", seconds=2.5)
    assert abs(game.player.speed) < 0.05
    game.hold("w", seconds=2)
    assert min(each.vehicle.speed for each in race.entrants) > 2
    assert race.standings[-1].vehicle is game.player
    shown = game.picture()
    game.hold("backspace", seconds=0.5)
    game.run(0.3)
    assert race.time < 1.2
    game.choose("Race", "Leave the race")
    assert game.app.garage.drivable == [game.player]
    assert (game.picture() != shown).any()


def test_a_reset_puts_the_player_back_on_the_road_and_another_vehicle_ends_the_race(game):
    game.choose("Race", "Start a race")
    game.run(3.2)
    game.player.reset((90, -20, 0), 180)
    game.tap("r")
    assert abs(where(game.app.level.circuit, game.player).offset) < 5 and game.part(Racing).race
    game.tap("v")
    assert game.part(Racing).race is None and game.app.garage.drivable == [game.player]


def test_a_time_trial_shows_the_ghost_after_a_lap(game):
    game.choose("Race", "Time trial")
    racing = game.part(Racing)
    race, ghost = racing.race, racing.ghost
    game.run(3)
    carry(race, race.entrants[0], [*np.arange(-4, race.circuit.length + 1, 1.0), *[1] * 8])
    game.run(0)
    with_ghost = game.picture()
    ghost.node.hide()
    assert (np.abs(game.picture() - with_ghost).max(axis=2) > 10).sum() > 30
    game.run(0)
    assert not ghost.node.is_hidden()
    game.tap("enter")
    assert game.app.replay and ghost.node.is_hidden()  # or it would stand frozen on the track


def test_a_level_without_a_circuit_has_no_race():
    game = Game()
    try:
        game.choose("Race")
        assert game.app.menu.pages[-1].title != "Race"
    finally:
        game.close()


def marked_level(path, count):
    points = [(40, 0, 0), (0, 40, 0), (-40, 0, 0), (0, -40, 0)][:count]
    nodes = {f"Waypoint.{n:03}": point for n, point in enumerate(points)}
    save_glb(path, nodes | {"Road": box((99, 99, 1), Paint("#555555"), (0, 0, -0.5))})
    return path


@pytest.mark.parametrize("count", [2, 4])
def test_a_levels_waypoints_are_its_circuit(tmp_path, count):
    level, notes = load_level(marked_level(tmp_path / "a.glb", count), Simulation().world), []
    add_circuit(level, notes.append)
    if count == 2:
        assert level.circuit is None and "three different" in notes[0]
    else:
        assert level.circuit.length == pytest.approx(2 * np.pi * 40, rel=0.02)
        assert level.area("circuit").position[1] == pytest.approx(-14, abs=2)


def test_the_autopilot_option_needs_a_level_with_a_circuit(tmp_path):
    def start(count):
        options = LaunchOptions(
            level=marked_level(tmp_path / f"{count}.glb", count), autopilot=True
        )
        return options.scene(Blueprint.load("sedan"), lambda *_: None)

    with pytest.raises(InputError, match="has none"):
        start(0)
    assert start(4).vehicle.body.get_y() == pytest.approx(-14, abs=2)
