"""What the real app shows, checked on rendered frames."""

from itertools import combinations

import numpy as np
import pytest
from imgui_bundle import imgui
from PIL import Image

from drivekit.hud import theme
from drivekit.hud.pen import Pen
from drivekit.hud.screen import BUTTON_DOWN, BUTTON_UP, LEAST_SIZE, LETTER_TYPED
from game.app.hud import Hud
from game.app.part import Part
from game.interface import menu_view
from game.level.proving_ground import build_proving_ground
from tests.rendering import SIZE


def changed_pixels(before, after):
    return int((np.abs(after - before).max(axis=2) > 25).sum())


@pytest.fixture
def bare(home):
    (home / "settings.toml").write_text("hud = false\n")


def test_one_key_and_one_pad_button_toggle_the_gizmos(play, pad, bare):
    game = play()
    game.tap("c", "c", "c")
    game.run(3)
    without = game.picture()
    game.tap("g")
    assert changed_pixels(without, game.picture()) > 500
    pad.tap(game, "back")
    assert changed_pixels(without, game.picture()) < 20


def test_a_skid_leaves_a_mark_and_rolling_leaves_none(play, bare):
    def ground_after(*keys):
        game = play()
        game.launch(15)
        game.hold(*keys, seconds=1.2)
        game.tap("j")
        game.choose("Corner")
        game.run(5)  # for the smoke to clear
        game.app.stage.camera.set_pos_hpr((0, 10, 8), (0, -90, 0))
        return game.app.stage.capture().astype(int)

    clean = ground_after()
    assert np.ptp(clean.sum(axis=2)) < 30
    assert changed_pixels(clean, ground_after("space")) > 500


def test_the_hud_follows_the_pedals(play):
    game = play()
    game.tap("p")
    idle = game.picture()
    game.player.controls.throttle = 1
    rows, columns = np.nonzero(np.abs(game.picture() - idle).max(axis=2) > 25)
    assert len(rows) > 50 and rows.min() > SIZE[1] / 2 and columns.min() > SIZE[0] / 2


def test_a_bent_wheel_gets_the_offer_of_a_repair_at_a_stop(play):
    game = play()
    hud = game.part(Hud)
    assert not hud.remedies()
    game.player.wheels[0].damage = 0.5
    assert hud.remedies() == [(["F"], "Repair")]
    game.hold("w", seconds=1)
    assert not hud.remedies()


def test_every_page_and_the_controls_can_be_drawn(play):
    game = play("semi")
    scene = game.picture()
    game.tap("escape")
    for item in game.app.menu.pages[0].items:
        if item.page:
            game.choose(item.label)
            for _ in game.app.menu.pages[-1].items:
                game.tap("arrow_down")
                game.app.draw_interface(0.01)
            game.tap("escape")
    assert changed_pixels(scene, game.picture()) > 0.2 * scene.size / 3
    game.tap("escape", "f1")
    assert changed_pixels(scene, game.picture()) > 0.4 * scene.size / 3


def test_a_click_chooses_a_row(play):
    game = play()
    game.tap("escape")
    scale = SIZE[1] / LEAST_SIZE[1]
    game.click(100 * scale, (menu_view.TOP + 3.5 * menu_view.ROW) * scale)
    assert game.app.menu.pages[-1].title == "Areas"


def test_shapes_have_their_color_and_are_cut_by_their_clip_rectangle(play, bare):
    class Swatch(Part):
        def draw(self, pen):
            drawing = imgui.get_foreground_draw_list()
            drawing.add_rect_filled((0, 0), (100, 100), theme.rgb(1, 0, 0))
            drawing.push_clip_rect((20, 10), (40, 30))
            drawing.add_rect_filled((0, 0), (100, 100), theme.rgb(0, 0, 1))
            drawing.pop_clip_rect()

    game = play()
    game.app.add(Swatch())
    corner = game.picture()[:100, :100]
    is_blue = (corner == (0, 0, 255)).all(axis=2)
    assert is_blue[10:30, 20:40].all() and is_blue.sum() == 400
    assert (corner[~is_blue] == (255, 0, 0)).all()


def test_a_text_box_takes_the_keys_from_the_car(play):
    class Form(Part):
        text = ""

        def draw(self, pen):
            imgui.begin("Form")
            if not imgui.is_any_item_active():
                imgui.set_keyboard_focus_here()
            self.text = imgui.input_text("Name", self.text)[1]
            imgui.end()

    game = play()
    form = game.app.add(Form())
    for _ in range(5):
        game.app.draw_interface(0.01)
    game.base.messenger.send(LETTER_TYPED, ["w"])
    game.hold("w", seconds=0.2)
    game.app.draw_interface(0.01)
    assert form.text == "w" and game.player.controls.throttle == 0


def test_a_key_that_is_down_when_the_focus_goes_does_not_stay_down_for_the_panels(play):
    game = play()
    game.base.messenger.send(BUTTON_DOWN, ["alt"])
    game.app.draw_interface(0.01)
    assert imgui.get_io().key_alt
    game.app.inputs.set_focus(False)
    game.run(0)
    game.app.draw_interface(0.01)
    assert not imgui.get_io().key_alt


def test_the_menu_takes_a_screenshot_that_it_is_not_in(play, bare, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_pictures_path", lambda: tmp_path)
    game = play()
    game.tap("p")
    scene = game.picture()
    game.choose("Camera and time")
    game.app.draw_interface(0.01)
    game.choose("Screenshot")
    (path,) = tmp_path.glob("*.png")
    with Image.open(path) as picture:
        assert changed_pixels(scene, np.asarray(picture)) == 0


def test_a_text_box_keeps_up_with_many_letters_in_a_frame(play):
    class Field(Part):
        text = ""

        def draw(self, pen):
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            self.text = imgui.input_text("name", self.text)[1]

    game = play()
    field = game.app.add(Field())
    for _ in range(4):
        game.app.draw_interface(0.01)
    for letter in "radius":
        for event in (BUTTON_DOWN, LETTER_TYPED, BUTTON_UP):
            game.base.messenger.send(event, [letter])
    game.app.draw_interface(0.01)
    assert field.text == "radius"


def draw_anew(pen, draw, *arguments):
    draw(pen, *arguments)


def test_repeated_strokes_give_the_picture_that_drawing_anew_does(play, monkeypatch):
    game = play("sedan", build_proving_ground)
    game.tap("u")
    game.run(4)

    def picture():
        game.app.draw_interface(0.0)
        return game.app.stage.capture()

    picture()
    repeated = picture()
    monkeypatch.setattr(Pen, "repeat", draw_anew)
    assert np.array_equal(picture(), repeated)
    monkeypatch.setattr(Pen, "repeat", lambda *_: None)
    assert not np.array_equal(picture(), repeated)


def test_no_panel_at_the_top_of_the_hud_covers_another(play, monkeypatch):
    game, plates, draw_box = play("motorcycle", build_proving_ground), [], Pen.box

    def note_plate(pen, x, y, width, height, color, rounding=0):
        if height >= 30 and y < pen.height / 2:
            plates.append(pen.scale * np.array([(x, y), (x + width, y + height)]))
        draw_box(pen, x, y, width, height, color, rounding)

    monkeypatch.setattr(Pen, "box", note_plate)
    monkeypatch.setattr(Pen, "repeat", draw_anew)
    game.tap("u")
    game.run(4)  # over the start line
    game.tap("p", ",", "f")
    for _ in ("without the workshop", "with it"):
        for size in ((1280, 720), (1920, 1080), (1024, 768), (1280, 1024)):
            game.lay_out_for(size)
            game.app.draw_interface(0.01)
            plates.clear()
            game.app.draw_interface(0.01)
            assert len(plates) >= 3  # the badge, the lap times and a notice
            for one, other in combinations(plates, 2):
                assert (np.maximum(one[0], other[0]) >= np.minimum(one[1], other[1])).any()
        game.tap("f2")


@pytest.mark.parametrize("size", [(1280, 720), (800, 450), (800, 600), (640, 480), (480, 800)])
def test_the_foot_of_the_hud_keeps_clear_of_the_car_the_workshop_and_itself(
    play, monkeypatch, size
):
    game, plates, draw_box = play(), [], Pen.box

    def note_plate(pen, x, y, width, height, color, rounding=0):
        if color == theme.GLASS and y > pen.height / 3:
            plates.append(pen.scale * np.array([x, x + width, y + height]))
        draw_box(pen, x, y, width, height, color, rounding)

    monkeypatch.setattr(Pen, "box", note_plate)
    monkeypatch.setattr(Pen, "repeat", draw_anew)
    game.lay_out_for(size)
    for _ in ("without the workshop", "with it"):
        game.app.draw_interface(0.01)
        plates.clear()
        game.app.draw_interface(0.01)
        assert plates or any(game.app.insets) or game.app.has_foot_covered
        edge = game.app.insets[0]
        for left, right, bottom in sorted(plates, key=tuple):
            assert left >= edge and bottom > 0.95 * size[1]
            edge = right
        game.tap("f2")
