import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from sslkit.cli import main
from sslkit.labelling import output
from sslkit.labelling.commands import as_flags
from sslkit.labelling.data import EXAMPLE_TABLE, read_own_data
from sslkit.labelling.reading.options import ReadOptions

WIDE = Path(os.environ.get("SSLKIT_DATA", "."), "wide")
COLUMNS = ["given_label", "label", "confidence", "given_label_weight", "reached"]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def label(path, *options):
    quick = ["--out", "out.csv", "--n-splits", "2", "--n-jobs", "1"]
    assert main(["label", str(path), *quick, *options]) == 0
    return pd.read_csv("out.csv", dtype=str, keep_default_na=False)


def test_label_needs_no_option_and_says_what_it_did(capsys):
    assert main(["label", str(EXAMPLE_TABLE)]) == 0
    printed, progress = capsys.readouterr()
    written = pd.read_excel("wines-labelled.xlsx", engine="openpyxl", dtype={"id": str})
    assert list(written) == ["row", "id", *COLUMNS]
    assert (written["label"] == [f"cultivar {c + 1}" for c in load_wine().target]).mean() > 0.9
    for part in ("'alcohol'", "as ids", "Expect about", "random forest", "wines-labelled.xlsx"):
        assert part in printed
    assert all(wine in printed.partition("doubtful")[2] for wine in ("031", "091", "151"))
    assert "RobustPropagation" in progress


def test_every_row_is_written_and_the_report_keeps_text_as_text():
    table = pd.read_csv(EXAMPLE_TABLE, dtype=str).replace("cultivar 1", "<script>$\\x$")
    table.iloc[[3, 4], 2:] = None
    table.rename(columns={"ash": "<img src=x>"}).to_csv("<b>.csv", index=False)
    written = label("<b>.csv", "--report", "report.html")
    assert written["id"].tolist() == table["id"].tolist()
    assert written.loc[3:4, ["label", "confidence", "reached"]].to_numpy().tolist() == [
        ["<script>$\\x$", "", "no data"],
        ["", "", "no data"],
    ]
    page = Path("report.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == page.count("<img") == 3
    assert "(see --keep-columns)" in page
    assert "<script" not in page and "<b>" not in page and "&lt;script&gt;" in page


def test_texts_are_labelled_by_their_words():
    rng = np.random.default_rng(0)
    topics = {"sport": "goal match team coach league", "money": "bank loan rate stock fund"}
    truth = [*topics] * 40
    texts = [" ".join(rng.choice(f"{topics[t]} the new".split(), 8)) for t in truth]
    pd.DataFrame({"text": texts, "topic": truth[:8] + [""] * 72}).to_csv("t.csv", index=False)
    assert label("t.csv", "--label-column", "topic")["label"].tolist() == truth


@pytest.mark.parametrize("labelled", [0, 1, 2])
def test_suggest_lists_a_row_of_each_group_that_has_no_label(capsys, labelled):
    group = np.repeat([0, 1, 2], 30)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)) + 30 * np.eye(3, 2)[group])
    table = table.add_prefix("x").assign(id=[f"g{g}-{row}" for row, g in enumerate(group)])
    if labelled:
        table.loc[[0, 30][:labelled], "label"] = ["a", "b"][:labelled]
    table.to_csv("t.csv", index=False)
    assert main(["suggest", "t.csv", "-n", "3", "--out", "next.csv"]) == 0
    ids = pd.read_csv("next.csv")["id"].tolist()
    printed, notes = capsys.readouterr()
    assert printed.split()[3::2] == ids
    assert ("see --label-column" in notes) == (labelled == 0)
    assert {f"g{g}" for g in range(labelled, 3)} <= {name[:2] for name in ids}
    assert not {*ids} & {*["g0-0", "g1-30"][:labelled]}


def test_an_ambiguous_file_gets_the_option_to_set_and_no_output(capsys):
    Path("t.csv").write_text("x;label\n1.200;a\n850;b\n")
    assert main(["label", "t.csv"]) == 1
    assert "Set --decimal '.' or --decimal ','" in capsys.readouterr().err
    assert [*Path().iterdir()] == [Path("t.csv")]


def test_a_users_words_are_not_respelt_as_options():
    assert as_flags("Set sheet to 'skip_rows', or add 2 to skip_rows.") == (
        "Set --sheet to 'skip_rows', or add 2 to --skip-rows."
    )


def test_a_folder_that_cannot_be_written_fails_before_reading(capsys, monkeypatch):
    def read_only(dir):  # root may write anywhere, so permissions cannot stage this
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(output, "TemporaryFile", read_only)
    assert main(["label", str(EXAMPLE_TABLE)]) == 1
    error = capsys.readouterr().err
    assert "cannot be written" in error and "reading" not in error


def test_reading_a_table_loads_nothing_that_it_does_not_need():
    code = "import sys, sslkit.cli, sslkit.labelling.results; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "sslkit.labelling.data" in loaded
    assert not {"torch", "duckdb", "matplotlib", "cvxpy"} & set(loaded.split())


# Two cliques of five, with one edge between them.
PAIRS = [(a, b) for a in range(10) for b in range(a) if a // 5 == b // 5] + [(4, 5)]


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("source,target\n", "n{},n{}\n"),
        ("citing;cited;weight\n", "n{};n{};1,0\n"),
        ("", "n{}\tn{}\n"),
        ("# a comment on this network\n", "n{} n{} {{}}\n"),
        ("", "n{0},n{1}\nn{1},n{0}\n"),
        ("Friendships,,\n,,\nsource,target,weight\n,,-\n", "n{},n{},1\n"),
        ("Ends,,Values\nfrom,to,weight\n", "n{},n{},1\n"),
        ("sep=;\nciting;cited\n", "n{};n{}\n"),
        ("```csv\nsource,target\n", "n{},n{}\n"),
        ("weight,target,source\n", "1,n{},n{}\n"),
        ("Id,Source,Type,Target\n", "7,n{},Directed,n{}\n"),
        (",citing,cited\n", "{0}{1},n{0},n{1}\n"),
        (",0,1\n", "{0}{1},n{0},n{1}\n"),
        ('"from" "to"\n', '"{0}{1}" "n{0}" "n{1}"\n'),
        ("source,target,weight\n", "n{},n{},\n"),
        ("", ",,n{},n{}\n"),
    ],
)
def test_an_edge_list_is_matched_by_id(head, line):
    Path("edges.txt").write_text(head + "".join(line.format(*pair) for pair in PAIRS))
    Path("nodes.csv").write_text("name,label\n" + "".join(f"n{i},{i // 5}\n" for i in range(10)))
    edges = read_own_data("nodes.csv", ReadOptions(edges="edges.txt")).edges
    expected = np.zeros((10, 10))
    expected[tuple(np.transpose(PAIRS))] = 1
    np.testing.assert_array_equal(edges.toarray(), expected + expected.T)


@pytest.mark.parametrize(
    "edges",
    [
        "source,target,weight\n31,7,2.5\n7,120,1\nTotal,,3.5\n",
        "31 7 {'weight': 2.5}\n7 120 {'weight': 1}\n",
        "31.0,7.0,2.5\n7.0,120.0,1.0\n",
        "3.100e+01 7.000e+00 2.500e+00\n7.000e+00 1.200e+02 1.000e+00\n",
        "from;to;weight\n31;7;2,5\nfrom;to;weight\n7;120;1\n",
    ],
)
def test_weighted_edges_are_matched_to_a_first_column_of_whole_numbers(edges):
    Path("nodes.csv").write_text("paper,x,label\n31,0.5,a\n7,1.5,\n120,4,b\n")
    Path("edges.txt").write_text(edges)
    data = read_own_data("nodes.csv", ReadOptions(edges="edges.txt"))
    assert data.edges.toarray().tolist() == [[0, 2.5, 0], [2.5, 0, 1], [0, 1, 0]]
    assert data.feature_names == ["x"] and "weighted" in data.describe()


def test_a_first_column_of_whole_numbers_may_be_kept_as_a_feature():
    Path("nodes.csv").write_text("mass,x,label\n31,0.5,a\n7,1.5,\n120,4,b\n")
    Path("edges.txt").write_text("0 1\n1 2\n")
    with pytest.raises(ValueError, match="keep_columns"):
        read_own_data("nodes.csv", ReadOptions(edges="edges.txt"))
    data = read_own_data("nodes.csv", ReadOptions(edges="edges.txt", keep_columns="mass"))
    assert data.feature_names == ["mass", "x"] and data.edges.nnz == 4


def test_an_array_of_names_keeps_their_spelling():
    names = ["v1.0.2", "v1.2", "10.05"]
    np.savez("n.npz", X=[[0.5], [3], [1]], y=[0, 1, -1], id=names, edges=[names[::2]])
    edges = read_own_data("n.npz", ReadOptions(edges="n.npz", id_column="id")).edges
    assert np.argwhere(edges.toarray()).tolist() == [[0, 2], [2, 0]]


def test_a_node_that_may_be_misspelt_is_named():
    Path("nodes.csv").write_text("name,label\nAnn,p\nBo,q\n")
    Path("edges.csv").write_text("from,to\nAnn,Cy\nCy,Bo\nann,Bo\n")
    notes = read_own_data("nodes.csv", ReadOptions(edges="edges.csv")).describe()
    assert "only the edges name: 2." in notes and "(check the spelling): 'ann'." in notes


@pytest.mark.parametrize(("first", "told"), [("source,target", False), ("Di,Ed", True)])
def test_a_first_row_that_may_be_an_edge_is_not_left_out_in_silence(first, told):
    Path("nodes.csv").write_text("name,label\nAnn,p\nBo,q\n")
    Path("edges.csv").write_text(f"{first}\nAnn,Bo\n")
    notes = read_own_data("nodes.csv", ReadOptions(edges="edges.csv")).describe()
    assert ("headings or totals in edges.csv: row 1." in notes) == told


def test_edges_alone_label_nodes_that_only_they_name():
    pd.DataFrame(PAIRS).to_csv("edges.csv", index=False, header=["from", "to"])
    Path("nodes.csv").write_text("member,label\n0,left\n9,right\n77,\n")
    written = label("nodes.csv", "--edges", "edges.csv", "--compare", "all").set_index("member")
    assert written["label"][[*"0123456789", "77"]].tolist() == ["left"] * 5 + ["right"] * 5 + [""]


def test_suggest_takes_a_network_alone():
    np.savetxt("edges.txt", PAIRS, fmt="%d")
    Path("nodes.csv").write_text("id\n" + "".join(f"{node}\n" for node in range(10)))
    assert main(["suggest", "nodes.csv", "--edges", "edges.txt", "-n", "2", "--out", "o.csv"]) == 0
    assert sorted(pd.read_csv("o.csv")["id"] // 5) == [0, 1]


def test_edges_decide_where_features_say_nothing():
    rng, side = np.random.default_rng(0), np.arange(80) % 2
    edges = np.argwhere((rng.random((80, 80)) < 0.15) & (side[:, None] == side))
    y = np.where(np.arange(80) < 16, side, -1)
    np.savez("n.npz", X=rng.normal(size=(80, 3)), y=y, edges=edges)
    assert (label("n.npz", "--edges", "n.npz")["label"] == side.astype(str)).mean() > 0.95


@pytest.mark.parametrize("first", [0, 1])
def test_without_ids_nodes_are_positions(first):
    np.savetxt("edges.txt", np.array(PAIRS) + first, fmt="%d")
    np.savez("n.npz", X=np.random.default_rng(0).random((10, 2)), y=np.arange(10) // 5)
    assert read_own_data("n.npz", ReadOptions(edges="edges.txt")).edges[4, 5] == 1


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        ("id,x,label\na,1,p\nb,2.5,q\n", "a,b\na,c\n", "not in 'id': 'c'"),
        ("id,x,label\na,1,p\nb,2.5,q\n", "a,b,-1\n", "negative"),
        ("id,x,label\na,1,p\nb,2.5,q\nb,3,\n", "a,b\n", "repeats 'b'"),
        ("id,x,label\na,1,p\nb,2.5,q\n", "a,b\na\n", "Row 2"),
        ("id,label\na,p\nb,q\n", "from,to,weight\na,b,2\nb,c,\n", "Row 3 .* weight ''"),
        ("id,label\na,p\nb,q\n", "from,to,weight\na,b,2\nb,c,n/a\n", "Row 3 .* weight 'n/a'"),
        ("id,label\na,p\nb,q\n", "from,to,weight\na,b,2\nb,c,1,5\n", "Row 3 .* too many"),
        ("id,label\na,p\nb,q\n", "source,weight\na,2\nb,3\n", "no edges"),
        ("id,label\na,p\nb,q\n", "source,target\n", "no edges"),
        ("id,label\na,p\nb,q\n", "", "no edges"),
        ("x,label\n1,p\n2.5,q\n4,\n", "1,2\n", "from 0 or from 1"),
    ],
)
def test_edges_that_do_not_fit_are_refused(nodes, edges, message):
    Path("nodes.csv").write_text(nodes)
    Path("edges.csv").write_text(edges)
    with pytest.raises(ValueError, match=message):
        read_own_data("nodes.csv", ReadOptions(edges="edges.csv"))


@pytest.mark.skipif(not WIDE.is_dir(), reason="needs the public tables in SSLKIT_DATA/wide")
@pytest.mark.parametrize(
    ("name", "column", "n_rows", "n_classes", "feature"),
    [
        ("penguins.csv", "species", 344, 3, "island=Dream"),
        ("penguins_raw.csv", "Species", 344, 3, "Date Egg"),
        ("titanic.csv", "survived", 891, 2, "sex=male"),
        ("mushrooms.csv", "type", 8124, 2, "odor=n"),
        ("credit.csv", "default", 1000, 2, "checking_balance=< 0 DM"),
        ("winequality-red.csv", "quality", 1599, 6, "pH"),
        ("ionosphere.csv", 35, 351, 2, "column 34"),
        ("mammography.csv", 7, 11183, 2, "column 1"),
        ("Heart.csv", "AHD", 303, 2, "Ca"),
        ("Default.xlsx", "default", 10000, 2, "income"),
        ("agnews-test.csv", 1, 7600, 4, "word=reuters"),
        ("banking77-test.csv", "category", 3080, 77, "word=card"),
    ],
)
def test_public_tables_need_only_their_label_column(name, column, n_rows, n_classes, feature):
    data = read_own_data(WIDE / name, ReadOptions(label_column=column))
    assert ((data.y >= 0).sum(), len(data.class_names)) == (n_rows, n_classes)
    assert feature in data.feature_names
