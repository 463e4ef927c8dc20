"""The sparsity concentration index of Wright and others, which is SANFSP's Eq. 24."""

import numpy as np

from sslkit.arrays import Floats, Ints, Sparse


def concentration_index(weights: Sparse, classes: Ints, n_classes: int) -> Floats:
    """How far each code leans on one class: 1 for one class alone, 0 for all classes equally.

    ``weights`` is (codes, atoms), and ``classes`` gives each atom's class from 0, or -1 if it has
    no label. Such atoms count in a code's total only, and so can push the index below 0.
    """
    if n_classes < 2:
        raise ValueError(f"The concentration index needs at least 2 classes, got {n_classes}.")
    sizes = abs(weights)
    by_class = sizes @ (classes[:, None] == np.arange(n_classes)).astype(float)
    return (n_classes * by_class.max(axis=1) / sizes.sum(axis=1) - 1) / (n_classes - 1)
