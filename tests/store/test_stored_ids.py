import shutil

import pyarrow.parquet as pq
import pytest

from driftcat.scoring import scores
from driftcat.store import stored_ids
from driftcat.store.stored_ids import StoredIds
from support import ARCHIVE, assert_consistent, contents, driftcat, new_articles, night, published


def among(store, ids):
    snapshot = published(store)
    return StoredIds.among(snapshot.spark.createDataFrame([(each,) for each in ids], "id string"), snapshot)


def files_of_predictions(store):
    snapshot = published(store)
    names = snapshot.store.data_files("predictions", snapshot.run.tables["predictions"])
    return [store / "predictions" / name for name in names]


def rows_read(frame):
    """What the scan took from the files, before Spark applied any filter of its own."""
    frame.collect()
    return frame._jdf.queryExecution().executedPlan().collectLeaves().head().metrics().apply("numOutputRows").value()


@pytest.mark.parametrize("most", [2, 500])
def test_only_the_stored_ids_are_found_whether_or_not_they_are_listed(first_build, monkeypatch, most):
    monkeypatch.setattr(stored_ids, "MOST_LISTED", most)
    store, stored = first_build / "store", [article["id"] for article in ARCHIVE[:3]]
    found = among(store, [*stored, stored[0], "it's \\ new", None])
    assert (found.listed is None) == (most == 2)
    assert sorted(row.id for row in found.rows_of(published(store).table("articles")).collect()) == sorted(stored)
    assert not among(store, ["new"])


def test_a_row_group_that_lacks_the_listed_ids_is_not_read(first_build):
    articles = published(first_build / "store").table("articles")
    # They sort between stored ids, so a row group's least and greatest id cannot rule them out.
    absent = [article["id"] + "x" for article in ARCHIVE[100:120]]
    assert rows_read(StoredIds(articles, absent).rows_of(articles)) == 0
    assert rows_read(StoredIds(articles, [ARCHIVE[0]["id"]]).rows_of(articles)) > 0


def test_a_night_gives_the_same_store_whether_or_not_its_ids_are_listed(store, monkeypatch, tmp_path):
    labelled, unlabelled = ([each for each in ARCHIVE if bool(each["category"]) == wanted] for wanted in (True, False))
    other = next(each for each in labelled if each["category"] != labelled[0]["category"])
    rows = [
        *new_articles(5),
        {"id": labelled[0]["id"], "category": other["category"]},
        {"id": unlabelled[-1]["id"], "category": other["category"]},
        labelled[-1] | {"text": other["text"]},
        unlabelled[-2] | {"text": other["text"]},
    ]
    copy = shutil.copytree(store, tmp_path / "copy")
    listed = night(store, "night", rows)
    monkeypatch.setattr(stored_ids, "MOST_LISTED", 1)
    joined = night(copy, "night", rows)
    assert_consistent(store)
    assert contents(store) == contents(copy)
    assert (listed.counts, listed.monitoring) == (joined.counts, joined.monitoring)
    assert listed.counts["corrected_articles"] == listed.counts["changed_labels"] == 2


def test_corrections_do_not_merge_the_files_of_predictions(store, monkeypatch):
    monkeypatch.setattr("driftcat.store.writing.transaction.PREDICTIONS_PER_FILE", 10)
    night(store, "articles", new_articles(40))
    night(store, "corrections", [{"id": f"new-{number}", "category": "sports"} for number in range(0, 40, 10)])
    runs = [pq.ParquetFile(file).read()["run"].to_pylist() for file in files_of_predictions(store)]
    sizes = [len(of_file) for of_file in runs if 2 in of_file]
    assert (sum(sizes), max(sizes)) == (36, 10)
    assert_consistent(store)


def test_corrections_alone_load_no_model(store, monkeypatch):
    night(store, "articles", new_articles(4))
    asked_for, load = [], scores.stored_models
    monkeypatch.setattr(
        scores, "stored_models", lambda run, years, rules: asked_for.extend(years) or load(run, years, rules)
    )
    night(store, "corrections", [{"id": "new-0", "category": "sports"}])
    assert asked_for == []
    assert_consistent(store)


@pytest.fixture
def large_filters(spark):
    """As Spark 3.5 writes them."""
    spark.conf.set("parquet.bloom.filter.adaptive.enabled", "false")
    spark.conf.set("parquet.bloom.filter.max.bytes", 64 << 10)
    yield
    spark.conf.set("parquet.bloom.filter.adaptive.enabled", "true")
    spark.conf.unset("parquet.bloom.filter.max.bytes")


@pytest.mark.scenario
def test_maintain_merges_small_files_of_predictions_with_large_filters(store, large_filters):
    night(store, "first", new_articles(2))
    night(store, "second", new_articles(2, prefix="later"))
    assert sum(file.stat().st_size > 64 << 10 for file in files_of_predictions(store)) >= 2
    driftcat("maintain", "--store", store)
    assert len(files_of_predictions(store)) == 1


def test_a_version_can_be_read_without_an_earlier_ones_files(store):
    earlier = published(store).run.tables["articles"]
    later = night(store, "articles", new_articles(2)).tables["articles"]
    frame = published(store).store.frame
    assert sorted(row.id for row in frame("articles", later, since=earlier).collect()) == ["new-0", "new-1"]
    assert frame("articles", later, since=later).isEmpty()
