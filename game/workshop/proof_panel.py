"""The Test tab: one button that tests the preset and the tune, and their figures side by side."""

from typing import Any

from imgui_bundle import imgui

from drivekit.hud import theme
from game.interface.menu import title_of
from game.workshop import widgets
from game.workshop.form import Form
from game.workshop.proof import Proof, Row
from game.workshop.units import shown_unit
from physics.maneuver_names import MANEUVERS

ABOUT = (
    "Did the tune help? This drives the preset and your tune through the test lab's main "
    "maneuvers, and puts their figures side by side. It runs in the background, so drive on."
)
STALE = "The vehicle has changed since this test."
UNTUNED = "Nothing differs from the preset yet."
SIDES = ("Preset", "Tune")
VERDICT_COLORS = {1: theme.GREEN, 0: theme.TEXT, -1: theme.RED}
COLUMN_WIDTHS = (1.9, 1.15, 1.15, 0.85)
STALE_OPACITY = 0.5


def summary(proof: Proof) -> str:
    if proof.fault:
        return proof.fault
    if proof.tested and proof.tested[0].key == proof.tested[1].key:
        return UNTUNED
    better, worse = proof.tally()
    return f"Against the preset: {better} better, {worse} worse."


def draw_proof(proof: Proof, form: Form) -> None:
    label = "Stop" if proof.run else "Test the tune"
    if widgets.button(f"{label}###test", width=-1, is_main=not proof.run):
        form.attempt(proof.stop if proof.run else proof.start)
    if not proof.tested:
        widgets.paragraph(ABOUT)
        return
    is_stale = proof.is_stale
    if proof.run:
        imgui.push_style_color(imgui.Col_.plot_histogram, theme.faded(theme.ACCENT, 0.45))
        imgui.progress_bar(proof.progress, (-1, imgui.get_text_line_height()), "")
        imgui.pop_style_color()
    elif is_stale:
        widgets.paragraph(STALE, theme.YELLOW)
    else:
        widgets.paragraph(summary(proof), theme.RED if proof.fault else theme.TEXT)
    imgui.push_style_var(imgui.StyleVar_.alpha, STALE_OPACITY if is_stale else 1.0)
    for place, maneuver in enumerate(proof.maneuvers):
        _draw_maneuver(proof, maneuver, form.speed_unit, has_titles=not place)
    imgui.pop_style_var()


def _draw_maneuver(proof: Proof, maneuver: str, speed_unit: str, has_titles: bool) -> None:
    imgui.separator()
    if imgui.begin_table(maneuver, 4, imgui.TableFlags_.sizing_stretch_same):
        for width in COLUMN_WIDTHS:
            imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch, width)
        imgui.table_next_column()
        widgets.text(title_of(maneuver.replace("-", " ")), theme.ACCENT)
        widgets.explain(MANEUVERS[maneuver])
        for title in (*SIDES, "Change"):
            _draw_cell(title if has_titles else "", theme.MUTED)
        for row in proof.rows(maneuver):
            _draw_row(row, speed_unit)
        imgui.end_table()
    outcomes = zip(SIDES, proof.outcomes(maneuver), strict=True)
    reasons = {side: outcome for side, outcome in outcomes if isinstance(outcome, str)}
    if len(reasons) == len(SIDES) and len(set(reasons.values())) == 1:
        reasons = {"Both": reasons[SIDES[0]]}
    for side, reason in reasons.items():
        widgets.paragraph(f"{side}: {reason}", theme.YELLOW)


def _draw_row(row: Row, speed_unit: str) -> None:
    unit, factor = shown_unit(row.measure.figure, row.unit, speed_unit)
    imgui.table_next_column()
    widgets.text(row.measure.title)
    imgui.same_line()
    widgets.text(unit, theme.MUTED)
    color, decimals = VERDICT_COLORS[row.verdict], row.measure.decimals
    preset, tune = (_shown(value, factor, decimals) for value in (row.preset, row.tune))
    _draw_cell(preset, theme.MUTED)
    _draw_cell(tune, color)
    _draw_cell(f"{float(tune) - float(preset):+.{decimals}f}" if row.change else "", color)


def _shown(value: Any, factor: float, decimals: int) -> str:
    if isinstance(value, int | float):
        return f"{value * factor:z.{decimals}f}"
    return "…" if value is ... else value or "–"


def _draw_cell(words: str, color: theme.Color) -> None:
    imgui.table_next_column()
    imgui.dummy((0, 0))
    widgets.text_at_right(words, color, gap=0)
