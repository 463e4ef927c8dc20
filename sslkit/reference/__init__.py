"""The papers' problems, stated term by term for cvxpy, to check other solvers against.

Nothing here comes from ``sslkit.solvers`` or ``sslkit.graphs``. The statements are meant for a
few hundred rows, and need cvxpy, which the ``book`` extra installs.
"""

try:
    import cvxpy  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "sslkit.cross_check and sslkit.reference need cvxpy. Install it with `pip install cvxpy`.",
        name="cvxpy",
    ) from error
