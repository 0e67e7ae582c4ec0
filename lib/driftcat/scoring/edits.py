"""The articles that a run changed."""

from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.store.stored_ids import StoredIds, for_ids


@dataclass(frozen=True)
class Edits:
    ids: DataFrame
    # The runs that wrote those articles, of which this run is the last. Filtering on them skips every other file.
    runs: list[int]
    years: list[int]
    # Those of `ids` that earlier runs wrote.
    stored: StoredIds

    @property
    def only_new(self) -> bool:
        return not self.stored

    def around(self, table: DataFrame) -> DataFrame:
        """The edited articles' rows, with any others that this run wrote."""
        is_new = F.col("run") == self.runs[-1]
        if self.only_new:
            return table.where(is_new)
        # Under one condition with an "or", Parquet could skip nothing.
        return table.where(is_new).union(self.stored.rows_of(table.where(~is_new)))

    def among(self, articles: DataFrame) -> DataFrame:
        return for_ids(self.around(articles.where(F.col("run").isin(self.runs))), self.ids)
