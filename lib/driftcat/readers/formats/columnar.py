"""Parquet files, and the Arrow batches of a DataFrame."""

from collections.abc import Iterator
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq

from driftcat.readers.formats.header import check_unique
from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.rows import Row

BATCH_ROWS = 256


def rows(file: RawFile, start: int = 0, end: int | None = None) -> Iterator[Row]:
    """The row groups whose share of the file begins at a byte from `start` up to `end`."""
    with file.binary() as stream:
        parquet = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us", pre_buffer=False, buffer_size=1 << 20)
        check_unique(tuple(parquet.schema_arrow.names), file.settings.columns)
        groups = [parquet.metadata.row_group(number) for number in range(parquet.num_row_groups)]
        sizes = [sum(group.column(n).total_compressed_size for n in range(group.num_columns)) for group in groups]
        offsets = list(accumulate(sizes, initial=0))
        first_rows = list(accumulate((group.num_rows for group in groups), initial=0))
        schema = arrow_schema(parquet)
        for number in range(len(groups)):
            if offsets[number] >= start and (end is None or offsets[number] < end):
                position = first_rows[number]
                for batch in parquet.iter_batches(BATCH_ROWS, [number], use_threads=False):
                    yield from batch_rows(batch if batch.schema == schema else batch.cast(schema), position)
                    position += batch.num_rows


def arrow_schema(parquet: pq.ParquetFile) -> pa.Schema:
    """Spark's default timestamps are instants in UTC, though Arrow reads them with no zone."""
    instants = int96_columns(parquet)
    return pa.schema(
        field.with_type(pa.timestamp("us", "UTC")) if field.name in instants else field
        for field in parquet.schema_arrow
    )


def int96_columns(parquet: pq.ParquetFile) -> set[str]:
    return {column.path for column in parquet.schema if column.physical_type == "INT96"}


def batch_rows(batch: pa.RecordBatch, first_position: int, zone: str | None = None) -> Iterator[Row]:
    names = batch.schema.names
    columns = [_cells(column, zone) for column in batch.columns]
    for position, cells in enumerate(zip(*columns, strict=True), first_position):
        yield position, dict(zip(names, cells, strict=True)), None


def _cells(column: pa.Array, zone: str | None) -> list[object]:
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz and (zone or column.type.tz)), safe=False)
    try:
        return column.to_pylist(maps_as_pydicts="lossy" if pa.types.is_map(column.type) else None)
    except (OverflowError, ValueError):
        return [_cell(scalar) for scalar in column]


def _cell(scalar: pa.Scalar) -> object:
    """A year that Python cannot hold, or bytes that are not text, must cost one record only."""
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        return scalar.as_buffer().to_pybytes()
    except (OverflowError, ValueError):
        return "out of range"
