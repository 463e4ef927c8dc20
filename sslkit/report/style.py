"""The one style of every figure. A method keeps its colour and marker throughout."""

from collections import Counter
from collections.abc import Iterable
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
    "SANFSP (favourable)": (WINE, "o"),
    "GLR (oracle)": (GREY, "d"),
    "1-NN": (GREY, "x"),
    "RobustPropagation": (BLACK, "*"),
    "LabelSpreading": (OLIVE, "<"),
    "LabelPropagation": (TEAL, ">"),
    "Laplace": (SKY, "p"),
    "Poisson": (WINE, "h"),
    "cleanlab": (ORANGE, "d"),
}


def method_styles(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The ``color``, ``marker`` and ``label`` of each method, as arguments for ``plot``.

    A variant, named like ``"SANFSP (P = 1)"``, takes the style of its method if that is free. Any
    other name takes a colour and a marker that none of the rest has.
    """
    names = list(dict.fromkeys(methods))
    chosen = {name: _METHODS[name] for name in names if name in _METHODS}
    for name in names:
        colours, markers = (Counter(style[part] for style in chosen.values()) for part in (0, 1))
        family = _METHODS.get(name.partition(" (")[0])
        spare = min((BLACK, *PALETTE[::-1]), key=colours.__getitem__)
        if name not in chosen:
            free = family is not None and not colours[family[0]]
            chosen[name] = (
                family if family and free else (spare, min(MARKERS, key=markers.__getitem__))
            )
    return {
        name: {"color": chosen[name][0], "marker": chosen[name][1], "label": as_text(name)}
        for name in names
    }


def method_style(method: str) -> dict[str, Any]:
    """The style of one method on its own."""
    return method_styles([method])[method]


def as_text(name: str) -> str:
    """Keep matplotlib from reading a name as maths, or hiding one that starts with "_"."""
    return (" " if name.startswith("_") else "") + name.replace("$", r"\$")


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
