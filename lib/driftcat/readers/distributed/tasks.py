"""What the executors run: Arrow batches in, batches of records out."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pyspark import TaskContext

from driftcat.readers.builder import RecordBuilder
from driftcat.readers.columns import layout_of
from driftcat.readers.files import Span, file_records, records_of
from driftcat.readers.formats import json_text
from driftcat.readers.formats.header import check_unique
from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.nesting import folder_values
from driftcat.readers.records import Record, in_batches, refusal
from driftcat.readers.rows import Row
from driftcat.settings.reading import ReadSettings

Batches = Iterable[pa.RecordBatch]

ROWS_PER_PARTITION = 1 << 33


class Piece(NamedTuple):
    """A local file or a span of it; or, with no `local`, a file that was refused unread."""

    path: str
    size: int
    local: Path | None = None
    span: Span | None = None
    refusal: str = ""


def read_pieces(tasks: list[list[Piece]], settings: ReadSettings, numbers: Batches) -> Iterator[pa.RecordBatch]:
    def records(piece: Piece) -> Iterable[Record]:
        if piece.local is None:
            return [refusal(piece.path, piece.refusal)]
        return file_records(RawFile(piece.path, piece.local, settings), piece.span)

    pieces = (piece for (number,) in _tuples(numbers) for piece in tasks[number])
    return in_batches(chain.from_iterable(map(records, pieces)))


def read_contents(settings: ReadSettings, files: Batches) -> Iterator[pa.RecordBatch]:
    sources = (RawFile(path, content, settings) for path, content in _tuples(files))
    return in_batches(chain.from_iterable(map(file_records, sources)))


def read_lines(path: str, head: bytes, settings: ReadSettings, lines: Batches) -> Iterator[pa.RecordBatch]:
    """Lines with the offset of their split. Only the head can be read again to judge the whole file."""
    rows = chain.from_iterable(
        # A later split has the lines that begin after its first byte.
        json_text.line_rows(map(itemgetter(1), split), start + 1 if start else 0)
        for start, split in groupby(_tuples(lines), itemgetter(0))
    )
    return in_batches(records_of(RawFile(path, head, settings), rows))


class Frame(NamedTuple):
    """What an executor must know of a DataFrame besides its batches."""

    source: str
    names: list[str]
    # The zone to take timestamps in, if not their own.
    zone: str | None = None
    # Of a Parquet file: the types of the columns that Spark carries as integers, and the first rows.
    types: Mapping[str, pa.DataType] = {}
    opening: pa.Table | None = None

    def rows(self, batch: pa.RecordBatch, position: int) -> Iterator[Row]:
        from driftcat.readers.formats.columnar import batch_rows

        named = zip(self.names, batch.columns, strict=False)
        columns = [column.cast(self.types[name]) if name in self.types else column for name, column in named]
        return batch_rows(pa.record_batch(columns, self.names), position, self.zone)


def read_frame(frame: Frame, settings: ReadSettings, batches: Batches) -> Iterator[pa.RecordBatch]:
    """A DataFrame's columns, and after them perhaps one with a date that shows the order of day and month."""
    batches = (batch for batch in batches if batch.num_rows)
    if (first := next(batches, None)) is None:
        return
    layout = layout_of(tuple(frame.names), settings.columns)
    shown = first.column(len(frame.names))[0].as_py() if first.num_columns > len(frame.names) else None

    def judged_rows() -> Iterator[Row]:
        """The same in every partition, so that no judgement depends on how the frame is partitioned."""
        example = {name: _example(field.type) for name, field in zip(frame.names, first.schema, strict=False)}
        example |= {name: shown for name in (layout.date, layout.updated_at) if name}
        if frame.opening is not None:
            yield from chain.from_iterable(frame.rows(batch, 0) for batch in frame.opening.to_batches())
            example |= dict.fromkeys(name for name in (layout.id, layout.category) if name)
        yield 0, example, None

    def rows() -> Iterator[Row]:
        check_unique(tuple(frame.names), settings.columns)
        context = TaskContext.get()
        position = context.partitionId() * ROWS_PER_PARTITION if context else 0
        for batch in chain([first], batches):
            yield from frame.rows(batch, position)
            position += batch.num_rows

    folders = {} if frame.opening is None else folder_values(frame.source, settings.columns)
    yield from in_batches(RecordBuilder(frame.source, settings, judged_rows, folders).records(rows()))


def _example(kind: pa.DataType) -> object:
    return {field.name: _example(field.type) for field in kind} if pa.types.is_struct(kind) else "text"


def _tuples(batches: Batches) -> Iterator[tuple]:
    for batch in batches:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
