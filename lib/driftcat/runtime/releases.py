"""The releases of Spark that driftcat runs on, and what differs between them. Elsewhere, use only PySpark 3.5's API.

Importing this does not import PySpark.
"""

import re
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

from driftcat.errors import SetupError

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.types import StructType


class Release(NamedTuple):
    """Delta uses Spark's internals, so each range of patches has a Delta of its own."""

    series: str
    patches: range
    delta_artifact: str
    delta: str
    javas: tuple[int, ...]


RELEASES = (
    Release("3.5", range(3), "delta-spark_2.12", "3.2.0", (11, 17)),
    Release("3.5", range(3, 100), "delta-spark_2.12", "3.3.3", (11, 17)),
    Release("4.0", range(1), "delta-spark_2.13", "4.0.1", (17, 21)),
    Release("4.0", range(1, 100), "delta-spark_4.0_2.13", "4.4.1", (17, 21)),
    Release("4.1", range(100), "delta-spark_4.1_2.13", "4.4.1", (17, 21)),
    Release("4.2", range(1), "delta-spark_4.2_2.13", "4.4.1", (17, 21)),
)
SUPPORTED = "Spark 3.5, 4.0, 4.1 and 4.2.0"
OLDEST_DELTA = "3.2.0"

# A task's own description must stay far below `spark.rpc.message.maxSize`, and rows take more room there than in Arrow.
LARGEST_TABLE_IN_TASK = 8 << 20
# Spark 3.5 cannot limit an Arrow batch by its bytes, and a batch of long articles must fit in a worker's memory.
ROWS_PER_BATCH_BEFORE_4 = 2_000
# How Spark 4 says that it cannot read a data file, and then Spark 3.5's several ways.
READ_FAILURE = "FAILED_READ_FILE|CANNOT_READ_FILE|error while reading file|FileNotFoundException|is not a Parquet file"


def numbers(version: str) -> tuple[int, ...]:
    """Without what a vendor has added, as in 3.5.5-amzn-1."""
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def release_of(spark_version: str, has_own_delta: bool = False) -> Release:
    """A cluster that brings its own Delta may run a later patch than the table has a Delta for."""
    if found := re.match(r"(\d+\.\d+)\.(\d+)", spark_version):
        for release in reversed(RELEASES):
            is_later = has_own_delta and int(found[2]) >= release.patches.stop
            if release.series == found[1] and (int(found[2]) in release.patches or is_later):
                return release
    raise SetupError(
        f"This is Spark {spark_version}, but driftcat runs on {SUPPORTED}. "
        "Install one of those as pyspark and unset SPARK_HOME, or submit with one of them."
    )


def check_submitted_jars(jars: str, spark_version: str) -> None:
    """From Delta 4.1 on, a jar's name says which Spark it is for. On another, it would fail in the middle of a run."""
    for series in re.findall(r"delta-spark_(\d+\.\d+)_", jars):
        if not spark_version.startswith(f"{series}."):
            raise SetupError(
                f"This is Spark {spark_version}, but the Delta that was submitted is for Spark {series}. "
                f"Build the bundle with `make bundle SPARK={spark_version}`."
            )


def is_connect(session_or_frame: object) -> bool:
    # Before Spark 4 the two kinds have no base class in common, and importing Connect's would need gRPC.
    return type(session_or_frame).__module__.startswith("pyspark.sql.connect.")


def refuse_connect() -> SetupError:
    return SetupError("Through Spark Connect driftcat can only run `Archive.predict`. Use a classic session for this.")


def is_frame(value: object) -> TypeGuard["DataFrame"]:
    from pyspark.sql import DataFrame

    return isinstance(value, DataFrame) or (is_connect(value) and type(value).__name__ == "DataFrame")


def session_values(spark: "SparkSession") -> dict[str, str]:
    """The SQL settings that have been given a value."""
    jvm: Any = spark._jvm
    return dict(jvm.scala.collection.JavaConverters.mapAsJavaMap(spark._jsparkSession.conf().getAll()))


def to_arrow(frame: "DataFrame") -> "pa.Table":
    """A frame's rows on the driver."""
    if hasattr(type(frame), "toArrow"):
        return frame.toArrow()
    import pyarrow as pa
    from pyspark.sql.pandas.types import to_arrow_schema

    old: Any = frame
    schema = to_arrow_schema(frame.schema)
    if is_connect(frame):
        client = old.sparkSession.client
        batches = client.to_table(old._plan.to_proto(client))[0].to_batches()
    else:
        batches = old._collect_as_arrow()
    return pa.Table.from_batches(batches).cast(schema) if batches else schema.empty_table()


def from_arrow(spark: "SparkSession", table: "pa.Table", schema: "StructType | str | None" = None) -> "DataFrame":
    """A frame of the driver's rows, in their order, however large they are. `schema` names the columns by position."""
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.serializers import ArrowStreamSerializer
    from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
    from pyspark.sql.types import _parse_datatype_string

    struct: Any = (
        _parse_datatype_string(schema) if isinstance(schema, str) else schema or from_arrow_schema(table.schema)
    )
    # PySpark drops every row after an empty chunk.
    table = table.rename_columns(struct.names).cast(to_arrow_schema(struct)).combine_chunks()
    if table.nbytes > LARGEST_TABLE_IN_TASK:
        return _through_broadcast(spark, table, struct)
    if hasattr(DataFrame, "toArrow"):
        return spark.createDataFrame(table, struct)
    jvm: Any = spark._jvm
    batches = spark.sparkContext._serialize_to_jvm(
        table.to_batches(ROWS_PER_BATCH_BEFORE_4),
        ArrowStreamSerializer(),
        jvm.PythonSQLUtils.readArrowStreamFromFile,
        lambda: jvm.ArrowIteratorServer(),
    )
    return DataFrame(jvm.PythonSQLUtils.toDataFrame(batches, struct.json(), spark._jsparkSession), spark)


def _through_broadcast(spark: "SparkSession", table: "pa.Table", schema: "StructType") -> "DataFrame":
    """Rows would otherwise travel inside a task's description, whose size Spark limits. A broadcast has no limit."""
    import pyarrow as pa

    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table, max(1, len(table) * LARGEST_TABLE_IN_TASK // table.nbytes))
    sent = spark.sparkContext.broadcast(sink.getvalue().to_pybytes())
    return spark.range(1, numPartitions=1).mapInArrow(lambda _: iter(pa.ipc.open_stream(sent.value)), schema)
