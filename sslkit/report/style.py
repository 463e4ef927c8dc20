"""The one style of every figure. A method keeps its colour and marker throughout."""

from typing import Any

import matplotlib as mpl
from cycler import cycler

# Okabe and Ito's palette, with four of Paul Tol's muted colours; markers repeat the distinction.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#777777"
INDIGO, WINE, OLIVE, TEAL = "#332288", "#882255", "#999933", "#44AA99"

PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, INDIGO, WINE, OLIVE, TEAL)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "h")

_METHODS = {
    "GLR": (BLUE, "o"),
    "GLR-MCC": (VERMILION, "s"),
    "LNP": (GREEN, "^"),
    "GFHF": (SKY, "v"),
    "LapRLS": (ORANGE, "P"),
    "S-RLSC": (PINK, "X"),
    "SANFSP": (INDIGO, "D"),
    "1-NN": (GREY, "x"),
    "RobustPropagation": (BLACK, "*"),
    "LabelSpreading": (OLIVE, "<"),
    "LabelPropagation": (TEAL, ">"),
    "Laplace": (SKY, "p"),
    "Poisson": (WINE, "h"),
    "cleanlab": (ORANGE, "d"),
}


def method_style(method: str) -> dict[str, Any]:
    """The ``color``, ``marker`` and ``label`` of a method, as arguments for ``plot``.

    A variant, named like ``"SANFSP (P = 1)"``, takes the style of its method.
    """
    family = method.split(" (")[0]
    if family not in _METHODS:
        raise ValueError(f"No style for {method!r}. The methods are {', '.join(_METHODS)}.")
    colour, marker = _METHODS[family]
    return {"color": colour, "marker": marker, "label": method}


def use_style() -> None:
    """Set matplotlib's defaults. The background is opaque, so figures read in a dark theme."""
    mpl.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.facecolor": "white",
            "axes.grid": True,
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.dpi": 130,
            "figure.facecolor": "white",
            "figure.figsize": (7.0, 3.6),
            "font.size": 10,
            "grid.color": "#E6E6E6",
            "image.cmap": "cividis",
            "legend.fontsize": 9,
            "legend.frameon": False,
            "lines.linewidth": 1.6,
            "lines.markersize": 5,
            "savefig.facecolor": "white",
        }
    )
