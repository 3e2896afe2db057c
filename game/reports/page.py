"""Every maneuver of one vehicle as one HTML page, which needs no other file and runs no script."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from string import Template

from game.reports import wording
from game.reports.plots import plot_result
from physics import Blueprint
from physics.core.units import RPM_TO_ANGULAR_VELOCITY
from physics.lab import Run, analyze_suspension

TEMPLATE = Path(__file__).with_name("page.html")
HEADLINES = (
    ("acceleration", ("time_to_100", "time_to_60", "time_to_30"), ""),
    ("acceleration", ("top_speed",), ""),
    ("braking", ("stopping_distance",), ""),
    ("skidpad", ("max_lateral_g",), ""),
    ("slalom", ("max_speed",), "Slalom"),
    ("lane-change", ("max_speed",), "Lane change"),
    ("climb", ("max_slope",), ""),
)
"""A maneuver, the figures of which the first that it reached is shown, and any other label."""
CORNER_COLUMNS = {
    "sprung_mass": ("Sprung mass", "kg"),
    "sag": ("Sag", "m"),
    "ride_frequency": ("Ride frequency", "Hz"),
    "bump_ratio": ("Bump damping ratio", ""),
    "rebound_ratio": ("Rebound damping ratio", ""),
    "hop_frequency": ("Wheel hop", "Hz"),
    "max_load": ("Greatest load on the spring", "N"),
}


def make_page(
    blueprint: Blueprint, conditions: str, runs: Sequence[Run], descriptions: Sequence[str]
) -> str:
    pairs = zip(runs, descriptions, strict=True)
    sections = {escape(run.maneuver): _maneuver(run, about) for run, about in pairs}
    sections["suspension"] = _suspension(blueprint)
    return Template(TEMPLATE.read_text("utf-8")).substitute(
        title=escape(conditions),
        summary=escape(" · ".join(filter(None, [blueprint.description, *_facts(blueprint)]))),
        headlines="\n".join(_headlines(runs)),
        contents="\n".join(f'<a href="#{name}">{name.capitalize()}</a>' for name in sections),
        sections="\n".join(
            f'<section id="{name}">\n<h2>{name.capitalize()}</h2>\n{body}\n</section>'
            for name, body in sections.items()
        ),
    )


def _facts(blueprint: Blueprint) -> Iterable[str]:
    yield f"{blueprint.body.mass:,.0f} kg"
    if blueprint.machine.engine.is_fitted:
        curve = blueprint.machine.engine.torque_curve
        power = max(rpm * RPM_TO_ANGULAR_VELOCITY * torque for rpm, torque in curve)
        yield f"{wording.number(power / 1000)} kW"
    if blueprint.trailer:
        yield f"towing {blueprint.trailer.name}, {blueprint.trailer.body.mass:,.0f} kg"


def _headlines(runs: Sequence[Run]) -> Iterable[str]:
    results = {run.maneuver: run.result for run in runs}
    for maneuver, names, other_label in HEADLINES:
        if result := results.get(maneuver):
            rows = dict(zip(result.figures, wording.figure_rows(result), strict=True))
            for name in [name for name in names if result.figures[name] is not None][:1]:
                label, number, unit = map(escape, rows[name])
                yield (
                    f'<a href="#{maneuver}"><b>{number}<small> {unit}</small></b>'
                    f"{other_label or label}</a>"
                )


def _row(cell: str, texts: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{cell}>{escape(text)}</{cell}>" for text in texts) + "</tr>"


def _maneuver(run: Run, description: str) -> str:
    about, result = f'<p class="about">{escape(description)}</p>', run.result
    if result is None:
        return f'{about}\n<p class="failure">{escape(run.failure)}</p>'
    rows = "\n".join(_row("td", row) for row in wording.figure_rows(result))
    notes = "".join(f'<p class="about">{escape(note)}</p>' for note in result.notes)
    picture = base64.b64encode(plot_result(result, "svg", has_title=False)).decode()
    shows = "; ".join(f"{chart.y_label} over {chart.x_label.lower()}" for chart in result.charts)
    table = f'<div><table class="figures">\n{rows}\n</table>{notes}</div>'
    image = f'<img alt="{escape(shows)}" src="data:image/svg+xml;base64,{picture}">'
    return f'{about}\n<div class="result">\n{table}\n{image}\n</div>'


def _suspension(blueprint: Blueprint) -> str:
    header = _row("th", ["Wheel", *(wording.with_unit(*each) for each in CORNER_COLUMNS.values())])
    rows = (
        _row("td", [corner.name.replace(".", " "), *map(wording.number, figures)])
        for corner in analyze_suspension(blueprint)
        for figures in [[getattr(corner, name) for name in CORNER_COLUMNS]]
    )
    about = '<p class="about">Each corner as a mass on its spring, at rest on the level.</p>'
    return "\n".join([about, '<table class="corners">', header, *rows, "</table>"])
