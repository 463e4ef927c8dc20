"""Figure 9: USPS digits, new digits, and the sweep of μ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from sklearn.preprocessing import normalize

from sslkit.arrays import Ints, Sparse
from sslkit.datasets import Dataset
from sslkit.experiments.protocol import Row, accuracy
from sslkit.experiments.sanfsp.images import IMAGES_PER_DIGIT, ImageComparison, load_digits
from sslkit.experiments.sanfsp.methods import REPAIRED, SANFSP, Contest
from sslkit.graphs.feature_lines import feature_line_codes

TRANSDUCTION, INDUCTION, SWEEP = "transduction", "induction", "sweep"


class Digits(NamedTuple):
    """The methods on the first digits, and the codes and classes of the next."""

    contest: Contest
    new_codes: Sparse
    new_y: Ints


@dataclass(frozen=True, kw_only=True)
class DigitComparison(ImageComparison):
    """Each row's ``task`` names its panel. The sweep's rows also give ``log_mu``, to base 10."""

    name: str = "sanfsp-figure-9-usps"
    dataset: str = "usps"
    counts: tuple[int, ...] = (1, 2, 5, 10, 20)
    swept_counts: tuple[int, ...] = (2, 10, 20)
    log_mus: tuple[int, ...] = (-6, -5, -4, -3, -2, -1, 0, 1, 2)

    def prepare(self, data: Dataset, n_jobs: int) -> Digits:
        contest, new = super().prepare(data, n_jobs), load_digits(skip=IMAGES_PER_DIGIT)
        # Eq. 22's weights need no labels, so all trials share what predict would compute.
        codes = feature_line_codes(contest.X, queries=normalize(new.X), n_jobs=n_jobs)
        return Digits(contest, codes.weights, new.y)

    def trial(self, shared: Digits, number: int) -> Iterator[Row]:
        contest = shared.contest
        for row in super().trial(contest, number):
            yield {"task": TRANSDUCTION} | row
        for method in (SANFSP, REPAIRED):
            for count in self.counts:
                given = self.given(contest.y, number, count)
                model, row = contest.fit(method.name, given), {"method": method.name}
                predicted = model.classes_[(shared.new_codes @ model.scores_).argmax(axis=1)]
                score = 100 * float(np.mean(predicted == shared.new_y))
                yield row | {"task": INDUCTION, "labelled": count, "accuracy": score}
                for log_mu in self.log_mus if count in self.swept_counts else ():
                    swept = model.with_labels(given, alpha=2 / (2 + 10.0**log_mu))
                    score = accuracy(swept.transduction_, contest.y, given)
                    yield row | {
                        "task": SWEEP,
                        "labelled": count,
                        "log_mu": log_mu,
                        "accuracy": score,
                    }

    def sample(self) -> Self:
        return replace(self, n_trials=1, counts=self.swept_counts[:1], methods=(SANFSP, REPAIRED))
