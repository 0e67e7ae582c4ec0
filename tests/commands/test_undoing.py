import pytest

import driftcat as api
from support import (
    ARCHIVE,
    assert_consistent,
    contents,
    driftcat,
    files_holding,
    new_articles,
    published,
    write_jsonl,
)

SECRET = "zeppelinsecret"


@pytest.mark.scenario
def test_no_byte_of_a_removed_article_outlasts_the_retention_whatever_the_session_prefers(spark, tmp_path):
    session, store = spark.newSession(), tmp_path / "store"
    for key, value in {
        "databricks.delta.properties.defaults.enableDeletionVectors": "true",
        "databricks.delta.properties.defaults.enableChangeDataFeed": "true",
        "databricks.delta.properties.defaults.columnMapping.mode": "name",
        "databricks.delta.properties.defaults.appendOnly": "true",
        "databricks.delta.write.txnAppId": "the caller's",
        "databricks.delta.write.txnVersion": "1",
        "sql.parquet.writeLegacyFormat": "true",
    }.items():
        session.conf.set(f"spark.{key}", value)
    archive = api.Archive(store, session)
    secret = ARCHIVE[0] | {"id": "secret", "text": f"{SECRET} bank"}
    archive.reindex(write_jsonl(tmp_path / "first.jsonl", [*ARCHIVE[:60], secret]))
    assert {path.parent.name for path in files_holding(store, SECRET)} >= {"articles", "counts", "models"}

    archive.remove(["secret"])
    resent = write_jsonl(
        tmp_path / "again.jsonl", [secret | {"date": "?"}, secret, ARCHIVE[1] | {"text": "corrected"}, ARCHIVE[2]]
    )
    resent.write_text(resent.read_text() + f'{{"id": "secret", "text": "{SECRET}\n')
    assert archive.reindex(resent).counts["rejected"] == 2
    assert [row.raw for row in archive.table("rejects").collect()] == [""]
    assert sorted(row.id for row in archive.table("articles").collect()) == sorted(row["id"] for row in ARCHIVE[:60])
    assert [(row.id, row.run) for row in archive.changes(1).collect()] == [("secret", 3)]

    api.Archive(store, session, {"store.retention_days": 0}).maintain()
    assert files_holding(store, SECRET) == []
    assert archive.status()["articles"] == 60
    assert session.conf.get("spark.databricks.delta.properties.defaults.enableDeletionVectors") == "true"
    assert_consistent(store)


@pytest.mark.scenario
def test_undone_records_are_passed_over_and_named_until_they_are_retaken(store, tmp_path):
    before, feed = contents(store), tmp_path / "feed"
    bad = [*new_articles(3, "bad"), ARCHIVE[0] | {"text": "defaced"}, {"id": "broken", "date": "?", "text": "a"}]
    write_jsonl(feed / "1-bad.jsonl", bad)
    good = write_jsonl(feed / "2-good.jsonl", new_articles(2, "good"))
    labels = write_jsonl(feed / "3-labels.jsonl", [{"id": "good-0", "category": "sports"}])
    driftcat("reindex", feed, "--store", store)
    driftcat("rollback", "--to", 1, "--store", store)
    assert (contents(store), published(store).rows("rejects")) == (before, [])

    write_jsonl(feed / "1-bad.jsonl", bad + new_articles(1, "appended"))
    said = driftcat("reindex", feed, "--store", store).stderr
    assert "1 kept + 1 rejected + 7 passed over" in said
    assert f"2 in file:{good}" in said
    assert "Still passing over" in driftcat("reindex", feed, "--store", store).stderr

    driftcat("reindex", good, labels, "--store", store, "--retake")
    after = contents(store)
    assert after["articles"].keys() - before["articles"].keys() == {"appended-0", "good-0", "good-1"}
    assert before["articles"].items() < after["articles"].items()
    assert after["labels"]["good-0"] == ["sports"]
    assert "no run 99" in driftcat("rollback", "--to", 99, "--store", store, exits=2).stderr
