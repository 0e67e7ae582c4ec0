"""Whenever a run stops, readers see the last complete one, and running again ends as if it had not stopped."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from driftcat.store.writing.transaction import Transaction
from support import ARCHIVE, contents, driftcat, new_articles, published, write_jsonl


@pytest.fixture
def busy_night(tmp_path):
    """New articles, a correction, a reject, and enough labels for a refit: a night that writes every table."""
    labelled = [article | {"id": f"copy-{article['id']}"} for article in ARCHIVE[-260:] if article["category"]][:12]
    odd = [ARCHIVE[0] | {"text": "corrected", "category": "science"}, {"id": "bad", "date": "?", "text": "a"}]
    return write_jsonl(tmp_path / "night.jsonl", [*new_articles(10), *labelled, *odd])


@pytest.fixture(params=[pytest.param("first build", marks=pytest.mark.long), "night"])
def job(request, first_build, tmp_path, busy_night):
    """The input, a way to lay out the store as it was before the run, and what it showed then."""
    if request.param == "first build":
        return first_build / "feed", lambda name: tmp_path / name, None
    earlier = first_build / "store"
    return busy_night, lambda name: shutil.copytree(earlier, tmp_path / name), contents(earlier)


def shown(store):
    return contents(store) if any(store.glob("runs/_delta_log/*.json")) else None


@pytest.mark.scenario
def test_a_failure_before_publishing_is_recorded_and_undone(store, busy_night, monkeypatch):
    before, untroubled = contents(store), shutil.copytree(store, store.with_name("untroubled"))
    with monkeypatch.context() as patch:
        patch.setattr("driftcat.scoring.predictions.count_changed", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in driftcat("reindex", busy_night, "--store", store, exits=1).stderr
    assert (contents(store), published(store).run.outcome) == (before, "failed")
    for folder in (store, untroubled):
        driftcat("reindex", busy_night, "--store", folder)
    assert contents(store) == contents(untroubled) != before


@pytest.mark.kills
@pytest.mark.long
def test_a_stop_after_any_commit(job, tmp_path, monkeypatch):
    feed, lay_out, before = job
    store, stops, one_at_a_time, commit = lay_out("store"), [], threading.Lock(), Transaction._commit

    @contextmanager
    def commit_and_copy(self, name):
        with one_at_a_time:
            with commit(self, name):
                yield
            if name != "runs":
                stops.append(shutil.copytree(store, tmp_path / f"stop-{len(stops)}-{name}"))

    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "_commit", commit_and_copy)
        driftcat("reindex", feed, "--store", store)
    assert len(stops) >= 10
    for stopped in stops:
        assert shown(stopped) == before, stopped.name
        driftcat("reindex", feed, "--store", stopped)
        assert contents(stopped) == contents(store), stopped.name


@pytest.mark.kills
def test_sigkill_at_random_moments(job):
    feed, lay_out, before = job

    def start(store):
        command = [sys.executable, "-m", "driftcat", "reindex", feed, "--store", store]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        while "Reading" not in process.stderr.readline():
            assert process.poll() is None
        return process, time.monotonic()

    untroubled = lay_out("untroubled")
    process, started = start(untroubled)
    process.communicate()
    duration, after, rng = time.monotonic() - started, contents(untroubled), random.Random(0)
    for half in range(2):
        store = lay_out(f"killed-{half}")
        process, _ = start(store)
        time.sleep(duration * (half + rng.random()) / 2)
        # The driver alone dies first. Its JVM must not go on to publish anything.
        process.kill()
        process.communicate()
        assert shown(store) in (before, after)
        driftcat("reindex", feed, "--store", store)
        assert contents(store) == after
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.kills
@pytest.mark.parametrize("spare_kilobytes", [pytest.param(0, marks=pytest.mark.long), 150])
def test_a_full_disk(first_build, busy_night, tmp_path, spare_kilobytes):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("mounting a small file system needs root")
    try:
        store, untroubled = (shutil.copytree(first_build / "store", folder / "store") for folder in (disk, tmp_path))
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - 1024 * spare_kilobytes))
        driftcat("reindex", busy_night, "--store", store, exits=1)
        assert contents(store) == contents(untroubled)
        (disk / "ballast").unlink()
        for folder in (store, untroubled):
            driftcat("reindex", busy_night, "--store", folder)
        assert contents(store) == contents(untroubled)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
