"""Run each side of a cross-check, and collect the differences."""

from collections.abc import Callable
from copy import deepcopy
from time import process_time
from typing import Any

import numpy as np

from sslkit.arrays import Floats
from sslkit.checking.result import CrossCheck, Disagreement
from sslkit.estimators.parameters import require_choice
from sslkit.reference.solving import SOLVER_SETTINGS, NoOptimumError


class Comparison:
    """A cross-check under way."""

    def __init__(
        self, equation: str, candidate: Callable[..., Any] | None, tolerance: float, solver: str
    ) -> None:
        require_choice("solver", solver, SOLVER_SETTINGS)
        self.equation, self.candidate = equation, candidate
        self.tolerance, self.solver = tolerance, solver
        self.undecided: list[str] = []
        self.notes: list[str] = []
        self._largest: dict[str, float] = {}
        self._disagreements: list[Disagreement] = []
        self._seconds = self._cvxpy_seconds = 0.0

    def timed[Result](self, solve: Callable[[], Result]) -> Result:
        """Run the solver that is being checked."""
        start = process_time()
        answer = solve()
        self._seconds += process_time() - start
        return answer

    def ask_candidate(self, *arguments: Any, shape: tuple[int, ...]) -> Floats:
        """The candidate's answer. It gets copies, so that it cannot change cvxpy's problem."""
        candidate, copies = self.candidate, deepcopy(arguments)
        assert candidate is not None
        answer = self.timed(lambda: candidate(*copies))
        values = np.asarray(answer.toarray() if hasattr(answer, "toarray") else answer)
        if values.shape != shape or values.dtype.kind not in "biuf":
            got = f"shape {values.shape}" if values.ndim else type(answer).__name__
            raise ValueError(
                f"For {self.equation}, the candidate must return an array of numbers of shape "
                f"{shape}, got {got}."
            )
        return values.astype(float)

    def ask_cvxpy[Result](
        self, where: str, solve: Callable[..., Result], *arguments: Any
    ) -> Result | None:
        """The reference's answer, or None if it has none."""
        start = process_time()
        try:
            return solve(*arguments, solver=self.solver)
        except NoOptimumError as error:
            self.undecided.append(f"{where}: {error}")
            return None
        finally:
            self._cvxpy_seconds += process_time() - start

    def record(self, quantity: str, row: int, size: float, detail: str) -> bool:
        """Note a difference, and return whether it is allowed. One that is no number is not."""
        size = float(np.inf if np.isnan(size) else size)
        self._largest[quantity] = max(size, self._largest.get(quantity, 0.0))
        if size > self.tolerance:
            self._disagreements.append(Disagreement(quantity, int(row), size, detail))
        return size <= self.tolerance

    def result(self) -> CrossCheck:
        name = getattr(self.candidate, "__name__", "")
        subject = name if name.isidentifier() else "the candidate"
        return CrossCheck(
            self.equation,
            "sslkit" if self.candidate is None else subject,
            self.tolerance,
            self._largest,
            sorted(self._disagreements, key=lambda found: -found.size),
            self.undecided,
            self.notes,
            self._seconds,
            self._cvxpy_seconds,
        )
