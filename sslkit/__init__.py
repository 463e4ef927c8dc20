"""Graph-based semi-supervised learning, as scikit-learn estimators."""

from sslkit.checking import cross_check
from sslkit.estimators.affinity_base import default_zeta
from sslkit.estimators.base import GraphClassifier, UnreachedRowsWarning
from sslkit.estimators.gfhf import GFHF
from sslkit.estimators.glr import GLR, solve_glr
from sslkit.estimators.glr_mcc import GLRMCC
from sslkit.estimators.laprls import LapRLS
from sslkit.estimators.lnp import LNP
from sslkit.estimators.robust import RobustPropagation
from sslkit.estimators.sanfsp import SANFSP
from sslkit.estimators.srlsc import SRLSC
from sslkit.graphs.feature_lines import feature_line_codes
from sslkit.limits import SizeLimitError
from sslkit.model_selection import LabelledKFold, held_out_probabilities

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
    "solve_glr",
]
