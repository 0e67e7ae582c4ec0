import threading

import pytest
from py4j.protocol import Py4JError

from driftcat.errors import StoreError
from driftcat.store.store import Store
from driftcat.store.writing import lock
from mounts import mounted


@pytest.fixture
def store(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.02)
    with mounted(spark, tmp_path) as location:
        yield Store(location, lambda: spark)


def test_a_lease_is_given_back_after_a_failure(store, tmp_path):
    with pytest.raises(ZeroDivisionError), lock.writer_lock(store):
        assert (tmp_path / lock.LOCK).exists()
        raise ZeroDivisionError
    assert not (tmp_path / lock.LOCK).exists()


def test_a_writer_that_lost_its_lease_may_not_commit_and_leaves_the_new_one(store, tmp_path, monkeypatch):
    # As if the writer were suspended.
    monkeypatch.setattr(lock.Lease, "_beat", lambda self: None)
    with lock.writer_lock(store) as check:
        check()
        store.files.write(store.path(lock.LOCK), b"successor 1")
        with pytest.raises(StoreError, match="busy"):
            check()
    assert (tmp_path / lock.LOCK).read_text() == "successor 1"


def test_a_heartbeat_that_fails_half_way_does_not_lose_the_lease(store, monkeypatch):
    write, failed = store.files.write, threading.Event()

    def truncate_and_fail(path, content, overwrite=True):
        write(path, b"", overwrite)
        failed.set()
        raise Py4JError("the data node is gone")

    with lock.writer_lock(store) as check:
        monkeypatch.setattr(store.files, "write", truncate_and_fail)
        assert failed.wait(30)
        check()
