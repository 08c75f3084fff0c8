"""The one module that talks to Numba's compiler.

Compiled code is ordinary Python: functions marked with one of the decorators below, and methods of NamedTuples marked
with `compiled_methods`. Python enters it only through `kernel`.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock
from types import FunctionType
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, models, overload_method, register_jitable, register_model, typeof_impl
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Record: TypeAlias = Any  # One element of a structured array. It is passed by reference, so it holds mutable state.
Records: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

NUMERICAL_PACKAGES = ("numerics", "families", "indices", "policies", "engine")

# Counting references to arrays costs more than a whole pull, so only functions that allocate do it (`_nrt`).
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False, "fastmath": False, "forceinline": False}
_method_names: set[str] = set()
_allocators: set[Callable[..., Any]] = set()
_kernels: dict[Any, Any] = {}
_compiling = Lock()


def compiled(function: Function) -> Function:
    return register_jitable(**_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """For the small steps of a hot loop."""
    return register_jitable(**_OPTIONS | {"forceinline": True})(function)


def vectorised(function: Function) -> Function:
    """For loops over finite numbers whose sums may be reordered to use SIMD instructions."""
    return register_jitable(**_OPTIONS | {"fastmath": {"reassoc", "contract", "nsz", "nnan"}})(function)


def allocating(function: Function) -> Function:
    """For functions that make scratch arrays. Those may be lent to other functions, but never returned."""
    _allocators.add(function)
    return register_jitable(**_OPTIONS | {"_nrt": True})(function)


class _TupleWithMethods(numba.types.NamedTuple):  # type: ignore[misc]
    """A type of our own, so that the methods do not leak into other libraries' NamedTuples."""


register_model(_TupleWithMethods)(models.TupleModel)


def compiled_methods(cls: Class) -> Class:
    """Let compiled code call a NamedTuple's methods. Each call is resolved by type and inlined.

    Methods of one name take the same arguments in every class, and no field shares a method's name.
    """
    typeof_impl.register(cls)(lambda value, context: _TupleWithMethods([numba.typeof(item) for item in value], cls))
    for name, member in vars(cls).items():
        if isinstance(member, FunctionType) and not name.startswith("_") and name not in _method_names:
            _method_names.add(name)
            _register_method(name, inspect.signature(member))
    return cls


def _register_method(name: str, signature: inspect.Signature) -> None:
    def resolve(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name, None)

    vars(resolve)["__signature__"] = signature
    overload_method(_TupleWithMethods, name, strict=False, jit_options=_OPTIONS | {"forceinline": True})(resolve)


def kernel(function: Function, *example: Any) -> Function:
    """`function`, compiled for arguments of the same types as `example`, or read from the disk cache.

    The result releases the GIL and does not check its arguments' types again.
    """
    key: Any = function, tuple(numba.typeof(argument) for argument in example)
    if key not in _kernels:  # Checked first without the lock, so that one thread's compiling holds up no other.
        with _compiling:
            _kernels[key] = _kernels.get(key) or _entry_point(*key)
    return _kernels[key]


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    return kernel(function, *arguments)(*arguments)


def _entry_point(function: FunctionType, signature: tuple[Any, ...]) -> Any:
    # Numba's cache misses edits to callees, and mixes up signatures that two processes save under one name.
    # A name made from all the sources and the signature avoids both.
    digest = hashlib.sha256(f"{numerics_version()}{signature}".encode()).hexdigest()[:16]
    entry = FunctionType(function.__code__, function.__globals__, function.__name__)
    entry.__qualname__ = f"{function.__name__}_{digest}"
    dispatcher = numba.njit(nogil=True, **_OPTIONS | {"_nrt": function in _allocators})(entry)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return dispatcher.compile(signature)
    try:
        return dispatcher.compile(signature)
    except OSError:  # The disk is full. The code was compiled before saving it failed.
        return dispatcher.compile(signature)


@cache
def numerics_version() -> str:
    """A digest of every source file that can affect a simulated number."""
    root = Path(__file__).parent.parent
    files = sorted(path.as_posix() for package in NUMERICAL_PACKAGES for path in (root / package).rglob("*.py"))
    return hashlib.sha256("".join(Path(file).read_text("utf-8") for file in files).encode()).hexdigest()[:16]


def records(length: int, dtype: np.dtype[Any]) -> Records:
    """Zeroed records whose fields are attributes, in Python as in compiled code."""
    return np.zeros(length, dtype).view(np.recarray)


def fields(**types: str) -> np.dtype[Any]:
    return np.dtype(list(types.items()), align=True)


def _high_product(context: Any, left: Any, right: Any) -> Any:
    """The upper half of the 128-bit product of two words, which Python's operators cannot reach in Numba."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, ir.Constant(wide, 64)), ir.IntType(64))

    return numba.uint64(numba.uint64, numba.uint64), generate


def _rarely_called(context: Any) -> Any:
    """Keep the calling function out of line, so that a hot loop that seldom needs it keeps its registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add("noinline")
        builder.function.attributes.add("cold")
        return context.get_dummy_value()

    return numba.void(), generate


high_product, rarely_called = intrinsic(_high_product), intrinsic(_rarely_called)
