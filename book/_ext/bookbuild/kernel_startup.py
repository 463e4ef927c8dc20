"""Run by each notebook's kernel as it starts: show figures as SVG, which is sharp at any size."""

from importlib import import_module
from io import StringIO

import matplotlib as mpl
import numpy as np
from matplotlib.collections import Collection
from matplotlib.figure import Figure

# A mark costs about 150 bytes. Past this many, marks become pixels; text and axes stay vectors.
MOST_MARKS = 2500
RASTER_DPI = 260


def as_svg(figure: Figure) -> dict[str, str]:
    collections = figure.findobj(Collection)
    marks = [max(len(c.get_paths()), np.shape(c.get_offsets())[0]) for c in collections]
    if sum(marks) > MOST_MARKS:
        for collection in collections:
            collection.set_rasterized(True)
    svg = StringIO()
    with mpl.rc_context({"svg.hashsalt": "sslkit"}):
        figure.savefig(
            svg, format="svg", dpi=RASTER_DPI, bbox_inches="tight", metadata={"Date": None}
        )
    return {"image/svg+xml": svg.getvalue()}


if shell := import_module("IPython").get_ipython():
    shell.config.InlineBackend.figure_formats = set()
    shell.display_formatter.mimebundle_formatter.for_type(Figure, as_svg)
