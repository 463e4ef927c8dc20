import numpy as np
import pytest

from sslkit.datasets import load_balance_scale, load_sonar, load_tic_tac_toe


# The class counts are those of the UCI repository's descriptions.
@pytest.mark.parametrize(
    ("load", "shape", "counts"),
    [
        (load_balance_scale, (625, 4), {"balanced": 49, "left": 288, "right": 288}),
        (load_sonar, (208, 60), {"mine": 111, "rock": 97}),
        (load_tic_tac_toe, (958, 9), {"x wins": 626, "x does not win": 332}),
    ],
)
def test_sizes_are_ucis(load, shape, counts):
    data = load()
    assert np.unique(data.X, axis=0).shape == shape
    assert dict(zip(data.class_names, np.bincount(data.y), strict=True)) == counts


def test_the_heavier_arm_goes_down():
    data = load_balance_scale()
    sides = {tuple(row): data.class_names[y] for row, y in zip(data.X, data.y, strict=True)}
    assert [sides[5, 5, 1, 1], sides[1, 4, 2, 2], sides[1, 1, 1, 2]] == [
        "left",
        "balanced",
        "right",
    ]


def test_x_moves_first_and_wins_with_a_line():
    data = load_tic_tac_toe(x=1, o=-1, blank=0)
    boards = data.X.reshape(-1, 3, 3)
    diagonals = [np.trace(b, axis1=1, axis2=2) for b in (boards, boards[:, ::-1])]
    lines = np.column_stack([boards.sum(axis=1), boards.sum(axis=2), *diagonals])
    assert set(data.X.sum(axis=1)) == {0, 1}
    assert np.array_equal(lines.max(axis=1) == 3, data.y == data.class_names.index("x wins"))


def test_sonar_starts_as_ucis_file_does():
    assert load_sonar().X[0, :3].tolist() == [0.02, 0.0371, 0.0428]
