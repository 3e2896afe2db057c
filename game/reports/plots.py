"""Results as pictures: a maneuver's charts, or those of a sweep laid over each other."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from game.reports import wording
from physics.core.text import plain
from physics.lab import Result
from physics.lab.result import Chart, Trace

PANEL = (4.2, 2.7)  # inches
DOTS_PER_INCH = 130
COLORS = ("#1f6fd0", "#e0662a", "#2f9e63", "#8a55c9", "#c93d68", "#159aa8", "#a38413", "#59616e")
CONE_COLOR = "#f08a1d"
SUMMARIES = 2  # figures that a sweep draws over its values
TITLE_WIDTH, LABEL_WIDTH = 80, 26  # characters
MOST_IN_LEGEND = 24
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name with $ in it is text
    "svg.fonttype": "none",
    "svg.hashsalt": "contact-patch",  # so that the same result makes the same file
    "font.size": 9.5,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8b929c",
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e7eb",
    "lines.linewidth": 1.5,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.85,
}


def plot_result(result: Result, file_format: str, has_title: bool = True) -> bytes:
    def draw(figure: Figure) -> None:
        for axes, chart in zip(_panels(figure, len(result.charts)), result.charts, strict=True):
            lines = [
                _draw_trace(axes, result, chart, trace, COLORS[place % len(COLORS)])
                for place, trace in enumerate(chart.traces)
            ]
            _dress(axes, result, chart)
            if len(lines) > 1:
                axes.legend(lines, [plain(trace.label) for trace in chart.traces])

    return _picture(draw, wording.title(result) if has_title else "", file_format)


def plot_sweep(results: list[Result], swept: Sequence[str], file_format: str) -> bytes:
    """The leading figures over the swept values, and each chart's first trace for every run."""
    first, colors = results[0], _colors(len(results))
    names = [plain(", ".join(wording.setting(r.overrides[key]) for key in swept)) for r in results]
    numeric = [
        name
        for name in wording.varying_figures(results)
        if not any(isinstance(result.figures.get(name), str | bool) for result in results)
    ][:SUMMARIES]

    def draw(figure: Figure) -> None:
        panels, lines = _panels(figure, len(numeric) + len(first.charts)), []
        for axes, name in zip(panels, numeric, strict=False):
            _draw_summary(axes, results, name, swept, names, colors)
        for place, (axes, chart) in enumerate(
            zip(panels[len(numeric) :], first.charts, strict=True)
        ):
            lines = [
                _draw_trace(axes, result, own, own.traces[0], color)
                for result, color in zip(results, colors, strict=True)
                for own in result.charts[place : place + 1]
            ]
            _dress(axes, first, chart)
            if len(chart.traces) > 1:
                axes.set_title(plain(chart.traces[0].label).capitalize(), fontsize="medium")
        every = math.ceil(len(lines) / MOST_IN_LEGEND)
        heading = plain(", ".join(swept))
        figure.legend(
            lines[::every], names[::every], title=heading, loc="outside lower center", ncols=6
        )

    return _picture(draw, wording.title(first, swept), file_format)


def _picture(draw: Callable[[Figure], None], title: str, file_format: str) -> bytes:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # from a name in another script
        figure, file = Figure(layout="constrained"), io.BytesIO()
        draw(figure)
        if title:
            figure.suptitle(textwrap.fill(plain(title), TITLE_WIDTH), fontweight="bold")
        figure.savefig(file, format=file_format, dpi=DOTS_PER_INCH)
    return file.getvalue()


def _panels(figure: Figure, count: int) -> list[Axes]:
    """The last one takes what is left of its row."""
    columns = min(count, 2) if count <= 4 else 3
    rows = math.ceil(count / columns)
    figure.set_size_inches(columns * PANEL[0], rows * PANEL[1] + 0.3)
    spans = [(place, place) for place in range(1, count)] + [(count, rows * columns)]
    return [figure.add_subplot(rows, columns, span) for span in spans]


def _colors(count: int) -> list[Any]:
    """Distinct colors for a few runs, and a ramp for many."""
    if count <= len(COLORS):
        return list(COLORS[:count])
    return list(matplotlib.colormaps["viridis"](np.linspace(0, 0.9, count)))


def _draw_trace(axes: Axes, result: Result, chart: Chart, trace: Trace, color: Any) -> Line2D:
    x, y = (
        result.channels[name][chart.rows] * wording.shown_unit(result.units[name])[1]
        for name in (trace.x, trace.y)
    )
    return axes.plot(x, y, color=color)[0]


def _dress(axes: Axes, result: Result, chart: Chart) -> None:
    axes.set_xlabel(wording.with_unit(chart.x_label, result.units[chart.traces[0].x]))
    axes.set_ylabel(wording.with_unit(chart.y_label, result.units[chart.traces[0].y]))
    if chart.marks is not None:
        axes.plot(*chart.marks.T, "^", color=CONE_COLOR, markersize=5)


def _draw_summary(
    axes: Axes,
    results: list[Result],
    figure_name: str,
    swept: Sequence[str],
    names: list[str],
    colors: list[Any],
) -> None:
    """One figure of each run: over the swept value if that is one number, and else by name."""
    unit = results[0].units[figure_name]
    heights = np.array([result.figures.get(figure_name) for result in results], np.float64)
    heights *= wording.shown_unit(unit)[1]
    values = [result.overrides[swept[0]] for result in results]
    if len(swept) == 1 and all(type(value) in (int, float) for value in values):
        places = np.array(values)
        axes.plot(np.sort(places), heights[places.argsort()], color=COLORS[-1], linewidth=1)
        axes.locator_params("x", nbins=5)  # swept values can have many digits
    else:
        places, every = np.arange(len(results)), math.ceil(len(results) / 10)
        axes.set_xticks(places[::every], names[::every], rotation=25, ha="right")
    axes.scatter(places, heights, c=colors, zorder=3)
    axes.set_xlabel(plain(", ".join(swept)))
    label = wording.with_unit(results[0].labels[figure_name], unit)
    axes.set_ylabel(textwrap.fill(label, LABEL_WIDTH))
