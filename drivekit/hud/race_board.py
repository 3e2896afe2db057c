"""`RaceBoard`: the countdown, the standings, the lap times and the result of a race."""

import math

from direct.showbase.ShowBase import ShowBase

from drivekit.hud import theme
from drivekit.hud.lap_board import LapBoard, lap_time
from drivekit.hud.pen import CENTER, MARGIN, RIGHT, Face, Pen
from drivekit.hud.screen import Screen
from drivekit.racing.entrant import Entrant
from drivekit.racing.race import Race
from physics.core.errors import check_kind

WIDTH, ROW, MOST_ROWS = 200.0, 24.0, 10  # of the standings
GO_TIME, NOTICE_TIME = 1.0, 4.0  # s
LONGEST_FRAME = 0.2  # s; a longer one is loading, in which nobody reads a notice


class RaceBoard:
    """Shows a race as `entrant` sees it. Call `update` once a frame."""

    def __init__(self, base: ShowBase, race: Race, entrant: Entrant) -> None:
        self._display, self.visible = RaceDisplay(race, entrant), True
        self._screen = Screen(base, takes_input=False)
        self._notice, self._notice_time = "", 0.0

    def say(self, text: str) -> None:
        """Shows a line of text for a few seconds."""
        check_kind("text", text, str)
        self._notice, self._notice_time = text, NOTICE_TIME

    def update(self, dt: float = 0.0) -> None:
        self._notice_time -= min(dt, LONGEST_FRAME)
        with self._screen.frame(dt) as pen:
            if self.visible:
                self._display.draw_standings(pen, MARGIN, MARGIN)
                self._display.draw_laps(pen, pen.width - MARGIN, MARGIN)
                self._display.draw_banner(pen)
                if self._notice_time > 0:
                    _badge(pen, pen.height * 0.87, self._notice, 18, theme.TEXT, Face.BOLD)

    def destroy(self) -> None:
        self._screen.destroy()


class RaceDisplay:
    """The board's pieces, for a HUD that lays them out itself."""

    def __init__(self, race: Race, entrant: Entrant) -> None:
        check_kind("race", race, Race)
        race.check_entered(entrant)
        self._race, self._entrant = race, entrant
        self._laps = LapBoard(race.circuit, entrant, race.laps)

    def draw_laps(self, pen: Pen, right: float, top: float) -> None:
        vehicles, own = (each.vehicle for each in self._race.entrants), self._entrant.vehicle
        if not own.is_removed:
            rivals = [v.body.get_pos() for v in vehicles if v is not own and not v.is_removed]
            self._laps.draw(pen, right, top, own.body.get_pos(), rivals)

    def draw_standings(self, pen: Pen, left: float, top: float) -> None:
        rows = list(enumerate(self._race.standings, 1))
        if len(rows) < 2:
            return
        own = [row for row in rows[MOST_ROWS:] if row[1] is self._entrant]
        rows = rows[: MOST_ROWS - len(own)] + own
        pen.box(left, top, WIDTH, ROW * len(rows) + 12, theme.GLASS, 12)
        for row, (place, entrant) in enumerate(rows):
            y = top + 6 + ROW * (row + 0.5)
            color = theme.ACCENT if entrant is self._entrant else theme.TEXT
            pen.text(left + 28, y, str(place), 16, color, Face.ITALIC, RIGHT)
            name = pen.shortened(entrant.name, 16, WIDTH - 104, Face.BOLD)
            pen.text(left + 38, y, name, 16, color, Face.BOLD)
            if place == 1:
                time = lap_time(entrant.finish_time) if entrant.finish_time else ""
            else:
                time = f"+{gap:.1f}" if (gap := self._race.gap(entrant)) else ""
            shade = theme.GREEN if entrant.finish_time else theme.MUTED
            pen.text(left + WIDTH - 12, y, time, 14, shade, Face.BOLD, RIGHT)

    def draw_banner(self, pen: Pen) -> None:
        race, entrant, y = self._race, self._entrant, pen.height * 0.22
        if race.time < 0:
            _badge(pen, y, str(math.ceil(-race.time)), 84, theme.TEXT)
        elif race.time < GO_TIME:
            _badge(pen, y, "GO", 84, theme.GREEN)
        elif entrant.finish_time is not None:
            place = ordinal(race.standings.index(entrant) + 1)
            _badge(
                pen, y, f"Finished {place}  ·  {lap_time(entrant.finish_time)}", 40, theme.ACCENT
            )
        elif entrant.has_missed_checkpoint:
            _badge(pen, y, "Missed a checkpoint", 32, theme.RED)


def ordinal(place: int) -> str:
    is_teen = place % 100 in (11, 12, 13)
    return f"{place}{'th' if is_teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"


def _badge(
    pen: Pen, y: float, text: str, size: float, color: theme.Color, face: Face = Face.ITALIC
) -> None:
    text = pen.shortened(text, size, pen.width - 2 * MARGIN - size, face)
    width, height = pen.text_width(text, size, face) + size, 1.2 * size + 12
    pen.box((pen.width - width) / 2, y - height / 2, width, height, theme.GLASS, 14)
    pen.text(pen.width / 2, y, text, size, color, face, CENTER)
