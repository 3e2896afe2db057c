"""The lap times, beside a map of the circuit."""

from collections.abc import Callable, Iterable

import numpy as np
from panda3d.core import Point3

from drivekit.hud import theme
from drivekit.hud.pen import RIGHT, Face, Pen, Point
from drivekit.laps import LapTimer
from drivekit.level.circuit import Circuit
from drivekit.racing.entrant import Entrant

WIDTH, HEIGHT, MAP_SIZE = 250.0, 112.0, 88.0
TIMES_WIDTH, MAP_POINTS = 134.0, 60


def lap_time(seconds: float | None) -> str:
    if seconds is None:
        return "-:--.--"
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


class LapBoard:
    def __init__(
        self, circuit: Circuit, timer: LapTimer | Entrant, laps: int | None = None
    ) -> None:
        self._laps = laps
        self.record: Callable[[], float | None] = lambda: timer.best  # what shows as the best
        line = circuit.center_line[:, :2]
        self._timer, self._start, self._near = timer, line[0].tolist(), 2 * circuit.width
        self._center = ((line.min(axis=0) + line.max(axis=0)) / 2).tolist()
        self._scale = MAP_SIZE / float(np.ptp(line, axis=0).max())
        points = [*line[:: max(len(line) // MAP_POINTS, 1)].tolist(), self._start]
        self._outline = tuple(self._on_map(x, y) for x, y in points)

    def is_shown_at(self, position: Point3) -> bool:
        """During a lap, and near the start line."""
        is_near = (position.xy - tuple(self._start)).length() <= self._near
        return is_near or self._timer.running is not None

    def draw(
        self, pen: Pen, right: float, top: float, position: Point3, rivals: Iterable[Point3] = ()
    ) -> None:
        timer, (x, y) = self._timer, _map_center(right, top)
        lap = len(timer.laps) + 1
        title = f"LAP {min(lap, self._laps)} / {self._laps}" if self._laps else f"LAP {lap}"
        last = timer.laps[-1] if timer.laps else None
        pen.repeat(_draw_board, right, top, self._outline, title, last, self.record())
        for rival in rivals:
            dx, dy = self._on_map(rival.x, rival.y)
            pen.disc(x + dx, y + dy, 3.5, theme.BLUE)
        dx, dy = self._on_map(position.x, position.y)
        pen.disc(x + dx, y + dy, 4.5, theme.ACCENT)
        pen.text(
            right - TIMES_WIDTH, top + 43, lap_time(timer.running or 0.0), 34, face=Face.ITALIC
        )

    def _on_map(self, x: float, y: float) -> tuple[float, float]:
        return (x - self._center[0]) * self._scale, (self._center[1] - y) * self._scale


def _map_center(right: float, top: float) -> Point:
    return right - WIDTH + 12 + MAP_SIZE / 2, top + HEIGHT / 2


def _draw_board(
    pen: Pen, right: float, top: float, outline: tuple[Point, ...], title: str, *times: float | None
) -> None:
    """All that stays the same through a lap."""
    pen.box(right - WIDTH, top, WIDTH, HEIGHT, theme.GLASS, 12)
    (x, y), left = _map_center(right, top), right - TIMES_WIDTH
    pen.line([(x + dx, y + dy) for dx, dy in outline], theme.MUTED, 2.5)
    pen.disc(x + outline[0][0], y + outline[0][1], 3, theme.TEXT)
    pen.text(left, top + 18, title, 13, theme.ACCENT, Face.BOLD)
    for y, name, time in zip((top + 73, top + 93), ("LAST", "BEST"), times, strict=True):
        pen.text(left, y, name, 12, theme.MUTED, Face.BOLD)
        pen.text(right - 14, y, lap_time(time), 16, theme.TEXT, Face.BOLD, RIGHT)
