"""Links an entry with the kernels that it calls, for `fast_compiler`."""

from collections.abc import Iterator
from typing import Any

from llvmlite import binding
from numba.core import cgutils, codegen


class InnerLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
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


class EntryLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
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
            if not isinstance(library, InnerLibrary):  # Numba's own
                program.link_in(library._get_module_for_linking(), preserve=True)
        for function in program.functions:
            if not (function.is_declaration or function.name in public):
                function.linkage = "internal"
        # Kernels gain nothing from vectorized loops, and LLVM's planner can abort on them.
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.loop_interleaving = tuning.slp_vectorization = False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(program, builder)
        program.verify()
        self._finalize_final_module()

    def _reached(self, caller: Any, seen: set[Any]) -> Iterator[Any]:
        for library in caller._linking_libraries:
            if library not in seen:
                seen.add(library)
                yield library
                if isinstance(library, InnerLibrary):
                    yield from self._reached(library, seen)


def _linked(texts: list[str]) -> Any:
    """Links by halves, since each link takes time in proportion to all that is linked so far."""
    if len(texts) == 1:
        return binding.parse_assembly(texts[0])
    module = _linked(texts[: len(texts) // 2])
    module.link_in(_linked(texts[len(texts) // 2 :]))
    return module
