"""Where Numba is adapted to the kernels: typed records, one optimization pass, a disk cache.

Everything that depends on Numba's internals is in this file.
"""

import hashlib
import logging
import pickle
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils, codegen, compiler, serialize, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NoPythonSupportedFeatureValidation
from numba.core.typing import templates
from numba.extending import intrinsic, models, register_model

from physics.core.cache import cache_folder
from physics.core.errors import InputError
from physics.core.files import write_atomically

KERNEL_PACKAGES = ("core", "ground", "wheel", "powertrain", "chassis", "solver")

IDLE_PASSES = (
    *("with_lifting", "inline_closure_likes", "inline_inlinables", "inline_overloads"),
    *("rewrite_semantic_constants", "dead_branch_prune", "nopython_rewrites", "annotate_types"),
)
"""Numba's passes for what kernels never have: closures, `with`, array expressions and the like."""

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
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([type_of(member) for member in value], type(value))
    return numba.typeof(value)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch_line(_: Any, row: Any, offset: Any) -> Any:
    """Asks the processor to start loading the cache line `offset` bytes into a row."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(builder.bitcast(arguments[0], cgutils.voidptr_t), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 2, 1))])  # read, into L2, data
        return context.get_dummy_value()

    return types.none(row, types.intp), emit


class _InnerLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that only other kernels call.

    Numba optimizes each function, with all that it calls, and turns it into machine code. In a
    deep tree that repeats the same work at each level. Here only the entry pays for it.
    """

    def _optimize_functions(self, module: Any) -> None:
        """As Numba does it, which also sets up the passes for each function that is only named."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@register_pass(mutates_CFG=False, analysis_only=True)
class _DeferMachineCode(FunctionPass):  # type: ignore[misc]
    _name = "defer_machine_code"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        state.flags.no_compile = True
        state.library = _InnerLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        return False


class InnerPipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's own pipeline, stopping short of machine code."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [each for each in passes.passes if each[0].name() not in IDLE_PASSES]
        passes.add_pass_after(_DeferMachineCode, NoPythonSupportedFeatureValidation)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        result = super().compile_extra(function)
        key = [function].copy  # Numba files each function under some built-in callable
        result.target_context.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)


class _ForAnyCaller(dict[Any, Any]):
    """Numba compiles a function again for each caller's flags, which ours do not depend on."""

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key[:3])

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key[:3], value)


def register_inner(name: Any, choose: Callable[..., Any], options: dict[str, Any]) -> None:
    """Lets kernels call `name`. `choose` takes the arguments' types and returns the source."""
    options = {**options, "no_cpython_wrapper": True, "pipeline_class": InnerPipeline}
    template = templates.make_overload_template(name, choose, options, False, "never")
    template._impl_cache = _ForAnyCaller()
    templates.infer(template)
    templates.infer_global(name, types.Function(template))


@cache
def kernel_folder() -> Path:
    """The folder for this version of the kernels, named for all that their code depends on."""
    digest = hashlib.sha256(
        f"{sys.version} {numba.__version__} {numba.config.BOUNDSCHECK}".encode()
    )
    for package in KERNEL_PACKAGES:
        for source in sorted((Path(__file__).parents[1] / package).rglob("*.py")):
            digest.update(source.read_bytes())
    return cache_folder() / "kernels" / digest.hexdigest()[:16]


class DiskCache(caching.NullCache):  # type: ignore[misc]
    """One checksummed file per entry, replaced atomically, so that a damaged one is only a miss."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._code = function.__code__.co_code  # for an entry outside the kernel packages

    def _path(self, arguments: Any, context: Any) -> Path:
        variant = zlib.crc32(f"{arguments} {context.codegen().magic_tuple()}".encode() + self._code)
        return kernel_folder() / f"{self._name}-{variant:08x}"

    def load_overload(self, arguments: Any, context: Any) -> Any:
        try:
            payload = zlib.decompress(self._path(arguments, context).read_bytes())
        except (OSError, zlib.error):
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, arguments: Any, result: Any) -> None:
        path = self._path(arguments, result.target_context)
        payload = zlib.compress(serialize.dumps(result._reduce()), 1)
        try:
            write_atomically(path, payload, replace=True)
        except InputError:  # a read-only or full disk costs a compile, nothing more
            _warn_once(kernel_folder())


@cache
def _warn_once(folder: Path) -> None:
    advice = "Set CONTACT_PATCH_CACHE to a folder that can be written, or each start compiles."
    logging.getLogger("physics").warning("The kernels cannot be kept in %s. %s", folder, advice)
