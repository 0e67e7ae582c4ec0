"""Finding the few rows that a night is about, without reading the store's large tables whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.runtime.releases import to_arrow
from driftcat.store.snapshot import Snapshot

# More ids than this lie in nearly every row group, and take long to write into a query.
MOST_LISTED = 500


@dataclass(frozen=True)
class StoredIds:
    """Those of the `sent` ids whose articles the store had when the run began. `listed` is None if they are many.

    Parquet checks a list of ids against each row group's Bloom filter, and skips the groups that have none of them.
    """

    sent: DataFrame
    listed: list[str] | None

    @classmethod
    def among(cls, records: DataFrame, snapshot: Snapshot) -> Self:
        sent = records.select("id")
        if not snapshot.has("articles"):
            return cls(sent, [])
        found = to_arrow(for_ids(snapshot.table("articles").select("id"), sent).limit(MOST_LISTED + 1))
        return cls(sent, found["id"].to_pylist() if len(found) <= MOST_LISTED else None)

    @classmethod
    def of(cls, stored: DataFrame, count: int) -> Self:
        """For rows that are known to be of so many stored articles."""
        ids = stored.select("id")
        if count > MOST_LISTED:
            return cls(ids, None)
        return cls(ids, to_arrow(ids)["id"].to_pylist() if count else [])

    def __bool__(self) -> bool:
        return self.listed != []

    def frame(self, snapshot: Snapshot) -> DataFrame:
        """The column `id`."""
        if self.listed is None:
            return self.rows_of(snapshot.table("articles")).select("id")
        return self.rows_of(self.sent)

    def rows_of(self, table: DataFrame) -> DataFrame:
        """The rows of those articles. Where they are many, any rows of the other sent ids come too."""
        if self.listed is None:
            return for_ids(table, self.sent)
        return table.where(self._is_listed) if self.listed else table.limit(0)

    @cached_property
    def _is_listed(self) -> Column:
        return F.col("id").isin(self.listed)


def for_ids(table: DataFrame, records: DataFrame) -> DataFrame:
    """Narrowing a large table first lets Spark broadcast a night's few ids, and shuffle nothing large."""
    return table.join(records.select("id"), "id", "left_semi")
