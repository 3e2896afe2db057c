"""Shortens the compile by using Numba's internals: one optimization pass, and only for entries.

All that depends on those internals is here and in `instructions`. It is imported only on the series
of Numba that it was tested with, and `compiler` does the same job on any other.
"""

import gc
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core import caching, cgutils, codegen, compiler, ir, serialize, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typing import templates
from numba.core.untyped_passes import TranslateByteCode

from physics.core.cache import IN_USE, SHIPPED_FOLDERS, store
from physics.core.instructions import IN_PLACE_OF

IDLE_PASSES = (
    *("with_lifting", "inline_closure_likes", "inline_inlinables", "inline_overloads"),
    *("rewrite_semantic_constants", "dead_branch_prune", "nopython_rewrites", "annotate_types"),
)
"""Numba's passes for what kernels never have: closures, `with`, array expressions and the like."""


class _InnerLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that only other kernels call, which waits as text until an entry needs it.

    Numba links and optimizes each function with all that it calls, and turns it into machine code.
    In a deep tree that repeats the same work at each level. Here only the entry pays for it.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.texts: list[str] = []

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        self.texts.append(cgutils.normalize_ir_text(str(module)))

    def finalize(self) -> None:
        self._finalized = True


class _EntryLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """An entry and all that it calls, optimized as one program.

    All else is private to it, so LLVM may drop the arguments and error codes that nothing uses.
    """

    def finalize(self) -> None:
        program, libraries = self._final_module, list(self._reached(self, set()))
        public = {function.name for function in program.functions if not function.is_declaration}
        texts = [text for library in libraries for text in getattr(library, "texts", ())]
        if texts:
            program.link_in(_linked(texts))
        for library in libraries:
            if not isinstance(library, _InnerLibrary):  # Numba's own
                program.link_in(library._get_module_for_linking(), preserve=True)
        for function in program.functions:
            if not (function.is_declaration or function.name in public):
                function.linkage = "internal"
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(program, builder)
        program.verify()
        self._finalize_final_module()

    def _reached(self, caller: Any, seen: set[Any]) -> Iterator[Any]:
        for library in caller._linking_libraries:
            if library not in seen:
                seen.add(library)
                yield library
                if isinstance(library, _InnerLibrary):
                    yield from self._reached(library, seen)


def _linked(texts: list[str]) -> Any:
    """Links by halves, since each link takes time in proportion to all that is linked so far."""
    if len(texts) == 1:
        return binding.parse_assembly(texts[0])
    module = _linked(texts[: len(texts) // 2])
    module.link_in(_linked(texts[len(texts) // 2 :]))
    return module


@register_pass(mutates_CFG=False, analysis_only=False)
class _ReplaceBuiltIns(FunctionPass):  # type: ignore[misc]
    _name = "replace_built_ins"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for read in (assignment.value for assignment in block.find_insts(ir.Assign)):
                if isinstance(read, ir.Global) and read.name in IN_PLACE_OF:
                    read.name, read.value = f"quick_{read.name}", IN_PLACE_OF[read.name]
        return True


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's own, without the idle passes."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [each for each in passes.passes if each[0].name() not in IDLE_PASSES]
        passes.add_pass_after(_ReplaceBuiltIns, TranslateByteCode)
        passes.finalize()
        return [passes]


class _EntryPipeline(_Pipeline):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # a compile makes millions of objects, and frees few
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class InnerPipeline(_Pipeline):
    """Stops short of machine code."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _InnerLibrary(self.state.targetctx.codegen(), function.__name__)
        self.state.flags.no_compile = True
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


BACK_END: Any = register_inner, _Pipeline, _EntryPipeline
"""The code that decides what machine code a kernel becomes, for the cache's key."""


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
    dispatcher = numba.njit(pipeline_class=_EntryPipeline, **options)(function)
    dispatcher._cache = _DiskCache(path)
    return dispatcher
