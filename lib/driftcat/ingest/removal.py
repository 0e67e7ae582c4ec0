"""Taking articles out of every table, for good."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.model.period_model import PeriodModel
from driftcat.runtime.executors import check_executors
from driftcat.runtime.threads import side_by_side
from driftcat.scoring.predictions import update_predictions
from driftcat.store.schemas import VERSIONED, columns
from driftcat.store.transaction import Transaction
from driftcat.training.term_counts import count_terms, negated, summed
from driftcat.training.update import update_models

TABLES_WITH_IDS = [name for name in VERSIONED if "id" in columns(name) and name not in ("removals", "rejects")]


def take_out(working: Transaction, removals: DataFrame) -> None:
    """Delete the articles, and remember their ids so that no feed brings them back."""
    check_executors(working.spark, working.store.folder)
    ids = removals.select("id")
    with working.step("removing"):
        going = working.table("articles").join(ids, "id", "left_semi")
        working.run.counts["removed"] = going.count()
        working.append("removals", removals.join(working.table("removals"), "id", "left_anti"))
        if working.run.counts["removed"]:
            gone = count_terms(going.join(working.table("labels").select("id", "category").dropna(), "id"))
            # Rewritten and not appended to, so that a term which only these articles had is gone as well.
            working.overwrite("counts", summed(working.table("counts").union(negated(gone))))
        side_by_side(working.spark, lambda name: _delete_if_any(working, name, ids), TABLES_WITH_IDS)
        if working.has("rejects"):
            working.overwrite("rejects", without_removed(working.table("rejects"), ids))
        if not working.run.counts["removed"]:
            return
        lost = working.stage("lost terms", _terms_of_only(going, working))
        _delete_if_any(working, "terms", lost)
    update_models(working, refit_all=_models_know_any(working, lost))
    with working.step("scoring"):
        update_predictions(working, edits=None)


def without_removed(rejects: DataFrame, removed: DataFrame) -> DataFrame:
    """A record too broken to show its id loses its text if any of its fields could be a removed id."""
    kept = rejects.join(removed.select("id"), "id", "left_anti")
    fields = F.explode(F.split("raw", r'["\t,;|{}]')).alias("field")
    nameless = kept.where(F.col("id").isNull()).select("source", "position", fields)
    matches = nameless.join(removed, F.btrim("field", F.lit(": '\r\n")) == removed["id"], "left_semi")
    marked = kept.join(
        matches.selectExpr("source", "position", "true AS hidden").distinct(), ["source", "position"], "left"
    )
    return marked.withColumn("raw", F.when(F.col("hidden"), "").otherwise(F.col("raw"))).drop("hidden")


def _terms_of_only(going: DataFrame, working: Transaction) -> DataFrame:
    term = F.explode(F.split("tokens", "[ \t]")).alias("term")
    uncounted = going.select(term).distinct().join(working.table("counts"), "term", "left_anti")
    uncounted = working.stage("uncounted terms", uncounted.where(F.col("term") != ""))
    still_used = working.table("articles").select(term).join(uncounted, "term", "left_semi").distinct()
    return uncounted.join(still_used, "term", "left_anti")


def _models_know_any(working: Transaction, terms: DataFrame) -> bool:
    wanted = set(terms.toArrow()["term"].to_pylist())
    models = (PeriodModel.from_bytes(row["model"]) for row in (working.rows("models") if wanted else []))
    return any(wanted.intersection(model.vectoriser.terms.to_pylist()) for model in models)


def _delete_if_any(working: Transaction, name: str, keys: DataFrame) -> None:
    """Looking costs a tenth of a MERGE that finds nothing."""
    if working.has(name) and not working.table(name).join(keys, keys.columns, "left_semi").isEmpty():
        working.delete(name, keys)
