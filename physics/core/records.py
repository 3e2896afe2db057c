"""Records: objects whose attributes are declared fields, stored as one row of a NumPy array."""

from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from enum import Enum
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np

from physics.core.errors import InputError, check_kind, nearest
from physics.core.strict import UnknownFieldError

Value = TypeVar("Value")


class RemovedError(RuntimeError):
    """Something was used after its removal from the simulation."""


class Role(Enum):
    SETTING = "setting"  # describes the machine; presets hold these
    CONTROL = "control"  # what a driver or a script changes from tick to tick
    READING = "reading"  # what the solver reports
    STATE = "state"  # the solver's own


SETTING, CONTROL, READING, STATE = Role


class Row:
    """The bytes behind a record and its parts, which move when it joins or leaves a table."""

    __slots__ = ("data", "given", "index", "on_change", "refused")

    def __init__(self, data: bytes) -> None:
        self.data = memoryview(bytearray(data))
        self.index = -1
        self.given: set[int] = set()  # offsets of the derived settings that the user has set
        self.on_change: Callable[[], None] | None = None
        self.refused: tuple[Role, ...] = ()  # the roles that raise, after a removal


class Field(Generic[Value]):
    """One declaration, from which storage, validation, files, panels and docs all follow.

    A `derived` setting follows from others, such as the mass, until it is set. Setting it to
    `None` hands it back.
    """

    dtype: np.dtype[Any] | None = None  # None for a field that has no slot of its own
    within: tuple[float, float] = (-np.inf, np.inf)
    is_structural = False

    def __init__(
        self, role: Role, unit: str, help: str, default: Any = None, derived: bool = False
    ) -> None:
        self.role, self.unit, self.help = role, unit, help
        self.default, self.derived = default, derived
        self.offset = 0

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.slot = name

    def structural(self) -> Self:
        """Marks a setting that a vehicle is built around, and that only a blueprint can change."""
        self.is_structural = True
        return self

    def checked(self, value: Any) -> Value:
        """`value` in its proper type. Raises `InputError` if it is not allowed."""
        raise UnknownFieldError(f"'{self.name}' cannot be set.")

    def load(self, record: "Record") -> Value:
        raise AttributeError(f"'{self.name}' is only for kernels.")

    def store(self, record: "Record", value: Value) -> None:
        """Writes with no checks and no notice."""

    @overload
    def __get__(self, record: None, owner: type) -> Self: ...
    @overload
    def __get__(self, record: "Record", owner: type) -> Value: ...
    def __get__(self, record: "Record | None", owner: type) -> Self | Value:
        if record is None:
            return self
        if self.role in record._row.refused:
            raise self._removed(record)
        return self.load(record)

    def __set__(self, record: "Record", value: Any) -> None:
        row = record._row
        if self.role in row.refused:
            raise self._removed(record)
        if self.role is CONTROL:
            self.store(record, self.checked(value))
        elif self.role is SETTING:
            if self.is_structural and row.on_change:
                how = "vehicle.apply(vehicle.blueprint.with_values(...))"
                raise UnknownFieldError(f"'{self.name}' reshapes the vehicle. Use {how}.")
            self._change_setting(record, value)
        elif self.role is STATE:
            raise record.unknown(self.name)
        else:
            raise UnknownFieldError(f"'{self.name}' is a reading, so it cannot be set.")

    def _change_setting(self, record: "Record", value: Any) -> None:
        row = record._row
        if value is None and self.derived:
            row.given.discard(record._start + self.offset)
        else:
            self.store(record, self.checked(value))
            if self.derived:
                row.given.add(record._start + self.offset)
        if row.on_change:
            row.on_change()

    def _removed(self, record: "Record") -> RemovedError:
        kind = type(record).__name__
        return RemovedError(f"{kind}.{self.name}: this was removed from its simulation.")


class Record:
    """A view of one row. Kernels take the row itself, annotated with the same class."""

    fields: ClassVar[dict[str, Field[Any]]] = {}
    dtype: ClassVar[np.dtype[Any]]
    _blank: ClassVar[bytes]
    _is_raw: bool  # always so for a kind that is all state, since users never hold one
    _row: Row
    _start: int

    def __init_subclass__(cls) -> None:
        declared = {name: f for name, f in vars(cls).items() if isinstance(f, Field)}
        cls.fields = {**cls.fields, **declared}
        cls._is_raw = all(field.role is STATE for field in cls.fields.values())
        stored = [field for field in cls.fields.values() if field.dtype is not None]
        cls.dtype = np.dtype([(field.slot, field.dtype) for field in stored], align=True)
        blank = cls._view(Row(bytes(cls.dtype.itemsize)), 0)
        slots: Mapping[str, Any] = cls.dtype.fields or {}
        for field in stored:
            field.offset = slots[field.slot][1]
            if field.default is not None:
                field.store(blank, field.default)
        cls._blank = bytes(blank._row.data)

    def __init__(self, **values: Any) -> None:
        self.__dict__.update(_row=Row(self._blank), _start=0)
        self.update(**values)

    @classmethod
    def _view(cls, row: Row, start: int, is_raw: bool = False) -> Self:
        view = cls.__new__(cls)
        view.__dict__.update(_row=row, _start=start, _is_raw=is_raw or cls._is_raw)
        return view

    @cached_property
    def raw(self) -> Self:
        """The library's own view of the fields, which writes any with no checks and no notice."""
        return self._view(self._row, self._start, is_raw=True)

    @property
    def row(self) -> int:
        """Its place in the simulation's table, or -1 until it has one."""
        return self._row.index

    @property
    def row_offset(self) -> int:
        """Where it starts in that row, in bytes. Only a part has one above 0."""
        return self._start

    @property
    def memory(self) -> memoryview:
        """Its bytes, to use at once: they move when it joins a table, or the table grows."""
        return self._row.data[self._start : self._start + self.dtype.itemsize]

    @property
    def is_removed(self) -> bool:
        return bool(self._row.refused)

    def refuse(self, *roles: Role) -> None:
        """From now on, fields of these roles raise `RemovedError`, in all its parts too."""
        self._row.refused = roles

    def __getstate__(self) -> tuple[bytes, set[int]]:
        start, size = self._start, self.dtype.itemsize
        given = {offset - start for offset in self._row.given if 0 <= offset - start < size}
        return bytes(self.memory), given

    def __setstate__(self, state: tuple[bytes, set[int]]) -> None:
        """A copy has storage of its own, and belongs to nothing."""
        self.__dict__.update(_row=Row(state[0]), _start=0)
        self._row.given = state[1]

    def __setattr__(self, name: str, value: Any) -> None:
        field = self.fields.get(name)
        if field is not None and self._is_raw:
            field.store(self, value)
        elif field is not None:
            field.__set__(self, value)
        elif name.startswith("_") or hasattr(getattr(type(self), name, None), "__set__"):
            object.__setattr__(self, name, value)
        else:
            raise self.unknown(name)

    @classmethod
    def copy_of(cls, source: "Record") -> Self:
        """A copy of a whole record, made without the constructor."""
        copy = cls._view(Row(cls._blank), 0)
        copy.become(source)
        return copy

    @classmethod
    def unknown(cls, name: str) -> UnknownFieldError:
        return UnknownFieldError(
            f"{cls.__name__} has no '{name}'. {cls.offer(name, SETTING, CONTROL, READING)}"
        )

    @classmethod
    def offer(cls, name: str, *roles: Role) -> str:
        """Offers the field of these roles whose own name is most like `name`, in any part."""
        paths = [path for path, _, _ in cls._view(Row(cls._blank), 0).walk(*roles)]
        paths += [key for key, f in cls.fields.items() if isinstance(f, Part) and f.role in roles]
        by_name = {path.rpartition(".")[2]: path for path in sorted(paths, key=len, reverse=True)}
        match = get_close_matches(name.casefold(), by_name, n=1, cutoff=0.0)
        return nearest(name, (by_name[word] for word in match))

    def update(self, **values: Any) -> None:
        """Sets several fields. A dict updates a part in place, and other terms apply last."""
        for name in sorted(values, key=self._is_other_term):
            if isinstance(values[name], dict) and isinstance(getattr(self, name, None), Record):
                getattr(self, name).update(**values[name])
            else:
                setattr(self, name, values[name])

    def _is_other_term(self, name: str) -> bool:
        return name in self.fields and self.fields[name].dtype is None

    def is_derived(self, name: str) -> bool:
        """Whether this setting still follows from others."""
        check_kind("The argument of is_derived", name, str)
        if (field := self.fields.get(name)) is None:
            raise self.unknown(name)
        return field.derived and self._start + field.offset not in self._row.given

    def derive(self, **values: Any) -> None:
        """Fills those of the named settings that the user has left out."""
        for name, value in values.items():
            if self.is_derived(name):
                self.fields[name].store(self, value)

    def copy_settings(self, source: "Record") -> None:
        """Takes every setting from a record of the same kind. Derived ones stay derived."""
        if not (isinstance(source, Record) and source.dtype == self.dtype):
            kind, given = type(self).__name__, type(source).__name__
            raise InputError(f"A {kind} cannot take the settings of a {given}.")
        for (_, part, field), (_, own, _) in zip(
            source.walk(SETTING), self.walk(SETTING), strict=True
        ):
            if field.dtype is not None:
                field._change_setting(
                    own, None if part.is_derived(field.name) else field.load(part)
                )

    def copy_roles(self, source: "Record", *roles: Role) -> None:
        """Takes the bytes of each field of these roles, through all parts, with no checks."""
        own, other = self.memory, source.memory
        for name, field in self.fields.items():
            if isinstance(field, Part) and field.role is not STATE:
                field.load(self).copy_roles(getattr(source, name), *roles)
            elif field.role in roles and field.dtype is not None:
                slot = slice(field.offset, field.offset + field.dtype.itemsize)
                own[slot] = other[slot]

    def become(self, source: "Record") -> None:
        """Takes all the bytes of a whole record of the same kind, state included."""
        self._row.data[:] = source._row.data
        self._row.given = set(source._row.given)

    def walk(self, *roles: Role) -> Iterator[tuple[str, "Record", Field[Any]]]:
        """Each field of these roles, through all parts, as (dotted path, its record, field)."""
        for name, field in self.fields.items():
            if isinstance(field, Part):
                if field.role is not STATE:
                    for path, record, inner in field.load(self).walk(*roles):
                        yield f"{name}.{path}", record, inner
            elif field.role in roles:
                yield name, self, field

    def __repr__(self) -> str:
        shown = (name for name, field in self.fields.items() if field.role in (SETTING, CONTROL))
        values = ", ".join(f"{name}={self.fields[name].load(self)!r}" for name in shown)
        return f"{type(self).__name__}({values})"


Kind = TypeVar("Kind", bound=Record)


class Part(Field[Kind]):
    """A record inside another. Assigning copies the settings, so one value can serve many."""

    def __init__(self, kind: type[Kind], help: str = "", default: Kind | None = None) -> None:
        super().__init__(SETTING if help else STATE, "", help, default)
        self.kind = kind
        self.dtype = kind.dtype
        self.default = default or kind._view(Row(kind._blank), 0)

    def checked(self, value: Any) -> Kind:
        if not isinstance(value, self.kind):
            raise InputError(f"{self.name} must be a {self.kind.__name__}, not {value!r}.")
        return value

    def load(self, record: Record) -> Kind:
        view: Kind | None = record.__dict__.get(self.name)
        if view is None:
            view = self.kind._view(record._row, record._start + self.offset, record._is_raw)
            record.__dict__[self.name] = view
        return view

    def store(self, record: Record, value: Kind) -> None:
        start = record._start + self.offset
        record._row.data[start : start + self.kind.dtype.itemsize] = value.memory

    def _change_setting(self, record: Record, value: Any) -> None:
        self.load(record).copy_settings(self.checked(value))
