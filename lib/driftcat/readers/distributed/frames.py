"""Files and DataFrames to a DataFrame of records, parsed on the executors."""

from collections.abc import Sequence
from functools import partial, reduce

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StringType

from driftcat.readers.builder import OPENING_ROWS
from driftcat.readers.columns import layout_of
from driftcat.readers.delta_tables import read_delta
from driftcat.readers.distributed import tasks
from driftcat.readers.distributed.parquet import read_parquet
from driftcat.readers.distributed.plan import plan_reading
from driftcat.readers.listing import InputFile
from driftcat.readers.records import RECORDS, in_batches, refusal
from driftcat.readers.rows import BadFile
from driftcat.runtime.executors import map_in_arrow
from driftcat.runtime.files import Files
from driftcat.runtime.locations import literal
from driftcat.runtime.releases import from_arrow, to_arrow
from driftcat.settings.reading import ReadSettings

SCHEMA = from_arrow_schema(RECORDS)

_ABOVE_12 = r"(1[3-9]|2\d|3[01])"
_SHOWS_DATE_ORDER = (
    rf"(?<![\d/.-])({_ABOVE_12}[-/.] ?(0?[1-9]|1[012])|(0?[1-9]|1[012])[-/.] ?{_ABOVE_12})[-/.] ?\d{{4}}"
)


def read_records(spark: SparkSession, files: Sequence[InputFile], settings: ReadSettings) -> DataFrame:
    """The records of the files, in the RECORDS schema. Bad records and bad files become rows and fail no task."""
    plan = plan_reading(files, settings, spark.sparkContext.defaultParallelism, Files(spark).read)
    frames = [_table_records(spark, file, settings) for file in plan.tables]
    if plan.tasks:
        parse = partial(tasks.read_pieces, plan.tasks, settings)
        frames.append(map_in_arrow(_task_numbers(spark, len(plan.tasks)), parse, SCHEMA))
    if plan.fetched:
        contents = spark.read.format("binaryFile").load([literal(path) for path in plan.fetched])
        frames.append(map_in_arrow(contents.select("path", "content"), partial(tasks.read_contents, settings), SCHEMA))
    for path, head in plan.line_files.items():
        lines = spark.read.text(literal(path), lineSep="\n").select(
            F.col("_metadata.file_block_start").alias("start"), F.col("value").cast("binary")
        )
        frames.append(map_in_arrow(lines, partial(tasks.read_lines, path, head, settings), SCHEMA))
    return reduce(DataFrame.union, frames) if frames else spark.createDataFrame([], SCHEMA)


def records_from_frame(frame: DataFrame, settings: ReadSettings, source: str, zone: str | None = None) -> DataFrame:
    """The records of a DataFrame, under a file's rules. Timestamps are in `zone`, or as the session shows them."""
    return _parsed(_values(frame, settings), tasks.Frame(source, frame.columns, zone), settings)


def _used_columns(frame: DataFrame, settings: ReadSettings) -> set[str | None]:
    layout = layout_of(tuple(frame.columns), settings.columns)
    return {*layout.columns, *layout.envelopes, *layout.path_starts, layout.other_id}


def _values(frame: DataFrame, settings: ReadSettings) -> DataFrame:
    """Other columns count by their names only, and may be large or of types that Arrow lacks."""
    columns = {f"c{number}": name for number, name in enumerate(frame.columns)}
    used = _used_columns(frame, settings)
    keeps_all = layout_of(tuple(frame.columns), settings.columns).problem is not None
    return frame.toDF(*columns).select(
        *(
            F.col(alias) if name in used else (F.col(alias) if keeps_all else F.lit(None)).cast("string").alias(alias)
            for alias, name in columns.items()
        )
    )


def _parsed(values: DataFrame, frame: tasks.Frame, settings: ReadSettings) -> DataFrame:
    layout = layout_of(tuple(frame.names), settings.columns)
    written_dates = [
        field.name
        for field, name in zip(values.schema, frame.names, strict=True)
        if name in (layout.date, layout.updated_at) and isinstance(field.dataType, StringType)
    ]
    if written_dates and not settings.date_order:
        values = values.crossJoin(F.broadcast(values.agg(_date_that_shows_order(written_dates))))
    return map_in_arrow(values, partial(tasks.read_frame, frame, settings), SCHEMA)


def _task_numbers(spark: SparkSession, count: int) -> DataFrame:
    """One number in each partition."""
    numbers = spark.range(count, numPartitions=count)._jdf.toDF()
    # Spark would take whatever comes from a short range to be small, and broadcast it. Of an RDD it assumes nothing.
    return DataFrame(spark._jsparkSession.createDataFrame(numbers.rdd(), numbers.schema()), spark)


def _date_that_shows_order(columns: list[str]) -> Column:
    """No partition can be sure to hold a day above 12, so all are told of one."""
    narrow = F.translate(F.concat_ws(" ", *columns), "０１２３４５６７８９／．－", "0123456789/.-")
    return F.max(F.regexp_extract(narrow, _SHOWS_DATE_ORDER, 0)).alias("shown")


def _table_records(spark: SparkSession, file: InputFile, settings: ReadSettings) -> DataFrame:
    if file.delta_version is not None:
        # Delta's timestamps have no zone of their own, and the session's would be the machine's.
        return records_from_frame(read_delta(spark, file), settings, file.path, "UTC")
    try:
        frame, types = read_parquet(spark, file)
    except BadFile as error:
        return from_arrow(spark, pa.Table.from_batches(in_batches([refusal(file.path, str(error))])))
    values = _values(frame, settings)
    opening = to_arrow(values.limit(OPENING_ROWS))
    used = {name: kind for name, kind in types.items() if name in _used_columns(frame, settings)}
    return _parsed(values, tasks.Frame(file.path, frame.columns, None, used, opening), settings)
