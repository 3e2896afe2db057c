"""Results as JSON and CSV, in SI units."""

import json
import math
from collections.abc import Sequence
from typing import Any

from game.reports import wording
from physics.lab import Result, Run
from physics.lab.spreadsheet import csv_header, csv_rows


def _heading(result: Result) -> dict[str, Any]:
    return {"maneuver": result.maneuver, "vehicle": result.vehicle, "surface": result.surface}


def _valid(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def result_json(result: Result) -> str:
    figures = {name: _valid(value) for name, value in result.figures.items()}
    return json.dumps(_heading(result) | figures, indent=2)


def sweep_json(runs: Sequence[Run], swept: Sequence[str]) -> str:
    """One object, in which each swept key and each figure is a list with an entry for each run."""
    first = next(run.result for run in runs if run.result)
    columns = {key: [run.values[key] for run in runs] for key in swept}
    for name in first.figures:
        columns[name] = [_valid(run.result and run.result.figures.get(name)) for run in runs]
    columns["failure"] = [run.failure or None for run in runs]
    return json.dumps(_heading(first) | columns, indent=2, default=str)


def sweep_csv(runs: Sequence[Run], swept: Sequence[str]) -> str:
    """The ticks of one run after another, each row led by the swept values."""
    results = [run.result for run in runs if run.result]
    names = [name for name in results[0].channels if all(name in r.channels for r in results)]
    parts = [csv_header([*swept, *names], results[0].units)]
    for result in results:
        values = (result.values[key] for key in swept)
        labels = [
            value if type(value) in (int, float) else wording.setting(value) for value in values
        ]
        parts.append(csv_rows((result.channels[name] for name in names), labels))
    return "".join(parts)
