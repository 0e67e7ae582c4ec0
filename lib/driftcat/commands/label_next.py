"""The sheet of articles for a person to label next."""

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.errors import InputError
from driftcat.features.documents import Documents
from driftcat.methods.picking import pick, pool_size, share_out
from driftcat.model.period import Period, years_by_period
from driftcat.model.period_model import PeriodModel
from driftcat.readers.frames import read_records
from driftcat.readers.listing import list_inputs
from driftcat.store.snapshot import Snapshot
from driftcat.training.sampling import as_models_see
from driftcat.writers.frames import write_frame

LABELS_PER_CATEGORY = 20
MOST_ROWS = 10_000
# Enough to judge an article by, and within a workbook's cell even if every character is escaped.
SHOWN_CHARACTERS = 4_000


def write_label_sheet(snapshot: Snapshot, rows: int | None, output: str) -> int:
    """Returns the number of articles written."""
    _keep_filled_sheet(snapshot, output)
    sheet = label_sheet(snapshot, rows)
    write_frame(sheet, output)
    return sheet.count()


def label_sheet(snapshot: Snapshot, rows: int | None = None) -> DataFrame:
    """The picks are in an order in which any first part is worth labelling, so a person may stop early."""
    if rows is None:
        rows = min(MOST_ROWS, LABELS_PER_CATEGORY * len(snapshot.run.archive["categories"]))
    if not 1 <= rows <= MOST_ROWS:
        raise InputError(f"A sheet has from 1 to {MOST_ROWS:,} articles, not {rows:,}. Label in several rounds.")
    if not (picks := [table for share in _shares(snapshot, rows) if (table := _picks(snapshot, *share))]):
        raise InputError("Every article in the store has a label already. Add new ones with `reindex` first.")
    spark = snapshot.spark
    articles = snapshot.table("articles").select("id", "date", shown("title"), shown("text"))
    found = articles.join(F.broadcast(spark.createDataFrame(pa.concat_tables(picks))), "id").toArrow()
    sheet = found.sort_by([("place", "ascending"), ("id", "ascending")]).drop_columns("place")
    return spark.createDataFrame(sheet.append_column("category", pa.nulls(len(sheet), pa.string())))


def _shares(snapshot: Snapshot, rows: int) -> list[tuple[Period, list[int], int]]:
    """The periods that get rows, each with its years and its number of rows."""
    archive = snapshot.run.archive
    owned = years_by_period([model.period for model in snapshot.run.models], list(map(int, archive["years"])))
    articles, labels = (
        np.array([sum(archive["years"][str(year)][name] for year in years) for years in owned.values()])
        for name in ("articles", "labels")
    )
    counts = share_out(rows, articles - labels, labels, len(archive["categories"])).tolist()
    return [(period, years, count) for (period, years), count in zip(owned.items(), counts, strict=True) if count]


def _picks(snapshot: Snapshot, period: Period, years: list[int], count: int) -> pa.Table | None:
    if not (pool := _pool(snapshot, years, pool_size(count))):
        return None
    model = PeriodModel.from_bytes(snapshot.rows("models", "period", [str(period)])[0]["model"])
    rows, is_random = pick(model, Documents.from_table(pool), count)
    return pa.table(
        {
            "id": pool["id"].take(rows),
            "suggestion": pool["category"].take(rows),
            "picked_by": pa.array(np.where(is_random, "random", "model").tolist(), pa.string()),
            # Interleaves the periods.
            "place": np.arange(len(rows)) / count,
        }
    )


def _pool(snapshot: Snapshot, years: list[int], size: int) -> pa.Table:
    """A seeded sample of the years' unlabelled articles, in random order. It is all that reaches the driver."""
    settings, in_years = snapshot.settings, F.col("year").isin(years)
    # Each round draws afresh, or its random share would lack the doubtful articles that the last round took.
    draw = F.xxhash64(F.lit(settings.seed), F.lit(snapshot.run.archive["labels"]), "id").alias("draw")
    # An article whose label is under `categories.ignore` has a prediction, but a person has seen it already.
    labelled = snapshot.table("labels").where(in_years & F.col("category").isNotNull())
    unlabelled = snapshot.table("predictions").where(in_years).join(labelled, "id", "left_anti")
    drawn = unlabelled.select("id", "category", draw).orderBy("draw", "id").limit(size)
    tokens = as_models_see(snapshot.table("articles").where(in_years), snapshot)
    return tokens.join(F.broadcast(drawn), "id").toArrow().sort_by([("draw", "ascending"), ("id", "ascending")])


def shown(name: str) -> Column:
    start = F.concat(F.substring(name, 1, SHOWN_CHARACTERS - 1), F.lit("…"))
    return F.when(F.length(name) > SHOWN_CHARACTERS, start).otherwise(F.col(name)).alias(name)


def _keep_filled_sheet(snapshot: Snapshot, output: str) -> None:
    """Refuse to write over labels that a person has given and that the store does not have."""
    store = snapshot.store
    if store.files.exists(output):
        records = read_records(store.spark, list_inputs(store.spark, [output]), snapshot.settings.read)
        stored = snapshot.table("labels").where(F.col("category").isNotNull())
        if unsaved := records.where(F.col("category").isNotNull()).join(stored, "id", "left_anti").count():
            raise InputError(
                f"{output} holds {unsaved:,} labels that the store does not have. "
                "Pass it to `reindex` first, or choose another name for the new sheet."
            )
