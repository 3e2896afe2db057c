"""`Scoreboard`: the scores of the place where the player is, and each result."""

from functools import partial

from drivekit.hud import lap_board, theme
from drivekit.hud.pen import CENTER, MARGIN, RIGHT, Face, Pen
from drivekit.units import METERS_PER_SECOND
from game.app.app import App
from game.app.hud import GAP, ROOM_FOR_LAPS, Hud
from game.app.part import Part
from game.interface.menu import Item
from game.interface.notices import SECOND_ROW
from game.scores.bests_page import bests_page
from game.scores.judge import Judge
from game.scores.kinds import DRIFT, LAP, Score
from game.scores.scorer import Scorer, Verdict
from game.scores.straights import LaunchJudge

BANNER_TIME, FADE_TIME, FAILURE_TIME = 4.0, 0.3, 2.0  # s
# Lengths are in the pen's units.
WIDTH, ROW, PADDING, HINT_SIZE = lap_board.WIDTH, 52.0, 14.0, 14
BANNER_WIDTH, BANNER_HEIGHT = 280.0, 98.0
ROOM_FOR_ALL = 640.0, 560.0  # with less, only what is being attempted shows


class Scoreboard(Part):
    def __init__(self, app: App, hud: Hud) -> None:
        self._app, self._hud, self.scorer = app, hud, Scorer(app)
        self.verdict: Verdict | None = None  # the one on show
        self._time_left, self._lap_count = 0.0, 0
        self.scorer.on_verdict.add(self._announce)
        if hud.lap_board:
            hud.lap_board.record = partial(self.scorer.best, LAP)
        if self.scorer.scores:
            page = partial(bests_page, app.garage, app.level, self.scorer)
            app.offer(Item("Bests", page=page, note="What there is to beat, and where"))

    def update(self, dt: float) -> None:
        self._time_left -= dt * (not self._app.is_covered)
        if self._time_left <= 0:
            self.verdict = None
        laps = self._hud.laps.laps if self._hud.laps else []
        if len(laps) > self._lap_count and LAP.beats(laps[-1] + 0.01, self.scorer.best(LAP)):
            self._app.notices.show("A lap with a rewind, an edit or the autopilot is not a best")
        self._lap_count = len(laps)

    def draw(self, pen: Pen) -> None:
        app = self._app
        if app.is_covered:
            return
        if app.settings.preferences.hud:
            self._draw_card(pen)
        if self.verdict:
            self._draw_banner(pen, self.verdict)

    def destroy(self) -> None:
        self.scorer.destroy()

    def _announce(self, verdict: Verdict) -> None:
        """The lap board tells of ordinary laps, and a small slide does not hide a better result."""
        score = verdict.result.score
        if verdict.is_best or not (score is LAP or (score is DRIFT and self.verdict)):
            self.verdict = verdict
            self._time_left = FAILURE_TIME if verdict.result.value is None else BANNER_TIME

    def _draw_card(self, pen: Pen) -> None:
        app = self._app
        present = [judge for judge in self.scorer.present if LAP not in judge.scores]
        right = pen.width - MARGIN - app.insets[1] / pen.scale
        room = right - MARGIN - app.insets[0] / pen.scale
        is_tight = room < ROOM_FOR_ALL[0] or pen.height < ROOM_FOR_ALL[1]
        is_brief = is_tight or all(DRIFT in judge.scores for judge in present)
        rows = [
            (j, score) for j in present for score in j.scores if not is_brief or score in j.live
        ]
        if not rows or room < WIDTH:
            return
        top = SECOND_ROW if room < ROOM_FOR_LAPS else MARGIN
        top += (lap_board.HEIGHT + GAP) * self._hud.shows_laps
        judge = next((judge for judge in reversed(present) if judge.live), rows[0][0])
        hint = judge.hint or ("" if judge.live else judge.scores[0].advice)
        inner, left = WIDTH - 2 * PADDING, right - WIDTH + PADDING
        foot = pen.paragraph_size(hint, HINT_SIZE, inner)[1] + 10 if hint else 0
        height = len(rows) * ROW + foot + 10
        pen.box(right - WIDTH, top, WIDTH, height, theme.GLASS, 12)
        for number, row in enumerate(rows):
            self._draw_row(pen, left, top + number * ROW, *row)
        y = top + len(rows) * ROW + 8
        pen.paragraph((left, y), hint, HINT_SIZE, inner, theme.TEXT)
        if isinstance(judge, LaunchJudge) and judge.hint:
            _draw_tree(pen, left + inner, y + HINT_SIZE / 2, judge)
        if room < ROOM_FOR_LAPS:
            app.notices.top = top + height + GAP

    def _draw_row(self, pen: Pen, left: float, top: float, judge: Judge, score: Score) -> None:
        right, is_live = left + WIDTH - 2 * PADDING, score in judge.live
        value = judge.live[score] if is_live else self.scorer.last.get(score)
        title_color, color = (theme.ACCENT, theme.TEXT) if is_live else (theme.MUTED, theme.MUTED)
        pen.text(left, top + 18, score.title.upper(), 13, title_color, Face.BOLD)
        pen.text(left, top + 40, score.shown(value), 28, color, Face.ITALIC)
        pen.text(right, top + 18, "BEST", 12, theme.MUTED, Face.BOLD, RIGHT)
        best = score.shown(self.scorer.best(score))
        pen.text(right, top + 42, best, 16, theme.TEXT, Face.BOLD, RIGHT)

    def _draw_banner(self, pen: Pen, verdict: Verdict) -> None:
        (score, value, remark, speed), former = verdict
        notices, middle = self._app.notices, pen.width / 2
        top, fade = notices.top, partial(theme.faded, opacity=self._time_left / FADE_TIME)
        if speed:
            unit = self._app.settings.preferences.speed_unit
            remark = f"At {speed / METERS_PER_SECOND[unit]:.0f} {unit}"
        if value is None:
            figure, remark, color = remark, "No score", theme.RED
        else:
            figure, color = score.written(value), theme.ACCENT if verdict.is_best else theme.MUTED
            if former is not None:
                standing = f"{'Was' if verdict.is_best else 'Best'} {score.written(former)}"
                remark = "  ·  ".join(filter(None, (remark, standing)))
        title = f"NEW BEST  ·  {score.title}" if verdict.is_best else score.title
        left, height = middle - BANNER_WIDTH / 2, BANNER_HEIGHT - 20 * (not remark)
        pen.box(left, top, BANNER_WIDTH, height, fade(theme.PANEL), 12)
        pen.box(left + 5, top + 5, BANNER_WIDTH - 10, 22, fade(color), 8)
        pen.text(middle, top + 16, title.upper(), 14, fade(theme.INK), Face.BOLD, CENTER)
        pen.text(middle, top + 52, figure, 38, fade(theme.TEXT), Face.ITALIC, CENTER)
        pen.text(middle, top + 83, remark, 14, fade(theme.MUTED), Face.BOLD, CENTER)
        notices.top = top + height + GAP


def _draw_tree(pen: Pen, right: float, y: float, judge: LaunchJudge) -> None:
    count = len(judge.course.lamps)
    for row in range(count):
        color = theme.GREEN if row == count - 1 else theme.YELLOW
        pen.disc(
            right - 7 - 20 * (count - 1 - row), y, 7, color if row == judge.lit else theme.FAINT
        )
