"""Lay out each explorer with Bokeh, and put it in the site with the values that its run computed.

A layer of the values is the Bokeh data source of the same name, whose columns explorers.js swaps.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from bokeh.embed import json_item
from bokeh.models import ColumnDataSource, LinearColorMapper
from bokeh.palettes import Greys256
from bokeh.plotting import figure
from bokeh.transform import linear_cmap
from bokeh.util.paths import static_path
from docutils import nodes
from sphinx.application import Sphinx

from sslkit.report.style import BLUE, GREY, VERMILION

from .build import builds
from .pages import explorers_in

Layers = dict[str, ColumnDataSource]


def canvas(**options: Any) -> Any:
    return figure(toolbar_location=None, tools="", outline_line_color=None, **options)


def bare(aspect_ratio: float, **options: Any) -> Any:
    plot = canvas(sizing_mode="scale_width", aspect_ratio=aspect_ratio, min_border=0, **options)
    plot.axis.visible = plot.grid.visible = False
    return plot


def moons(layers: Layers) -> Any:
    plot = bare(1.6, match_aspect=True)
    predicted, given = (linear_cmap(by, [BLUE, VERMILION], 0, 1) for by in ("predicted", "given"))
    plot.scatter("x", "y", source=layers["points"], color=predicted, size=6, alpha=0.6)
    squares = {"marker": "square", "size": "size", "fill_color": given, "line_color": "white"}
    plot.scatter("x", "y", source=layers["labels"], **squares)
    plot.scatter("x", "y", source=layers["wrong"], size=26, fill_color=None, line_color="black")
    return plot


def face(layers: Layers) -> Any:
    plot, images = bare(3.2 / 2.5, x_range=(0, 3.2), y_range=(0, 2.5)), layers["images"]
    pictures = [np.array(rows, dtype=np.float32) for rows in images.data["image"]]
    corners = {"x": [0, 1.1, 2.2] * 2, "y": [2.25] * 3 + [1] * 3}
    images.data = {"image": pictures, "title": list(images.data["title"]), **corners}
    greys = LinearColorMapper(palette=Greys256, low=0, high=255)
    place = {"x": "x", "y": "y", "source": images}
    plot.image(
        "image", dw=1, dh=1, origin="top_left", anchor="top_left", color_mapper=greys, **place
    )
    plot.text(text="title", text_font_size="14px", y_offset=-3, **place)
    return plot


def claim(layers: Layers) -> Any:
    gains = layers["gains"]
    cells = list(gains.data["cell"])[::-1]
    plot = canvas(y_range=cells, sizing_mode="stretch_width", height=360)
    plot.vspan(x=[0], line_color=GREY)
    plot.scatter("x", 0.5, source=layers["extent"], alpha=0)
    hollow = {"marker": "square", "fill_color": "white", "line_color": GREY}
    plot.scatter("paper", "cell", source=gains, size=8, legend_label="paper", **hollow)
    plot.segment("low", "cell", "high", "cell", source=gains, color=VERMILION, line_width=2)
    plot.scatter("gain", "cell", source=gains, size=8, color=VERMILION, legend_label="ours")
    plot.legend.update(orientation="horizontal", location="center", border_line_color=None)
    plot.add_layout(plot.legend[0], "above")
    plot.xaxis.update(axis_label="GLR-MCC's gain (points)", axis_label_text_font_style="normal")
    plot.axis.major_label_text_font_size = "12px"
    return plot


LAYOUTS = {layout.__name__: layout for layout in (moons, face, claim)}


def script(values: dict[str, Any]) -> str:
    """A script rather than JSON, which a page opened from disk may not fetch."""
    first = values["states"][",".join(str(control["start"]) for control in values["controls"])]
    layers = {
        name: ColumnDataSource(
            values["fixed"].get(name, {}) | first["layers"].get(name, {}), name=name
        )
        for name in values["fixed"] | first["layers"]
    }
    plot = json_item(LAYOUTS[values["kind"]](layers))
    explorer = {"plot": plot, "controls": values["controls"], "states": values["states"]}
    return f"EXPLORERS.{values['kind']} = {json.dumps(explorer, separators=(',', ':'))};"


def add_to_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    run, folder = builds[app.env].runs.get(page), Path(app.outdir, "_static", "explorers")
    for values in (found for cell in (run.outputs if run else ()) for found in explorers_in(cell)):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{values['kind']}.js").write_text(script(values), "utf-8")
        shutil.copyfile(static_path() / "js" / "bokeh.min.js", folder / "bokeh.min.js")
        app.add_js_file("explorers.js", loading_method="defer")
