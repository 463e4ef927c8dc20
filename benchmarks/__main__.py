"""Time each piece of work beside its peers, and rewrite its rows of benchmarks/record/speed.csv."""

import argparse
import platform
import re
import subprocess
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from joblib import cpu_count

from benchmarks import feature_lines, first_fit, fits, million, shapes
from benchmarks.harness import measure
from benchmarks.summary import RECORD, target_table
from sslkit.files import replacing

COMPARISONS = [
    each for part in (fits, shapes, million, feature_lines, first_fit) for each in part.COMPARISONS
]
PACKAGES = ("numpy", "scipy", "numba", "scikit-learn", "graphlearning", "faiss-cpu", "pyamg")


def origin() -> dict[str, str]:
    """What each row says of the code and the machine that it measured."""
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    command = ["git", "rev-parse", "--short", "HEAD"]
    commit = subprocess.run(command, cwd=RECORD.parent, capture_output=True, text=True).stdout
    versions = [f"Python {platform.python_version()}", *(f"{p} {version(p)}" for p in PACKAGES)]
    return {
        "commit": commit.strip() or version("sslkit"),
        "machine": f"{model[1] if model else platform.machine()}, {cpu_count()} cores",
        "versions": ", ".join(versions),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "pattern",
        nargs="?",
        default="",
        help="time only the work whose name matches this regular expression; "
        "'accuracy' runs the peers on RobustPropagation's trials instead",
    )
    parser.add_argument("--list", action="store_true", help="list the names, and time nothing")
    parser.add_argument("--add", type=int, metavar="N", help="add N runs to those recorded")
    arguments = parser.parse_args()
    if arguments.pattern == "accuracy":
        from benchmarks import accuracy

        return accuracy.main()

    chosen = [each for each in COMPARISONS if re.search(arguments.pattern, each.work)]
    if not chosen:
        parser.error(f"no work matches {arguments.pattern!r}; --list shows the names")
    if arguments.list:
        return print(*(each.work for each in chosen), sep="\n")

    label = origin()
    rows = pd.read_csv(RECORD, dtype={"commit": str}).to_dict("records") if RECORD.exists() else []
    for comparison in chosen:
        if not arguments.add:
            rows = [row for row in rows if row["work"] != comparison.work]
        for row in measure(replace(comparison, runs=arguments.add or comparison.runs)):
            print(
                *(f"{k} {v:.4g}" if isinstance(v, float) else v for k, v in row.items()), sep=", "
            )
            rows.append(row | label)
            with replacing(RECORD) as scratch:
                pd.DataFrame(rows).to_csv(scratch, index=False, float_format="%.5g")
    print(target_table())


if __name__ == "__main__":
    main()
