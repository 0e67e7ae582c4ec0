"""The store's tables as users see them."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.commands.predict.layout import LIST_COLUMNS, PREDICTION_COLUMNS
from driftcat.errors import InputError
from driftcat.monitoring.queries import subject_articles
from driftcat.scoring.changes import changes
from driftcat.store.history import check_whole, retained_run
from driftcat.store.runs import Run
from driftcat.store.snapshot import Snapshot


def articles(snapshot: Snapshot) -> DataFrame:
    """With people's labels as they were given, so that the export builds the same store again."""
    labels = snapshot.table("labels").select("id", _as_given(snapshot), "picked_by")
    return snapshot.table("articles").select("id", "date", "title", "text").join(labels, "id", "left").orderBy("id")


def labels(snapshot: Snapshot) -> DataFrame:
    given = snapshot.table("labels").where(F.col("category").isNotNull())
    return given.select("id", _as_given(snapshot), "picked_by", "run", "source").orderBy("id")


def predictions(snapshot: Snapshot) -> DataFrame:
    return snapshot.table("predictions").select(*PREDICTION_COLUMNS, *_lists(snapshot)).orderBy("id")


def terms(snapshot: Snapshot) -> DataFrame:
    return snapshot.table("terms").orderBy(F.desc("kind"), "category", "year", F.desc("score"), "term")


def subjects(snapshot: Snapshot) -> DataFrame:
    return subject_articles(snapshot).orderBy("subject", "id")


def rejects(snapshot: Snapshot) -> DataFrame:
    return snapshot.table("rejects").orderBy("source", "position").select("source", "reason", "raw", "run")


TABLES = {table.__name__: table for table in (articles, labels, predictions, terms, subjects, rejects)}


def table(snapshot: Snapshot, name: str) -> DataFrame:
    if name not in TABLES:
        raise InputError(f"There is no table {name!r}. Choose from {', '.join(TABLES)}.")
    return TABLES[name](snapshot)


def changes_since(snapshot: Snapshot, since: int) -> DataFrame:
    """Run 0 is the empty store. Each row names the run that it is as of, which is the next call's `since`."""
    store, earlier = snapshot.store, Run(0, "")
    if since:
        earlier = retained_run([run for run in store.runs() if run.run <= snapshot.run.run], since)
        check_whole(store, earlier, ("labels", "predictions"), "--since 0 gives every article.")
    found = changes(Snapshot(store, earlier), snapshot)
    run = F.lit(snapshot.run.run).alias("run")
    return found.select("id", "category", "origin", "removed", "confidence", run, *_lists(snapshot)).orderBy("id")


def _as_given(snapshot: Snapshot) -> Column:
    if not snapshot.settings.categories.multi_label:
        return F.col("category")
    return F.when(F.col("category").isNotNull(), F.col("categories")).alias("category")


def _lists(snapshot: Snapshot) -> list[str]:
    """With one category for each article they would only repeat two other columns, unless a tree adds ancestors."""
    settings = snapshot.settings.categories
    return LIST_COLUMNS if settings.multi_label or settings.taxonomy else []
