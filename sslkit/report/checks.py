"""Executed checks for notebooks: each prints its evidence, and raises if it fails."""

import os
import sys
from io import UnsupportedOperation

import numpy as np
from numpy.typing import ArrayLike


def _difference(actual: ArrayLike, expected: ArrayLike) -> float:
    """The largest difference, relative to the expected values where those exceed 1."""
    ours, theirs = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    if theirs.ndim and ours.shape != theirs.shape:
        raise AssertionError(f"Shapes differ: {ours.shape} and {theirs.shape}")
    return float(np.max(np.abs(ours - theirs)) / max(1.0, np.max(np.abs(theirs))))


def check(statement: str, holds: bool | np.bool_) -> None:
    """Check a statement."""
    if not holds:
        raise AssertionError(f"Check failed: {statement}")
    print(f"✓ {statement}")


def check_close(statement: str, actual: ArrayLike, expected: ArrayLike, tol: float = 1e-9) -> None:
    """Check that two values agree to ``tol``."""
    difference = _difference(actual, expected)
    check(f"{statement} (difference {difference:.1e}, allowed {tol:.0e})", difference <= tol)


def check_differs(
    statement: str, actual: ArrayLike, expected: ArrayLike, at_least: float = 1e-3
) -> None:
    """Check that a misprinted form misses the right value by ``at_least``."""
    difference = _difference(actual, expected)
    check(f"{statement} (off by {difference:.3g})", difference >= at_least)


def announce(text: str) -> None:
    """Print in a notebook, and in the terminal that runs it, where papermill shows no output."""
    print(text)
    try:
        terminal = sys.stdout.fileno()  # A kernel redirects descriptor 1, and keeps the real one.
    except UnsupportedOperation:
        terminal = 1
    os.write(terminal, f"\n{text}\n".encode())
