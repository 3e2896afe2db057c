"""Each score is earned with keys in the real app, and by nothing but the player's own driving."""

import math

import numpy as np
import pytest

from drivekit.level.circuit import Circuit
from drivekit.level.level import Area
from drivekit.level.trail import Trail
from game.app.hud import Hud
from game.level.proving_ground import earthworks, handling
from game.scores import kinds
from game.workshop.workshop import Workshop
from physics import Blueprint
from tests.game.key_driver import KeyDriver, only
from tests.playing import add_block, open_field

HUNDRED, GRAVITY = 100 / 3.6, 9.81


@pytest.fixture
def drive(play):
    return lambda level, vehicle="coupe", rate=20: KeyDriver(play(vehicle, level, rate))


def log(driver):
    """The time, the position and the speed over the ground at each tick from now on."""
    rows, game = [], driver.game

    def note():
        body = game.player.body
        rows.append(
            (game.app.simulation.time, *body.get_pos(), body.node().linear_velocity.xy.length())
        )

    game.app.simulation.after_tick.add(note)
    return lambda: np.transpose(rows)


def test_one_run_of_the_strip_scores_the_sprint_the_quarter_mile_and_the_stop(drive, play):
    driver = drive(only(handling.build_drag_strip), rate=10)
    game, logged = driver.game, log(driver)
    game.run(2.8)
    lamps = game.app.level.courses[0].lamps
    assert [not row.is_stashed() for row in lamps] == [False, False, False, True]

    def ahead():
        driver.toward(4.5, game.player.body.get_y() + 40, 99, gain=1)

    quarter = driver.until_result(kinds.QUARTER_MILE, ahead, 20)
    stop = driver.until_result(kinds.BRAKING, lambda: driver.keys("s"), 10)
    time, _, y, _, speed = logged()
    start, top = np.argmax(speed > 0.1), speed.argmax()
    sprint = driver.results[0]
    assert sprint.value == pytest.approx(time[np.argmax(speed > HUNDRED)] - time[start], abs=0.02)
    assert sprint.remark.startswith("Reaction 0.")
    assert quarter.value == pytest.approx(
        np.interp(y[0] + 402.336, y, time) - time[start], abs=0.02
    )
    assert stop.value == pytest.approx(y[-1] - y[top:][np.argmax(speed[top:] < HUNDRED)], abs=0.3)
    assert 0.8 < HUNDRED**2 / (2 * stop.value * GRAVITY) < 1.4

    again = drive(only(handling.build_drag_strip))
    assert again.scorer.best(kinds.QUARTER_MILE) == quarter.value
    again.game.tap("v")
    assert again.scorer.best(kinds.QUARTER_MILE) is None


def reset(game):
    game.tap("r")


def teleport(game):
    game.player.body.set_y(game.player.body.get_y() + 3)


def rewind(game):
    game.hold("backspace", seconds=0.1)


def script(game):
    game.app.driving.script = game.app.driving.player.drive
    game.run(0.1)
    game.app.driving.script = None


def tune(game):
    game.part(Workshop).tunings[game.player].edit({("body", "mass"): 1200})


@pytest.mark.parametrize("interrupt", [None, reset, teleport, rewind, script, tune])
def test_an_interrupted_stop_scores_nothing(drive, interrupt):
    driver = drive(only(handling.build_drag_strip), rate=10)
    game = driver.game
    game.player.reset((4.5, 150, 0), 0, 30)
    game.press("s")
    game.run(1.4)
    if interrupt:
        interrupt(game)
    game.run(2.6)
    assert game.player.speed < 0.1
    assert (driver.scorer.best(kinds.BRAKING) is None) == bool(interrupt)


def test_a_tune_and_another_file_of_the_same_name_leave_a_presets_bests_alone(drive, tmp_path):
    def stop(driver):
        driver.game.player.reset((4.5, 150, 0), 0, 29)
        driver.until_result(kinds.BRAKING, lambda: driver.keys("s"), 5)
        driver.keys()

    driver = drive(only(handling.build_drag_strip), rate=10)
    tune(driver.game)
    stop(driver)
    driver.game.part(Workshop).tunings[driver.game.player].revert()
    assert driver.scorer.vehicle_name == "coupe" and driver.scorer.best(kinds.BRAKING) is None
    (tmp_path / "coupe.toml").write_text('extends = "kart"\n')
    driver.game.app.garage.switch(Blueprint.load(tmp_path / "coupe.toml"))
    stop(driver)
    assert driver.scorer.bests.vehicles == ["coupe (file)", "coupe (tuned)"]


def test_a_wall_does_not_shorten_a_stop(drive):
    driver = drive(only(handling.build_drag_strip), rate=10)
    add_block(driver.game.app.level, (4.5, 185, 1), (6, 2, 2))
    driver.game.player.reset((4.5, 150, 0), 0, 30)
    result = driver.until_result(kinds.BRAKING, lambda: driver.keys("s"), 5)
    assert (result.value, result.remark) == (None, "Hit something")


def test_a_jump_is_as_long_as_its_flight(drive):
    driver = drive(only(earthworks.build_jumps), "rally")
    game, flight = driver.game, []
    game.player.reset((0, 70, 0), 0, 20)

    def note():
        if not any(wheel.is_grounded for wheel in game.player.wheels):
            flight.append(game.player.body.node().linear_velocity.y)

    game.app.simulation.after_tick.add(note)
    result = driver.until_result(kinds.JUMP, lambda: driver.keys(driver.pedal(20)), 6)
    throw = 20**2 * math.sin(math.radians(2 * 14)) / GRAVITY
    assert 0.75 * throw < result.value < 1.4 * throw
    assert result.value == pytest.approx(sum(flight) / 100, rel=0.2)


def test_a_drop_from_the_sky_is_no_jump(drive):
    driver = drive(only(earthworks.build_jumps), rate=10)
    driver.game.player.reset((0, 20, 0), 0, 20)
    driver.game.run(0.3)
    driver.game.player.body.set_z(4)
    driver.game.run(2.2)
    assert not driver.results


def test_a_circle_of_the_skidpad_scores_its_speed_squared_over_its_radius(drive):
    driver = drive(only(handling.build_skidpad))
    game = driver.game
    game.player.reset((15, 0, 0), 0, 10)
    logged = log(driver)

    def circle():
        angle = math.atan2(game.player.body.get_y(), game.player.body.get_x()) + 0.5
        driver.toward(15 * math.cos(angle), 15 * math.sin(angle), 10)

    result = driver.until_result(kinds.SKIDPAD, circle, 13)
    _, x, y, _, speed = logged()
    assert result.value == pytest.approx(np.mean(speed**2 / np.hypot(x, y)) / GRAVITY, rel=0.03)


def test_crossing_the_skidpad_in_a_straight_line_shows_no_cornering(drive):
    driver = drive(only(handling.build_skidpad), rate=10)
    driver.game.player.reset((12, -30, 0), 0, 30)
    assert not any(judge.live for _ in driver.game.frames(2) for judge in driver.scorer.present)


@pytest.mark.parametrize(("flick", "is_scored"), [(0.5, True), (2.5, False)])
def test_a_slide_that_is_caught_scores_and_a_spin_does_not(drive, flick, is_scored):
    driver = drive(only(handling.build_skidpad), "rally")
    game, slid = driver.game, []
    game.player.esc.enabled = False
    game.player.reset((20, -35, 0), 0, 20)
    game.app.simulation.after_tick.add(lambda: slid.append(abs(game.body_slip)))
    logged = log(driver)
    game.hold("a", seconds=0.3)
    game.hold("a", "space", seconds=flick)
    if is_scored:
        driver.until_result(
            kinds.DRIFT, lambda: driver.keys(driver.steering(game.body_slip / 25)), 5
        )
    (result,) = (result for result in driver.results if result.score is kinds.DRIFT)
    slip, speed = np.array(slid), logged()[4]
    points = (slip.clip(max=60) * speed / 100)[(slip > 15) & (speed > 6)].sum()
    assert result.value == (pytest.approx(points, rel=0.05) if is_scored else None)


@pytest.mark.parametrize(
    ("swing", "side", "remark"),
    [(0, 4, "Missed a cone"), (2.6, None, "1 cone, +2 s")],
)
def test_the_slalom_is_timed_and_cones_count(drive, swing, side, remark):
    driver = drive(only(handling.build_slalom))
    game, logged = driver.game, log(driver)
    game.player.reset((0, 12, 0), 0, 11)

    def weave():
        y = game.player.body.get_y() + 7
        is_clipped = side is None and y < 50
        x = -(0.5 if is_clipped else swing) * math.cos(math.pi * (y - 41) / 18)
        driver.toward(x + (side or 0), y, 11, gain=1.6)

    result = driver.until_result(kinds.SLALOM, weave, 25)
    time, _, y, _, _ = logged()
    driven = np.interp(222, y, time) - np.interp(20, y, time)
    assert result.remark == remark
    assert result.value == (None if side else pytest.approx(driven + 2 * (side is None), abs=0.02))


def test_a_trailer_that_is_towed_over_the_line_and_backed_into_a_bay_is_timed(drive):
    driver = drive(only(handling.build_trailer_bay), "offroader", rate=10)
    game, tractor = driver.game, driver.game.player
    game.tap("h")
    (trailer,) = game.app.garage.others
    tractor.attach_trailer(trailer)
    tractor.reset((-17, -3, 0), 0, 5)
    logged = log(driver)
    for x, y in ((-17, 27), (-12, 33), (-6, 33), (0, 28), (0, 22), (0, 16)):
        driver.until(
            lambda x=x, y=y: (tractor.body.get_pos().xy - (x, y)).length() < 3.5,
            lambda x=x, y=y: driver.toward(x, y, 6, gain=3),
            10,
        )

    def back():
        place = trailer.body.get_pos()
        askew = math.remainder(trailer.heading - 180, 360)
        fold = math.remainder(tractor.heading - trailer.heading, 360)
        wanted = np.clip(1.2 * (askew - np.clip(7 * place.x, -20, 20)), -20, 20)
        is_there = place.y > 49
        pedal = (
            "w"
            if is_there and tractor.speed < -0.2
            else "s" * (tractor.speed > -2.5 and not is_there)
        )
        driver.keys(pedal, "space" * is_there, driver.steering((wanted - fold) / 12))

    result = driver.until_result(kinds.PARKING, back, 40)
    time, _, y, _, speed = logged()
    assert result.remark == "Clean" and abs(trailer.body.get_x()) < 1.5
    assert result.value == pytest.approx(time[speed > 0.1][-1] - time[np.argmax(y > 2)], abs=0.05)


def field_with_a_circuit(world):
    level, angles = open_field(world), np.linspace(0, math.tau, 60, endpoint=False)
    level.circuit = Circuit(
        np.column_stack([20 * np.cos(angles), 20 * np.sin(angles), 0 * angles]), 8
    )
    level.areas.insert(0, Area("Circuit", (20, -4, 0)))
    return level


def circling(driver, speed):
    x, y, _ = driver.game.player.body.get_pos()
    angle = math.atan2(y, x) + 0.4
    driver.toward(20 * math.cos(angle), 20 * math.sin(angle), speed)


def test_the_players_lap_is_kept_and_the_autopilots_is_not(drive):
    driver = drive(field_with_a_circuit, rate=10)
    game = driver.game
    game.tap("u")
    laps = game.part(Hud).laps
    driver.until(lambda: laps.laps, driver.keys, 20)
    assert not driver.results and game.part(Hud).lap_board.record() is None
    game.player.reset((20, -4, 0), 0, 12)
    result = driver.until_result(kinds.LAP, lambda: circling(driver, 12), 15)
    assert result.value == pytest.approx(math.tau * 20 / 12, rel=0.1)
    assert game.part(Hud).lap_board.record() == result.value


def field_with_a_hairpin(world):
    """Up one leg, round a bend, and down another that is 24 m from it."""
    level, bend = open_field(world), np.linspace(0, math.pi, 38)
    up = np.column_stack([np.zeros(20), np.arange(5, 25)])
    turn = np.column_stack([12 - 12 * np.cos(bend), 25 + 12 * np.sin(bend)])
    line = np.vstack([up, turn, np.add(up[::-1], (24, 0))])
    level.trail = Trail(np.column_stack([line, np.zeros(len(line))]), 10)
    return level


@pytest.mark.parametrize("is_cut", [False, True])
def test_the_trail_is_timed_unless_it_is_cut(drive, is_cut):
    driver = drive(field_with_a_hairpin, "offroader", rate=10)
    game, trail, logged = driver.game, driver.game.app.level.trail, log(driver)
    game.player.reset(speed=7)
    route = [(0, 8), (12, 17), (24, 11)] if is_cut else trail.center_line[::6, :2].tolist()
    for x, y in [*route, (24, -3)]:
        driver.until(
            lambda x=x, y=y: (game.player.body.get_pos().xy - (x, y)).length() < 5,
            lambda x=x, y=y: driver.toward(x, y, 7),
            8,
        )
    time, _, y, _, _ = logged()
    driven = np.ptp(time[y > 5])
    assert [r.value for r in driver.results] == (
        [] if is_cut else [pytest.approx(driven, abs=0.03)]
    )


def test_the_page_of_bests_shows_them_and_goes_to_their_places(drive):
    driver = drive(only(handling.build_slalom))
    driver.scorer.bests.enter("coupe", kinds.SLALOM, 12.5)
    driver.scorer.bests.enter("tank", kinds.SLALOM, 30.25)
    game = driver.game
    game.player.reset((50, 0, 0))
    game.choose("Bests")
    row = game.app.menu.pages[-1].items[1]
    assert row.value() == "12.50 s"
    game.tap("arrow_right")
    assert row.value() == "30.25 s"
    game.choose("Slalom")
    assert game.player.body.get_pos().xy.length() < 1
