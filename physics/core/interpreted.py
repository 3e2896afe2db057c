"""Gives uncompiled kernels the same view of records that compiled ones have."""

from typing import Any

import numpy as np

from physics.core.compiler import TUPLE_SLOTS


class _Rows:
    def __init__(self, array: np.ndarray[Any, Any]) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        return interpret(self._array[index])

    def __setitem__(self, index: Any, row: "_Row") -> None:
        self._array[index] = row._record


class _Row:
    _record: np.void

    def __init__(self, record: np.void) -> None:
        self.__dict__["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return _slot_value(self._record[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = value._record if isinstance(value, _Row) else value


def _slot_value(value: Any) -> Any:
    if value.dtype == np.float64 and value.shape in TUPLE_SLOTS:
        return TUPLE_SLOTS[value.shape](*map(_slot_value, value))
    return interpret(value)


def interpret(value: Any) -> Any:
    """Wraps the records in an entry's argument so that their slots read as attributes."""
    if isinstance(value, np.void):
        return _Row(value)
    if isinstance(value, np.ndarray) and value.dtype.names:
        return _Rows(value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(interpret, value))
    return value
