"""Converting the tables that an earlier format wrote. migrations.py converts what is read from them."""

from contextlib import suppress
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.migrations import FORMAT, LISTS
from driftcat.readers.records import CLEAR_LABEL
from driftcat.store.compatibility import reading_digest
from driftcat.store.damage import DamageError
from driftcat.store.history import readable_runs, retained
from driftcat.store.runs import Run
from driftcat.store.snapshot import Snapshot
from driftcat.store.writing.rejects import without_removed
from driftcat.store.writing.transaction import Transaction


def upgrade(working: Transaction, written_by: Run) -> None:
    """The tables hold what `written_by` left in them."""
    if written_by.format < 2:
        with working.step("upgrading the store"):
            _recover_undone_records(working, written_by)
            _drop_hidden_rows(working)
            _recover_sent_categories(working, written_by)
            # They are read with their new columns filled in. A MERGE would not add those.
            for name in filter(working.has, LISTS):
                working.overwrite(name, working.table(name))
            if working.has("files"):
                # Format 1 took its digest in another way, and every file with a reject would be read again.
                digest = F.lit(reading_digest(Snapshot(working.store, written_by).settings))
                working.overwrite("files", working.table("files").withColumn("reader", digest))
            if working.has("rejects") and working.has("removals"):
                working.overwrite("rejects", without_removed(working.table("rejects"), working.table("removals")))
    working.run.format = FORMAT


def _drop_hidden_rows(working: Transaction) -> None:
    """A session's defaults could turn deletion vectors on, which leave deleted rows in the files."""
    for name in list(working.run.tables):
        if any(file.startswith("deletion_vector_") for file in working.store.names(name)):
            working.overwrite(name, working.table(name))


def _recover_sent_categories(working: Transaction, written_by: Run) -> None:
    """Format 1 kept only a hash of each record. Trying each category in it shows which one the record gave."""
    if not working.has("revisions"):
        return
    names = F.lit([*written_by.archive["label_names"], CLEAR_LABEL])
    content = F.when(F.col("has_text"), F.col("content")).otherwise(F.xxhash64(F.lit("")))

    def gives_the_hash(name: Column) -> Column:
        return F.xxhash64("id", content, name, "updated_at") == F.col("revision")

    revisions = (
        working.table("revisions")
        .drop("categories")
        .join(working.table("articles").select("id", "content"), "id", "left")
    )
    sent = F.when(F.col("has_label"), F.get(F.filter(names, gives_the_hash), 0))
    working.overwrite("revisions", revisions.withColumn("categories", F.when(sent.isNotNull(), F.array(sent))))


def _recover_undone_records(working: Transaction, written_by: Run) -> None:
    """Format 1 marked whole files as undone. Their records are in the versions that each rollback replaced."""
    runs, _ = readable_runs(working.store)
    rolled_back = {run.run - 1 for run in runs if run.command.startswith("rollback") and run.run <= written_by.run}
    taken: list[DataFrame] = []
    for run in retained(runs, runs[-1].vacuumed_until):
        with suppress(DamageError):
            if run.run in rolled_back:
                taken.append(Snapshot(working.store, run).table("revisions").select("id", "revision"))
    if taken:
        undone = reduce(DataFrame.union, taken).join(working.table("revisions"), ["id", "revision"], "left_anti")
        working.overwrite("undone", undone.join(working.table("removals"), "id", "left_anti").distinct())
