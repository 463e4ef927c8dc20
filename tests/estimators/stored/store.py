"""Pickle small fits with the installed release: ``python store.py 0.2.0.pickle``.

Run it once in each release's own environment, and never again. Each model is pickled apart from the
others, and frames are kept as arrays, so the file itself needs only NumPy to open.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import rbf_kernel

import sslkit

ON_ROWS = {
    "GFHF": [{}, {"graph": "radius", "weights": "inverse"}, {"n_neighbors": 2}],
    "GLR": [{}, {"zeta": 0.3, "width": 2.0}, {"weights": "linear", "class_prior": [5, 3, 2]}],
    "GLRMCC": [{}, {"discrete": True, "weights": "gaussian"}],
    "LNP": [{}, {"nonnegative": False, "alpha": 0.5}],
    "LapRLS": [{}, {"kernel_width": 2.0, "width": 1.5}],
    "SRLSC": [{}, {"coding": "linear", "penalty": 0.05}],
    "SANFSP": [
        {},
        {"n_candidates": None, "alpha": 0.9, "matrix": "reconstruction", "anchor": "all"},
        {"order": 1, "local_share": 0.5, "reject_below": 0.7, "balance": True},
    ],
    "RobustPropagation": [
        {},
        {"sigma": None, "mixture": False},
        {"leak": 0.1, "class_prior": [5, 3, 2]},
    ],
}
ON_GRAPHS = ["GFHF", "GLR", "GLRMCC", "LNP", "RobustPropagation"]


def stored_fits():
    rng = np.random.default_rng(0)
    truth = np.arange(60) % 3
    rows = rng.normal(size=(60, 4)) + 3 * np.eye(4)[truth]
    rows[45:48] = rows[42:45]
    X, new = rows[:48], np.vstack([rows[48:], rows[[0, 42]]])
    y = np.where((np.arange(48) < 12) & (np.arange(48) != 2), truth[:48], -1)
    y[4] = 0
    names = np.array(["ash", "elm", "oak", None], dtype=object)[y]
    near = rbf_kernel(np.vstack([X, new]), X, gamma=0.3)
    near[near < 0.15] = 0
    inputs = {"rows": (X, y, new), "frame": (X, names, new), "graph": (near[:48], y, near[48:])}
    cases = [(name, "rows", params) for name, sets in ON_ROWS.items() for params in sets]
    cases += [(name, "frame", {}) for name in ON_ROWS]
    cases += [(name, "graph", {"graph": "precomputed"}) for name in ON_GRAPHS]
    forms = {"rows": np.array, "graph": csr_array}
    forms["frame"] = lambda values: pd.DataFrame(values, columns=list("abcd"))
    fits = []
    for name, kind, params in cases:
        given, labels, queries = inputs[kind]
        model = getattr(sslkit, name)(**params).fit(forms[kind](given), labels)
        fits.append(
            {
                "name": name,
                "kind": kind,
                "params": params,
                "model": pickle.dumps(model),
                "probabilities": model.predict_proba(forms[kind](queries)),
                "classes": model.predict(forms[kind](queries)),
                "transduction": model.transduction_,
                "degrees": model.graph_.sum(axis=1),
            }
        )
    return {"inputs": inputs, "fits": fits}


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(stored_fits()))
