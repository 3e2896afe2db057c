"""The workshop in the real app, worked with no mouse."""

from functools import partial

import pytest
from pytest import approx

from physics import Blueprint

MOST_STEPS = 80


def walk(mouse, step, target):
    """Steps until the cursor is on the target, and returns the controls that it passed."""
    passed = []
    while mouse.under_cursor != target:
        assert len(passed) < MOST_STEPS, passed
        passed.append(mouse.under_cursor)
        step()
    return passed


@pytest.fixture
def by_keys(open_workshop):
    game, mouse = open_workshop()
    mouse.keys("f3")
    return game, mouse, partial(walk, mouse, lambda: mouse.keys("arrow_down"))


def test_keys_slide_type_and_reset_a_setting(by_keys):
    game, mouse, down_to = by_keys
    damper = game.player.wheels[0].damper
    before = damper.bump_rate
    down_to("wheels.damper.bump_rate")
    assert "wheels.damper.bump_rate" in mouse.text  # in its tooltip
    mouse.keys("space", "arrow_right", "arrow_right", "arrow_right", "space")
    assert before < damper.bump_rate < 1.1 * before
    mouse.keys("enter")
    mouse.write("2500")
    mouse.keys("enter")
    assert damper.bump_rate == 2500
    mouse.keys("x")
    assert damper.bump_rate == before and "As saved" in mouse.text
    for _ in range(3):  # the three steps of the slide are one edit
        mouse.workshop.tunings[game.player].undo()
    assert not mouse.workshop.tunings[game.player].can_undo


def test_the_cursor_takes_the_arrows_and_leaves_wasd_until_escape(by_keys):
    game, mouse, _ = by_keys
    game.hold("arrow_up", "space", "d", seconds=0.5)
    controls = game.player.controls
    assert (controls.throttle, controls.handbrake, controls.steer) == (0, 0, 1)
    mouse.keys("escape")
    game.hold("arrow_up", seconds=0.5)
    assert controls.throttle == 1 and mouse.workshop.is_open and not game.app.menu.is_open


def test_keys_do_not_work_the_panels_while_the_cursor_is_off(by_keys):
    _, mouse, down_to = by_keys
    down_to("wheels.spring.rate")
    mouse.keys("f3", "space", "arrow_right", "x", "enter", "enter")  # into a replay and out
    assert "As saved" in mouse.text and not mouse.game.screen.is_typing


def test_escape_leaves_a_list_before_it_leaves_the_panels(by_keys):
    _, mouse, down_to = by_keys
    down_to("scope")
    mouse.keys("enter", "escape")
    assert mouse.workshop.cursor.is_on and "Rear left" not in mouse.places


def test_the_cursor_reaches_each_row_below_the_window_in_turn(by_keys):
    _, mouse, down_to = by_keys
    for section in ("Bump stops", "Alignment", "Tires"):
        down_to(section)
        mouse.keys("enter")
    passed = down_to("Rims")
    tires = next(s for s in mouse.workshop.panels.form.sheet.wheel_sections if s.title == "Tires")
    assert passed[1:] == [entry.dotted for entry in tires.entries]


def test_two_keys_go_round_the_tabs_of_both_columns(by_keys):
    game, mouse, _ = by_keys
    visited = []
    for key in "eeeeeeeq":
        mouse.keys(key)
        visited.append(mouse.under_cursor)
    measuring = ["Plots", "Grip", "Test", "Compare"]
    assert visited == ["Curves", "Suspension", *measuring, "Settings", "Compare"]
    assert game.player.gearbox.automatic


def test_keys_add_move_and_remove_a_point_of_a_curve(by_keys):
    game, mouse, down_to = by_keys
    spring = game.player.wheels[0].spring
    down_to("Edit the curve")
    mouse.keys("enter")
    down_to("Add a point")
    mouse.keys("enter", "arrow_up", "enter")
    mouse.write("0.3")
    mouse.keys("enter")
    assert spring.force_curve == ((0, 0), (0.5, approx(0.3)), (1, 1))
    mouse.keys("arrow_up", "enter")
    mouse.write("7")
    mouse.keys("enter")
    assert 0.98 < spring.force_curve[1][0] < 1
    down_to("Remove this point")
    mouse.keys("enter")
    assert spring.force_curve == ((0, 0), (1, 1))


def test_a_pad_alone_opens_the_workshop_tunes_while_driving_and_saves(open_workshop, pad):
    game, mouse = open_workshop()
    game.tap("f2")
    press = partial(mouse.buttons, pad)
    press("start", *["dpad_up"] * 4, "a")
    walk(mouse, partial(press, "dpad_down"), "wheels.spring.max_length")
    pad.set("right_trigger", 1)
    press("a", "dpad_left", "dpad_left", "a")
    travel = game.player.wheels[0].spring.max_length
    assert travel < Blueprint.load("sedan").wheels[0].spring.max_length
    assert game.player.controls.throttle == 1 and game.player.trailer is None
    walk(mouse, partial(press, "dpad_up"), "search")
    press("dpad_up", "dpad_up")
    walk(mouse, partial(press, "dpad_right"), "Save…")
    press("a", "a")
    assert Blueprint.load("my_sedan").wheels[0].spring.max_length == travel
    press("b")
    pad.set("a", 1)
    game.run(0.1)
    assert game.player.controls.handbrake == 1


def test_keys_choose_from_a_list(by_keys):
    _, mouse, down_to = by_keys
    mouse.keys("e")
    down_to("curve")
    mouse.keys("enter", "arrow_down", "arrow_down", "enter")
    assert "Torque (N·m)" in mouse.text
    mouse.keys("q")
    assert mouse.under_cursor == "Settings"


def test_held_bumpers_make_a_sliders_steps_fine_or_coarse(by_keys, pad):
    game, mouse, down_to = by_keys
    down_to("wheels.spring.rate")
    mouse.buttons(pad, "a")
    spring, steps = game.player.wheels[0].spring, []
    for held in ("left_bumper", "left_trigger", "right_bumper"):
        before = spring.rate
        pad.set(held, 1)
        mouse.buttons(pad, "dpad_right")
        pad.set(held, 0)
        mouse.frames(2)
        steps.append(spring.rate - before)
    assert steps == approx([steps[1] / 10, steps[1], steps[1] * 10], rel=0.3) and steps[0] > 0
    mouse.buttons(pad, "b")
    assert mouse.workshop.cursor.is_on and mouse.under_cursor == "wheels.spring.rate"


def test_a_pad_is_asked_before_it_replaces_a_file(by_keys, pad, home):
    _, mouse, _ = by_keys
    path = home / "vehicles" / "my_sedan.toml"
    path.parent.mkdir()
    path.write_text("precious")
    mouse.buttons(pad, "dpad_right", "dpad_right", "dpad_up", "a", "a")
    assert "exists already" in mouse.text and path.read_text() == "precious"
    assert mouse.under_cursor == "Cancel"
    mouse.buttons(pad, "dpad_left", "a")
    assert Blueprint.load(path).name == "my_sedan"
