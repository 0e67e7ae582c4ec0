"""The articles that a run changed."""

from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.store.stored_ids import StoredIds

MOST_ROWS_PER_TASK = 20_000


@dataclass(frozen=True)
class Edits:
    run: int
    ids: DataFrame
    count: int
    years: list[int]
    # Those in which some of them have no label.
    unlabelled_years: list[int]
    # Those of `ids` that earlier runs wrote.
    stored: StoredIds
    # Their rows of `articles` as they are now, and as they were. Neither has the title or the text.
    articles: DataFrame
    old_articles: DataFrame

    def around(self, table: DataFrame) -> DataFrame:
        """The edited articles' rows, with any others that this run wrote."""
        is_new = F.col("run") == self.run
        rows = table.where(is_new)
        if self.stored:
            # Under one condition with an "or", Parquet could skip nothing.
            rows = rows.union(self.stored.rows_of(table.where(~is_new)))
        return in_few_tasks(rows, self.count)


def in_few_tasks(rows: DataFrame, count: int) -> DataFrame:
    """Each of the store's files is otherwise a task, which costs time and writes a file even if it has no rows."""
    return rows.coalesce(max(rows.sparkSession.sparkContext.defaultParallelism, count // MOST_ROWS_PER_TASK))
