"""Checksums of everything that a notebook's outputs depend on."""

import hashlib
import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def checksums(path: Path) -> dict[str, str]:
    """The SHA-256 of a file, or of each file under a folder. Prose and caches are left out."""
    found = {}
    for file in sorted([path, *path.rglob("*")]):
        parts = file.relative_to(path).parts
        scratch = any(part.startswith((".", "__pycache__")) for part in parts)
        if file.is_file() and file.suffix != ".md" and not scratch:
            with file.open("rb") as stream:
                found[str(file)] = hashlib.file_digest(stream, "sha256").hexdigest()
    return found


def versions(packages: list[str]) -> dict[str, str]:
    """The versions of Python and of the named packages."""
    return {"Python": platform.python_version()} | {p: metadata.version(p) for p in packages}
