"""Frame each picture, so that it keeps its place as it loads and its text stays readable."""

import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from .anchors import html
from .items import paper_of

PIXELS_A_POINT = 4 / 3
# On a phone, a picture scrolls sideways sooner than let its text fall below this many pixels.
SMALLEST_TEXT = 10


def text_sizes(svg: str) -> list[float]:
    """In points. matplotlib draws each text at 100 points, and scales it."""
    return [100 * float(scale) for scale in re.findall(r"scale\((0\.\d+) -\1\)", svg)]


def frame_style(svg: str) -> str:
    box = re.search(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)
    if not box:
        return ""
    width, height = float(box[1]), float(box[2])
    least = width * SMALLEST_TEXT / min(text_sizes(svg), default=float("inf"))
    return (
        f"--width:{width * PIXELS_A_POINT:.0f}px;--least-width:{least:.0f}px;"
        f"--shape:{width / height:.4f}"
    )


def frame_pictures(app: Sphinx, doctree: nodes.document) -> None:
    for image in list(doctree.findall(nodes.image)):
        file = Path(app.srcdir, image["uri"])
        style = frame_style(file.read_text("utf-8")) if file.suffix == ".svg" else ""
        opening = html(f'<div class="picture" style="{style}">')
        image.parent.replace(image, [opening, image, html("</div>")])
    if paper_of(app.env.docname):
        for caption in doctree.findall(nodes.caption):
            if "item" not in caption.parent["classes"]:
                caption.insert(0, nodes.inline("", "Not in the paper. ", classes=["ours"]))
