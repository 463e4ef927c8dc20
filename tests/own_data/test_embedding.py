"""The cache, on a stand-in network, and then the real models (pytest -m pretrained)."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from sslkit.cli import main
from sslkit.labelling import embedding
from sslkit.labelling.data import read_own_data
from sslkit.labelling.reading.options import ReadOptions


@pytest.fixture
def seen(monkeypatch):
    """The texts that reach the network, which fails on "!"."""
    texts = []

    def network(batch):
        if "!" in batch:
            raise KeyboardInterrupt
        texts.extend(batch)
        return np.array([[len(text), 4] for text in batch], np.float32)

    monkeypatch.setattr(embedding, "_text_network", lambda source: network)
    return texts


def test_each_text_is_embedded_once_until_the_model_changes(seen, tmp_path):
    rows = embedding.embed_texts(["", "abc", ""], str(tmp_path))
    np.testing.assert_allclose(rows, [[0, 1], [0.6, 0.8], [0, 1]])
    embedding.embed_texts(["new", "abc"], str(tmp_path))
    assert seen == ["abc", "", "new"]
    (tmp_path / "model.safetensors").touch()
    embedding.embed_texts(["abc"], str(tmp_path))
    assert seen[3:] == ["abc"]


def test_an_interrupted_run_keeps_its_finished_batches(seen, tmp_path, monkeypatch):
    monkeypatch.setattr(embedding, "BATCH", 1)
    with pytest.raises(KeyboardInterrupt):
        embedding.embed_texts(["long", "!"], str(tmp_path))
    embedding.embed_texts(["long"], str(tmp_path))
    assert seen == ["long"]


def test_a_named_model_needs_the_extra(tmp_path):
    Image.new("L", (4, 4)).save(tmp_path / "a.png")
    with pytest.raises(ValueError, match=r"sslkit\[embed\]"):
        read_own_data(tmp_path, ReadOptions(model="some/model"), need_labels=False)


def labels_of(path, *options):
    out = path.with_name("out.csv")
    assert main(["label", str(path), "--out", str(out), "--overwrite", *options]) == 0
    return pd.read_csv(out)


@pytest.mark.pretrained
def test_texts_that_share_no_word_are_labelled_by_meaning(tmp_path, capsys):
    from huggingface_hub import hf_hub_download

    food = "tomato soup, grilled salmon, apple pie, fried rice, cheese omelette, roast chicken"
    sport = "tennis match, football league, marathon runner, hockey goal, boxing ring, golf swing"
    table = pd.DataFrame({"text": f"{food}, {sport}".split(", "), "label": ""})
    table.loc[[0, 1, 6, 7], "label"] = ["food", "food", "sport", "sport"]
    table.to_csv(tmp_path / "t.csv", index=False)
    truth = ["food"] * 6 + ["sport"] * 6
    assert labels_of(tmp_path / "t.csv")["label"].tolist() == truth
    assert embedding.TEXT_MODEL in capsys.readouterr().out
    folder = hf_hub_download(embedding.TEXT_MODEL, "config.json").removesuffix("config.json")
    assert labels_of(tmp_path / "t.csv", "--model", folder)["label"].tolist() == truth


@pytest.mark.pretrained
def test_grey_and_mirrored_views_of_a_photo_are_labelled_by_their_subject(tmp_path):
    (tmp_path / "set").mkdir()
    for subject in "china", "flower":
        (tmp_path / "set" / subject).mkdir()
        photo = Image.fromarray(load_sample_image(f"{subject}.jpg"))
        for number in range(6):
            view = photo.crop((25 * number, 10 * number, 480 + 25 * number, 370 + 10 * number))
            if number < 2:
                view.save(tmp_path / "set" / subject / f"{number}.jpg")
            else:
                view = view.convert("L").transpose(Image.Transpose.FLIP_LEFT_RIGHT)
                view.save(tmp_path / "set" / f"{subject}-{number}.png")
    written = labels_of(tmp_path / "set")
    assert written["label"].tolist() == written["file"].str.extract("(china|flower)")[0].tolist()
    assert read_own_data(tmp_path / "set").X.shape == (12, 384)


@pytest.mark.pretrained
def test_a_folder_that_holds_no_model_is_named(tmp_path):
    Image.new("L", (4, 4)).save(tmp_path / "a.png")
    with pytest.raises(ValueError, match="cannot be loaded"):
        read_own_data(tmp_path, ReadOptions(model=str(tmp_path)), need_labels=False)
