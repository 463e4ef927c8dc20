"""RobustPropagation: a graph of sparse codes, pooled with three other experts on held-out labels.

`estimator` reads the arguments and builds the graph (`metric`, `code_graph`, `network`). `model`
then runs the experts (`pagerank`, `forest`, `kernel_ridge`, `mixture`) and combines them (`pool`,
`pool_prior`, `trust`). `active` chooses rows to label.
"""

from sslkit.estimators.robust.active import suggest_rows
from sslkit.estimators.robust.estimator import RobustPropagation

__all__ = ["RobustPropagation", "suggest_rows"]
