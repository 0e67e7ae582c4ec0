"""Compacting the tables, and deleting the files that no run within retention needs."""

from collections.abc import Sequence

from driftcat.runtime.threads import side_by_side
from driftcat.settings.loading import Override, resolve, to_remember
from driftcat.store.runs import Run, timestamp
from driftcat.store.store import Store
from driftcat.store.transaction import transaction
from driftcat.training.term_counts import summed


def maintain(store: Store, overrides: Sequence[Override] = ()) -> Run:
    store.last_run()
    with transaction(store, "maintain") as working:
        retention = to_remember(resolve(overrides, working.run.settings))["store"]
        working.run.settings = working.run.settings | {"store": retention}
        with working.step("compacting"):
            working.overwrite("counts", summed(working.table("counts")))
            side_by_side(store.spark, working.compact_and_vacuum, [*working.run.tables, "runs"])
        working.run.vacuumed_until = max(working.run.vacuumed_until, timestamp(retention["retention_days"]))
    return working.run
