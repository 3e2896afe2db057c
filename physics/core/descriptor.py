"""`Field`, the descriptor that reads, checks and writes one attribute of a record."""

from collections.abc import Callable, Mapping
from struct import Struct as Codec
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np

from physics.core.roles import CONTROL, MODEL_TABLE, READING, SCRATCH_TABLE, SETTING, Role
from physics.core.strict import UnknownFieldError
from physics.core.views import View, formula_view, write_bytes

Value = TypeVar("Value")
Range = tuple[float, float]
ANY: Range = (-np.inf, np.inf)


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

    def load(self, record: View) -> Value:
        storage, start = record._storage, record._starts[self.table] + self.offset
        if self.table == MODEL_TABLE:
            numbers = self.codec.unpack_from(storage.model, start)
        else:
            numbers = self.codec.unpack_from(storage.data, storage.base + start)
        return numbers[0] if self.is_scalar else self.decode(numbers)

    def held(self, record: View) -> Any:
        """What `store` takes to give the slot its present meaning. A handle's is its object."""
        return self.load(record)

    def store(self, record: View, value: Value) -> None:
        """Writes with no checks and no notice."""
        data = self.codec.pack(value) if self.is_scalar else self.encode(value)
        if self.table == MODEL_TABLE:
            record._storage.write_model(record._starts[MODEL_TABLE] + self.offset, data)
        else:
            write_bytes(record, self.table, self.offset, data)

    def follows_others(self, record: View) -> bool:
        return (
            self.derived and record._starts[MODEL_TABLE] + self.offset not in record._storage.given
        )

    def store_default(self, record: View) -> None:
        if self.default is not None and self.dtype is not None and self.table != SCRATCH_TABLE:
            self.store(record, self.default)

    def evaluate(self, record: View) -> Value:
        assert self.formula
        return self.decode((np.asarray(self.formula(formula_view(record))).item(),))

    @overload
    def __get__(self, record: None, owner: type) -> Self: ...
    @overload
    def __get__(self, record: View, owner: type) -> Value: ...
    def __get__(self, record: View | None, owner: type) -> Self | Value:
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

    def __set__(self, record: View, value: Any) -> None:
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

    def _change_setting(self, record: View, value: Any) -> None:
        storage, place = record._storage, {record._starts[MODEL_TABLE] + self.offset}
        if value is None and self.derived:
            storage.given -= place
        else:
            self.store(record, self.checked(value))
            if self.derived:
                storage.given |= place

    def _refusal(self, record: View) -> Exception:
        if self.public_role is None:
            return record._unknown(self.name)
        kind = type(record).__name__
        return RemovedError(f"{kind}.{self.name}: this was removed from its simulation.")
