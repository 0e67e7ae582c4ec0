"""A run's inputs, paths or a DataFrame, to a DataFrame of records."""

from collections.abc import Sequence

from pyspark.sql import DataFrame, SparkSession

from driftcat.readers.distributed.frames import read_records, records_from_frame
from driftcat.readers.listing import InputFile, list_inputs
from driftcat.settings.reading import ReadSettings

Inputs = Sequence[str] | DataFrame

# The `source` of the records that came from a DataFrame.
FRAME_SOURCE = "DataFrame"


def read_inputs(
    spark: SparkSession, inputs: Inputs | Sequence[InputFile], settings: ReadSettings, skip: str | None = None
) -> DataFrame:
    """The records of a DataFrame, of paths, or of files that were listed already.

    `skip` is a folder to stay out of while listing paths, such as the store.
    """
    if not isinstance(inputs, Sequence):
        return records_from_frame(inputs, settings, FRAME_SOURCE)
    listed = [file for file in inputs if isinstance(file, InputFile)]
    paths = [path for path in inputs if isinstance(path, str)]
    return read_records(spark, listed + list_inputs(spark, paths, skip), settings)
