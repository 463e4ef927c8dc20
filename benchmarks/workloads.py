"""The data that the estimators are timed on. Unless it says otherwise, ten labels a class."""

from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs, make_moons
from sklearn.feature_extraction.text import TfidfTransformer

from sslkit.arrays import Ints
from sslkit.datasets import choose_per_class, hide_labels
from sslkit.datasets.fashion import load_fashion_mnist


class Workload(NamedTuple):
    X: Any
    y: Ints
    truth: Ints

    def accuracy(self, predicted: Ints) -> float:
        return 100 * float(np.mean((predicted == self.truth)[self.y < 0]))


def _labelled(X: Any, truth: Ints, per_class: int = 10) -> Workload:
    chosen = choose_per_class(truth, per_class, np.random.default_rng(0))
    return Workload(X, hide_labels(truth, chosen), truth)


@cache
def fashion(rows: int) -> Workload:
    """The first rows of Fashion-MNIST: 784 features."""
    data = load_fashion_mnist()
    return _labelled(data.X if rows == len(data.X) else data.X[:rows].copy(), data.y[:rows])


def shifted_fashion(rows: int) -> Workload:
    """A sample of Fashion-MNIST's images and their shifts by 0 to 2 pixels, in 32 components."""
    data, rng = load_fashion_mnist(), np.random.default_rng(0)
    basis = np.linalg.eigh(np.cov(data.X[:10_000].T))[1][:, -32:].reshape(28, 28, 32)
    shifts = list(product(range(-1, 2), range(-2, 3)))
    chosen = rng.choice(len(shifts) * len(data.X), rows, replace=False)
    shift_of, image_of = np.divmod(chosen, len(data.X))
    X = np.empty((rows, 32))
    for number, shift in enumerate(shifts):
        projected = data.X @ np.roll(basis, shift, axis=(0, 1)).reshape(-1, 32)
        X[shift_of == number] = projected[image_of[shift_of == number]]
    return _labelled(X, data.y[image_of])


def documents(rows: int) -> Workload:
    """Synthetic TF-IDF of 50,000 words, in 20 topics.

    A document has 120 words, drawn by Zipf's law. For a quarter of them, each topic ranks the
    words in its own order.
    """
    rng, n_words, length = np.random.default_rng(0), 50_000, 120
    truth = rng.integers(20, size=rows)
    words = (n_words ** rng.random((rows, length), dtype=np.float32)).astype(np.int32) - 1
    topical = words[:, : length // 4]
    topical[:] = (topical + 100 + 2_400 * truth[:, None]) % n_words
    counts = csr_array(
        (np.ones(words.size), words.ravel(), np.arange(0, words.size + 1, length)), (rows, n_words)
    )
    counts.sum_duplicates()
    return _labelled(TfidfTransformer().fit_transform(counts), truth)


def wide(features: int) -> Workload:
    """200 rows in three blobs."""
    return _labelled(*make_blobs(200, features, random_state=0))


def helix(rows: int) -> Workload:
    """Random points along a helix, in order. Gaps cut most of them off from its four labels."""
    angle = np.sort(np.random.default_rng(0).uniform(0, 20 * np.pi, rows))
    X = np.column_stack([np.cos(angle), np.sin(angle), angle / 10])
    return _labelled(X, (angle > 10 * np.pi).astype(int), per_class=2)


def many_classes(classes: int) -> Workload:
    """10,000 rows in overlapping blobs, with two labels a class."""
    return _labelled(*make_blobs(10_000, 16, centers=classes, cluster_std=3, random_state=0), 2)


def moons(rows: int) -> Workload:
    """Two moons in the plane: the hard case for an iterative solver."""
    return _labelled(*make_moons(rows, noise=0.1, random_state=0))
