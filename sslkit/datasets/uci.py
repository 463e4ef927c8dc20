"""The three UCI sets of paper 1. Two follow from their rules, so they are generated."""

from importlib.resources import files
from itertools import product

import numpy as np

from sslkit.datasets.dataset import Dataset

_THREE_IN_A_ROW = (
    *((3 * row, 3 * row + 1, 3 * row + 2) for row in range(3)),
    *((column, column + 3, column + 6) for column in range(3)),
    (0, 4, 8),
    (2, 4, 6),
)


def load_balance_scale() -> Dataset:
    """625 scales: a weight and a distance on each arm, and the side that goes down."""
    X = np.array(list(product(range(1, 6), repeat=4)))
    tilt = np.sign(X[:, 2] * X[:, 3] - X[:, 0] * X[:, 1])
    return Dataset.from_labels("balance-scale", X, np.array(["balanced", "right", "left"])[tilt])


def load_sonar() -> Dataset:
    """208 sonar echoes in 60 frequency bands, from a mine or a rock."""
    with files(__package__).joinpath("sonar.csv").open() as file:
        table = np.loadtxt(file, delimiter=",", skiprows=1, dtype=str)
    return Dataset.from_labels("sonar", table[:, :-1].astype(float), table[:, -1])


def load_tic_tac_toe(x: float = 1, o: float = 2, blank: float = 3) -> Dataset:
    """The 958 boards on which a game can end, with each square coded as given."""
    boards = _final_boards()
    code = {"x": x, "o": o, ".": blank}
    X = [[code[square] for square in board] for board in boards]
    labels = ["x wins" if _has_won(board, "x") else "x does not win" for board in boards]
    return Dataset.from_labels("tic-tac-toe", X, labels)


def _has_won(board: str, player: str) -> bool:
    return any(board[a] == board[b] == board[c] == player for a, b, c in _THREE_IN_A_ROW)


def _final_boards() -> list[str]:
    playing, final = {"." * 9}, set()
    for player in "xoxoxoxox":
        moved = {
            board[:square] + player + board[square + 1 :]
            for board in playing
            for square in range(9)
            if board[square] == "."
        }
        final |= {board for board in moved if _has_won(board, player) or "." not in board}
        playing = moved - final
    return sorted(final)
