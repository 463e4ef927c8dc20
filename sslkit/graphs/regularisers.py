"""SANFSP's smoothness penalties, each as the matrix L of a quadratic form tr(F'LF)."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from sslkit.arrays import Ints, Sparse
from sslkit.graphs.feature_lines import FeatureLineCodes
from sslkit.graphs.rows import Rows, compacted


def reconstruction_laplacian(A: Sparse) -> Sparse:
    """Eq. 12: (I - A)'(I - A), which charges each row for missing its whole reconstruction."""
    misfit = eye_array(A.shape[0]) - A
    return csr_array(misfit.T @ misfit)


def subspace_laplacian(codes: FeatureLineCodes) -> Sparse:
    """Eq. 13: charges each row for missing each of its projections, weighted by its coefficient."""
    n_subspaces, order = codes.endpoints.shape
    columns = np.column_stack([codes.point, codes.endpoints])
    entries = np.column_stack([np.ones(n_subspaces), -codes.coefficients])
    misfit = csr_array(
        (entries.ravel(), (np.repeat(np.arange(n_subspaces), order + 1), columns.ravel())),
        shape=(n_subspaces, codes.weights.shape[1]),
    )
    return csr_array(misfit.T @ diags_array(codes.shares) @ misfit)


def positive_edges(A: Sparse) -> Sparse:
    """The appendix's W: A + A' - A'A with a zero diagonal, here without its negative edges."""
    W = -reconstruction_laplacian(A)
    return csr_array((W - diags_array(W.diagonal())).maximum(0))


def code_affinity(A: Sparse) -> Sparse:
    """Not in the paper: clip the codes to [0, 1], add each pair's two weights, and square the sum.

    No edge is then negative, and the weak edges, which most often join classes, fade.
    """
    clipped = A.maximum(0).minimum(1)
    return csr_array((clipped + clipped.T).power(2))


def normalised_laplacian(W: Sparse) -> Sparse:
    """I - D^(-1/2) W D^(-1/2), where D holds the row sums of symmetric, non-negative weights."""
    degrees = W.sum(axis=1)
    scaling = diags_array(np.where(degrees > 0, degrees, 1.0) ** -0.5)
    return csr_array(eye_array(W.shape[0]) - scaling @ W @ scaling)


def propagation_matrix(L: Sparse) -> Sparse:
    """The M of Eq. 7 that belongs to a penalty: I - L, which is A + A' - A'A for Eq. 12."""
    return csr_array(eye_array(L.shape[0]) - L)


def sparse_patches(A: Sparse, threshold: float) -> list[Ints]:
    """Eq. 16's patches: each row, followed by the rows with at least ``threshold`` of its code."""
    strong = csr_array(threshold <= A)
    mates = np.split(strong.indices, strong.indptr[1:-1])
    return [np.concatenate([[row], others]) for row, others in enumerate(mates)]


def local_laplacian(X: Rows, patches: Sequence[Ints], ridge: float) -> Sparse:
    """Eq. 19 with centred patches: the summed cost of a ridge regression of F on each patch."""
    rows, columns, entries = [], [], []
    for patch in patches:
        size = len(patch)
        members = X[patch].astype(float) if isinstance(X, np.ndarray) else compacted(X[patch])
        centred = members - members.mean(axis=0)
        centring = np.eye(size) - 1 / size
        # Centring commutes with the centred Gram matrix, so it is needed on one side only.
        block = ridge * np.linalg.solve(centred @ centred.T + ridge * np.eye(size), centring)
        rows.append(np.repeat(patch, size))
        columns.append(np.tile(patch, size))
        entries.append(((block + block.T) / 2).ravel())
    return csr_array(
        (np.concatenate(entries), (np.concatenate(rows), np.concatenate(columns))),
        shape=(X.shape[0], X.shape[0]),
    )
