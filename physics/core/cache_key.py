"""The key of an entry in the kernel cache: a hash of all that its machine code depends on.

It follows the entry's bytecode to the kernels and constants that it names, and theirs in turn. It
reads no source file, so it is right in a frozen game, and for kernels in any package. Paths, line
numbers, comments and docstrings play no part.
"""

import dis
import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

STAND_INS: dict[Any, list[tuple[Callable[..., Any], bool]]] = {}
"""For each name that kernels may call: what chooses its source, and whether that is inlined."""

VERSIONED = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names}
"""Packages whose code is not followed, since their versions are in the key."""

NUMBA_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
TUPLE_LAYOUT = ("_fields", "_field_defaults")
LITERALS = (type(None), bool, int, float, complex, str, bytes)


def cache_key(function: Callable[..., Any], arguments: Sequence[Any], compiler: object) -> str:
    """The key for `function` on the types of `arguments`. `compiler` is its options and code."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    settings = [getattr(numba.config, name, None) for name in NUMBA_SETTINGS]
    # Bytecode does not name `operator.add`, so an entry may use any operator's stand-in.
    operators = sorted(
        repr((_Describer().describe(name), _Describer().describe(stand_in)))
        for name, stand_ins in STAND_INS.items()
        if _is_versioned(name) or not isinstance(name, FunctionType)
        for stand_in in stand_ins
    )
    parts = versions, settings, operators, compiler, function, list(map(_layout, arguments))
    return hashlib.sha256(repr(_Describer().describe(parts)).encode()).hexdigest()[:24]


def _layout(argument: Any) -> Any:
    """What the machine code assumes of an argument."""
    if isinstance(argument, np.ndarray | np.generic):
        return isinstance(argument, np.ndarray), argument.dtype, argument.ndim
    if isinstance(argument, tuple):
        return type(argument), list(map(_layout, argument))
    return str(numba.typeof(argument))


class _Describer:
    """Turns values into nested literals whose `repr` is the same in every process."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, object]] = {}  # it holds each, so that no id is reused

    def describe(self, value: Any) -> Any:
        if type(value) in LITERALS:
            return value
        if isinstance(value, tuple | list):
            return self.describe(type(value)), list(map(self.describe, value))
        if id(value) in self._seen:
            return "seen", self._seen[id(value)][0]
        if isinstance(value, FunctionType | type):
            self._seen[id(value)] = len(self._seen), value
            name = value.__module__, value.__qualname__
            if _is_versioned(value):
                return name
            return name, self._class(value) if isinstance(value, type) else self._function(value)
        return self._data(value)

    def _data(self, value: Any) -> Any:
        if isinstance(value, np.dtype):
            fields: Mapping[str, Any] = value.fields or {}
            slots = [(name, self._data(slot[0]), slot[1]) for name, slot in fields.items()]
            return value.str, slots, value.subdtype and (self._data(value.base), value.shape)
        if isinstance(value, np.ndarray | np.generic):
            return self._data(value.dtype), value.shape, value.tobytes()
        if isinstance(value, set | frozenset):
            return sorted(repr(_Describer().describe(member)) for member in value)
        if isinstance(value, dict):
            keys = sorted(value, key=lambda key: repr(_Describer().describe(key)))
            return [self.describe((key, value[key])) for key in keys]
        if isinstance(value, Enum):
            return value.name, self.describe(value.value)
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, property):
            return self.describe(value.fget)
        if hasattr(value, "__wrapped__"):  # such as an intrinsic, or a function under `njit`
            return self.describe((value.__wrapped__, getattr(value, "targetoptions", None)))
        text = repr(value)
        return type(value).__qualname__ if " at 0x" in text else text

    def _class(self, kind: type) -> Any:
        if issubclass(kind, tuple):  # kernels reach its methods only through stand-ins
            return self.describe([getattr(kind, name, 0) for name in TUPLE_LAYOUT])
        members = vars(kind).items()
        wanted = FunctionType | property | Enum
        return self.describe([member for member in members if isinstance(member[1], wanted)])

    def _function(self, function: FunctionType) -> Any:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        bound = cells, function.__defaults__, function.__kwdefaults__, STAND_INS.get(function)
        return self._code(function.__code__, function), self.describe(bound)

    def _code(self, code: CodeType, function: FunctionType) -> Any:
        constants = [
            self._code(constant, function)
            if isinstance(constant, CodeType)
            else self.describe(None if constant is function.__doc__ else constant)
            for constant in code.co_consts
        ]
        used = [(name, self.describe(value)) for name, value in _globals(code, function)]
        names = code.co_names, code.co_varnames, code.co_argcount
        return code.co_code, code.co_exceptiontable, names, constants, used


def _globals(code: CodeType, function: FunctionType) -> Iterator[tuple[str, Any]]:
    """The globals that `code` reads, and what it reads from those that are modules."""
    for name in code.co_names:
        if name in function.__globals__:
            value = function.__globals__[name]
            # `co_names` has attributes too. Disassembly tells them apart, but is slow, so it is
            # kept for what would bring code other than kernels into the key.
            is_other_code = callable(value) and not (
                isinstance(value, type) or (isinstance(value, FunctionType) and value in STAND_INS)
            )
            if not is_other_code or _loads_global(code, name):
                yield from _with_attributes(name, value, code.co_names)


def _with_attributes(name: str, value: Any, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
    yield name, value
    if isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in VERSIONED:
        others = [other for other in names if other != name]
        for attribute in names:
            if attribute in vars(value):
                yield from _with_attributes(attribute, vars(value)[attribute], others)


def _loads_global(code: CodeType, name: str) -> bool:
    steps = dis.get_instructions(code)
    return any(step.opname == "LOAD_GLOBAL" and step.argval == name for step in steps)


def _is_versioned(value: Any) -> bool:
    return (getattr(value, "__module__", None) or "builtins").partition(".")[0] in VERSIONED
