"""Reads and writes public fields in many rows of a table at once, by their dotted names."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.core.columns import Columns, Leaf, Source
from physics.core.descriptor import Field
from physics.core.errors import InputError
from physics.core.fields import Choice, numbers_in
from physics.core.records import Layout, Part, Record, unknown_field
from physics.core.roles import CONTROL

Array = NDArray[Any]


class Rows(Protocol):
    """Rows of one kind of record, and the models that they name."""

    kind: type[Record]
    rows: Array

    @property
    def models(self) -> Array: ...


class _Found(NamedTuple):
    owner: type[Record]
    parts: tuple[Part[Any], ...]
    leaf: Leaf


@cache
def _find(layout: Layout, path: str) -> _Found:
    kind = layout.kind
    *parents, name = path.split(".")
    parts = []
    for parent in parents:
        part = _public_field(kind, parent)
        if not isinstance(part, Part):
            raise InputError(f"'{parent}' has no parts, so there is no '{path}'.")
        kind = part.kind
        parts.append(part)
    field = _public_field(kind, name)
    if isinstance(field, Part):
        raise InputError(
            f"'{path}' is a part. Name a field, as in '{path}.{min(field.kind.fields)}'."
        )
    return _Found(kind, tuple(parts), Leaf((*parents, field.slot), field, field.table))


def _public_field(kind: type[Record], name: str) -> Field[Any]:
    if name not in kind.fields:
        raise unknown_field(kind, name)
    return kind.fields[name]


def read_field(table: Rows, rows: Array, path: str) -> Array:
    """A new array of what users would read on each of these records."""
    owner, parts, leaf = _find(table.kind._layout, path)
    source, field = Source(table.rows, table.models, rows), leaf.field
    if field.formula:
        return np.asarray(Columns(owner, source, parts).evaluate(field))
    return (
        np.array(field.choices)[source.read(leaf)]
        if isinstance(field, Choice)
        else source.read(leaf)
    )


def write_controls(table: Rows, rows: Array, prefix: str, values: Mapping[str, ArrayLike]) -> None:
    """Each value is one for all rows, or one for each. If any is refused, none is written."""
    leaves = [_find(table.kind._layout, prefix + name).leaf for name in values]
    arrays = [_checked(x.field, v, len(rows)) for x, v in zip(leaves, values.values(), strict=True)]
    source = Source(table.rows, table.models)
    for leaf, array in zip(leaves, arrays, strict=True):
        column = source.column(leaf)
        table.rows["is_touched"][rows[column[rows] != array]] = True
        column[rows] = array


def _checked(field: Field[Any], value: ArrayLike, count: int) -> Array:
    if field.public_role is not CONTROL:
        raise InputError(f"'{field.name}' cannot be set for a whole fleet. Set it on each member.")
    array = numbers_in(value)
    if array is None or array.shape not in ((), (count,)):
        raise InputError(f"{field.name} must be one number, or {count} of them.")
    if array.size:
        # A NaN is both the least and the greatest. A fraction of a gear may lie between them.
        is_real = field.dtype is not None and field.dtype.kind == "f"
        for number in (array.min(), array.max()) if is_real else np.unique(array):
            field.checked(number.item())
    return array
