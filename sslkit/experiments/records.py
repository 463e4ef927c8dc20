"""Records of trials: CSV files whose first line, a comment, says in JSON what made them."""

import json
import platform
from dataclasses import dataclass, replace
from importlib.metadata import version
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from sslkit.datasets import DatasetUnavailable
from sslkit.experiments.study import Study
from sslkit.files import replacing

FORMAT = 1
DECIMALS = 4
_KEYS = ("name", "dataset", "checksum", "settings", "versions")

# A wheel carries a copy of the checkout's data/records.
_IN_WHEEL = Path(__file__).parents[1] / "records"
RECORDS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "data" / "records"


@dataclass(frozen=True)
class Origin:
    """What made a study's trials, whether they were ``read``, and if for want of data, why."""

    name: str
    dataset: str
    checksum: str
    settings: dict[str, Any]
    versions: dict[str, str]
    read: bool = False
    unavailable: str = ""


def current_versions() -> dict[str, str]:
    """The versions of everything that can change a result."""
    packages = ("sslkit", "numpy", "scipy", "scikit-learn", "numba", "pillow")
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


def write_record(folder: Path, origin: Origin, trials: pd.DataFrame) -> None:
    """Write ``folder/<name>.csv``."""
    header = {"format": FORMAT, "rows": len(trials)} | {key: getattr(origin, key) for key in _KEYS}
    rows = trials.drop(columns="dataset").to_csv(index=False, lineterminator="\n")
    with replacing(folder / f"{origin.name}.csv") as scratch:
        scratch.write_text(f"# {json.dumps(header)}\n{rows}", encoding="utf-8")


def read_record(path: Path) -> tuple[Origin, pd.DataFrame]:
    """Read what ``write_record`` wrote. A damaged file raises ValueError, with its name."""
    try:
        first, _, body = path.read_text(encoding="utf-8").partition("\n")
        header = json.loads(first.removeprefix("#"))
        if header["format"] != FORMAT:
            raise ValueError(f"it has format {header['format']}, and this version reads {FORMAT}")
        origin = Origin(*(header[key] for key in _KEYS))
        names = dict.fromkeys(("method", "reading"), str)
        trials = pd.read_csv(StringIO(body), keep_default_na=False, na_values=[""], dtype=names)
        _require_whole(trials, origin.settings["n_trials"], header.get("rows"), body)
    except (KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is not a usable record of trials: {cause}.") from error
    trials.insert(0, "dataset", origin.dataset)
    return origin, trials


def _require_whole(trials: pd.DataFrame, n_trials: int, n_rows: int | None, body: str) -> None:
    sizes = trials.groupby("trial").size()
    # Records of 0.2.0 do not state their length, but all their trials are equally long.
    expected = n_trials * sizes.max() if n_rows is None else n_rows
    if len(sizes) != n_trials or len(trials) != expected or not body.endswith("\n"):
        raise ValueError(f"it was cut short or edited, and holds {len(trials)} rows")
    for name in trials.select_dtypes(exclude="number").columns.difference(["method", "reading"]):
        values = trials[name].dropna()
        text = pd.to_numeric(values, errors="coerce").isna()
        if name == "accuracy" or 0 < text.sum() < len(values):
            raise ValueError(f"its column {name} holds the text {values[text].iloc[0]!r}")


def recall(study: Study, unavailable: str = "") -> tuple[Origin, pd.DataFrame]:
    """The study's recorded trials. ``unavailable`` says why they could not be computed."""
    path = RECORDS / f"{study.name}.csv"
    if not path.exists():
        raise DatasetUnavailable(f"{unavailable} There is no record of {study.name}.".strip())
    origin, trials = read_record(path)
    asked = study.settings()
    wanted = {(r["name"], name) for r in asked["readings"] for name, _ in r["methods"]}
    held = pd.MultiIndex.from_frame(trials.reindex(columns=["reading", "method"]))
    if missing := sorted(wanted - set(held)):
        raise DatasetUnavailable(f"{unavailable} No record holds {missing[0][1]!r}.".strip())
    n_trials = min(study.n_trials, origin.settings["n_trials"])
    settings = origin.settings | {"n_trials": n_trials}
    others = [
        f"{name} = {settings[name]}, not {asked[name]}"
        for name in ("n_trials", "seed", "max_classes")
        if settings[name] != asked[name]
    ]
    if any(reading not in origin.settings["readings"] for reading in asked["readings"]):
        others.append("the book's settings of the protocol and the methods, not these")
    if others:
        unavailable = f"{unavailable} The record has {'; '.join(others)}.".strip()
    origin = replace(origin, settings=settings, read=True, unavailable=unavailable)
    return origin, trials[held.isin(wanted) & (trials["trial"] < n_trials)]
