"""Lays out the HUD around the window's edges, and times the player's laps for it."""

from collections.abc import Sequence

from drivekit.hud import instruments, lap_board, theme
from drivekit.hud.lap_board import LapBoard, lap_time
from drivekit.hud.pen import CENTER, MARGIN, Face, Pen
from drivekit.hud.race_board import RaceDisplay
from drivekit.input.bindings import KEYBOARD
from drivekit.laps import LapTimer
from game.app.app import App
from game.app.part import Part
from game.interface import wheel_display
from game.interface.menu import title_of
from game.interface.notices import SECOND_ROW, Hint, draw_prompt
from physics.scene.tires import Tires

HINT_TIME, HINT_FADE = 10.0, 1.0  # s of driving for which the first hints show, and then fade
OVERTURNED = 0.3  # the up axis's height, below which a vehicle is on its side
STOPPED = 1.0  # m/s
BENT = 0.1  # a wheel's damage, above which a repair is offered at a stop
SMALLEST_DIAL = 0.7  # of its size; with less room it could not be read, and is left out
# Lengths are in the pen's units.
ROOM_FOR_LAPS = 1000.0  # the lap times beside a badge or a notice in the middle
SHORTEST_NAME, LONGEST_NAME, GAP = 40.0, 220.0, 8.0


class Hud(Part):
    def __init__(self, app: App) -> None:
        self._app = app
        self._hint_time, self._tires = HINT_TIME, Tires(app.simulation)
        self.laps = self.lap_board = None
        if app.level.circuit:
            self.laps = LapTimer(app.level.circuit)
            app.simulation.participants.add(self.laps)
            self.lap_board = LapBoard(app.level.circuit, self.laps)
        self.race: RaceDisplay | None = None  # takes the place of the lap board
        self._timed, self.shows_laps = app.garage.player, False
        app.simulation.after_tick.add(self._time_lap)
        app.garage.on_change.add(self._abandon_lap)

    def update(self, dt: float) -> None:
        if abs(self._app.garage.player.speed) > STOPPED or self._hint_time < HINT_FADE:
            self._hint_time -= dt

    def draw(self, pen: Pen) -> None:
        app, player = self._app, self._app.garage.player
        app.notices.top = SECOND_ROW
        if app.is_covered:
            return
        left = MARGIN + app.insets[0] / pen.scale
        right = pen.width - MARGIN - app.insets[1] / pen.scale
        is_crowded = right - left < ROOM_FOR_LAPS
        state_left = self._draw_state(pen, right if is_crowded else None)
        if self.race:
            self.race.draw_banner(pen)
        if not app.settings.preferences.hud:
            return
        pen.repeat(_draw_name, left, state_left - GAP, player.blueprint.name)
        if app.has_foot_covered:
            return
        self._draw_instruments(pen, left, right)
        free = left + wheel_display.WIDTH + GAP, right - instruments.WIDTH - GAP
        if free[0] - GAP < free[1]:
            wheel_display.draw_wheels(pen, left, player, self._tires)
        position = player.body.get_pos()
        self.shows_laps = bool(
            self.lap_board and (self.race or self.lap_board.is_shown_at(position))
        )
        if self.lap_board and self.shows_laps:
            top = SECOND_ROW if is_crowded else MARGIN
            if self.race:
                self.race.draw_standings(pen, left, SECOND_ROW)
                self.race.draw_laps(pen, right, top)
            else:
                self.lap_board.draw(pen, right, top, position)
            if is_crowded:
                app.notices.top = top + lap_board.HEIGHT + GAP
        draw_prompt(pen, pen.height / 2 + 120, self.remedies())
        if self._hint_time > 0 and not (any(app.insets) or app.driving.script):
            y = pen.height - MARGIN - 19
            draw_prompt(pen, y, self._hints(), self._hint_time / HINT_FADE, free)

    def remedies(self) -> list[Hint]:
        """The keys that get the player out of a mishap."""
        player = self._app.garage.player
        is_overturned = player.rider.has_fallen or player.body.get_quat().get_up().z < OVERTURNED
        wheels = (wheel for part in player.train for wheel in part.wheels)
        is_bent = abs(player.speed) < STOPPED and any(wheel.damage > BENT for wheel in wheels)
        needs = ("Reset", "reset", is_overturned), ("Repair", "repair", is_bent)
        return [self._hint(text, action) for text, action, is_needed in needs if is_needed]

    def announce_lap(self, laps: Sequence[float]) -> None:
        """Shows the last of these times."""
        is_record = len(laps) > 1 and laps[-1] == min(laps)
        self._app.notices.show(f"{'Best lap' if is_record else 'Lap'}: {lap_time(laps[-1])}")

    def destroy(self) -> None:
        self._app.simulation.after_tick.remove(self._time_lap)

    def _hint(self, text: str, *actions: str) -> Hint:
        return [key for action in actions for key in self._app.inputs.labels(action)[:1]], text

    def _hints(self) -> list[Hint]:
        if self._app.inputs.last_device != KEYBOARD:
            return [self._hint("Drive", "throttle", "brake"), self._hint("Menu", "menu")]
        drive = self._hint("Drive", "throttle", "steer_left", "brake", "steer_right")
        return [drive, self._hint("Menu", "menu"), self._hint("Controls", "controls")]

    def _draw_instruments(self, pen: Pen, left: float, right: float) -> None:
        fit = min((right - left) / instruments.WIDTH, 1.0)
        if fit >= SMALLEST_DIAL:
            small = pen if fit == 1 else pen.fitting(pen.width / fit, pen.height / fit)
            player, unit = self._app.garage.player, self._app.settings.preferences.speed_unit
            instruments.draw_instruments(small, right * pen.scale / small.scale, player, unit)

    def _draw_state(self, pen: Pen, right: float | None) -> float:
        """A badge that ends at `right`, or else is centered. Returns where it starts."""
        clock = self._app.clock
        states = {
            "PAUSED": clock.is_paused,
            f"SLOW MOTION {clock.speed:g}×": clock.speed != 1,
            "AUTOPILOT": self._app.driving.has_autopilot,
        }
        text = "  ·  ".join(state for state, holds in states.items() if holds)
        if not text:
            return right or pen.width
        width = pen.text_width(text, 15, Face.BOLD) + 28
        left = right - width if right else (pen.width - width) / 2
        pen.box(left, MARGIN + 3, width, 30, theme.ACCENT, 15)
        pen.text(left + width / 2, MARGIN + 18, text, 15, theme.INK, Face.BOLD, CENTER)
        return left

    def _time_lap(self) -> None:
        if self.laps and self.race:
            self.laps.abandon()
        elif self.laps:
            x, y, _ = self._app.garage.player.body.get_pos()
            if self.laps.track(x, y, self._app.simulation.time):
                self.announce_lap(self.laps.laps[-1:])  # the scoreboard tells of a best

    def _abandon_lap(self) -> None:
        if self.laps:
            self.laps.abandon()
            if self._timed is not self._app.garage.player:
                self._timed = self._app.garage.player
                self.laps.laps.clear()


def _draw_name(pen: Pen, left: float, right: float, preset: str) -> None:
    room = min(right - left - 30, LONGEST_NAME)
    if room > SHORTEST_NAME:
        name = pen.shortened(title_of(preset), 22, room, Face.ITALIC)
        pen.box(left, MARGIN, pen.text_width(name, 22, Face.ITALIC) + 30, 36, theme.GLASS, 10)
        pen.text(left + 14, MARGIN + 18, name, 22, face=Face.ITALIC)
