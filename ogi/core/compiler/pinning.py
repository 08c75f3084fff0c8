"""A *pinned* value is unpacked for compiled code once, and passed by its address from then on.

Unpacking an agent's arrays takes several microseconds, which is more than a whole pull.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import NativeValue, intrinsic, models, register_model, typeof_impl, unbox

from ogi.core.compiler.jit import call

_MOST_BYTES = 2**14


class _PinnedType(numba.types.Type):  # type: ignore[misc]
    def __init__(self, inner: Any) -> None:
        self.inner = inner
        super().__init__(f"Pinned({inner})")


class Pinned(int):
    """The address of a value as compiled code holds it. It keeps the value alive."""

    value: Any
    memory: Any
    numba_type: Any


register_model(_PinnedType)(models.OpaqueModel)
typeof_impl.register(Pinned)(lambda pinned, context: pinned.numba_type)
unbox(_PinnedType)(
    lambda kind, address, context: NativeValue(context.pyapi.long_as_voidptr(address))
)


def _store_value(context: Any, pinned: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, unpacked = arguments
        assert context.get_abi_sizeof(unpacked.type) <= _MOST_BYTES
        builder.store(unpacked, builder.bitcast(address, unpacked.type.as_pointer()))
        return context.get_dummy_value()

    return numba.void(pinned, value), generate


def _load_value(context: Any, pinned: Any) -> Any:
    """Return the value that has been pinned. Only compiled code can call this."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = context.get_value_type(pinned.inner)
        value = builder.load(builder.bitcast(arguments[0], kind.as_pointer()))
        # It never changes, so LLVM may load each field only where that is needed.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    return pinned.inner(pinned), generate


_store = intrinsic(_store_value)
value_of = intrinsic(_load_value)


def _pin(pinned: Pinned, value: Any) -> None:
    _store(pinned, value)


def pin(value: Any) -> Pinned:
    """Pin a tuple of arrays and records, whose contents may then change but not be replaced."""
    pinned = example_pin(value)
    call(_pin, pinned, value)
    return pinned


def example_pin(value: Any) -> Pinned:
    """Return what has the type of the pinned value, but holds nothing. It is only for compiling."""
    memory = np.zeros(_MOST_BYTES // 8, np.int64)
    pinned = Pinned(memory.ctypes.data)
    pinned.value = value
    pinned.memory = memory
    pinned.numba_type = _PinnedType(numba.typeof(value))
    return pinned
