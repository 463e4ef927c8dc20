"""The greedy rounding of Yang et al.'s Algorithm 1, read so that their Theorem 2 holds."""

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel, narrow_structure

# A gain this small beside the terms that make it is rounding, and would let labels cycle.
STRICT_GAIN = 1e-12


@kernel(allocates=False)
def _accept_gains(
    indptr: Ints, indices: Ints, data: Floats, targets: Floats, labels: Ints, proposed: Ints
) -> None:
    for row in range(len(labels)):
        old, new = labels[row], proposed[row]
        lost, won = targets[row, old], targets[row, new]
        for entry in range(indptr[row], indptr[row + 1]):
            if labels[indices[entry]] == old:
                lost += data[entry]
            if labels[indices[entry]] == new:
                won += data[entry]
        if won > lost * (1 + STRICT_GAIN):
            labels[row] = new


def round_greedily(weights: Sparse, targets: Floats, labels: Ints, proposed: Ints) -> Ints:
    """Visit the rows in turn, and take a proposed label only if the objective strictly rises.

    On hard labels the correntropy objective rises exactly when the weight of agreeing edges plus
    the number of agreeing given labels does, whatever σ is. ``weights`` includes the factor ζ, and
    ``targets`` is one-hot with zero rows for the unlabelled.
    """
    labels = labels.copy()
    _accept_gains(*narrow_structure(weights), weights.data, targets, labels, proposed)
    return labels
