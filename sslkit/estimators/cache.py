"""Work that the models on one graph share, in bounded memory."""

from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any

BUDGET_BYTES = 2_000_000_000
# The largest entry is LapRLS's: a matrix, its factors and its solved columns, all rows x rows.
BYTES_PER_PAIR = 24
MOST_ENTRIES = 64
REMEMBERED_KEYS = 256


class GraphCache:
    """Keeps what has a plain key for good, and bounds what has a tuple of parameters for its key.

    The bound is the 2Q policy (Johnson and Shasha 1994). A value that is built for the first time
    lasts until the next is built, so a sweep over parameters holds one at a time. A value that had
    to be built twice is in repeated use, as in trials, and joins a least-recently-used pool.
    """

    def __init__(self, n_rows: int) -> None:
        self._capacity = min(max(BUDGET_BYTES // (BYTES_PER_PAIR * n_rows**2), 1), MOST_ENTRIES)
        self._lasting: dict[Hashable, Any] = {}
        self._latest: dict[Hashable, Any] = {}
        self._pool: OrderedDict[Hashable, Any] = OrderedDict()
        self._seen: deque[Hashable] = deque(maxlen=REMEMBERED_KEYS)
        self._lock = Lock()

    def get[Shared](self, key: Hashable, build: Callable[[], Shared]) -> Shared:
        """The value under ``key``, from ``build()`` if it is not held."""
        with self._lock:
            if key in self._pool:
                self._pool.move_to_end(key)
            for store in self._lasting, self._latest, self._pool:
                if key in store:
                    return store[key]
            store = self._store_for(key)
            self._make_room(store)  # Before building, so that the two never add up.
        value = build()
        with self._lock:
            self._make_room(store)  # Another thread may have filled it since.
            store[key] = value
            self._seen.append(key)
        return value

    def _store_for(self, key: Hashable) -> dict[Hashable, Any]:
        if not isinstance(key, tuple):
            return self._lasting
        return self._pool if key in self._seen else self._latest

    def _make_room(self, store: dict[Hashable, Any]) -> None:
        if store is self._latest:
            store.clear()
        elif store is self._pool and len(store) >= self._capacity:
            self._pool.popitem(last=False)
