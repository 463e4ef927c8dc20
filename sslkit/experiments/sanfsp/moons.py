"""Figure 2: two moons of 50 points each, with one label on each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from sklearn.datasets import make_moons

from sslkit.arrays import Floats, Ints
from sslkit.datasets import Dataset, choose_per_class, hide_labels
from sslkit.estimators.parameters import require_positive
from sslkit.experiments.protocol import Protocol, Row, accuracy
from sslkit.experiments.sanfsp.methods import SANFSP, Contest, Method
from sslkit.solvers.fixed_point import spectral_radius

N_POINTS = 100

POINTS = SANFSP.variant("points, P = 1", {"order": 1})
NEAR = {"n_candidates": 5}
WORKING = SANFSP.variant(
    "near lines, no negative edges, α = 0.999", NEAR, matrix="affinity", alpha=0.999
)
READINGS = (
    SANFSP,
    POINTS,
    SANFSP.variant("M = A", matrix="codes"),
    SANFSP.variant("near lines", NEAR),
    SANFSP.variant("no negative edges", matrix="affinity"),
    SANFSP.variant("near lines, no negative edges", NEAR, matrix="affinity"),
    SANFSP.variant("near lines, Eq. 13, α = 0.999", NEAR, matrix="subspace", alpha=0.999),
    WORKING,
)


@dataclass(frozen=True, kw_only=True)
class Moons(Protocol):
    """Each trial draws its own moons and labels.

    Rows also give the spectral ``radius`` of αM, and Eq. 5's root mean square ``residual`` in
    thousandths of a moon's radius.
    """

    measures: ClassVar = ("accuracy", "radius", "residual")

    name: str = "sanfsp-figure-2-moons"
    n_trials: int = 50
    noise: float = 0.05
    methods: tuple[Method, ...] = READINGS

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("noise", self.noise)

    def load(self) -> Dataset:
        return Dataset.from_labels("moons", *make_moons(N_POINTS, shuffle=False))

    def prepare(self, data: Dataset, n_jobs: int) -> Dataset:
        return data

    def draw(self, data: Dataset, number: int) -> tuple[Floats, Ints]:
        """A trial's points and labels."""
        X = data.X + self.rng(number, "noise").normal(scale=self.noise, size=data.X.shape)
        return X, hide_labels(data.y, choose_per_class(data.y, 1, self.rng(number, "split")))

    def trial(self, shared: Dataset, number: int) -> Iterator[Row]:
        X, given = self.draw(shared, number)
        contest = Contest(self.methods, X, shared.y)
        for name in contest.models:
            model = contest.fit(name, given)
            yield {
                "method": name,
                "labelled": 1,
                "accuracy": accuracy(model.transduction_, shared.y, given),
                "radius": model.alpha * spectral_radius(model.propagation_matrix_),
                "residual": 1_000 * float(model.codes_.objective.mean()) ** 0.5,
            }
