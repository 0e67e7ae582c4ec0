import shutil

from driftcat.store.schemas import VERSIONED
from support import (
    ARCHIVE,
    assert_consistent,
    by_id,
    contents,
    driftcat,
    new_articles,
    published,
    read_jsonl,
    write_jsonl,
)


def test_removed_articles_leave_every_table_and_stay_out(store, tmp_path):
    labelled, unlabelled = (next(a for a in ARCHIVE[::-1] if bool(a["category"]) == wanted) for wanted in (True, False))
    gone = sorted([labelled["id"], unlabelled["id"]])
    (tmp_path / "ids.txt").write_text("\n".join([*gone, "never-seen"]))
    assert "2 articles removed" in driftcat("remove", tmp_path / "ids.txt", "--store", store).stderr
    feed = write_jsonl(
        tmp_path / "again.jsonl", [labelled | {"text": "revised"}, unlabelled, unlabelled | {"id": "never-seen"}]
    )
    driftcat("reindex", feed, "--store", store)
    driftcat("rollback", "--to", 1, "--store", store)

    assert_consistent(store)
    for table in set(VERSIONED) - {"removals"}:
        assert not {row.get("id") for row in published(store).rows(table)} & {*gone, "never-seen"}, table
    driftcat("export", "changes", "--since", 1, "--store", store, "--output", tmp_path / "changes.jsonl")
    assert [(row["id"], row["removed"]) for row in read_jsonl(tmp_path / "changes.jsonl")] == [(i, True) for i in gone]

    driftcat("rollback", "--to", 1, "--restore-removed", "--store", store)
    assert len(by_id(store, "articles", "date")) == len(ARCHIVE)


def test_rollback_undoes_a_bad_feed_until_its_file_changes(store, tmp_path):
    before, models = contents(store), published(store).run.models
    rows = [
        *new_articles(30, category="spam"),
        ARCHIVE[0] | {"text": "defaced"},
        {"id": "bad", "date": "?", "text": "a"},
    ]
    feed = write_jsonl(tmp_path / "feed" / "bad.jsonl", rows)
    driftcat("reindex", feed.parent, "--store", store)
    assert published(store).run.models != models

    driftcat("maintain", "--store", store)
    driftcat("rollback", "--to", 1, "--store", store)
    assert (contents(store), published(store).run.models, published(store).rows("rejects")) == (before, models, [])

    shutil.copy(feed, feed.with_name("copy.jsonl"))
    assert "a rollback undid the same content" in driftcat("reindex", feed.parent, "--store", store).stderr
    assert contents(store) == before

    write_jsonl(feed, new_articles(3))
    driftcat("reindex", feed.parent, "--store", store)
    assert by_id(store, "articles", "date").keys() - before["articles"].keys() == {"new-0", "new-1", "new-2"}
    assert "no run 99" in driftcat("rollback", "--to", 99, "--store", store, exits=2).stderr
