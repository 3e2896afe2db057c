"""Playing the real app with a virtual racing wheel, pedals and shifter."""

import random

import pytest

from drivekit.input.gamepads import sdl2
from game.app.part import Part
from game.settings import Settings
from physics import InputError
from tests.playing import Game
from tests.rendering import clear_scene
from tests.virtual_wheel import RecordedMotor, VirtualDevice

STEER = {"device": "Wheel", "control": "axis 0", "rest": 0, "full": 1}
THROTTLE = {"device": "Wheel", "control": "axis 1", "rest": 1, "full": -1}


@pytest.fixture
def plug():
    devices = []
    yield lambda *given, **more: devices.append(VirtualDevice(*given, **more)) or devices[-1]
    for device in devices:
        device.close()


@pytest.fixture
def motor(monkeypatch):
    return RecordedMotor(monkeypatch)


def work(game, device, axis, full):
    rest = device.rests[axis]
    for fraction in (0.3, 0.7, 1, 1, 0.5, 0):
        device.axis(axis, rest + fraction * (full - rest))
        game.run(0)


def click(game, device, button):
    for is_down in (True, False):
        device.button(button, is_down)
        game.run(0)


def start_calibrating(game):
    game.choose("Settings", "Racing wheel", "Calibrate", "Start")
    game.run(0)


def with_wheel(game):
    game.app.inputs.wheel.travels = {"steer": STEER, "throttle": THROTTLE}
    game.run(0)
    return game


def test_calibration_finds_separate_inverted_devices_and_saves_them(play, plug):
    wheel, pedals, shifter = plug("Wheel", [0], 4), plug("USB", [1, -1, 1]), plug("USB", [], 8)
    game = play()
    start_calibrating(game)
    work(game, wheel, 0, -1)
    wheel.axis(0, 0.6)  # a wheel that is left turned is not taken for a pedal
    for axis, full in ((2, -1), (1, 0.5), (0, -1)):
        work(game, pedals, axis, full)
    game.choose("Skip")
    for device, button in ((wheel, 3), (wheel, 2), *((shifter, gate) for gate in range(6))):
        click(game, device, button)
    game.choose("Skip")
    click(game, shifter, 7)
    assert game.app.menu.pages[-1].title == "Test"
    assert Settings().wheel == game.app.inputs.wheel.travels and len(Settings().wheel) == 13

    game.tap("escape", "escape", "escape", "escape")
    controls, gearbox = game.player.controls, game.player.gearbox
    wheel.axis(0, -0.2)
    for axis, value in enumerate((-1, -0.25, 0)):
        pedals.axis(axis, value)
    game.run(0.1)
    assert controls.steer > 0 and controls.clutch == 1
    assert (controls.throttle, controls.brake) == pytest.approx((0.5, 0.5), abs=0.03)
    click(game, wheel, 3)
    assert not gearbox.automatic and gearbox.gear == 2
    for button, gear in ((3, 4), (7, -1)):
        shifter.button(button, True)
        game.run(0.1)
        assert gearbox.gear == gear
        shifter.button(button, False)
        game.run(0.1)
        assert gearbox.gear == 0


def test_combined_pedals_work_on_a_wheel_that_sdl_also_offers_as_a_gamepad(play, plug):
    wheel = plug("Wheel", [0, 0, 0, 0, -1, -1], 15, kind=sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER)
    game = play()
    start_calibrating(game)
    for axis, full in ((0, 1), (1, -1), (1, 1)):
        work(game, wheel, axis, full)
    game.choose("Finish")
    game.tap("escape", "escape", "escape", "escape")
    wheel.axis(0, 0.5)
    for value, pedals in ((-1, (1, 0)), (1, (0, 1))):
        wheel.axis(1, value)
        game.run(0.05)
        assert (game.player.controls.throttle, game.player.controls.brake) == pedals
    assert game.player.controls.steer == pytest.approx(225 / 15 / 35, abs=1e-3)


def test_leaving_a_calibration_keeps_the_one_before(play, plug):
    wheel, game = plug("Wheel", [0, 1]), with_wheel(play())
    start_calibrating(game)
    work(game, wheel, 1, -1)
    game.tap("escape")
    assert game.app.inputs.wheel.travels["steer"].control == "axis 0"
    assert game.app.inputs.wheel.calibration is None


@pytest.mark.parametrize("preset", ["sedan", "truck", "kart"])
def test_the_wheel_turns_as_the_vehicles_own_does_at_any_speed(play, plug, preset):
    wheel, game = plug("Wheel", [0, 1]), with_wheel(play(preset))
    steering, controls = game.player.steering, game.player.controls
    game.launch(25)
    wheel.axis(0, -90 / 450)
    game.run(0.05)
    assert controls.steer * steering.max_angle * steering.ratio == pytest.approx(-90, abs=0.1)
    wheel.axis(0, 1)
    game.run(0.05)
    assert controls.steer == 1


def test_a_pedal_that_has_not_reported_or_is_unplugged_gives_nothing(play, plug):
    wheel, game = plug("Wheel", [0, 0]), with_wheel(play())
    throttles = []
    for change in (0, 1, -1, wheel.unplug, wheel.plug_in, 1, -1):
        change() if callable(change) else wheel.axis(1, change)
        game.run(0.05)
        throttles.append(game.player.controls.throttle)
    assert throttles == [0, 0, 1, 0, 0, 0, 1]


def cornering(game, wheel, degrees=30):
    game.launch(18)
    wheel.axis(0, degrees / 450)
    game.run(1.5)
    return game


@pytest.mark.parametrize(("preset", "degrees"), [("sedan", 60), ("truck", 130), ("kart", 12)])
def test_the_force_centers_every_vehicles_wheel_alike(play, plug, motor, preset, degrees):
    cornering(with_wheel(game := play(preset)), plug("Wheel", [0, 1]), degrees)
    assert -0.45 < motor.force < -0.15
    assert not game.app.driving.player.force_feedback.is_clipping


def test_the_force_fades_in_again_after_a_games_own_reset_and_a_slow_frame(play, plug, motor):
    cornering(with_wheel(game := play()), plug("Wheel", [0, 1]), 60)
    before, feedback = motor.force, game.app.driving.player.force_feedback
    game.player.reset(speed=15)
    for _ in range(2):
        game.player.simulation.tick(50)
        feedback.update(game.player, 1.0)
    assert before < -0.15 and abs(motor.force) <= 0.1 * feedback._wheel.settings.force_limit


def test_the_force_goes_light_as_the_front_tires_let_go(play, plug, motor):
    wheel, game = plug("Wheel", [0, 1]), with_wheel(play())
    game.player.esc.enabled = False
    cornering(game, wheel, 60)
    gripping = motor.force
    wheel.axis(0, 300 / 450)
    game.run(0.5)
    assert abs(motor.force) < 0.5 * abs(gripping)


def test_the_force_is_capped_and_says_so_and_can_be_inverted(play, plug, motor):
    wheel, game = plug("Wheel", [0, 1]), with_wheel(play())
    game.app.settings.preferences.update(force_strength=1, force_limit=0.2, invert_force=True)
    cornering(game, wheel)
    assert motor.force == pytest.approx(0.2, abs=1e-4)
    assert game.app.driving.player.force_feedback.is_clipping


def test_the_wheel_meets_an_end_stop_at_the_vehicles_lock(play, plug, motor):
    wheel, game = plug("Wheel", [0, 1]), with_wheel(play("kart"))
    wheel.axis(0, -0.5)
    game.run(1.5)
    assert motor.force == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("event", ["p", "escape", "f1", "r", "v", "backspace", "focus"])
def test_the_force_drops_within_a_frame_and_returns_gently(play, plug, motor, event):
    game = cornering(with_wheel(play()), plug("Wheel", [0, 1]))
    assert motor.force < -0.1
    game.app.inputs.set_focus(False) if event == "focus" else game.press(event)
    game.run(0)
    assert motor.force == motor.damping == 0
    game.release(event)
    game.app.inputs.set_focus(True)
    game.app.menu.close()
    game.app.clock.is_paused = game.app.shows_controls = False
    game.run(0.1)
    assert abs(motor.force) < 0.06


def test_the_motor_is_stopped_and_closed_on_exit(play, plug, motor):
    game = cornering(with_wheel(Game()), plug("Wheel", [0, 1]))
    force = motor.force
    game.close()
    assert force < -0.1 and motor.force == 0 and not motor.is_open


def test_the_motor_is_let_go_even_if_another_part_fails_to_end(play, plug, motor):
    class Broken(Part):
        def destroy(self):
            seen.append(motor.force)
            raise RuntimeError("broken")

    game, seen = cornering(with_wheel(Game()), plug("Wheel", [0, 1])), []
    game.app.add(Broken())
    with pytest.raises(RuntimeError, match="broken"):
        game.app.destroy()
    game.screen.destroy()
    clear_scene()
    assert seen == [0] and not motor.is_open


def test_a_damaged_calibration_in_the_settings_is_refused_with_its_line(tmp_path):
    path, chance = tmp_path / "settings.toml", random.Random(1)
    good = {"device": '"W"', "control": '"axis 0"', "rest": "0", "full": "1"}
    for _ in range(60):
        key = chance.choice(list(good))
        bad = chance.choice(["nan", "true", "[1]", "{}", "7", *['"axes"'] * (key != "device")])
        entry = ", ".join(f"{name} = {value}" for name, value in (good | {key: bad}).items())
        path.write_text(f"format = 1\n[wheel]\nsteer = {{ {entry} }}\n")
        with pytest.raises(InputError, match=f"line 3: steer.{key}"):
            Settings(path)
