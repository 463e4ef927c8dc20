"""Figure 2: two moons of 50 points each, with one label on each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import sslkit
from sslkit.datasets import Dataset, choose_per_class, hide_labels
from sslkit.estimators.parameters import require_positive
from sslkit.experiments.bench import Bench, Fit
from sslkit.experiments.methods import Method
from sslkit.experiments.sanfsp.methods import PRINTED, both_readings
from sslkit.experiments.study import OURS, Case, Draw, Protocol, Reading, Row, Study
from sslkit.solvers.fixed_point import spectral_radius

NOISE = 0.05
POINTS = PRINTED.variant("points, P = 1", order=1)
WORKING = PRINTED.variant(
    "near lines, squared codes, α = 0.999", n_candidates=5, matrix="affinity", alpha=0.999
)
CHANGES = (
    PRINTED.variant("M = A", matrix="codes"),
    PRINTED.variant("Eq. 13", matrix="subspace"),
    PRINTED.variant("near lines", n_candidates=5),
    PRINTED.variant("near lines, normalised", n_candidates=5, matrix="normalised"),
    PRINTED.variant(
        "near lines, Eq. 13, α = 0.999", n_candidates=5, matrix="subspace", alpha=0.999
    ),
    WORKING,
)


@dataclass(frozen=True, kw_only=True)
class Moons(Protocol):
    """Each trial draws its own ``noise`` on the points, and one label a class.

    SANFSP's rows also give the spectral ``radius`` of αM, and Eq. 5's root mean square
    ``residual`` in thousandths of a moon's radius.
    """

    measures: ClassVar = ("accuracy", "radius", "residual")

    features: str = "raw"
    noise: float | None = NOISE

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("noise", self.noise, optional=True)

    def cases(self, data: Dataset, draw: Draw) -> Iterator[Case]:
        X = None
        if self.noise:
            X = data.X + draw("noise").normal(scale=self.noise, size=data.X.shape)
        given = hide_labels(data.y, choose_per_class(data.y, 1, draw("split")))
        yield Case({"labelled": 1}, data.y, given, X)

    def measure(self, fit: Fit, case: Case, bench: Bench, data: Dataset) -> Iterator[Row]:
        row, model = {"accuracy": case.accuracy(fit.predicted)}, fit.model
        if isinstance(model, sslkit.SANFSP) and model.reject_below is None:
            row["radius"] = model.alpha * spectral_radius(model.propagation_matrix_)
            row["residual"] = 1_000 * float(model.codes_.objective.mean()) ** 0.5
        yield row


def figure_2(data: str | Dataset = "moons", noise: float = NOISE) -> Study:
    """The moons. A reader's own points get no noise."""
    protocol = Moons(noise=noise if isinstance(data, str) else None)
    return Study("sanfsp-figure-2-moons", data, both_readings(protocol, (POINTS,)), n_trials=50)


def changes_study(noise: float = NOISE, methods: tuple[Method, ...] = CHANGES) -> Study:
    """Other matrices and fewer lines, on the same moons."""
    reading = Reading(OURS, Moons(noise=noise), methods)
    return Study("sanfsp-changes-moons", "moons", (reading,), n_trials=50)
