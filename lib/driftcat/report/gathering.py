"""The drift report's queries."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from driftcat.features.documents import Documents
from driftcat.features.members import members_of
from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.monitoring.branches import branches
from driftcat.monitoring.counting import TERMS_READ
from driftcat.monitoring.months import recent_months
from driftcat.monitoring.queries import draw, first_terms
from driftcat.monitoring.state import State, stored_new_subjects
from driftcat.quality.held_out import read_held_out
from driftcat.report.drift_facts import STEPS, DriftFacts, largest_categories
from driftcat.report.moves import Filed
from driftcat.runtime.releases import to_arrow
from driftcat.runtime.threads import side_by_side
from driftcat.store.categories import people_labels, with_ancestors
from driftcat.store.snapshot import Snapshot
from driftcat.store.taxonomy import stored_taxonomy
from driftcat.training.archive_counts import count_archive
from driftcat.training.term_counts import collect_counts

RUNS = 10
# More than are shown, since some will be function words.
TERMS = 30
REJECTED_FILES = 20
# The sample that moved terms are looked for in has at most so many labelled articles and terms, and as many others.
MOST_FILED, MOST_FILED_TERMS = 100_000, 3_000_000


def gather_facts(snapshot: Snapshot) -> DriftFacts:
    store, run, taxonomy = snapshot.store, snapshot.run, stored_taxonomy(snapshot)
    archive, categories = count_archive(snapshot), run.archive["categories"]
    labels = with_ancestors(people_labels(snapshot), taxonomy, categories)
    frames = {
        "labels": _by_category(labels),
        "predicted": _by_category(snapshot.table("predictions")),
        "pseudo_labels": _by_category(
            snapshot.table("pseudo_labels").withColumn("categories", F.array("pseudo_label"))
        ),
        "predictions": _predictions(snapshot.table("predictions")),
        "rejects": _rejects(snapshot.table("rejects")),
    }
    queries: dict[str, Callable[[], Any]] = {
        "filed": lambda: _filed(snapshot, labels, archive, branches(taxonomy, categories)),
        "counts": lambda: None if snapshot.settings.categories.multi_label else collect_counts(snapshot, archive),
    }
    queries |= {name: partial(_collected, frame) for name, frame in frames.items()}
    found = dict(zip(queries, side_by_side(store.spark, lambda query: query(), list(queries.values())), strict=True))
    profiled = largest_categories(categories, found["labels"], found["predicted"])
    return DriftFacts(
        runs=[earlier for earlier in store.runs(newest=RUNS) if earlier.run < run.run] + [run],
        held_out=read_held_out(store, run),
        terms=_collected(_terms(snapshot.table("terms").where(F.col("category").isin(profiled)))),
        subjects=stored_new_subjects(snapshot),
        months=recent_months(State.from_json(run.monitoring).tally),
        taxonomy=taxonomy,
        **found,
    )


def _collected(frame: DataFrame) -> pd.DataFrame:
    return to_arrow(frame).to_pandas()


def _by_category(table: DataFrame) -> DataFrame:
    each = table.select("year", F.explode("categories").alias("category"))
    return each.groupBy("year", "category").agg(F.count("*").alias("articles"))


def _predictions(table: DataFrame) -> DataFrame:
    step = F.floor(F.col("confidence") * STEPS).alias("step")
    return table.groupBy("year", F.isnotnull("category").alias("is_published"), step).agg(
        F.count("*").alias("articles"), F.sum("confidence").alias("confidence")
    )


def _filed(snapshot: Snapshot, labels: DataFrame, archive: ArchiveCounts, categories: list[str]) -> Filed:
    articles, labelled = archive.articles.total(), archive.labels.total()
    length = min(TERMS_READ, sum(group.terms for group in archive.article_groups) / articles)
    most = min(MOST_FILED, MOST_FILED_TERMS / max(length, 1))
    parts = (
        table.where((draw(snapshot) <= most / max(size, 1)) & (F.size("categories") > 0)).select(
            "id", "categories", F.lit(table is labels).alias("is_labelled")
        )
        for table, size in ((labels, labelled), (snapshot.table("predictions"), articles - labelled))
    )
    texts = snapshot.table("articles").select("id", "year", first_terms())
    sample: pa.Table = to_arrow(texts.join(F.broadcast(reduce(DataFrame.union, parts)), "id").drop("id"))
    members, is_labelled = members_of(sample["categories"], categories), sample["is_labelled"].to_numpy()
    return Filed(Documents.from_table(sample), sample["year"].to_numpy(), members, categories, is_labelled)


def _terms(table: DataFrame) -> DataFrame:
    rank = F.row_number().over(Window.partitionBy("category", "year").orderBy(F.desc("score"), "term"))
    return table.select("category", "year", "term", rank.alias("rank")).where(F.col("rank") <= TERMS).orderBy("rank")


def _rejects(table: DataFrame) -> DataFrame:
    files = table.groupBy("run", "source").agg(
        F.count_if(F.col("position") >= 0).alias("records"), F.min_by("reason", "position").alias("reason")
    )
    return files.orderBy(F.desc("run"), F.desc("records"), "source").limit(REJECTED_FILES)
