"""Figure 9: USPS digits, new digits, and the sweep of μ."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.preprocessing import normalize

from sslkit import SANFSP, feature_line_codes
from sslkit.arrays import Floats, Ints, Mask
from sslkit.datasets import Dataset
from sslkit.experiments.bench import Bench, Fit
from sslkit.experiments.sanfsp.images import FewLabels
from sslkit.experiments.sanfsp.methods import both_readings
from sslkit.experiments.study import Case, Draw, Row, Study

TRANSDUCTION, INDUCTION, SWEEP = "transduction", "induction", "sweep"


def in_graph(y: Ints) -> Mask:
    """The first half of each class. The second half is new to the fitted model."""
    first = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        rows = np.flatnonzero(y == label)
        first[rows[: len(rows) // 2]] = True
    return first


@dataclass(frozen=True, kw_only=True)
class NewRows(FewLabels):
    """Each row's ``task`` names its panel. SANFSP's sweep also gives ``log_mu``, to base 10."""

    cell: ClassVar = ("task", "log_mu", "labelled")

    counts: tuple[int, ...] = (1, 2, 5, 10, 20)
    swept_counts: tuple[int, ...] = (2, 10, 20)
    log_mus: tuple[int, ...] = (-6, -5, -4, -3, -2, -1, 0, 1, 2)

    def smallest_class(self) -> int:
        return 2 * super().smallest_class()

    def rows(self, data: Dataset) -> Floats:
        return super().rows(data.subset(in_graph(data.y)))

    def cases(self, data: Dataset, draw: Draw) -> Iterator[Case]:
        return super().cases(data.subset(in_graph(data.y)), draw)

    def measure(self, fit: Fit, case: Case, bench: Bench, data: Dataset) -> Iterator[Row]:
        yield {"task": TRANSDUCTION, "accuracy": case.accuracy(fit.predicted)}
        model, new = fit.model, bench.kept("new rows", lambda: data.subset(~in_graph(data.y)))
        if hasattr(model, "predict"):
            right = _predict(model, normalize(new.X), bench) == new.y
            yield {"task": INDUCTION, "accuracy": 100 * float(right.mean())}
        if isinstance(model, SANFSP) and case.cell["labelled"] in self.swept_counts:
            for log_mu in self.log_mus:
                swept = model.with_labels(case.given, alpha=2 / (2 + 10.0**log_mu))
                score = case.accuracy(swept.transduction_[case.given < 0])
                yield {"task": SWEEP, "log_mu": log_mu, "accuracy": score}


def _predict(model: Any, X: Floats, bench: Bench) -> Ints:
    paper = {"n_candidates": None, "order": 2, "reject_below": None}
    paper_codes = (
        type(model) is SANFSP and model.metric == "euclidean" and model.class_prior is None
    )
    if not paper_codes or any(getattr(model, name) != value for name, value in paper.items()):
        return model.predict(X)
    # Eq. 22's weights need no labels, so all trials share what predict would compute.
    codes = bench.kept("new codes", lambda: feature_line_codes(bench.X, queries=X, n_jobs=1))
    return model.classes_[(codes.weights @ model.scores_).argmax(axis=1)]


def figure_9(data: str | Dataset = "usps-1234-and-next") -> Study:
    """The digits 1 to 4."""
    return Study("sanfsp-figure-9-usps", data, both_readings(NewRows()), n_trials=10)
