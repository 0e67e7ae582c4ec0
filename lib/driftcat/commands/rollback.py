"""Undoing runs. The undoing is itself a run, so it can be undone in turn."""

from contextlib import suppress
from copy import deepcopy
from functools import reduce
from itertools import pairwise, product

from pyspark.sql import DataFrame

from driftcat.ingest.removal import take_out
from driftcat.monitoring.update import forget_removed
from driftcat.scoring.changes import count_changed
from driftcat.store.damage import DamageError
from driftcat.store.history import check_whole, readable_runs, retained_run
from driftcat.store.runs import Run
from driftcat.store.schemas import VERSIONED
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store
from driftcat.store.writing.publishing import transaction
from driftcat.store.writing.repair import damage_in
from driftcat.store.writing.transaction import Transaction
from driftcat.store.writing.upgrade import upgrade

RECORD = ["id", "revision"]


def rollback(store: Store, to: int, restore_removed: bool = False) -> Run:
    check_whole(store, retained_run(readable_runs(store)[0], to), VERSIONED, "Choose another run.")
    with transaction(store, f"rollback --to {to}", is_rollback=True) as working:
        runs, lost_runs = readable_runs(store)
        now, target = Snapshot(store, deepcopy(working.run)), Snapshot(store, retained_run(runs, to))
        removals = (target if restore_removed else now).table("removals")
        if lost_runs and not restore_removed and (version := working.found_versions["removals"]) is not None:
            # What a lost run removed has been taken for a killed run's work, and undone.
            removals = store.frame("removals", version)

        _restore(working, now, target)
        # `remove` erased its articles' records, so they are looked up in the run before it.
        erased = [run for run, later in pairwise(runs) if later.run > to and "removed" in later.counts]
        _remember_undone(working, [now, *(Snapshot(store, run) for run in erased if restore_removed)])
        removed_since = removals.join(target.table("removals"), "id", "left_anti")
        if not removed_since.isEmpty():
            with working.starting_from(target):
                take_out(working, removed_since)
                forget_removed(working)
            working.warn("Articles that were removed since stay out. --restore-removed brings them back.")
        # Damage to the runs being undone may be the very reason for the rollback.
        working.run.counts.pop("changed_categories", None)
        with suppress(DamageError), store.naming_unreadable_files():
            working.run.counts["changed_categories"] = count_changed(now, working)
    return working.run


def _restore(working: Transaction, now: Snapshot, target: Snapshot) -> None:
    for name in ("versions", "models", "archive", "held_back", "monitoring"):
        setattr(working.run, name, deepcopy(getattr(target.run, name)))
    # An older, shorter retention would let the next `maintain` delete what its user meant to keep.
    working.run.settings = target.run.settings | {"store": now.run.settings["store"]}
    changed = [name for name in VERSIONED if now.run.tables.get(name) != target.run.tables.get(name)]
    with working.step("restoring"):
        working.restore([name for name in changed if name != "undone"], target)
    upgrade(working, target.run)


def _remember_undone(working: Transaction, left: list[Snapshot]) -> None:
    """Whatever was taken in once and is not in the store now must not come back with the next reading of its file."""
    taken = [working.frame_of("undone", [])]
    for snapshot, name in product(left, ("revisions", "undone")):
        if damage := damage_in(snapshot, name):
            working.warn(f"Some undone records will be taken in if they are sent again, since {damage.cause}.")
        else:
            taken.append(snapshot.table(name).select(RECORD))
    undone = reduce(DataFrame.union, taken).join(working.table("revisions"), RECORD, "left_anti")
    working.overwrite("undone", undone.distinct())
