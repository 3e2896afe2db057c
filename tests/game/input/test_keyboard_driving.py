"""Driving the real app with keys."""

import pytest

from drivekit.hud.instruments import road_speed
from drivekit.level.level import Area, Level
from physics.core.library import BUILT_IN
from physics.core.units import GRAVITY
from tests.playing import add_block, open_field

VEHICLES = sorted(path.stem for path in (BUILT_IN / "vehicles").glob("*.toml"))


def cornering(game):
    """In g, positive to the right."""
    node = game.player.body.node()
    return -node.angular_velocity.z * node.linear_velocity.length() / GRAVITY


@pytest.mark.parametrize("key", ["w", "arrow_up"])
def test_the_throttle_key_moves_the_car_and_turns_its_drawn_wheels(play, key):
    game = play()
    drawn = game.player.wheels[0].visual.rotating
    before = drawn.get_quat()
    game.hold(key, seconds=2)
    assert game.player.body.get_y() > 3
    assert not drawn.get_quat().is_same_direction(before)


def test_keys_ramp_the_pedals_and_the_steering(play):
    game = play(frame_rate=100)
    game.press("w", "d")
    controls = game.player.controls
    trace = [(controls.throttle, controls.steer) for _ in game.frames(0.4)]
    assert all(0 < first < 0.1 for first in trace[0])
    assert trace[-1] == (1, 1)


def test_holding_the_brake_stops_and_then_backs_up(play):
    game = play()
    game.launch(8)
    game.press("s")
    speeds = [(game.player.speed, game.player.controls.reverse) for _ in game.frames(4)]
    assert not any(is_reversing for speed, is_reversing in speeds if speed > 0.5)
    assert game.player.speed < -2
    game.release("s")
    game.hold("w", seconds=4)
    assert game.player.speed > 2


def test_a_sedan_at_30_m_s_with_a_steering_key_held_corners_near_its_limit(play):
    game = play()
    game.launch(30)
    game.press("d")
    trace = [(cornering(game), game.body_slip) for _ in game.frames(4)]
    assert max(abs(slip) for _, slip in trace) < 10
    peak_grip = game.player.wheels[0].friction.lateral.d
    assert min(g for g, _ in trace[len(trace) // 2 :]) > 0.8 * peak_grip


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_every_vehicle_stays_upright_and_in_line_through_a_keyboard_slalom(play, vehicle):
    game = play(vehicle, frame_rate=20)
    game.launch(16)
    for key, side in (("d", 1), ("a", -1), ("d", 1)):
        game.press(key)
        assert max(abs(game.body_slip) for _ in game.frames(2)) < 15
        assert side * cornering(game) > 0.1
        game.release(key)
    game.run(2)
    assert all(part.body.get_quat().get_up().z > 0.97 for part in game.player.train)


def test_countersteer_reaches_past_the_angle_of_a_slide(play):
    game = play("coupe", frame_rate=100)
    game.press("d")
    game.run(0.5)
    for _ in game.frames(0.05):  # going 25 m/s, 25° to the right of the nose
        game.player.body.set_h(25)
        game.player.body.node().linear_velocity = (0, 25, 0)
        game.player.body.node().angular_velocity = (0, 0, 0)
    assert game.player.wheels[0].steer_angle > 22


def test_the_same_keys_give_the_same_state_at_any_frame_rate(play):
    def state_after_a_drive(frame_rate):
        game = play(frame_rate=frame_rate)
        game.hold("w", seconds=2)
        game.hold("w", "a", seconds=1)
        game.hold("space", seconds=0.5)
        return game.app.simulation.tick_count, tuple(map(tuple, game.player.body.get_mat()))

    assert state_after_a_drive(30) == state_after_a_drive(60) == state_after_a_drive(144)


def test_losing_the_focus_releases_the_keys(play):
    game = play()
    game.press("w", "a")
    game.run(0.5)
    game.app.inputs.set_focus(False)
    game.run(0.5)
    assert (game.player.controls.throttle, game.player.controls.steer) == (0, 0)


def test_a_refused_press_does_not_lose_the_next(play, home):
    (home / "vehicles").mkdir()
    (home / "vehicles" / "sedan_two.toml").write_text("[body\n")
    game = play()
    game.hold("v", "p", seconds=0)
    assert "sedan_two.toml" in game.app.notices.texts[0] and game.app.clock.is_paused


def test_a_shift_key_takes_the_gearbox_to_manual_and_down_to_reverse(play):
    game = play()
    game.tap("q", "q")
    game.hold("w", seconds=1.5)
    assert game.player.speed < -1
    game.tap("m")
    game.hold("w", seconds=3)
    assert game.player.speed > 1


def test_keys_switch_the_assists_and_say_what_a_vehicle_lacks(play):
    game = play()
    game.tap("b", "t", "l")
    aids = game.player.wheels[3].stability_control
    assert (aids.abs_enabled, aids.tcs_enabled) == (False, False)
    assert not game.player.controls.lock_differentials
    assert "no lockers" in game.app.notices.texts[-1]
    game = play("offroader")
    game.tap("l", "k")
    assert game.player.controls.lock_differentials and game.player.controls.low_range


def test_a_key_turns_the_turret(play):
    game = play("tank")
    game.hold("x", seconds=1)
    turret = game.player.turret
    assert turret.angle == pytest.approx(turret.rate, rel=0.02)


@pytest.mark.parametrize("vehicle", ["sedan", "truck", "tank", "motorcycle"])
def test_a_key_backs_up_gently(play, vehicle):
    game = play(vehicle)
    game.press("s")
    speeds = [-game.player.speed for _ in game.frames(8)]
    assert max(speeds[:75]) < 2  # after 1.5 s it can still stop at a trailer
    assert 1.5 < speeds[-1] <= max(speeds) < 6.2


def test_the_sedan_pulls_away_with_no_burnout_unless_traction_control_is_off(play):
    def most_slip(*keys):
        game = play()
        game.tap(*keys)
        game.press("w")
        return max(game.player.wheels[0].sliding_speed for _ in game.frames(2))

    assert most_slip() < 1.5 < most_slip("t")


def hill(world):
    level = Level(world, areas=[Area("Hill", (0, 0, 2))])
    add_block(level, (0, 0, -1), (200, 200, 2), pitch=20)
    return level


@pytest.mark.parametrize("vehicle", ["sedan", "motorcycle"])
def test_a_reset_on_a_slope_is_held_until_the_first_input(play, vehicle):
    game = play(vehicle, hill)
    game.hold("w", seconds=0.5)
    game.tap("r")
    start = game.player.body.get_pos()
    game.run(2)
    assert (game.player.body.get_pos() - start).length() < 0.15
    game.hold("w", seconds=0.1)
    game.run(1.5)
    assert game.player.speed < -1


@pytest.mark.parametrize("level", [open_field, hill])
def test_a_key_backs_a_trailer_at_a_walk_even_downhill(play, level):
    game = play("semi", level, frame_rate=20)
    game.press("s")
    speeds = [-game.player.speed for _ in game.frames(6)]
    assert 1.2 < speeds[-1] < (1.7 if level is open_field else 2.5)


def test_the_speedometer_counts_a_sideways_slide(play):
    game = play()
    game.player.body.node().linear_velocity = (4, 3, 0)
    assert road_speed(game.player) == pytest.approx(5, rel=1e-3)
