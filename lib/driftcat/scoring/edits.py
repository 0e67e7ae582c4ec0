"""The articles that a run changed."""

from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.store.categories import people_labels
from driftcat.store.snapshot import Snapshot
from driftcat.store.stored_ids import StoredIds

MOST_ROWS_PER_TASK = 20_000


@dataclass(frozen=True)
class Edits:
    ids: DataFrame
    count: int
    years: list[int]
    # Those in which some of them have no label.
    unlabelled_years: list[int]
    # Those of `ids` that earlier runs wrote.
    stored: StoredIds
    # Their rows of `articles` as they are now, and as they were, both `without_text`.
    articles: DataFrame
    old_articles: DataFrame

    def labels(self, working: Snapshot) -> DataFrame:
        """The edited articles' rows of `people_labels`."""
        table, is_new = people_labels(working), F.col("run") == working.run.run
        rows = table.where(is_new)
        if self.stored:
            # Under one condition with an "or", Parquet could skip nothing.
            rows = rows.union(self.stored.rows_of(table.where(~is_new)))
        return in_few_tasks(rows, self.count)


def without_text(articles: DataFrame) -> DataFrame:
    return articles.drop("title", "text")


def in_few_tasks(rows: DataFrame, count: int = 0) -> DataFrame:
    """Each of the store's files is otherwise a task, which costs time and writes a file even if it has no rows."""
    return rows.coalesce(max(rows.sparkSession.sparkContext.defaultParallelism, count // MOST_ROWS_PER_TASK))
