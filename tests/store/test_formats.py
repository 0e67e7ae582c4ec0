"""formats/1.tar.gz holds what release 0.1.0 wrote: three stores, each with its exported model and its answers.

The `adaptive` store has also had a correction (run 2), a night that was rolled back (3, 4) and a removal (5).
"""

import os
import tarfile
import time
from pathlib import Path

import pytest

import driftcat as api
from driftcat import migrations
from driftcat.store.schemas import VERSIONED, columns
from support import assert_consistent, by_id, contents, driftcat, new_articles, night, published, read_jsonl

KINDS = ["adaptive", "encoder", "tts"]


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("formats") / "1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    for path in tmp_path.rglob("*"):
        os.utime(path, (time.time() - 400 * 86_400,) * 2)
    return tmp_path


@pytest.mark.parametrize("kind", KINDS)
def test_a_released_store_and_its_exported_model_give_the_answers_that_they_gave(released, kind):
    folder = released / kind
    assert "articles in 5 categories" in driftcat("status", "--store", folder / "store").stdout
    assert all(published(folder / "store").rows(table) is not None for table in VERSIONED)
    driftcat("export", "model", "--store", folder / "store", "--output", folder / "again.model")
    asked, answered = read_jsonl(folder / "asked.jsonl"), read_jsonl(folder / "answered.jsonl")
    for name in ("exported.model", "again.model"):
        answers = api.load_model(folder / name).predict(
            *([row[key] for row in asked] for key in ("text", "date", "title"))
        )
        assert [answer.category for answer in answers] == [row["category"] for row in answered]
        assert [answer.confidence for answer in answers] == pytest.approx(
            [row["confidence"] for row in answered], abs=0.01
        )


@pytest.mark.parametrize("kind", ["adaptive", *(pytest.param(kind, marks=pytest.mark.long) for kind in KINDS[1:])])
def test_a_released_store_takes_a_night_and_rolls_back_to_before_the_upgrade(spark, released, kind):
    store = released / kind / "store"
    before, last = contents(store), published(store).run
    rows = new_articles(2)
    if kind == "adaptive":
        first, second, third = read_jsonl(released / kind / "feed" / "archive.jsonl")[:3]
        undone = read_jsonl(released / kind / "feed" / "undone.jsonl")
        rows += [first | {"text": "A typo is fixed."}, second, *undone]
    run = night(store, "night", rows)
    assert (last.format, run.format, run.run) == (1, migrations.FORMAT, last.run + 1)
    assert_consistent(store)
    assert spark.read.format("delta").load(str(store / "labels")).columns == columns("labels")
    predictions = spark.read.format("delta").load(str(store / "predictions"))
    assert predictions.where("category IS NOT NULL AND NOT categories <=> array(category)").isEmpty()
    after = contents(store)
    assert after["labels"] == before["labels"]
    assert after["articles"].keys() - before["articles"].keys() == {"new-0", "new-1"}
    if kind == "adaptive":
        sent = {(row["id"], *row["categories"]) for row in published(store).rows("revisions") if row["categories"]}
        assert {(first["id"], "society"), (first["id"], "politics"), (third["id"], third["category"])} <= sent

    driftcat("rollback", "--to", last.run, "--store", store)
    assert contents(store) == before
    assert "new-0" in by_id(store, "undone", "revision")
    assert published(store).run.models == last.models


@pytest.mark.long
def test_a_damaged_released_store_can_be_rolled_back(spark, released, monkeypatch):
    monkeypatch.setattr("driftcat.store.history.horizon", lambda _: "")
    store = released / "adaptive" / "store"
    opened, runs = published(store).store, published(store).store.runs()
    (lost,) = opened.data_files("labels", runs[-1].tables["labels"]) - opened.data_files(
        "labels", runs[-2].tables["labels"]
    )
    (store / "labels" / lost).unlink()
    assert lost in driftcat("reindex", "--store", store, "--full", exits=2).stderr
    assert published(store).run == runs[-1]
    driftcat("rollback", "--to", runs[-2].run, "--store", store)
    assert_consistent(store)
    assert by_id(store, "removals", "run").keys().isdisjoint(by_id(store, "articles", "run"))


def test_renamed_and_dropped_keys_are_followed_through_each_later_format(monkeypatch):
    monkeypatch.setattr(migrations, "FORMAT", 4)
    renames = {2: {"models.labels": "size", "models.gone": None}, 3: {"models.size": "label_count"}}
    monkeypatch.setattr(migrations, "RUN", renames)
    row = {"format": 2, "settings": {}, "models": [{"labels": 5, "gone": 1}, {"other": 2}]}
    assert migrations.current_run(row)["models"] == [{"label_count": 5}, {"other": 2}]
    assert migrations.current_run(row | {"format": 3})["models"] == row["models"]


def test_an_old_default_gives_way_to_the_new_one_and_a_chosen_value_stays():
    stored = {"text": {}, "limits": {"labelled_rows": 100_000}, "adaptive": {"max_columns": 50_000}}
    settings = migrations.current_settings(stored, 1)
    assert (settings["limits"], settings["adaptive"]) == ({}, {"max_columns": 50_000})
