"""Sparse regularised least squares classification (Fan, Gu, Qiao and Zhang 2011)."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot

from sslkit.arrays import Floats, Sparse
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.kernel_base import KernelClassifier
from sslkit.estimators.parameters import require_choice, require_positive
from sslkit.graphs.l1_codes import l1_codes


@with_shared_parameters
class SRLSC(KernelClassifier):
    """Fit a kernel function to the labels, so that a row's sparse code also gives its scores.

    This is :class:`LapRLS` with (I - S)'(I - S) for L, where row i of S (``graph_``) is the lasso
    code of row i over the others. Time grows with the cube of the rows and memory with their
    square, to about 4 GB at the limit of 12,000; past it, use :class:`LNP`.

    Parameters
    ----------
    smoothing : float
        The graph's weight beside the kernel's, γ_I / (n²γ_A). This L squares small differences, so
        the default is far larger than LapRLS's.
    penalty : float
        The lasso's weight on ‖s‖₁ beside half the squared residual, between 0 and 1.
    coding : {"kernel", "linear"}
        "linear" codes the rows themselves, scaled to unit length. It suits images, with a penalty
        near 0.05, but depends on the origin and fails with few features. "kernel" codes them in
        the kernel's feature space and scales each code to sum to 1; a row too remote to have a
        code takes its nearest row.

    Attributes
    ----------
    kernel_width_ : float
        The width that the kernel was given.

    Examples
    --------
    >>> from sslkit import SRLSC
    >>> model = SRLSC().fit([[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 2])
    >>> model.scores_.shape, model.predict([[3], [6]])
    ((6, 2), array([0, 2]))
    """

    graph_parameters = ("kernel_width", "penalty", "coding", "metric")

    def __init__(
        self,
        smoothing: float = 1e7,
        *,
        gamma_ambient: float = 1e-8,
        kernel_width: float | None = None,
        penalty: float = 0.2,
        coding: str = "kernel",
        metric: str = "euclidean",
        decision: str = "auto",
        class_prior: Any = None,
        unlabelled: Any = -1,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.smoothing = smoothing
        self.gamma_ambient = gamma_ambient
        self.kernel_width = kernel_width
        self.penalty = penalty
        self.coding = coding
        self.metric = metric
        self.decision = decision
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_positive("penalty", self.penalty, below=1)
        require_choice("coding", self.coding, ("kernel", "linear"))

    def _build_graph(self) -> Sparse:
        if self.coding == "linear":
            unit = normalize(self._X.astype(float), copy=False)
            return self._code(safe_sparse_dot(unit, unit.T, dense_output=True))
        codes = self._code(self._kernel_rows(np.arange(len(self._order))))
        totals = codes.sum(axis=1)
        coded = totals > 0
        nearest = self._search.query(1)
        fallback = nearest.matrix(np.ones(nearest.indices.shape) * ~coded[:, None], len(coded))
        return csr_array(diags_array(coded / np.where(coded, totals, 1.0)) @ codes + fallback)

    def _code(self, gram: Floats) -> Sparse:
        return l1_codes(gram, self.penalty, n_jobs=self.n_jobs, verbose=self.verbose).weights

    def _roughen(self, values: Floats) -> Floats:
        misfit = values - self._graph @ values
        return misfit - self._graph.T @ misfit
