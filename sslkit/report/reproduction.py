"""What ``sslkit.reproduce`` needs to know about one table or figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from sslkit.datasets import Dataset
from sslkit.experiments.claims import Claim
from sslkit.experiments.study import Study
from sslkit.report.tables import Table


@dataclass(frozen=True)
class Options:
    """Choices of data: all of PIE, a licence holder's FRGC folder, or the reader's own sets."""

    full: bool = False
    frgc: str = ""
    data: tuple[Dataset, ...] = ()


Studies = Callable[[Options], Sequence[Study]]


def on_each(study: Callable[[str | Dataset], Study], *sets: str) -> Studies:
    """One study on each of the reader's sets or, without any, on each of ``sets``."""
    return lambda options: [study(data) for data in options.data or sets]


def together(*parts: Studies) -> Studies:
    """The studies of several parts."""
    return lambda options: [study for part in parts for study in part(options)]


@dataclass(frozen=True)
class Reproduction:
    """A name, the studies behind it, and how their trials are drawn, printed and judged.

    Without ``draw`` or ``tabulate``, the general plot and table serve. They also serve for a
    reader's methods or data, unless ``general`` says that these two take any. A study that
    compares the readings, or chooses them, is run ``whole`` whichever is asked for.
    """

    name: str
    title: str
    studies: Studies = lambda options: ()
    draw: Callable[[pd.DataFrame], Figure] | None = None
    tabulate: Callable[[pd.DataFrame], Table] | None = None
    claims: Sequence[Claim] = ()
    general: bool = False
    whole: bool = False
