"""Kernel least squares with a graph penalty, for many sets of labels on the same rows.

The coefficients a solve (JK + ridge·I + ridge·smoothing·LK)a = Y, where J marks the labelled rows.
Only JK depends on the labels. By Woodbury's identity the solution is kernel ridge regression on the
labelled rows alone, with the deformed kernel (I + smoothing·KL)⁻¹K. So one factorisation serves
every set of labels, and each column of that kernel is computed once, when a label first needs it.
"""

from collections.abc import Callable

import numpy as np
from tqdm import tqdm

from sslkit.arrays import Floats, Ints
from sslkit.parallel import row_blocks
from sslkit.solvers.linear import LinearSystem

# Enough to keep LAPACK busy, in 100 MB at the limit of 12,000 rows.
COLUMNS_PER_SOLVE = 1_024


class DeformedKernel:
    """``kernel_rows(rows)`` gives rows of the (n, n) kernel K, and ``roughen(F)`` gives LF.

    Neither function is kept: its owner holds this object, and a cycle would delay freeing it.
    """

    def __init__(
        self,
        n_rows: int,
        kernel_rows: Callable[[Ints], Floats],
        roughen: Callable[[Floats], Floats],
        smoothing: float,
        verbose: int = 0,
    ) -> None:
        matrix = np.eye(n_rows)
        for block in tqdm(row_blocks(n_rows, COLUMNS_PER_SOLVE), "Kernel", disable=not verbose):
            matrix[block] += smoothing * roughen(kernel_rows(np.arange(n_rows)[block]).T).T
        self._system = LinearSystem(matrix)
        self._columns = np.empty((n_rows, n_rows))
        self._known = np.zeros(n_rows, dtype=bool)

    def solve(
        self, labelled: Ints, targets: Floats, ridge: float, kernel_rows: Callable[[Ints], Floats]
    ) -> tuple[Floats, Floats]:
        """The weight of each labelled row's deformed column, and the scores that they sum to."""
        missing = labelled[~self._known[labelled]]
        for block in row_blocks(len(missing), COLUMNS_PER_SOLVE):
            rows = missing[block]
            self._columns[rows] = self._system.solve(kernel_rows(rows).T).values.T
            self._known[rows] = True
        columns = self._columns[labelled]
        small = columns[:, labelled].T + ridge * np.eye(len(labelled))
        weights = LinearSystem(small).solve(targets).values
        return weights, columns.T @ weights
