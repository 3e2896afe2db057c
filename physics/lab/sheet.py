"""Reads columns of numbers from a CSV file, as loggers and spreadsheets save it."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from physics.core.errors import InputError, nearest
from physics.core.files import read_text, with_home
from physics.core.units import GRAVITY
from physics.lab.channels import Floats

MAX_BYTES = 50_000_000
DELIMITERS = ",;\t|"
HEADER_LINES = 100  # from the top, in which the header must be
LARGEST = 1e15  # more than any reading; squares and sums of it are still finite
TITLE = re.compile(r"(.*?)(?:[(\[]([^()\[\]]*)[)\]])?", re.S)  # a name, and then any unit
FLAGS = {"true": 1.0, "false": 0.0}
SPACES_AND_SIGNS = str.maketrans("\u00a0\u202f\u2009\u2019'\u2212", "     -")
NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{other} ]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:e[+-]?\d+)?",
        re.A,
    )
    for mark, other in (".,", ",.")
}
"""A number, by its decimal mark. The other mark, or a space, may set off its thousands."""
PLAIN_LINES = re.compile(r"(?:[+-]?+\d++(?:\.\d*+)?+(?:e[+-]?\d++)?+\n)*+", re.A)
"""Numbers as programs write them, one on each line. NumPy can read those all at once."""
IS_TIDY = re.compile(r"[0-9.e+-]*").fullmatch
UNITS = (
    {"": 1.0, "%": 0.01},
    {"s": 1.0, "sec": 1.0, "ms": 1e-3, "min": 60.0},
    {"m": 1.0, "mm": 1e-3, "cm": 0.01, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"m/s": 1.0, "km/h": 1 / 3.6, "kph": 1 / 3.6, "mph": 0.44704},
    {"g": GRAVITY, "m/s^2": 1.0, "m/s2": 1.0, "m/s²": 1.0},
    {"°": 1.0, "deg": 1.0, "rad": math.degrees(1)},
    {"rad/s": 1.0, "°/s": math.radians(1), "deg/s": math.radians(1), "rpm": math.tau / 60},
    {"n": 1.0, "kn": 1e3},
    {"n·m": 1.0, "n m": 1.0, "nm": 1.0},
)
"""Units that convert into each other, in lowercase."""


class Row(NamedTuple):
    line: int
    cells: list[str]


def _unit(text: str) -> str:
    """A dash states none."""
    return text.strip("()[]- ").casefold()


def _are_equal(one: Row, other: Row) -> bool:
    if one.cells[0].strip() != other.cells[0].strip():
        return False
    return list(map(str.strip, one.cells)) == list(map(str.strip, other.cells))


def _flaw(cell: str, value: float) -> str:
    if not math.isnan(value):
        return "is too large"
    if any(number.fullmatch(cell) for number in NUMBERS.values()):
        return "has another decimal mark than the rest of the file"
    return "is not a number"


def _numbers(cells: list[str], mark: str, is_ratio: bool) -> tuple[Floats, Any]:
    """Each cell's number, or NaN, and whether it ends in a percent sign."""
    lines = "\n".join([*cells, ""])
    if mark == "." and lines.count("\n") == len(cells) and PLAIN_LINES.fullmatch(lines):
        return np.array(cells, np.float64), False
    is_number = NUMBERS[mark].fullmatch
    plain = str.maketrans({".": None, ",": None, " ": None} | {mark: "."})

    def read(cell: str) -> float:
        if is_ratio and cell in FLAGS:
            return FLAGS[cell]
        cell = cell.removesuffix("%").rstrip() if is_ratio else cell
        return float(cell.translate(plain)) if is_number(cell) else math.nan

    return np.array(list(map(read, cells))), [cell.endswith("%") for cell in cells]


class Sheet:
    """A table under the first row that names the `key` column, whose values must rise.

    `aliases` gives the name for each other title that a column may have. Titles are matched in
    any letter case, and may end in a unit, as `Speed (km/h)`. A second row may hold the units.
    """

    def __init__(self, file: str, key: str, aliases: Mapping[str, str]) -> None:
        self.path, self._key, self._aliases = with_home(Path(file)), key, aliases
        text = io.StringIO(read_text(self.path, MAX_BYTES), newline="")
        self._delimiter = self._find_delimiter(text)
        rows = self._read(text, self._delimiter)
        header = next(row for row in rows if self._is_header(row))
        self._rows = [row for row in rows if not _are_equal(row, header)]
        self.names, self._units = map(list, zip(*map(self._title, header.cells), strict=True))
        self._check_widths()
        if self._rows and self._is_units(self._rows[0]):
            for place, cell in enumerate(self._rows.pop(0).cells[: len(self.names)]):
                self._units[place] = self._units[place] or _unit(cell.strip())
        if len(self._rows) < 2:
            raise InputError(f"{self.path}: it needs two or more rows under its header.")

    def _title(self, cell: str) -> tuple[str, str]:
        match = TITLE.fullmatch(unicodedata.normalize("NFKC", cell.strip()))
        assert match
        name = "_".join(match[1].lstrip("#'").casefold().replace("-", " ").split())
        return self._aliases.get(name, name), _unit(match[2] or "")

    def _read(self, text: io.StringIO, delimiter: str) -> Iterator[Row]:
        """The rows that are not empty. A cell is only stripped if it is used."""
        text.seek(0)
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield Row(reader.line_num, cells)
        except csv.Error as error:
            raise InputError(f"{self.path}, line {reader.line_num}: {error}.") from None

    def _is_header(self, row: Row) -> bool:
        names = [name for name, _ in map(self._title, row.cells) if name]
        has_number = any(NUMBERS["."].fullmatch(cell.strip()) for cell in row.cells)
        return self._key in names and len(names) > 1 and not has_number

    def _find_delimiter(self, text: io.StringIO) -> str:
        for delimiter in DELIMITERS:
            rows = zip(range(HEADER_LINES), self._read(text, delimiter), strict=False)
            if any(self._is_header(row) for _, row in rows):
                return delimiter
        raise InputError(
            f"{self.path}: it needs a header row that names '{self._key}' and the other columns, "
            "with commas, semicolons or tabs between them."
        )

    def _is_units(self, row: Row) -> bool:
        cell = row.cells[self.names.index(self._key)].strip()
        return bool(cell) and any(_unit(cell) in units for units in UNITS)

    def _check_widths(self) -> None:
        width = max(place for place, name in enumerate(self.names) if name) + 1
        for line, cells in self._rows:
            if len(cells) < width or any(map(str.strip, cells[len(self.names) :])):
                raise InputError(
                    f"{self.path}, line {line}: the header has {width} cells, "
                    f"but this row has {len(cells)}."
                )

    def columns(self, units: Mapping[str, str], sparse: Collection[str] = ()) -> dict[str, Floats]:
        """These columns, converted to these units. Empty cells of a `sparse` one are NaN."""
        texts = {name: self._cells(name) for name in units}
        mark = self._decimal_mark(chain.from_iterable(texts.values()))
        columns = {}
        for name, cells in texts.items():
            values, is_percent = _numbers(cells, mark, is_ratio=not units[name])
            for place in np.flatnonzero(~(np.abs(values) < LARGEST)).tolist():
                if cells[place] or name not in sparse:
                    raise self.fault(name, place, _flaw(cells[place], values[place]))
            columns[name] = values * np.where(is_percent, 0.01, self._factor(name, units[name]))
        for place in np.flatnonzero(np.diff(columns[self._key]) <= 0).tolist():
            raise self.fault(self._key, place + 1, "must be more than in the row before")
        return columns

    def fault(self, name: str, place: int, reason: str) -> InputError:
        line, cells = self._rows[place]
        cell = cells[self.names.index(name)].strip()
        return InputError(f"{self.path}, line {line}: {name} {cell[:40]!r} {reason}.")

    def _cells(self, name: str) -> list[str]:
        if name not in self.names:
            titles = [name, *(title for title, own in self._aliases.items() if own == name)]
            raise InputError(f"{self.path}: it needs a column named {' or '.join(titles)}.")
        if self.names.count(name) > 1:
            raise InputError(f"{self.path}: two columns are named {name}.")
        place = self.names.index(name)
        cells = [row.cells[place] for row in self._rows]
        if IS_TIDY("".join(cells)):
            return cells
        return [cell.translate(SPACES_AND_SIGNS).strip().lower() for cell in cells]

    def _factor(self, name: str, wanted: str) -> float:
        given, wanted = self._units[self.names.index(name)], wanted.casefold()
        units = next((each for each in UNITS if wanted in each), {wanted: 1.0})
        if given and given not in units:
            offer = nearest(given, units) if wanted else "It has no unit, or %."
            raise InputError(f"{self.path}: {name} cannot be in '{given}'. {offer}")
        return units[given or wanted] / units[wanted]

    def _decimal_mark(self, cells: Iterable[str]) -> str:
        """The mark of the first number that can be read in only one way."""
        marked = (cell.rstrip("% ") for cell in cells if "." in cell or "," in cell)
        either = []
        for cell in marked:
            marks = [mark for mark, number in NUMBERS.items() if number.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
            either += [cell] * bool(marks)
        doubtful = [cell for cell in either if "," in cell or self._delimiter != ","]
        if doubtful:
            raise InputError(
                f"{self.path}: in {doubtful[0]!r}, the mark may set off decimals or thousands. "
                "Save it with commas between the cells and points for decimals."
            )
        return "."
