"""The workshop in the real app, worked with an injected mouse."""

import csv
import re

import numpy as np
import pytest
from imgui_bundle import imgui
from pytest import approx

from drivekit.hud.screen import BUTTON_DOWN, BUTTON_UP
from game.level.proving_ground import build_proving_ground
from game.level.proving_ground.obstacles import STEP_HEIGHTS
from game.workshop.export import Export
from game.workshop.telemetry import thinned
from physics import Blueprint
from physics.core import library
from physics.lab import Recorder, analyze_suspension
from tests.scenes import spawn
from tests.tire_files import edited


def run_of(blueprint):
    car = spawn(blueprint)
    car.controls.update(throttle=1, steer=0.2)
    car.simulation.tick(300)
    return tuple(car.group.state.position)


def test_a_slider_changes_the_car_and_the_saved_preset_drives_the_same(open_workshop):
    game, mouse = open_workshop()
    mouse.type("search", "target")
    mouse.drag("wheels.spring.target_position", -1000)
    mouse.type("search", "rate")
    before = np.array([wheel.spring.rate for wheel in game.player.wheels])
    mouse.drag("wheels.spring.rate", 60)
    gains = [wheel.spring.rate for wheel in game.player.wheels] / before
    assert gains[0] > 1.3 and gains == approx(gains[0], rel=1e-3)
    tuned = game.player.blueprint
    mouse.click("Save…")
    mouse.type("name", "stiff")
    assert "As saved" in mouse.text and game.player.blueprint.name == "stiff"
    assert run_of(Blueprint.load("stiff")) == run_of(tuned) != run_of(Blueprint.load("sedan"))


def test_a_whole_drag_is_one_undo(open_workshop):
    game, mouse = open_workshop()
    damper = game.player.wheels[0].damper
    before = damper.bump_rate
    mouse.drag("wheels.damper.bump_rate", -50)
    after = damper.bump_rate
    mouse.click("Undo")
    assert after < damper.bump_rate == before
    mouse.click("Redo")
    assert damper.bump_rate == after
    mouse.click("wheels.damper.bump_rate", button="mouse3")
    mouse.click("Back to the preset's value")
    assert damper.bump_rate == before and "As saved" in mouse.text


def test_a_typed_value_goes_to_the_chosen_wheel_or_is_refused_with_its_range(open_workshop):
    game, mouse = open_workshop()
    mouse.click("scope", "Rear left")
    mouse.type("search", "toe")
    mouse.type("axles.rear.left.toe", "1.2345")
    assert game.player.wheels[2].toe == 1.2345 != game.player.wheels[3].toe
    mouse.type("axles.rear.left.toe", "90")
    assert game.player.wheels[2].toe == 1.2345 and "from -20 to 20 °" in mouse.text


def test_looking_at_a_value_does_not_change_it(open_workshop):
    game, mouse = open_workshop()
    mouse.click("wheels.spring.rate", (640, 300), "scope", "Front axle")
    mouse.click("axles.front.wheels.spring.target_position", (640, 300))
    assert "As saved" in mouse.text
    mouse.click("scope", "All wheels")
    mouse.type("wheels.spring.rate", "31000")
    assert [wheel.spring.rate for wheel in game.player.wheels] == approx([31000] * 4)


def test_a_tuned_trailer_is_saved_and_its_tractor_then_names_it(open_workshop):
    game, mouse = open_workshop("semi")
    mouse.click("subject", "Semi trailer")
    mouse.type("wheels.spring.max_length", "0.3")
    mouse.click("Save…", "Save", "subject", "Semi", "Save…", "Save")
    assert Blueprint.load("my_semi").trailer.wheels[0].spring.max_length == 0.3
    assert game.player.trailer and not mouse.workshop.objection(game.player.train)


def test_saving_asks_before_it_replaces_a_file(open_workshop):
    _, mouse = open_workshop()
    path = library.user_folder() / "vehicles" / "my_sedan.toml"
    path.parent.mkdir()
    path.write_text("precious")
    mouse.click("Save…", "Save")
    assert "exists already" in mouse.text
    mouse.click("Cancel")
    assert path.read_text() == "precious"
    mouse.click("Save…", "Save", "Replace it")
    assert Blueprint.load(path).body.mass == Blueprint.load("sedan").body.mass


def test_leaving_with_unsaved_changes_asks_first(open_workshop):
    game, mouse = open_workshop()
    mouse.drag("wheels.spring.rate", 20)
    game.tap("f2")
    game.app.quit()
    assert game.app.is_running and "unsaved" in game.app.menu.pages[-1].text
    game.choose("Discard and go on")
    assert not game.app.is_running


def test_only_what_would_lose_a_tuning_asks_first(open_workshop):
    game, mouse = open_workshop()
    game.tap("n")
    mouse.drag("wheels.spring.rate", 20)
    tuned = game.player
    game.tap("tab", "v")
    assert game.player.blueprint.name == "semi" and not game.app.menu.is_open
    game.choose("Spawn and tow", "Remove the others")
    assert not tuned.is_removed
    game.choose("Discard and go on")
    assert tuned.is_removed


def test_closing_the_window_twice_asks_once_and_in_sight(open_workshop):
    game, mouse = open_workshop()
    mouse.drag("wheels.spring.rate", 20)
    game.tap("f1")
    game.app.quit()
    game.app.quit()
    assert len(game.app.menu.pages) == 1 and not game.app.shows_controls


def test_dragging_a_curve_of_all_wheels_keeps_the_ratio_between_the_axles(open_workshop):
    game, mouse = open_workshop("rally")
    softer = ((0, 0), (0.3, 0.1), (0.55, 0.27), (1, 1))
    key = ("axles", "rear", "wheels", "spring", "force_curve")
    mouse.workshop.tunings[game.player].edit({key: softer})
    mouse.click("Curves")
    mouse.drag(mouse.points[1], 0, -20)
    front, _, rear, rear_right = (wheel.spring.force_curve for wheel in game.player.wheels)
    gain = front[1][1] / 0.36
    assert gain > 1.2 and rear == rear_right
    scaled = [(0, 0), (0.3, 0.1 * gain), (0.55, 0.27 * gain), (1, 1)]
    assert np.array(rear) == approx(np.array(scaled), rel=1e-3)


def test_a_click_in_the_same_frame_as_the_move_to_a_tab_opens_it(open_workshop):
    game, mouse = open_workshop()
    imgui.get_io().add_mouse_pos_event(*mouse.places["Curves"])
    for event in (BUTTON_DOWN, BUTTON_UP):
        game.base.messenger.send(event, ["mouse1"])
    mouse.frames(4)
    assert mouse.points


def test_curve_points_are_dragged_added_and_removed(open_workshop):
    game, mouse = open_workshop()
    engine = game.player.engine
    mouse.click("Curves", "curve", "Engine torque")
    before = engine.torque_curve
    mouse.drag(mouse.points[2], 0, -25)
    assert engine.torque_curve[2][1] > before[2][1] + 10 and engine.torque_curve[3:] == before[3:]
    mouse.click(np.mean(mouse.points[1:3], axis=0).tolist(), times=2)
    assert len(engine.torque_curve) == len(before) + 1
    added = engine.torque_curve[2]
    mouse.click("Remove this point")
    assert added not in engine.torque_curve and len(engine.torque_curve) == len(before)
    mouse.click(mouse.points[0], button="mouse3")
    assert engine.torque_curve[0] == before[1]
    mouse.drag(mouse.points[0], 1000)
    assert engine.torque_curve[0][0] < engine.torque_curve[1][0]


def test_one_button_sets_the_wanted_ride(open_workshop):
    game, mouse = open_workshop()
    mouse.click("Suspension")
    mouse.type("frequency", "2.2")
    mouse.type("damping ratio", "0.6")
    mouse.click("Set springs and dampers")
    for corner in analyze_suspension(game.player):
        assert (corner.ride_frequency, corner.damping_ratio) == approx((2.2, 0.6), rel=1e-3)


def test_an_export_has_a_row_for_each_substep(open_workshop):
    game, mouse = open_workshop()
    mouse.click("Substeps")
    game.hold("w", seconds=1)
    mouse.export()
    (path,) = (library.user_folder() / "telemetry").iterdir()
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    times = np.array([float(row[0]) for row in rows])
    assert len(rows) > 400 and np.diff(times) == approx(1 / 400, abs=1e-5)
    assert any(title.startswith("front.left.load") for title in header)


def test_thinning_a_plot_keeps_each_spike():
    times, series = np.arange(4000) / 400, np.zeros((2, 4000))
    series[0, 1234], series[1, 77] = 9, -3
    few_times, few = thinned(times, series, 0.1)
    assert len(few_times) < 210 and few[0].max() == 9 and few[1].min() == -3


@pytest.mark.parametrize("name", ["motorcycle", "semi", "tank"])
def test_every_tab_and_setting_draws(open_workshop, name):
    game, mouse = open_workshop(name)
    game.press("w")
    mouse.type("search", "e")
    mouse.click("Curves", "Grip")
    for title in ("Camber", "Engine torque", "Tire grip, along", "Tire force, along"):
        mouse.click("curve", title)
    mouse.click("Suspension", "Compare")
    assert "needs the proving ground" in mouse.text and "As saved" in mouse.text


def test_a_tire_file_is_plotted_kept_and_reloaded(open_workshop, tmp_path):
    tire, path = edited(tmp_path, "my.tir"), tmp_path / "car.toml"
    path.write_text('extends = "sedan"\nwheels.friction.file = "my.tir"\n')
    game, mouse = open_workshop(path)
    mouse.click("Curves", "curve", "Tire aligning torque")
    assert "Front left: upright" in mouse.text
    mouse.drag("wheels.friction.pressure", -20)
    game.run(0.3)
    wheel = game.player.wheels[0]
    assert wheel.friction.pressure < 230e3 and tire.samefile(wheel.friction.file)
    edited(tmp_path, "my.tir", LMUY=0.5)
    game.run(1)
    assert game.player.wheels[0].peak_grip.lateral == pytest.approx(0.5, rel=0.05)


def test_names_from_files_stay_text(open_workshop, tmp_path):
    text = Blueprint.load("sedan").path.read_text("utf-8").replace("axles.rear", 'axles."a##%s.%n"')
    (tmp_path / "100%s##car.toml").write_text(text, "utf-8")
    game, mouse = open_workshop(tmp_path / "100%s##car.toml")
    assert "100%s##car" in mouse.text
    mouse.click("scope")
    mouse.click(next(label for label in mouse.places if label.endswith("%s.%n left")))
    mouse.drag("axles.a##%s.%n.left.spring.rate", 30)
    assert game.player.wheels[2].spring.rate > game.player.wheels[3].spring.rate


def test_a_preset_reloads_while_the_panels_are_shut(play, tmp_path):
    path = tmp_path / "car.toml"
    path.write_text('extends = "sedan"\n')
    game = play(path)
    path.write_text('extends = "sedan"\nbody.mass = 999\n')
    game.run(1)
    assert game.player.body.node().mass == approx(999)


def test_the_comparison_shows_a_ray_jumping_where_a_tire_climbs(open_workshop):
    game, mouse = open_workshop("sedan", build_proving_ground)
    mouse.click("Compare", "Start")
    game.run(6)
    mouse.frames(2)
    traces = [runner.trace() for runner in mouse.workshop.panels.comparer.comparison.runners]
    # A circle of radius r meets a step of height h from sqrt(2 r h - h²) before its edge.
    radius, height = game.player.wheels[0].wheel.radius, 0.05
    # The load rises there at once, and the hub follows as the tire lets it.
    jolt = 1.3 * game.player.wheels[0].static_load
    lifts = [
        trace.distance[np.argmax((trace.load > jolt) & (trace.distance > -1))] for trace in traces
    ]
    assert lifts == approx([-np.sqrt(2 * radius * height - height**2), 0], abs=0.06)
    mouse.click("Stop")
    assert list(game.app.garage.views) == [game.player] and game.app.driving.script is None
    mouse.click("lane", "Slots", "Start")
    game.run(5)
    ray = mouse.workshop.panels.comparer.comparison.runners[1].trace()
    assert ray.hub[:, 2].max() < radius + 0.02 and ray.load[100:].min() == 0  # it has dropped in
    game.hold("backspace", seconds=0.5)
    assert list(game.app.garage.views) == [game.player]


def test_holding_the_rewind_key_goes_back_smoothly_and_drives_on(play):
    game = play()
    game.hold("w", seconds=5)
    speed, drawn = game.player.speed, []
    game.press("backspace")
    for _ in game.frames(1):
        drawn.append(game.player.visual.get_y())
    game.release("backspace")
    strides = -np.diff(drawn)
    assert strides.min() > 0 and np.abs(np.diff(strides)).max() < 0.05 * strides.max()
    game.run(0.3)
    assert 2 < game.app.simulation.time < 3.2 and 0 < game.player.speed < speed
    game.hold("w", seconds=4)
    assert game.player.speed > speed


def test_a_drag_shifts_values_of_either_sign_and_keeps_one_wheels_own(open_workshop, tmp_path):
    lines = ['extends = "sedan"', "wheels.toe = 0.1", "axles.rear.right.toe = -0.5"]
    (tmp_path / "car.toml").write_text("\n".join(lines))
    game, mouse = open_workshop(tmp_path / "car.toml")
    mouse.type("search", "toe")
    mouse.drag("wheels.toe", 30)
    toes = [wheel.toe for wheel in game.player.wheels]
    assert toes[0] > 1 and np.subtract(toes, toes[0]) == approx([0, 0, 0, -0.6], abs=2e-3)
    mouse.click("wheels.toe", button="mouse3")
    mouse.click("Back to the preset's value")
    assert "As saved" in mouse.text


def test_speeds_are_in_the_speedometers_unit(open_workshop):
    game, mouse = open_workshop()
    game.app.settings.change("speed_unit", "mph")
    mouse.type("search", "sway speed")
    mouse.type("esc.sway_speed", "50")
    assert game.player.esc.sway_speed == approx(22.352)
    game.launch(22.352)
    mouse.frames(12)
    assert mouse.workshop.panels.telemetry.charts[0].latest == approx(50, rel=0.02)


@pytest.mark.parametrize("opener", ["scope", "reading"])
def test_escape_closes_an_open_list_and_only_then_opens_the_menu(open_workshop, opener):
    game, mouse = open_workshop()
    mouse.click(opener)
    mouse.frames(2)
    assert "Rear left" in mouse.places or "find" in mouse.places
    mouse.keys("escape")
    assert not ({"Rear left", "find"} & mouse.places.keys() or game.app.menu.is_open)
    mouse.keys("escape")
    assert game.app.menu.is_open


@pytest.mark.parametrize("size", [(420, 700), (640, 400)])
def test_a_small_window_shows_one_column_at_a_time_clear_of_the_car(open_workshop, size):
    game, mouse = open_workshop()
    game.lay_out_for(size)
    mouse.frames(3)
    assert "Undo" in mouse.places and "Plots" not in mouse.places
    mouse.click("Measure")
    assert "Plots" in mouse.places and "Undo" not in mouse.places
    mouse.move(game.app.stage.pixels_of([game.player.body.get_pos()], size)[0].tolist())
    assert not imgui.get_io().want_capture_mouse


def test_the_prompt_saves_a_train_and_replaces_no_other_preset(open_workshop):
    game, mouse = open_workshop("semi")
    taken = library.user_folder() / "vehicles" / "my_semi.toml"
    taken.parent.mkdir()
    taken.write_text("precious")
    mouse.click("subject", "Semi trailer")
    mouse.type("wheels.spring.max_length", "0.3")
    game.app.quit()
    game.choose("Save and go on")
    assert not game.app.is_running and taken.read_text() == "precious"
    assert Blueprint.load("my_semi_2").trailer.wheels[0].spring.max_length == 0.3


def test_a_save_that_fails_loses_nothing(open_workshop):
    game, mouse = open_workshop()
    (library.user_folder() / "vehicles").write_text("not a folder")
    mouse.drag("wheels.spring.rate", 20)
    game.app.quit()
    game.choose("Save and go on")
    assert game.app.is_running and "could not be written" in game.app.notices.texts[-1]


def test_an_export_in_steps_holds_the_rows_of_its_start(tmp_path, monkeypatch):
    monkeypatch.setattr("game.workshop.export.FRAME_SHARE", 0)
    car = spawn("sedan")
    car.controls.throttle = 1
    recorder = Recorder(car, ["speed", "*.load"], capacity=120)
    car.simulation.tick(200)
    text, export = recorder.to_csv(), Export(recorder, tmp_path / "run.csv")
    while not export.advance():
        car.simulation.tick(50)
    assert export.path.read_text() == text != recorder.to_csv()


def test_the_comparison_says_why_a_step_stops_a_tire_and_not_a_ray(open_workshop):
    game, mouse = open_workshop("sedan", build_proving_ground)
    mouse.click("Compare", "Start")
    comparison = mouse.workshop.panels.comparer.comparison
    (twin,) = game.app.garage.others
    eye = game.app.stage.camera.get_pos()
    assert (twin.body.get_pos() - eye).length() > (game.player.body.get_pos() - eye).length()
    assert game.app.garage.views[twin].color != game.player.blueprint.look.color
    game.frame_time = 0.1
    assert any(not comparison.is_running for _ in game.frames(60))
    mouse.frames(2)
    height = re.search(r"3D wheels\. Stuck.* (\d+) cm high", mouse.text)[1]
    assert int(height) / 100 == approx(STEP_HEIGHTS[-1], abs=0.02)
    assert "A ray has no front" in mouse.text
