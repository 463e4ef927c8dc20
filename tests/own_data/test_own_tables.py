import re

import numpy as np
import pytest
from openpyxl import Workbook
from sklearn.datasets import load_wine

from sslkit.datasets.own import cells
from sslkit.datasets.own.options import ReadOptions
from sslkit.datasets.own.read import EXAMPLE_TABLE, read_own_data

CLEAN = "id,length,mass,label\n007,1.5,20,café\n008,2.5,1200,NA\n009,3.25,20,\n010,0.5,7,café\n"
FEATURES = [[1.5, 20], [2.5, 1200], [3.25, 20], [0.5, 7]]
SEMICOLONS = CLEAN.replace(",", ";")
EUROPEAN = SEMICOLONS.replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.CSV"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_own_data(path, ReadOptions(**{"scaling": "none"} | options))

    return read


def assert_clean(data):
    np.testing.assert_array_equal(data.X, FEATURES)
    assert data.class_names == ["café", "NA"]
    assert data.y.tolist() == [0, 1, -1, 0]
    assert data.keys.iloc[:, 1].tolist() == ["007", "008", "009", "010"]


def with_column(name, values):
    lines = zip(CLEAN.splitlines(), [name, *values], strict=True)
    return "".join(f"{value},{line}\n" for line, value in lines)


def with_labels(*labels):
    return "x,label\n" + "".join(f"{i % 3}.5,{label}\n" for i, label in enumerate(labels))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("\n", "\n\n  \n,,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("label\n", "label,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("é", "e\u0301", 1),
        CLEAN.replace("id,length,mass,label", "ID,Length,Mass,Label "),
        CLEAN.replace("1200", "1.2E+03"),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(read, content):
    assert_clean(read(content))


@pytest.mark.parametrize(
    ("content", "given", "message", "fix"),
    [
        (SEMICOLONS, {}, "separator=';'", {"separator": ";"}),
        (CLEAN.replace(",", "\t"), {}, "separator='tab'", {"separator": "tab"}),
        (EUROPEAN, {"separator": ";"}, "decimal=','", {"decimal": ","}),
        (
            EUROPEAN.replace("1200", "1.200"),
            {"separator": ";", "decimal": ","},
            "thousands='.'",
            {"thousands": "."},
        ),
        (CLEAN.replace("1200", '"1,200"'), {}, "thousands=','", {"thousands": ","}),
        (CLEAN.encode("cp1252"), {}, "Set encoding", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), {}, "Set encoding", {"encoding": "utf-16"}),
        ("Harvest 2024\n\n" + CLEAN, {}, "header_row=3", {"header_row": 3}),
        (
            "Harvest\n" + SEMICOLONS,
            {},
            "separator=';' and header_row=2",
            {"header_row": 2, "separator": ";"},
        ),
        (CLEAN.replace("label", "2024"), {}, "Set label_column", {"label_column": 2024}),
        (CLEAN + "Total,1,1,\n", {}, "6 to skip_rows", {"skip_rows": 6}),
        (CLEAN + ",7.75,1247,\n", {}, "6 to skip_rows", {"skip_rows": "6"}),
        (CLEAN + "Source: our lab\n", {}, "6 to skip_rows", {"skip_rows": [6]}),
        (CLEAN.replace("label\n", "label\n,cm,g,\n"), {}, "2 to skip_rows", {"skip_rows": 2}),
        (CLEAN.replace("label\n", "label\n,-,-,\n"), {}, "2 to skip_rows", {"skip_rows": 2}),
        (CLEAN.replace("id,", "tag,"), {}, "id_column", {"id_column": "tag"}),
    ],
)
def test_the_message_names_the_parameter_that_gives_the_clean_result(
    read, content, given, message, fix
):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(content, **given)
    assert_clean(read(content, **given, **fix))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", [9, 4, 4, 2]),
        ("Unnamed: 0", [9, 4, 4, 2]),
        ("patientID", [9, 4, 4, 2]),
        ("Sample no.", [9, 4, 4, 2]),
        ("specimen", [11, 12, 13, 14]),
        ("zip", ["01234", "90210", "90210", "10001"]),
        ("tube", ["S1", "S2", "S3", "S4"]),
        ("day", ["2024-01-02"] * 4),
    ],
)
def test_an_id_never_becomes_a_feature(read, name, values):
    with pytest.raises(ValueError, match="ignore_columns"):
        read(with_column(name, values))
    assert_clean(read(with_column(name, values), ignore_columns=name or "column A"))


def test_shuffled_whole_numbers_are_a_feature_only_when_asked(read):
    rows = [f"{7919 * i % 1000},{i % 3}.5,{'ab'[i % 2]}" for i in range(1, 30)]
    content = "\n".join(["income,x,label", *rows])
    with pytest.raises(ValueError, match="keep_columns"):
        read(content)
    assert read(content, keep_columns="income").feature_names == ["income", "x"]


def test_a_text_column_is_left_out_with_a_note(read):
    data = read(with_column("remark", ["fine", "", "dented", "fine"]))
    assert_clean(data)
    assert "Left out, since they hold no numbers: 'remark'" in data.describe()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,label\n", "no rows"),
        ("x,label\n1.5,a\n1.5,b\n", "same features"),
        (CLEAN.replace("3.25", "3,25"), "Row 4 has 5 fields"),
        (CLEAN.replace("2.5,", ""), "Row 3 has 3 fields"),
        (CLEAN.replace("2.5", "2.5 cm"), "Row 3 of column 'length' holds '2.5 cm'"),
        (CLEAN.replace("2.5", "1e999"), "no finite value in row 3"),
        (CLEAN.replace("NA", '"NA'), "quotation marks"),
        (CLEAN.replace("NA", "#REF!"), "spreadsheet error"),
        (CLEAN.replace("mass", "Length"), "Several columns are named"),
        (with_labels("a", "", "a"), "two classes are needed"),
        (with_labels(*range(30)), "look like ids or measurements"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_point_that_may_separate_thousands_is_not_guessed(read):
    content = "x;label\n1.200;a\n850;b\n"
    with pytest.raises(ValueError, match="may separate thousands"):
        read(content, separator=";")
    assert read(content, separator=";", decimal=",", thousands=".").X[0, 0] == 1200
    assert read(content, separator=";", thousands=",").X[0, 0] == 1.2


def test_labels_keep_their_spelling_and_sort_naturally(read):
    data = read(with_labels("10", "007", "-1", "=1+1", "None", "", " 10 ", "average", "average"))
    assert data.class_names == ["-1", "007", "10", "=1+1", "average", "None"]
    assert data.y.tolist() == [2, 1, 0, 3, 5, -1, 2, 4, 4]


@pytest.mark.parametrize(("usual", "odd"), [("1", "1.0"), ("cat", "Cat"), ("007", "7")])
def test_similar_labels_are_merged_or_kept_only_when_asked(read, usual, odd):
    content = with_labels(odd, usual, usual, "z")
    with pytest.raises(ValueError, match="similar_labels"):
        read(content)
    assert read(content, similar_labels="merge").class_names == [usual, "z"]
    assert len(read(content, similar_labels="keep").class_names) == 3


def test_minus_one_with_no_blank_label_is_not_guessed(read):
    content = with_labels(0, 1, -1, "-1.0")
    with pytest.raises(ValueError, match="unlabelled=-1"):
        read(content)
    assert read(content, unlabelled=-1).y.tolist() == [0, 1, -1, -1]
    assert read(with_labels(1, -1, 1), unlabelled="blank").y.tolist() == [1, 0, 1]


def test_missing_values_are_filled_only_when_asked(read):
    content = CLEAN.replace("2.5", "n/a")
    with pytest.raises(ValueError, match="'length' has no finite value in row 3.*missing='median'"):
        read(content)
    assert read(content, missing="median").X[1, 0] == 1.5


def test_units_do_not_matter_by_default(read):
    in_milligrams = re.sub(r",(20|1200|7),", r",\g<1>000,", CLEAN)
    np.testing.assert_allclose(read(in_milligrams, scaling="auto").X, read(CLEAN, scaling="auto").X)


def test_rows_keep_their_numbers_in_the_file(read):
    data = read("Title\n" + CLEAN.replace("NA\n", "NA\n\n"), header_row=2)
    assert data.keys["row"].tolist() == [3, 4, 6, 7]


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(cells, "MAX_TEXT_BYTES", 10)
    with pytest.raises(ValueError, match="at most 10 bytes.*npz"):
        read(CLEAN)


@pytest.mark.parametrize(
    "bad", [{"header_row": 0}, {"scaling": "z"}, {"separator": ";;"}, {"skip_rows": "last"}]
)
def test_a_bad_option_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ReadOptions(**bad)


@pytest.fixture
def workbook():
    workbook = Workbook()
    workbook.active.append(["id", "length", "mass", "label"])
    for number, row, label in zip(
        range(7, 11), FEATURES, ["café", "NA", None, "café"], strict=True
    ):
        workbook.active.append([number, *row, label])
        workbook.active.cell(number - 5, 1).number_format = "000"
    return workbook


def read_workbook(workbook, folder, **options):
    workbook.save(folder / "table.xlsx")
    return read_own_data(folder / "table.xlsx", ReadOptions(scaling="none", **options))


def test_a_workbook_reads_as_it_is_shown(workbook, tmp_path):
    workbook.create_sheet("empty", 0)
    assert_clean(read_workbook(workbook, tmp_path))
    assert_clean(read_workbook(workbook, tmp_path, decimal=","))


def test_one_of_several_sheets_must_be_chosen(workbook, tmp_path):
    workbook.create_sheet("Notes").append(["Weighed dry"])
    with pytest.raises(ValueError, match="Set sheet to one of 'Sheet', 'Notes'"):
        read_workbook(workbook, tmp_path)
    assert_clean(read_workbook(workbook, tmp_path, sheet="Sheet"))


def test_a_merged_label_covers_its_rows(workbook, tmp_path):
    workbook.active.merge_cells("D3:D4")
    assert read_workbook(workbook, tmp_path).y.tolist() == [0, 1, 1, 0]


def test_an_uncalculated_formula_is_never_read_as_blank(workbook, tmp_path):
    workbook.active["D3"] = "=1+1"
    assert read_workbook(workbook, tmp_path).class_names == ["=1+1", "café"]
    workbook.active["B3"] = "=B2+1"
    with pytest.raises(ValueError, match="open and save"):
        read_workbook(workbook, tmp_path)


def test_the_example_is_the_wine_data_with_the_declared_changes():
    data, wine = read_own_data(EXAMPLE_TABLE, ReadOptions(scaling="none")), load_wine()
    np.testing.assert_allclose(data.X, wine.data)
    np.testing.assert_array_equal(np.flatnonzero(data.y >= 0), np.arange(0, 178, 3))
    assert data.keys["id"][(data.y >= 0) & (data.y != wine.target)].tolist() == [
        "031",
        "091",
        "151",
    ]
