"""Views of a record's bytes, and copies of those bytes, with no regard to its fields."""

from typing import Any, ClassVar, Protocol, TypeVar

from physics.core.roles import MODEL_TABLE, SCRATCH_TABLE
from physics.core.storage import Storage


class _Layout(Protocol):
    """What a view needs of `records.Layout`."""

    kind: Any
    starts: tuple[int, ...]
    blank_model: bytes
    blank_row: bytes

    def size(self, table: int) -> int: ...


class View:
    """A place in a `Storage`. Many views can show the same bytes."""

    _layout: ClassVar[_Layout]
    _storage: Storage
    _starts: tuple[int, ...]  # where it starts in each table, in bytes
    _is_raw = False
    _keeps_views = True  # of its parts, which is quicker; a fleet's records save the memory

    def _unknown(self, name: str) -> Exception:
        """The error for a name that is not one of its public fields."""
        return AttributeError(name)


Kind = TypeVar("Kind", bound=View)


def view_of(kind: type[Kind], storage: Storage, starts: tuple[int, ...], is_raw: bool) -> Kind:
    view = kind.__new__(kind)
    own = view.__dict__
    own["_storage"], own["_starts"] = storage, starts
    if is_raw:
        own["_is_raw"], own["_keeps_views"] = True, False
    return view


def blank_of(kind: type[Kind], is_raw: bool = False) -> Kind:
    """A record that holds the defaults, made without its constructor."""
    layout = kind._layout
    return view_of(kind, Storage(layout.blank_model, layout.blank_row), layout.starts, is_raw)


def copy_of(kind: type[Kind], source: View, is_raw: bool = False) -> Kind:
    """A copy with a row of its own, which shares the model until either is edited."""
    copy = blank_of(kind, is_raw)
    copy_tables(copy, source, *range(SCRATCH_TABLE))
    return copy


def raw(record: Kind) -> Kind:
    """The library's own view, which shows every field and writes any with no checks or notice."""
    if record._is_raw:
        return record
    view: Kind | None = record.__dict__.get("_raw")
    if view is None:
        kind: Any = record._layout.kind
        view = record.__dict__["_raw"] = view_of(kind, record._storage, record._starts, True)
    return view


def working_view(record: Kind) -> Kind:
    """A new raw view that keeps the views of its parts. It is quicker, and takes more memory."""
    view: Any = view_of(record._layout.kind, record._storage, record._starts, True)
    view.__dict__["_keeps_views"] = True
    return view  # type: ignore[no-any-return]


def formula_view(record: Kind) -> Kind:
    """The one `working_view` of a record whose readings users poll."""
    view: Kind | None = record.__dict__.get("_formula_view")
    if view is None:
        view = record.__dict__["_formula_view"] = working_view(record)
    return view


def read_bytes(record: View, table: int) -> bytes | memoryview:
    """A record's entry in one table. Use it at once: a row moves when its table grows."""
    storage, start, size = record._storage, record._starts[table], record._layout.size(table)
    if table == MODEL_TABLE:
        return storage.model[start : start + size]
    return storage.data[storage.base + start : storage.base + start + size]


def write_bytes(record: View, table: int, offset: int, data: bytes | memoryview) -> None:
    storage, start = record._storage, record._starts[table] + offset
    if table == MODEL_TABLE:
        storage.write_model(start, bytes(data))
    else:
        storage.data[storage.base + start : storage.base + start + len(data)] = data


def copy_tables(record: View, source: View, *tables: int) -> None:
    """Takes these tables' entries from a record of the same kind, with no checks or notice."""
    for table in tables:
        if table == MODEL_TABLE:
            _copy_model(record, source)
        else:
            write_bytes(record, table, 0, read_bytes(source, table))


def _copy_model(record: View, source: View) -> None:
    own, other, size = record._storage, source._storage, record._layout.size(MODEL_TABLE)
    if len(own.model) == len(other.model) == size:
        own.model, own.given = other.model, other.given
        return
    start, other_start = record._starts[MODEL_TABLE], source._starts[MODEL_TABLE]
    outside = {place for place in own.given if not 0 <= place - start < size}
    inside = {place - other_start for place in other.given if 0 <= place - other_start < size}
    own.given = frozenset(outside | {start + place for place in inside})
    write_bytes(record, MODEL_TABLE, 0, read_bytes(source, MODEL_TABLE))
