"""A large Parquet file that only Spark can read in parts, with the types that Arrow would give it."""

import io
from contextlib import suppress

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import ArrayType, DataType, DecimalType, LongType, StructField, StructType

from driftcat.readers.listing import InputFile
from driftcat.readers.rows import BadFile
from driftcat.runtime.files import Files
from driftcat.runtime.locations import literal

LARGEST_FOOTER = 1 << 28


def read_parquet(spark: SparkSession, file: InputFile) -> tuple[DataFrame, dict[str, pa.DataType]]:
    """The rows, and the Arrow type to cast each column with timestamps back to.

    Spark has neither nanoseconds nor zones, so it carries timestamps as the integers that the file holds.
    """
    import pyarrow.parquet as pq

    from driftcat.readers.formats.columnar import arrow_schema, int96_columns

    length = int.from_bytes(_tail(spark, file, 8)[:4], "little") + 8
    try:
        parquet = pq.ParquetFile(io.BytesIO(_tail(spark, file, length if length < LARGEST_FOOTER else 8)))
    except (OSError, pa.ArrowException) as error:
        raise BadFile(f"the file is damaged or cut short ({error}); copy or export it again") from None
    fields, instants = list(arrow_schema(parquet)), int96_columns(parquet)
    carried = [StructField(field.name, _carried_as(field.type, field.name, instants)) for field in fields]
    frame = spark.read.schema(StructType(carried)).parquet(literal(file.path))
    return frame, {field.name: field.type for field in fields if "timestamp" in str(field.type)}


def _carried_as(kind: pa.DataType, path: str, instants: set[str]) -> DataType:
    if pa.types.is_struct(kind):
        return StructType([StructField(f.name, _carried_as(f.type, f"{path}.{f.name}", instants)) for f in kind])
    if pa.types.is_uint64(kind):
        return DecimalType(20)
    if pa.types.is_unsigned_integer(kind) or (pa.types.is_timestamp(kind) and path not in instants):
        return LongType()
    if not pa.types.is_time(kind):
        with suppress(TypeError):
            return from_arrow_type(kind)
    # No field of an article is a time of day or a tensor, and Spark never reads a column that is not used.
    return ArrayType(LongType())


def _tail(spark: SparkSession, file: InputFile, length: int) -> bytes:
    system, located = Files(spark).locate(file.path)
    stream = system.open(located)
    try:
        stream.seek(max(0, file.size - length))
        return bytes(stream.readNBytes(length))
    finally:
        stream.close()
