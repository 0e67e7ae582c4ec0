"""Where a store is, and reading its tables. A local store is read with no JVM."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from driftcat.errors import StoreError
from driftcat.migrations import current_frame, current_rows
from driftcat.runtime.locations import literal, local_path
from driftcat.runtime.releases import READ_FAILURE, to_arrow
from driftcat.store.damage import LOG, DamageError
from driftcat.store.runs import Run, runs_of
from driftcat.store.schemas import SCHEMAS, arrow_schema, column_types

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.types import StructType

    from driftcat.runtime.files import Files

# A file that marks the folder as driftcat's. It is empty until a run has been published.
MARKER = "_driftcat_store"
# A frame is read after the call that made it, when the caller's own settings hold again.
STRICT_READING = {"ignoreMissingFiles": "false", "ignoreCorruptFiles": "false"}
# How Delta reports a log that is incomplete, unlike a file system that cannot be reached.
BROKEN_LOG = re.compile(r"\[DELTA_|\[PATH_NOT_FOUND|VersionNotFound|Cannot time travel|Json\w+Exception|Checksum error")
UNREADABLE_FILE = re.compile(rf"\A(?=.*?(?:{READ_FAILURE})).*?/(\w+)/(part-[\w.-]+\.parquet)", re.DOTALL)


class Store:
    def __init__(self, location: str, connect: Callable[[], "SparkSession"]) -> None:
        """`connect` is called only once Spark is needed."""
        self.location = location
        self._connect = connect

    @cached_property
    def spark(self) -> "SparkSession":
        return self._connect()

    @cached_property
    def files(self) -> "Files":
        from driftcat.runtime.files import Files

        return Files(self.spark)

    @cached_property
    def root(self) -> str:
        folder = local_path(self.location)
        return f"file:{folder}" if folder else self.files.qualify(self.location)

    @cached_property
    def folder(self) -> Path | None:
        return local_path(self.root)

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def names(self, subfolder: str = "") -> list[str]:
        if self.folder is None:
            return self.files.names(self.path(subfolder))
        return [path.name for path in (self.folder / subfolder).glob("*")]

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes() if self.folder else self.files.read(self.path(name), 2**31 - 1)

    def newest_version(self, table: str) -> int | None:
        """The table's last commit, published or not."""
        commits = (name.removesuffix(".json") for name in self.names(f"{table}/{LOG}"))
        return max((int(commit) for commit in commits if commit.isdigit()), default=None)

    def frame(self, table: str, version: int, since: int | None = None) -> "DataFrame":
        """With `since`, a local store leaves out that version's files. Elsewhere Delta's statistics can skip them."""
        # Through Delta, every scan would first run Spark jobs over the log: half of a night's CPU.
        if paths := self._plain_files(table, version):
            earlier = set() if since is None else set(self._plain_files(table, since) or ())
            later = [f"file:{path}" for path in paths if path not in earlier]
            return current_frame(table, self.parquet(SCHEMAS[table], *later)) if later else self.empty(table)
        frame = self._through_delta(table, version)
        present = set(frame.columns)
        frame = frame.selectExpr(
            *(name if name in present else f"CAST(NULL AS {kind}) {name}" for name, kind in column_types(table).items())
        )
        return current_frame(table, frame)

    def empty(self, table: str) -> "DataFrame":
        # The limit lets the optimiser drop every join to it.
        return self.spark.createDataFrame([], SCHEMAS[table]).limit(0)

    def parquet(self, schema: "str | StructType", *paths: str) -> "DataFrame":
        return self.spark.read.options(**STRICT_READING).schema(schema).parquet(*map(literal, paths))

    def arrow(self, table: str, version: int, column: str | None = None, among: Sequence[Any] = ()) -> pa.Table:
        """A small table, or its rows whose `column` is among the given values, on the driver."""
        if (paths := self._plain_files(table, version)) is None:
            frame = self.frame(table, version)
            return to_arrow(frame.where(frame[column].isin(list(among))) if column else frame)
        return current_rows(table, self._read_files(table, paths, filters=[(column, "in", among)] if column else None))

    def head(self, table: str, version: int, rows: int) -> pa.Table:
        """Any few rows of a table, however large it is."""
        if (paths := self._plain_files(table, version)) is None:
            return to_arrow(self.frame(table, version).limit(rows))
        batches = (batch for path in paths for batch in pq.ParquetFile(path).iter_batches(rows))
        return pa.table(next(batches, {}))

    def data_files(self, table: str, version: int) -> set[str]:
        """The names of a version's files. Raises DamageError for a broken log, or a local file that is not whole."""
        paths = self._plain_files(table, version)
        found = self._through_delta(table, version).inputFiles() if paths is None else paths
        return {Path(path).name for path in found}

    def runs(self, newest: int | None = None) -> list[Run]:
        """Every run, or only the newest few, oldest first."""
        if (version := self.newest_version("runs")) is None:
            if MARKER in self.names() and self.read(MARKER):
                raise DamageError(self.location, "runs", LOG, "is missing")
            return []
        with self.naming_unreadable_files():
            rows = self._newest_runs(version, newest) if newest else self.arrow("runs", version)
            return runs_of(rows, self.location)

    def last_run(self) -> Run:
        if runs := self.runs(newest=1):
            return runs[0]
        raise self.no_run()

    def no_run(self) -> StoreError:
        return StoreError(
            f"{self.location} holds no finished run. Check --store, or build it with `driftcat reindex INPUT`."
        )

    @contextmanager
    def explaining_damage(self) -> Iterator[None]:
        """Turn a failure of Spark's into a DamageError, if a file of this store is the cause."""
        try:
            with self.naming_unreadable_files():
                yield
        except Exception as error:
            if not isinstance(error, StoreError) and BROKEN_LOG.search(str(error)):
                for run in self.runs(newest=1):
                    for table, version in run.tables.items():
                        self.data_files(table, version)
                        self.data_files(table, self.newest_version(table) or version)
            raise

    @contextmanager
    def naming_unreadable_files(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (named := UNREADABLE_FILE.search(str(error))) and named[1] in SCHEMAS:
                version = self.newest_version(table := named[1])
                # An input may well have such a name too.
                if version is not None and named[2] in {*self.names(table), *self.data_files(table, version)}:
                    raise DamageError(self.location, table, named[2], "cannot be read") from error
            raise

    def _newest_runs(self, version: int, count: int) -> pa.Table:
        """A run's row grows with the taxonomy, and there is one for every night."""
        if (paths := self._plain_files("runs", version)) is None:
            return to_arrow(self.frame("runs", version).orderBy("run", ascending=False).limit(count))
        numbers = sorted(self._read_files("runs", paths, columns=["run"])["run"].drop_null().to_pylist())
        return self._read_files("runs", paths, filters=[("run", "in", numbers[-count:])] if numbers else None)

    def _read_files(self, table: str, paths: list[Path], **selection: Any) -> pa.Table:
        schema = arrow_schema(table)
        parts = [pa.Table.from_batches([], schema).select(selection.get("columns", schema.names))]
        for path in paths:
            try:
                parts.append(pq.read_table(path, schema=schema, partitioning=None, **selection))
            except (pa.ArrowException, OSError) as error:
                raise DamageError(self.location, table, path.name, "cannot be read") from error
        return pa.concat_tables(parts)

    def _through_delta(self, table: str, version: int) -> "DataFrame":
        reader = self.spark.read.format("delta").options(versionAsOf=version, **STRICT_READING)
        try:
            return reader.load(self.path(table))
        except Exception as error:
            if BROKEN_LOG.search(str(error)):
                raise self.broken_log(table, version) from error
            raise

    def _plain_files(self, table: str, version: int) -> list[Path] | None:
        """A version's Parquet files, or None if it takes Delta itself to read them."""
        if self.folder is None:
            return None
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError

        folder = self.folder / table
        try:
            opened = DeltaTable(folder.as_uri(), version=version)
            # Deletion vectors, for one, hide rows that are still in the files.
            if opened.protocol().min_reader_version > 1:
                return None
            added = opened.get_add_actions()
        except (DeltaError, FileNotFoundError) as error:
            raise self.broken_log(table, version) from error
        # A commit that is cut between two lines still parses, so its files are counted against Delta's checksum.
        with suppress(FileNotFoundError, ValueError):
            if json.loads(self.read(f"{table}/{LOG}/{version:020}.crc"))["numFiles"] != added.num_rows:
                raise self.broken_log(table, version)
        if not added.num_rows:
            return []
        sizes = dict(zip(added.column("path").to_pylist(), added.column("size_bytes").to_pylist(), strict=True))
        for name, size in sizes.items():
            if not (folder / name).exists():
                raise DamageError(self.location, table, name, "is missing")
            if (found := (folder / name).stat().st_size) != size:
                raise DamageError(self.location, table, name, f"has {found:,} bytes where {size:,} were written")
        return [folder / name for name in sizes]

    def broken_log(self, table: str, version: int) -> DamageError:
        problem = "or a file before it in that folder is missing or cut short"
        return DamageError(self.location, table, f"{LOG}/{version:020}.json", problem)
