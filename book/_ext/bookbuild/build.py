"""Connect the notebooks to Sphinx: run them before it reads, and hand it their executed pages."""

import os
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import pooch
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

import sslkit
from sslkit.datasets.sources import data_folder

from .execution import Job, Run, Runner
from .fingerprints import checksums, digest, versions
from .pages import executed_page
from .parameters import read_profile


@dataclass(frozen=True)
class Build:
    """What this build ran, with the runs in the book's order and keyed by page."""

    root: Path
    profile: str
    runs: dict[str, Run]
    versions: dict[str, str]
    data: dict[str, str]
    whole_book: bool


# Kept off the environment, which Sphinx would pickle with every figure in it.
builds: WeakKeyDictionary[BuildEnvironment, Build] = WeakKeyDictionary()


def is_whole_book(config: Config) -> bool:
    return len(config.external_site_map) > 1


def configure(app: Sphinx, config: Config) -> None:
    """Read only the pages in the table of contents, and fail on a warning even without -W."""
    config.include_patterns = [f"{docname}.*" for docname in config.external_site_map]
    app.keep_going = True
    if not is_whole_book(config):
        config.suppress_warnings += ["ref", "myst.xref_missing", "bibtex.key_not_found"]


def execute_notebooks(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    root, config = Path(app.srcdir), app.config
    profile = os.environ.get("PROFILE") or "default"
    notebooks = {
        path.relative_to(root).with_suffix("").as_posix(): path
        for folder in ("notebooks", "book")
        for path in sorted((root / folder).glob("*.ipynb"))
    }
    names = {path.stem for path in notebooks.values()}
    settings = read_profile(root / "notebooks" / "profiles.yml", profile, names)
    jobs = {doc: Job(path, settings.get(path.stem, {})) for doc, path in notebooks.items()}

    installed = versions(config.notebook_packages)
    source = checksums(Path(sslkit.__file__).parent)
    data = [root / "data", pooch.os_cache("sslkit")]
    if folder := data_folder():
        # Notebooks run elsewhere, where a relative path would name another folder.
        data.append(folder.resolve())
        os.environ["SSLKIT_DATA"] = str(data[-1])
    runner = Runner(
        cache=root / "_build" / "executed",
        software=digest([source, installed, os.environ.get("SSLKIT_OFFLINE")]),
        data=data,
        records=root / "data" / "records" if os.environ.get("RECORD") == "1" else None,
    )

    pages = [doc for doc in config.external_site_map if doc in jobs]
    rank = {name: place for place, name in enumerate(config.notebook_longest_first)}
    queue = sorted(pages, key=lambda doc: rank.get(jobs[doc].path.stem, len(rank)))
    finished = dict(zip(queue, runner.run_all([jobs[doc] for doc in queue]), strict=True))
    runs = {doc: finished[doc] for doc in pages}
    whole_book = is_whole_book(config)
    if not whole_book:
        # A preview of one page takes the other notebooks' verdicts from their last runs.
        runs = {doc: run for doc, job in jobs.items() if (run := runner.stored(job))}
    builds[env] = Build(root, profile, runs, installed, runner.data_checksums(), whole_book)
    # Sphinx forgets the warnings of a page that it does not read again.
    return sorted(env.found_docs)


def show_outputs(app: Sphinx, docname: str, source: list[str]) -> None:
    if run := builds[app.env].runs.get(docname):
        source[0] = executed_page(Path(app.env.doc2path(docname)), docname, run)
