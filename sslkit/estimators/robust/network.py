"""Smooth the rows' coordinates over a network that the user gives beside the features.

References
----------
Gasteiger, Bojchevski and Günnemann (2019). Predict then propagate. ICLR.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from sklearn.preprocessing import normalize

from sslkit.arrays import Floats, Sparse
from sslkit.estimators.robust.components import principal_axes

RESTART, STEPS = 0.1, 10
EDGE_SHARE = 0.5


def smoothed_points(points: Floats, edges: Sparse) -> Floats:
    """Unit vectors along the principal components of the points' personalised PageRank average."""
    links = edges / (edges.data.mean() if edges.nnz else 1.0) + eye_array(len(points))
    scales = diags_array(links.sum(axis=1) ** -0.5)
    step, smooth = csr_array(scales @ links @ scales), points
    for _ in range(STEPS):
        smooth = (1 - RESTART) * (step @ smooth) + RESTART * points
    smooth = normalize(smooth)
    smooth -= smooth.mean(axis=0)
    smooth = smooth @ principal_axes(smooth)
    return smooth * np.where(np.sum(smooth**3, axis=0) < 0, -1.0, 1.0)


def joined(codes: Sparse, edges: Sparse) -> Sparse:
    """The code graph and the network, with EDGE_SHARE of the weight on the network."""
    return csr_array(
        (1 - EDGE_SHARE) / (codes.sum() or 1.0) * codes + EDGE_SHARE / (edges.sum() or 1.0) * edges
    )
