"""A growing array of records, in which a run of rows keeps its place until it is released."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.core.records import Record, Row


def blank_rows(kind: type[Record], count: int) -> NDArray[Any]:
    """An array of records that hold their defaults."""
    return np.frombuffer(bytearray(kind._blank * count), kind.dtype)


class Table:
    def __init__(self, kind: type[Record]) -> None:
        self.array = np.zeros(4, kind.dtype)
        self.used = 0
        self._rows: dict[int, Row] = {}
        self._free: defaultdict[int, list[int]] = defaultdict(list)  # first rows, by run length

    def place(self, records: Sequence[Record]) -> int:
        """Moves the records into consecutive rows, and returns the first."""
        free = self._free[len(records)]
        first = free.pop() if free else self._extend(len(records))
        for index, record in enumerate(records, first):
            row = self._rows[index] = record._row
            slot = self._slot(index)
            slot[:] = row.data
            row.data, row.index = slot, index
        return first

    def release(self, records: Sequence[Record]) -> None:
        """Gives a placed run its own storage again, so that it never sees its rows' next user."""
        if records:
            self._free[len(records)].append(records[0].row)
        for record in records:
            row = self._rows.pop(record.row)
            slot, row.data, row.index = row.data, memoryview(bytearray(row.data)), -1
            slot[:] = bytes(len(slot))

    def _slot(self, index: int) -> memoryview:
        return self.array[index : index + 1].view(np.uint8).data

    def _extend(self, count: int) -> int:
        first, self.used = self.used, self.used + count
        if self.used > len(self.array):
            old, self.array = self.array.view(np.uint8), np.zeros(2 * self.used, self.array.dtype)
            self.array.view(np.uint8)[: len(old)] = old
            for index, row in self._rows.items():
                row.data = self._slot(index)
        return first
