"""The kinds of field that a record can declare. One with no arguments is the solver's own state."""

import math
import struct
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.core.curves import CURVE_DTYPE, MAX_POINTS
from physics.core.errors import InputError, nearest
from physics.core.records import CONTROL, SETTING, STATE, Field, Record, Role
from physics.core.vectors import Frame, Vec3

Range = tuple[float, float]
Points = tuple[tuple[float, float], ...]
ANY: Range = (-math.inf, math.inf)
FINITE: Range = (-1e12, 1e12)

_DOUBLE, _LONG, _TRIPLE = struct.Struct("d"), struct.Struct("q"), struct.Struct("3d")


def checked_number(name: str, value: Any, within: Range, unit: str) -> float:
    is_number = type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))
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
    is_list &= not isinstance(value, str | bytes | Mapping) and getattr(value, "ndim", 1) > 0
    if not is_list or not count[0] <= len(value) <= count[1]:
        size = count[0] if count[0] == count[1] else f"{count[0]} to {count[1]}"
        raise InputError(f"{name} must be a list of {size} {what}, not {value!r}.")
    return list(value)


def checked_vector(name: str, value: Any, within: Range, unit: str) -> Vec3:
    items = checked_items(name, value, (3, 3), "numbers")
    return Vec3(*(checked_number(name, item, within, unit) for item in items))


def numbers_in(value: Any) -> NDArray[Any] | None:
    """`value` as an array, or None if it is ragged or holds anything but real numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


class Number(Field[float]):
    dtype = np.dtype(np.float64)

    def __init__(
        self,
        role: Role = STATE,
        unit: str = "",
        help: str = "",
        default: float = 0.0,
        within: Range = ANY,
        derived: bool = False,
    ) -> None:
        super().__init__(role, unit, help, default, derived)
        self.within = within

    def checked(self, value: Any) -> float:
        if type(value) in (bool, np.bool_) and self.within == (0, 1) and self.role is CONTROL:
            return float(value)  # a pedal may be set from a key
        return checked_number(self.name, value, self.within, self.unit)

    def load(self, record: Record) -> float:
        value: float = _DOUBLE.unpack_from(record._row.data, record._start + self.offset)[0]
        return value

    def store(self, record: Record, value: float) -> None:
        _DOUBLE.pack_into(record._row.data, record._start + self.offset, value)


class OtherTerm(Number):
    """A number that is another way to state or read stored fields, like a property."""

    dtype = None  # type: ignore[assignment]

    def __init__(
        self,
        role: Role,
        unit: str,
        help: str,
        read: Callable[[Any], float],
        write: Callable[[Any, float], None] | None = None,
        within: Range = ANY,
    ) -> None:
        super().__init__(role, unit, help, within=within)
        self._read, self._write = read, write

    def load(self, record: Record) -> float:
        return self._read(record)

    def store(self, record: Record, value: float) -> None:
        assert self._write
        self._write(record, value)


class Integer(Field[int]):
    dtype = np.dtype(np.int64)

    def __init__(
        self, role: Role = STATE, help: str = "", default: int = 0, within: Range = ANY
    ) -> None:
        super().__init__(role, "", help, default)
        self.within = within

    def checked(self, value: Any) -> int:
        return checked_whole(self.name, value, self.within)

    def load(self, record: Record) -> int:
        value: int = _LONG.unpack_from(record._row.data, record._start + self.offset)[0]
        return value

    def store(self, record: Record, value: int) -> None:
        _LONG.pack_into(record._row.data, record._start + self.offset, value)


class Mask(Integer):
    """32 collision bits, from an int or a Panda3D `BitMask32`."""

    ALL = 0xFFFFFFFF

    def __init__(self, help: str, derived: bool = False) -> None:
        super().__init__(SETTING, help, self.ALL, (0, self.ALL))
        self.derived = derived

    def checked(self, value: Any) -> int:
        return super().checked(value.get_word() if hasattr(value, "get_word") else value)


class Flag(Field[bool]):
    dtype = np.dtype(np.bool_)

    def __init__(self, role: Role = STATE, help: str = "", default: bool = False) -> None:
        super().__init__(role, "", help, default)

    def checked(self, value: Any) -> bool:
        return checked_flag(self.name, value)

    def load(self, record: Record) -> bool:
        return record._row.data[record._start + self.offset] != 0

    def store(self, record: Record, value: bool) -> None:
        record._row.data[record._start + self.offset] = bool(value)


class Choice(Field[str]):
    """One of a few words, the first by default. Kernels read its place as `<name>_index`."""

    dtype = np.dtype(np.uint8)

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

    def load(self, record: Record) -> str:
        return self.choices[record._row.data[record._start + self.offset]]

    def store(self, record: Record, value: str) -> None:
        record._row.data[record._start + self.offset] = self.choices.index(value)


class Vector(Field[Vec3]):
    dtype = np.dtype((np.float64, (3,)))

    def __init__(
        self,
        role: Role = STATE,
        unit: str = "",
        help: str = "",
        default: tuple[float, float, float] = (0.0, 0.0, 0.0),
        within: Range = ANY,
        derived: bool = False,
    ) -> None:
        super().__init__(role, unit, help, Vec3(*default), derived)
        self.within = within

    def checked(self, value: Any) -> Vec3:
        return checked_vector(self.name, value, self.within, self.unit)

    def load(self, record: Record) -> Vec3:
        return Vec3._make(_TRIPLE.unpack_from(record._row.data, record._start + self.offset))

    def store(self, record: Record, value: Vec3) -> None:
        _TRIPLE.pack_into(record._row.data, record._start + self.offset, *value)


class Rotation(Field[Frame]):
    dtype = np.dtype((np.float64, (3, 3)))

    def __init__(self) -> None:
        super().__init__(STATE, "", "", Frame(Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)))

    def load(self, record: Record) -> Frame:
        start = record._start + self.offset
        axes = _TRIPLE.iter_unpack(record._row.data[start : start + self.dtype.itemsize])
        return Frame._make(map(Vec3._make, axes))

    def store(self, record: Record, value: Frame) -> None:
        numbers = (number for axis in value for number in axis)
        struct.pack_into("9d", record._row.data, record._start + self.offset, *numbers)


class Curve(Field[Points]):
    """Points (x, y) with rising x, joined by straight lines. Kernels read it with `sample`."""

    dtype = CURVE_DTYPE

    def __init__(
        self, units: tuple[str, str], help: str, default: Points, across: Range, within: Range
    ) -> None:
        super().__init__(SETTING, units[1], help, default)
        self.across_unit, self.across, self.within = units[0], across, within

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

    def load(self, record: Record) -> Points:
        start = record._start + self.offset
        count = _LONG.unpack_from(record._row.data, start)[0]
        flat = struct.unpack_from(f"{2 * count}d", record._row.data, start + _LONG.size)
        return tuple(zip(flat[::2], flat[1::2], strict=True))

    def store(self, record: Record, value: Points) -> None:
        flat = [number for point in value for number in point]
        start = record._start + self.offset
        struct.pack_into(f"q{len(flat)}d", record._row.data, start, len(value), *flat)


class Numbers(Field[tuple[float, ...]]):
    """A short list of positive numbers. Kernels see it padded with zeros."""

    CAPACITY = 18
    dtype = np.dtype((np.float64, (CAPACITY,)))

    def __init__(self, help: str, default: tuple[float, ...], within: Range) -> None:
        super().__init__(SETTING, "", help, default)
        self.within = within

    def checked(self, value: Any) -> tuple[float, ...]:
        items = checked_items(self.name, value, (1, self.CAPACITY), "numbers")
        return tuple(
            checked_number(f"Each of {self.name}", item, self.within, "") for item in items
        )

    def load(self, record: Record) -> tuple[float, ...]:
        start = record._start + self.offset
        return tuple(filter(None, struct.unpack_from(f"{self.CAPACITY}d", record._row.data, start)))

    def store(self, record: Record, value: tuple[float, ...]) -> None:
        padded = (*value, *[0.0] * (self.CAPACITY - len(value)))
        struct.pack_into(
            f"{self.CAPACITY}d", record._row.data, record._start + self.offset, *padded
        )


class Array(Field[Any]):
    """A fixed number of records or scalars, as state. Python sees a NumPy view of it."""

    dtype: np.dtype[Any]

    def __init__(self, kind: type, count: int) -> None:
        super().__init__(STATE, "", "")
        self.dtype = np.dtype((kind.dtype if issubclass(kind, Record) else kind, (count,)))
        self._kind = kind

    def item(self, record: Record, index: int) -> Any:
        """A view of one record of the array."""
        assert issubclass(self._kind, Record)
        start = record._start + self.offset + index * self._kind.dtype.itemsize
        return self._kind._view(record._row, start, record._is_raw)

    def load(self, record: Record) -> Any:
        start = record._start + self.offset
        return np.frombuffer(record._row.data, self.dtype.base, self.dtype.shape[0], start)
