"""Reading a store through Spark Connect, which gives no access to Hadoop's file systems."""

from functools import cached_property
from pathlib import Path

from pyspark.errors import AnalysisException
from pyspark.sql import Row, SparkSession

from driftcat.runtime.locations import SCHEME, literal, local_path
from driftcat.store.store import Store


def store_through_connect(location: str, spark: SparkSession) -> Store:
    """A folder on this machine is read here. Any other is read by the server, which then needs Delta."""
    folder = local_path(location) if SCHEME.match(location) else Path(location).absolute()
    if folder and folder.is_dir():
        return Store(f"file:{folder}", lambda: spark)
    return _ServersStore(location, lambda: spark)


class _ServersStore(Store):
    """Spark's reader of whole files does not show empty files, folders, or names that start with `_` or `.`."""

    @cached_property
    def root(self) -> str:
        return self.location.rstrip("/")

    @cached_property
    def folder(self) -> None:
        return None

    def names(self, subfolder: str = "") -> list[str]:
        try:
            return [row.path.rpartition("/")[2] for row in self._files(subfolder, "path")]
        except AnalysisException as error:
            if "PATH_NOT_FOUND" in str(error):
                return []
            raise

    def read(self, name: str) -> bytes:
        return bytes(self._files(name, "content")[0].content)

    def _files(self, name: str, column: str) -> list[Row]:
        return self.spark.read.format("binaryFile").load(literal(self.path(name))).select(column).collect()
