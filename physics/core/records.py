"""Records: objects whose attributes are declared fields, stored as rows of NumPy arrays.

A field that has help text is public. The others belong to the solver, and show only in the view
that `raw` gives.
"""

from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from struct import Struct as Codec
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np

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

Value = TypeVar("Value")
Range = tuple[float, float]
ANY: Range = (-np.inf, np.inf)

ROW_HEADER = [("is_touched", np.bool_), ("model", np.int32)]
"""Whether the user has changed a control since the last tick, and the row of the shared model."""


class RemovedError(RuntimeError):
    """Something was used after its removal from the simulation."""


class Field(Generic[Value]):
    """One declaration, from which storage, validation, saved states, panels and docs all follow.

    A `derived` setting follows from others, such as the mass, until it is set. Setting it to
    `None` hands it back.
    """

    dtype: np.dtype[Any] | None = None  # None for a field that has no slot of its own
    codec: Codec
    formula: Callable[[Any], Any] | None = None  # what users read, from the raw record
    is_structural = is_local = is_kept = False
    is_scalar = False  # whether its slot holds just the value, with nothing to decode
    is_handle = False  # whether its slot is an index that means nothing in another process

    def __init__(
        self,
        role: Role,
        unit: str,
        help: str,
        default: Any = None,
        within: Range = ANY,
        derived: bool = False,
    ) -> None:
        self.role, self.unit, self.help = role, unit, help
        self.default, self.within, self.derived = default, within, derived
        self.table = role.table
        self.offsets: dict[int, int] = {}  # by table
        self.offset = 0
        self.public_role: Role | None = None
        """What users know it as: a setting, a control or a reading."""
        if help:
            self.public_role = role if role in (SETTING, CONTROL) else READING

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.slot = name

    def structural(self) -> Self:
        """Marks a setting that a vehicle is built around, and that only a blueprint can change."""
        self.is_structural = True
        return self

    def settable(self) -> Self:
        """Marks state that users may set, as they set a control."""
        self.public_role = CONTROL
        return self

    def local(self) -> Self:
        """Marks state that refers to one world, as a body's index does. Saved states skip it."""
        self.is_local = True
        return self

    def kept(self) -> Self:
        """Marks state that a reset leaves as it is."""
        self.is_kept = True
        return self

    def reads_as(self, formula: Callable[[Any], Any]) -> Self:
        """Lets users read more than the stored command, such as its sum with the driver's."""
        self.formula = formula
        return self

    def dtypes(self) -> Mapping[int, np.dtype[Any]]:
        """Its slot in each table that holds any of it."""
        return {} if self.dtype is None else {self.table: self.dtype}

    def checked(self, value: Any) -> Value:
        """`value` in its proper type. Raises `InputError` if it is not allowed."""
        raise UnknownFieldError(f"'{self.name}' cannot be set.")

    def decode(self, numbers: tuple[Any, ...]) -> Value:
        value: Value = numbers[0]
        return value

    def encode(self, value: Value) -> bytes:
        return self.codec.pack(value)

    def load(self, record: "Record") -> Value:
        storage, start = record._storage, record._starts[self.table] + self.offset
        if self.table == MODEL_TABLE:
            numbers = self.codec.unpack_from(storage.model, start)
        else:
            numbers = self.codec.unpack_from(storage.data, storage.base + start)
        return numbers[0] if self.is_scalar else self.decode(numbers)

    def held(self, record: "Record") -> Any:
        """What `store` takes to give the slot its present meaning. A handle's is its object."""
        return self.load(record)

    def store(self, record: "Record", value: Value) -> None:
        """Writes with no checks and no notice."""
        data = self.codec.pack(value) if self.is_scalar else self.encode(value)
        if self.table == MODEL_TABLE:
            record._storage.write_model(record._starts[MODEL_TABLE] + self.offset, data)
        else:
            write_bytes(record, self.table, self.offset, data)

    def follows_others(self, record: "Record") -> bool:
        return (
            self.derived and record._starts[MODEL_TABLE] + self.offset not in record._storage.given
        )

    def store_default(self, record: "Record") -> None:
        if self.default is not None and self.dtype is not None and self.table != SCRATCH_TABLE:
            self.store(record, self.default)

    def evaluate(self, record: "Record") -> Value:
        assert self.formula
        return self.decode((np.asarray(self.formula(formula_view(record))).item(),))

    @overload
    def __get__(self, record: None, owner: type) -> Self: ...
    @overload
    def __get__(self, record: "Record", owner: type) -> Value: ...
    def __get__(self, record: "Record | None", owner: type) -> Self | Value:
        if record is None:
            return self
        if not record._is_raw:
            if self.public_role is None or self.public_role in record._storage.refused:
                raise self._refusal(record)
            if self.formula:
                return self.evaluate(record)
        if not self.is_scalar:  # a record may have kept the view of a part
            kept: Value | None = record.__dict__.get(self.name)
            return self.load(record) if kept is None else kept
        storage, start = record._storage, record._starts[self.table] + self.offset
        if self.table == MODEL_TABLE:  # as `load` does, without a second call
            return self.codec.unpack_from(storage.model, start)[0]  # type: ignore[no-any-return]
        return self.codec.unpack_from(storage.data, storage.base + start)[0]  # type: ignore[no-any-return]

    def __set__(self, record: "Record", value: Any) -> None:
        storage, role = record._storage, self.public_role
        if role is None or role in storage.refused:
            raise self._refusal(record)
        if role is CONTROL:
            value = self.checked(value)
            if value != self.load(record):
                self.store(record, value)
                storage.is_touched = True  # which wakes a sleeper
        elif role is READING:
            raise UnknownFieldError(f"'{self.name}' is a reading, so it cannot be set.")
        elif self.is_structural and storage.on_change:
            how = "vehicle.apply(vehicle.blueprint.with_values(...))"
            raise UnknownFieldError(f"'{self.name}' reshapes the vehicle. Use {how}.")
        elif self.dtype is not None and not storage.on_change:  # one write, with nothing to undo
            self._change_setting(record, value)
        else:
            with storage.editing():
                self._change_setting(record, value)

    def _change_setting(self, record: "Record", value: Any) -> None:
        storage, place = record._storage, {record._starts[MODEL_TABLE] + self.offset}
        if value is None and self.derived:
            storage.given -= place
        else:
            self.store(record, self.checked(value))
            if self.derived:
                storage.given |= place

    def _refusal(self, record: "Record") -> Exception:
        if self.public_role is None:
            return unknown_field(type(record), self.name)
        kind = type(record).__name__
        return RemovedError(f"{kind}.{self.name}: this was removed from its simulation.")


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


class Record:
    """A view of stored fields. Kernels take one table's row of it, annotated as `State[Kind]`.

    A facade names the fuller kind that it is stored as: `class Public(Fields, stored_as=Kind)`.
    """

    fields: ClassVar[dict[str, Field[Any]]] = {}
    """The public fields, by name."""
    _declared: ClassVar[dict[str, Field[Any]]] = {}
    _layout: ClassVar[Layout]
    _storage: Storage
    _starts: tuple[int, ...]  # where it starts in each table, in bytes
    _is_raw = False
    _keeps_views = True  # of its parts, which is quicker; a fleet's records save the memory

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
            raise unknown_field(type(self), name)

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
            raise unknown_field(type(self), name)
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

    def view(self, record: Record, index: int = 0) -> Kind:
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

    def load(self, record: Record) -> Kind:
        view: Kind | None = record.__dict__.get(self.name)
        if view is None:
            view = self.view(record)
            if record._keeps_views:
                record.__dict__[self.name] = view
        return view

    def store(self, record: Record, value: Kind) -> None:
        copy_tables(self.load(record), value, *self._stored_tables())

    def store_default(self, record: Record) -> None:
        self.store(record, blank_of(self.kind))

    def _stored_tables(self) -> list[int]:
        return [inner for inner, outer in self.tables.items() if outer != SCRATCH_TABLE]

    def _change_setting(self, record: Record, value: Any) -> None:
        copy_tables(self.load(record), self.checked(value), MODEL_TABLE)


class PartList(Field[list[Kind]]):
    """A fixed number of parts of one kind."""

    def __init__(self, kind: type[Kind], count: int, role: Role = STATE) -> None:
        super().__init__(role, "", "")
        self.part, self.count = Part(kind, role=role), count
        self.part.offsets = self.offsets

    def dtypes(self) -> Mapping[int, np.dtype[Any]]:
        return {t: np.dtype((dtype, (self.count,))) for t, dtype in self.part.dtypes().items()}

    def load(self, record: Record) -> list[Kind]:
        return [self.part.view(record, index) for index in range(self.count)]

    def store_default(self, record: Record) -> None:
        blank = blank_of(self.part.kind)
        for item in self.load(record):
            copy_tables(item, blank, *self.part._stored_tables())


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


def copy_of(kind: type[Kind], source: Record, is_raw: bool = False) -> Kind:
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


def read_bytes(record: Record, table: int) -> bytes | memoryview:
    """A record's entry in one table. Use it at once: a row moves when its table grows."""
    storage, start, size = record._storage, record._starts[table], record._layout.size(table)
    if table == MODEL_TABLE:
        return storage.model[start : start + size]
    return storage.data[storage.base + start : storage.base + start + size]


def write_bytes(record: Record, table: int, offset: int, data: bytes | memoryview) -> None:
    storage, start = record._storage, record._starts[table] + offset
    if table == MODEL_TABLE:
        storage.write_model(start, bytes(data))
    else:
        storage.data[storage.base + start : storage.base + start + len(data)] = data


def copy_tables(record: Record, source: Record, *tables: int) -> None:
    """Takes these tables' entries from a record of the same kind, with no checks or notice."""
    for table in tables:
        if table == MODEL_TABLE:
            _copy_model(record, source)
        else:
            write_bytes(record, table, 0, read_bytes(source, table))


def _copy_model(record: Record, source: Record) -> None:
    own, other, size = record._storage, source._storage, record._layout.size(MODEL_TABLE)
    if len(own.model) == len(other.model) == size:
        own.model, own.given = other.model, other.given
        return
    start, other_start = record._starts[MODEL_TABLE], source._starts[MODEL_TABLE]
    outside = {place for place in own.given if not 0 <= place - start < size}
    inside = {place - other_start for place in other.given if 0 <= place - other_start < size}
    own.given = frozenset(outside | {start + place for place in inside})
    write_bytes(record, MODEL_TABLE, 0, read_bytes(source, MODEL_TABLE))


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
