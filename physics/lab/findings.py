"""Checks what a script returns, and fills in what a short one leaves out."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from physics.core.errors import InputError, check_kind, check_table, nearest
from physics.lab.recorder import Recorder
from physics.lab.result import Figure, Findings, Value, over_time

USUAL_CHARTS = {
    "speed": "Speed",
    "yaw_rate": "Yaw rate",
    "lateral_g": "Lateral acceleration",
    "controls.steer": "Steer control",
}


def checked_findings(returned: Any, recorder: Recorder) -> Findings:
    """From `Findings`, from nothing, or from figures as `{name: value or (value, unit)}`."""
    if not isinstance(returned, Findings):
        figures = {} if returned is None else returned
        check_table("What a maneuver returns", figures)
        returned = Findings([_figure(*each) for each in figures.items()])
    channels = {}
    for name, (values, unit) in returned.channels.items():
        channels[name] = np.asarray(values, np.float64), unit
        if np.shape(values) != (recorder.sample_count,):
            raise InputError(f"The channel '{name}' needs {recorder.sample_count} samples.")
    charts = returned.charts or [
        over_time(label, name) for name, label in USUAL_CHARTS.items() if name in recorder
    ]
    known: Mapping[str, Any] = recorder.channels | channels
    for name in (name for chart in charts for t in chart.traces for name in (t.x, t.y)):
        if name not in known:
            raise InputError(f"There is no channel '{name}' to plot. {nearest(name, known)}")
    figures = [figure._replace(value=_plain(figure)) for figure in returned.figures]
    return Findings(figures, charts, channels, returned.notes)


def _figure(name: str, given: Any) -> Figure:
    value, unit = given if isinstance(given, tuple) and len(given) == 2 else (given, "")
    check_kind(f"The unit of the figure '{name}'", unit, str)
    return Figure(name, value, unit, name.replace("_", " ").capitalize())


def _plain(figure: Figure) -> Value:
    """A NumPy number as Python's, without the last digits, which are only rounding."""
    value: Any = figure.value
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, Real) and not isinstance(value, Integral):
        return float(f"{float(value):.12g}")
    if value is None or isinstance(value, int | str):
        return value
    kind = type(value).__name__
    raise InputError(f"The figure '{figure.name}' must be one number, flag or word, not a {kind}.")
