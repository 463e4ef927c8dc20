import numpy as np

from sslkit.experiments.comparison import default_baselines


def test_the_penalty_stays_positive_where_rounding_makes_the_variance_negative():
    for offset in np.linspace(100.1, 1000.1, 20):
        X = np.full((30, 2), offset, dtype=np.float32)
        assert default_baselines(X)["logistic regression"].alpha > 0
