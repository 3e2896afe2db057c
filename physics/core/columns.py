"""`Columns`: many records of one kind, whose fields read as NumPy arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.core.fields import Choice, Rotation, Vector
from physics.core.records import Field, Part, PartList, Record
from physics.core.roles import MODEL_TABLE, TABLES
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


class Source:
    """Rows, and the models that they name. `index` picks some of the rows."""

    def __init__(self, rows: Array, models: Array, index: Array | slice = slice(None)) -> None:
        self.rows, self.models, self.index = rows, models, index

    @classmethod
    def copied_from(cls, kind: type[Record], records: Sequence[Record]) -> "Source":
        """A copy of whole records, wherever their rows are."""
        layout, storages = kind._layout, [record._storage for record in records]
        size = layout.row.itemsize
        data = bytearray().join([each.data[each.base : each.base + size] for each in storages])
        rows = np.frombuffer(data, layout.row)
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
        values = self._source.read(self._leaf(field))
        if isinstance(field, Choice):
            return np.array(field.choices)[values]
        if self._has_tuples and isinstance(field, Vector):
            return Vec3(*values.T)
        if self._has_tuples and isinstance(field, Rotation):
            return Frame(*(Vec3(*axis) for axis in values.transpose(1, 2, 0)))
        return values

    def _leaf(self, field: Field[Any]) -> Leaf:
        table = field.table
        for part in reversed(self._parts):
            table = part.tables[table]
        return Leaf((*(part.slot for part in self._parts), field.slot), field, table)

    def evaluate(self, field: Field[Any]) -> Any:
        """Applies a field's formula to all the records at once."""
        assert field.formula
        values = field.formula(Columns(self._kind, self._source, self._parts, has_tuples=True))
        is_stacked = isinstance(values, tuple) and not self._has_tuples
        return np.stack(values, axis=-1) if is_stacked else values
