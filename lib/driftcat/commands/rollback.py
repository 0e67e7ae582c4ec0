"""Undoing runs. The undoing is itself a run, so it can be undone in turn."""

from driftcat.commands.remove import take_out
from driftcat.ingest.file_history import files_after_rollback
from driftcat.runtime.threads import side_by_side
from driftcat.scoring.changes import count_changed
from driftcat.store.runs import Run
from driftcat.store.schemas import VERSIONED
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store
from driftcat.store.transaction import transaction


def rollback(store: Store, to: int, restore_removed: bool = False) -> Run:
    store.last_run()
    with transaction(store, f"rollback --to {to}", check=lambda _: store.retained_run(to)) as working:
        now, target = working.before, Snapshot(store, store.retained_run(to))
        for name in ("versions", "settings", "models", "archive"):
            setattr(working.run, name, getattr(target.run, name))
        changed = [name for name in VERSIONED if now.run.tables.get(name) != target.run.tables.get(name)]
        with working.step("restoring"):
            if "files" in changed:
                working.overwrite("files", working.frame_of("files", files_after_rollback(now, target)))
            restored = [name for name in changed if name != "files"]
            side_by_side(store.spark, lambda name: working.restore(name, target.run.tables.get(name)), restored)
        removed_since = now.table("removals").join(target.table("removals"), "id", "left_anti")
        if "removals" in changed and not restore_removed and not removed_since.isEmpty():
            take_out(working, removed_since)
            working.warn("Articles that were removed since stay out. --restore-removed brings them back.")
        working.run.counts["changed_categories"] = count_changed(now, working)
    return working.run
