"""Helpers are compiled only as far as LLVM's intermediate code, which shortens a first run.

Numba optimises each function, and turns it into machine code, along with all that it calls. So a
step at the bottom of a loop is worked on once for every level above it. Python never calls a
helper, so here only entry points get that work. This uses Numba's private names, so it is imported
only under the versions that it has been tested with.
"""

from graphlib import TopologicalSorter
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core import cgutils, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import InlineOverloads, NopythonRewrites

# These serve features of Numba that ogi's compiled code does not use.
_UNUSED_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    NopythonRewrites,
    InlineOverloads,
)
_operations: dict[Any, Any] = {}


class _Library(JITCodeLibrary):  # type: ignore[misc]
    _linking_libraries: list[Any]

    def _optimize_functions(self, module: Any) -> None:
        """Only put variables in registers, which shrinks the code that each entry point links."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class _HelperLibrary(_Library):
    """It holds one function. The entry point links what that calls."""

    inlining: str | None = None

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            is_defined_here = not function.is_declaration
            if self.inlining and is_defined_here and "noinline" not in function.attributes:
                function.attributes.add(self.inlining)
        self.add_llvm_module(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Numba would store a pointer in the finished machine code, but there is none."""
        if self._finalized:
            return SimpleNamespace(set_env=lambda name, env: None)
        return self._codegen


class _EntryLibrary(_Library):
    def finalize(self) -> None:
        """Link each helper once, after all that call it, since the linker drops unused code."""
        callees: dict[Any, list[Any]] = {}
        waiting = [self]
        while waiting:
            library = waiting.pop()
            if library not in callees:
                is_own = isinstance(library, _Library)
                callees[library] = list(library._linking_libraries) if is_own else []
                waiting += callees[library]
        self._linking_libraries = list(TopologicalSorter(callees).static_order())[-2::-1]
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Numba would optimise twice, to prune counts of references that this code never keeps."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Typing:
    """Numba's typing context, which also remembers the types of operations on plain numbers."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        is_operator = (
            getattr(getattr(function, "typing_key", None), "__module__", "") == "_operator"
        )
        kinds = types.Number, types.Boolean, types.Array
        if keywords or not (is_operator and all(isinstance(one, kinds) for one in arguments)):
            return self._context.resolve_function_type(function, arguments, keywords)
        key = function, tuple(arguments)
        if key not in _operations:
            _operations[key] = self._context.resolve_function_type(function, arguments, keywords)
        return _operations[key]


class EntryPipeline(Compiler):  # type: ignore[misc]
    def __init__(
        self, typing_context: Any, target_context: Any, library: Any, *others: Any
    ) -> None:
        library = self.new_library(target_context.codegen())
        super().__init__(typing_context, target_context, library, *others)
        self.state.typingctx = _Typing(typing_context)

    def new_library(self, codegen: Any) -> Any:
        library = _EntryLibrary(codegen, "entry")
        library.enable_object_caching()
        return library

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [one for one in pipeline.passes if one[0] not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


def helper_pipeline(inlining: str | None = None) -> type:
    """Return the compiler class for helpers.

    `inlining` is an attribute of LLVM's. Numba's own `forceinline` would have each callee compiled
    once more.
    """

    class HelperPipeline(EntryPipeline):
        def new_library(self, codegen: Any) -> Any:
            library = _HelperLibrary(codegen, "helper")
            library.inlining = inlining
            return library

    return HelperPipeline
