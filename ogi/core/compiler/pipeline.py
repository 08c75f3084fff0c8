"""Helpers are compiled only as far as LLVM's intermediate code, which shortens a first run.

Numba optimises each function, and turns it into machine code, along with all that it calls. So a
step at the bottom of a loop is worked on once for every level above it. Python never calls a
helper, so here only entry points get that work. This uses Numba's private names, so it is imported
only under the versions that it has been tested with.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Only put variables in registers, which shrinks the code that each entry point links."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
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


def helper_pipeline(inlining: str | None = None) -> type:
    """Return the compiler class for helpers.

    `inlining` is an attribute of LLVM's. Numba's own `forceinline` would have each callee compiled
    once more.
    """

    class Library(_HelperLibrary):
        def add_ir_module(self, module: Any) -> None:
            for function in module.functions:
                is_defined_here = not function.is_declaration
                if inlining and is_defined_here and "noinline" not in function.attributes:
                    function.attributes.add(inlining)
            super().add_ir_module(module)

    class Pipeline(Compiler):  # type: ignore[misc]
        def __init__(
            self, typing_context: Any, target_context: Any, library: Any, *others: Any
        ) -> None:
            library = Library(target_context.codegen(), "helper")
            super().__init__(typing_context, target_context, library, *others)

    return Pipeline
