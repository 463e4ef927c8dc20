"""The ways to read what paper 1 leaves unsaid about its tables, and the ones calibration chose."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from sslkit.arrays import Floats
from sslkit.datasets import load_balance_scale, load_sonar, load_tic_tac_toe

LOADERS = {
    "balance-scale": load_balance_scale,
    "sonar": load_sonar,
    "tic-tac-toe": load_tic_tac_toe,
}

_SCALINGS: dict[str, Callable[[Floats], Floats]] = {"raw": np.asarray, "unit rows": normalize}

# Evenly spaced codes differ only in which symbol lies between the others, so three cover them all.
_CODINGS: dict[str, Callable[[Floats], Floats]] = {
    "x=1 o=2 blank=3": np.asarray,
    "x=1 o=2 blank=0": lambda X: X % 3,
    "x=1 o=-1 blank=0": lambda X: (X + 1) % 3 - 1,
}

FEATURES = {"balance-scale": _SCALINGS, "sonar": _SCALINGS, "tic-tac-toe": _CODINGS}
ZETAS = (1.0, 0.3, 0.1, 0.03)
ALPHAS = (0.1, 0.5, 0.9, 0.99)


class Mislabelling(NamedTuple):
    """What the 5% is a share of, and whether a wrong class joins the right one or replaces it."""

    of_all_rows: bool
    keeps_true_class: bool


CLEAN = "none"
MISLABELLINGS = {
    "5% of labels changed": Mislabelling(False, False),
    "5% of rows changed": Mislabelling(True, False),
    "5% of labels doubled": Mislabelling(False, True),
    "5% of rows doubled": Mislabelling(True, True),
}


class Reading(NamedTuple):
    """One choice for a data set, which serves all three tables."""

    features: str
    zeta: float
    alpha: float


# What calibration.choose returns. A test holds these to the recorded calibration trials.
CHOSEN_MISLABELLING = "5% of labels changed"
CHOSEN = {
    "balance-scale": Reading("unit rows", 0.3, 0.9),
    "sonar": Reading("unit rows", 1.0, 0.5),
    "tic-tac-toe": Reading("x=1 o=2 blank=0", 1.0, 0.5),
}
