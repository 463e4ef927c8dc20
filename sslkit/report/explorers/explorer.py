"""An explorer: every state that its controls can reach, computed beforehand."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Control:
    """A slider or a row of buttons, with the position at which it starts."""

    label: str
    options: Sequence[str]
    start: int = 0
    slider: bool = False


@dataclass(frozen=True)
class State:
    """What one setting of the controls shows: a sentence, and the columns of named layers."""

    text: str
    layers: dict[str, dict[str, list[Any]]]


def columns(**named: ArrayLike) -> dict[str, list[Any]]:
    """Columns as plain lists, with no more digits than a screen can show."""
    arrays = {name: np.asarray(values) for name, values in named.items()}
    return {
        name: (values.round(3) if values.dtype.kind == "f" else values).tolist()
        for name, values in arrays.items()
    }


class Explorer:
    """A notebook shows the picture of the first state. The book's page adds the controls.

    ``state`` takes the position of each control. ``fixed`` holds the columns that never change.
    """

    def __init__(
        self,
        kind: str,
        controls: Sequence[Control],
        state: Callable[..., State],
        draw: Callable[[State], Figure],
        fixed: dict[str, dict[str, list[Any]]] | None = None,
    ) -> None:
        self.kind, self.controls, self.fixed = kind, controls, fixed or {}
        positions = product(*(range(len(control.options)) for control in controls))
        self.states = {position: state(*position) for position in positions}
        self.first = self.states[tuple(control.start for control in controls)]
        self.picture = draw(self.first)

    def __repr__(self) -> str:
        return self.first.text

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = (
            import_module("IPython").get_ipython().display_formatter.format(self.picture)
        )
        values = {
            "kind": self.kind,
            "controls": [asdict(control) for control in self.controls],
            "fixed": self.fixed,
            "states": {",".join(map(str, at)): vars(state) for at, state in self.states.items()},
        }
        return data | {"text/plain": repr(self)}, metadata | {"explorer": values}
