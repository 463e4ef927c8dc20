"""What Yang et al. print in their Tables 1 to 4."""

from typing import NamedTuple

SHARES = (0.4, 0.6, 0.7)

# Features, classes and rows.
TABLE_1 = {
    "balance-scale": (4, 3, 625),
    "sonar": (60, 2, 208),
    "tic-tac-toe": (9, 2, 958),
    "orl": (1024, 40, 400),
    "frgc": (1024, 186, 3720),
}

# Mean accuracy and standard deviation at each share. The paper prints the mean in percent and the
# deviation as a fraction; both are in percent here.
_ACCURACIES = {
    (2, "balance-scale", "GLR"): ((91.10, 1.3), (91.61, 1.4), (92.09, 1.6)),
    (2, "balance-scale", "GLR-MCC"): ((91.77, 1.1), (92.68, 1.5), (94.02, 1.8)),
    (2, "sonar", "GLR"): ((79.33, 3.8), (82.06, 3.4), (85.24, 4.0)),
    (2, "sonar", "GLR-MCC"): ((80.04, 3.9), (83.74, 4.0), (86.02, 3.3)),
    (2, "tic-tac-toe", "GLR"): ((82.35, 1.1), (83.21, 1.2), (83.86, 1.5)),
    (2, "tic-tac-toe", "GLR-MCC"): ((82.55, 1.0), (83.77, 1.6), (84.56, 1.4)),
    (3, "balance-scale", "GLR"): ((89.70, 1.1), (90.40, 1.4), (90.38, 2.2)),
    (3, "balance-scale", "GLR-MCC"): ((91.66, 1.0), (92.54, 1.3), (93.93, 1.6)),
    (3, "sonar", "GLR"): ((77.45, 4.7), (80.32, 4.0), (83.91, 3.8)),
    (3, "sonar", "GLR-MCC"): ((79.34, 4.2), (83.29, 3.6), (85.84, 3.7)),
    (3, "tic-tac-toe", "GLR"): ((81.77, 1.3), (82.82, 1.6), (82.87, 1.9)),
    (3, "tic-tac-toe", "GLR-MCC"): ((82.27, 1.2), (83.40, 1.4), (84.37, 1.8)),
    (4, "balance-scale", "LNP"): ((92.47, 1.1), (93.32, 1.3), (95.19, 0.8)),
    (4, "balance-scale", "GLR-MCC"): ((94.20, 1.2), (95.40, 1.0), (96.07, 1.3)),
    (4, "sonar", "LNP"): ((79.33, 5.8), (80.41, 3.1), (80.49, 4.2)),
    (4, "sonar", "GLR-MCC"): ((79.44, 3.3), (80.17, 4.5), (81.25, 6.2)),
    (4, "tic-tac-toe", "LNP"): ((82.07, 1.0), (83.01, 1.6), (83.75, 2.0)),
    (4, "tic-tac-toe", "GLR-MCC"): ((82.76, 1.4), (84.32, 1.8), (84.12, 2.2)),
}


class Cell(NamedTuple):
    """One published result."""

    table: int
    dataset: str
    method: str
    labelled: float
    mean: float
    deviation: float

    @property
    def item(self) -> str:
        """The cell's id on the scorecard."""
        percent = round(100 * self.labelled)
        return f"glr-mcc-cell-{self.table}-{self.dataset}-{self.method.lower()}-{percent}"


CELLS = tuple(
    Cell(*row, share, *values)
    for row, by_share in _ACCURACIES.items()
    for share, values in zip(SHARES, by_share, strict=True)
)


def cell_items() -> list[str]:
    """The ids of all 54 cells."""
    return [cell.item for cell in CELLS]
