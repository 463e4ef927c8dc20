import numpy as np
import pytest

from sslkit.datasets import (
    add_noise,
    choose_per_class,
    first_per_class,
    hide_labels,
    mislabel,
    occlude,
)

Y = np.repeat([0, 3, 5], [10, 20, 4])


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize(("amount", "counts"), [(0.4, [4, 8, 2]), (0.1, [1, 2, 1]), (3, [3, 3, 3])])
def test_each_class_gives_its_share(rng, amount, counts):
    assert np.unique(Y[choose_per_class(Y, amount, rng)], return_counts=True)[1].tolist() == counts


@pytest.mark.parametrize("amount", [0, 1.5, 5])
def test_impossible_amounts_are_refused(amount):
    with pytest.raises(ValueError, match="share|Cannot choose"):
        choose_per_class(Y, amount, np.random.default_rng(0))


def test_first_per_class():
    assert np.flatnonzero(first_per_class(Y, 2, skip=3)).tolist() == [3, 4, 13, 14, 33]


def test_mislabelling_changes_exactly_that_many_labels(rng):
    given = hide_labels(Y, choose_per_class(Y, 0.5, rng))
    wrong = mislabel(given, 9, rng)
    assert (wrong != given).sum() == 9
    assert np.array_equal(wrong == -1, given == -1)
    assert set(wrong) <= {-1, 0, 3, 5}


def test_a_square_lies_wholly_inside_and_can_reach_every_pixel(rng):
    images = np.ones((300, 6, 8))
    covered = occlude(images, 3, rng) == 0
    assert (covered.sum(axis=(1, 2)) == 9).all()
    assert covered.any(axis=0).all()
    assert images.all()


def test_rectangles_take_every_allowed_side(rng):
    covered = occlude(np.full((100, 8, 8), 0.5), (2, 4), rng, fill=None) != 0.5
    assert set(covered.any(axis=1).sum(axis=1)) == set(covered.any(axis=2).sum(axis=1)) == {2, 3, 4}


def test_noise_follows_each_images_own_level(rng):
    images = np.ones((2, 100, 100)) * np.reshape([1, 10], (2, 1, 1))
    assert np.allclose((add_noise(images, 0.3, rng) - images).std(axis=(1, 2)), [0.3, 3], rtol=0.05)
