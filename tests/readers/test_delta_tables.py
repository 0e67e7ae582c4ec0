from dataclasses import replace

import pytest

from driftcat.readers.delta_tables import files_with_new_rows, newest_version, read_delta
from support import by_id, driftcat, new_articles, published


def commit(added="", removed="", changes_data=True):
    return [
        {kind: {"path": path, "dataChange": changes_data}}
        for kind, paths in (("remove", removed), ("add", added))
        for path in paths
    ]


@pytest.mark.parametrize(
    ("commits", "paths"),
    [
        ([commit("a"), commit("b")], "ab"),
        ([commit("a"), commit("b", removed="a")], "b"),
        ([commit("z", removed="xy", changes_data=False), commit("a")], "a"),
        ([commit("a"), commit("z", removed="ax", changes_data=False)], "z"),
        ([commit("x", removed="x")], "x"),
        ([commit(removed="x")], ""),
    ],
)
def test_new_rows_are_followed_through_rewrites_and_compaction(commits, paths):
    assert files_with_new_rows(commits) == set(paths)


def test_a_changed_schema_makes_every_row_new():
    assert files_with_new_rows([commit("a"), [{"metaData": {}}]]) is None


@pytest.mark.long
def test_later_rows_are_read_through_partitions_and_deletion_vectors(spark, tmp_path):
    path = f"file:{tmp_path}/news"
    options = {"delta.enableDeletionVectors": "true", "delta.columnMapping.mode": "name", "delta.checkpointInterval": 2}
    for first in (0, 10):
        rows = spark.range(first, first + 3).selectExpr("id", "'a b%' AS desk").coalesce(1)
        rows.write.format("delta").options(**options).partitionBy("desk").mode("append").save(path)
    spark.sql(f"DELETE FROM delta.`{path}` WHERE id = 11")
    table = newest_version(spark, path)

    def read(version):
        return sorted(map(tuple, read_delta(spark, replace(table, read_up_to=version)).collect()))

    assert read(0) == [(10, "a b%"), (12, "a b%")]
    for cleaned_up in (0, 1):
        (tmp_path / "news" / "_delta_log" / f"{cleaned_up:020}.json").unlink()
    assert len(read(0)) == 5


@pytest.mark.scenario
def test_a_night_reads_only_a_tables_new_rows(spark, store, tmp_path):
    def night(articles):
        rows = [(article["id"], article["date"], article["text"]) for article in articles]
        frame = spark.createDataFrame(rows, "id string, date string, text string").coalesce(1)
        frame.write.format("delta").mode("append").save(str(tmp_path / "news"))
        driftcat("reindex", tmp_path / "news", "--store", store)
        return published(store).run.counts["read"], set(by_id(store, "rejects", "reason"))

    first, second = new_articles(2, "undated", date="?")
    assert night([*new_articles(5), first, second]) == (7, {"undated-0", "undated-1"})
    assert night([*new_articles(2, "later"), first | {"date": "2025"}]) == (3, {"undated-1"})
    assert {"later-1", "undated-0"} <= by_id(store, "predictions", "category").keys()
    # By itself this row would have its table set aside.
    assert night(new_articles(1, "alone", date="?")) == (11, {"undated-0", "undated-1", "alone-0"})
