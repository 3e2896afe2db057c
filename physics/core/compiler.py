"""Compiles kernels through Numba's public API, and gives records their Numba types.

`fast_compiler` has the same functions for the Numba series whose internals it knows.
"""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import models, overload, register_model

from physics.core.cache import store

TUPLE_SLOTS: dict[tuple[int, ...], Any] = {}
"""The named tuple that a float slot of each shape is read and written as, such as `Vec3`."""


class RowType(types.Record):  # type: ignore[misc]
    """A NumPy record whose vector slots are values, so that `a.hub = b.top + offset` compiles."""

    name: str

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._dtype = dtype
        slots = [
            (name, {"type": _slot_type(slot[0]), "offset": slot[1]})
            for name, slot in (dtype.fields or {}).items()
        ]
        super().__init__(slots, dtype.itemsize, aligned=True)
        self.name = f"Row({', '.join(list(self.fields)[:3])}, ...)#{zlib.crc32(self.name.encode())}"

    def __repr__(self) -> str:
        """Numba's spells out every slot, and is asked for thousands of times in a compile."""
        return self.name

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype


register_model(RowType)(models.RecordModel)


class _TupleModel(models.TupleModel):  # type: ignore[misc]
    """Lets a kernel return a tuple of rows, as references. Numba's model tries to copy them.

    Any other tuple is returned just as Numba returns it.
    """

    def get_return_type(self) -> Any:
        return self.get_value_type() if _has_rows(self.fe_type) else super().get_return_type()

    def as_return(self, builder: Any, value: Any) -> Any:
        return value if _has_rows(self.fe_type) else super().as_return(builder, value)

    def from_return(self, builder: Any, value: Any) -> Any:
        return value if _has_rows(self.fe_type) else super().from_return(builder, value)


register_model(types.Tuple)(_TupleModel)
register_model(types.NamedTuple)(_TupleModel)


def _has_rows(kind: Any) -> bool:
    return any(map(_has_rows, kind)) if isinstance(kind, types.BaseTuple) else type(kind) is RowType


@cache
def _slot_type(dtype: np.dtype[Any]) -> Any:
    if dtype.base == np.float64 and dtype.shape in TUPLE_SLOTS:
        member = _slot_type(np.dtype((np.float64, dtype.shape[1:])))
        return types.NamedUniTuple(member, dtype.shape[0], TUPLE_SLOTS[dtype.shape])
    if dtype.shape:
        return types.NestedArray(_slot_type(dtype.base), dtype.shape)
    return RowType(dtype) if dtype.names else numba.from_dtype(dtype)


def type_of(value: Any) -> Any:
    """The Numba type of an entry's argument."""
    if isinstance(value, np.ndarray):
        return types.Array(_slot_type(value.dtype), value.ndim, "C")
    if isinstance(value, np.void):
        return _slot_type(value.dtype)
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([type_of(member) for member in value], type(value))
    return numba.typeof(value)


RECORD_SUPPORT = (type_of, _TupleModel)
"""The code that decides how records are compiled, for the cache's key."""


def prefetch_line(row: Any, offset: int) -> None:
    """The public API has no prefetch instruction, and leaving out a hint changes no result."""


overload(prefetch_line, strict=False)(lambda *_: prefetch_line)


def register_inner(name: Any, choose: Callable[..., Any], options: dict[str, Any]) -> None:
    """Lets kernels call `name`. `choose` takes the arguments' types and returns the source."""
    overload(name, jit_options=options, strict=False)(choose)


BACK_END: Any = register_inner
"""The code that decides what machine code a kernel becomes, for the cache's key."""


def entry_dispatcher(function: Any, options: dict[str, Any], path: Path) -> Any:
    """A dispatcher that keeps its machine code at `path`.

    Numba caches beside a function's source file, and checks only that file for changes. So it gets
    a copy of the function whose source file is an empty one in the folder `path`.
    """
    source = path / "entry.py"
    if not source.exists() and not store(source, b""):
        return numba.njit(**options)(function)
    code = function.__code__.replace(co_filename=str(source), co_firstlineno=1)
    copy = FunctionType(code, function.__globals__, closure=function.__closure__)
    return numba.njit(cache=True, **options)(copy)
