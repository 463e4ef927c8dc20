"""Say whether results were computed or read from the record, to the reader and to the book."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from matplotlib.figure import Figure

from sslkit.datasets import DatasetUnavailable
from sslkit.experiments.records import Origin
from sslkit.experiments.runner import Results

_REMEDY = "set SSLKIT_DATA to a folder that holds the data (see data/README.md) and run this again."


@dataclass(frozen=True)
class Notice:
    """A cell's result: plain sentences, with ``origins`` in the output's metadata."""

    warnings: Sequence[str]
    remark: str = ""
    origins: Sequence[Origin] = ()

    def __repr__(self) -> str:
        return "\n".join([*self.warnings, self.remark]).strip()

    def _repr_html_(self) -> tuple[str, dict[str, Any]]:
        html = "".join(
            '<div class="admonition warning" style="text-align:left">'
            '<p class="admonition-title">Data not available</p>'
            f"<p>{escape(warning)}</p></div>"
            for warning in self.warnings
        )
        if self.remark:
            html += f"<p><small>{escape(self.remark)}</small></p>"
        entries = [
            {
                "result": origin.name,
                "dataset": origin.dataset,
                "checksum": origin.checksum,
                "source": "record" if origin.unavailable else "computed",
                "seed": origin.settings["seed"],
                "trials": origin.settings["n_trials"],
            }
            for origin in self.origins
        ]
        return html, {"provenance": entries}


def provenance(*results: Results) -> Notice:
    """Which of these trials were computed now, and which were read and why."""
    origins = [origin for result in results for origin in result.origins]
    warnings = [
        f"The results on {origin.dataset} were not computed here: they are read from the record "
        f"data/records/{origin.name}.csv. {origin.unavailable} To recompute them, {_REMEDY}"
        for origin in origins
        if origin.unavailable
    ]
    computed = dict.fromkeys(
        f"{origin.dataset} (trials: {origin.settings['n_trials']})"
        for origin in origins
        if not origin.unavailable
    )
    remark = f"Computed in this run: {', '.join(computed)}." if computed else ""
    return Notice(warnings, remark, origins)


def figure_or_notice(draw: Callable[[], Figure]) -> Figure | Notice:
    """Draw a figure that needs the images themselves, which no record holds."""
    try:
        return draw()
    except DatasetUnavailable as reason:
        return Notice([f"This figure shows the images themselves. {reason} To draw it, {_REMEDY}"])
