"""The sheet of articles for a person to label next."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.errors import InputError, named
from driftcat.features.documents import Documents
from driftcat.methods.picking import pick, pool_size, share_out
from driftcat.model.period import Period, years_by_period
from driftcat.readers.inputs import read_inputs
from driftcat.runtime.releases import from_arrow, to_arrow
from driftcat.store.categories import stored_spellings
from driftcat.store.models import stored_model
from driftcat.store.one_file import one_file
from driftcat.store.snapshot import Snapshot
from driftcat.training.sampling import as_models_see
from driftcat.writers.formats import WRITERS, write_workbook
from driftcat.writers.output import FILE_SUFFIXES, check_output

LABELS_PER_CATEGORY = 20
MOST_ROWS = 10_000
# Enough to judge an article by, and within a workbook's cell even if every character is escaped.
SHOWN_CHARACTERS = 4_000
IN_DRAWN_ORDER = [("draw", "ascending"), ("id", "ascending")]


@dataclass(frozen=True)
class SheetScope:
    """The years and the predicted categories that a sheet is limited to, if any, and whether it is all random."""

    years: Collection[int] = ()
    categories: Collection[str] = ()
    random: bool = False


def write_label_sheet(snapshot: Snapshot, rows: int | None, output: str, scope: SheetScope) -> int:
    """Returns the number of articles written."""
    suffix = check_output(output, FILE_SUFFIXES)
    _keep_filled_sheet(snapshot, output)
    sheet = _sheet(snapshot, rows, scope)
    with one_file(output, snapshot.store) as path:
        if suffix == ".xlsx":
            write_workbook(sheet.schema, sheet.to_batches(), path, {"category": _offered(snapshot)})
        else:
            WRITERS[suffix](sheet.schema, sheet.to_batches(), path)
    return len(sheet)


def label_sheet(snapshot: Snapshot, rows: int | None = None, scope: SheetScope | None = None) -> DataFrame:
    return from_arrow(snapshot.spark, _sheet(snapshot, rows, scope or SheetScope()))


def _sheet(snapshot: Snapshot, rows: int | None, scope: SheetScope) -> pa.Table:
    """The picks are in an order in which any first part is worth labelling, so a person may stop early."""
    if rows is None:
        rows = min(MOST_ROWS, LABELS_PER_CATEGORY * len(scope.categories or snapshot.run.archive["categories"]))
    if not 1 <= rows <= MOST_ROWS:
        raise InputError(f"A sheet has from 1 to {MOST_ROWS:,} articles, not {rows:,}. Label in several rounds.")
    candidates = _candidates(snapshot, scope)
    if not (sizes := Counter({row.year: row["count"] for row in candidates.groupBy("year").count().collect()})):
        raise InputError(
            "No unlabelled article is within those limits. `status --json` shows each year's articles and labels."
            if scope.years or scope.categories
            else "Every article in the store has a label already. Add new ones with `reindex` first."
        )
    if scope.random:
        picks = _at_random(candidates, rows)
    else:
        picks = pa.concat_tables(_by_model(snapshot, candidates, *share) for share in _shares(snapshot, sizes, rows))
    if scope.categories:
        # The model chose which articles could be drawn, so no row represents its year.
        picks = picks.set_column(picks.column_names.index("picked_by"), "picked_by", pa.repeat("model", len(picks)))
    articles = snapshot.table("articles").select("id", "date", shown("title"), shown("text"))
    found = to_arrow(articles.join(F.broadcast(from_arrow(snapshot.spark, picks.combine_chunks())), "id"))
    sheet = found.sort_by([("place", "ascending"), ("id", "ascending")]).drop_columns("place")
    return sheet.append_column("category", pa.nulls(len(sheet), pa.string()))


def _candidates(snapshot: Snapshot, scope: SheetScope) -> DataFrame:
    """The unlabelled articles in scope: `id`, `year`, the predicted `category`, and a seeded random `draw`."""
    # An article whose label is under `categories.ignore` has a prediction, but a person has seen it already.
    labelled = snapshot.table("labels").where(F.col("category").isNotNull())
    unlabelled = snapshot.table("predictions").join(labelled, "id", "left_anti")
    if scope.years:
        unlabelled = unlabelled.where(F.col("year").isin([int(year) for year in scope.years]))
    if scope.categories:
        known = snapshot.run.archive["categories"]
        wanted = set(stored_spellings(Counter(scope.categories), known).values())
        if unknown := sorted(wanted.difference(known)):
            raise InputError(f"The store has no category {unknown[0]!r}. It has {named(known)}.")
        unlabelled = unlabelled.where(F.col("category").isin(list(wanted)))
    # Each round draws afresh, or its random share would lack the doubtful articles that the last round took.
    # So does an audit, or it would repeat the random rows of a sheet that someone else is filling in.
    draw = F.xxhash64(*map(F.lit, (snapshot.settings.seed, snapshot.run.archive["labels"], scope.random)), "id")
    return unlabelled.select("id", "year", "category", draw.alias("draw"))


def _at_random(candidates: DataFrame, rows: int) -> pa.Table:
    """With no suggestions, which would sway the person whose labels are to test them."""
    ids = to_arrow(candidates.orderBy("draw", "id").limit(rows)).sort_by(IN_DRAWN_ORDER)["id"]
    return _picks(ids, pa.nulls(len(ids), pa.string()), np.ones(len(ids), bool))


def _shares(snapshot: Snapshot, sizes: Counter[int], rows: int) -> list[tuple[Period, list[int], int]]:
    """The periods that get rows, each with its years and its number of rows."""
    archive = snapshot.run.archive
    owned = years_by_period([model.period for model in snapshot.run.models], list(map(int, archive["years"])))
    unlabelled = np.array([sum(sizes[year] for year in years) for years in owned.values()])
    labels = np.array([sum(archive["years"][str(year)]["labels"] for year in years) for years in owned.values()])
    counts = share_out(rows, unlabelled, labels, len(archive["categories"])).tolist()
    return [(period, years, count) for (period, years), count in zip(owned.items(), counts, strict=True) if count]


def _by_model(snapshot: Snapshot, candidates: DataFrame, period: Period, years: list[int], count: int) -> pa.Table:
    """Picks from a seeded sample of the years' candidates, which is all that reaches the driver."""
    in_years = F.col("year").isin(years)
    drawn = candidates.where(in_years).drop("year").orderBy("draw", "id").limit(pool_size(count))
    tokens = as_models_see(snapshot.table("articles").where(in_years), snapshot)
    pool = to_arrow(tokens.join(F.broadcast(drawn), "id")).sort_by(IN_DRAWN_ORDER)
    rows, is_random = pick(stored_model(snapshot, period), Documents.from_table(pool), count)
    return _picks(pool["id"].take(rows), pool["category"].take(rows), is_random)


def _picks(ids: pa.Array, suggestions: pa.Array, is_random: np.ndarray) -> pa.Table:
    picked_by = pa.array(np.where(is_random, "random", "model").tolist(), pa.string())
    # Sorting by place interleaves the periods.
    place = np.arange(len(ids)) / len(ids)
    return pa.table({"id": ids, "suggestion": suggestions, "picked_by": picked_by, "place": place})


def _offered(snapshot: Snapshot) -> list[str]:
    """The models' categories, since one that is too new for them may be a typing mistake."""
    predicted = {category for model in snapshot.run.models for category in model.categories}
    return list(snapshot.settings.categories.allowed) or sorted(predicted)


def shown(name: str) -> Column:
    start = F.concat(F.substring(name, 1, SHOWN_CHARACTERS - 1), F.lit("…"))
    return F.when(F.length(name) > SHOWN_CHARACTERS, start).otherwise(F.col(name)).alias(name)


def _keep_filled_sheet(snapshot: Snapshot, output: str) -> None:
    """Refuse to write over labels that a person has given and that the store does not have."""
    store = snapshot.store
    if store.files.exists(output):
        records = read_inputs(store.spark, [output], snapshot.settings.read)
        stored = snapshot.table("labels").where(F.col("category").isNotNull())
        if unsaved := records.where(F.col("category").isNotNull()).join(stored, "id", "left_anti").count():
            raise InputError(
                f"{output} holds {unsaved:,} labels that the store does not have. "
                "Pass it to `reindex` first, or choose another name for the new sheet."
            )
