import struct

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array

from sslkit.datasets.folder import open_picture, read_images
from sslkit.datasets.own.options import ReadOptions
from sslkit.datasets.own.read import read_own_data

X = np.array([[1.5, 0], [0, 2], [4, 1], [3, 3]])


def read_npz(folder, arrays, **options):
    np.savez(folder / "data.npz", **arrays)
    return read_own_data(folder / "data.npz", ReadOptions(scaling="none", **options))


@pytest.mark.parametrize(
    "y",
    [[2, 10, -1, 2], [2.0, 10.0, np.nan, 2.0], ["2", "10", "", "2"], [b"2", b"10", b"-1", b"2"]],
)
def test_npz_labels_of_any_type(tmp_path, y):
    data = read_npz(tmp_path, {"X": X, "y": y, "tag": ["07", "b", "c", "d"]}, id_column="tag")
    np.testing.assert_array_equal(data.X, X)
    assert (data.class_names, data.y.tolist()) == (["2", "10"], [0, 1, -1, 0])
    assert data.keys["id"][0] == "07"


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"fea": X, "y": [0, 1, 0, 1]}, "Set features_array from 'fea', 'y'"),
        ({"X": X.T, "y": [0, 1, 0, 1]}, "transpose"),
        ({"X": X, "y": np.eye(4)}, "one value a row"),
        ({"X": X, "y": [1, -1, 1, -1]}, "unlabelled='blank'"),
        ({"X": X, "y": np.array(["a", None, "b", "a"])}, "pickled"),
        ({"X": X.astype(str), "y": [0, 1, 0, 1]}, "no real numbers"),
        ({"X": np.column_stack([X, range(4)]), "y": [0, 1, 0, 1]}, "Column 3 .* counts the rows"),
    ],
)
def test_a_doubtful_archive_is_refused_with_its_cause(tmp_path, arrays, message):
    with pytest.raises(ValueError, match=message):
        read_npz(tmp_path, arrays)


@pytest.mark.parametrize(
    "labels",
    [["ox", "yak", "", "ox"], np.array(["ox", "yak", "", "ox"], object), [[1.0], [2], [-1], [1]]],
)
def test_mat_with_sparse_features_and_char_cell_or_column_labels(tmp_path, labels):
    savemat(tmp_path / "data.mat", {"fea": csc_array(X), "gnd": labels})
    options = ReadOptions(features_array="fea", labels_array="gnd", scaling="none")
    data = read_own_data(tmp_path / "data.mat", options)
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == [0, 1, -1, 0]


@pytest.mark.parametrize("name", ["a.npz", "a.mat", "a.xlsx", "a.xls"])
@pytest.mark.parametrize("content", ["", "x,label\n" * 40])
def test_a_file_that_is_not_what_its_name_says_is_refused(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name} is (not|damaged)"):
        read_own_data(tmp_path / name)


def test_images_take_their_label_from_their_folder(tmp_path):
    files = ["cat/2.png", "cat/10.png", "dog/1.png", "loose.png", "Unlabeled/1.png"]
    for level, file in enumerate(files, start=1):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        Image.new("L", (5 + level, 6), 51 * level).save(tmp_path / file)
    (tmp_path / "cat" / "3.heic").write_bytes(b"")
    data = read_own_data(tmp_path, ReadOptions(image_size=4, scaling="none"))
    order = [data.keys["file"].tolist().index(file) for file in files]
    assert (data.class_names, data.y[order].tolist()) == (["cat", "dog"], [0, 0, 1, -1, -1])
    np.testing.assert_allclose(data.X[order], np.outer([0.2, 0.4, 0.6, 0.8, 1], np.ones(16)), 1e-6)
    assert "'.heic'" in data.describe()


def test_a_wide_sparse_array_stays_sparse(tmp_path):
    wide = csc_array(([1.0, 2, 3], ([0, 1, 2], [0, 7, 499_999])), shape=(1_000, 500_000))
    savemat(tmp_path / "data.mat", {"X": wide, "y": np.arange(1_000) % 2})
    assert (wide != read_own_data(tmp_path / "data.mat").X).nnz == 0


@pytest.mark.parametrize("kept", [60, 130, 150, 200])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_damaged_mat_file_is_named(tmp_path, kept, compressed):
    path = tmp_path / "cut.mat"
    savemat(path, {"X": X, "y": [0, 1, 0, 1]}, do_compression=compressed)
    path.write_bytes(path.read_bytes()[:kept] + b"\xff" * 9)
    with pytest.raises(ValueError, match="cut.mat is damaged"):
        read_own_data(path)


def test_matlab_strings_get_the_advice_that_works(tmp_path):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + b"\0" * (-len(content) % 8)

    def matrix(kind, *parts):
        return element(14, element(6, struct.pack("<II", kind, 0)) + b"".join(parts))

    # MATLAB stores a string array as an opaque object (class 17) that points into its own heap.
    pointer = matrix(13, element(5, struct.pack("<ii", 1, 1)), element(1, b""), element(6, b"1234"))
    opaque = matrix(17, *(element(1, text) for text in (b"y", b"MCOS", b"string")), pointer)
    savemat(tmp_path / "s.mat", {"X": X})
    (tmp_path / "s.mat").write_bytes((tmp_path / "s.mat").read_bytes() + opaque)
    with pytest.raises(ValueError, match="s.mat .*cellstr"):
        read_own_data(tmp_path / "s.mat")


@pytest.mark.parametrize(("ink", "paper"), [(0, 1), (255, 0)])
def test_a_drawing_on_a_transparent_ground_is_seen(tmp_path, ink, paper):
    drawing = Image.new("RGBA", (2, 2), (ink, ink, ink, 0))
    drawing.putpixel((0, 0), (ink, ink, ink, 255))
    drawing.save(tmp_path / "a.png")
    assert read_images([tmp_path / "a.png"], 2).tolist() == [[1 - paper, paper, paper, paper]]
    assert open_picture(tmp_path / "a.png").getpixel((1, 1)) == (255 * paper,) * 3


@pytest.mark.parametrize(("dtype", "white"), [("f4", 1), ("f4", 255), ("u2", 65535)])
def test_deep_images_keep_their_levels(tmp_path, dtype, white):
    levels = np.array([[0, 0.2], [0.6, 1]])
    Image.fromarray((levels * white).astype(dtype)).save(tmp_path / "a.tif")
    np.testing.assert_allclose(read_images([tmp_path / "a.tif"], 2)[0], levels.ravel(), atol=1e-4)
    assert open_picture(tmp_path / "a.tif").getpixel((1, 0)) == (51, 51, 51)


def test_a_linked_class_folder_is_read_and_a_loop_is_not_followed(tmp_path):
    for level, file in enumerate(["set/cat/1.png", "elsewhere/1.png"], start=1):
        (tmp_path / file).parent.mkdir(parents=True)
        Image.new("L", (4, 4), 50 * level).save(tmp_path / file)
    (tmp_path / "set/dog").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/cat/loop").symlink_to(tmp_path / "set")
    data = read_own_data(tmp_path / "set", ReadOptions(scaling="none"))
    assert data.keys["file"].tolist() == ["cat/1.png", "dog/1.png"]
    assert "sslkit[embed]" in data.describe()


def test_a_huge_or_broken_image_is_named(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 20000 10000 255 ")
    (tmp_path / "broken.jpg").write_bytes(b"not a photo")
    with pytest.raises(ValueError, match="huge.pgm has too many pixels"):
        read_images([tmp_path / "huge.pgm"])
    with pytest.raises(ValueError, match="broken.jpg cannot be read"):
        read_images([tmp_path / "broken.jpg"])
