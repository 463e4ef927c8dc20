import re
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import papermill
from sklearn.datasets import load_wine

from sslkit.datasets.own.options import ReadOptions
from sslkit.datasets.own.read import EXAMPLE_TABLE
from sslkit.labelling.embedding import PHOTO_MODEL, TEXT_MODEL

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "your-data.ipynb"


def test_the_notebook_offers_every_option_with_its_default():
    offered = papermill.inspect_notebook(str(NOTEBOOK))
    defaults = asdict(ReadOptions())
    assert {name: eval(offered[name]["default"]) for name in defaults} == defaults


def test_the_chapter_names_the_default_models():
    text = NOTEBOOK.read_text(encoding="utf-8")
    assert f"| Texts | `{TEXT_MODEL}`" in text and f"| Photos | `{PHOTO_MODEL}`" in text


def test_the_docs_pass_names_to_papermill_as_raw_text():
    text = NOTEBOOK.read_text(encoding="utf-8")
    assert "-r data_path" in text and not re.search("-p (data_path|sheet|label_column)", text)


def test_the_notebook_labels_a_european_table_from_another_folder(tmp_path):
    table = pd.read_csv(EXAMPLE_TABLE, dtype={"id": str}).rename(columns={"label": "cépage"})
    names = ["=1+1", "NA", "$rosé_$"]
    table["cépage"] = table["cépage"].map({f"cultivar {i + 1}": names[i] for i in range(3)})
    content = ("Vendange\n" + table.to_csv(sep=";", decimal=",", index=False)).encode("utf-8-sig")
    (tmp_path / "vins.csv").write_bytes(content)
    parameters = {"data_path": "vins.csv", "label_column": "cépage", "header_row": 2}
    parameters |= {"separator": ";", "unlabelled": "blank", "compare": "GLR", "n_jobs": 1}

    papermill.execute_notebook(NOTEBOOK, None, parameters, cwd=tmp_path, progress_bar=False)

    written = pd.read_excel(
        tmp_path / "vins-labelled.xlsx", engine="openpyxl", dtype=object, keep_default_na=False
    )
    assert (tmp_path / "vins.csv").read_bytes() == content
    assert written["id"].tolist() == table["id"].tolist()
    assert (written["label"] == [names[i] for i in load_wine().target]).mean() > 0.9
    doubtful = written[written["given_label"] != ""].sort_values("given_label_weight")
    assert {"031", "091", "151"} <= set(doubtful["id"][:8])
