"""Run notebooks through papermill, and keep each run until something that it depends on changes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import yaml
from ipykernel.kernelspec import write_kernel_spec
from sphinx.errors import SphinxError
from sphinx.util import logging

from sslkit.files import replacing

from .fingerprints import checksums, digest
from .parameters import check_parameters, declared_parameters

AT_A_TIME = 2
KERNEL = "book-build"
KERNEL_STARTUP = Path(__file__).with_name("kernel_startup.py")
RECORD_PARAMETER = "save_to"
TAGS_THAT_CHANGE_A_RUN = {"parameters", "raises-exception", "skip-execution"}

logger = logging.getLogger(__name__)


class NotebookError(SphinxError):
    category = "Notebook failed"


@dataclass(frozen=True)
class Job:
    """A notebook, the parameters to run it with, and any folder that it alone reads."""

    path: Path
    parameters: dict[str, Any] = field(default_factory=dict)
    reads: Sequence[Path] = ()


@dataclass(frozen=True)
class Run:
    """One execution: ``outputs`` has a list for each code cell, ``data`` the files' checksums."""

    key: str
    data: dict[str, str]
    parameters: dict[str, Any]
    outputs: list[list[dict[str, Any]]]
    seconds: float
    finished: str
    wrote_records: bool
    reused: bool = False

    @property
    def wrote_to_stderr(self) -> bool:
        return any(output.get("name") == "stderr" for cell in self.outputs for output in cell)

    def reported(self, kind: str) -> list[tuple[int, dict[str, Any]]]:
        """The entries that outputs list under ``kind`` in their metadata, each with its cell."""
        return [
            (cell, entry)
            for cell, outputs in enumerate(self.outputs)
            for output in outputs
            for entry in output.get("metadata", {}).get("text/html", {}).get(kind, [])
        ]


def code_cells(notebook: Any) -> list[Any]:
    """The notebook's own code cells, without the one that papermill injects."""
    return [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and "injected-parameters" not in cell.metadata.get("tags", [])
    ]


def run_papermill(notebook: Path, parameters: dict[str, Any]) -> list[list[dict[str, Any]]]:
    """Execute a notebook in an empty folder, on this Python, and return its cells' outputs."""
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "work").mkdir()
        # The user's own "python3" kernel may belong to another environment.
        write_kernel_spec(scratch / "kernels" / KERNEL)
        startup = scratch / "ipython" / "profile_default" / "startup"
        startup.mkdir(parents=True)
        # Run apart from the notebook's own names, so that none of them comes from the build.
        script = f"__import__('runpy').run_path({str(KERNEL_STARTUP)!r})"
        (startup / "figures.py").write_text(script, "utf-8")
        environment = os.environ | {
            "JUPYTER_PATH": folder,
            "IPYTHONDIR": str(scratch / "ipython"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            # Notebooks and trials already fill the cores, and sums then keep one order.
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        command = [sys.executable, "-m", "papermill", str(notebook), str(scratch / "out.ipynb")]
        command += ["--kernel", KERNEL, "--cwd", str(scratch / "work"), "--start-timeout", "300"]
        command += ["--parameters_yaml", yaml.safe_dump(parameters), "--log-level", "ERROR"]
        command += ["--no-progress-bar", "--no-request-save-on-cell-execute"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        if result.returncode:
            cause = result.stderr.rpartition("PapermillExecutionError:")[2].strip()
            raise NotebookError(f"{notebook.name}\n{cause}")
        cells = code_cells(nbformat.read(scratch / "out.ipynb", 4))
    # papermill reports success when a cell calls sys.exit(0), with the later checks never run.
    if any(cell.metadata.papermill.status != "completed" for cell in cells):
        raise NotebookError(f"{notebook.name} stopped before its end")
    return [cell.outputs for cell in cells]


@dataclass(frozen=True)
class Runner:
    """Executes jobs, or finds them in ``cache``.

    ``software`` identifies the package source and the versions. ``data`` lists the folders that
    notebooks read, and ``downloads`` is one that they also fill. With ``records`` set, the
    notebooks that can save their trials save them there.
    """

    cache: Path
    software: str
    data: list[Path]
    downloads: Path
    records: Path | None = None

    def run_all(self, jobs: list[Job]) -> list[Run]:
        """A current run of each job. Jobs start in the order given."""
        for job in jobs:
            check_parameters(job.path, job.parameters)
        before = self._data_checksums()
        pool = ThreadPoolExecutor(AT_A_TIME)
        futures = [pool.submit(self._current_run, job, before) for job in jobs]
        try:
            errors = [future.exception() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)
            done = [not future.cancelled() and not future.exception() for future in futures]
            self._accept_own_writes([j for j, ok in zip(jobs, done, strict=True) if ok], before)
        if any(errors):
            raise NotebookError("\n\n".join(str(error) for error in errors if error))
        return [future.result() for future in futures]

    def stored(self, job: Job) -> Run | None:
        """The job's last run, current or not."""
        entry = self._entry(job)
        return Run(**json.loads(entry.read_text("utf-8"))) if entry.exists() else None

    def _data_checksums(self) -> dict[str, str]:
        folders = [*self.data, self.downloads]
        return {file: sha for folder in folders for file, sha in checksums(folder).items()}

    def _entry(self, job: Job) -> Path:
        return self.cache / f"{job.path.stem}-{digest(job.parameters)[:12]}.json"

    def _store(self, job: Job, run: Run) -> None:
        with replacing(self._entry(job)) as scratch:
            scratch.write_text(json.dumps(asdict(run)), "utf-8")

    def _key(self, job: Job) -> str:
        """Covers the notebook's code alone, so that an edit to its prose runs nothing."""
        code = [
            (
                cell.source,
                sorted(TAGS_THAT_CHANGE_A_RUN.intersection(cell.metadata.get("tags", []))),
            )
            for cell in code_cells(nbformat.read(job.path, 4))
        ]
        named = [Path(value) for value in job.parameters.values() if isinstance(value, str)]
        files = [checksums(path) for path in [*job.reads, *named] if path.is_absolute()]
        return digest([code, job.parameters, files, self.software, KERNEL_STARTUP.read_text()])

    def _current_run(self, job: Job, data: dict[str, str]) -> Run:
        key = self._key(job)
        saves = self.records is not None and RECORD_PARAMETER in declared_parameters(job.path)
        last = self.stored(job)
        # A run that warned is never reused: the cause may have been the machine's.
        current = last and (last.key, last.data) == (key, data) and not last.wrote_to_stderr
        if last and current and (last.wrote_records or not saves):
            return replace(last, reused=True)
        logger.info(f"papermill: running {job.path.stem}")
        start = time.perf_counter()
        destination = {RECORD_PARAMETER: str(self.records)} if saves else {}
        outputs = run_papermill(job.path, job.parameters | destination)
        seconds = time.perf_counter() - start
        finished = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
        run = Run(key, data, job.parameters, outputs, seconds, finished, saves)
        self._store(job, run)
        logger.info(f"papermill: {job.path.stem} took {seconds:.0f} s")
        return run

    def _accept_own_writes(self, jobs: list[Job], before: dict[str, str]) -> None:
        """Keep these jobs' runs current in spite of the build's own downloads and records."""
        after = before | checksums(self.downloads)
        if self.records:
            after |= checksums(self.records)
        for job in jobs:
            if after != before and (run := self.stored(job)):
                self._store(job, replace(run, data=after))
