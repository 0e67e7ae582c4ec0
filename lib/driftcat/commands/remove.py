"""Taking articles out of every table, for good."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.readers.ids import read_ids
from driftcat.runtime.executors import check_executors
from driftcat.runtime.threads import side_by_side
from driftcat.scoring.predictions import update_predictions
from driftcat.store.runs import Run
from driftcat.store.store import Store
from driftcat.store.transaction import Transaction, transaction
from driftcat.training.term_counts import count_terms, negated, summed
from driftcat.training.update import update_models

TABLES_WITH_IDS = [
    "articles",
    "labels",
    "revisions",
    "rejects",
    "pseudo_labels",
    "held_out",
    "predictions",
    "embeddings",
]


def remove(store: Store, ids_file: str) -> Run:
    store.last_run()
    with transaction(store, "remove") as working:
        ids = sorted(set(read_ids(store.spark, ids_file, working.settings.read)))
        take_out(working, working.frame_of("removals", [{"id": article, "run": working.run.run} for article in ids]))
        if unknown := len(ids) - working.run.counts["removed"]:
            working.warn(f"{unknown:,} of the ids are not in the store. They will be kept out if they arrive.")
    return working.run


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
    if working.run.counts["removed"]:
        with working.step("removing"):
            words = F.explode(F.split("tokens", "[ \t]")).alias("term")
            lost = going.select(words).distinct().join(working.table("counts"), "term", "left_anti")
            _delete_if_any(working, "terms", working.stage("lost terms", lost))
        update_models(working)
        with working.step("scoring"):
            update_predictions(working, edits=None)


def _delete_if_any(working: Transaction, name: str, keys: DataFrame) -> None:
    """Looking costs a tenth of a MERGE that finds nothing."""
    if not working.table(name).join(keys, keys.columns, "left_semi").isEmpty():
        working.delete(name, keys)
