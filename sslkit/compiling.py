"""The one way in which kernels are compiled."""

import re
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from inspect import getsource
from typing import Any

import numpy as np
from numba import config, extending, njit, types
from numba.core import cgutils, codegen, compiler

from sslkit.arrays import Ints, Sparse

# Lets sums run in vector registers. Unlike ``fastmath=True``, it keeps infinities meaningful.
VECTORISED: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


class _KernelCode(codegen.JITCodeLibrary):
    """A kernel's code, with private copies of the functions that it calls.

    By default it would call whichever copy the process loaded first. Copies order their sums
    differently, so the run that compiles would round otherwise than those that read the cache.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.name.startswith("_ZN") and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


class _InnerCode(codegen.JITCodeLibrary):
    """The code of a function that runs only as a kernel's copy, and is optimised there."""

    def _optimize_final_module(self) -> None:
        pass


class _KernelCompiler(compiler.Compiler):
    code: type[codegen.JITCodeLibrary] = _KernelCode

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.code(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _InnerCompiler(_KernelCompiler):
    code = _InnerCode


def kernel[Function: Callable[..., Any]](
    *, allocates: bool = True, **options: Any
) -> Callable[[Function], Function]:
    """Compile with numba, free of the GIL, and keep the code on disk for the next process.

    A kernel that makes no arrays needs no reference counts, and compiles and runs faster without.
    """
    # No kernel is passed on as a function pointer, and that wrapper takes time to compile.
    options |= {"nogil": True, "no_cfunc_wrapper": True, "_nrt": allocates}
    options["pipeline_class"] = _KernelCompiler

    def compiled(function: Function) -> Any:
        # numba files the code under this name, and itself watches the kernel's own file only.
        function.__qualname__ += "_" + _fingerprint(function.__module__)
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # A read-only install, run by a user with no writable home.
            return njit(**options)(function)

    return compiled


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call, and that makes no arrays."""
    options: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    compiled: Any = njit(pipeline_class=_InnerCompiler, **options | VECTORISED)(function)
    return compiled


def intrinsic(in_python: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """numba's ``intrinsic``, with the function that stands for it under ``NUMBA_DISABLE_JIT``."""
    disabled = vars(config)["DISABLE_JIT"]
    return lambda definition: in_python if disabled else extending.intrinsic(definition)


@intrinsic(lambda bits: np.uint64((int(bits) & -int(bits)).bit_length() - 1))
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.uint64(types.int64), build


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module's source, and of all that it imports from this package."""
    source = getsource(sys.modules[module])
    imported = [
        f"{origin}.{name}" if f"{origin}.{name}" in sys.modules else origin
        for origin, name in re.findall(r"^from (sslkit[\w.]*) import (\w*)", source, re.MULTILINE)
    ]
    return sha256("".join([source, *map(_fingerprint, imported)]).encode()).hexdigest()[:8]


def narrow_structure(graph: Sparse) -> tuple[Ints, Ints]:
    """``indptr`` and ``indices`` in one unsigned type: kernels compile once and never wrap."""
    return (
        graph.indptr.astype(np.int32, copy=False).view(np.uint32),
        graph.indices.astype(np.int32, copy=False).view(np.uint32),
    )
