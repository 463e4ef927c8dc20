"""What ``sslkit reproduce`` needs to know about one table or figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from sslkit.experiments.claims import Claim
from sslkit.experiments.protocol import Protocol


@dataclass(frozen=True)
class Options:
    """Choices of data: all of PIE rather than one pose, and a licence holder's FRGC folder."""

    full: bool = False
    frgc: str = ""


@dataclass(frozen=True)
class Reproduction:
    """A name, the protocols behind it, and how their trials are drawn, printed and judged."""

    name: str
    title: str
    protocols: Callable[[Options], Sequence[Protocol]] = lambda options: ()
    draw: Callable[[pd.DataFrame], Figure] | None = None
    tabulate: Callable[[pd.DataFrame], object] | None = None
    claims: Sequence[Claim] = ()
