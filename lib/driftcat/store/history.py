"""Which of a store's runs can still be gone back to."""

import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq

from driftcat.errors import StoreError
from driftcat.store.damage import DamageError
from driftcat.store.runs import Run, runs_of, timestamp
from driftcat.store.store import Store


def readable_runs(store: Store, newest: int | None = None) -> tuple[list[Run], DamageError | None]:
    """The store's runs, oldest first. If `runs` is damaged, those in its files that are whole, and the damage."""
    try:
        return store.runs(newest) or [store.last_run()], None
    except DamageError as damage:
        found: list[Run] = []
        for name in store.names("runs"):
            with suppress(pa.ArrowException, OSError):
                if name.endswith(".parquet"):
                    found += runs_of(pq.ParquetFile(io.BytesIO(store.read(f"runs/{name}"))).read(), store.location)
        if not found:
            advice = "No run is left to go on from. Put it back from a backup, or build a new store."
            raise StoreError(f"The store is damaged: {damage.cause}. {advice}") from None
        # A run that was killed as it published may have left a row under the number that the next one took.
        by_number = {run.run: run for run in sorted(found, key=lambda run: (run.run, run.finished))}
        return list(by_number.values())[-(newest or 0) :], damage


def horizon(run: Run) -> str:
    """Runs that were replaced before this time are past retention."""
    return max(timestamp(run.settings["store"]["retention_days"]), run.vacuumed_until)


def retained(runs: Sequence[Run], since: str) -> list[Run]:
    """A run's files are in use until the next run replaces them, however old they are."""
    return [run for run, successor in pairwise(runs) if successor.started >= since] + [runs[-1]]


def retained_run(runs: Sequence[Run], number: int) -> Run:
    if number not in {run.run for run in runs}:
        raise StoreError(f"There is no run {number}. This store's runs are {runs[0].run} to {runs[-1].run}.")
    kept = {run.run: run for run in retained(runs, horizon(runs[-1]))}
    if number not in kept:
        raise StoreError(f"Run {number} is past this store's retention. The oldest run kept is {min(kept)}.")
    return kept[number]


def check_whole(store: Store, run: Run, tables: Iterable[str], advice: str) -> None:
    try:
        for table in tables:
            if table in run.tables:
                store.data_files(table, run.tables[table])
    except DamageError as damage:
        raise StoreError(f"Run {run.run} cannot be read: {damage.cause}. {advice}") from None
