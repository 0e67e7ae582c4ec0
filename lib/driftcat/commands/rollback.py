"""Undoing runs. The undoing is itself a run, so it can be undone in turn."""

from contextlib import suppress
from dataclasses import replace

from pyspark.sql import DataFrame

from driftcat.ingest.removal import take_out
from driftcat.scoring.changes import count_changed
from driftcat.store.damage import DamageError
from driftcat.store.history import check_whole, readable_runs, retained_run
from driftcat.store.publishing import transaction
from driftcat.store.runs import Run
from driftcat.store.schemas import VERSIONED
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store
from driftcat.store.transaction import Transaction
from driftcat.store.upgrade import upgrade

RECORD = ["id", "revision"]


def rollback(store: Store, to: int, restore_removed: bool = False) -> Run:
    def target_run() -> Run:
        return retained_run(readable_runs(store)[0], to)

    check_whole(store, target_run(), VERSIONED, "Choose another run.")
    with transaction(store, f"rollback --to {to}", check=lambda _: target_run(), mends_runs=True) as working:
        now, target = (
            Snapshot(store, replace(working.run, tables=dict(working.run.tables))),
            Snapshot(store, target_run()),
        )
        removals = _removals_to_keep(working, now) if not restore_removed else target.table("removals")
        for name in ("versions", "models", "archive", "held_back"):
            setattr(working.run, name, getattr(target.run, name))
        # An older, shorter retention would let the next `maintain` delete what its user meant to keep.
        working.run.settings = target.run.settings | {"store": now.run.settings["store"]}
        changed = [name for name in VERSIONED if now.run.tables.get(name) != target.run.tables.get(name)]
        with working.step("restoring"):
            working.restore([name for name in changed if name != "undone"], target)
        upgrade(working, target.run)
        if {"revisions", "undone"} & set(changed):
            _remember_undone(working, now)
        removed_since = removals.join(target.table("removals"), "id", "left_anti")
        if not removed_since.isEmpty():
            take_out(working, removed_since)
            working.warn("Articles that were removed since stay out. --restore-removed brings them back.")
        # Damage to the runs being undone may be the very reason for the rollback.
        with suppress(DamageError), store.naming_unreadable_files():
            working.run.counts["changed_categories"] = count_changed(now, working)
    return working.run


def _removals_to_keep(working: Transaction, now: Snapshot) -> DataFrame:
    """If the last run's own row was lost, its removals were taken for a killed run's."""
    version = working.found_versions["removals"]
    if working.run.run == working.before.run.run + 1 or version is None:
        return now.table("removals")
    return working.store.frame("removals", version)


def _remember_undone(working: Transaction, now: Snapshot) -> None:
    """Whatever was taken in once and is not in the store now must not come back with the next reading of its file."""
    try:
        with working.store.naming_unreadable_files():
            taken = now.table("revisions").select(RECORD).union(now.table("undone"))
            undone = taken.join(working.table("revisions"), RECORD, "left_anti").distinct()
            working.overwrite("undone", undone)
    except DamageError as damage:
        working.overwrite("undone", working.frame_of("undone", []))
        working.warn(f"The next run will take in any undone record that it is sent, since {damage.cause}.")
