"""The two decorators for compiled code: `kernel` for inner functions, `entry` for Python to call.

Kernels allocate nothing and count no references. With `NUMBA_DISABLE_JIT=1` the same source runs
as plain Python.
"""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
import numpy as np

from physics.core.compiler import DiskCache, prefetch_line, register_inner, type_of
from physics.core.interpreted import interpret

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_LINE = 64  # bytes
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"contract", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


def stand_in(name: Any, choose: Callable[..., Any], inline: bool = True) -> None:
    """In kernels, makes `name` mean the function that `choose` returns for the argument types."""
    register_inner(name, choose, {**_OPTIONS, "forceinline": inline})


def kernel(function: Function) -> Function:
    """Compiles `function` into each kernel that calls it. From Python it stays plain Python."""
    stand_in(function, lambda *_, **__: function)
    return function


def shared_kernel(function: Function) -> Function:
    """A `kernel` that stays a function of its own: a large one, or one with several callers."""
    stand_in(function, lambda *_, **__: function, inline=False)
    return function


def prefetch(record: Any, size: int) -> None:
    """A hint that the first `size` bytes of a record are needed soon. It changes no result."""


def _prefetch(record: Any, size: int) -> None:
    for offset in range(0, size, CACHE_LINE):
        prefetch_line(record, offset)


stand_in(prefetch, lambda *_: _prefetch)


class entry(Generic[Arguments, Result]):
    """A kernel that Python calls, compiled on first use and cached on disk.

    The first call fixes the argument types: scalars, C-contiguous arrays, and named tuples of
    them. Later calls skip Numba's dispatch, so they must pass the same types. It releases the GIL.
    """

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        self._function = function
        self._run: Callable[..., Result] = self._compile_and_run

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        return self._run(*arguments)

    def _compile_and_run(self, *arguments: Any) -> Result:
        if numba.config.DISABLE_JIT:
            with np.errstate(all="ignore"):
                return cast(Callable[..., Result], self._function)(*map(interpret, arguments))
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(self._function)
        dispatcher._cache = DiskCache(self._function)
        self._dispatcher = dispatcher  # owns the machine code
        self._run = dispatcher.compile(tuple(type_of(argument) for argument in arguments))
        return self._run(*arguments)
