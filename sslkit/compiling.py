"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, free of the GIL, and keep the code on disk for the next process."""

    def compiled(function: Function) -> Any:
        try:
            return njit(nogil=True, cache=True, **options)(function)
        except RuntimeError:  # A read-only install, run by a user with no writable home.
            return njit(nogil=True, **options)(function)

    return compiled
