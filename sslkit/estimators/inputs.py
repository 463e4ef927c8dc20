"""The first layer of every estimator: read X and y, and refuse what is past the limits."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from sslkit.arrays import Ints
from sslkit.estimators import networks
from sslkit.estimators.encoding import TableEncoder
from sslkit.estimators.labels import given_labels, refuse_one_class, require_same_length
from sslkit.estimators.probabilities import read_prior
from sslkit.estimators.rows import column_medians, needs_encoding, with_gaps_filled
from sslkit.graphs.rows import as_rows, like
from sslkit.limits import refuse_extreme, refuse_past

MAX_ROWS = 10_000_000
MAX_VALUES = 1_000_000_000
MAX_SCORES = 200_000_000


class InputReader(BaseEstimator):
    """Turns what ``fit`` and ``predict`` are given into rows or weights, and class codes."""

    _keeps_rows: ClassVar[bool] = True
    # Defaults for subclasses that leave a parameter out, and for models stored before it existed.
    graph: Any = "knn"
    class_prior: Any = None
    unlabelled: Any = -1
    _encoder: TableEncoder | None = None
    _medians: pd.Series | None = None
    _nodes: pd.Index | None = None
    _X: Any
    # No rows, dense or sparse as those of the fit were. New rows take the same form.
    _form: Any = np.empty((0, 0))

    @property
    def _precomputed(self) -> bool:
        return isinstance(self.graph, str) and self.graph == "precomputed"

    def _check_size(self, n_rows: int, n_values: int) -> None:
        """Refuse data past the method's limit. Runs before anything is copied."""
        name = type(self).__name__
        refuse_past(n_rows, MAX_ROWS, what=name, alternative="Fit a sample, and predict the rest.")
        refuse_past(
            n_values,
            MAX_VALUES,
            what=name,
            unit="values (rows x features, or the stored entries of a sparse X)",
            alternative="Reduce the features first, as with TruncatedSVD.",
        )

    def _read_training(self, X: Any, y: Any) -> tuple[Any, Ints]:
        """The rows or the weights, and the code of each row's class."""
        self._nodes = None
        if self._precomputed and y is not None:
            X, self._nodes = networks.as_matrix(X, y)
        shape: Any = getattr(X, "shape", ())
        if len(shape) == 2:
            self._check_size(shape[0], X.nnz if hasattr(X, "nnz") else shape[0] * shape[1])
        rows = self._read(X, reset=True)
        self._check_size(rows.shape[0], rows.size)
        return rows, self._encode(y, rows.shape[0])

    def _read(self, X: Any, *, reset: bool) -> Any:
        """Rows, float32 or sparse if they came so; or a sparse array of affinities."""
        if networks.is_networkx(X):
            if not self._precomputed:
                raise ValueError('X is a networkx graph, which needs graph="precomputed".')
            X = networks.read_network(X, self._nodes)
        if self._precomputed:
            return networks.read_weights(validate_data(self, X, reset=reset, accept_sparse="csr"))
        if reset:
            self._encoder, self._medians = TableEncoder() if needs_encoding(X) else None, None
        if self._encoder is None:
            filled = with_gaps_filled(X, self._medians)
            precisions = [np.float64, np.float32]
            rows = validate_data(self, filled, reset=reset, accept_sparse="csr", dtype=precisions)
            if reset:
                self._medians = column_medians(X)
        else:
            validate_data(self, X, reset=reset, skip_check_array=True)
            rows = self._encoder.fit_transform(X) if reset else self._encoder.transform(X)
        rows = as_rows(rows) if reset else like(rows, self._form)
        if reset:
            self._form = rows[:0].copy()
        refuse_extreme(rows, queries=not reset)
        return rows

    def _encode(self, y: ArrayLike, n_rows: int) -> Ints:
        """Set ``classes_``, and return each row's position in it, or -1."""
        y = networks.labels_by_node(y, self._nodes)
        given, labelled = given_labels(y, self.unlabelled)
        require_same_length(n_rows, len(labelled))
        codes = np.full(n_rows, -1)
        self.classes_, codes[labelled] = np.unique(given, return_inverse=True)
        refuse_one_class(self.classes_, y, self.unlabelled)
        refuse_past(
            n_rows * len(self.classes_),
            MAX_SCORES,
            what=type(self).__name__,
            unit="scores (rows x classes)",
            alternative="Merge classes, or fit a sample and predict the rest.",
        )
        shares = np.bincount(codes[labelled]) if self.class_prior is None else self.class_prior
        self._prior = read_prior(shares, self.classes_)
        return codes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._precomputed
        return tags
