"""Writing a DataFrame to any file system that Hadoop reaches."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from driftcat.errors import InputError
from driftcat.runtime.files import Files
from driftcat.runtime.job_settings import PLAIN_PARQUET
from driftcat.writers.formats import WRITERS
from driftcat.writers.local import replacing, unfinished_name
from driftcat.writers.output import check_output

# Left in a table's folder, so that only driftcat's own output is ever replaced.
MARK = "_driftcat_output"


def write_frame(frame: DataFrame, output: str) -> None:
    """The suffix picks the format. A plain file keeps the frame's order; Parquet and Delta are folders."""
    suffix = check_output(output)
    files = Files(frame.sparkSession)
    path = files.qualify(output)
    if suffix == ".delta":
        _write_delta(frame, files, path)
    elif suffix == ".parquet":
        _write_parquet(frame, files, path)
    else:
        with uploaded(files, path) as local:
            WRITERS[suffix](to_arrow_schema(frame.schema), _batches(frame), local)


@contextmanager
def uploaded(files: Files, output: str) -> Iterator[Path]:
    """A local file to write to, which then replaces `output` on whatever file system that is."""
    path = files.qualify(output)
    if path.startswith("file:"):
        with replacing(path.removeprefix("file:")) as local:
            yield local
        return
    if _is_folder(files, path):
        raise InputError(f"{path} is a folder. Name a file to write.")
    with tempfile.TemporaryDirectory() as scratch, _replacing(files, path) as unfinished:
        local = Path(scratch, "output")
        yield local
        files.upload(local, unfinished)


def _batches(frame: DataFrame) -> Iterator[pa.RecordBatch]:
    """The driver holds a partition or two at a time, packed and compressed by the executors."""
    for row in frame.mapInArrow(_packed, "batch binary").toLocalIterator(prefetchPartitions=True):
        yield from pa.ipc.open_stream(row.batch)


def _packed(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    for batch in batches:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema, options=options) as writer:
            writer.write_batch(batch)
        yield pa.record_batch({"batch": [sink.getvalue().to_pybytes()]})


def _write_parquet(frame: DataFrame, files: Files, path: str) -> None:
    if _is_folder(files, path):
        names = files.names(path)
        is_ours = MARK in names and all(name.startswith((".", "_", "part-")) for name in names)
        if names and (not is_ours or "_delta_log" in names):
            raise _not_ours(path)
    with _replacing(files, path) as unfinished:
        frame.write.options(**PLAIN_PARQUET).parquet(unfinished)
        files.write(f"{unfinished}/{MARK}", b"")


def _write_delta(frame: DataFrame, files: Files, path: str) -> None:
    if (names := files.names(path)) and MARK not in names:
        raise _not_ours(path)
    files.write(f"{path}/{MARK}", b"")
    frame.write.format("delta").mode("overwrite").option("overwriteSchema", "true").save(path)


@contextmanager
def _replacing(files: Files, path: str) -> Iterator[str]:
    """A hidden place beside `path` to write to, which takes its name once that has succeeded."""
    unfinished = f"{path.rpartition('/')[0]}/{unfinished_name()}"
    try:
        yield unfinished
        files.delete(path)
        files.rename(unfinished, path)
    finally:
        files.delete(unfinished)


def _is_folder(files: Files, path: str) -> bool:
    system, located = files.locate(path)
    return system.isDirectory(located)


def _not_ours(path: str) -> InputError:
    return InputError(f"{path} exists and is not an earlier output of driftcat. Move it, or choose another name.")
