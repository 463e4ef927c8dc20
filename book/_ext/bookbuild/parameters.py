"""A notebook's parameters: what it declares, and what a profile sets."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import papermill
import yaml
from sphinx.errors import ConfigError

PROFILES = ("quick", "default", "full")


@dataclass(frozen=True)
class Parameter:
    default: Any
    meaning: str


def declared_parameters(notebook: Path) -> dict[str, Parameter]:
    """The ``name = literal  # meaning`` lines of the notebook's parameters cell."""
    declared = {}
    for name, found in papermill.inspect_notebook(str(notebook)).items():
        try:
            declared[name] = Parameter(ast.literal_eval(found["default"]), found["help"])
        except ValueError, SyntaxError:
            raise ConfigError(
                f"{notebook.name}: the default of {name} is not a literal, so it would not "
                "follow the other parameters. Compute it in a later cell."
            ) from None
    return declared


def read_profile(path: Path, profile: str, names: set[str]) -> dict[str, dict[str, Any]]:
    """The parameters that ``profile`` sets, for each notebook that it lists."""
    profiles = yaml.safe_load(path.read_text("utf-8"))
    for name in [profile, *profiles]:
        if name not in PROFILES:
            raise ConfigError(f"Unknown profile {name!r}. Choose from {', '.join(PROFILES)}.")
    settings = profiles.get(profile) or {}
    if unknown := sorted(set(settings) - names):
        raise ConfigError(f"{path.name} sets parameters of {unknown}: there is no such notebook.")
    return {name: values or {} for name, values in settings.items()}


def check_parameters(notebook: Path, values: dict[str, Any]) -> None:
    """Refuse what papermill would accept in silence."""
    declared = declared_parameters(notebook)
    for name, value in values.items():
        if name not in declared:
            raise ConfigError(
                f"{notebook.name} has no parameter {name!r}. It has: {', '.join(declared)}."
            )
        if isinstance(value, str) and isinstance(declared[name].default, int | float):
            raise ConfigError(
                f"{notebook.name}: {name} is the text {value!r}, where its default is a number. "
                "YAML reads 1e-3 as text; write 1.0e-3."
            )
