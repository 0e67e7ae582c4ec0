import gzip
import json

import pytest

from driftcat.sample import sample_articles
from support import ARCHIVE, assert_consistent, by_id, contents, driftcat, published, read_jsonl, write_jsonl

TRUTH = {article["id"]: article["category"] for article in sample_articles(per_year=260, all_labelled=True)}


def accuracy(store):
    predicted = by_id(store, "predictions", "category")
    return sum(TRUTH[article] == category for article, category in predicted.items()) / len(predicted)


def test_every_unlabelled_article_is_categorised(first_build):
    assert_consistent(first_build / "store")
    assert len(by_id(first_build / "store", "articles", "date")) == len(ARCHIVE)
    assert accuracy(first_build / "store") > 0.75


def test_predict_agrees_with_the_store_and_leaves_it_alone(first_build, tmp_path):
    store = first_build / "store"
    files_before = sorted(store.rglob("*"))
    odd = [{"id": "mute", "date": "2025", "text": "。。。"}, {"id": "undated", "date": "?", "text": "bank"}]
    later = ARCHIVE[-1] | {"id": "later", "date": "2031-01-01"}
    feed = write_jsonl(tmp_path / "in.jsonl", [*ARCHIVE, later, *odd])
    driftcat("predict", feed, "--store", store, "--output", tmp_path / "out.jsonl")

    rows = {row["id"]: row for row in read_jsonl(tmp_path / "out.jsonl")}
    assert list(rows) == [article["id"] for article in [*ARCHIVE, later, *odd]]
    stored = by_id(store, "predictions", "category", "confidence", "model")
    assert stored == {i: (rows[i]["category"], rows[i]["confidence"], rows[i]["model"]) for i in stored}
    assert rows["later"]["model"] == rows[ARCHIVE[-1]["id"]]["model"]
    assert [(rows[a["id"]]["category"], bool(rows[a["id"]]["reason"])) for a in odd] == [(None, True)] * 2
    assert sorted(store.rglob("*")) == files_before


def test_tbtl_gives_the_same_result_whatever_the_order_and_format_of_the_files(spark, first_build, tmp_path):
    mixed = tmp_path / "mixed"
    shuffled = sorted(ARCHIVE, key=lambda article: article["text"])
    mixed.mkdir()
    (mixed / "z.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, shuffled[:300])).encode()))
    spark.createDataFrame(shuffled[300:500]).write.parquet(str(mixed / "parts"))
    spark.createDataFrame(shuffled[500:]).write.format("delta").save(str(mixed / "a-table"))

    driftcat("reindex", first_build / "feed", "--store", tmp_path / "one", "--method", "tbtl")
    driftcat("reindex", mixed, "--store", tmp_path / "other", "--method", "tbtl")
    assert contents(tmp_path / "one") == contents(tmp_path / "other")
    assert accuracy(tmp_path / "one") > 0.6
    snapshot = published(tmp_path / "one")
    assert {row["year"] for row in snapshot.rows("pseudo_labels")} == {2024, 2025}
    assert {row["kind"] for row in snapshot.rows("terms")} == {"independent", "dependent"}


def test_bad_records_and_bad_files_are_accounted_for(spark, tmp_path):
    one_year = [article for article in ARCHIVE if article["date"] >= "2025"]
    rare = [{"id": f"rare-{i}", "date": "2025", "text": "opera violin sonata", "category": "Arts"} for i in range(2)]
    long = {"id": "long", "date": "2025", "text": "銀行の利益。" * 20_000 + "ラグビー"}
    good = write_jsonl(
        tmp_path / "feed" / "good.jsonl", [*one_year, *rare, long, {"id": "x", "date": "不明", "text": "a"}]
    )
    good.write_text(good.read_text() + '{"id":\n')
    undated = [{"id": f"bad-{i}", "date": "2025" if i == 0 else "?", "text": "bank"} for i in range(3)]
    write_jsonl(tmp_path / "feed" / "mostly-bad.jsonl", undated)

    result = driftcat("reindex", tmp_path / "feed", "--store", tmp_path / "store", exits=2)
    kept = len(one_year) + 3
    assert f"{kept + 5} records read = {kept} kept + 5 rejected" in result.stderr
    assert "mostly-bad.jsonl was set aside" in result.stderr
    assert_consistent(tmp_path / "store")
    tokens = by_id(tmp_path / "store", "articles", "tokens")
    assert len(tokens) == kept
    assert tokens["long"].count("銀行") == 20_000
    assert tokens["long"].endswith("ラグビー")
    driftcat("export", "rejects", "--store", tmp_path / "store", "--output", tmp_path / "rejects.jsonl")
    rejects = read_jsonl(tmp_path / "rejects.jsonl")
    assert [row["source"].rpartition("/")[2] for row in rejects] == ["good.jsonl"] * 2 + ["mostly-bad.jsonl"] * 3
    assert all(row["reason"] and row["raw"] for row in rejects)

    assert "Still set aside" in driftcat("reindex", tmp_path / "feed", "--store", tmp_path / "store").stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"category": None}, "No article has a label"),
        ({"category": "news"}, "Every label is 'news'"),
        ({"date": "soon"}, "no usable article"),
    ],
)
def test_input_that_cannot_make_a_model_is_refused(spark, tmp_path, change, message):
    feed = write_jsonl(tmp_path / "feed.jsonl", [article | change for article in ARCHIVE[:5]])
    assert message in driftcat("reindex", feed, "--store", tmp_path / "store", exits=2).stderr
    assert "no finished run" in driftcat("status", "--store", tmp_path / "store", exits=2).stderr
