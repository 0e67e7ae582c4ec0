"""A store with an encoder, on an archive whose newest year has only new words for the old things."""

import json
import shutil

import numpy as np
import pytest

import driftcat as api
from driftcat.scoring import embeddings
from made_up_encoder import write_encoder
from support import by_id, driftcat, published, read_jsonl, write_jsonl

CATEGORIES = ["sport", "politics", "weather"]
MEANINGS = [[f"{age}{name}{letter}x" for age in ("old", "new")] for name in CATEGORIES for letter in "bcdfg"]


def articles(year, age, count, labelled=False):
    rng, rows = np.random.default_rng(year), []
    for number in range(count):
        name = CATEGORIES[number % 3]
        text = " ".join(f"{age}{name}{letter}x" for letter in rng.choice(list("bcdfg"), 6))
        rows.append(
            {"id": f"{name}-{year}-{number}", "date": str(year), "text": text, "category": name if labelled else None}
        )
    return rows


ARCHIVE = articles(2020, "old", 120, labelled=True) + articles(2025, "new", 90)


def are_right(categories):
    return len(categories) > 0 and all(article.startswith(f"{name}-") for article, name in categories.items())


def build(folder, store, exits=0):
    settings = ["--set", f"encoder.model={folder / 'encoder'}", "--set", "periods.min_articles=50"]
    driftcat("reindex", folder / "archive.jsonl", "--store", store, *settings, exits=exits)


@pytest.fixture(scope="module")
def folder(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoded")
    write_encoder(folder / "encoder", MEANINGS)
    write_jsonl(folder / "archive.jsonl", ARCHIVE)
    build(folder, folder / "store")
    return folder


def test_new_words_are_understood_with_no_new_label(folder):
    assert are_right(by_id(folder / "store", "predictions", "category"))
    identity = published(folder / "store").run.versions["encoder"]
    assert set(by_id(folder / "store", "embeddings", "model", "revision").values()) == {
        (str(folder / "encoder"), identity["revision"])
    }


def test_predict_explain_and_the_exported_model_agree_with_the_store(folder, tmp_path):
    store, new = ("--store", folder / "store"), ARCHIVE[120:]
    stored = by_id(folder / "store", "predictions", "category", "confidence")
    expected = [stored[row["id"]] for row in new]

    driftcat("predict", write_jsonl(tmp_path / "new.jsonl", new), *store, "--output", tmp_path / "out.jsonl")
    assert [(row["category"], row["confidence"]) for row in read_jsonl(tmp_path / "out.jsonl")] == expected

    driftcat("export", "model", *store, "--output", tmp_path / "model")
    exported = api.load_model(tmp_path / "model").predict([row["text"] for row in new], [2025] * len(new))
    assert [(one.category, one.confidence) for one in exported] == expected

    explained = json.loads(driftcat("explain", new[0]["id"], *store, "--json").stdout)
    assert (explained["category"], explained["confidence"]) == expected[0]
    assert explained["encoder_weight"] > max(0, explained["runners_up"][0]["encoder_weight"])

    driftcat("label-next", *store, "--output", tmp_path / "sheet.csv", "-n", 6)
    assert len((tmp_path / "sheet.csv").read_text().splitlines()) == 7


def test_a_night_encodes_only_new_texts_and_removal_takes_their_vectors(folder, tmp_path):
    store = shutil.copytree(folder / "store", tmp_path / "store")
    corrected = ARCHIVE[-1] | {"text": "newsportbx newsportcx newsportdx"}
    driftcat("reindex", write_jsonl(tmp_path / "night.jsonl", [*articles(2026, "new", 3), corrected]), "--store", store)
    assert published(store).run.counts["encoded"] == 4
    assert by_id(store, "predictions", "category")[corrected["id"]] == "sport"

    (tmp_path / "ids.txt").write_text(corrected["id"])
    driftcat("remove", tmp_path / "ids.txt", "--store", store)
    assert corrected["id"] not in by_id(store, "embeddings", "revision")


def test_another_encoder_needs_a_full_rebuild(folder, tmp_path):
    store = shutil.copytree(folder / "store", tmp_path / "store")
    change = ["reindex", "--store", store, "--set", "encoder.max_tokens=32"]
    assert "--full" in driftcat(*change, exits=2).output
    driftcat(*change, "--full")
    assert published(store).run.counts["encoded"] == len(published(store).rows("embeddings")) == len(ARCHIVE)


def test_a_stopped_run_goes_on_from_its_last_chunk(folder, tmp_path, monkeypatch):
    def only_the_first(count, spark):
        yield 0, 2
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(embeddings, "chunks_with_progress", only_the_first)
        build(folder, tmp_path / "store", exits=1)
    build(folder, tmp_path / "store")
    assert 0 < published(tmp_path / "store").run.counts["encoded"] < 0.7 * len(ARCHIVE)
    for table, column in (("embeddings", "embedding"), ("predictions", "confidence")):
        assert by_id(tmp_path / "store", table, column) == by_id(folder / "store", table, column)
    assert not (tmp_path / "store" / "_progress").exists()


def test_evaluate_gives_the_encoder_to_adaptive_alone(folder, spark, tmp_path):
    corpus = write_jsonl(tmp_path / "corpus.jsonl", ARCHIVE[:120] + articles(2025, "new", 90, labelled=True))
    settings = {"encoder.model": str(folder / "encoder")}
    settings["evaluate"] = {"protocol": "rolling", "seeds": 1, "new_labels": 0, "methods": ["adaptive", "pooled"]}
    scores = api.evaluate(str(corpus), tmp_path / "out", spark, settings).tables["scores"]
    means = scores.groupby("variant")["f"].mean()
    assert means["adaptive"] > 0.95 > 0.5 > means["Pooled TF-IDF"]
