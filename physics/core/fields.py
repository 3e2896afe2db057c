"""The kinds of field that a record can declare, and the checks of users' values."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from struct import Struct as Codec
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from physics.core.curves import CURVE_DTYPE, MAX_POINTS
from physics.core.descriptor import ANY, Field, Range
from physics.core.errors import InputError, nearest
from physics.core.roles import CONTROL, READING, SETTING, STATE, Role
from physics.core.vectors import Frame, Vec3
from physics.core.views import View, formula_view

Points = tuple[tuple[float, float], ...]
Value = TypeVar("Value")
FINITE: Range = (-1e12, 1e12)


def checked_number(name: str, value: Any, within: Range, unit: str) -> float:
    if type(value) is float and within[0] <= value <= within[1]:
        return value
    is_number = isinstance(value, (float, int, Real)) and not isinstance(value, bool)
    if is_number and within[0] <= value <= within[1]:
        return float(value)
    low, high = (f"{end:,.0f}" if 1e4 <= abs(end) < 1e12 else f"{end:g}" for end in within)
    allowed = f"{low} {unit} up" if within[1] == math.inf else f"{low} to {high} {unit}"
    raise InputError(f"{name} must be a number from {' '.join(allowed.split())}, not {value!r}.")


def checked_whole(name: str, value: Any, within: Range, unit: str = "") -> int:
    number = checked_number(name, value, within, unit)
    if not number.is_integer():
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return int(number)


def checked_flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be true or false, not {value!r}.")
    return bool(value)


def checked_items(name: str, value: Any, count: tuple[int, int], what: str) -> list[Any]:
    """The items of a sequence. A set or a dict has no order to give them a meaning."""
    is_list = hasattr(value, "__len__") and hasattr(value, "__getitem__")
    is_list &= not isinstance(value, (str, bytes, Mapping)) and getattr(value, "ndim", 1) > 0
    if not is_list or not count[0] <= len(value) <= count[1]:
        size = count[0] if count[0] == count[1] else f"{count[0]} to {count[1]}"
        raise InputError(f"{name} must be a list of {size} {what}, not {value!r}.")
    return list(value)


def checked_vector(name: str, value: Any, within: Range, unit: str) -> Vec3:
    is_plain = type(value) in (tuple, Vec3) and len(value) == 3
    items = value if is_plain else checked_items(name, value, (3, 3), "numbers")
    return Vec3(*[checked_number(name, item, within, unit) for item in items])


def numbers_in(value: Any) -> NDArray[Any] | None:
    """`value` as an array, or None if it is ragged or holds anything but real numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


class Number(Field[float]):
    dtype, codec, is_scalar = np.dtype(np.float64), Codec("d"), True

    def __init__(
        self,
        role: Role = STATE,
        unit: str = "",
        help: str = "",
        default: float = 0.0,
        within: Range = ANY,
        derived: bool = False,
    ) -> None:
        super().__init__(role, unit, help, default, within, derived)

    def checked(self, value: Any) -> float:
        if type(value) in (bool, np.bool_) and self.within == (0, 1) and self.role is not SETTING:
            return float(value)  # a pedal may be set from a key
        return checked_number(self.name, value, self.within, self.unit)

    def __set__(self, record: View, value: Any) -> None:
        """Drivers set controls in every tick, so the usual case is written out here."""
        storage, (low, high) = record._storage, self.within
        is_control = self.public_role is CONTROL and not storage.refused
        if is_control and type(value) is float and low <= value <= high:
            data, start = storage.data, storage.base + record._starts[self.table] + self.offset
            if value != self.codec.unpack_from(data, start)[0]:
                self.codec.pack_into(data, start, value)
                storage.is_touched = True
        else:
            super().__set__(record, value)


class Computed(Field[Value]):
    """A reading with no slot, like a property. `kind` makes its value: `float`, `bool`, a tuple.

    Its formula takes the raw record. A `Fleet` passes arrays in place of that record's numbers, so
    the formula uses NumPy's functions and does not branch.
    """

    def __init__(
        self, kind: type[Value], unit: str, help: str, formula: Callable[[Any], Any]
    ) -> None:
        super().__init__(READING, unit, help)
        self.kind: Any = kind
        self.formula = formula

    def evaluate(self, record: View) -> Value:
        assert self.formula
        found = self.formula(record if record._is_raw else formula_view(record))
        value: Value = (
            self.kind(*map(float, found)) if isinstance(found, tuple) else self.kind(found)
        )
        return value

    def load(self, record: View) -> Value:
        return self.evaluate(record)


class Restated(Number):
    """A setting with no slot, which is another way to state stored ones."""

    dtype, is_scalar = None, False  # type: ignore[assignment]

    def __init__(
        self,
        unit: str,
        help: str,
        formula: Callable[[Any], Any],
        write: Callable[[Any, float], None],
        within: Range,
    ) -> None:
        super().__init__(SETTING, unit, help, within=within)
        self.formula, self._write = formula, write

    def load(self, record: View) -> float:
        return self.evaluate(record)

    def store(self, record: View, value: float) -> None:
        self._write(record, value)


class Integer(Field[int]):
    dtype, codec, is_scalar = np.dtype(np.int64), Codec("q"), True

    def __init__(
        self, role: Role = STATE, help: str = "", default: int = 0, within: Range = ANY
    ) -> None:
        super().__init__(role, "", help, default, within)

    def checked(self, value: Any) -> int:
        return checked_whole(self.name, value, self.within)


class Number32(Number):
    """Takes half the room. Saved states hold only 64 bits, so it must be `local`."""

    dtype, codec = np.dtype(np.float32), Codec("f")  # type: ignore[assignment]


class Integer32(Integer):
    dtype, codec = np.dtype(np.int32), Codec("i")


class Mask(Integer):
    """32 collision bits, from an int or a Panda3D `BitMask32`."""

    ALL = 0xFFFFFFFF

    def __init__(self, help: str, derived: bool = False) -> None:
        super().__init__(SETTING, help, self.ALL, (0, self.ALL))
        self.derived = derived

    def checked(self, value: Any) -> int:
        return super().checked(value.get_word() if hasattr(value, "get_word") else value)


class Flag(Field[bool]):
    dtype, codec, is_scalar = np.dtype(np.bool_), Codec("?"), True

    def __init__(self, role: Role = STATE, help: str = "", default: bool = False) -> None:
        super().__init__(role, "", help, default)

    def checked(self, value: Any) -> bool:
        return checked_flag(self.name, value)


class Choice(Field[str]):
    """One of a few words, the first by default. Kernels read its index as `<name>_index`."""

    dtype, codec = np.dtype(np.uint8), Codec("B")

    def __init__(self, role: Role, help: str, choices: Sequence[str]) -> None:
        super().__init__(role, "", help, choices[0])
        self.choices = tuple(choices)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.slot = name, f"{name}_index"

    def checked(self, value: Any) -> str:
        word = str(value).casefold()
        if word not in self.choices:
            allowed, offer = ", ".join(self.choices), nearest(word, self.choices)
            raise InputError(f"{self.name} must be one of {allowed}, not {value!r}. {offer}")
        return word

    def decode(self, numbers: tuple[Any, ...]) -> str:
        return self.choices[int(numbers[0])]

    def encode(self, value: str) -> bytes:
        return self.codec.pack(self.choices.index(value))


class Vector(Field[Vec3]):
    dtype, codec = np.dtype((np.float64, (3,))), Codec("3d")

    def __init__(
        self,
        role: Role = STATE,
        unit: str = "",
        help: str = "",
        default: tuple[float, float, float] = (0.0, 0.0, 0.0),
        within: Range = ANY,
        derived: bool = False,
    ) -> None:
        super().__init__(role, unit, help, Vec3(*default), within, derived)

    def checked(self, value: Any) -> Vec3:
        return checked_vector(self.name, value, self.within, self.unit)

    def decode(self, numbers: tuple[Any, ...]) -> Vec3:
        return Vec3._make(numbers)

    def encode(self, value: Vec3) -> bytes:
        return self.codec.pack(*value)


class Rotation(Field[Frame]):
    dtype, codec = np.dtype((np.float64, (3, 3))), Codec("9d")

    def __init__(self, role: Role = STATE, help: str = "") -> None:
        super().__init__(role, "", help, Frame(Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)))

    def decode(self, numbers: tuple[Any, ...]) -> Frame:
        return Frame(Vec3(*numbers[:3]), Vec3(*numbers[3:6]), Vec3(*numbers[6:]))

    def encode(self, value: Frame) -> bytes:
        return self.codec.pack(*value[0], *value[1], *value[2])


class Curve(Field[Points]):
    """Points (x, y) with rising x, joined by straight lines. Kernels read it with `sample`."""

    dtype, codec = CURVE_DTYPE, Codec(f"q{2 * MAX_POINTS}d")

    def __init__(
        self, units: tuple[str, str], help: str, default: Points, across: Range, within: Range
    ) -> None:
        super().__init__(SETTING, units[1], help, default, within)
        self.across_unit, self.across = units[0], across

    def checked(self, value: Any) -> Points:
        pairs = [
            checked_items(f"Each point of {self.name}", point, (2, 2), "numbers")
            for point in checked_items(self.name, value, (2, MAX_POINTS), "points")
        ]
        points = tuple(
            (
                checked_number(f"Each x of {self.name}", x, self.across, self.across_unit),
                checked_number(f"Each y of {self.name}", y, self.within, self.unit),
            )
            for x, y in pairs
        )
        if any(right[0] <= left[0] for left, right in pairwise(points)):
            raise InputError(f"The points of {self.name} must be in order of rising x.")
        return points

    def decode(self, numbers: tuple[Any, ...]) -> Points:
        flat = numbers[1 : 1 + 2 * numbers[0]]
        return tuple(zip(flat[::2], flat[1::2], strict=True))

    def encode(self, value: Points) -> bytes:
        flat = [number for point in value for number in point]
        return self.codec.pack(len(value), *flat, *[0.0] * (2 * MAX_POINTS - len(flat)))


class Numbers(Field[tuple[float, ...]]):
    """A short list of positive numbers. Kernels see it padded with zeros."""

    CAPACITY = 18
    dtype, codec = np.dtype((np.float64, (CAPACITY,))), Codec(f"{CAPACITY}d")

    def __init__(self, help: str, default: tuple[float, ...], within: Range) -> None:
        super().__init__(SETTING, "", help, default, within)

    def checked(self, value: Any) -> tuple[float, ...]:
        items = checked_items(self.name, value, (1, self.CAPACITY), "numbers")
        return tuple(
            checked_number(f"Each of {self.name}", item, self.within, "") for item in items
        )

    def decode(self, numbers: tuple[Any, ...]) -> tuple[float, ...]:
        return tuple(filter(None, numbers))

    def encode(self, value: tuple[float, ...]) -> bytes:
        return self.codec.pack(*value, *[0.0] * (self.CAPACITY - len(value)))


class Array(Field[Any]):
    """A fixed number of the solver's own scalars. Python sees a NumPy view of them."""

    dtype: np.dtype[Any]

    def __init__(self, kind: type, count: int, role: Role = STATE) -> None:
        super().__init__(role, "", "")
        self.dtype = np.dtype((kind, (count,)))

    def load(self, record: View) -> Any:
        start = record._storage.base + record._starts[self.table] + self.offset
        return np.frombuffer(record._storage.data, self.dtype.base, self.dtype.shape[0], start)
