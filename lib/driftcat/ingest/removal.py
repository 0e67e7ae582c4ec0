"""Taking articles out of every table, for good."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.model.period_model import PeriodModel
from driftcat.runtime.executors import check_executors
from driftcat.runtime.releases import to_arrow
from driftcat.scoring.predictions import update_predictions
from driftcat.store.schemas import VERSIONED, columns
from driftcat.store.stored_ids import for_ids
from driftcat.store.writing.rejects import without_removed
from driftcat.store.writing.transaction import Transaction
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
        were_revised = _had_other_texts(working, ids)
        working.append("removals", removals.join(working.table("removals"), "id", "left_anti"))
        if working.run.counts["removed"]:
            gone = count_terms(going, working.table("labels"))
            # Rewritten and not appended to, so that a term which only these articles had is gone as well.
            working.overwrite("counts", summed(working.table("counts").union(negated(gone))))
        working.for_each_table(lambda name: _delete_if_any(working, name, ids), TABLES_WITH_IDS)
        if working.has("rejects"):
            working.overwrite("rejects", without_removed(working.table("rejects"), ids))
        if not working.run.counts["removed"]:
            return
        lost = working.stage("lost terms", _terms_of_only(going, working))
        _delete_if_any(working, "terms", lost)
    update_models(working, refit_all=were_revised or _models_know_any(working, lost))
    with working.step("scoring"):
        update_predictions(working, edits=None)


def _terms_of_only(going: DataFrame, working: Transaction) -> DataFrame:
    term = F.explode(F.split("tokens", "[ \t]")).alias("term")
    uncounted = going.select(term).distinct().join(working.table("counts"), "term", "left_anti")
    uncounted = working.stage("uncounted terms", uncounted.where(F.col("term") != ""))
    still_used = working.table("articles").select(term).join(uncounted, "term", "left_semi").distinct()
    return uncounted.join(still_used, "term", "left_anti")


def _had_other_texts(working: Transaction, ids: DataFrame) -> bool:
    """Those are no longer stored, so there is no telling which words the models have from them."""
    texts = for_ids(working.table("revisions"), ids).where("has_text").select("id", "revision").distinct()
    return not texts.groupBy("id").count().where(F.col("count") > 1).isEmpty()


def _models_know_any(working: Transaction, terms: DataFrame) -> bool:
    wanted = set(to_arrow(terms)["term"].to_pylist())
    models = (PeriodModel.from_bytes(row["model"]) for row in (working.rows("models") if wanted else []))
    return any(wanted.intersection(model.vectoriser.terms.to_pylist()) for model in models)


def _delete_if_any(working: Transaction, name: str, keys: DataFrame) -> None:
    """Looking costs a tenth of a MERGE that finds nothing."""
    if working.has(name) and not working.table(name).join(keys, keys.columns, "left_semi").isEmpty():
        working.delete(name, keys)
