"""How figures and runs are put into words, the same in every table, plot and page."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from physics.lab import Result
from physics.lab.rig import KM_PER_HOUR

MOST_DECIMALS = 4
SHOWN_AS = {"m/s": ("km/h", 1 / KM_PER_HOUR), "m/min": ("mm/min", 1000.0)}
"""People read these units more easily than the SI ones that files keep."""


def shown_unit(unit: str) -> tuple[str, float]:
    """The unit to show, and the factor that converts to it."""
    return SHOWN_AS.get(unit, (unit, 1.0))


def number(value: Any, unit: str = "") -> str:
    """In the shown unit, to three significant digits but whole units at least."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "-"
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    value = round(value * shown_unit(unit)[1], MOST_DECIMALS)
    if not value:
        return "0"
    decimals = 2 - math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:.{min(max(decimals, 0), MOST_DECIMALS)}f}"


def figure_rows(result: Result) -> list[tuple[str, str, str]]:
    """Each figure's label, number and unit."""
    return [
        (result.labels[name], number(value, unit), "" if value is None else shown_unit(unit)[0])
        for name, value in result.figures.items()
        for unit in [result.units[name]]
    ]


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({shown_unit(unit)[0]})" if unit else label


def setting(value: Any) -> str:
    """A preset's value, as it would be typed."""
    return value if isinstance(value, str) else json.dumps(value, default=str)


def settings(values: Mapping[str, Any], leaving_out: Iterable[str] = ()) -> str:
    left_out = set(leaving_out)
    return ", ".join(f"{k} = {setting(value)}" for k, value in values.items() if k not in left_out)


def conditions(vehicle: str, surface: str | None, overrides: str) -> str:
    """Such as `sedan on ice, with body.mass = 1500`."""
    return vehicle + (f" on {surface}" if surface else "") + (overrides and f", with {overrides}")


def title(result: Result, swept: Iterable[str] = ()) -> str:
    overrides = settings(result.overrides, swept)
    surface = result.surface
    return f"{result.maneuver.capitalize()}: {conditions(result.vehicle, surface, overrides)}"


def varying_figures(results: list[Result]) -> list[str]:
    """The names of the figures that read differently in some of these results."""
    first = results[0]
    return [
        name
        for name in first.figures
        if len({number(result.figures.get(name), first.units[name]) for result in results}) > 1
    ]
