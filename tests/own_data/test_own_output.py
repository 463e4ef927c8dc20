import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from sslkit.labelling import output
from sslkit.labelling.output import Output, choose_output, write_table

TEXTS = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", "-1", "+", "007", "#N/A", "", "café; <b>"]
RESULTS = pd.DataFrame({"=id": TEXTS, "confidence": [0.25] * 9 + [np.nan]})


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text("precious")
    return tmp_path / "data.csv"


def test_a_workbook_keeps_every_text_as_it_is(tmp_path):
    write_table(RESULTS, Output(tmp_path / "out.xlsx"))
    sheet = load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value or "" for cell in sheet["A"]] == ["=id", *TEXTS]
    assert {cell.data_type for cell in sheet["A"] if cell.value} == {"s"}
    assert [cell.value for cell in sheet["B"][1:]] == [0.25] * 9 + [None]


def test_csv_defuses_formulas_alone_and_follows_the_input_style(tmp_path):
    write_table(RESULTS, Output(tmp_path / "out.csv"), (";", ","))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        texts, numbers = zip(*csv.reader(file, delimiter=";"), strict=True)
    assert list(texts) == [f"'{text}" for text in ["=id", *TEXTS[:4]]] + TEXTS[4:]
    assert numbers[1] == "0,25"


@pytest.mark.parametrize("spelling", ["data.csv", "new/../data.csv", "soft.csv", "hard.xlsx"])
def test_the_input_is_never_the_output(source, spelling):
    Path("soft.csv").symlink_to(source)
    Path("hard.xlsx").hardlink_to(source)
    with pytest.raises(ValueError, match="is the input"):
        choose_output([source], spelling, overwrite=True)


def test_an_existing_file_is_replaced_only_when_asked(source):
    Path("data-labelled.xlsx").touch()
    with pytest.raises(FileExistsError, match="overwrite=True"):
        choose_output([source], "data-labelled.xlsx")
    with pytest.raises(ValueError, match="True or False"):
        choose_output([source], "data-labelled.xlsx", overwrite="false")
    assert choose_output([source], "data-labelled.xlsx", overwrite=True).overwrite


def test_an_output_that_cannot_hold_the_results_is_refused(source):
    with pytest.raises(ValueError, match="xlsx or .csv"):
        choose_output([source], "out.json")


def test_a_table_too_long_for_a_sheet_goes_to_csv(source, monkeypatch):
    monkeypatch.setattr(output, "EXCEL_ROWS", 9)
    assert write_table(RESULTS, choose_output([source], "")) == Path("data-labelled.csv")


@pytest.mark.parametrize("name", ["", "data-labelled.xlsx"])
def test_two_runs_that_start_together_both_keep_their_results(source, name):
    first, second = (choose_output([Path(folder, "data.csv")], name) for folder in "ab")
    written = write_table(RESULTS[:1], first), write_table(RESULTS[:2], second)
    assert written == (Path("data-labelled.xlsx"), Path("data-labelled-2.xlsx"))
    assert [load_workbook(path).active.max_row for path in written] == [2, 3]


def test_a_failed_write_leaves_no_file(source):
    with pytest.raises(ZeroDivisionError):
        choose_output([source], "").write(lambda path: 1 / 0)
    assert list(source.parent.iterdir()) == [source]
