import re

import duckdb
import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from openpyxl import Workbook
from sklearn.datasets import load_wine

from sslkit.datasets.own.options import ReadOptions
from sslkit.datasets.own.read import EXAMPLE_TABLE, read_own_data
from sslkit.labelling.reading import cells

CLEAN = "id,length,mass,label\n007,1.5,20,café\n008,2.5,1200,tea\n009,3.25,20,\n010,0.5,7,café\n"
FEATURES = [[1.5, 20], [2.5, 1200], [3.25, 20], [0.5, 7]]
SEMICOLONS = CLEAN.replace(",", ";")
EUROPEAN = SEMICOLONS.replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.CSV", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_own_data(tmp_path / name, ReadOptions(**{"scaling": "none"} | options))

    return read


def assert_clean(data, ids=("007", "008", "009", "010")):
    np.testing.assert_array_equal(data.X, FEATURES)
    assert data.class_names == ["café", "tea"]
    assert data.y.tolist() == [0, 1, -1, 0]
    assert tuple(data.keys.iloc[:, 1]) == ids


def with_column(name, values):
    lines = zip(CLEAN.splitlines(), [name, *values], strict=True)
    return "".join(f"{line},{value}\n" for line, value in lines)


def with_labels(*labels):
    return "x,label\n" + "".join(f"{i % 3}.5,{label}\n" for i, label in enumerate(labels))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("\n", "\n\n  \n,,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("label\n", "label,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "|"),
        CLEAN.replace("é", "e\u0301", 1),
        CLEAN.replace("café", "café_x000D_", 1),
        CLEAN.replace("id,length,mass,label", "ID,Length,Mass,Label "),
        CLEAN.replace("length", "mass"),
        CLEAN.replace("1200", "1.2E+03"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("1200", '"$1,200.00"'),
        re.sub(r",(20|1200|7),", r",\1 kg,", CLEAN),
        SEMICOLONS,
        EUROPEAN,
        EUROPEAN.replace("1200", "1.200"),
        EUROPEAN.replace("1200", "1\xa0200"),
        "sep=;\n" + EUROPEAN,
        "Harvest, 2024\n\n" + EUROPEAN,
        "Harvest,,,\nExported,2024-01-31,,\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
        CLEAN.removeprefix("id,"),
        CLEAN + "Total,7.75,1247,\n",
        CLEAN + ",7.75,1247,\n",
        CLEAN + "Source: our lab\n",
        CLEAN.replace("label\n", "label\n,cm,g,\n"),
        CLEAN.replace("label\n", "label\n,-,-,\n"),
        CLEAN.replace("tea\n", f"tea\n{HEADER}\n"),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(read, content):
    assert_clean(read(content))


@pytest.mark.parametrize("column", [4, "4", -1])
@pytest.mark.parametrize(
    "content", [BODY, "Harvest,,,\n" + BODY, CLEAN, "0,1,2,3\n" + BODY, EUROPEAN.split("\n", 1)[1]]
)
def test_a_column_goes_by_its_number_with_or_without_a_header(read, content, column):
    if content.startswith("0,") and column != -1:
        column = 3  # pandas names its columns from 0, and a name comes first
    assert_clean(read(content, label_column=column))


def test_a_class_may_bear_its_columns_name(read):
    assert read(",x,spam\n0,1.5,spam\n1,2.5,ham\n", label_column="spam").y.tolist() == [1, 0]


def test_any_small_table_is_read_or_refused_by_the_reader_itself(read):
    rng = np.random.default_rng(0)
    words = ["", "1", "2.5", "1,5", "NA", "a", "b", "Total", "2024-01-02", "1/2/24", "a b c"]
    for _ in range(60):
        choices = rng.choice(words, (rng.integers(1, 4), 3))
        rows = [[rng.choice(column) for column in choices] for _ in range(rng.integers(1, 7))]
        lines = [";".join([*row, "pq"[number % 2]]) for number, row in enumerate(rows)]
        try:
            data = read("\n".join([";".join([*"xyz"[: len(choices)], "label"]), *lines]))
        except ValueError as error:
            assert re.match("table.CSV|Every row has the same", str(error)), lines
        else:
            assert data.X.shape[0] == len(data.keys) and np.isfinite(data.X.sum())


def test_a_first_text_with_no_label_is_not_taken_for_a_header(read):
    texts = "".join(f"{label},my card {i} has not come yet\n" for i, label in enumerate(" 1212"))
    assert read(texts, label_column=1).y.tolist() == [-1, 0, 1, 0, 1]


def test_a_plain_list_of_texts_is_one_column(tmp_path):
    lines = ["well, my card is lost again", "where is my new card", "I was charged twice for one"]
    (tmp_path / "t.txt").write_text("\n".join([*lines, "how do I top up my card from abroad"]))
    data = read_own_data(tmp_path / "t.txt", need_labels=False)
    assert data.y.tolist() == [-1] * 4 and "word=well" in data.feature_names


def test_a_tab_separated_text_may_open_with_a_quotation_mark(read):
    content = 'text\tlabel\n"No" she said\ta\nso he said\tb\nand they left\t\n'
    assert read(content, "t.tsv").y.tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    ("content", "message", "fix"),
    [
        (CLEAN.encode("cp1252"), "Set encoding", {"encoding": "cp1252"}),
        (CLEAN.replace("label", "2024"), "Set label_column", {"label_column": 2024}),
        (CLEAN + "Total,1,1,\n", "6 to skip_rows", {"skip_rows": 6}),
        (CLEAN + "011,1\n", "skip_rows", {"skip_rows": [6]}),
        (with_column("day", ["01/02/2024"] * 4), "dates='day-first'", {"dates": "day-first"}),
        (with_column("n", [1, 2, "ca. 3", 4]), "ignore_columns", {"ignore_columns": "n"}),
    ],
)
def test_the_message_names_the_option_that_gives_the_clean_result(read, content, message, fix):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(content)
    assert_clean(read(content, **fix))


def test_options_overrule_what_the_file_shows(read):
    told = {"separator": ";", "decimal": ",", "thousands": ".", "encoding": "utf-8"}
    assert_clean(read("Title\n" + EUROPEAN.replace("1200", "1.200"), header_row=2, **told))
    assert len(read(CLEAN + ",7.75,1247,\n", keep_rows=6).y) == 5
    assert len(read(CLEAN, header_row=0, label_column=4, keep_rows="*", keep_columns="*").y) == 5


def test_every_problem_is_in_one_message(read):
    content = (
        with_column("day", ["01/02/2024"] * 4).replace("2.5", "2.5?").replace("café", "Tea", 1)
    )
    with pytest.raises(ValueError, match="table.CSV has 5 problems") as error:
        read(content + "011,1\n", ignore_columns="colour")
    for cause in ("Row 6 has 2 fields", "'colour'", "'2.5?'", "01/02/2024", "'Tea', 'tea'"):
        assert cause in str(error.value)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", [2, 4, 7, 9]),
        ("Unnamed: 0", [0, 1, 2, 3]),
        ("patientID", [9, 4, 4, 2]),
        ("Sample no.", [9, 4, 5, 2]),
        ("specimen", [11, 12, 13, 14]),
    ],
)
def test_an_id_goes_to_the_output_and_is_a_feature_only_when_asked(read, name, values):
    data = read(with_column(name, values))
    assert_clean(data)
    assert data.keys.iloc[:, 2].tolist() == [*map(str, values)]
    assert read(with_column(name, values), keep_columns=name or 5).X[:, 2].tolist() == values


def test_incomes_and_ranges_are_features_and_serial_codes_are_not(read):
    ranges = ["< 0 DM", "1 - 200 DM", "unknown"]
    rows = [f"S{i},{7919 * i % 90000},{ranges[i % 3]},{'ab'[i % 2]}" for i in range(1, 30)]
    data = read("\n".join(["tube,income,balance,label", *rows]))
    assert sorted(data.feature_names) == [*sorted(f"balance={r}" for r in ranges), "income"]
    assert list(data.keys) == ["row", "tube"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["TRUE", "false", "True", ""], [[1], [0], [1], [1]]),
        (["male", "Female", "Male.", "female"], [[0, 1], [1, 0], [0, 1], [1, 0]]),
        (["AA", "Aa", "AA", "AA"], [[1, 0], [0, 1], [1, 0], [1, 0]]),
        (["01234", "90210", "90210", "90210"], [[0, 1], [1, 0], [1, 0], [1, 0]]),
        (["5%", "(2)", "3-", "#DIV/0!"], [[5], [-2], [-3], [-2]]),
        (["2024-01-02", "2024-01-13"] * 2, [[-1], [1]] * 2),
        (["01/02/2024", "13/01/2024"] * 2, [[1], [-1]] * 2),
        (["01/02/2024", "01/13/2024"] * 2, [[-1], [1]] * 2),
        (["01.02.24", "02.01.24"] * 2, [[1], [-1]] * 2),
        (["9:30", "10:15:00"] * 2, [[-1], [1]] * 2),
        (["1 Feb 2024", "13 Jan 2024"] * 2, [[1], [-1]] * 2),
    ],
)
def test_flags_categories_and_dates_are_features(read, values, expected):
    np.testing.assert_allclose(read(with_column("more", values)).X[:, 2:], expected)


def test_a_column_that_gives_the_labels_away_is_named(read):
    rows = [
        f"{i % 7}.5,{'ny'[i % 2]},{'ok' if i < 30 else ''},{i % 2 if i < 30 else ''}"
        for i in range(60)
    ]
    data = read("\n".join(["x,alive,checked,label", *rows]))
    assert "'alive' repeats the labels" in data.describe()
    assert "only labelled rows have them: 'checked'" in data.describe()
    assert data.feature_names == ["x", "alive=n", "alive=y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,label\n", "no rows"),
        ("x,label\n1.5,a\n1.5,b\n", "No column is left .* do not vary: 'x'"),
        (CLEAN.replace("3.25", "3,25").replace(",20,\n", ",20,tea\n"), "Row 4 has 5 fields"),
        (CLEAN.replace("3.25", "3,25"), "Row 4 has 5 fields"),
        (CLEAN.replace("2.5,", ""), "Row 3 has 3 fields"),
        (CLEAN.replace("2.5", "2.5 cm"), "Row 3 of column 'length' holds '2.5 cm'"),
        (CLEAN.replace("2.5", '"2,5"'), "Row 3 of column 'length' holds '2,5'"),
        (CLEAN.replace("tea", '"tea'), "quotation marks"),
        (CLEAN.replace("tea", "#REF!"), "spreadsheet error"),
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
        read(content)
    assert read(content, decimal=",").X[0, 0] == read(content, thousands=".").X[0, 0] == 1200
    assert read(content, decimal=".").X[0, 0] == read(content, thousands=",").X[0, 0] == 1.2


def test_labels_keep_their_spelling_and_sort_naturally(read):
    data = read(with_labels("10", "007", "-2", "=1+1", "None", "", " 10 ", "average", "average"))
    assert data.class_names == ["-2", "007", "10", "=1+1", "average", "None"]
    assert data.y.tolist() == [2, 1, 0, 3, 5, -1, 2, 4, 4]


@pytest.mark.parametrize("classes", [("cat", "dog"), ("0", "1")])
@pytest.mark.parametrize(
    "marker", ["NA", "NaN", "N/A", "?", "-", "unknown", "Unlabeled", "null", "#N/A", "-1", "-1.0"]
)
def test_the_usual_markers_mean_no_label(read, classes, marker):
    data = read(with_labels(*classes, "", *[marker] * 9))
    assert (data.class_names, data.y.tolist()) == ([*classes], [0, 1, *[-1] * 10])
    assert f"{marker!r} means no label (9 rows" in data.describe()


@pytest.mark.parametrize(
    "labels",
    [
        ("EU", "AS", "NA", "NA"),
        ("0", "1", "-1", "-1"),
        ("cat", "dog", "unknown", ""),
        ("rust", "dent", "none", "none", "none"),
    ],
)
def test_a_marker_that_could_be_a_class_is_not_guessed(read, labels):
    with pytest.raises(ValueError, match=f"{labels[2]!r} .* may be a class"):
        read(with_labels(*labels))
    assert read(with_labels(*labels), unlabelled=labels[2]).y[2] == -1
    assert len(read(with_labels(*labels), unlabelled="blank").class_names) == 3


@pytest.mark.parametrize("classes", [["-1", "1"], ["+", "-"]])
def test_signs_are_classes(read, classes):
    assert read(with_labels(*classes, "")).class_names == classes


@pytest.mark.parametrize(
    ("usual", "odd"), [("1", "1.0"), ("cat", "Cat"), ("007", "7"), ("cat", "cat.")]
)
def test_similar_labels_are_merged_or_kept_only_when_asked(read, usual, odd):
    content = with_labels(odd, usual, usual, "z")
    with pytest.raises(ValueError, match="similar_labels"):
        read(content)
    assert read(content, similar_labels="merge").class_names == [usual, "z"]
    assert len(read(content, similar_labels="keep").class_names) == 3


@pytest.mark.parametrize("gap", ["", "n/a", "?", "inf"])
def test_a_gap_takes_the_median_unless_refused(read, gap):
    content = CLEAN.replace("2.5", gap)
    assert read(content).X[1, 0] == 1.5
    with pytest.raises(ValueError, match="'length' has no finite value in row 3.*missing='median'"):
        read(content, missing="refuse")


def test_a_row_with_no_measurements_is_kept_and_marked(read):
    assert read(CLEAN + "011,,NA,\n012\n").blank.tolist() == [False] * 4 + [True] * 2


def test_units_do_not_matter_by_default(read):
    in_milligrams = re.sub(r",(20|1200|7),", r",\g<1>000,", CLEAN)
    np.testing.assert_allclose(read(in_milligrams, scaling="auto").X, read(CLEAN, scaling="auto").X)


def test_rows_keep_their_numbers_in_the_file(read):
    assert read("Title\n" + CLEAN.replace("tea\n", "tea\n\n")).keys["row"].tolist() == [3, 4, 6, 7]


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(cells, "MAX_TEXT_BYTES", 10)
    with pytest.raises(ValueError, match="at most 10 bytes.*npz"):
        read(CLEAN)


@pytest.mark.parametrize(
    "bad", [{"header_row": -1}, {"scaling": "z"}, {"separator": ";;"}, {"skip_rows": "last"}]
)
def test_a_bad_option_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ReadOptions(**bad)


ROWS = [["id", "length", "mass", "label"]] + [
    [f"{number:03}", *row, label]
    for number, row, label in zip(
        range(7, 11), FEATURES, ["café", "tea", None, "café"], strict=True
    )
]


def test_parquet_gives_the_clean_result(tmp_path):
    path = tmp_path / "data [1].parquet"
    duckdb.from_df(pd.DataFrame(ROWS[1:], columns=ROWS[0])).write_parquet(str(path))
    assert_clean(read_own_data(path, ReadOptions(scaling="none")))
    path.write_bytes(path.read_bytes()[:99])
    with pytest.raises(ValueError, match=r"data \[1\].parquet is not a Parquet file"):
        read_own_data(path)


@pytest.fixture
def workbook():
    workbook = Workbook()
    for row in ROWS:
        workbook.active.append(row)
    return workbook


def read_workbook(workbook, folder, **options):
    workbook.save(folder / "table.xlsx")
    return read_own_data(folder / "table.xlsx", ReadOptions(scaling="none", **options))


def test_a_workbook_is_read_past_notes_and_stray_formats(workbook, tmp_path):
    workbook.active["Z100000"].number_format = "0.0"
    workbook.active["D2"] = "café_x000D_"
    workbook.create_sheet("empty", 0)
    workbook.create_sheet("Read me", 0).append(["label", "What was in the cup"])
    workbook.create_sheet("Totals").append(["mass", "=SUM(Sheet!C:C)"])
    assert_clean(read_workbook(workbook, tmp_path))
    assert_clean(read_workbook(workbook, tmp_path, decimal=","))
    assert len(cells.read_cells(tmp_path / "table.xlsx", ReadOptions(), cells.Contents())) == 5


def test_one_of_several_like_sheets_must_be_chosen(workbook, tmp_path):
    workbook.copy_worksheet(workbook.active).title = "01"
    with pytest.raises(ValueError, match="Set sheet to one of 'Sheet', '01'"):
        read_workbook(workbook, tmp_path)
    assert_clean(read_workbook(workbook, tmp_path, sheet="01"))


def test_a_merged_label_covers_its_rows(workbook, tmp_path):
    workbook.active.merge_cells("D3:D4")
    assert read_workbook(workbook, tmp_path).y.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("cell", ["B3", "D3"])
def test_a_formula_that_was_never_calculated_is_refused(workbook, tmp_path, cell):
    workbook.active[cell] = "=1+1"
    with pytest.raises(ValueError, match="never calculated"):
        read_workbook(workbook, tmp_path)
    # XlsxWriter stores 0 as the result, unless it is given one.
    for result in 0, 2.5:
        with xlsxwriter.Workbook(tmp_path / "x.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(ROWS):
                sheet.write_row(number, 0, row)
            sheet.write_formula(cell if result == 0 else "B3", "=B2+1", None, result)
        if result:
            assert_clean(read_own_data(tmp_path / "x.xlsx", ReadOptions(scaling="none")))
        else:
            with pytest.raises(ValueError, match="never calculated"):
                read_own_data(tmp_path / "x.xlsx")


def test_the_example_is_the_wine_data_with_the_declared_changes():
    data, wine = read_own_data(EXAMPLE_TABLE, ReadOptions(scaling="none")), load_wine()
    np.testing.assert_allclose(data.X, wine.data)
    np.testing.assert_array_equal(np.flatnonzero(data.y >= 0), np.arange(0, 178, 3))
    wrong = (data.y >= 0) & (data.y != wine.target)
    assert data.keys["id"][wrong].tolist() == ["031", "091", "151"]
