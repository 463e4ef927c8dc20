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
from sslkit.datasets import fashion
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
    whole_book: bool


# Kept off the environment, which Sphinx would pickle with every figure in it.
builds: WeakKeyDictionary[BuildEnvironment, Build] = WeakKeyDictionary()


def is_whole_book(config: Config) -> bool:
    return len(config.external_site_map) > 1


def configure(app: Sphinx, config: Config) -> None:
    """Read only the pages in the table of contents, and fail on a warning even without -W."""
    config.include_patterns = [f"{docname}.*" for docname in config.external_site_map]
    app.keep_going = True
    config.numfig = False  # A number is always a paper's own. sphinx-proof turns this on.
    if not is_whole_book(config):
        config.suppress_warnings += ["ref", "myst.xref_missing", "bibtex.key_not_found"]


def find_jobs(root: Path, config: Config, profile: str) -> dict[str, Job]:
    """Every notebook with its profile's parameters, keyed by page."""
    paths = sorted([*root.glob("notebooks/*.ipynb"), *root.glob("book/*.ipynb")])
    names = {path.stem for path in paths}
    settings = read_profile(root / "notebooks" / "profiles.yml", profile, names)
    return {
        f"{path.parent.name}/{path.stem}": Job(
            path,
            settings.get(path.stem, {}),
            [root / folder for folder in config.notebook_reads.get(path.stem, [])],
        )
        for path in paths
    }


def make_runner(root: Path, installed: dict[str, str]) -> Runner:
    data = [root / "data", fashion.DEBIAN_FOLDER]
    if folder := data_folder():
        # Notebooks run elsewhere, where a relative path would name another folder.
        data.append(folder.resolve())
        os.environ["SSLKIT_DATA"] = str(data[-1])
    source = checksums(Path(sslkit.__file__).parent)
    return Runner(
        cache=root / "_build" / "executed",
        software=digest([source, installed, os.environ.get("SSLKIT_OFFLINE")]),
        data=data,
        downloads=pooch.os_cache("sslkit"),
        records=root / "data" / "records" if os.environ.get("SSLKIT_RECORD") == "1" else None,
    )


def execute_notebooks(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    root, config = Path(app.srcdir), app.config
    profile = os.environ.get("PROFILE") or "default"
    jobs = find_jobs(root, config, profile)
    installed = versions(config.notebook_packages)
    runner = make_runner(root, installed)

    pages = [doc for doc in config.external_site_map if doc in jobs]
    rank = {name: place for place, name in enumerate(config.notebook_longest_first)}
    queue = sorted(pages, key=lambda doc: rank.get(jobs[doc].path.stem, len(rank)))
    finished = dict(zip(queue, runner.run_all([jobs[doc] for doc in queue]), strict=True))
    whole_book = is_whole_book(config)
    if whole_book:
        runs = {doc: finished[doc] for doc in pages}
    else:
        # A preview of one page takes the other notebooks' verdicts from their last runs.
        runs = {doc: run for doc, job in jobs.items() if (run := runner.stored(job))}
    builds[env] = Build(root, profile, runs, installed, whole_book)
    # Sphinx forgets the warnings of a page that it does not read again.
    return sorted(env.found_docs)


def show_outputs(app: Sphinx, docname: str, source: list[str]) -> None:
    if run := builds[app.env].runs.get(docname):
        source[0] = executed_page(Path(app.env.doc2path(docname)), run)
