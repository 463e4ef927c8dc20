import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array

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
