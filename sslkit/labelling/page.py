"""A one-page HTML report, with no script and no link, in which users' text stays text."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from io import BytesIO

import pandas as pd
from matplotlib.figure import Figure

from sslkit.labelling.data import OwnData
from sslkit.labelling.plots import plot_accuracies, plot_graph, plot_labels
from sslkit.labelling.results import Labelling

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem;
  color: #222; background: white; overflow-wrap: anywhere }
img { max-width: 100%; margin-top: 1rem } div { overflow-x: auto } h2 { margin-top: 2rem }
figure { margin: 0 } figcaption { color: #555; font-size: 14px }
table { border-collapse: collapse; font-size: 14px; overflow-wrap: normal }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #ddd }
"""


def as_html(table: pd.DataFrame, decimals: int = 2) -> str:
    """A table in which a user's text is neither markup nor, between dollar signs, mathematics."""
    html = table.to_html(
        index=False,
        border=0,
        justify="left",
        na_rep="",
        float_format=f"{{:.{decimals}f}}".format,
        classes="tex2jax_ignore mathjax_ignore",
    )
    # Jupyter ignores those classes, but no typesetter matches delimiters across elements.
    return html.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def report_page(
    name: str, data: OwnData, result: Labelling, n_doubtful: int, spell: Callable[[str], str] = str
) -> str:
    """What was read from the file ``name``, the accuracy to expect, and the doubtful labels.

    ``spell`` rewrites the options that a message names.
    """
    accuracies = result.comparison.accuracies()
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Labels for {escape(name)}</title><style>{STYLE}</style>
<h1>Labels for {escape(name)}</h1>
<p>By {escape(result.method)}. {escape(spell(result.verdict()))}</p>
<h2>What was read</h2>
<ul>{"".join(f"<li>{escape(line)}</li>" for line in spell(data.describe()).splitlines())}</ul>
{_image(plot_labels(result.data), "The rows in two dimensions, with the given labels")}
<h2>Held-out accuracy</h2>
<p>Each fold of the labels was hidden in turn. Accuracy and its 95% interval are in percent.</p>
<div>{as_html(accuracies, 1)}</div>
{_image(plot_accuracies(accuracies), "Each method's accuracy, with its interval")}
<h2>Doubtful labels</h2>
<p>These given labels agree least with the others. A low weight is a reason to look again.</p>
<div>{as_html(result.doubtful(n_doubtful))}</div>
{_image(plot_graph(result, n_doubtful), "The graph's strongest edges, and every row's label")}
</html>
"""


def _image(figure: Figure, description: str) -> str:
    picture = BytesIO()
    figure.savefig(picture, format="png")
    source = f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}"
    text = escape(description)
    return f'<figure><img alt="{text}" src="{source}"><figcaption>{text}.</figcaption></figure>'
