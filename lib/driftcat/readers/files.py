"""One file to records, with no Spark."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from driftcat.readers.builder import RecordBuilder
from driftcat.readers.formats import delimited, json_text, livedoor, mainichi
from driftcat.readers.formats.raw_file import JSON_SUFFIXES, RawFile, format_suffix
from driftcat.readers.nesting import folder_values
from driftcat.readers.records import RECORDS, Record, in_batches, warning
from driftcat.readers.rows import BadFile, Row
from driftcat.settings.reading import ReadSettings

PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
# These say nothing of the format, so the content decides.
PLAIN_SUFFIXES = (".txt", "")
KNOWN_SUFFIXES = JSON_SUFFIXES + PARQUET_SUFFIXES + WORKBOOK_SUFFIXES + TABLE_SUFFIXES + PLAIN_SUFFIXES

UNKNOWN_KIND = (
    "not a kind of file that driftcat reads; save or rename it as .jsonl, .json, .csv, .tsv, .txt, .xlsx or .parquet, "
    "or move it out of the input"
)

# Bytes from and up to, of a file that several tasks share.
Span = tuple[int, int]


def read_local(path: str | Path, settings: ReadSettings | None = None) -> pa.Table:
    """The records of a file on this machine, all in memory."""
    file = Path(path).absolute()
    return pa.Table.from_batches(
        in_batches(file_records(RawFile(readable_path(file), file, settings or ReadSettings()))), RECORDS
    )


def readable_path(path: Path) -> str:
    """A name that Spark can hold. Zip files from Japanese Windows leave names in CP932, which are not valid text."""
    if str(path).isascii():
        return str(path)
    shown = Path()
    for part in map(os.fsencode, path.parts):
        name = part.decode(errors="backslashreplace")
        if name.encode() != part:
            japanese = part.decode("cp932", "backslashreplace")
            name = name if os.path.lexists(os.fsdecode((str(shown / japanese)).encode())) else japanese
        shown /= name
    return str(shown)


def file_records(file: RawFile, span: Span | None = None) -> Iterator[Record]:
    return records_of(file, file_rows(file, span))


def records_of(file: RawFile, rows: Iterator[Row]) -> Iterator[Record]:
    """The records of some of the file's rows."""
    folders = folder_values(file.path, file.settings.columns)
    yield from RecordBuilder(file.path, file.settings, lambda: file_rows(file), folders).records(rows)
    if file.warning:
        yield warning(file.path, file.warning)


def file_rows(file: RawFile, span: Span | None = None) -> Iterator[Row]:
    """Raises BadFile for whatever is wrong with the file as a whole."""
    try:
        yield from _parse(file, span)
    except UnicodeError:
        raise BadFile(
            f"some bytes are not {file.encoding} text; save the file as UTF-8, "
            "or set read.encoding (Excel uses cp932 in Japanese and cp1252 in English)"
        ) from None
    except (FileNotFoundError, PermissionError) as error:
        raise BadFile(f"cannot be opened ({error.strerror}); every executor must be able to read it") from None
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise BadFile(f"the file is damaged or cut short ({error}); copy or export it again") from None


def _parse(file: RawFile, span: Span | None) -> Iterator[Row]:
    suffix = format_suffix(file.path)
    # Most workers never need the libraries for these.
    if suffix in WORKBOOK_SUFFIXES:
        from driftcat.readers.formats import workbook

        return workbook.rows(file)
    if suffix in PARQUET_SUFFIXES:
        from driftcat.readers.formats import columnar

        return columnar.rows(file, *(span or ()))
    if suffix not in KNOWN_SUFFIXES:
        raise BadFile(UNKNOWN_KIND)
    if suffix in TABLE_SUFFIXES:
        return delimited.rows(file)
    if suffix in JSON_SUFFIXES or file.opening.startswith(("{", "[{", "[\n")):
        return json_text.range_rows(file, *span) if span else json_text.rows(file)
    if mainichi.matches(file):
        return mainichi.rows(file)
    return livedoor.rows(file) if livedoor.matches(file) else delimited.rows(file)
