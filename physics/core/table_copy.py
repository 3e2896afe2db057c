"""`TableCopy`: a table's rows as they were at one time, for a snapshot."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from physics.core.copies import snapshot_bytes, snapshot_span
from physics.core.records import Record
from physics.core.tables import Table

_SPARES: WeakKeyDictionary[Table, NDArray[np.uint64]] = WeakKeyDictionary()
"""The memory that `shrink` has freed. Copying into new pages takes ten times as long."""


class TableCopy:
    """Making one is a single copy of memory. `shrink` can follow when there is time for it."""

    def __init__(self, table: Table) -> None:
        self._shape = table.used, table.rows.itemsize
        self._span = snapshot_span(table.kind._layout)
        self._table, words = table, table.rows[: table.used].view(np.uint64)
        spare = _SPARES.pop(table, words[:0])
        self._words = spare if 0 < len(spare) == len(words) else np.empty_like(words)
        self._words[:] = words
        self._is_stored: NDArray[np.uint8] | None = None  # a bit for each word, once shrunk

    def shrink(self) -> Iterator[None]:
        """Leaves out the words that are zero, which are most of them. It yields between steps."""
        is_stored = self._words != 0
        yield
        _SPARES[self._table] = self._words
        self._words, self._is_stored = self._words[is_stored], np.packbits(is_stored)
        yield

    def rows(self) -> NDArray[np.uint8]:
        """The bytes of each row that a snapshot restores."""
        words = self._words
        if self._is_stored is not None:
            is_stored = np.unpackbits(self._is_stored).view(np.bool_)
            words = np.zeros(len(is_stored), np.uint64)
            words[is_stored] = self._words
        count, size = self._shape
        return words.view(np.uint8)[: count * size].reshape(count, size)[:, self._span]


def restore_run(records: Sequence[Record], rows: NDArray[np.uint8], first: int) -> None:
    """Gives records the saved rows from `first` on, wherever their own rows now are."""
    for index, record in enumerate(records, first):
        snapshot_bytes(record)[:] = rows[index].data
