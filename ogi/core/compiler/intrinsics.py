"""Compiled code calls these few machine operations, which Python cannot express."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


def _high_product(context: Any, left: Any, right: Any) -> Any:
    """Return the upper half of the 128-bit product of two words."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, ir.Constant(wide, 64)), ir.IntType(64))

    return numba.uint64(numba.uint64, numba.uint64), generate


def _rarely_called(context: Any) -> Any:
    """Keep the calling function out of line, so that a hot loop keeps its registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.discard("alwaysinline")
        builder.function.attributes.add("noinline")
        builder.function.attributes.add("cold")
        return context.get_dummy_value()

    return numba.void(), generate


def _call_native(context: Any, address: Any, arguments: Any, example: Any) -> Any:
    """Call the function that `native` has compiled at this address, on a tuple of arguments.

    Nothing checks their types. The result has the type of `example`.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = cgutils.unpack_tuple(builder, values[1])
        kind = ir.FunctionType(values[2].type, [value.type for value in given])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), given)

    return example(numba.int64, arguments, example), generate


def _local_copy(context: Any, record: Any) -> Any:
    """Return a copy of a record on the calling function's stack, so it must not be returned.

    LLVM keeps the copy in registers, as long as it is passed only to inlined functions.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            builder.position_at_start(builder.block)
            copy = builder.alloca(context.get_data_type(record))
            copy.align = 8
        words = ir.IntType(64).as_pointer()
        source, target = builder.bitcast(arguments[0], words), builder.bitcast(copy, words)
        for word in range(record.size // 8):
            place = [ir.Constant(ir.IntType(64), word)]
            builder.store(builder.load(builder.gep(source, place)), builder.gep(target, place))
        return copy

    return record(record), generate


local_copy = intrinsic(_local_copy)
high_product = intrinsic(_high_product)
rarely_called = intrinsic(_rarely_called)
call_native = intrinsic(_call_native)
