"""What a cross-check found."""

from dataclasses import dataclass
from typing import NamedTuple

N_SHOWN = 5


class Disagreement(NamedTuple):
    """A ``quantity`` in which a ``row`` of X differs by ``size``; ``detail`` has both values."""

    quantity: str
    row: int
    size: float
    detail: str


@dataclass(frozen=True, repr=False)
class CrossCheck:
    """The result of :func:`cross_check`. Printing it gives the verdict, and the worst rows.

    Scores are compared by their absolute difference. Several codes can be optimal, so codes are
    compared by what is unique: the objective, and the squared distance between the two
    reconstructions. Both are relative to the row's objective, or to 1% of the data's variance if
    that is more. The folded weights must also be feasible: they sum to 1, give the row itself
    nothing, and are a convex combination of the coefficients of its projections.

    Attributes
    ----------
    equation : str
    subject : str
        The name of the solver that was checked.
    tolerance : float
    largest : dict
        The largest difference in each quantity compared, whether or not it is within tolerance.
    disagreements : list of Disagreement
        Each row and quantity past the tolerance, worst first. Rows are positions in X.
    undecided : list of str
        Each problem on which cvxpy found no optimum, or one no better than the solver's
        different answer. These are failures of the reference, and not disagreements.
    notes : list of str
        Rows that were left out, and anything else that limits the check.
    seconds, cvxpy_seconds : float
        The processor time of each side. A first run includes any compilation.
    """

    equation: str
    subject: str
    tolerance: float
    largest: dict[str, float]
    disagreements: list[Disagreement]
    undecided: list[str]
    notes: list[str]
    seconds: float
    cvxpy_seconds: float

    @property
    def verdict(self) -> str:
        """One of "agrees", "disagrees" and "undecided"."""
        return "disagrees" if self.disagreements else "undecided" if self.undecided else "agrees"

    @property
    def agrees(self) -> bool:
        """Whether cvxpy solved every problem, and every difference is within the tolerance."""
        return self.verdict == "agrees"

    def __bool__(self) -> bool:
        return self.agrees

    def __repr__(self) -> str:
        allowed = f"tolerance {self.tolerance:g}"
        if self.agrees:
            largest = f"largest difference {max(self.largest.values()):.1e}"
            headline = (
                f"✓ {self.equation}: {self.subject} agrees with cvxpy ({largest}, {allowed})."
            )
        elif self.disagreements:
            n_rows = len({found.row for found in self.disagreements})
            headline = (
                f"✗ {self.equation}: {self.subject} disagrees with cvxpy on {n_rows} "
                f"row{'s' * (n_rows > 1)} ({allowed})."
            )
        else:
            headline = f"? {self.equation}: undecided, as cvxpy fell short. Try another solver."
        worst = [
            f"row {found.row}, {found.quantity}: off by {found.size:.1e} ({found.detail})"
            for found in self.disagreements
        ]
        return "\n  ".join([headline, *_first(worst), *_first(self.undecided), *self.notes])


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - N_SHOWN
    return lines[:N_SHOWN] + [f"and {more} more"] * (more > 0)
