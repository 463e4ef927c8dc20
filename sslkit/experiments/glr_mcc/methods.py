"""Paper 1's three methods, with the settings that it states and the rules that we add."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sslkit.arrays import Floats, Ints
from sslkit.estimators.glr import GLR
from sslkit.estimators.glr_mcc import GLRMCC
from sslkit.estimators.lnp import LNP
from sslkit.estimators.parameters import require_choice, require_count, require_positive
from sslkit.experiments.protocol import Protocol, share_graph

# The length of a one-hot label. It is fixed in advance, and is the same in every experiment.
SIGMA = 1.0
MAX_ITER = 5

_GRAPHS: dict[str, dict[str, Any]] = {
    "gaussian": {"weights": "gaussian", "n_neighbors": 20, "width": 0.1},
    "linear": {"weights": "linear", "n_neighbors": 40},
}


class Contender(NamedTuple):
    """A method at one ζ or α, with a model that holds its graph."""

    method: str
    smoothing: float
    model: Any


@dataclass(frozen=True, kw_only=True)
class Comparison(Protocol):
    """Some of GLR, GLR-MCC and LNP, at each ζ or α and each labelled share.

    ``weights`` names the graph of GLR and GLR-MCC. LNP always has its own linear weights.
    """

    n_trials: int = 50
    methods: tuple[str, ...]
    weights: str
    zetas: tuple[float, ...]
    alphas: tuple[float, ...]
    shares: tuple[float, ...]
    sigma: float = SIGMA
    max_iter: int = MAX_ITER

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("weights", self.weights, _GRAPHS)
        require_positive("sigma", self.sigma)
        require_count("max_iter", self.max_iter)

    def contenders(self, X: Floats, y: Ints, n_jobs: int = 1) -> list[Contender]:
        """Build each graph once, and every method on it."""
        contenders = []
        if "LNP" in self.methods:
            lnp = share_graph(
                LNP(_GRAPHS["linear"]["n_neighbors"], alpha=self.alphas[0], ridge=1e-3),
                X,
                y,
                n_jobs,
            )
            contenders += _at_each("LNP", lnp, "alpha", self.alphas, y)
        if self.weights == "linear" and "LNP" in self.methods:
            graph = lnp.graph_
        else:
            graph = share_graph(GLR(**_GRAPHS[self.weights]), X, y, n_jobs).graph_
        models = {
            "GLR": GLR(self.zetas[0], graph="precomputed"),
            "GLR-MCC": GLRMCC(
                self.zetas[0], graph="precomputed", sigma=self.sigma, max_iter=self.max_iter
            ),
        }
        for method in models.keys() & self.methods:
            model = share_graph(models[method], graph, y)
            contenders += _at_each(method, model, "zeta", self.zetas, y)
        return sorted(contenders, key=lambda contender: self.methods.index(contender.method))


def _at_each(
    method: str, model: Any, parameter: str, values: tuple[float, ...], y: Ints
) -> list[Contender]:
    """``model``, which has the first value, and a copy on its graph for each other value."""
    copies = [model.with_labels(y, **{parameter: value}) for value in values[1:]]
    return [Contender(method, *pair) for pair in zip(values, [model, *copies], strict=True)]
