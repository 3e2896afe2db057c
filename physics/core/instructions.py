"""Processor instructions that Numba does not reach by itself, for `fast_compiler` to use."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.cpython.builtins import do_minmax
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def prefetch_line(_: Any, row: Any, offset: Any) -> Any:
    """Asks the processor to start loading the cache line `offset` bytes into a row or array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = arguments[0]
        if isinstance(row, types.Array):
            start = context.make_array(row)(context, builder, start).data
        address = builder.gep(builder.bitcast(start, cgutils.voidptr_t), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 2, 1))])  # read, into L2, data
        return context.get_dummy_value()

    return types.none(row, types.intp), emit


def _extreme(is_beyond: Callable[..., Any], instruction: str) -> Any:
    """Python's comparison is one instruction on x86. On Arm it is two, and IEEE's is one.

    They differ only when the first argument is NaN, which IEEE's ignores.
    """

    def extreme(typing: Any, *kinds: Any) -> Any:
        result = typing.unify_types(*kinds)

        def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[0])
            if result != types.float64 or not builder.module.triple.startswith("a"):
                return do_minmax(context, builder, kinds, values, is_beyond)
            kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
            function = cgutils.get_or_insert_function(builder.module, kind, instruction)
            floats = (
                context.cast(builder, *pair, result) for pair in zip(values, kinds, strict=True)
            )
            return reduce(lambda a, b: builder.call(function, [a, b]), floats)

        return result(types.StarArgTuple(kinds)), emit

    return intrinsic(extreme)


IN_PLACE_OF = {
    "min": _extreme(operator.lt, "llvm.minnum.f64"),
    "max": _extreme(operator.gt, "llvm.maxnum.f64"),
}
"""Built-in functions, by name, and what kernels get for them."""
