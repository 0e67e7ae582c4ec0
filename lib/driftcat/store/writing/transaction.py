"""Changing several Delta tables as one.

Delta has no transaction across tables. So a run's last act is to record each table's version in `runs`,
driftcat reads at those versions, and the next run first restores any table that is ahead of them.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from itertools import groupby
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.errors import StoreError
from driftcat.migrations import FORMAT
from driftcat.runtime.delta import DeltaTable, compact_into, delta_log, files_of_at_most
from driftcat.runtime.job_settings import PLAIN_PARQUET
from driftcat.runtime.releases import from_arrow
from driftcat.runtime.threads import side_by_side
from driftcat.store.damage import LOG
from driftcat.store.runs import Run, timestamp
from driftcat.store.schemas import FILTERED_COLUMNS, SCHEMAS, VERSIONED, columns
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store
from driftcat.store.stored_ids import StoredIds

log = logging.getLogger(__name__)

STAGING = "_staging"
# Work that is too costly to repeat. It outlives a run that fails, until one is published.
PROGRESS = "_progress"
COMPACT_EVERY = 32
# Each correction rewrites a file of predictions. These are about the same size.
PREDICTIONS_PER_FILE, PREDICTION_FILE_BYTES = 15_000, 512 << 10
# Row groups are the unit of parallel reading, and one gzipped input stages as one file.
STAGED_ROW_GROUP_BYTES = 16 << 20

TABLE_PROPERTIES = {
    # Only `maintain` deletes anything; vacuum.py says why.
    "delta.enableExpiredLogCleanup": "false",
    "delta.logRetentionDuration": "interval 36500 days",
    "delta.deletedFileRetentionDuration": "interval 36500 days",
    # Either would keep a removed article's text in a file.
    "delta.enableDeletionVectors": "false",
    "delta.enableChangeDataFeed": "false",
}


class Transaction(Snapshot):
    """A run under way. It reads its own writes; `before` is what was published when it began."""

    def __init__(self, store: Store, previous: Run, command: str, check_lock: Callable[[], None]) -> None:
        super().__init__(store, previous.successor(command))
        self.before = Snapshot(store, deepcopy(previous))
        # Work that must wait until the run is published. The lock is still held then.
        self.afterwards: list[Callable[[], object]] = []
        # If set, these take the place of all earlier runs' rows when this one is published.
        self.rewritten_runs: list[Run] | None = None
        self._frames = self.before._frames
        self._check_lock = check_lock
        # Each table's last commit when the run began, published or not.
        self.found_versions = {name: store.newest_version(name) for name in SCHEMAS}
        self._newest = dict(self.found_versions)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        log.info("%s", name.capitalize())
        start = time.perf_counter()
        yield
        self.run.seconds[name] = round(self.run.seconds.get(name, 0) + time.perf_counter() - start, 2)

    @contextmanager
    def starting_from(self, restored: Snapshot) -> Iterator[None]:
        """For work that follows a rollback, and must compare with the run that was gone back to."""
        published, self.before = self.before, restored
        try:
            yield
        finally:
            self.before = published

    def warn(self, message: str) -> None:
        self.run.warnings.append(message)

    def open_logs(self, *names: str) -> None:
        """Ahead of the writes, since Delta takes seconds to open its first. The writes report any damage."""
        for name in filter(self.has, names):
            with suppress(Exception):
                delta_log(self.spark, self.store.path(name))

    def own_rows(self, name: str) -> DataFrame:
        """Those that this run wrote, without opening the table's other files."""
        earlier = self.before.run.tables.get(name)
        if self.run.tables.get(name) == earlier:
            return self.store.empty(name)
        return self.store.frame(name, self.run.tables[name], since=earlier).where(F.col("run") == self.run.run)

    def stage(self, name: str, frame: DataFrame) -> DataFrame:
        """Compute a frame once. Unlike a cache, the result outlives an executor and a change to the input."""
        path = self.store.path(f"{STAGING}/{name}")
        options = PLAIN_PARQUET | {"parquet.block.size": str(STAGED_ROW_GROUP_BYTES)}
        frame.write.options(**options).parquet(path, mode="overwrite")
        return self.store.parquet(frame.schema, path)

    def frame_of(self, name: str, rows: list[dict[str, Any]] | pa.Table) -> DataFrame:
        """Rows from the driver, in a table's shape."""
        if isinstance(rows, list):
            rows = pa.table({column: [row[column] for row in rows] for column in columns(name)})
        return from_arrow(self.spark, rows.select(columns(name)), SCHEMAS[name]).coalesce(1)

    def append(self, name: str, rows: DataFrame) -> None:
        self._write(name, rows, "append" if self.has(name) else "overwrite")

    def overwrite(self, name: str, rows: DataFrame) -> None:
        self._write(name, rows, "overwrite")

    def delete(self, name: str, keys: DataFrame) -> None:
        """Delete the rows that match one of `keys` in every column of it."""
        if self.has(name):
            with self._commit(name):
                self._delta(name).delete(keys)

    def replace(self, name: str, ids: DataFrame, rows: DataFrame) -> None:
        """In one commit, give each of the ids its new row, or no row if it has none."""
        source = ids.join(rows.withColumn("present", F.lit(True)), "id", "left")
        with self._commit(name):
            self._delta(name).replace(source, ["id"], columns(name), "present")

    def supersede(self, name: str, old: StoredIds, rows: DataFrame) -> None:
        """Append the rows, and delete those that the table has for `old`: in one commit, if its ids are listed."""
        if old.listed is None:
            self.delete(name, old.sent)
        if not (old.listed and self.has(name)):
            self.append(name, rows)
            return
        # Unlike a MERGE, this reads only the row groups that may hold the ids. In hex, no id can be taken for SQL.
        ids = ", ".join(f"CAST(X'{each.encode().hex()}' AS STRING)" for each in sorted(old.listed))
        self._write(name, rows, "overwrite", replaceWhere=f"id IN ({ids})")

    def restore(self, names: Sequence[str], target: Snapshot) -> None:
        """Give these tables the rows that an earlier run left in them."""

        def restore_one(name: str) -> None:
            # RESTORE would also bring back an earlier format's table properties, and clean the log by them at once.
            if not target.has(name) or target.run.format < FORMAT:
                self.overwrite(name, target.table(name))
                return
            with self._commit(name):
                self._delta(name).restore(target.run.tables[name])

        self.for_each_table(restore_one, names)

    def for_each_table(self, write: Callable[[str], None], names: Sequence[str]) -> None:
        """Side by side, but for `predictions`: the limit on its files' rows holds for the whole session meanwhile."""
        side_by_side(self.spark, write, [name for name in names if name != "predictions"])
        if "predictions" in names:
            write("predictions")

    def unpublished(self) -> list[str]:
        """The tables that a run which never finished had committed to."""
        published = self.before.run.tables
        for name, version in published.items():
            if (newest := self._newest[name]) is None or newest < version:
                raise self.store.broken_log(name, version)
        return [name for name in VERSIONED if self._newest[name] != published.get(name)]

    def set_properties(self, name: str) -> None:
        """For a table that an earlier format made."""
        if self._newest[name] is not None:
            assignments = ", ".join(f"'{key}' = '{value}'" for key, value in TABLE_PROPERTIES.items())
            with self._commit(name):
                self.spark.sql(f"ALTER TABLE delta.`{self.store.path(name)}` SET TBLPROPERTIES ({assignments})")

    def discard_log(self, name: str) -> None:
        """Let the next write start the table anew. Its data files stay until they are vacuumed."""
        self._check_lock()
        self.store.files.delete(self.store.path(f"{name}/{LOG}"))
        logs = getattr(self.store.files.jvm, "org.apache.spark.sql.delta.DeltaLog")
        logs.invalidateCache(self.spark._jsparkSession, self.store.files.locate(self.store.path(name))[1])
        self._newest[name] = None
        self._frames.clear()

    def compact(self, *names: str) -> None:
        def compact_one(name: str) -> None:
            self._check_lock()
            if self._delta(name).compact():
                self._count_commit(name)

        # The size is a setting of the session, so only tables of one size can go side by side.
        for size, alike in groupby(sorted(names, key=_file_bytes), _file_bytes):
            compact_into(self.spark, size)
            side_by_side(self.spark, compact_one, list(alike))

    def compact_if_due(self) -> None:
        """Keeps small files few. Delta's own auto-compaction would read the whole log after every commit."""
        then = self.before.run.tables
        due = [
            name for name, now in self.run.tables.items() if now // COMPACT_EVERY > then.get(name, 0) // COMPACT_EVERY
        ]
        if due:
            with self.step("compacting"):
                self.compact(*due)
        if self.run.run % COMPACT_EVERY == 0:
            self.afterwards.append(lambda: self.compact("runs"))

    def publish(self, earlier: Sequence[Run] = ()) -> None:
        """With `earlier`, the table is written anew from those runs and this one."""
        self.run.finished = timestamp()
        rows = self.frame_of("runs", [run.to_row() for run in (*earlier, self.run)])
        self._write("runs", rows, "overwrite" if earlier else "append")

    def _write(self, name: str, rows: DataFrame, mode: str, **options: str) -> None:
        writer = rows.select(columns(name)).write.format("delta").mode(mode).options(mergeSchema="true", **options)
        if self._newest[name] is None:
            statistics = ",".join(column for column in columns(name) if column in FILTERED_COLUMNS)
            writer = writer.options(**TABLE_PROPERTIES, **{"delta.dataSkippingStatsColumns": statistics})
        with self._commit(name):
            writer.save(self.store.path(name))

    @contextmanager
    def _commit(self, name: str) -> Iterator[None]:
        """The block makes exactly one commit, even an empty one, so that its version is known without asking."""
        self._check_lock()
        self._check_version(name)
        with files_of_at_most(self.spark, PREDICTIONS_PER_FILE) if name == "predictions" else nullcontext():
            yield
        self._count_commit(name)

    def _count_commit(self, name: str) -> None:
        last = self._newest[name]
        self._newest[name] = version = 0 if last is None else last + 1
        self._check_version(name)
        if name in VERSIONED:
            self.run.tables[name] = version

    def _check_version(self, name: str) -> None:
        if self.store.newest_version(name) != self._newest[name]:
            raise StoreError(
                f"Something else wrote to {self.store.location}/{name} during this run. "
                "Let only one driftcat run write to a store, and run the command again."
            )

    def _delta(self, name: str) -> DeltaTable:
        return DeltaTable(self.spark, self.store.path(name))


def _file_bytes(table: str) -> int:
    """The most that compaction puts in a file."""
    return PREDICTION_FILE_BYTES if table == "predictions" else 64 << 20
