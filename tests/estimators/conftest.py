import numpy as np
import pytest

import sslkit
from sslkit.estimators.base import GraphClassifier

ESTIMATORS = [
    member
    for member in map(vars(sslkit).get, sslkit.__all__)
    if isinstance(member, type) and issubclass(member, GraphClassifier)
    if member is not GraphClassifier
]
NEED_FEATURES = {"LapRLS", "SRLSC", "SANFSP"}


@pytest.fixture(params=ESTIMATORS, ids=lambda estimator: estimator.__name__)
def estimator(request):
    return request.param


@pytest.fixture(
    params=[estimator for estimator in ESTIMATORS if estimator.__name__ not in NEED_FEATURES],
    ids=lambda estimator: estimator.__name__,
)
def graph_estimator(request):
    return request.param


@pytest.fixture
def blobs():
    """Three touching blobs: the rows, their true classes, and five labels a class."""
    truth = np.arange(120) % 3
    X = np.random.default_rng(0).normal(size=(120, 4)) + 3.5 * np.eye(4)[truth]
    return X, truth, np.where(np.arange(120) < 15, truth, -1)
