import pytest

from sslkit.files import replacing


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "labels.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert (target.read_text(), list(tmp_path.iterdir())) == ("old", [target])


def test_the_scratch_folder_is_as_open_as_any_new_folder(tmp_path):
    """On Windows a file takes its permissions from the folder in which it was made."""
    (tmp_path / "plain").mkdir()
    with replacing(tmp_path / "new" / "labels.csv") as scratch:
        scratch.write_text("new")
        assert scratch.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode
    assert (tmp_path / "new" / "labels.csv").read_text() == "new"
