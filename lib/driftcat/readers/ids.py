"""A list of article ids, as `driftcat remove` takes it."""

from collections.abc import Iterator

from pyspark.sql import SparkSession

from driftcat.errors import InputError
from driftcat.readers.columns import layout_of
from driftcat.readers.delta_tables import read_delta
from driftcat.readers.files import KNOWN_SUFFIXES, PLAIN_SUFFIXES, TABLE_SUFFIXES, file_rows
from driftcat.readers.formats import delimited
from driftcat.readers.formats.header import NoHeader
from driftcat.readers.formats.raw_file import RawFile, format_suffix
from driftcat.readers.listing import InputFile, list_inputs
from driftcat.readers.nesting import lifted
from driftcat.readers.rows import BadFile, BadRecord, Row
from driftcat.readers.values import plain_text, raw_text
from driftcat.runtime.files import Files
from driftcat.runtime.releases import to_arrow
from driftcat.settings.reading import ReadSettings

NO_ID_COLUMN = "it has no id column; name one 'id', set read.columns.id, or list one id on each line"


def read_ids(spark: SparkSession, path: str, settings: ReadSettings | None = None) -> list[str]:
    """The distinct ids of a plain list or of a table's id column. A bad line is an error, so that none is missed."""
    settings = settings or ReadSettings()
    ids: dict[str, None] = {}
    for file in list_inputs(spark, [path]):
        try:
            ids |= dict.fromkeys(plain_text(value, "id") for value in _written_ids(spark, file, settings))
        except (BadFile, BadRecord, UnicodeError) as error:
            raise InputError(f"Cannot read ids from {file.path}: {error}.") from None
    return [key for key in ids if key]


def _written_ids(spark: SparkSession, file: InputFile, settings: ReadSettings) -> list[object]:
    if file.delta_version is not None:
        table = read_delta(spark, file)
        if not (column := layout_of(tuple(table.columns), settings.columns).id):
            raise BadFile(NO_ID_COLUMN)
        return to_arrow(table.select(table[table.columns.index(column)])).column(0).to_pylist()
    source = RawFile(file.path, file.local or Files(spark).read(file.path, file.size), settings)
    suffix = format_suffix(file.path)
    if suffix in KNOWN_SUFFIXES and not _is_plain_list(source, suffix):
        return list(_id_column(file_rows(source), settings))
    with source.text() as text:
        return list(text)


def _is_plain_list(source: RawFile, suffix: str) -> bool:
    if suffix not in PLAIN_SUFFIXES + TABLE_SUFFIXES or source.opening.startswith(("{", "[")):
        return False
    try:
        next(delimited.rows(source), None)
    except NoHeader:
        if any(mark in source.opening for mark in ("\t" if suffix in PLAIN_SUFFIXES else '\t,;"')):
            raise BadFile(NO_ID_COLUMN) from None
        return True
    return False


def _id_column(rows: Iterator[Row], settings: ReadSettings) -> Iterator[object]:
    for _, values, raw in rows:
        if isinstance(values, BadRecord):
            raise BadFile(f"{values}, in {raw_text(raw or '')[:80]!r}")
        values = lifted(values, layout_of(tuple(values), settings.columns), settings.columns)
        if not (column := layout_of(tuple(values), settings.columns).id):
            raise BadFile(NO_ID_COLUMN)
        yield values[column]
