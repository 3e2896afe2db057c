"""Shortens the compile by using Numba's internals: one optimization pass, and only for entries.

Everything that depends on those internals is in this file. It is imported only on the series of
Numba that it was tested with, and `compiler` does the same job on any other.
"""

import pickle
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import caching, cgutils, codegen, compiler, serialize, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NoPythonSupportedFeatureValidation
from numba.core.typing import templates
from numba.extending import intrinsic

from physics.core.cache import IN_USE, SHIPPED_FOLDERS, store

IDLE_PASSES = (
    *("with_lifting", "inline_closure_likes", "inline_inlinables", "inline_overloads"),
    *("rewrite_semantic_constants", "dead_branch_prune", "nopython_rewrites", "annotate_types"),
)
"""Numba's passes for what kernels never have: closures, `with`, array expressions and the like."""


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


class _DiskCache(caching.NullCache):  # type: ignore[misc]
    """One checksummed file per entry, replaced atomically, so that a damaged one is only a miss."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, context: Any) -> Path:
        processor = str(context.codegen().magic_tuple())
        return self._folder / f"{zlib.crc32(processor.encode()):08x}"

    def _shipped_name(self, context: Any) -> str:
        """Not the whole target triple, which on macOS has the system's version."""
        architecture = context.codegen().magic_tuple()[0].partition("-")[0]
        return f"{self._folder.name}.{sys.platform}-{architecture}.kernel"

    def load_overload(self, arguments: Any, context: Any) -> Any:
        name = self._shipped_name(context)
        for path in (*(folder / name for folder in SHIPPED_FOLDERS), self._path(context)):
            try:
                packed = path.read_bytes()
                payload = zlib.decompress(packed)
            except (OSError, zlib.error):
                continue
            IN_USE[name] = packed
            return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, arguments: Any, result: Any) -> None:
        packed = zlib.compress(serialize.dumps(result._reduce()), 1)
        IN_USE[self._shipped_name(result.target_context)] = packed
        store(self._path(result.target_context), packed)


def entry_dispatcher(function: Any, options: dict[str, Any], path: Path) -> Any:
    """A dispatcher that keeps its machine code at `path`."""
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = _DiskCache(path)
    return dispatcher
