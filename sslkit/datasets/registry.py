"""Every set that an experiment runs on, by name. One name means one selection of rows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sslkit.datasets import images, suite, uci
from sslkit.datasets.dataset import Dataset
from sslkit.datasets.splits import choose_per_class, first_per_class

FACES_A_PERSON = 20
DIGITS, IMAGES_A_DIGIT = (1, 2, 3, 4), 400


def _pie_sample() -> Dataset:
    data = images.load_pie_pose()
    return data.subset(choose_per_class(data.y, FACES_A_PERSON, np.random.default_rng(0)))


def _four_digits(count: int) -> Dataset:
    usps = images.load_usps()
    return usps.subset(np.isin(usps.y, DIGITS) & first_per_class(usps.y, count))


def _moons() -> Dataset:
    from sklearn.datasets import make_moons

    return Dataset.from_labels("moons", *make_moons(100, shuffle=False))


LOADERS: dict[str, Callable[[], Dataset]] = {
    "balance-scale": uci.load_balance_scale,
    "sonar": uci.load_sonar,
    "tic-tac-toe": uci.load_tic_tac_toe,
    "moons": _moons,
    "yale": images.load_yale,
    "yale-b": images.load_yale_b,
    "orl": images.load_orl,
    "orl-40px": partial(images.load_orl, side=40),
    "pie": images.load_pie,
    "pie-pose": images.load_pie_pose,
    "pie-pose-sample": _pie_sample,
    "coil-20": images.load_coil20,
    "coil-20-28px": partial(images.load_coil20, side=28),
    "usps": images.load_usps,
    "usps-first-2000": lambda: images.load_usps().subset(slice(2_000)),
    "usps-1234": partial(_four_digits, IMAGES_A_DIGIT // 2),
    "usps-1234-and-next": partial(_four_digits, IMAGES_A_DIGIT),
    **suite.DEVELOPMENT,
    **suite.HELD_OUT,
}

# By Dataset.name, which all selections from one source share.
_TITLES = {
    "balance-scale": "Balance-Scale",
    "sonar": "Sonar",
    "tic-tac-toe": "Tic-Tac-Toe",
    "moons": "two moons",
    "yale": "Yale",
    "yale-b": "Yale B",
    "orl": "ORL",
    "frgc": "FRGC",
    "pie": "PIE",
    "pie-pose": "frontal PIE",
    "coil-20": "COIL-20",
    "usps": "USPS",
}


def load(name: str) -> Dataset:
    """The set called ``name``. Raises DatasetUnavailable if its file cannot be had."""
    if name not in LOADERS:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(LOADERS)}.")
    return LOADERS[name]()


def title(name: object) -> str:
    """How the book writes a set's name. A reader's own set keeps the name that it was given."""
    return _TITLES.get(str(name), str(name))
