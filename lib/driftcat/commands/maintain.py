"""Compacting the tables, and deleting the files that no run within retention needs."""

from collections.abc import Sequence

from driftcat.runtime.threads import side_by_side
from driftcat.settings.loading import Override, resolve, to_remember
from driftcat.store.history import horizon, retained
from driftcat.store.runs import Run
from driftcat.store.store import Store
from driftcat.store.writing.publishing import transaction
from driftcat.store.writing.vacuum import vacuum
from driftcat.training.term_counts import summed


def maintain(store: Store, overrides: Sequence[Override] = ()) -> Run:
    store.last_run()
    with transaction(store, "maintain") as working:
        retention = to_remember(resolve(overrides, working.run.settings))["store"]
        working.run.settings = working.run.settings | {"store": retention}
        with working.step("compacting"):
            working.overwrite("counts", summed(working.table("counts")))
            working.compact(*working.run.tables)
        working.run.vacuumed_until = horizon(working.run)
        # Once the run is published, nothing leads to these files any more, so a kill on the way does no harm.
        working.afterwards += [lambda: working.compact("runs"), lambda: _vacuum_tables(store)]
    return working.run


def _vacuum_tables(store: Store) -> None:
    runs = store.runs()
    kept = retained(runs, runs[-1].vacuumed_until)
    versions = {name: [run.tables[name] for run in kept if name in run.tables] for name in runs[-1].tables}
    # `runs` is only ever read at its newest version. The margin is for a reader that is under way.
    versions["runs"] = [max(0, (store.newest_version("runs") or 0) - len(kept))]
    side_by_side(store.spark, lambda name: vacuum(store, name, versions[name]), list(versions))
