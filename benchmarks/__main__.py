"""Measure the cases, set each beside its yardstick, and update the record."""

import argparse
import json
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import cpu_count

from benchmarks import commands, estimators, feature_lines, solves
from benchmarks.harness import judge, measure
from benchmarks.summary import RECORD
from sslkit.files import replacing

GROUPS = (feature_lines, solves, estimators, commands)
PACKAGES = (
    "sslkit",
    "numpy",
    "scipy",
    "numba",
    "faiss-cpu",
    "scikit-learn",
    "graphlearning",
    "cvxpy",
)


def machine() -> dict[str, Any]:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    return {
        "processor": model[1] if model else platform.machine(),
        "cores": cpu_count(),
        "versions": {"Python": platform.python_version()} | {p: version(p) for p in PACKAGES},
    }


def save(name: str, text: str) -> None:
    with replacing(RECORD / name) as scratch:
        scratch.write_text(text)


def as_csv(rows: list[dict[str, Any]]) -> str:
    return pd.DataFrame(rows).to_csv(index=False, float_format="%.7g")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "pattern",
        nargs="?",
        default="",
        help="measure only the cases whose 'work: contender' matches this regular expression; "
        "'accuracy' runs the peers on RobustPropagation's trials instead",
    )
    pattern = parser.parse_args().pattern
    if pattern == "accuracy":
        from benchmarks import accuracy

        return accuracy.main()

    cases = {(case.work, case.contender): case for group in GROUPS for case in group.CASES}
    chosen = [key for key in cases if re.search(pattern, ": ".join(key))]
    if not chosen:
        parser.error(f"no case matches {pattern!r}")
    measured = {}
    if pattern and (RECORD / "timings.csv").exists():
        if json.loads((RECORD / "machine.json").read_text()) != machine():
            parser.error("the record is of another machine or other versions: measure every case")
        rows = pd.read_csv(RECORD / "timings.csv").to_dict("records")
        measured = {(row["work"], row["contender"]): row for row in rows}

    targets = [target for group in GROUPS for target in group.TARGETS]
    for key in chosen:
        row = measured[key] = measure(cases[key])
        print(
            ", ".join(f"{k} {v:.4g}" if isinstance(v, float) else str(v) for k, v in row.items()),
            flush=True,
        )
        judged = [judge(t, measured) for t in targets if {t.case, t.yardstick} <= set(measured)]
        save("machine.json", json.dumps(machine(), indent=1) + "\n")
        save("timings.csv", as_csv([measured[key] for key in cases if key in measured]))
        save("targets.csv", as_csv(judged))
    for row in judged:
        outcome = f"MISSED ({row['missed']})" if row["missed"] else "met"
        print(
            f"{row['work']}: {row['contender']} takes {row['time_ratio']:.3g} x the time of "
            f"{row['yardstick']} (at most {row['max_time_ratio']:.3g}): {outcome}"
        )


if __name__ == "__main__":
    main()
