"""Release 0.2.0, to run beside the present code."""

import importlib
import io
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path
from typing import Any

ROOT, RELEASE = Path(__file__).parents[1], "c8d7fff"


@cache
def released() -> Any:
    """Release 0.2.0, from the repository's history. It replaces sslkit in this process."""
    folder = ROOT / "_build" / "sslkit-0.2.0"
    if not folder.exists():
        command = ["git", "archive", RELEASE, "sslkit"]
        archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    for name in [name for name in sys.modules if name.split(".")[0] == "sslkit"]:
        del sys.modules[name]
    sys.path.insert(0, str(folder))
    return importlib.import_module("sslkit")
