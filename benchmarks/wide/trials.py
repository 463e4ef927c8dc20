"""The trials of one set: a row for each case and trial, and a column "measure: method"."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.wide.draws import N_TRIALS, NOISY, calibration_error, label_sets
from benchmarks.wide.sets import HELD_OUT, SETS, WideSet
from sslkit import RobustPropagation
from sslkit.arrays import Floats, Ints
from sslkit.experiments.robust.studies import OURS, TRUSTING, auroc
from sslkit.experiments.study import Row

CONFIDENCE_BINS = 20


def _cases(name: str, data: WideSet, n_trials: int) -> Iterator[tuple[Row, Ints]]:
    names = {"part": "held out" if name in HELD_OUT else "development", "kind": data.kind}
    for trial in range(n_trials):
        for case, given in label_sets(name, data.y, trial):
            yield names | {"set": name, "labelled": case, "trial": trial}, given


def _measures(method: str, predicted: Ints, beliefs: Floats | None, y: Ints, given: Ints) -> Row:
    right = (predicted == y)[given < 0]
    row = {f"error: {method}": 100 - 100 * right.mean()}
    if beliefs is not None:
        row[f"calibration: {method}"] = calibration_error(beliefs[given < 0].max(axis=1), right)
    return row


def of_peers(name: str) -> pd.DataFrame:
    """The peers' errors, calibration and rankings."""
    from benchmarks.wide.peers import Peers

    data, rows = SETS[name](), []
    peers = Peers(data)
    probable = {
        "logistic regression": peers.regression,
        "extra trees": peers.trees,
        "LabelSpreading": peers.spreading,
    }
    for row, given in _cases(name, data, N_TRIALS):
        for method, model in probable.items():
            beliefs = model(given)
            row |= _measures(method, beliefs.argmax(axis=1), beliefs, data.y, given)
        row |= _measures("Poisson", peers.poisson(given), None, data.y, given)
        for method, quality in peers.label_qualities(given) if row["labelled"] == NOISY else ():
            row[f"auroc: {method}"] = auroc(quality, data.y[given >= 0], given[given >= 0])
        rows.append(row)
    return pd.DataFrame(rows)


def of_ours(name: str, n_trials: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """RobustPropagation's, and the percentages of rows in each bin of its confidence."""
    data, base, rows, bins = SETS[name](), None, [], []
    for cell, given in _cases(name, data, n_trials):
        base = base or RobustPropagation().fit(data.X, given)
        model, trusting = base.with_labels(given), base.with_labels(given, sigma=None)
        row = cell | _measures(OURS, model.transduction_, model.label_distributions_, data.y, given)
        row |= _measures(TRUSTING.name, trusting.transduction_, None, data.y, given)
        rows.append(row | {f"auroc: {OURS}": auroc(model.label_weights_, data.y, given)})

        confidence = model.label_distributions_[given < 0].max(axis=1)
        right = (model.transduction_ == data.y)[given < 0]
        each = pd.DataFrame({"share": 1.0, "confidence": confidence, "right": right})
        numbers = np.minimum(CONFIDENCE_BINS * confidence, CONFIDENCE_BINS - 1).astype(int)
        sums = 100 * each.groupby(numbers).sum() / len(each)
        bins.append(sums.rename_axis("bin").reset_index().assign(**cell))
    return pd.DataFrame(rows), pd.concat(bins)
