"""The sheet of articles for a person to label next."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.errors import InputError, named
from driftcat.features.documents import Documents
from driftcat.methods.picking import pick, pool_size, share_out
from driftcat.model.model_set import check_top
from driftcat.model.period import Period, years_by_period
from driftcat.model.ranking import Ranked
from driftcat.model.taxonomy import Taxonomy
from driftcat.readers.categories import SHEET_SEPARATOR
from driftcat.readers.inputs import read_inputs
from driftcat.runtime.releases import from_arrow, to_arrow
from driftcat.store.categories import stored_spellings
from driftcat.store.models import stored_models
from driftcat.store.one_file import one_file
from driftcat.store.snapshot import Snapshot
from driftcat.store.taxonomy import in_stored_form, stored_taxonomy
from driftcat.training.sampling import as_models_see
from driftcat.writers.output import FILE_SUFFIXES, check_output
from driftcat.writers.sheets import write_sheet

LABELS_PER_CATEGORY = 20
MOST_ROWS, MOST_BY_DEFAULT = 10_000, 2_000
MOST_SUGGESTIONS = 100
# Enough to judge an article by, and within a workbook's cell even if every character is escaped.
SHOWN_CHARACTERS = 4_000
IN_DRAWN_ORDER = [("draw", "ascending"), ("id", "ascending")]
NAMES = pa.list_(pa.string())


@dataclass(frozen=True)
class SheetScope:
    """The years and the predicted categories that a sheet is limited to, if any, and whether it is all random.

    With `top` it suggests that many of the likeliest categories, in place of those that are published.
    """

    years: Collection[int] = ()
    categories: Collection[str] = ()
    random: bool = False
    top: int | None = None


def write_label_sheet(snapshot: Snapshot, rows: int | None, output: str, scope: SheetScope) -> int:
    """Returns the number of articles written."""
    suffix = check_output(output, FILE_SUFFIXES)
    _keep_filled_sheet(snapshot, output)
    sheet = _sheet(snapshot, rows, scope)
    with one_file(output, snapshot.store) as path:
        write_sheet(
            sheet, path, suffix, _offered(snapshot), snapshot.settings.read.category_separator or SHEET_SEPARATOR
        )
    return len(sheet)


def label_sheet(snapshot: Snapshot, rows: int | None = None, scope: SheetScope | None = None) -> DataFrame:
    return from_arrow(snapshot.spark, _sheet(snapshot, rows, scope or SheetScope()))


def _sheet(snapshot: Snapshot, rows: int | None, scope: SheetScope) -> pa.Table:
    """The picks are in an order in which any first part is worth labelling, so a person may stop early."""
    if rows is None:
        rows = min(MOST_BY_DEFAULT, LABELS_PER_CATEGORY * len(scope.categories or snapshot.run.archive["categories"]))
    if not 1 <= rows <= MOST_ROWS:
        raise InputError(f"A sheet has from 1 to {MOST_ROWS:,} articles, not {rows:,}. Label in several rounds.")
    check_top(scope.top)
    if scope.top and (scope.random or scope.top > MOST_SUGGESTIONS):
        raise InputError(
            f"A sheet suggests at most {MOST_SUGGESTIONS} categories, and a random one none. Change `top`."
        )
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
        picks = pa.concat_tables(
            _by_model(snapshot, candidates, scope.top, *share) for share in _shares(snapshot, sizes, rows)
        )
    if scope.categories:
        # The model chose which articles could be drawn, so no row represents its year.
        picks = picks.set_column(picks.column_names.index("picked_by"), "picked_by", pa.repeat("model", len(picks)))
    articles = snapshot.table("articles").select("id", "date", shown("title"), shown("text"))
    found = to_arrow(articles.join(F.broadcast(from_arrow(snapshot.spark, picks.combine_chunks())), "id"))
    sheet = found.sort_by([("place", "ascending"), ("id", "ascending")]).drop_columns("place")
    multi_label = snapshot.settings.categories.multi_label
    if not scope.top:
        sheet = sheet.drop_columns("confidences")
    if not (scope.top or multi_label):
        only = pa.array([next(iter(names), None) for names in sheet["suggestion"].to_pylist()], pa.string())
        sheet = sheet.set_column(sheet.column_names.index("suggestion"), "suggestion", only)
    return sheet.append_column("category", pa.nulls(len(sheet), NAMES if multi_label else pa.string()))


def _candidates(snapshot: Snapshot, scope: SheetScope) -> DataFrame:
    """The unlabelled articles in scope: `id`, `year`, and a seeded random `draw`."""
    # An article whose label is under `categories.ignore` has a prediction, but a person has seen it already.
    labelled = snapshot.table("labels").where(F.col("category").isNotNull())
    unlabelled = snapshot.table("predictions").join(labelled, "id", "left_anti")
    if scope.years:
        unlabelled = unlabelled.where(F.col("year").isin([int(year) for year in scope.years]))
    if scope.categories:
        known = stored_taxonomy(snapshot).with_ancestors(snapshot.run.archive["categories"])
        spellings = stored_spellings(Counter(scope.categories), known)
        wanted = set(in_stored_form(spellings, snapshot, snapshot.settings).values())
        if unknown := sorted(wanted.difference(known)):
            raise InputError(f"The store has no category {unknown[0]!r}. It has {named(known)}.")
        unlabelled = unlabelled.where(F.arrays_overlap("categories", F.array(*map(F.lit, wanted))))
    # Each round draws afresh, or its random share would lack the doubtful articles that the last round took.
    # So does an audit, or it would repeat the random rows of a sheet that someone else is filling in.
    draw = F.xxhash64(*map(F.lit, (snapshot.settings.seed, snapshot.run.archive["labels"], scope.random)), "id")
    return unlabelled.select("id", "year", draw.alias("draw"))


def _at_random(candidates: DataFrame, rows: int) -> pa.Table:
    """With no suggestions, which would sway the person whose labels are to test them."""
    ids = to_arrow(candidates.orderBy("draw", "id").limit(rows)).sort_by(IN_DRAWN_ORDER)["id"]
    return _picks(ids, [Ranked([], [])] * len(ids), np.ones(len(ids), bool))


def _shares(snapshot: Snapshot, sizes: Counter[int], rows: int) -> list[tuple[Period, list[int], int]]:
    """The periods that get rows, each with its years and its number of rows."""
    archive = snapshot.run.archive
    owned = years_by_period([model.period for model in snapshot.run.models], list(map(int, archive["years"])))
    unlabelled = np.array([sum(sizes[year] for year in years) for years in owned.values()])
    labels = np.array([sum(archive["years"][str(year)]["labels"] for year in years) for years in owned.values()])
    counts = share_out(rows, unlabelled, labels, len(archive["categories"])).tolist()
    return [(period, years, count) for (period, years), count in zip(owned.items(), counts, strict=True) if count]


def _by_model(
    snapshot: Snapshot, candidates: DataFrame, top: int | None, period: Period, years: list[int], count: int
) -> pa.Table:
    """Picks from a seeded sample of the years' candidates, which is all that reaches the driver."""
    in_years = F.col("year").isin(years)
    drawn = candidates.where(in_years).drop("year").orderBy("draw", "id").limit(pool_size(count))
    tokens = as_models_see(snapshot.table("articles").where(in_years), snapshot)
    pool = to_arrow(tokens.join(F.broadcast(drawn), "id")).sort_by(IN_DRAWN_ORDER)
    documents, models = Documents.from_table(pool), stored_models(snapshot, years)
    rows, is_random = pick(models.model(period), documents, count)
    # A person is not asked to give the ancestors.
    found = replace(models, taxonomy=Taxonomy()).predict(documents.take(rows).compacted(), years[:1] * len(rows), top)
    wording = _wording(snapshot)
    suggestions = [Ranked(wording.for_people(one.categories), one.confidences) for one in found]
    return _picks(pool["id"].take(rows), suggestions, is_random)


def _picks(ids: pa.Array, suggestions: list[Ranked], is_random: np.ndarray) -> pa.Table:
    confidences = [[round(confidence, 2) for confidence in own.confidences] for own in suggestions]
    return pa.table(
        {
            "id": ids,
            "suggestion": pa.array([own.categories for own in suggestions], NAMES),
            "confidences": pa.array(confidences, pa.list_(pa.float64())),
            "picked_by": pa.array(np.where(is_random, "random", "model").tolist(), pa.string()),
            # Sorting by place interleaves the periods.
            "place": np.arange(len(ids)) / len(ids),
        }
    )


def _offered(snapshot: Snapshot) -> list[str]:
    """The models' categories, since one that is too new for them may be a typing mistake."""
    predicted = {category for model in snapshot.run.models for category in model.categories}
    return list(snapshot.settings.categories.allowed) or sorted(_wording(snapshot).for_people(predicted))


def _wording(snapshot: Snapshot) -> Taxonomy:
    """For display names, unless labels must be written as `categories.allowed` has them."""
    return Taxonomy() if snapshot.settings.categories.allowed else stored_taxonomy(snapshot)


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
