"""Taking articles out of the store, and keeping them out."""

from collections.abc import Iterable

from driftcat.ingest.removal import take_out
from driftcat.monitoring.update import forget_removed
from driftcat.readers.ids import read_ids
from driftcat.store.runs import Run
from driftcat.store.store import Store
from driftcat.store.writing.publishing import transaction


def remove(store: Store, ids: str | Iterable[str]) -> Run:
    """`ids` is the path of a file that lists them, or the ids themselves."""
    store.last_run()
    with transaction(store, "remove") as working:
        listed = sorted(set(read_ids(store.spark, ids, working.settings.read) if isinstance(ids, str) else ids))
        take_out(working, working.frame_of("removals", [{"id": article, "run": working.run.run} for article in listed]))
        forget_removed(working)
        if unknown := len(listed) - working.run.counts["removed"]:
            working.warn(f"{unknown:,} of the ids are not in the store. They will be kept out if they arrive.")
    return working.run
