"""Keep large arguments on the workers of a Dask cluster. Imported only when there is one.

joblib would scatter them to a single worker, and losing that worker would lose them. A plugin is
kept by the scheduler, which hands it once to every worker, also to one that joins later.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from distributed import Client, WorkerPlugin, get_worker


class _Store(WorkerPlugin):
    def __init__(self, values: tuple[Any, ...]) -> None:
        self.values = values


@dataclass(frozen=True)
class Kept:
    """Stands for the values in a task, and unpacks to them on a worker."""

    name: str

    def __iter__(self) -> Iterator[Any]:
        store: Any = get_worker().plugins[self.name]
        return iter(store.values)


@contextmanager
def kept_by_workers(client: Client, values: tuple[Any, ...]) -> Iterator[Kept]:
    """Have every worker hold ``values`` until the block ends."""
    kept = Kept(f"sslkit-{uuid4().hex}")
    client.register_plugin(_Store(values), name=kept.name)
    try:
        yield kept
    finally:
        client.unregister_worker_plugin(kept.name)
