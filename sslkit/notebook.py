"""Stop a notebook that papermill was given a parameter for which it does not have."""

import ast
from difflib import get_close_matches
from importlib import import_module
from itertools import pairwise

_INJECTED = "# Parameters\n"


def refuse_unknown_parameters() -> None:
    """Stop a notebook that papermill was given an unknown parameter for.

    Call it in the first code cell after the parameters. papermill itself only logs a warning.

    Examples
    --------
    >>> from sslkit import refuse_unknown_parameters
    >>> refuse_unknown_parameters()  # does nothing outside papermill
    """
    shell = import_module("IPython").get_ipython()
    for declared, injected in pairwise(shell.user_ns["In"] if shell else ()):
        if injected.startswith(_INJECTED):
            known = _assigned(declared)
            for name in (name for name in _assigned(injected) if name not in known):
                hint = "".join(f" Did you mean {n}?" for n in get_close_matches(name, known, 1))
                raise ValueError(
                    f"This notebook has no parameter {name}.{hint} It has: {', '.join(known)}."
                )


def _assigned(cell: str) -> list[str]:
    lines = (line for line in ast.parse(cell).body if isinstance(line, ast.Assign))
    return [ast.unparse(target) for line in lines for target in line.targets]
