"""Say whether results were computed or read from the record, to the reader and to the book."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from matplotlib.figure import Figure

from sslkit.datasets import DatasetUnavailable
from sslkit.datasets.registry import title
from sslkit.experiments.harness import Results
from sslkit.experiments.records import Origin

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
        html = "".join(f"<p>{escape(warning)}</p>" for warning in self.warnings)
        html = html and (
            '<div class="admonition warning" style="text-align:left">'
            f'<p class="admonition-title">Read from the record</p>{html}</div>'
        )
        if self.remark:
            html += f"<p><small>{escape(self.remark)}</small></p>"
        entries = [
            {
                "result": origin.name,
                "dataset": origin.dataset,
                "checksum": origin.checksum,
                "source": "record" if origin.read else "computed",
                "seed": origin.settings["seed"],
                "trials": origin.settings["n_trials"],
            }
            for origin in self.origins
        ]
        return html, {"provenance": entries}


def provenance(*results: Results) -> Notice:
    """Which of these trials were computed now, and which were read and why."""
    origins = [origin for result in results for origin in result.origins]
    missing = [origin for origin in origins if origin.unavailable]
    warnings = list(dict.fromkeys(origin.unavailable for origin in missing))
    if missing:
        sets = ", ".join(dict.fromkeys(title(origin.dataset) for origin in missing))
        warnings.insert(
            0,
            f"The results on {sets} were not computed here: they are read from the records in "
            f"data/records. To recompute them, {_REMEDY}",
        )
    remarks = []
    for read, words in ((False, "Computed in this run"), (True, "Read from data/records")):
        listed = dict.fromkeys(
            f"{origin.name if read else title(origin.dataset)} "
            f"({origin.settings['n_trials']} trials)"
            for origin in origins
            if origin.read == read and not origin.unavailable
        )
        remarks += [f"{words}: {', '.join(listed)}."] if listed else []
    return Notice(warnings, " ".join(remarks), origins)


def figure_or_notice(draw: Callable[[], Figure]) -> Figure | Notice:
    """Draw a figure that needs the images themselves, which no record holds."""
    try:
        return draw()
    except DatasetUnavailable as reason:
        return Notice(
            [], f"This figure shows the images themselves. {reason} To draw it, {_REMEDY}"
        )
