"""The tire files that wheels use. Each has one row of coefficients, which all its wheels share."""

import threading
from os import PathLike
from typing import Any

import numpy as np

from physics.core.descriptor import Field
from physics.core.errors import InputError
from physics.core.fields import Integer
from physics.core.roles import SETTING
from physics.core.views import View, read_bytes
from physics.tire.coefficients import COEFFICIENTS
from physics.tire.magic_formula import MagicFormula

NO_FILE = 0


class _Library:
    """Rows are only ever added, one for each file and each edit of it."""

    def __init__(self) -> None:
        self.tires: list[MagicFormula | None] = [None]
        self.array = np.zeros(1, COEFFICIENTS)
        self._rows: dict[MagicFormula, int] = {}
        self._lock = threading.Lock()

    def row_of(self, tire: MagicFormula) -> int:
        with self._lock:
            if tire not in self._rows:
                array = np.zeros(len(self.array) + 1, COEFFICIENTS)
                array[:-1] = self.array
                array[-1] = tuple(getattr(tire.coefficients, n) for n in COEFFICIENTS.names or ())
                self.array, self._rows[tire] = array, len(self.tires)
                self.tires.append(tire)
            return self._rows[tire]


LIBRARY = _Library()


class TireFile(Field[Any]):
    """Reads as the path of a `.tir` file, or "". Kernels read its row as `<name>_row`."""

    dtype, codec = Integer.dtype, Integer.codec
    is_handle = True

    def __init__(self, help: str) -> None:
        super().__init__(SETTING, "", help, "")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.slot = name, f"{name}_row"

    def checked(self, value: Any) -> MagicFormula | None:
        if not isinstance(value, str | PathLike | MagicFormula | None):
            raise InputError(f"{self.name} must be the path of a .tir file, not {value!r}.")
        if isinstance(value, MagicFormula):
            return value
        return MagicFormula.load(value) if value else None

    def decode(self, numbers: tuple[Any, ...]) -> str:
        tire = LIBRARY.tires[numbers[0]]
        return str(tire.path) if tire else ""

    def encode(self, value: MagicFormula | None) -> bytes:
        return self.codec.pack(LIBRARY.row_of(value) if value else NO_FILE)

    def held(self, record: View) -> MagicFormula | None:
        row: int = self.codec.unpack_from(read_bytes(record, self.table), self.offset)[0]
        return LIBRARY.tires[row]
