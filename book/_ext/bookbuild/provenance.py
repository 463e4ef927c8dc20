"""The provenance page's tables: what this build ran, on what, and for how long."""

import os
import platform
from pathlib import Path

from .build import Build
from .directives import Generated
from .execution import Run
from .markup import table, text
from .parameters import declared_parameters


def machine(build: Build) -> str:
    return (
        f"This is the **{build.profile}** profile, built on {platform.system()} "
        f"({platform.machine()}, {os.cpu_count()} cores)."
    )


def seeds(notebook: Path, run: Run) -> str:
    named = [
        f"`{name}={run.parameters.get(name, parameter.default)!r}`"
        for name, parameter in declared_parameters(notebook).items()
        if "seed" in name
    ]
    return " ".join(named) or "no seed parameter"


def notebooks(build: Build) -> str:
    rows = [
        (
            f"[{Path(docname).name}](/{docname}.ipynb)",
            f"{run.seconds:.0f}",
            "an earlier build, unchanged" if run.reused else "this build",
            run.finished,
            seeds(build.root / f"{docname}.ipynb", run),
        )
        for docname, run in build.runs.items()
    ]
    return table(["Notebook", "Seconds", "Run by", "Finished", "Seeds"], rows)


def results(build: Build) -> str:
    rows = [
        (
            f"[{text(entry['result'])}](/{docname}.ipynb)",
            text(entry["dataset"]),
            {"computed": "computed", "record": "**read from the record**"}[entry["source"]],
            text(entry["trials"]),
            text(entry["seed"]),
        )
        for docname, run in build.runs.items()
        for _, entry in run.reported("provenance")
    ]
    return table(["Result", "Data", "Source", "Trials", "Seed"], dict.fromkeys(rows))


def data(build: Build) -> str:
    rows = {
        (text(entry["dataset"]), f"`{entry['checksum']}`")
        for run in build.runs.values()
        for _, entry in run.reported("provenance")
    }
    return table(["Data", "SHA-256"], sorted(rows))


def versions(build: Build) -> str:
    return table(["Software", "Version"], build.versions.items())


class Provenance(Generated):
    """``{provenance} PART``: machine, notebooks, results, data or versions."""

    required_arguments = 1

    def markdown(self, build: Build) -> str:
        parts = {part.__name__: part for part in (machine, notebooks, results, data, versions)}
        return parts[self.arguments[0]](build)
