"""Copies of a record's changing fields: for snapshots, resets and saved states.

Each follows from the declared roles alone, so a new field needs no code here.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.columns import Leaf, Source, leaves
from physics.core.records import Layout, Record
from physics.core.roles import CONTROL, MODEL_TABLE, READING, STATE

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.intp]


def row_bytes(record: Record) -> Bytes:
    """A view of a whole record's row, to use at once."""
    storage = record._storage
    return np.frombuffer(storage.data, np.uint8, record._layout.row.itemsize, storage.base)


def _blank_source(kind: type[Record]) -> Source:
    layout = kind._layout
    return Source(np.zeros(1, layout.row), np.zeros(1, layout.dtypes.get(MODEL_TABLE, np.uint8)))


@cache
def offsets_of(layout: Layout, leaf: Leaf) -> Offsets:
    """Where a field's bytes are in a row, or in a model."""
    source = _blank_source(layout.kind)
    column = source.column(leaf)
    column[...] = np.frombuffer(b"\xff" * column.itemsize, column.dtype)[0]
    marked = source.models if leaf.table == MODEL_TABLE else source.rows
    return np.flatnonzero(marked.view(np.uint8))


def _joined(kind: type[Record], chosen: Iterable[Leaf]) -> Offsets:
    return np.concatenate(
        [np.zeros(0, np.intp), *(offsets_of(kind._layout, leaf) for leaf in chosen)]
    )


@cache
def snapshot_span(layout: Layout) -> slice:
    """The bytes of a row from its controls on."""
    tables = [table for table in (CONTROL.table, STATE.table) if table in layout.dtypes]
    return slice(layout.starts[tables[0]], layout.row.itemsize)


def snapshot_bytes(record: Record) -> memoryview:
    """A view of its controls and state, and of the readings, so that they show that moment too."""
    storage, span = record._storage, snapshot_span(record._layout)
    return storage.data[storage.base + span.start : storage.base + span.stop]


@cache
def reset_offsets(layout: Layout) -> Offsets:
    """The bytes of a row that a reset replaces."""
    kind, tables = layout.kind, (STATE.table, READING.table)
    return _joined(kind, (x for x in leaves(kind) if x.table in tables and not x.field.is_kept))


def reset_state(record: Record, template: Record) -> None:
    """Takes the state and readings of a record of the same kind, except what is `kept`."""
    offsets = reset_offsets(record._layout)
    row_bytes(record)[offsets] = row_bytes(template)[offsets]


class SavedLayout(NamedTuple):
    """The controls and the state that mean the same in any world, packed together."""

    leaves: dict[str, Leaf]  # by dotted name
    dtype: np.dtype[Any]
    offsets: Offsets
    blank: bytes


def saved_layout(kind: type[Record]) -> SavedLayout:
    return _saved_layout(kind._layout)


@cache
def _saved_layout(layout: Layout) -> SavedLayout:
    kind = layout.kind
    tables, source = (CONTROL.table, STATE.table), _blank_source(kind)
    saved = {".".join(x.path): x for x in leaves(kind) if x.table in tables and not x.is_local}
    columns = {name: source.column(leaf) for name, leaf in saved.items()}
    dtype = np.dtype([(name, column.dtype, column.shape[1:]) for name, column in columns.items()])
    offsets = _joined(kind, saved.values())
    blank = np.frombuffer(kind._layout.blank_row, np.uint8)[offsets]
    return SavedLayout(saved, dtype, offsets, blank.tobytes())


def pack(kind: type[Record], records: Sequence[Record]) -> bytes:
    offsets = saved_layout(kind).offsets
    return b"".join([row_bytes(record)[offsets].tobytes() for record in records])


def unpack(kind: type[Record], records: Sequence[Record], data: bytes) -> None:
    """The rest of their state, and their readings, go back to the defaults."""
    offsets, span = saved_layout(kind).offsets, snapshot_span(kind._layout)
    blank = np.frombuffer(kind._layout.blank_row, np.uint8)[span]
    packed = np.frombuffer(data, np.uint8).reshape(len(records), len(offsets))
    for record, own in zip(records, packed, strict=True):
        row = row_bytes(record)
        row[span] = blank
        row[offsets] = own
