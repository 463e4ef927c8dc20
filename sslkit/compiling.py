"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import extending, njit

from sslkit.arrays import Ints, Sparse

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, free of the GIL, and keep the code on disk for the next process."""
    # No kernel is passed on as a function pointer, and that wrapper takes time to compile.
    options |= {"nogil": True, "no_cfunc_wrapper": True}

    def compiled(function: Function) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # A read-only install, run by a user with no writable home.
            return njit(**options)(function)

    return compiled


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """numba's ``intrinsic``. Kernels call the result without the definition's first argument."""
    return extending.intrinsic(definition)


def narrow_structure(graph: Sparse) -> tuple[Ints, Ints]:
    """``indptr`` and ``indices`` in one unsigned type: kernels compile once and never wrap."""
    return (
        graph.indptr.astype(np.int32, copy=False).view(np.uint32),
        graph.indices.astype(np.int32, copy=False).view(np.uint32),
    )
