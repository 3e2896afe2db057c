"""`Columns`: many records of one kind, whose fields read as NumPy arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.core.descriptor import Field
from physics.core.fields import Choice, Rotation, Vector
from physics.core.records import Part, PartList, Record
from physics.core.roles import MODEL_TABLE, TABLES
from physics.core.storage import Storage
from physics.core.vectors import Frame, Vec3

Array = NDArray[Any]


@dataclass(frozen=True)
class Leaf:
    """A stored field, found from the top of a record."""

    path: tuple[str, ...]  # of slots
    field: Any  # a `Field`
    table: int
    is_local: bool = False


def leaves(kind: type[Record]) -> Iterator[Leaf]:
    """Every stored field of a kind, through all its parts."""
    for field in kind._layout.fields.values():
        part = field.part if isinstance(field, PartList) else field
        if isinstance(part, Part):
            for leaf in leaves(part.kind):
                path, is_local = (field.slot, *leaf.path), leaf.is_local or field.is_local
                yield Leaf(path, leaf.field, part.tables[leaf.table], is_local)
        elif field.dtype is not None:
            yield Leaf((field.slot,), field, field.table, field.is_local)


def _joined_rows(storages: Sequence[Storage], size: int) -> bytearray:
    return bytearray().join([each.data[each.base : each.base + size] for each in storages])


class Source:
    """Rows, and the models that they name. `index` picks some of the rows."""

    is_lasting = False  # whether what `read` has returned stays right, and so can be kept

    def __init__(self, rows: Array, models: Array, index: Array | slice = slice(None)) -> None:
        self.rows, self.models, self.index = rows, models, index

    @classmethod
    def copied_from(cls, kind: type[Record], records: Sequence[Record]) -> "Source":
        """A copy of whole records, wherever their rows are."""
        layout, storages = kind._layout, [record._storage for record in records]
        rows = np.frombuffer(_joined_rows(storages, layout.row.itemsize), layout.row)
        if MODEL_TABLE not in layout.dtypes:
            return cls(rows, rows[:0])
        rows["model"] = np.arange(len(rows))
        models = b"".join([storage.model for storage in storages])
        return cls(rows, np.frombuffer(models, layout.dtypes[MODEL_TABLE]))

    def column(self, leaf: Leaf) -> Array:
        """The field in every row, or every model, as a view that can be written."""
        values = self.models if leaf.table == MODEL_TABLE else self.rows[TABLES[leaf.table]]
        for slot in leaf.path:
            values = values[slot]
        return values

    def read(self, leaf: Leaf) -> Array:
        index = self.rows["model"][self.index] if leaf.table == MODEL_TABLE else self.index
        values: Array = self.column(leaf)[index]
        return values


class LastingSource(Source):
    """Rows that are read as views. It holds for as long as no row gets another model."""

    is_lasting = True

    def read(self, leaf: Leaf) -> Array:
        values = super().read(leaf)
        values.flags.writeable = leaf.table != MODEL_TABLE  # those are copies, which readers share
        return values


@cache
def _leaf_of(parts: tuple[Part[Any], ...], field: Field[Any]) -> Leaf:
    table = field.table
    for part in reversed(parts):
        table = part.tables[table]
    return Leaf((*(part.slot for part in parts), field.slot), field, table)


class Columns:
    """Reads like a raw record, with an array for each number: `wheels.spring.length`."""

    def __init__(
        self,
        kind: type[Record],
        source: Source,
        parts: tuple[Part[Any], ...] = (),
        has_tuples: bool = False,
    ) -> None:
        self._kind, self._source, self._parts = kind, source, parts
        self._has_tuples = has_tuples  # a vector is a `Vec3` of arrays, as formulas need

    def __getattr__(self, name: str) -> Any:
        field = self._kind._layout.fields[name]
        if isinstance(field, Part):
            parts = (*self._parts, field)
            inner = self.__dict__[name] = Columns(field.kind, self._source, parts, self._has_tuples)
            return inner
        if field.dtype is None:
            return self.evaluate(field)
        values = self._read(field)
        if self._source.is_lasting and not isinstance(field, Choice):
            self.__dict__[name] = values
        return values

    def _read(self, field: Field[Any]) -> Any:
        values = self._source.read(_leaf_of(self._parts, field))
        if isinstance(field, Choice):
            return np.array(field.choices)[values]
        if self._has_tuples and isinstance(field, Vector):
            return Vec3(*values.T)
        if self._has_tuples and isinstance(field, Rotation):
            return Frame(*(Vec3(*axis) for axis in values.transpose(1, 2, 0)))
        return values

    @cached_property
    def _with_tuples(self) -> "Columns":
        return Columns(self._kind, self._source, self._parts, has_tuples=True)

    def evaluate(self, field: Field[Any]) -> Any:
        """Applies a field's formula to all the records at once."""
        assert field.formula
        values = field.formula(self if self._has_tuples else self._with_tuples)
        is_stacked = isinstance(values, tuple) and not self._has_tuples
        return np.stack(values, axis=-1) if is_stacked else values


class CopiedColumns:
    """The columns of some records, wherever their rows are. Settings are read once an edit."""

    def __init__(self, kind: type[Record], records: Sequence[Record]) -> None:
        self._kind, self._records = kind, records
        self._storages = [record._storage for record in records]
        self._models: list[bytes] | None = None

    def read(self) -> Any:
        """They hold until the next call."""
        models = [storage.model for storage in self._storages]
        if models != self._models:
            self._models = models
            self._source = LastingSource.copied_from(self._kind, self._records)
            self._columns = Columns(self._kind, self._source)
        else:
            rows = self._source.rows
            rows.view(np.uint8).data[:] = _joined_rows(self._storages, rows.itemsize)
            rows["model"] = np.arange(len(rows))
        return self._columns
