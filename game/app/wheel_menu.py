"""The menu's pages for a racing wheel: its calibration, and what each control reads."""

from collections.abc import Sequence
from functools import partial

from drivekit.hud import theme
from drivekit.hud.pen import CENTER, Face, Pen
from drivekit.input.calibration import STEPS, Calibration
from game.app.app import App
from game.app.part import Part
from game.interface.menu import Item, Page, title_of

TITLE = "Racing wheel"
READY = (
    "Press each pedal once and let it go, so that it reports. "
    "Center the wheel, and put the shifter into neutral."
)


class WheelMenu(Part):
    def __init__(self, app: App) -> None:
        self._app, self._wheel = app, app.inputs.wheel
        self._wheel.settings, self._wheel.travels = app.settings.preferences, app.settings.wheel
        self._page = Page("Calibrate", [])

    def item(self, preferences: Sequence[Item]) -> Item:
        def lacks_wheel() -> str:
            return "" if self._wheel.travels else "No wheel has been calibrated."

        items = [
            Item(
                "Calibrate", page=self._ready, note="Finds the wheel, pedals, paddles and shifter"
            ),
            Item("Test", page=self._readings, refusal=lacks_wheel),
            *preferences,
            Item("Forget the wheel", partial(self._keep, Calibration()), refusal=lacks_wheel),
        ]
        return Item(TITLE, page=lambda: Page(TITLE, items), value=self._status)

    def update(self, dt: float) -> None:
        """Leaving the page ends the calibration, and keeps the one before."""
        calibration, menu = self._wheel.calibration, self._app.menu
        if not calibration:
            return
        self._page.text = calibration.prompt
        if not (menu.is_open and menu.pages[-1] is self._page):
            self._wheel.calibration = None
        elif not calibration.step:
            menu.run(Item("Finish", self._finish))

    def draw(self, pen: Pen) -> None:
        if self._app.driving.player.force_feedback.is_clipping:
            x, y = pen.width / 2, pen.height - 96
            pen.box(x - 66, y - 12, 132, 24, theme.RED, 12)
            pen.text(x, y, "FORCE CLIPPING", 13, theme.INK, Face.BOLD, CENTER)

    def _status(self) -> str:
        if not self._wheel.is_connected:
            return "Unplugged" if "steer" in self._wheel.travels else "None"
        return "Connected" if self._wheel.has_motor else "No force"

    def _ready(self) -> Page:
        return Page("Calibrate", [Item("Start", self._start)], READY)

    def _start(self) -> None:
        calibration = self._wheel.calibration = Calibration()
        items = [
            Item("Skip", calibration.skip, note="For a control that you do not have"),
            Item("Finish", self._finish, note="Saves what has been found so far"),
        ]
        self._page = Page("Calibrate", items, calibration.prompt)
        self._app.menu.back()
        self._app.menu.open(self._page)

    def _finish(self) -> None:
        calibration, self._wheel.calibration = self._wheel.calibration, None
        self._app.menu.back()
        if calibration and calibration.travels:
            self._app.menu.open(self._readings(list(calibration.travels)))
            self._keep(calibration)
        else:
            self._app.notices.show("No control moved, so nothing has changed")

    def _keep(self, calibration: Calibration) -> None:
        self._wheel.travels = calibration.travels
        self._app.settings.change_wheel(calibration.travels)

    def _readings(self, names: Sequence[str] = ()) -> Page:
        wheel = self._wheel

        def shown(name: str) -> str:
            return f"{wheel.angle:.0f}°" if name == "steer" else f"{wheel.amount(name):.0%}"

        found = [name for name in STEPS if name in (names or wheel.travels)]
        return Page("Test", [Item(title_of(name), value=partial(shown, name)) for name in found])
