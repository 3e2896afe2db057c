"""Resetting, switching, spawning, towing and the clock, in the real app."""

import numpy as np
import pytest

from game.app import garage
from game.app.feedback import Feedback
from game.app.part import Part
from game.level.proving_ground import build_proving_ground
from game.settings import Settings
from physics import Blueprint
from tests.playing import FIELD, add_block, open_field


def gaps_between(vehicles):
    places = [vehicle.body.get_pos() for vehicle in vehicles]
    return [(a - b).length() for index, a in enumerate(places) for b in places[:index]]


@pytest.mark.parametrize("vehicle", ["sedan", "semi", "motorcycle"])
@pytest.mark.parametrize("mishap", ["upside down", "skidding", "in the air"])
def test_reset_leaves_it_upright_and_still(play, vehicle, mishap):
    game = play(vehicle)
    game.launch(20)
    for part in game.player.train:
        if mishap == "upside down":
            part.body.set_r(180)
        part.body.set_z(part.body.get_z() + {"upside down": 3, "in the air": 15}.get(mishap, 0))
    game.hold("space", seconds=0.8)
    game.tap("r")
    game.run(0.5)
    for part in game.player.train:
        assert part.body.get_quat().get_up().z > 0.999
        assert part.body.node().linear_velocity.length() < 0.05
        assert all(w.is_grounded and w.sliding_speed < 0.05 for w in part.wheels)
        assert all(abs(wheel.angular_velocity) < 0.2 for wheel in part.wheels)


def laid_marks(game):
    return game.part(Feedback).effects.marks.corners()[0].reshape(-1, 3)


@pytest.mark.parametrize("vehicle", ["sedan", "semi", "motorcycle"])
@pytest.mark.parametrize("way", ["reset", "area"])
def test_a_reset_in_a_skid_adds_no_mark(play, vehicle, way):
    game = play(vehicle)
    game.tap("b")
    game.launch(20)
    game.hold("space", "s", seconds=0.8)
    if way == "area":
        game.tap("j")
    before = laid_marks(game)
    game.choose("Corner") if way == "area" else game.tap("r")
    game.run(1)
    assert len(before) > 20
    gaps = np.linalg.norm(laid_marks(game)[:, None] - before, axis=2).min(axis=1)
    assert gaps.max() < 0.1  # m; the skid itself fades out within the contact patch


def test_a_vehicle_that_falls_off_the_world_comes_back(play):
    game = play()
    game.player.body.set_x(FIELD)
    game.run(3.5)
    assert game.player.body.get_pos().length() < 1


def test_the_next_vehicle_key_visits_every_preset_in_one_place(play):
    game = play()
    names = []
    for _ in range(10):
        game.tap("v")
        names.append(game.player.blueprint.name)
        assert game.player.body.get_pos().xy.length() < 1.5
        assert len(game.app.simulation.groups) == len(game.player.train)
    assert len(set(names)) == 10 and names[-1] == "sedan"


def test_a_broken_preset_is_reported_and_passed_over(play, home):
    (home / "vehicles").mkdir()
    (home / "vehicles" / "sedan_two.toml").write_text("[body\n")
    game = play()
    game.tap("v")
    assert game.player.blueprint.name == "sedan" and "sedan_two.toml" in game.app.notices.texts[-1]
    game.tap("v")
    assert game.player.blueprint.name == "semi"


def test_spawned_vehicles_stand_clear_of_each_other_and_of_walls(play):
    def walled(world):
        level = open_field(world)
        add_block(level, (4, 0, 2), (3, 60, 4))
        return level

    game = play(build_level=walled)
    game.press("p")  # so that Bullet's search tree never hears of them
    game.tap(*"nnnnnn", "p")
    game.run(1)
    fleet = game.app.garage.drivable
    assert len(fleet) == 7 and min(gaps_between(fleet)) > 2.5
    assert all(v.body.node().linear_velocity.length() < 0.05 and v.body.get_z() < 1 for v in fleet)


@pytest.mark.parametrize(("spawned", "is_paused"), [("kart", False), ("truck", True)])
def test_nothing_is_spawned_on_the_roof_of_a_low_vehicle(play, home, spawned, is_paused):
    (home / "vehicles").mkdir()
    (home / "vehicles" / "kart.toml").write_text(
        "body.mass = 700\nengine = {}\n"
        "collision.tub = { center = [0, 0, 0.4], size = [2.6, 5, 0.3] }\n"
        "axles.front = { y = 1.1, track = 1.5, steer = 1 }\n"
        "axles.rear = { y = -1.1, track = 1.5, drive_share = 1, handbrake = true }\n"
    )
    game = play("kart")
    game.app.clock.is_paused = is_paused
    for name in ("kart", "kart", spawned, spawned):
        game.app.garage.spawn_beside_player(Blueprint.load(name))
        game.run(0.1)
    game.app.clock.is_paused = False
    game.run(0.5)
    wheels = [wheel for vehicle in game.app.garage.views for wheel in vehicle.wheels]
    assert {wheel.wheel_hit.body.name for wheel in wheels if wheel.wheel_hit} == {"block"}


@pytest.mark.parametrize("heavy", ["tank", "semi", "road_train"])
def test_a_heavy_vehicle_is_not_spawned_inside_a_light_one(play, heavy):
    game = play("sedan")
    game.app.garage.spawn_beside_player(Blueprint.load(heavy))
    for _ in game.frames(1):
        assert game.player.body.node().linear_velocity.length() < 0.1


def test_a_reset_leaves_a_tractor_under_its_unhitched_trailer(play):
    game = play("semi")
    game.tap("h")
    game.hold("w", seconds=0.5)
    place = game.player.body.get_pos()
    game.tap("r")
    assert (game.player.body.get_pos() - place).length() < 0.2


def test_taking_over_parks_the_last_vehicle(play):
    game = play()
    first = game.player
    game.tap("n")
    game.hold("w", seconds=0.5)
    game.tap("tab")
    game.hold("w", seconds=2)
    assert game.player is not first and game.player.speed > 2 and abs(first.speed) < 0.1


def test_a_trailer_is_brought_backed_up_to_hitched_and_left(play):
    game = play()
    game.tap("h", "h")
    (trailer,) = set(game.app.garage.views) - {game.player}
    assert game.player.trailer is None
    for _ in game.frames(20):
        game.press("s") if game.player.speed > -0.7 else game.release("s")
        if game.player.hitch_gap(trailer) < 1:
            break
    game.release("s")
    game.tap("h")
    game.hold("w", seconds=3)
    assert game.player.trailer is trailer and trailer.speed > 2
    game.tap("h")
    assert game.player.trailer is None


def test_pause_step_and_slow_motion_set_the_ticks_that_run(play):
    game = play()
    simulation = game.app.simulation
    game.tap("p")
    game.run(1)
    assert simulation.tick_count == 0
    game.tap(".", ".")
    assert simulation.tick_count == 2
    game.tap(",")
    game.press("p")
    game.run(1)
    assert simulation.tick_count == 2 + 25


def test_the_area_menu_moves_the_player(play):
    game = play()
    game.tap("j")
    game.choose("Corner")
    assert tuple(game.player.body.get_pos().xy) == pytest.approx((100, 100), abs=0.5)
    assert game.player.body.get_h() == pytest.approx(90, abs=0.1)


def test_unsaved_work_is_asked_about_before_a_switch_or_a_quit(play):
    class Editor(Part):
        def objection(self, vehicles):
            return "There are unsaved changes."

    game = play()
    game.app.add(Editor())
    game.tap("v")
    game.choose("Go back")
    assert game.player.blueprint.name == "sedan"
    game.choose("Quit")
    assert game.app.is_running
    game.choose("Discard and go on")
    assert not game.app.is_running


def test_the_autopilot_drives_on_the_circuit_until_a_key_takes_over(play):
    game = play(build_level=build_proving_ground, frame_rate=20)
    game.choose("Go to an area", "Circuit")
    game.tap("u")
    game.run(5)
    assert game.player.speed > 10
    game.hold("s", seconds=0.1)
    assert not game.app.driving.has_autopilot


def test_spawned_vehicles_leave_the_players_lane_clear(play):
    game = play()
    game.tap(*"nnnnnn")
    others = [vehicle for vehicle in game.app.garage.views if vehicle is not game.player]
    assert len(others) == 6
    assert all(abs(vehicle.body.get_x()) > 2 for vehicle in others)


def test_the_autopilot_jumps_to_the_circuit_and_switches_off_on_leaving_it(play):
    game = play(build_level=build_proving_ground)
    game.tap("u")
    game.run(2)
    assert game.app.driving.has_autopilot and game.player.speed > 2
    assert game.app.level.circuit.is_near(game.player.body.get_pos())
    game.choose("Go to an area", "Obstacles")
    game.run(0.5)
    assert not game.app.driving.has_autopilot and abs(game.player.speed) < 0.1


def test_full_screen_is_remembered_for_the_next_start(play):
    play().tap("f11")
    assert Settings().preferences.fullscreen


def test_the_limit_on_vehicles_counts_trailers(play, monkeypatch):
    monkeypatch.setattr(garage, "MOST_VEHICLES", 3)
    game = play("semi")
    game.tap("n")
    assert len(game.app.simulation.groups) == 2 and "3 vehicles" in game.app.notices.texts[-1]


def test_a_listener_may_remove_vehicles_when_the_player_has_fallen(play):
    game = play()
    game.tap("n")
    game.app.garage.on_change.add(game.app.garage.remove_others)
    game.player.body.set_z(-1000)
    game.run(0.2)
    assert list(game.app.garage.views) == [game.player] and game.player.body.get_z() > 0
