"""Top-k selection by insertion, for kernels that meet their candidates one at a time."""

from typing import Any

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import inner


@inner
def insert(keys: Floats, items: Ints, key: float, item: Any, rank_as: float) -> None:
    """Put an item in a list sorted by key, before all keys above ``rank_as``. The last drops out.

    The caller has checked that ``rank_as`` is below the last key.
    """
    # An unsigned index spares numba its test for negative ones.
    slot, one = np.uint64(len(keys) - 1), np.uint64(1)
    while slot > 0 and keys[slot - one] > rank_as:
        keys[slot], items[slot] = keys[slot - one], items[slot - one]
        slot -= one
    keys[slot], items[slot] = key, item
