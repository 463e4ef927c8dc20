"""Graph-based semi-supervised learning, as scikit-learn estimators."""

from sslkit.estimators.base import UnreachedRowsWarning
from sslkit.estimators.gfhf import GFHF
from sslkit.estimators.glr import GLR
from sslkit.estimators.glr_mcc import GLRMCC
from sslkit.estimators.laprls import LapRLS
from sslkit.estimators.lnp import LNP
from sslkit.estimators.robust import RobustPropagation
from sslkit.estimators.sanfsp import SANFSP
from sslkit.estimators.srlsc import SRLSC
from sslkit.graphs.feature_lines import feature_line_codes
from sslkit.limits import SizeLimitError
from sslkit.model_selection import LabelledKFold

__all__ = [
    "GFHF",
    "GLR",
    "GLRMCC",
    "LNP",
    "SANFSP",
    "SRLSC",
    "LabelledKFold",
    "LapRLS",
    "RobustPropagation",
    "SizeLimitError",
    "UnreachedRowsWarning",
    "feature_line_codes",
]
