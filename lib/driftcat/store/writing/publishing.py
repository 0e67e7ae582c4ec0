"""A run from start to end: take the lock, undo what a killed run left, work, and publish."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from driftcat.errors import DriftcatError, StoreError
from driftcat.migrations import FORMAT
from driftcat.runtime.threads import side_by_side
from driftcat.store.damage import DamageError
from driftcat.store.history import readable_runs
from driftcat.store.runs import Run
from driftcat.store.schemas import SCHEMAS
from driftcat.store.store import MARKER, Store
from driftcat.store.writing.lock import writer_lock
from driftcat.store.writing.transaction import PROGRESS, STAGING, Transaction
from driftcat.store.writing.upgrade import upgrade

log = logging.getLogger(__name__)


@contextmanager
def transaction(
    store: Store,
    command: str,
    check: Callable[[Run], object] = lambda _: None,
    prepare: Callable[[Transaction], None] | None = None,
    is_rollback: bool = False,
) -> Iterator[Transaction]:
    """Lock the store, and publish the run if the block ends well.

    `check` may refuse before any work is done, and `prepare` comes before any table is touched. A rollback goes on
    past damage to the state that it leaves, and writes a damaged `runs` table anew from what can be read of it.
    """
    _check_folder(store)
    with writer_lock(store) as check_lock:
        runs, damage = readable_runs(store) if is_rollback else (store.runs(newest=1), None)
        previous = runs[-1] if runs else Run(0, "")
        check(previous)
        check_lock()
        if not previous.run:
            store.files.write(store.path(MARKER), b"")
        working = Transaction(store, previous, command, check_lock)
        if damage:
            # The lost runs' numbers may be in use as cursors. Each run made at least one commit.
            working.run.run = max(previous.run, store.newest_version("runs") or 0) + 2
            working.warn(f"Wrote `runs` anew from what could be read of it: {damage.cause}.")
        try:
            with store.explaining_damage():
                if prepare:
                    prepare(working)
                _recover(working, is_rollback, skip="runs" if damage else None)
                yield working
                working.compact_if_due()
        except Exception as error:
            # The failure may be the disk itself, and it is the first error that the user must see.
            with suppress(Exception):
                check_lock()
                # A store of an earlier format gets no such row, and so stays readable by its own release.
                if previous.format == FORMAT and previous.run and store.last_run().run == previous.run:
                    _record_failure(Transaction(store, previous, command, check_lock), working.run.started, error)
            raise
        else:
            if damage:
                working.discard_log("runs")
            _publish(working, runs if damage else None)
            with suppress(Exception):
                store.files.delete(store.path(PROGRESS))
            for work in working.afterwards:
                work()
        finally:
            with suppress(Exception):
                check_lock()
                store.files.delete(store.path(STAGING))


def _check_folder(store: Store) -> None:
    if "`" in store.root:
        raise StoreError(f"Delta puts paths into SQL unescaped, so {store.root} may not hold a backtick. Rename it.")
    names = store.names()
    if MARKER not in names and "runs" not in names and (taken := sorted(SCHEMAS.keys() & names)):
        raise StoreError(
            f"{store.location} already holds `{taken[0]}`, which driftcat did not write and would overwrite. "
            "Give --store a folder of its own."
        )


def _recover(working: Transaction, is_rollback: bool, skip: str | None) -> None:
    before, unpublished = working.before, working.unpublished()
    if before.run.format < FORMAT or not before.run.run:
        # First of all, since any other commit could have Delta clean the log by the old properties.
        side_by_side(working.spark, working.set_properties, [name for name in SCHEMAS if name != skip])
    if not before.run.run:
        # There is nothing to go back to, and each first write overwrites.
        working.run.tables.clear()
        return
    with suppress(*[DamageError] * is_rollback), working.store.naming_unreadable_files():
        if unpublished:
            log.info("Restoring %s after an unfinished run", ", ".join(unpublished))
            working.restore(unpublished, before)
        upgrade(working, before.run)


def _publish(working: Transaction, salvaged: list[Run] | None) -> None:
    store, previous = working.store, working.before.run
    # Rows of one shape, so that an earlier release reads far enough to say that the format is too new for it.
    working.publish(working.rewritten_runs or salvaged or (store.runs() if previous.format < FORMAT else []))
    if previous.format < FORMAT or not previous.run:
        store.files.write(store.path(MARKER), b"Runs have been published here.\n")


def _record_failure(failed: Transaction, started: str, error: Exception) -> None:
    """Leave a row for monitoring, which publishes the same versions as the run before."""
    failed.run.outcome, failed.run.started = "failed", started
    # A foreign error's text may quote a URL with credentials in it.
    failed.warn(str(error) if isinstance(error, DriftcatError) else f"Stopped by {type(error).__name__}.")
    failed.publish()
