import tarfile

import numpy as np
import pytest
from PIL import Image

from sslkit.datasets import load_image_folder, load_pie


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def test_classes_order_and_grey_levels(tmp_path):
    save(tmp_path / "ann" / "10.png", np.full((9, 6), 13107, np.uint16))
    save(tmp_path / "ann" / "2.PNG", np.full((6, 6, 3), 255, np.uint8))
    save(tmp_path / "bo" / "1.pgm", np.full((4, 4), 102, np.uint8))
    (tmp_path / "bo" / "._1.png").write_bytes(b"a resource fork")
    (tmp_path / "notes.txt").write_text("not an image")
    data = load_image_folder(tmp_path, side=4)
    assert (data.class_names, data.y.tolist()) == (("ann", "bo"), [0, 0, 1])
    assert np.allclose(data.images, np.reshape([1, 0.2, 0.4], (3, 1, 1)))


@pytest.mark.parametrize(
    ("file", "message"),
    [("a/1.png", "1.png cannot be read"), ("1.png", "has no class"), ("a/1.txt", "no images")],
)
def test_faults_are_named(tmp_path, file, message):
    (tmp_path / "a").mkdir()
    (tmp_path / file).write_bytes(b"junk")
    with pytest.raises(ValueError, match=message):
        load_image_folder(tmp_path)


def test_pie_reads_alike_from_a_folder_and_its_archive(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    for name in ("1/1", "2/10", "2/9", "10/1"):
        save(tmp_path / "PIE" / f"{name}.jpg", rng.integers(0, 256, (32, 32), np.uint8))
    monkeypatch.setenv("SSLKIT_DATA", str(tmp_path))
    from_folder = load_pie()
    with tarfile.open(tmp_path / "PIE_jpg.tar", "w") as archive:
        archive.add(tmp_path / "PIE", "PIE")
    from_archive = load_pie()
    assert from_archive.checksum != from_folder.checksum
    assert np.array_equal(from_archive.X, from_folder.X)
    assert np.array_equal(from_archive.y, from_folder.y)
