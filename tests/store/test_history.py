import os
import time

import pytest

from driftcat.errors import StoreError
from driftcat.store.history import retained_run
from driftcat.store.runs import Run, timestamp
from driftcat.store.store import Store
from driftcat.store.writing.publishing import transaction
from mounts import mounted
from support import driftcat, published


def runs(ages, retention_days=30, vacuumed_until=""):
    state = {"settings": {"store": {"retention_days": retention_days}}, "vacuumed_until": vacuumed_until}
    return [Run(number, "", started=timestamp(age), **state) for number, age in enumerate(ages, start=1)]


def test_a_run_is_retained_for_as_long_as_its_successor_is():
    assert retained_run(runs([90, 60, 10, 1]), 2).run == 2
    with pytest.raises(StoreError, match="oldest run kept is 2"):
        retained_run(runs([90, 60, 10, 1]), 1)


def test_a_longer_retention_reaches_back_at_once_but_not_past_what_was_deleted():
    assert retained_run(runs([90, 60, 10, 1], retention_days=70), 1).run == 1
    with pytest.raises(StoreError, match="oldest run kept is 2"):
        retained_run(runs([90, 60, 10, 1], retention_days=70, vacuumed_until=timestamp(30)), 1)


@pytest.mark.scenario
def test_old_files_last_while_a_retained_run_needs_them_and_no_longer(spark, tmp_path, monkeypatch):
    """On a file system that only Hadoop reaches. Version 10 is a checkpoint, where Delta would clean its log."""
    monkeypatch.setattr("driftcat.store.writing.lock.BEAT_SECONDS", 0.1)
    monkeypatch.setattr("driftcat.store.writing.transaction.COMPACT_EVERY", 12)
    folder = tmp_path / "it's a store"

    def write(store, numbers):
        with transaction(store, "writing") as working:
            for number in numbers:
                rows = working.frame_of("removals", [{"id": str(number), "run": 1}])
                (working.overwrite if number == 10 else working.append)("removals", rows)

    write(Store(str(folder), lambda: spark), range(10))
    (folder / "removals" / "left-by-a-killed-run.parquet").touch()
    first_files = set(folder.glob("removals/part-*"))
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 400 * 86_400,) * 2)

    with mounted(spark, tmp_path) as root:
        remote = Store(f"{root}/{folder.name}", lambda: spark)
        write(remote, range(10, 13))
        assert len(remote.data_files("removals", remote.last_run().tables["removals"])) == 1
        driftcat("maintain", "--store", remote.location)
        assert remote.frame("removals", retained_run(remote.runs(), 1).tables["removals"]).count() == 10
    assert not (folder / "removals" / "left-by-a-killed-run.parquet").exists()

    driftcat("maintain", "--store", folder, "--set", "store.retention_days=0")
    assert not first_files & set(folder.glob("removals/part-*"))
    assert min(folder.glob("removals/_delta_log/*.json")).stem == f"{10:020}"
    assert sorted(row["id"] for row in published(folder).rows("removals")) == ["10", "11", "12"]
