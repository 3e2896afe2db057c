"""Shortens the compile by using Numba's internals: one optimization pass, and only for entries.

All that depends on those internals is here, in `linking` and in `instructions`. It is imported only
on the series of Numba that it was tested with, and `compiler` does the same job on any other.
"""

import gc
import pickle
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numba
from numba.core import caching, compiler, ir, postproc, serialize, transforms, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typing import templates
from numba.core.untyped_passes import TranslateByteCode

from physics.core.cache import IN_USE, SHIPPED_FOLDERS, store
from physics.core.instructions import IN_PLACE_OF
from physics.core.linking import EntryLibrary, InnerLibrary

IDLE_PASSES = (
    *("with_lifting", "inline_closure_likes", "inline_inlinables", "inline_overloads"),
    *("ir_legalization", "nopython_supported_feature_validation", "dump_parfor_diagnostics"),
    *("rewrite_semantic_constants", "dead_branch_prune", "nopython_rewrites", "annotate_types"),
    *("find_literally", "LiteralPropagation", "make_function_op_code_to_jit_function"),
    *("Rewrite dynamic raises", "literal_unroll"),
)
"""Numba's passes for what kernels never have: closures, `with`, array expressions and the like."""

_RETURNS_AN_ERROR = re.compile(r"ret i32 (?!0\n)")


@register_pass(mutates_CFG=False, analysis_only=False)
class _ReplaceBuiltIns(FunctionPass):  # type: ignore[misc]
    _name = "replace_built_ins"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        state.func_ir.func_id.is_kernel = True
        for block in state.func_ir.blocks.values():
            for read in (assignment.value for assignment in block.find_insts(ir.Assign)):
                if isinstance(read, ir.Global) and read.name in IN_PLACE_OF:
                    read.name, read.value = f"quick_{read.name}", IN_PLACE_OF[read.name]
        return True


class _PostProcessor(postproc.PostProcessor):  # type: ignore[misc]
    """Spares kernels the lifetimes of variables, which only generators and counted objects need."""

    def run(self, *arguments: Any, **options: Any) -> None:
        if hasattr(self.func_ir.func_id, "is_kernel"):
            self.func_ir.blocks = transforms.canonicalize_cfg(self.func_ir.blocks)
        else:
            super().run(*arguments, **options)


class _Typing:
    """A typing context that remembers its answers, since Numba asks about each call many times."""

    _known: ClassVar[dict[Any, Any]] = {}  # not a global, which would enter the cache's key

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        key = function, tuple(arguments), tuple(dict(keywords).items())
        if key not in self._known:
            self._known[key] = self._context.resolve_function_type(function, arguments, keywords)
        return self._known[key]


def _unchecked_call(description: Any, library: Any) -> Any:
    """How to call a function that cannot fail. Numba's way tests an error code each time."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        callee = context.declare_function(builder.module, description)
        kinds = description.restype, description.argtypes
        return context.call_conv.call_function(builder, callee, *kinds, arguments)[1]

    vars(emit).update(libs=(library,))
    return emit


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's own, without the idle passes."""

    def __init__(self, typing: Any, *arguments: Any) -> None:
        super().__init__(_Typing(typing), *arguments)

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [each for each in passes.passes if each[0].name() not in IDLE_PASSES]
        passes.add_pass_after(_ReplaceBuiltIns, TranslateByteCode)
        passes.finalize()
        return [passes]


class _EntryPipeline(_Pipeline):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = EntryLibrary(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        was_collecting, usual = gc.isenabled(), postproc.PostProcessor
        postproc.PostProcessor = _PostProcessor  # Numba's lock keeps other compiles out meanwhile
        gc.disable()  # a compile makes millions of objects, and frees few
        try:
            return super().compile_extra(function)
        finally:
            postproc.PostProcessor = usual
            if was_collecting:
                gc.enable()


class InnerPipeline(_Pipeline):
    """Stops short of machine code."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = InnerLibrary(self.state.targetctx.codegen(), function.__name__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        key = [function].copy  # Numba files each function under some built-in callable
        context, description, library = result.target_context, result.fndesc, result.library
        if any(map(_RETURNS_AN_ERROR.search, library.texts)):
            context.insert_user_function(key, description, [library])
        else:
            context._defns[key].append(_unchecked_call(description, library), description.argtypes)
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
