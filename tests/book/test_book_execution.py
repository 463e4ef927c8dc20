"""When a notebook runs again, and what the build refuses to run."""

import json
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from sphinx.errors import ConfigError

from bookbuild import execution
from bookbuild.execution import Job, NotebookError, Runner
from bookbuild.fingerprints import checksums
from bookbuild.parameters import read_profile


@pytest.fixture
def runner(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "rows.csv").write_text("1,2")
    return Runner(tmp_path / "cache", "1", [tmp_path / "data"], downloads=tmp_path / "downloads")


@pytest.fixture
def job(tmp_path, write_notebook):
    return Job(write_notebook(tmp_path / "a.ipynb", "print(n)"))


@pytest.fixture
def started(monkeypatch):
    """Stands in for papermill, and lists the notebooks that it was asked to run."""
    names = []

    def papermill(notebook, parameters):
        names.append(notebook.stem)
        if notebook.stem == "fails":
            raise NotebookError("fails")
        if folder := parameters.get("save_to"):
            Path(folder).mkdir(exist_ok=True)
            (Path(folder) / f"{notebook.stem}.csv").write_text(str(len(names)))
        return [[], [{"name": "stderr" if notebook.stem == "warns" else "stdout"}]]

    monkeypatch.setattr(execution, "run_papermill", papermill)
    return names


def test_prose_edits_run_nothing(runner, job, started, write_notebook, tmp_path):
    [first] = runner.run_all([job])
    write_notebook(job.path, "print(n)", prose="# Other words")
    (tmp_path / "data" / "README.md").write_text("About the data")
    [second] = runner.run_all([job])
    assert started == ["a"]
    assert (first.reused, second.reused) == (False, True)


@pytest.mark.parametrize(
    "change", ["code", "default", "parameter", "software", "data", "new data", "lost data"]
)
def test_other_edits_run_it_again(change, runner, job, started, write_notebook, tmp_path):
    runner.run_all([job])
    match change:
        case "code":
            write_notebook(job.path, "print(n + 1)")
        case "default":
            write_notebook(job.path, "print(n)", parameters="n = 3")
        case "parameter":
            job = replace(job, parameters={"n": 3})
        case "software":
            runner = replace(runner, software="2")
        case "data":
            (tmp_path / "data" / "rows.csv").write_text("1,3")
        case "new data":
            (tmp_path / "data" / "more.csv").write_text("")
        case "lost data":
            (tmp_path / "data" / "rows.csv").unlink()
    runner.run_all([job])
    assert started == ["a", "a"]


def test_a_file_of_one_notebook_runs_that_one_again(runner, job, started, write_notebook, tmp_path):
    table = tmp_path / "mine.csv"
    named = Job(write_notebook(tmp_path / "b.ipynb", parameters="path = ''"), {"path": str(table)})
    declared = Job(write_notebook(tmp_path / "c.ipynb"), reads=[table])
    for content in ("1", "1", "2"):
        table.write_text(content)
        runner.run_all([job, named, declared])
    assert sorted(started) == ["a", "b", "b", "c", "c"]


def test_profiles_keep_their_own_runs(runner, job, started):
    for n in (1, 5, 1, 5):
        runner.run_all([replace(job, parameters={"n": n})])
    assert started == ["a", "a"]


def test_checksums_skip_compiled_and_half_written_files(tmp_path):
    for name in ("module.py", "__pycache__/module.nbi", ".partial-x/record.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")
    assert list(checksums(tmp_path)) == [str(tmp_path / "module.py")]


def test_recording_runs_the_savers_once(runner, job, started, write_notebook, tmp_path):
    saver = Job(write_notebook(tmp_path / "saver.ipynb", parameters="save_to = None"))
    recorder = replace(runner, records=tmp_path / "data" / "records")
    runner.run_all([job, saver])
    started.clear()
    for build in (recorder, runner, recorder):
        build.run_all([job, saver])
    assert started == ["saver"]

    (recorder.records / "saver.csv").write_text("edited")
    for build in (recorder, runner):
        build.run_all([job, saver])
    assert sorted(started) == ["a", "saver", "saver"]
    assert (recorder.records / "saver.csv").read_text() != "edited"


@pytest.mark.parametrize(("folder", "reused"), [("downloads", True), ("data", False)])
def test_a_file_that_arrives_during_a_run(folder, reused, runner, job, monkeypatch, tmp_path):
    """The notebook's own download leaves it current. A file that the user adds does not."""
    (tmp_path / "downloads").mkdir()
    arrival = tmp_path / folder / "faces.mat"
    monkeypatch.setattr(execution, "run_papermill", lambda *_: [[{"n": arrival.write_text("")}]])
    runner.run_all([job])
    assert runner.run_all([job])[0].reused == reused


def test_only_failed_and_warning_notebooks_run_again(runner, started, write_notebook, tmp_path):
    jobs = [Job(write_notebook(tmp_path / f"{name}.ipynb")) for name in ("fails", "warns", "ok")]
    for _ in range(2):
        with pytest.raises(NotebookError):
            runner.run_all(jobs)
    assert sorted(started) == ["fails", "fails", "ok", "warns", "warns"]


def test_an_interrupted_write_is_not_trusted(runner, job, started, monkeypatch):
    def write_half(path, content, encoding):
        path.write_bytes(content[: len(content) // 2].encode())
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", write_half)
        with pytest.raises(NotebookError):
            runner.run_all([job])
    assert list(runner.cache.iterdir()) == []
    assert not runner.run_all([job])[0].reused


def test_two_notebooks_run_at_once(runner, monkeypatch, write_notebook, tmp_path):
    meeting = threading.Barrier(2, timeout=20)
    monkeypatch.setattr(execution, "run_papermill", lambda *_: [[{"place": meeting.wait()}]])
    runs = runner.run_all([Job(write_notebook(tmp_path / f"{name}.ipynb")) for name in "ab"])
    assert {run.outputs[0][0]["place"] for run in runs} == {0, 1}


@pytest.mark.parametrize(
    ("cell", "values", "message"),
    [
        ("n_trials = 2", {"n_trails": 5}, "no parameter 'n_trails'. It has: n_trials"),
        ("tol = 0.1", {"tol": "1e-3"}, "write 1.0e-3"),
        ("n = 2\nm = 2 * n", {}, "m is not a literal"),
    ],
)
def test_bad_parameters_stop_the_build_before_anything_runs(
    cell, values, message, runner, job, started, write_notebook, tmp_path
):
    bad = Job(write_notebook(tmp_path / "bad.ipynb", parameters=cell), values)
    with pytest.raises(ConfigError, match=message):
        runner.run_all([job, bad])
    assert started == []


@pytest.mark.parametrize(
    ("content", "profile", "message"),
    [
        ("quick:", "fast", "Unknown profile 'fast'"),
        ("qiuck:", "quick", "Unknown profile 'qiuck'"),
        ("quick: {b: {n: 1}}", "quick", "no such notebook"),
    ],
)
def test_bad_profiles_are_refused(content, profile, message, tmp_path):
    (tmp_path / "profiles.yml").write_text(content)
    with pytest.raises(ConfigError, match=message):
        read_profile(tmp_path / "profiles.yml", profile, {"a"})


def test_papermill_uses_this_python_and_reports_a_failing_cell(
    runner, write_notebook, tmp_path, monkeypatch
):
    other = tmp_path / "jupyter" / "kernels" / "python3"
    other.mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "Another environment", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    code = "import os, sys; print(sys.prefix, repr(n), os.listdir())"
    good = Job(write_notebook(tmp_path / "good.ipynb", code), {"n": 1e-6})
    bad = Job(write_notebook(tmp_path / "bad.ipynb", "1 / 0"))
    short = Job(write_notebook(tmp_path / "short.ipynb", "raise SystemExit(0)", "assert False"))
    with pytest.raises(NotebookError, match=r"(?s)bad\.ipynb.*ZeroDivision.*short\.ipynb stopped"):
        runner.run_all([good, bad, short])
    assert runner.stored(good).outputs[1][0]["text"] == f"{sys.prefix} 1e-06 []\n"
    assert runner.stored(bad) is None
