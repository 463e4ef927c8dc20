"""Draw book/headline.png, the front page's picture, from the records. ``make record`` runs this."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sslkit.experiments.claims import cells, half_width, select
from sslkit.experiments.glr_mcc.published import CELLS
from sslkit.experiments.records import RECORDS, read_record
from sslkit.experiments.sanfsp.methods import BASELINES, REPAIRED, SANFSP
from sslkit.files import replacing
from sslkit.report.glr_mcc.tables import TITLES as TABLE_TITLES
from sslkit.report.plots import panels
from sslkit.report.sanfsp.samples import TITLES as IMAGE_TITLES
from sslkit.report.style import GREY, method_style

IMAGE_RECORDS = ("4-yale-b", "4-pie-pose", "4-orl", "4-yale", "8-coil-20", "9-usps")


def recorded(name: str) -> pd.DataFrame:
    return read_record(RECORDS / f"{name}.csv")[1]


def points(axes: Axes, samples: list[pd.Series], **style: object) -> None:
    """A row for each sample: its mean, with the 95% interval."""
    means, halves = [s.mean() for s in samples], [half_width(s) for s in samples]
    axes.errorbar(means, np.arange(len(samples)), xerr=halves, linestyle="none", **style)


def gains(axes: Axes) -> None:
    published = pd.DataFrame(CELLS).query("table == 3")
    paper = published.pivot_table("mean", "dataset", "method")
    ours = []
    for name in paper.index:
        trials = recorded(f"glr-mcc-table-3-{name}")
        robust, plain = (cells(trials, ["labelled"], method=m) for m in ("GLR-MCC", "GLR"))
        ours.append((robust - plain).mean(axis=1))
    axes.axvline(0, color=GREY, linewidth=0.8)
    claimed = paper["GLR-MCC"] - paper["GLR"]
    axes.plot(claimed, range(len(paper)), "s", color=GREY, markerfacecolor="white", label="paper")
    points(axes, ours, **method_style("GLR-MCC") | {"label": "ours"})
    axes.set_yticks(range(len(paper)), [TABLE_TITLES[name] for name in paper.index])
    axes.set(title="GLR-MCC, 5% of labels wrong", xlabel="Gain over GLR (points)")


def accuracies(axes: Axes) -> None:
    printed, best, repaired, titles = [], [], [], []
    for name in IMAGE_RECORDS:
        trials = select(recorded(f"sanfsp-figure-{name}"), labelled=1)
        if "task" in trials:
            trials = select(trials, task="transduction")
        table = trials.pivot(index="trial", columns="method", values="accuracy")
        printed.append(table[SANFSP.name])
        repaired.append(table[REPAIRED.name])
        best.append(table[table[[method.name for method in BASELINES]].mean().idxmax()])
        titles.append(IMAGE_TITLES[trials["dataset"].iloc[0]])
    style = method_style(SANFSP.name)
    points(axes, printed, **style | {"label": "as printed"})
    points(axes, best, color=GREY, marker="o", label="best baseline")
    points(axes, repaired, **style | {"label": "repaired", "markerfacecolor": "white"})
    axes.set_yticks(range(len(titles)), titles)
    axes.set(title="SANFSP, one label a class", xlabel="Accuracy (%)")


def main() -> None:
    figure, (left, right) = panels(1, 2, height=2.6, width=7.6, width_ratios=(2, 3))
    gains(left)
    accuracies(right)
    for axes in (left, right):
        axes.set_ylim(len(axes.get_yticks()) - 0.5, -0.5)
        axes.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, -0.3),
            ncols=3,
            columnspacing=0.8,
            handletextpad=0.2,
        )
    with replacing(Path(__file__).parents[1] / "headline.png") as scratch:
        figure.savefig(scratch, dpi=170, metadata={"Software": None})


if __name__ == "__main__":
    main()
