"""`Rewinder`: plays the last half minute backward for as long as its key is held."""

from drivekit.hud import theme
from drivekit.hud.pen import CENTER, Face, Pen
from game.app.app import App
from game.app.part import Part
from physics import Rewind

KEPT_TIME = 30.0  # s
FIRST_RATE, TOP_RATE = 1.5, 6.0  # simulated seconds a second
SPEEDING_UP = 1.5  # of the rate, in each second that the key is held
BAR = 220.0, 46.0


class Rewinder(Part):
    def __init__(self, app: App) -> None:
        self.rewind = Rewind(app.simulation, KEPT_TIME)
        self._app, self._player = app, app.garage.player
        self._rate, self._start = FIRST_RATE, 0.0
        app.clock.instead = self._run_backward
        app.garage.on_change.add(self._on_vehicle_change)

    def draw(self, pen: Pen) -> None:
        if self.rewind.is_rewinding:
            rewind, (width, height) = self.rewind, BAR
            x, y = (pen.width - width) / 2, self._app.notices.top
            left = (rewind.time - rewind.earliest) / max(self._start - rewind.earliest, 1e-6)
            words = f"REWIND  −{self._start - rewind.time:.1f} s"
            pen.box(x, y, width, height, theme.PANEL, 10)
            pen.text(pen.width / 2, y + 17, words, 17, theme.TEXT, Face.BOLD, CENTER)
            pen.box(x + 12, y + 33, width - 24, 5, theme.FAINT, 2)
            pen.box(x + 12, y + 33, (width - 24) * left, 5, theme.ACCENT, 2)

    def destroy(self) -> None:
        self.rewind.stop()
        self._app.clock.instead = None

    def _run_backward(self, dt: float) -> bool:
        """After the key's release, it rewinds on to a snapshot that driving can resume from."""
        rewind = self.rewind
        if self._app.inputs.is_held("rewind"):
            if not rewind.is_rewinding:
                self._rate, self._start = FIRST_RATE, rewind.time
            rewind.go_back(self._rate * dt)
            self._rate = min(self._rate + SPEEDING_UP * dt, TOP_RATE)
        elif not rewind.is_rewinding:
            return False
        elif rewind.time - rewind.resume_time > self._rate * dt:
            rewind.go_back(self._rate * dt)
        else:
            rewind.resume()
        return True

    def _on_vehicle_change(self) -> None:
        """Starts the history anew when the player gets a new vehicle."""
        if self._app.garage.player is not self._player:
            self._player = self._app.garage.player
            self.rewind.clear()
