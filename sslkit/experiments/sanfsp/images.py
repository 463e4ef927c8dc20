"""Figures 4 and 8: every method on a set of images, at several counts of labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sslkit.arrays import Ints
from sslkit.datasets import Dataset, choose_per_class, hide_labels
from sslkit.experiments.sanfsp.methods import GFHF, LAPRLS, LNP, NEAREST, SRLSC, both_readings
from sslkit.experiments.study import Case, Draw, Protocol, Study

# Each source's name, and the registry's name for the paper's version of it.
SELECTIONS = {"orl": "orl-40px", "coil-20": "coil-20-28px", "usps": "usps-1234"}
SMALL_SETS = ("yale", "orl")
_COUNTS = {"yale-b": (1, 2, 4, 8, 16), "pie-pose": (1, 4, 16), "pie": (1, 4, 16)}


@dataclass(frozen=True, kw_only=True)
class FewLabels(Protocol):
    """Each of ``counts`` random labels in every class. Larger sets contain the smaller ones."""

    counts: tuple[int, ...]

    def smallest_class(self) -> int:
        return max(self.counts) + 1

    def cases(self, data: Dataset, draw: Draw) -> Iterator[Case]:
        for count in self.counts:
            yield Case({"labelled": count}, data.y, self.given(data.y, count, draw))

    def given(self, y: Ints, count: int, draw: Draw) -> Ints:
        """A trial's labels."""
        return hide_labels(y, choose_per_class(y, count, draw("split")))


def study_on(prefix: str, data: str | Dataset, readings: tuple, n_trials: int = 10) -> Study:
    """A study of a reader's set, or of the paper's version of the source named ``data``."""
    name = data if isinstance(data, str) else data.name
    selection = SELECTIONS.get(data, data) if isinstance(data, str) else data
    return Study(f"sanfsp-{prefix}-{name}", selection, readings, n_trials=n_trials)


def figure_4(data: str | Dataset) -> Study:
    """One set of faces."""
    counts = _COUNTS.get(data if isinstance(data, str) else "", (1, 2, 4, 6, 8))
    return study_on("figure-4", data, both_readings(FewLabels(counts=counts)))


def face_studies(full: bool = False) -> list[Study]:
    """Figure 4, with PIE's frontal pose or, if ``full``, all of PIE."""
    pie = [figure_4("pie" if full else "pie-pose")]
    if full:
        # Each kernel method fills gigabytes on all of PIE, so they take turns.
        whole, protocol = pie[0], pie[0].readings[0].protocol
        turns = {"graphs": both_readings(protocol, (NEAREST, GFHF, LNP))} | {
            kernel.name.lower(): tuple(replace(r, methods=(kernel,)) for r in whole.readings)
            for kernel in (LAPRLS, SRLSC)
        }
        pie = [replace(whole, name=f"{whole.name}-{n}", readings=r) for n, r in turns.items()]
    return [figure_4("yale-b"), *pie, figure_4("orl"), figure_4("yale")]


def figure_8(data: str | Dataset = "coil-20") -> Study:
    """The objects."""
    return study_on("figure-8", data, both_readings(FewLabels(counts=(1, 2, 4, 8, 16))))
