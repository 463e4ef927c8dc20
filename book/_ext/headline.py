"""Draw book/headline.svg, every claim against each reading, from the records."""

from pathlib import Path

import matplotlib as mpl

from sslkit.experiments.claims import FAILS, HOLDS, UNDECIDED
from sslkit.experiments.harness import recorded
from sslkit.experiments.study import READINGS
from sslkit.files import replacing
from sslkit.report.catalogue import CATALOGUE
from sslkit.report.plots import legend_below, panels
from sslkit.report.reproduction import Options
from sslkit.report.style import BLUE, GREY, VERMILION

PAPERS = {"glr-mcc": "Paper 1: GLR-MCC", "sanfsp": "Paper 2: SANFSP"}
MARKS = {
    HOLDS: {"marker": "o", "color": BLUE},
    UNDECIDED: {"marker": "o", "color": GREY, "markerfacecolor": "white"},
    FAILS: {"marker": "X", "color": VERMILION},
}


def outcomes(paper: str) -> dict[str, list[str]]:
    """Each claim's statement, and its outcome under each reading."""
    found = {}
    for entry in CATALOGUE.values():
        if entry.claims and entry.name.startswith(paper):
            trials = recorded(entry.studies(Options())).trials
            for claim in entry.claims:
                findings = claim.findings(trials)
                found[claim.statement] = [findings[reading].outcome for reading in READINGS]
    return found


def main() -> None:
    claims = [outcomes(paper) for paper in PAPERS]
    sizes = [len(each) for each in claims]
    figure, all_axes = panels(2, height=1.5 + 0.175 * sum(sizes), width=7.6, height_ratios=sizes)
    for axes, title, own in zip(all_axes, PAPERS.values(), claims, strict=True):
        for row, pair in enumerate(own.values()):
            for column, outcome in enumerate(pair):
                axes.plot(column, row, linestyle="", markersize=7, label=outcome, **MARKS[outcome])
        axes.set(xlim=(-0.5, 1.5), ylim=(len(own) - 0.5, -0.5))
        axes.set_xticks(range(len(READINGS)), READINGS, fontsize=9)
        axes.set_yticks(range(len(own)), own, fontsize=9)
        axes.tick_params(
            length=0, labeltop=True, labelbottom=False, labelleft=False, labelright=True
        )
        axes.grid(visible=False, axis="x")
        axes.spines[:].set_visible(False)
        axes.annotate(title, (1, 1), (4, 4), "axes fraction", "offset points", weight="bold")
    legend_below(figure)
    mpl.rcParams["svg.hashsalt"] = "sslkit"  # The same records give the same file.
    with replacing(Path(__file__).parents[1] / "headline.svg") as scratch:
        figure.savefig(scratch, format="svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
