"""Records: objects whose attributes are declared fields, stored as rows of NumPy arrays.

A field that has help text is public. The others belong to the solver, and show only in the view
that `raw` gives.
"""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, ClassVar, TypeVar

import numpy as np

from physics.core.descriptor import Field
from physics.core.errors import InputError, check_kind, nearest
from physics.core.roles import (
    CONTROL,
    MODEL_TABLE,
    READING,
    ROW_TABLES,
    SCRATCH_TABLE,
    SETTING,
    STATE,
    TABLES,
    Role,
)
from physics.core.storage import Storage
from physics.core.strict import UnknownFieldError
from physics.core.views import View, blank_of, copy_of, copy_tables, view_of

ROW_HEADER = [("is_touched", np.bool_), ("model", np.int32)]
"""Whether the user has changed a control since the last tick, and the row of the shared model."""


class Layout:
    """Where a kind of record keeps its fields: a dtype for each table, and one for a whole row."""

    def __init__(self, kind: "type[Record]", fields: Mapping[str, Field[Any]]) -> None:
        self.kind, self.fields = kind, fields
        self.dtypes: dict[int, np.dtype[Any]] = {}
        for table in range(len(TABLES)):
            stored = [field for field in fields.values() if table in field.dtypes()]
            if stored:
                slots = [(field.slot, field.dtypes()[table]) for field in stored]
                dtype = self.dtypes[table] = np.dtype(slots, align=True)
                for field in stored:
                    field.offsets[table] = field.offset = _offset(dtype, field.slot)
        own = [(TABLES[t], dtype) for t, dtype in self.dtypes.items() if TABLES[t] in ROW_TABLES]
        header = ROW_HEADER if any(field.help for field in fields.values()) else []
        self.row = np.dtype([*header, *own], align=True)
        self.starts = tuple(_offset(self.row, n) if n in dict(own) else 0 for n in TABLES)
        blank = Storage(bytes(self.size(MODEL_TABLE)), bytes(self.row.itemsize))
        record = view_of(kind, blank, self.starts, is_raw=True)
        for field in fields.values():
            field.store_default(record)
        self.blank_model, self.blank_row = blank.model, bytes(blank.data)

    def size(self, table: int) -> int:
        return self.dtypes[table].itemsize if table in self.dtypes else 0


def _offset(dtype: np.dtype[Any], slot: str) -> int:
    slots: Mapping[str, Any] = dtype.fields or {}
    return int(slots[slot][1])


class Record(View):
    """A view of stored fields. Kernels take one table's row of it, annotated as `State[Kind]`.

    A facade names the fuller kind that it is stored as: `class Public(Fields, stored_as=Kind)`.
    """

    fields: ClassVar[dict[str, Field[Any]]] = {}
    """The public fields, by name."""
    _declared: ClassVar[dict[str, Field[Any]]] = {}
    _layout: ClassVar[Layout]

    def __init_subclass__(cls, stored_as: "type[Record] | None" = None) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        cls._declared = {**cls._declared, **own}
        cls.fields = {name: field for name, field in cls._declared.items() if field.help}
        if stored_as:
            cls._layout = stored_as._layout
        elif own:
            cls._layout = Layout(cls, cls._declared)

    def __init__(self, **values: Any) -> None:
        layout = self._layout
        storage = Storage(layout.blank_model, layout.blank_row)
        self.__dict__.update(_storage=storage, _starts=layout.starts)
        if values:
            self.update(**values)

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._declared.get(name)
        if field is not None and self._is_raw:
            field.store(self, value)
        elif field is not None:
            field.__set__(self, value)
        elif name.startswith("_") or hasattr(getattr(type(self), name, None), "__set__"):
            object.__setattr__(self, name, value)
        else:
            raise self._unknown(name)

    def _unknown(self, name: str) -> Exception:
        return unknown_field(type(self), name)

    def __dir__(self) -> list[str]:
        hidden = () if self._is_raw else self._declared.keys() - self.fields.keys()
        return [name for name in super().__dir__() if name not in hidden]

    def __getstate__(self) -> tuple[bytes, bytes, frozenset[int], list[Any]]:
        storage = copy_of(self._layout.kind, self)._storage
        held = [field.held(part) for part, field in self._handles()]
        return storage.model, bytes(storage.data), storage.given, held

    def __setstate__(self, state: tuple[bytes, bytes, frozenset[int], list[Any]]) -> None:
        """A copy has storage of its own, and belongs to nothing."""
        self.__dict__.update(_storage=Storage(*state[:3]), _starts=self._layout.starts)
        for (part, field), held in zip(self._handles(), state[3], strict=True):
            field.store(part, held)

    def _handles(self) -> list[tuple["Record", Field[Any]]]:
        return [(part, field) for _, part, field in self.walk(SETTING) if field.is_handle]

    def __repr__(self) -> str:
        shown = (f for f in self.fields.values() if f.public_role in (SETTING, CONTROL))
        values = ", ".join(f"{field.name}={field.load(self)!r}" for field in shown)
        return f"{type(self).__name__}({values})"

    def update(self, **values: Any) -> None:
        """Sets several fields as one edit. A dict updates a part in place."""
        computed = [name for name in values if name in self.fields and not _is_stored(self, name)]
        with self._storage.editing():
            for name in sorted(values, key=computed.__contains__):  # a rate needs its travel
                part = getattr(self, name, None) if isinstance(values[name], dict) else None
                if isinstance(part, Record):
                    part.update(**values[name])
                else:
                    setattr(self, name, values[name])

    def is_derived(self, name: str) -> bool:
        """Whether this setting still follows from others."""
        check_kind("The argument of is_derived", name, str)
        if (field := self.fields.get(name)) is None:
            raise self._unknown(name)
        return field.follows_others(self)

    def walk(self, *roles: Role) -> Iterator[tuple[str, "Record", Field[Any]]]:
        """Each public field of these roles, through all parts: (dotted path, its record, field)."""
        for name, field in self.fields.items():
            if isinstance(field, Part):
                for path, record, inner in field.load(self).walk(*roles):
                    yield f"{name}.{path}", record, inner
            elif field.public_role in roles:
                yield name, self, field


def _is_stored(record: Record, name: str) -> bool:
    return bool(record.fields[name].dtypes())


class Struct(Record):
    """A record of the solver's own, whose fields declare no roles and are stored together."""

    dtype: ClassVar[np.dtype[Any]]
    _is_raw = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.dtype = cls._layout.dtypes[STATE.table]

    @property
    def memory(self) -> memoryview:
        start = self._storage.base + self._starts[STATE.table]
        return self._storage.data[start : start + self.dtype.itemsize]


Kind = TypeVar("Kind", bound=Record)


class Part(Field[Kind]):
    """A record inside another. Assigning copies the settings, so one value can serve many.

    Each of its fields goes to the table of its own role. A `Struct` goes to that of `role`.
    """

    def __init__(self, kind: type[Kind], help: str = "", role: Role = STATE) -> None:
        super().__init__(SETTING if help else role, "", help)
        self.kind = kind
        self.tables = {table: table for table in kind._layout.dtypes}
        """For each table of its kind, the owner's table that holds it."""
        self._starts: dict[tuple[tuple[int, ...], int], tuple[int, ...]] = {}
        if issubclass(kind, Struct):
            self.tables = {STATE.table: role.table}

    def dtypes(self) -> Mapping[int, np.dtype[Any]]:
        return {outer: self.kind._layout.dtypes[inner] for inner, outer in self.tables.items()}

    def checked(self, value: Any) -> Kind:
        if not isinstance(value, self.kind):
            raise InputError(f"{self.name} must be a {self.kind.__name__}, not {value!r}.")
        return value

    def view(self, record: View, index: int = 0) -> Kind:
        starts = self._starts.get((record._starts, index))
        if starts is None:
            own = [0] * len(TABLES)
            for inner, outer in self.tables.items():
                skipped = index * self.kind._layout.size(inner)
                own[inner] = record._starts[outer] + self.offsets[outer] + skipped
            starts = self._starts[record._starts, index] = tuple(own)
        view = view_of(self.kind, record._storage, starts, record._is_raw)
        if record._keeps_views:
            view.__dict__["_keeps_views"] = True
        return view

    def load(self, record: View) -> Kind:
        view: Kind | None = record.__dict__.get(self.name)
        if view is None:
            view = self.view(record)
            if record._keeps_views:
                record.__dict__[self.name] = view
        return view

    def store(self, record: View, value: Kind) -> None:
        copy_tables(self.load(record), value, *self._stored_tables())

    def store_default(self, record: View) -> None:
        self.store(record, blank_of(self.kind))

    def _stored_tables(self) -> list[int]:
        return [inner for inner, outer in self.tables.items() if outer != SCRATCH_TABLE]

    def _change_setting(self, record: View, value: Any) -> None:
        copy_tables(self.load(record), self.checked(value), MODEL_TABLE)


class PartList(Field[list[Kind]]):
    """A fixed number of parts of one kind."""

    def __init__(self, kind: type[Kind], count: int, role: Role = STATE) -> None:
        super().__init__(role, "", "")
        self.part, self.count = Part(kind, role=role), count
        self.part.offsets = self.offsets

    def dtypes(self) -> Mapping[int, np.dtype[Any]]:
        return {t: np.dtype((dtype, (self.count,))) for t, dtype in self.part.dtypes().items()}

    def load(self, record: View) -> list[Kind]:
        return [self.part.view(record, index) for index in range(self.count)]

    def store_default(self, record: View) -> None:
        blank = blank_of(self.part.kind)
        for item in self.load(record):
            copy_tables(item, blank, *self.part._stored_tables())


def derive(record: Record, **values: Any) -> None:
    """Fills those of the named settings that the user has left out."""
    for name, value in values.items():
        if (field := record.fields[name]).follows_others(record):
            field.store(record, value)


def unknown_field(kind: type[Record], name: str) -> UnknownFieldError:
    offer = nearest_field(kind, name, SETTING, CONTROL, READING)
    return UnknownFieldError(f"{kind.__name__} has no '{name}'. {offer}")


def nearest_field(kind: type[Record], name: str, *roles: Role) -> str:
    """Offers the field of these roles whose own name is most like `name`, in any part."""
    paths = [path for path, _, _ in blank_of(kind).walk(*roles)]
    if SETTING in roles:
        paths += [key for key, field in kind.fields.items() if isinstance(field, Part)]
    by_name = {path.rpartition(".")[2]: path for path in sorted(paths, key=len, reverse=True)}
    match = get_close_matches(name.casefold(), by_name, n=1, cutoff=0.0)
    return nearest(name, (by_name[word] for word in match))
