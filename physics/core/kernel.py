"""The two decorators for compiled code: `kernel` for inner functions, `entry` for Python to call.

Kernels allocate nothing and count no references. With `NUMBA_DISABLE_JIT=1` the same source runs
as plain Python.
"""

import os
import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
import numpy as np

from physics.core.cache import use_entry
from physics.core.cache_key import STAND_INS, cache_key
from physics.core.compiler import RECORD_SUPPORT, type_of
from physics.core.interpreted import interpret

TESTED_SERIES = [(0, 68)]
"""The series of Numba whose internals `fast_compiler` was tested with."""

USES_FAST_COMPILER = (
    numba.version_info.short in TESTED_SERIES and os.getenv("CONTACT_PATCH_PUBLIC_NUMBA") != "1"
)

if USES_FAST_COMPILER:
    from physics.core.fast_compiler import BACK_END, entry_dispatcher, register_inner
    from physics.core.instructions import prefetch_line
else:
    from physics.core.compiler import BACK_END, entry_dispatcher, prefetch_line, register_inner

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
    STAND_INS.setdefault(name, []).append((choose, inline))
    register_inner(name, choose, {**_OPTIONS, "forceinline": inline})


def kernel(function: Function) -> Function:
    """Compiles `function` into each kernel that calls it. From Python it stays plain Python."""
    stand_in(function, lambda *_, **__: function)
    return function


def shared_kernel(function: Function) -> Function:
    """A `kernel` that stays a function of its own: a large one, or one with several callers."""
    stand_in(function, lambda *_, **__: function, inline=False)
    return function


def prefetch(memory: Any, size: int, start: int = 0) -> None:
    """A hint that `size` bytes of a record or an array are needed soon. It changes no result."""


def _prefetch(memory: Any, size: int, start: int = 0) -> None:
    for offset in range(0, size, CACHE_LINE):
        prefetch_line(memory, start + offset)


stand_in(prefetch, lambda *_: _prefetch)


class entry(Generic[Arguments, Result]):
    """A kernel that Python calls, compiled on first use and cached on disk.

    The first call fixes the argument types: scalars, C-contiguous arrays, and named tuples of
    them. Later calls skip Numba's dispatch, so they must pass the same types. It releases the GIL.
    """

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        self._function, self._lock = function, threading.Lock()
        self._run: Callable[..., Result] = self._compile_and_run

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        return self._run(*arguments)

    def _compile_and_run(self, *arguments: Any) -> Result:
        if numba.config.DISABLE_JIT:
            with np.errstate(all="ignore"):
                return cast(Callable[..., Result], self._function)(*map(interpret, arguments))
        with self._lock:  # a second compile would free the machine code that the first is running
            if self._run == self._compile_and_run:
                self._compile(arguments)
        return self._run(*arguments)

    def _compile(self, arguments: tuple[Any, ...]) -> None:
        options = {**_OPTIONS, "nogil": True}
        key = cache_key(self._function, arguments, (options, RECORD_SUPPORT, BACK_END))
        path = use_entry(self._function.__name__, key)
        self._dispatcher = entry_dispatcher(self._function, options, path)  # owns the machine code
        self._run = self._dispatcher.compile(tuple(map(type_of, arguments)))
