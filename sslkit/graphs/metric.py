"""Models pickled by 0.1.0 and 0.2.0 name their metric's class by this path."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name != "Metric":
        raise AttributeError(name)
    return import_module("sslkit.estimators.robust.metric").Metric
