"""Tables as CSV text, with units in the header."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from physics.core.text import plain
from physics.lab.channels import Floats

FORMULA_STARTS = ("=", "+", "-", "@")
PLAIN_UNITS = str.maketrans({"°": "deg", "·": " ", "²": "^2"})
"""Excel reads a CSV file in the local code page, so a header keeps to ASCII."""
NUMBER = "%.9g"


def _as_text(cell: str) -> str:
    """Disarms terminal controls and spreadsheet formulas, as names come from users' files."""
    cell = plain(cell)
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell


def _line(cells: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(cells)
    return text.getvalue()


def csv_header(names: Iterable[str], units: Mapping[str, str]) -> str:
    """Such as `time (s),speed (m/s),gearbox.gear`."""
    titles = (
        f"{name} ({units[name].translate(PLAIN_UNITS)})" if units.get(name) else name
        for name in names
    )
    return _line(map(_as_text, titles)) + "\n"


def csv_rows(columns: Iterable[Floats], labels: Sequence[object] = ()) -> str:
    """One line a sample, each starting with the same `labels`."""
    table = np.column_stack(list(columns)) + 0.0  # turns -0 into 0
    cells = [_as_text(label) if isinstance(label, str) else str(label) for label in labels]
    start = _line(cells) + "," if labels else ""
    numbers = ",".join([NUMBER] * table.shape[1]) + "\n"
    return "".join(start + numbers % tuple(row) for row in table.tolist())
