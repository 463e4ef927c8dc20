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
    assert reproduce("glr-mcc-table-4", "--n-trials", "2") == 0
    trials = pd.read_csv("out/glr-mcc-table-4.csv")
    assert list(trials.columns[:5]) == ["dataset", "method", "labelled", "trial", "accuracy"]
    assert set(trials["dataset"]) == {"balance-scale", "sonar", "tic-tac-toe"}
    assert set(trials["method"]) == {"LNP", "GLR-MCC"}
    assert set(trials["labelled"]) == {0.4, 0.6, 0.7}
    assert len(trials) == 36
    printed = capsys.readouterr()
    assert "92.47" in printed.out
    assert "100%" in printed.err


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
    assert {path.suffix for path in Path("out").iterdir()} == {".csv", ".png"}


def test_bad_arguments_are_explained(reproduce, capsys):
    assert reproduce("glr-mcc-table-2", "--n-trials", "0") == 1
    assert "n_trials must be" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        reproduce("table-2")
    assert "glr-mcc-table-2" in capsys.readouterr().err
