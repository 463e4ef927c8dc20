"""``sslkit.reproduce``: a paper's table or figure, with the reader's methods or data."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from sslkit.datasets.dataset import from_arrays
from sslkit.estimators.parameters import require_choice
from sslkit.experiments.claims import half_width
from sslkit.experiments.harness import Results, run
from sslkit.experiments.methods import Method
from sslkit.experiments.study import READINGS, STRICT, Study
from sslkit.report.catalogue import CATALOGUE
from sslkit.report.plots import overview
from sslkit.report.provenance import provenance
from sslkit.report.reproduction import Options, Reproduction
from sslkit.report.tables import Table, judge, summary
from sslkit.report.verdicts import Verdicts

BOTH = "both"


@dataclass(frozen=True)
class Reproduced:
    """What :func:`~sslkit.reproduce` returns. A notebook shows it as its table."""

    entry: Reproduction
    results: Results
    own_methods: bool = False
    own_data: bool = False

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each reading, setting and method in each trial, as in the command's CSV."""
        return self.results.trials

    def compare(self, a: str, b: str) -> pd.DataFrame:
        """The accuracy of method ``a`` less that of ``b``, paired by trial.

        Returns a row for each set and cell that both ran on. ``difference`` is the mean in points,
        ``low`` and ``high`` bound its 95% t interval, and ``p`` is the paired t test's two-sided
        p-value. Neither is corrected for the number of rows.
        """
        sides = []
        for name in (a, b):
            require_choice("A method to compare", name, self.trials["method"].unique().tolist())
            sides.append(self.trials[self.trials["method"] == name])
        conditions = ["dataset", *self.results.conditions]
        shared = [c for c in conditions if all(side[c].notna().any() for side in sides)]
        pairs = sides[0].merge(sides[1], on=[*shared, "trial"], suffixes=("", " of b"))
        if pairs.empty:
            raise ValueError(f"{a!r} and {b!r} were not run under the same conditions.")
        pairs["difference"] = pairs["accuracy"] - pairs["accuracy of b"]
        # A setting that only one side has still tells its runs apart.
        own = [c if sides[0][c].notna().any() else f"{c} of b" for c in conditions]
        keys = [name for name in own if name in pairs and pairs[name].notna().any()]
        groups = pairs.groupby(keys, sort=False, dropna=False)["difference"]
        mean, half, count = groups.mean(), half_width(groups), groups.count()
        t = (mean / groups.sem()).mask((mean == 0) & (count > 1), 0.0)
        columns = {"difference": mean, "low": mean - half, "high": mean + half}
        columns |= {"p": 2 * stats.t.sf(t.abs(), count - 1), "trials": count}
        return pd.DataFrame(columns).reset_index()

    def plot(self) -> Figure:
        """The figure. Its ``savefig`` writes PDF, SVG or PNG, without Type 3 fonts."""
        if self.entry.draw and self._fits_the_entry:
            return self.entry.draw(self.trials)
        return overview(self._with_trials())

    def table(self) -> Table:
        """Each method's mean accuracy with its interval, beside the paper's where it has any."""
        if self.entry.tabulate and self._fits_the_entry and not self.own_data:
            return self.entry.tabulate(self.trials)
        return summary(self._with_trials())

    def to_latex(self) -> str:
        r"""The table as a ``tabular``, for a document with ``\usepackage{booktabs}``."""
        return self.table().to_latex()

    def verdicts(self) -> Verdicts:
        """The paper's claims about this table or figure, each with its test. Its data only."""
        return judge(() if self.own_data else self.entry.claims, self.trials)

    @property
    def _fits_the_entry(self) -> bool:
        return self.entry.general or not (self.own_methods or self.own_data)

    def _with_trials(self) -> Results:
        if self.trials.empty:
            raise ValueError(f"{self.entry.name} has no trials to tabulate or plot.")
        return self.results

    def _shown(self) -> Any:
        return self.table() if self.entry.tabulate or len(self.trials) else Table(["No trials"], [])

    def __repr__(self) -> str:
        return f"{self._shown()}\n{provenance(self.results)}".strip()

    def _repr_html_(self) -> tuple[str, dict[str, Any]]:
        html, metadata = provenance(self.results)._repr_html_()
        return self._shown()._repr_html_() + html, metadata


def studies_of(entry: Reproduction, options: Options, reading: str) -> list[Study]:
    """The entry's studies under one reading, or under both."""
    require_choice("reading", reading, (*READINGS, BOTH))
    studies = entry.studies(options)
    if reading == BOTH or entry.whole:
        return list(studies)
    return [study.under(reading) for study in studies]


def reproduce(
    name: str,
    *,
    methods: Mapping[str, Any] | None = None,
    data: Mapping[str, tuple[Any, Any]] | None = None,
    reading: str = STRICT,
    n_trials: int | None = None,
    seed: int | None = None,
    n_jobs: int = -1,
) -> Reproduced:
    """Run the experiment behind a table or figure, on the paper's own splits and corruptions.

    Parameters
    ----------
    name : str
        Such as ``"glr-mcc-table-3"`` or ``"sanfsp-figure-4"``. ``sslkit reproduce --help`` lists
        them all.
    methods : dict, optional
        Names and unfitted scikit-learn classifiers, to run beside the paper's. A semi-supervised
        one is fitted to all rows, with -1 for the unlabelled; a supervised one to the labelled
        rows alone. Give yours the attribute ``semi_supervised`` to say which it is; without that,
        a class that scikit-learn does not know costs one more fit to find out.
    data : dict, optional
        Names and ``(X, y)`` pairs, to use in place of the paper's sets. X has the shape
        (n_rows, n_features) or (n_images, height, width), and y holds a class for every row.
    reading : {"strict", "favourable", "both"}
        How to fill the paper's gaps: by its text as it stands, or as the best case that it bears.
    n_trials, seed : int, optional
        By default, the paper's number of trials and the book's seed.
    n_jobs : int
        Workers. The results do not depend on it.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from sslkit import reproduce
    >>> result = reproduce("glr-mcc-table-3", methods={"SVM": SVC()}, n_trials=2)
    >>> result.trials["method"].unique().tolist()
    ['GLR', 'GLR-MCC', 'SVM']
    >>> result.compare("SVM", "GLR").shape[0]  # three sets at three shares
    9
    """
    if name not in CATALOGUE:
        raise ValueError(
            f"There is no table or figure {name!r}. Choose from {', '.join(CATALOGUE)}."
        )
    added = [Method(label, method) for label, method in _named("methods", methods).items()]
    sets = tuple(from_arrays(label, pair) for label, pair in _named("data", data).items())
    studies = studies_of(CATALOGUE[name], Options(data=sets), reading)
    if (added or sets) and not studies:
        raise ValueError(f"{name} has no trials, so it takes neither methods nor data.")
    if sets and any(isinstance(study.data, str) for study in studies):
        raise ValueError(f"{name} belongs to the paper's own sets, and takes no other data.")
    studies = [study.beside(*added) for study in studies]
    for study in studies if sets else ():
        study.load()  # Refuse a set before any other is run.
    results = run(studies, n_trials=n_trials, seed=seed, n_jobs=n_jobs)
    if notes := provenance(results).warnings:
        warnings.warn(" ".join(notes), stacklevel=2)
    return Reproduced(CATALOGUE[name], results, bool(added), bool(sets))


def _named(argument: str, given: Any) -> Mapping[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(k, str) and k for k in given):
        raise ValueError(f"{argument} must be a dict whose keys are names, as strings.")
    return given
