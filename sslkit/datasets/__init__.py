"""The papers' data sets, and the splits and corruptions that their experiments apply."""

from sslkit.datasets.corruptions import add_noise, mislabel, occlude
from sslkit.datasets.dataset import Dataset
from sslkit.datasets.folder import load_image_folder
from sslkit.datasets.images import (
    load_coil20,
    load_orl,
    load_pie,
    load_pie_pose,
    load_usps,
    load_yale,
    load_yale_b,
)
from sslkit.datasets.sources import DatasetUnavailable
from sslkit.datasets.splits import choose_per_class, first_per_class, hide_labels
from sslkit.datasets.uci import load_balance_scale, load_sonar, load_tic_tac_toe

__all__ = [
    "Dataset",
    "DatasetUnavailable",
    "add_noise",
    "choose_per_class",
    "first_per_class",
    "hide_labels",
    "load_balance_scale",
    "load_coil20",
    "load_image_folder",
    "load_orl",
    "load_pie",
    "load_pie_pose",
    "load_sonar",
    "load_tic_tac_toe",
    "load_usps",
    "load_yale",
    "load_yale_b",
    "mislabel",
    "occlude",
]
