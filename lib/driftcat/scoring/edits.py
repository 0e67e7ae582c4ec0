"""The articles that a run changed."""

from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.store.stored_ids import StoredIds, for_ids

MOST_ROWS_PER_TASK = 20_000


@dataclass(frozen=True)
class Edits:
    ids: DataFrame
    count: int
    # The runs that wrote those articles, of which this run is the last. Filtering on them skips every other file.
    runs: list[int]
    years: list[int]
    # Those in which some of them have no label.
    unlabelled_years: list[int]
    # Those of `ids` that earlier runs wrote.
    stored: StoredIds

    def around(self, table: DataFrame) -> DataFrame:
        """The edited articles' rows, with any others that this run wrote."""
        is_new = F.col("run") == self.runs[-1]
        rows = table.where(is_new)
        if self.stored:
            # Under one condition with an "or", Parquet could skip nothing.
            rows = rows.union(self.stored.rows_of(table.where(~is_new)))
        # Each of the store's files is otherwise a task, which costs time and writes a file even if it has no rows.
        return rows.coalesce(max(table.sparkSession.sparkContext.defaultParallelism, self.count // MOST_ROWS_PER_TASK))

    def among(self, articles: DataFrame) -> DataFrame:
        return for_ids(self.around(articles.where(F.col("run").isin(self.runs))), self.ids)
