"""A Delta table as input: its newest version, and the rows that came after an earlier one."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from driftcat.errors import InputError
from driftcat.readers.listing import DELTA_LOG, InputFile
from driftcat.runtime.delta import delta_log
from driftcat.runtime.files import Files

Commit = list[Mapping[str, Any]]


def newest_version(spark: SparkSession, path: str) -> InputFile:
    snapshot = _call(delta_log(spark, path), "update")
    if (version := snapshot.version()) < 0:
        raise InputError(f"The Delta table {path} has no commit yet. Write it again, or leave it out.")
    return InputFile(path, snapshot.sizeInBytes(), f"{snapshot.metadata().id()}:{version}", version)


def read_delta(spark: SparkSession, table: InputFile) -> DataFrame:
    """The table at the version that was listed. With `read_up_to`, the files that hold no later row may be left out."""
    commits = _later_commits(Files(spark), table)
    if commits is None or (paths := files_with_new_rows(commits)) is None:
        return spark.read.format("delta").option("versionAsOf", table.delta_version).load(table.path)
    # Only Delta can apply deletion vectors and renamed columns, and its public reader cannot be told which files.
    log = delta_log(spark, table.path)
    snapshot = _call(log, "getSnapshotAt", table.delta_version)
    is_new: Any = F.col("path").isin(sorted(paths))
    files = Files(spark).jvm.PythonUtils.toSeq(snapshot.allFiles().where(is_new._jc).collectAsList())
    return DataFrame(_call(log, "createDataFrame", snapshot, files), spark)


def files_with_new_rows(commits: Iterable[Commit]) -> set[str] | None:
    """The files that hold what these commits wrote; or None if they changed the schema, and so every row."""
    paths: set[str] = set()
    for actions in commits:
        if any("metaData" in action for action in actions):
            return None
        removed = {action["remove"]["path"] for action in actions if "remove" in action}
        # Compaction adds no rows, but may move new ones in among old ones.
        moves_new_rows = bool(removed & paths)
        added = (action["add"] for action in actions if "add" in action)
        paths = paths - removed | {file["path"] for file in added if file["dataChange"] or moves_new_rows}
    return paths


def _later_commits(files: Files, table: InputFile) -> list[Commit] | None:
    """None if the table was not read before, or its log no longer reaches back to then."""
    if table.read_up_to is None or table.delta_version is None:
        return None
    versions = range(table.read_up_to + 1, table.delta_version + 1)
    paths = [f"{table.path}/{DELTA_LOG}/{version:020}.json" for version in versions]
    if not paths or not all(map(files.exists, paths)):
        return None
    return [[json.loads(line) for line in files.read(path, 2**31 - 1).splitlines() if line] for path in paths]


def _call(target: Any, method: str, *arguments: object) -> Any:
    """Call a Scala method with its default arguments, of which each release of Delta has a different number."""
    names = set(dir(target))
    while (default := f"{method}$default${len(arguments) + 1}") in names:
        arguments += (getattr(target, default)(),)
    return getattr(target, method)(*arguments)
