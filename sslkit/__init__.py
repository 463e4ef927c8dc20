"""Graph-based semi-supervised learning, as scikit-learn estimators."""

from importlib import import_module
from typing import Any

from sslkit.checking import cross_check
from sslkit.estimators.affinity_base import default_zeta
from sslkit.estimators.base import GraphClassifier, UnreachedRowsWarning
from sslkit.estimators.gfhf import GFHF
from sslkit.estimators.glr import GLR, solve_glr
from sslkit.estimators.glr_mcc import GLRMCC
from sslkit.estimators.laprls import LapRLS
from sslkit.estimators.lnp import LNP
from sslkit.estimators.robust import RobustPropagation, suggest_rows
from sslkit.estimators.sanfsp import SANFSP
from sslkit.estimators.srlsc import SRLSC
from sslkit.graphs.feature_lines import feature_line_codes
from sslkit.limits import SizeLimitError
from sslkit.model_selection import LabelledKFold, held_out_probabilities
from sslkit.notebook import refuse_unknown_parameters

__all__ = [
    "GFHF",
    "GLR",
    "GLRMCC",
    "LNP",
    "SANFSP",
    "SRLSC",
    "GraphClassifier",
    "LabelledKFold",
    "LapRLS",
    "RobustPropagation",
    "SizeLimitError",
    "UnreachedRowsWarning",
    "cross_check",
    "default_zeta",
    "feature_line_codes",
    "held_out_probabilities",
    "refuse_unknown_parameters",
    "reproduce",
    "solve_glr",
    "suggest_rows",
]


def __getattr__(name: str) -> Any:
    # The experiments use the estimators, and load matplotlib: both are reasons to wait.
    if name == "reproduce":
        return import_module("sslkit.report.result").reproduce
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
