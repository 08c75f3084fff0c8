"""Turn plain Python into compiled code, with Numba.

Compiled code is ordinary Python: functions marked with one of the decorators below, and methods of
NamedTuples marked with `compiled_methods`. Python enters it only through `kernel`.
"""

import gc
import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import models, overload_method, register_jitable, register_model, typeof_impl

from ogi.common.errors import OgiError
from ogi.common.types import Record, Records
from ogi.core.compiler.cache import through_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

# Counting references to arrays costs more than a whole pull, so only functions that allocate do it
# (`_nrt`).
_OPTIONS = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
    "fastmath": False,
    "forceinline": False,
}
_TESTED_NUMBAS = ("0.68.",)  # These may use `pipeline.py`, which relies on private names.


def _helper_options(inlining: str | None = None) -> dict[str, Any]:
    """Return the options of a function that only compiled code calls."""
    if numba.__version__.startswith(_TESTED_NUMBAS):
        from ogi.core.compiler.pipeline import helper_pipeline

        return _OPTIONS | {"pipeline_class": helper_pipeline(inlining)}
    return _OPTIONS | {"forceinline": inlining == "alwaysinline"}


def _entry_options(function: Callable[..., Any]) -> dict[str, Any]:
    options = _OPTIONS | {"_nrt": function in _allocators}
    if numba.__version__.startswith(_TESTED_NUMBAS):
        from ogi.core.compiler.pipeline import EntryPipeline

        return options | {"pipeline_class": EntryPipeline}
    return options


_HELPER = _helper_options()
_INLINED = _helper_options("alwaysinline")
_REORDERING = {"fastmath": {"reassoc", "contract", "nsz", "nnan"}}
_allocators: set[Callable[..., Any]] = set()
_kernels: dict[Any, Any] = {}
_array_types: dict[Any, Any] = {}
_compiler_lock = Lock()
if hasattr(os, "register_at_fork"):  # A child could never take a lock that another thread held.
    os.register_at_fork(
        before=_compiler_lock.acquire,
        after_in_parent=_compiler_lock.release,
        after_in_child=_compiler_lock.release,
    )


@contextmanager
def _compiling() -> Iterator[None]:
    """Pause the garbage collector, which would take a fifth of the compiler's time."""
    if numba.config.DISABLE_JIT:
        raise OgiError(
            "NUMBA_DISABLE_JIT is set, but ogi's random streams and tables use machine operations "
            "that only compiled code has; unset it"
        )
    with _compiler_lock:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if not gc.get_freeze_count():  # This ages all that was made, without a look at it.
                gc.freeze()
                gc.unfreeze()
            if was_collecting:
                gc.enable()


def compiled(function: Function) -> Function:
    return register_jitable(**_HELPER)(function)


def inlined(function: Function) -> Function:
    """Mark a function to be inlined. This is for the small steps of a hot loop."""
    return register_jitable(**_INLINED)(function)


def vectorised(function: Function) -> Function:
    """Mark a loop over finite numbers whose sums may be reordered, to use SIMD instructions."""
    return register_jitable(**_HELPER | _REORDERING)(function)


def vectorised_apart(function: Function) -> Function:
    """Mark a vectorised loop that works in place.

    It is never inlined, since it would then fail LLVM's test for overlapping arrays.
    """
    return register_jitable(**_helper_options("noinline") | _REORDERING)(function)


def allocating(function: Function) -> Function:
    """Mark a function that makes scratch arrays, and so must count references.

    It may lend them to other functions, but must never return them.
    """
    _allocators.add(function)
    return register_jitable(**_HELPER | {"_nrt": True})(function)


class _WholeTuple(models.TupleModel):  # type: ignore[misc]
    """A tuple that is passed as one value. Numba would take it apart at every call, slowly."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, builder: Any, value: Any) -> Any:
        return value


def compiled_methods(cls: Class) -> Class:
    """Let compiled code call a NamedTuple's methods. Each call is resolved by type and inlined."""
    # The Numba type is an attribute of the class, so that the disk cache can pickle it by name.
    place = {"__module__": cls.__module__, "__qualname__": f"{cls.__qualname__}._numba_tuple"}
    numba_tuple = type("TupleWithMethods", (numba.types.NamedTuple,), place)
    # Numba would take a tuple with no fields for a missing `self`.
    numba_tuple.__bool__ = lambda self: True  # type: ignore[attr-defined]
    cls._numba_tuple = numba_tuple  # type: ignore[attr-defined]
    register_model(numba_tuple)(_WholeTuple)
    typeof_impl.register(cls)(
        lambda value, context: numba_tuple([_type_of(item) for item in value], cls)
    )
    for name, member in vars(cls).items():
        if isinstance(member, FunctionType) and not name.startswith("_"):
            _register_method(numba_tuple, member)
    return cls


def _register_method(numba_tuple: type, method: FunctionType) -> None:
    def resolve(*arguments: Any) -> FunctionType:
        return method

    vars(resolve)["__signature__"] = inspect.signature(method)
    overload_method(numba_tuple, method.__name__, strict=False, jit_options=_INLINED)(resolve)


def _type_of(value: Any) -> Any:
    """Return the value's Numba type. Those of records are slow to find, so they are remembered."""
    if not isinstance(value, np.ndarray | np.void):
        return numba.typeof(value)
    key = type(value), value.dtype, value.ndim, value.flags.num
    if key not in _array_types:
        _array_types[key] = numba.typeof(value)
    return _array_types[key]


def kernel(function: Function, *example: Any) -> Function:
    """Return the function, compiled for the types of `example` or read from the disk cache.

    The result releases the GIL and does not check its arguments' types again.
    """
    key: Any = function, tuple(map(_type_of, example))
    if key not in _kernels:
        # Checked first without the lock, so that one thread's compiling holds up no other.
        with _compiling():
            _kernels[key] = _kernels.get(key) or _entry_point(*key)
    return _kernels[key]


def bound(function: Callable[..., Any], first: tuple[Any, ...], *example: Any) -> Any:
    """Return the kernel with its first arguments given. `example` stands for the rest."""
    return partial(kernel(function, *first, *example), *first)


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    return kernel(function, *arguments)(*arguments)


def _entry_point(function: FunctionType, signature: tuple[Any, ...]) -> Any:
    def compile_(entry: FunctionType, cached: bool) -> Any:
        options = _entry_options(function)
        return numba.njit(nogil=True, cache=cached, **options)(entry).compile(signature)

    return through_cache(function, signature, compile_)


def native(function: Callable[..., Any], *example: Any, result: float = 0) -> int:
    """Return the address of `function`, compiled on its own, for `call_native`.

    Code that many loops share is then compiled once, and not again into each of them. It cannot
    raise. Its arguments and its result have the types of `example` and `result`.
    """
    arguments = tuple(map(_type_of, example))
    options = _entry_options(function) | {"no_cfunc_wrapper": False}

    def compile_(entry: FunctionType, cached: bool) -> Any:
        return numba.cfunc(_type_of(result)(*arguments), cache=cached, **options)(entry)

    key: Any = native, function, arguments
    if key not in _kernels:
        with _compiling():
            _kernels[key] = _kernels.get(key) or through_cache(function, arguments, compile_)
    return _kernels[key].address


@inlined
def unsigned(position: int) -> int:
    """Tell the compiler that a position is not negative.

    That spares every array access a test for Python's `a[-1]`.
    """
    return position & 0x7FFFFFFF


def records(length: int, dtype: np.dtype[Any]) -> Records:
    """Return zeroed records whose fields are attributes, in Python as in compiled code."""
    return np.zeros(length, dtype).view(np.recarray)


def struct(**types: str) -> Record:
    return records(1, fields(**types))[0]


def fields(**types: str) -> np.dtype[Any]:
    return np.dtype(list(types.items()), align=True)
