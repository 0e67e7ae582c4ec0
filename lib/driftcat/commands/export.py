"""The store's tables as users see them."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.commands.predict import PREDICTION_COLUMNS
from driftcat.scoring.changes import changes
from driftcat.store.runs import Run
from driftcat.store.snapshot import Snapshot


def articles(snapshot: Snapshot) -> DataFrame:
    """With people's labels as they were given, so that the export builds the same store again."""
    labels = snapshot.table("labels").select("id", "category", "picked_by")
    return snapshot.table("articles").select("id", "date", "title", "text").join(labels, "id", "left").orderBy("id")


def labels(snapshot: Snapshot) -> DataFrame:
    given = snapshot.table("labels").where(F.col("category").isNotNull())
    return given.select("id", "category", "picked_by", "run", "source").orderBy("id")


def predictions(snapshot: Snapshot) -> DataFrame:
    return snapshot.table("predictions").select(PREDICTION_COLUMNS).orderBy("id")


def terms(snapshot: Snapshot) -> DataFrame:
    return snapshot.table("terms").orderBy(F.desc("kind"), "category", "year", F.desc("score"), "term")


def rejects(snapshot: Snapshot) -> DataFrame:
    return snapshot.table("rejects").orderBy("source", "position").select("source", "reason", "raw", "run")


def changes_since(snapshot: Snapshot, since: int) -> DataFrame:
    """Run 0 is the empty store, so every article with a category has changed since then."""
    earlier = snapshot.store.retained_run(since) if since else Run(0, "")
    return changes(Snapshot(snapshot.store, earlier), snapshot).drop("is_new").orderBy("id")
