"""What the drift report is made from: aggregates of the store, none of which grows with the number of articles."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from driftcat.features.counts import TermCounts
from driftcat.model.period import Period, years_by_period
from driftcat.quality.held_out import HeldOut, read_held_out
from driftcat.runtime.threads import side_by_side
from driftcat.store.runs import Run
from driftcat.store.snapshot import Snapshot
from driftcat.training.archive_counts import count_archive
from driftcat.training.term_counts import collect_counts

RUNS = 10
TERMS = 12
REJECTED_FILES = 20
# Confidence is counted in this many equal steps.
STEPS = 20


@dataclass(frozen=True)
class DriftFacts:
    # The last few, oldest first.
    runs: list[Run]
    # Their categories are positions in the last run's list.
    counts: TermCounts
    # year, category, articles
    labels: pd.DataFrame
    pseudo_labels: pd.DataFrame
    # year, category (null if none is published), step (null for no answer), articles, confidence (the sum)
    predictions: pd.DataFrame
    held_out: dict[Period, HeldOut]
    # category, year (null for a lasting term), term; the best first
    terms: pd.DataFrame
    # run, source, records, reason (of the first)
    rejects: pd.DataFrame

    @property
    def run(self) -> Run:
        return self.runs[-1]

    @property
    def categories(self) -> list[str]:
        return self.run.archive["categories"]

    @cached_property
    def articles(self) -> pd.Series:
        """By year, in order."""
        return pd.Series(
            {int(year): sizes["articles"] for year, sizes in self.run.archive["years"].items()}
        ).sort_index()

    @cached_property
    def periods(self) -> dict[Period, list[int]]:
        """Each model's period, with the years that it scores."""
        owned = years_by_period([model.period for model in self.run.models], self.articles.index.tolist())
        return {period: years for period, years in sorted(owned.items()) if years}


def gather_facts(snapshot: Snapshot) -> DriftFacts:
    store, archive = snapshot.store, count_archive(snapshot)
    queries = {
        "pseudo_labels": _pseudo_labels,
        "predictions": _predictions,
        "terms": _terms,
        "rejects": _rejects,
    }
    tables = side_by_side(store.spark, lambda name: queries[name](snapshot.table(name)).toArrow(), list(queries))
    cells = [(year, category, articles) for (category, year), articles in archive.cells().items()]
    return DriftFacts(
        runs=[run for run in store.runs(newest=RUNS) if run.run < snapshot.run.run] + [snapshot.run],
        held_out=read_held_out(store, snapshot.run),
        counts=collect_counts(snapshot, archive),
        labels=pd.DataFrame(cells, columns=["year", "category", "articles"]),
        **{name: table.to_pandas() for name, table in zip(queries, tables, strict=True)},
    )


def _pseudo_labels(table: DataFrame) -> DataFrame:
    return table.groupBy("year", F.col("pseudo_label").alias("category")).agg(F.count("*").alias("articles"))


def _predictions(table: DataFrame) -> DataFrame:
    step = F.floor(F.col("confidence") * STEPS).alias("step")
    return table.groupBy("year", "category", step).agg(
        F.count("*").alias("articles"), F.sum("confidence").alias("confidence")
    )


def _terms(table: DataFrame) -> DataFrame:
    rank = F.row_number().over(Window.partitionBy("category", "year").orderBy(F.desc("score"), "term"))
    return table.select("category", "year", "term", rank.alias("rank")).where(F.col("rank") <= TERMS).orderBy("rank")


def _rejects(table: DataFrame) -> DataFrame:
    files = table.groupBy("run", "source").agg(
        F.count_if(F.col("position") >= 0).alias("records"), F.min_by("reason", "position").alias("reason")
    )
    return files.orderBy(F.desc("run"), F.desc("records"), "source").limit(REJECTED_FILES)
