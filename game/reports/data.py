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


def _flat_json(values: dict[str, Any]) -> str:
    return json.dumps({key: _scalar(value) for key, value in values.items()}, indent=2)


def _scalar(value: Any) -> Any:
    """JSON has no NaN and no infinity. A swept list becomes its text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int) else wording.setting(value)


def result_json(result: Result) -> str:
    return _flat_json(_heading(result) | result.figures)


def sweep_json(runs: Sequence[Run], swept: Sequence[str]) -> str:
    """Each run's swept values, figures and failure, under keys such as `run_1.top_speed`."""
    first = next(run.result for run in runs if run.result)
    values = _heading(first) | {"runs": len(runs)}
    for number, run in enumerate(runs, 1):
        own = dict.fromkeys([*swept, *first.figures])
        own |= (run.result.figures if run.result else {}) | {"failure": run.failure or None}
        own |= {key: run.values[key] for key in swept}  # over a figure of the same name
        values |= {f"run_{number}.{key}": value for key, value in own.items()}
    return _flat_json(values)


def sweep_csv(runs: Sequence[Run], swept: Sequence[str]) -> str:
    """The ticks of one run after another, each row led by the swept values."""
    results = [run.result for run in runs if run.result]
    names = [name for name in results[0].channels if all(name in r.channels for r in results)]
    titles = [f"parameters.{key}" if key in results[0].parameters else key for key in swept]
    parts = [csv_header([*titles, *names], results[0].units)]
    for result in results:
        values = (result.overrides[key] for key in swept)
        labels = [
            value if type(value) in (int, float) else wording.setting(value) for value in values
        ]
        parts.append(csv_rows((result.channels[name] for name in names), labels))
    return "".join(parts)
