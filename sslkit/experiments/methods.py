"""The methods that experiments know by name, and the way to run any scikit-learn classifier."""

import json
import warnings
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier

import sslkit
from sslkit.arrays import Ints
from sslkit.experiments.directed import DirectedGLR, DirectedGLRMCC

ESTIMATORS: dict[str, type] = {
    "RobustPropagation": sslkit.RobustPropagation,
    "GLR": sslkit.GLR,
    "GLR-MCC": sslkit.GLRMCC,
    "GFHF": sslkit.GFHF,
    "LNP": sslkit.LNP,
    "SANFSP": sslkit.SANFSP,
    "LapRLS": sslkit.LapRLS,
    "S-RLSC": sslkit.SRLSC,
    "directed GLR": DirectedGLR,
    "directed GLR-MCC": DirectedGLRMCC,
    "k-NN": KNeighborsClassifier,
    "LabelSpreading": LabelSpreading,
}
_SEMI_SUPERVISED = (
    sslkit.GraphClassifier,
    LabelPropagation,
    LabelSpreading,
    SelfTrainingClassifier,
)


@dataclass(frozen=True)
class Method:
    """A classifier and its settings, under the name that tables give it.

    Attributes
    ----------
    estimator : str or classifier
        A key of ``ESTIMATORS``, or any unfitted scikit-learn classifier.
    on : Method, optional
        Take this other method's graph, as ``graph="precomputed"``.
    widths : tuple of float
        Candidates for ``width``, in units of the median distance to a row's farthest graph
        neighbour. Cross-validation picks one; the first wins ties, and serves for single labels.
    oracle : bool
        Drop exactly the wrong labels before fitting.
    columns : dict
        Settings to copy into each of this method's rows of trials.
    """

    name: str
    estimator: Any
    params: dict[str, Any] = field(default_factory=dict)
    on: Method | None = None
    widths: tuple[float, ...] = ()
    oracle: bool = False
    columns: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.estimator, str):
            if self.estimator not in ESTIMATORS:
                raise ValueError(
                    f"There is no method {self.estimator!r}. Choose from {', '.join(ESTIMATORS)}."
                )
        elif isinstance(self.estimator, type) or not all(
            hasattr(self.estimator, needed) for needed in ("fit", "get_params")
        ):
            raise ValueError(
                f"The method {self.name!r} must be an instance of a scikit-learn classifier, such "
                f"as LabelSpreading(), got {self.estimator!r}."
            )

    def variant(self, label: str, **params: Any) -> Self:
        """This method with some parameters changed, named like ``"SANFSP (label)"``."""
        family = self.name.partition(" (")[0]
        return replace(self, name=f"{family} ({label})", params=self.params | params)

    def build(self) -> Any:
        """A new, unfitted estimator."""
        if isinstance(self.estimator, str):
            model = ESTIMATORS[self.estimator]()
            # The papers give each row the class of its largest score, whatever its bias.
            plain = {"decision": "argmax"} if "decision" in model.get_params() else {}
            return model.set_params(**plain | self.params)
        return clone(self.estimator).set_params(**self.params)

    def settings(self) -> dict[str, Any]:
        """All that decides this method's results, as a record holds it."""
        named = isinstance(self.estimator, str)
        optional = {
            "on": self.on and self.on.settings(),
            "widths": self.widths,
            "oracle": self.oracle,
        }
        estimator = self.estimator if named else " ".join(repr(self.estimator).split())
        return {"estimator": estimator, **self.params} | {k: v for k, v in optional.items() if v}

    @property
    def key(self) -> str:
        """Equal for methods that differ in name alone. A repr may leave parameters out."""
        identity = None if isinstance(self.estimator, str) else id(self.estimator)
        return json.dumps([identity, self.settings()], sort_keys=True, default=repr)


def is_semi_supervised(estimator: Any, X: Any, given: Ints) -> bool:
    """Whether ``estimator`` reads -1 as "no label" and not as a class.

    scikit-learn has no tag for that. An attribute ``semi_supervised`` settles it, and so does
    descent from a known class. Any other estimator is fitted once to X and ``given`` to find out.
    """
    if (declared := getattr(estimator, "semi_supervised", None)) is not None:
        return bool(declared)
    if isinstance(estimator, _SEMI_SUPERVISED):
        return True
    parts = [estimator, *(p for p in estimator.get_params().values() if hasattr(p, "fit"))]
    if all(map(_is_known_supervised, parts)):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            model = clone(estimator).fit(X, given)
            return -1 not in (model.classes_ if hasattr(model, "classes_") else _labels(model, X))
    # Some supervised libraries refuse a negative class. Any other fault recurs in the real fit.
    except Exception:
        return False


def _is_known_supervised(part: Any) -> bool:
    if isinstance(part, _SEMI_SUPERVISED) or hasattr(part, "semi_supervised"):
        return False
    if not isinstance(part, ClassifierMixin) and not hasattr(part, "predict"):
        return True  # A transformer has no say.
    return any(
        kind.__module__.startswith("sklearn.") and "fit" in vars(kind) for kind in type(part).mro()
    )


def fit_any(estimator: Any, X: Any, given: Ints, semi_supervised: bool | None = None) -> Any:
    """Fit a copy of any classifier: to all rows if it is semi-supervised, else to the labelled."""
    if semi_supervised is None:
        semi_supervised = is_semi_supervised(estimator, X, given)
    model = clone(estimator)
    if semi_supervised:
        return model.fit(X, given)
    labelled = given >= 0
    return model.fit(X[labelled], given[labelled])


def predict_unlabelled(model: Any, X: Any, given: Ints) -> Ints:
    """The classes that a model from ``fit_any`` gives to the rows where ``given`` is -1."""
    predicted = _labels(model, X, given < 0)
    if not np.isin(predicted, given[given >= 0]).all():
        raise ValueError(
            f"{type(model).__name__} predicted values that are not classes, such as "
            f"{np.setdiff1d(predicted, given[given >= 0])[0]}. A method must be a classifier."
        )
    return predicted


def _labels(model: Any, X: Any, rows: Any = slice(None)) -> Ints:
    last = model[-1] if hasattr(model, "steps") else model
    inferred = np.asarray(getattr(last, "transduction_", ()))
    # Self-training leaves -1 on the rows that it never became sure of.
    if len(inferred) == X.shape[0] and (inferred >= 0).all():
        return inferred[rows]
    return np.asarray(model.predict(X[rows]))
