"""What monitoring asks of Spark. Only capped samples and sums reach the driver."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from driftcat.features.documents import Documents
from driftcat.monitoring.counting import TERMS_READ, Counting
from driftcat.monitoring.new_subjects import ENOUGH_LABELS, NewSubject
from driftcat.monitoring.search import SAMPLE
from driftcat.monitoring.state import State, stored_new_subjects, stored_subjects
from driftcat.monitoring.subjects import Subjects
from driftcat.runtime.executors import map_in_arrow
from driftcat.runtime.releases import to_arrow
from driftcat.runtime.shipping import Shipped, ship
from driftcat.scoring.edits import Edits, in_few_tasks
from driftcat.store.categories import people_labels
from driftcat.store.snapshot import Snapshot
from driftcat.store.writing.transaction import Transaction

SUMS = "subject bigint, month string, is_category boolean, name string, amount bigint"
MEMBERS = "id string, subject int, terms string"
ROWS_PER_SUBJECT = 20


def recent_sample(snapshot: Snapshot, years: list[int]) -> pa.Table:
    return _with_tokens(_recent_ids(snapshot, years), snapshot.table("articles").where(F.col("year").isin(years)))


def both_samples(snapshot: Snapshot, years: list[int]) -> tuple[pa.Table, pa.Array]:
    """The recent sample and the tokens of the labelled one, from one pass over the articles."""
    both = _with_tokens(_recent_ids(snapshot, years).union(_labelled_ids(snapshot)), snapshot.table("articles"))
    return both.filter(~pc.field("is_labelled")), both["tokens"].filter(both["is_labelled"]).combine_chunks()


def labelled_vocabulary(snapshot: Snapshot) -> pa.Array:
    totals = snapshot.table("counts").groupBy("term").agg(F.sum("documents").alias("documents"))
    commonest = totals.where("documents > 0").orderBy(F.desc("documents"), "term")
    return to_arrow(commonest.limit(snapshot.settings.limits.vocabulary))["term"].combine_chunks()


def count_years(snapshot: Snapshot, years: list[int], counting: Counting) -> list[dict[str, Any]]:
    tables = snapshot.table("articles"), people_labels(snapshot), snapshot.table("predictions")
    return _count(_described(years, *tables), counting)


def count_edits(working: Transaction, edits: Edits, years: list[int], counting: Counting) -> list[dict[str, Any]]:
    """The edited articles as they are, less the same as they were."""
    # Every edited article that has a prediction got it in this run.
    articles = _described(years, edits.articles, edits.labels(working), working.own_rows("predictions"))
    if edits.stored:
        tables = people_labels(working.before), working.before.table("predictions")
        filed = (in_few_tasks(edits.stored.rows_of(table), edits.count) for table in tables)
        articles = articles.unionByName(_described(years, edits.old_articles, *filed).withColumn("sign", F.lit(-1)))
    return _count(articles, counting)


def subject_articles(snapshot: Snapshot) -> DataFrame:
    """One row for each unlabelled article of a new subject, with the subject's number and terms."""
    if not (new := stored_new_subjects(snapshot)) or not (subjects := stored_subjects(snapshot)):
        return snapshot.spark.createDataFrame([], MEMBERS).limit(0)
    is_recent = F.col("year").isin(State.from_json(snapshot.run.monitoring).years)
    articles = snapshot.table("articles").where(is_recent).select("id", "date", first_terms())
    unlabelled = articles.join(snapshot.table("predictions").where(is_recent), "id", "left_semi")
    shipped = ship(snapshot.spark, (subjects, new))
    return map_in_arrow(unlabelled, partial(_members, shipped), MEMBERS)


def first_of_subjects(snapshot: Snapshot, candidates: DataFrame, rows: int) -> pa.Table:
    """The `id` and `terms` of the candidates with the lowest `draw` in each new subject, for a sheet.

    They take up to half of its rows. A subject gets enough rows to found a category, even if smaller ones get none.
    """
    numbers = [subject.subject for subject in stored_new_subjects(snapshot)]
    if not numbers:
        return pa.table({"id": [], "terms": []})
    room = min(rows, max(rows // 2, ENOUGH_LABELS))
    each = min(ROWS_PER_SUBJECT, max(ENOUGH_LABELS, room // len(numbers)))
    rank = F.row_number().over(Window.partitionBy("subject").orderBy("draw", "id"))
    ranked = subject_articles(snapshot).join(candidates, "id").withColumn("rank", rank)
    size_rank = F.call_function("array_position", F.array(*map(F.lit, numbers)), F.col("subject"))
    return to_arrow(ranked.where(F.col("rank") <= each).orderBy(size_rank, "rank").limit(room).select("id", "terms"))


def draw(snapshot: Snapshot) -> Column:
    return F.xxhash64(F.lit(snapshot.settings.seed), F.lit("monitoring"), "id") / 2.0**64 + 0.5


def first_terms() -> Column:
    start = F.substring_index("tokens", " ", TERMS_READ)
    # A tab ends the title, even if the cut comes before it.
    return F.when(start.contains("\t"), start).otherwise(F.concat(start, F.lit("\t"))).alias("tokens")


def _recent_ids(snapshot: Snapshot, years: list[int]) -> DataFrame:
    """Unlabelled articles. The years may span twice the months that a search covers."""
    return _lowest(snapshot.table("predictions").where(F.col("year").isin(years)), draw(snapshot), 2 * SAMPLE, False)


def _labelled_ids(snapshot: Snapshot) -> DataFrame:
    """Equally many from each year, as far as it has them, so that a year's few labels are all seen."""
    sizes = {int(year): sizes["labels"] for year, sizes in snapshot.run.archive["years"].items()}
    size = F.expr(f"map({', '.join(f'{year}, {labels}L' for year, labels in sizes.items())})[year]")
    return _lowest(people_labels(snapshot), draw(snapshot) * size, SAMPLE, True)


def _lowest(table: DataFrame, drawn: Column, most: int, is_labelled: bool) -> DataFrame:
    ids = table.select("id", drawn.alias("draw"), F.lit(is_labelled).alias("is_labelled"))
    return ids.orderBy("draw", "id").limit(most)


def _with_tokens(ids: DataFrame, articles: DataFrame) -> pa.Table:
    """Tokens are cut after the join, so that only the sample pays for it."""
    sample = articles.join(F.broadcast(ids), "id").select("id", "date", "draw", "is_labelled", first_terms())
    return to_arrow(sample).sort_by([("draw", "ascending"), ("id", "ascending")])


def _described(years: list[int], articles: DataFrame, labels: DataFrame, predictions: DataFrame) -> DataFrame:
    """The years' articles, as `Counting` takes them. Each has a label or else a prediction."""
    articles, labels, predictions = (rows.where(F.col("year").isin(years)) for rows in (articles, labels, predictions))
    labels = labels.select("id", "categories", F.col("run").alias("label_run"))
    predictions = predictions.select("id", "categories", "category", "confidence")
    texts = articles.select("id", "date", first_terms(), F.lit(1).alias("sign"))
    return texts.join(labels.unionByName(predictions, allowMissingColumns=True), "id").drop("id")


def _count(articles: DataFrame, counting: Counting) -> list[dict[str, Any]]:
    shipped = ship(articles.sparkSession, counting)
    rows = map_in_arrow(articles, partial(_rows, shipped), SUMS)
    return to_arrow(
        rows.groupBy("subject", "month", "is_category", "name").agg(F.sum("amount").alias("amount"))
    ).to_pylist()


def _rows(shipped: Shipped[Counting], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in filter(len, batches):
        yield from shipped.value.rows(batch).to_batches()


def _members(
    shipped: Shipped[tuple[Subjects, list[NewSubject]]], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    subjects, new = shipped.value
    for batch in filter(len, batches):
        numbers, dates = subjects.assign(Documents.from_table(batch)), batch["date"].to_numpy(zero_copy_only=False)
        for subject in new:
            if len(ids := batch["id"].filter((numbers == subject.subject) & (dates >= subject.first_month))):
                number, terms = pa.scalar(subject.subject, pa.int32()), ", ".join(subject.terms)
                yield pa.record_batch(
                    {"id": ids, "subject": pa.repeat(number, len(ids)), "terms": pa.repeat(terms, len(ids))}
                )
