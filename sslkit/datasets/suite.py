"""Ten sets unlike the papers' images: tables, few features, handwriting and unequal classes.

RobustPropagation was designed on DEVELOPMENT. HELD_OUT was fixed beforehand, and only reported.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn import datasets

from sslkit.datasets.dataset import Dataset
from sslkit.datasets.fashion import CLASS_NAMES, load_fashion_mnist
from sslkit.datasets.uci import load_balance_scale, load_sonar, load_tic_tac_toe


def _bundled(name: str, load: Callable[..., tuple]) -> Dataset:
    return Dataset.from_labels(name, *load(return_X_y=True))


def _fashion(name: str, counts: dict[str, int]) -> Dataset:
    """The first test images of each of the named classes."""
    whole = load_fashion_mnist(("t10k",))
    rows = np.concatenate(
        [np.flatnonzero(whole.y == CLASS_NAMES.index(kind))[:n] for kind, n in counts.items()]
    )
    y = np.repeat(np.arange(len(counts)), list(counts.values()))
    return replace(whole, name=name, X=whole.X[rows], y=y, class_names=tuple(counts))


DEVELOPMENT: dict[str, Callable[[], Dataset]] = {
    "wine": partial(_bundled, "wine", datasets.load_wine),
    "sonar": load_sonar,
    "balance-scale": load_balance_scale,
    "fashion": partial(_fashion, "fashion", dict.fromkeys(CLASS_NAMES, 150)),
    "footwear": partial(_fashion, "footwear", {"sneaker": 600, "ankle boot": 200, "sandal": 100}),
}
HELD_OUT: dict[str, Callable[[], Dataset]] = {
    "iris": partial(_bundled, "iris", datasets.load_iris),
    "breast-cancer": partial(_bundled, "breast-cancer", datasets.load_breast_cancer),
    "tic-tac-toe": load_tic_tac_toe,
    "digits": partial(_bundled, "digits", datasets.load_digits),
    "clothes": partial(
        _fashion, "clothes", {"T-shirt": 600, "trouser": 300, "dress": 150, "coat": 75}
    ),
}
