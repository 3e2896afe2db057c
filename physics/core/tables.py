"""The arrays that hold all records of one kind: a row for each, and each distinct model once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.core.columns import Columns, LastingSource
from physics.core.records import Record, Struct
from physics.core.roles import MODEL_TABLE, SCRATCH_TABLE
from physics.core.storage import Storage

FIRST_CAPACITY = 4
GROWTH = 1.25  # copying costs little beside making a record, so the spare room is kept small


def blank_rows(kind: type[Struct], count: int) -> NDArray[Any]:
    """An array of structs that hold their defaults."""
    return np.frombuffer(bytearray(kind._layout.blank_row * count), kind.dtype)


def scratch_dtype(kind: type[Record]) -> np.dtype[Any]:
    return kind._layout.dtypes[SCRATCH_TABLE]


def row_of(record: Record) -> int:
    """Its index in its table, or -1 while it is in none."""
    return record._storage.row


def _grown(array: NDArray[Any], count: int) -> NDArray[Any]:
    grown = np.zeros(int(GROWTH * count) + 1, array.dtype)
    grown.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return grown


class Table:
    """A run of rows keeps its place until it is released. Unused rows are zeros."""

    def __init__(self, kind: type[Record]) -> None:
        self.kind, layout = kind, kind._layout
        self.rows = np.zeros(FIRST_CAPACITY, layout.row)
        self.used = 0
        self._columns: Columns | None = None
        self._memory = self.rows.view(np.uint8).data
        self._storages: dict[int, Storage] = {}
        self._free: defaultdict[int, list[int]] = defaultdict(list)  # first rows, by run length
        self._pool = _ModelPool(kind) if MODEL_TABLE in layout.dtypes else None

    @property
    def models(self) -> NDArray[Any]:
        return self._pool.array if self._pool else self.rows[:0]

    def columns(self) -> Any:
        """All rows up to the last in use, to read until the next tick."""
        if self._columns is None:
            source = LastingSource(self.rows, self.models, slice(self.used))
            self._columns = Columns(self.kind, source)
        return self._columns

    def place(self, records: Sequence[Record]) -> int:
        """Moves the records into consecutive rows, and returns the first."""
        free, size, self._columns = self._free[len(records)], self.rows.itemsize, None
        first = free.pop() if free else self._extend(len(records))
        for row, record in enumerate(records, first):
            storage = self._storages[row] = record._storage
            self._memory[row * size : (row + 1) * size] = storage.data
            storage.data, storage.base, storage.row = self._memory, row * size, row
            if self._pool:
                self.rows["model"][row] = self._pool.acquire(storage)
        return first

    def release(self, records: Sequence[Record]) -> None:
        """Gives a placed run its own storage again, so that it never sees its rows' next user."""
        size, self._columns = self.rows.itemsize, None
        if records:
            self._free[len(records)].append(row_of(records[0]))
        for record in records:
            storage = self._storages.pop(row_of(record))
            if self._pool:
                self._pool.release(int(self.rows["model"][storage.row]))
            slot = storage.data[storage.base : storage.base + size]
            storage.data, storage.base, storage.row = memoryview(bytearray(slot)), 0, -1
            slot[:] = bytes(size)

    def publish(self, record: Record) -> None:
        """Shows kernels a placed record's model as it is now."""
        assert self._pool
        models, row, self._columns = self.rows["model"], row_of(record), None
        former, models[row] = int(models[row]), self._pool.acquire(record._storage)
        self._pool.release(former)

    def _extend(self, count: int) -> int:
        first, self.used = self.used, self.used + count
        if self.used > len(self.rows):
            self.rows = _grown(self.rows, self.used)
            self._memory = self.rows.view(np.uint8).data
            for storage in self._storages.values():
                storage.data = self._memory
        return first


class _ModelPool:
    """Records whose models are equal share one row, and one copy of its bytes.

    Row 0 holds the defaults, so that an unused row of the table reads as a plain record.
    """

    def __init__(self, kind: type[Record]) -> None:
        layout = kind._layout
        self.array = np.zeros(FIRST_CAPACITY, layout.dtypes[MODEL_TABLE])
        self._rows: dict[bytes, int] = {}
        self._models: dict[int, bytes] = {}
        self._users: Counter[int] = Counter()
        self._free: list[int] = []
        self.acquire(Storage(layout.blank_model, b""))

    def acquire(self, storage: Storage) -> int:
        row = self._rows.get(storage.model)
        if row is None:
            row = self._free.pop() if self._free else len(self._rows)
            if row == len(self.array):
                self.array = _grown(self.array, row + 1)
            self.array[row : row + 1].view(np.uint8).data[:] = storage.model
            self._rows[storage.model], self._models[row] = row, storage.model
        storage.model = self._models[row]
        self._users[row] += 1
        return row

    def release(self, row: int) -> None:
        self._users[row] -= 1
        if not self._users[row]:
            del self._rows[self._models.pop(row)]
            self._free.append(row)
