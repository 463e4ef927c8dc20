"""The data that the estimators are timed on, each with ten labels a class."""

from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.datasets import make_blobs, make_moons

from sslkit.arrays import Floats, Ints
from sslkit.datasets import choose_per_class, hide_labels
from sslkit.datasets.fashion import load_fashion_mnist


class Workload(NamedTuple):
    X: Floats
    y: Ints
    truth: Ints

    def accuracy(self, predicted: Ints) -> float:
        return 100 * float(np.mean((predicted == self.truth)[self.y < 0]))


def _labelled(X: Floats, truth: Ints) -> Workload:
    chosen = choose_per_class(truth, 10, np.random.default_rng(0))
    return Workload(X, hide_labels(truth, chosen), truth)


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


def blobs(rows: int) -> Workload:
    """Ten Gaussian blobs that fill all 32 dimensions: the hard case for a neighbour search."""
    return _labelled(*make_blobs(rows, 32, centers=10, cluster_std=5.0, random_state=0))


def moons(rows: int) -> Workload:
    """Two moons in the plane: the hard case for an iterative solver."""
    return _labelled(*make_moons(rows, noise=0.1, random_state=0))
