import threading

import pytest

from driftcat.errors import StoreError
from driftcat.store.store import Store
from driftcat.store.writing.lock import writer_lock
from driftcat.store.writing.publishing import transaction
from support import driftcat, published


def test_a_busy_store_refuses_a_second_writer_and_still_serves_readers(store):
    with writer_lock(published(store).store):
        assert "is busy" in driftcat("reindex", "--store", store, exits=2).stderr
        assert "780 articles" in driftcat("status", "--store", store).stdout


def test_a_run_waits_for_the_jvm_that_a_killed_run_left(spark, tmp_path, monkeypatch):
    opened, order = Store(str(tmp_path), lambda: spark), []
    with writer_lock(opened) as check:
        check()
        # As when the driver dies: its own lock is gone, and its JVM's is not.
        (tmp_path / "_lock").unlink()
        with monkeypatch.context() as patch, pytest.raises(StoreError, match="is busy"):
            patch.setattr("driftcat.store.writing.lock.JVM_EXIT_SECONDS", 0)
            with writer_lock(opened):
                order.append("too early")

        def next_run():
            with writer_lock(opened):
                order.append("next run")

        waiting = threading.Thread(target=next_run)
        waiting.start()
        waiting.join(0.3)
        order.append("last commit")
    waiting.join()
    assert order == ["last commit", "next run"]


def test_a_newer_format_is_refused_by_name(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("driftcat.store.writing.upgrade.FORMAT", 99)
        driftcat("reindex", "--store", store)
    for command in ("status", "reindex"):
        assert "store format 99" in driftcat(command, "--store", store, exits=2).stderr


def test_a_commit_by_another_writer_is_never_published(spark, tmp_path):
    store = Store(str(tmp_path), lambda: spark)
    with pytest.raises(StoreError, match="Something else wrote"), transaction(store, "removing") as working:
        rows = working.frame_of("removals", [{"id": "ours", "run": 1}])
        working.append("removals", rows)
        rows.write.format("delta").mode("append").save(store.path("removals"))
        working.append("removals", rows)
    assert store.runs() == []


def test_a_folder_with_someone_elses_table_is_not_overwritten(tmp_path):
    (tmp_path / "articles").mkdir()
    result = driftcat("reindex", tmp_path / "articles", "--store", tmp_path, exits=2)
    assert "would overwrite" in result.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["articles"]


def test_a_path_that_would_end_a_quoted_name_in_sql_is_refused(tmp_path):
    assert "backtick" in driftcat("reindex", tmp_path, "--store", tmp_path / "a`b", exits=2).stderr
