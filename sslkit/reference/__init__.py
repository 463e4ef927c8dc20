"""The papers' problems, stated term by term for cvxpy, to check the package's solvers against.

Nothing here comes from ``sslkit.solvers`` or ``sslkit.graphs``. The statements are meant for a
few hundred rows, and need the ``book`` extra.
"""
