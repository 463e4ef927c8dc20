"""Tables of what a fitted estimator says about each row of a user's data."""

import numpy as np
import pandas as pd

from sslkit.datasets.own.read import OwnData
from sslkit.estimators.base import GraphClassifier


def row_results(data: OwnData, model: GraphClassifier, judge: GraphClassifier) -> pd.DataFrame:
    """Each row's label and confidence from ``model``, in the input's order.

    ``judge`` is an estimator with ``label_weights_``, which say how far to trust each given label.
    """
    names = np.array([*data.class_names, ""], dtype=object)  # so that -1 picks the blank
    results = pd.DataFrame(
        {
            "given_label": names[data.y],
            "label": names[model.transduction_],
            "confidence": model.label_distributions_.max(axis=1),
            "given_label_weight": np.where(data.y >= 0, judge.label_weights_, np.nan),
            "reached": np.where(model.unreached_, "no", "yes"),
        }
    )
    keys = data.keys.rename(columns={name: f"input {name}" for name in results.columns})
    return pd.concat([keys, results], axis=1)


def doubtful_labels(results: pd.DataFrame, count: int) -> pd.DataFrame:
    """The ``count`` given labels with the least weight, most doubtful first."""
    labelled = results.dropna(subset="given_label_weight").drop(columns="reached")
    return labelled.sort_values("given_label_weight", kind="stable").head(count)


def as_html(table: pd.DataFrame, decimals: int = 2) -> str:
    """A table in which a user's text is neither markup nor, between dollar signs, mathematics."""
    html = table.to_html(
        index=False,
        border=0,
        justify="left",
        na_rep="",
        float_format=f"{{:.{decimals}f}}".format,
        classes="tex2jax_ignore mathjax_ignore",
    )
    # Jupyter ignores those classes, but no typesetter matches delimiters across elements.
    return html.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
