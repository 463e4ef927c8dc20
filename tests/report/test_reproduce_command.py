import io
import sys
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

from sslkit.cli import main
from sslkit.datasets import sources


@pytest.fixture
def reproduce(tmp_path, monkeypatch):
    """Run the command on a machine that has no image set."""
    monkeypatch.setenv("SSLKIT_OFFLINE", "1")
    monkeypatch.delenv("SSLKIT_DATA", raising=False)
    monkeypatch.setattr(sources.pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: main(["reproduce", *arguments, "--out", "out"])


def test_a_table_is_printed_beside_the_papers_and_written(reproduce, capsys):
    assert reproduce("glr-mcc-table-4", "--n-trials", "2", "--compare", "GLR-MCC", "LNP") == 0
    trials = pd.read_csv("out/glr-mcc-table-4.csv")
    assert list(trials.columns[:5]) == ["dataset", "method", "labelled", "trial", "accuracy"]
    assert set(trials["dataset"]) == {"balance-scale", "sonar", "tic-tac-toe"}
    assert set(trials["method"]) == {"LNP", "GLR-MCC"}
    assert set(trials["labelled"]) == {0.4, 0.6, 0.7}
    assert len(trials) == 36
    printed = capsys.readouterr()
    assert "92.47" in printed.out
    assert "difference" in printed.out
    assert "100%" in printed.err
    assert {path.suffix for path in Path("out").iterdir()} == {
        ".csv",
        ".tex",
        ".png",
        ".pdf",
        ".svg",
    }


def test_the_reading_and_the_formats_can_be_chosen(reproduce):
    assert reproduce("sanfsp-figure-8", "--reading", "favourable", "--format", "csv") == 0
    assert [path.name for path in Path("out").iterdir()] == ["sanfsp-figure-8.csv"]
    assert set(pd.read_csv("out/sanfsp-figure-8.csv")["reading"]) == {"favourable"}


def test_a_picture_has_no_csv(reproduce):
    assert reproduce("sanfsp-figure-1") == 0
    assert {path.suffix for path in Path("out").iterdir()} == {".png", ".pdf", ".svg"}


def test_a_console_without_greek_loses_no_file(reproduce, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert reproduce("sanfsp-figure-9", "--format", "csv") == 0
    assert Path("out/sanfsp-figure-9.csv").exists()
    with pytest.raises(SystemExit, match="0"):
        reproduce("--help")


def test_a_figure_without_its_data_comes_from_the_record(reproduce, capsys):
    assert reproduce("glr-mcc-figure-2") == 0
    assert "read from the record" in capsys.readouterr().out
    assert pd.read_csv("out/glr-mcc-figure-2.csv")["trial"].nunique() == 50
    with Image.open("out/glr-mcc-figure-2.png") as image:
        assert image.format == "PNG"


def test_sample_images_without_their_data_give_a_notice_alone(reproduce, capsys):
    assert reproduce("glr-mcc-figure-1") == 1
    assert "SSLKIT_DATA" in capsys.readouterr().out
    assert list(Path("out").iterdir()) == []


def test_an_interruption_leaves_the_old_figure_whole(reproduce, monkeypatch):
    def interrupted(figure, path):
        path.write_bytes(b"half")
        raise KeyboardInterrupt

    Path("out").mkdir()
    Path("out/glr-mcc-figure-2.png").write_bytes(b"old")
    monkeypatch.setattr(Figure, "savefig", interrupted)
    assert reproduce("glr-mcc-figure-2") == 130
    assert Path("out/glr-mcc-figure-2.png").read_bytes() == b"old"
    assert {path.suffix for path in Path("out").iterdir()} == {".csv", ".tex", ".png"}


def test_bad_arguments_are_explained(reproduce, capsys):
    assert reproduce("glr-mcc-table-2", "--n-trials", "0") == 1
    assert "n_trials must be" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        reproduce("table-2")
    assert "glr-mcc-table-2" in capsys.readouterr().err
