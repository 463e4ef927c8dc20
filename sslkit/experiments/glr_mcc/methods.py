"""Paper 1's three methods, under one setting of all that the paper leaves open."""

from dataclasses import dataclass, replace
from typing import Any, Self

from sslkit.estimators.parameters import require_count, require_positive
from sslkit.experiments.methods import Method

GAUSSIAN, LINEAR, SYMMETRISED = "gaussian", "linear", "linear, symmetrised"
_LNP = Method("LNP", "LNP", {"n_neighbors": 40, "ridge": 1e-3})
_GRAPHS = {
    GAUSSIAN: Method("GLR", "GLR", {"weights": "gaussian", "n_neighbors": 20, "width": 0.1}),
    LINEAR: _LNP,
    SYMMETRISED: _LNP,
}


@dataclass(frozen=True)
class Setting:
    """GLR and GLR-MCC share ``zeta`` and ``weights``, so they differ in the loss alone.

    The defaults are the strict reading's: Algorithm 1 with its rounding, and a ``sigma`` fixed in
    advance at the length of a one-hot label.
    """

    features: str = "unit rows"
    zeta: float = 1.0
    alpha: float = 0.5
    sigma: float = 1.0
    rounding: bool = True
    weights: str = GAUSSIAN
    mislabelling: str = "5% of labels changed"
    max_iter: int | None = None

    def __post_init__(self) -> None:
        require_positive("sigma", self.sigma)
        require_count("max_iter", self.max_iter, optional=True)

    def changed(self, **changes: Any) -> Self:
        """This setting with the ``changes`` that are not None."""
        return replace(self, **{name: v for name, v in changes.items() if v is not None})

    def method(self, name: str) -> Method:
        """GLR, GLR-MCC or LNP."""
        if name == "LNP":
            columns = {"weights": LINEAR, "smoothing": self.alpha}
            return replace(_LNP, params=_LNP.params | {"alpha": self.alpha}, columns=columns)
        params: dict[str, Any] = {"zeta": self.zeta}
        columns = {"weights": self.weights, "smoothing": self.zeta}
        if name == "GLR-MCC":
            # Rounded labels settle by themselves. Scores settle slowly, and long after the labels.
            steps = self.max_iter or (50 if self.rounding else 5)
            params |= {"sigma": self.sigma, "discrete": self.rounding, "max_iter": steps}
            columns["sigma"] = self.sigma
        estimator = f"directed {name}" if self.weights == LINEAR else name
        return Method(name, estimator, params, on=_GRAPHS[self.weights], columns=columns)
