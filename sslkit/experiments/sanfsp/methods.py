"""Paper 2's methods: the settings that it states, and the winners of calibration.py."""

from dataclasses import replace

from sslkit.arrays import Ints, Sparse
from sslkit.experiments.methods import Method
from sslkit.experiments.study import FAVOURABLE, STRICT, Protocol, Reading

# The paper's RBF kernel has σ = 0.5, which we read as exp(-d² / 2σ²).
_KERNEL = {"kernel_width": 0.5 * 2**0.5, "gamma_ambient": 1e-5}

NEAREST = Method("1-NN", "k-NN", {"n_neighbors": 1})
LNP = Method("LNP", "LNP", {"n_neighbors": 7, "ridge": 1e-3, "alpha": 0.9})
PRINTED = Method(
    "SANFSP",
    "SANFSP",
    {"n_candidates": None, "order": 2, "alpha": 0.9, "matrix": "reconstruction", "anchor": "all"},
)
# The paper leaves the rest open. A test holds these to the best of the recorded calibration.
GFHF = Method("GFHF", "GFHF", {"n_neighbors": 3}, widths=(0.7, 0.35, 1.4))
LAPRLS = Method(
    "LapRLS", "LapRLS", _KERNEL | {"n_neighbors": 2, "smoothing": 1e2}, widths=(2.0, 1.0, 0.5)
)
SRLSC = Method("S-RLSC", "S-RLSC", _KERNEL | {"coding": "linear", "penalty": 0.2, "smoothing": 1e6})
SANFSP = {
    STRICT: PRINTED,
    FAVOURABLE: replace(PRINTED, params=PRINTED.params | {"matrix": "normalised"}),
}
BASELINES = (NEAREST, GFHF, LAPRLS, SRLSC, LNP)

# These two are ours, and no reading of the paper.
REPAIRED = PRINTED.variant("repaired", matrix="affinity", alpha=0.999, balance=True)
HELD = PRINTED.variant("labels held", anchor="labelled", balance=True)


def both_readings(
    protocol: Protocol, baselines: tuple[Method, ...] = BASELINES
) -> tuple[Reading, ...]:
    """Each reading's SANFSP, against the same baselines."""
    return tuple(Reading(name, protocol, (*baselines, own)) for name, own in SANFSP.items())


def same_class_share(weights: Sparse, of_rows: Ints, of_columns: Ints) -> float:
    """The percentage of the absolute weight that joins a row and a column of one class."""
    edges = abs(weights).tocoo()
    same = of_rows[edges.row] == of_columns[edges.col]
    return float(100 * edges.data[same].sum() / edges.data.sum())
