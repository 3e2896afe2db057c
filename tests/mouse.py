"""A mouse and keyboard on the workshop's panels, which finds each control where it was drawn."""

from imgui_bundle import imgui, implot

from drivekit.hud.screen import BUTTON_DOWN, BUTTON_UP, LETTER_TYPED
from game.workshop.workshop import Workshop

CONTROLS = ("button", "drag_float", "checkbox", "begin_combo", "selectable", "begin_tab_item")
CONTROLS += ("collapsing_header", "input_text_with_hint", "input_text", "menu_item_simple")


class Mouse:
    def __init__(self, game, monkeypatch):
        self.game, self.places, self.texts, self.points = game, {}, [], []
        self.under_cursor = None
        self.workshop = game.part(Workshop)
        for name in CONTROLS:
            monkeypatch.setattr(imgui, name, self._noting_place(getattr(imgui, name)))
        write, drag_point = imgui.text_unformatted, implot.drag_point

        def note_text(text):
            self.texts.append(text)
            write(text)

        def note_point(name, x, y, *rest):
            self.points.append(tuple(implot.plot_to_pixels(x, y)))
            return drag_point(name, x, y, *rest)

        monkeypatch.setattr(imgui, "text_unformatted", note_text)
        monkeypatch.setattr(implot, "drag_point", note_point)
        game.lay_out_for((1280, 720))
        game.tap("f2")
        self.frames(3)

    def _noting_place(self, control):
        def noting(label, *arguments):
            result = control(label, *arguments)
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            shown, _, hidden = label.partition("##")
            self.places.setdefault(shown or hidden, ((low.x + high.x) / 2, (low.y + high.y) / 2))
            if imgui.is_item_focused():
                self.under_cursor = shown or hidden
            return result

        return noting

    @property
    def text(self):
        """All that the last frame wrote."""
        return "\n".join(self.texts)

    def frames(self, count=1):
        for _ in range(count):
            self.places.clear(), self.texts.clear(), self.points.clear()
            self.game.app.update(self.game.frame_time)
            self.game.app.draw_interface(self.game.frame_time)

    def move(self, target):
        """To a control, by its label or hidden name, or to a pixel."""
        place = self.places[target] if isinstance(target, str) else target
        imgui.get_io().add_mouse_pos_event(*place)
        self.frames(2)
        return place

    def send(self, event, name):
        self.game.base.messenger.send(event, [name])
        self.frames()

    def keys(self, *names):
        """Each down and up, by its place and by its name, as a window reports a key."""
        for name in names:
            self.game.press(name)
            self.send(BUTTON_DOWN, name)
            self.game.release(name)
            self.send(BUTTON_UP, name)
            self.frames(2)

    def buttons(self, pad, *names):
        for name in names:
            for travel in (1, 0):
                pad.set(name, travel)
                self.frames(2)

    def click(self, *targets, button="mouse1", times=1):
        for target in targets:
            self.move(target)
            for _ in range(times):
                self.send(BUTTON_DOWN, button)
                self.send(BUTTON_UP, button)
            self.frames(2)

    def drag(self, target, right, down=0, steps=5):
        x, y = self.move(target)
        self.send(BUTTON_DOWN, "mouse1")
        for step in range(1, steps + 1):
            imgui.get_io().add_mouse_pos_event(x + right * step / steps, y + down * step / steps)
            self.frames()
        self.send(BUTTON_UP, "mouse1")
        self.frames()

    def export(self):
        """Saves the telemetry, which takes some frames."""
        self.click("Export CSV")
        while self.workshop.panels.telemetry.export:
            self.game.run(0)

    def write(self, text):
        for letter in text:
            self.game.base.messenger.send(LETTER_TYPED, [letter])
        self.frames(2)

    def type(self, target, text, enter=True):
        """Replaces what a box or slider holds."""
        self.click(target)
        imgui.get_io().config_mac_osx_behaviors = False
        for event, key in ((BUTTON_DOWN, "control"), (BUTTON_DOWN, "a"), (BUTTON_UP, "a")):
            self.send(event, key)
        self.send(BUTTON_UP, "control")
        self.write(text)
        if enter:
            self.send(BUTTON_DOWN, "enter")
            self.send(BUTTON_UP, "enter")
        self.frames(2)
