"""Records of trials: CSV files whose first line, a comment, says in JSON what made them."""

import json
import platform
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from sslkit.files import replacing

FORMAT = 1
DECIMALS = 4

# A wheel carries a copy of the checkout's data/records.
_IN_WHEEL = Path(__file__).parents[1] / "records"
RECORDS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "data" / "records"


@dataclass(frozen=True)
class Origin:
    """What made a protocol's trials. ``unavailable`` is set if they were read, and says why."""

    name: str
    dataset: str
    checksum: str
    settings: dict[str, Any]
    versions: dict[str, str]
    unavailable: str = ""


def current_versions() -> dict[str, str]:
    """The versions of everything that can change a result."""
    packages = ("sslkit", "numpy", "scipy", "scikit-learn", "numba", "pillow")
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


def write_record(folder: Path, origin: Origin, trials: pd.DataFrame) -> None:
    """Write ``folder/<name>.csv``."""
    header = {"format": FORMAT} | asdict(origin)
    del header["unavailable"]
    rows = trials.drop(columns="dataset").to_csv(index=False, lineterminator="\n")
    with replacing(folder / f"{origin.name}.csv") as scratch:
        scratch.write_text(f"# {json.dumps(header)}\n{rows}", encoding="utf-8")


def read_record(path: Path) -> tuple[Origin, pd.DataFrame]:
    """Read what ``write_record`` wrote."""
    with path.open(encoding="utf-8") as file:
        header = json.loads(file.readline().removeprefix("#"))
        if (found := header.pop("format")) != FORMAT:
            raise ValueError(f"{path} has record format {found}; this version reads {FORMAT}.")
        trials = pd.read_csv(file, keep_default_na=False, na_values=[""])
    trials.insert(0, "dataset", header["dataset"])
    return Origin(**header), trials
