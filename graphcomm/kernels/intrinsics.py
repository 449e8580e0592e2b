"""Three processor instructions that numba has no words for. They work inside kernels only."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# Callers omit an intrinsic's first argument, which a type checker cannot know.
intrinsic: Callable[[Any], Any] = extending.intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of ``array[index]``, which are the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading ``array[index]`` into the cache. An index out of bounds is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(instruction, [address, flag(0), flag(3), flag(1)])  # read, keep, data

    return types.void(array, index), generate


@intrinsic
def atomic_read(typing: Any, counters: Any, index: Any) -> Any:
    """``counters[index]``, along with all that the thread which set it had written before."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load_atomic(address, "seq_cst", 8, typ=ir.IntType(64))

    return types.int64(counters, index), generate


@intrinsic
def atomic_swap(typing: Any, counters: Any, index: Any, old: Any, new: Any) -> Any:
    """Set ``counters[index]`` to `new` if it is still `old`, and say whether it was."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.extract_value(builder.cmpxchg(address, arguments[2], arguments[3], "seq_cst"), 1)

    return types.boolean(counters, index, types.int64, types.int64), generate
