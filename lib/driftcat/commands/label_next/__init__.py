"""The sheet of articles for a person to label next."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.commands.label_next.picks import picked
from driftcat.commands.label_next.writing import write_sheet
from driftcat.errors import InputError
from driftcat.model.model_set import check_top
from driftcat.model.taxonomy import Taxonomy
from driftcat.readers.inputs import read_inputs
from driftcat.runtime.releases import from_arrow, to_arrow
from driftcat.scoring.embeddings import with_embeddings
from driftcat.scoring.scores import score
from driftcat.store.one_file import one_file
from driftcat.store.snapshot import Snapshot
from driftcat.store.taxonomy import stored_taxonomy
from driftcat.writers.output import FILE_SUFFIXES, check_output

LABELS_PER_CATEGORY = 20
MOST_ROWS, MOST_BY_DEFAULT = 10_000, 2_000
MOST_SUGGESTIONS = 100
# Enough to judge an article by, and within a workbook's cell even if every character is escaped.
SHOWN_CHARACTERS = 4_000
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
        write_sheet(sheet, path, suffix, _offered(snapshot), snapshot.settings.read)
    return len(sheet)


def label_sheet(snapshot: Snapshot, rows: int | None = None, scope: SheetScope | None = None) -> DataFrame:
    return from_arrow(snapshot.spark, _sheet(snapshot, rows, scope or SheetScope()))


def _sheet(snapshot: Snapshot, rows: int | None, scope: SheetScope) -> pa.Table:
    if rows is None:
        rows = min(MOST_BY_DEFAULT, LABELS_PER_CATEGORY * len(scope.categories or snapshot.run.archive["categories"]))
    if not 1 <= rows <= MOST_ROWS:
        raise InputError(f"A sheet has from 1 to {MOST_ROWS:,} articles, not {rows:,}. Label in several rounds.")
    check_top(scope.top)
    if scope.top and (scope.random or scope.top > MOST_SUGGESTIONS):
        raise InputError(
            f"A sheet suggests at most {MOST_SUGGESTIONS} categories, and a random one none. Change `top`."
        )
    picks = pa.Table.from_pandas(
        picked(snapshot, rows, scope.years, scope.categories, scope.random), preserve_index=False
    )
    places = from_arrow(snapshot.spark, pa.table({"id": picks["id"], "place": np.arange(len(picks))}))
    articles = snapshot.table("articles").join(F.broadcast(places), "id")
    texts = to_arrow(articles.select("place", "id", "date", "year", shown("title"), shown("text"))).sort_by("place")
    columns = {name: texts[name] for name in ("id", "date", "title", "text")}
    blank = pa.nulls(len(picks), NAMES if snapshot.settings.categories.multi_label else pa.string())
    # A suggestion would sway the person whose labels are to test it.
    suggestions = {"suggestion": blank} if scope.random else _suggestions(snapshot, articles, texts, scope.top)
    if "new_subject" in picks.column_names:
        # The right category may not exist yet.
        usual_rows = pa.array(np.arange(len(picks)), mask=picks["new_subject"].is_valid().to_numpy())
        suggestions = {name: column.take(usual_rows) for name, column in suggestions.items()}
    return pa.table(
        columns | suggestions | {name: picks[name] for name in picks.column_names[1:]} | {"category": blank}
    )


def _suggestions(snapshot: Snapshot, articles: DataFrame, texts: pa.Table, top: int | None) -> dict[str, pa.Array]:
    """In the order of `texts`, and with no ancestors, since a person is not asked to give those."""
    settings, wording = snapshot.settings, _wording(snapshot)
    flat = settings.model_copy(update={"categories": settings.categories.model_copy(update={"taxonomy": None})})
    scored = score(
        with_embeddings(articles, snapshot), set(texts["year"].to_pylist()), snapshot, settings=flat, top=top
    )
    by_id = {row["id"]: row for row in to_arrow(scored).to_pylist()}
    found = [by_id[key] for key in texts["id"].to_pylist()]
    names = [wording.for_people(row["categories"]) for row in found]
    if top:
        confidences = [[round(confidence, 2) for confidence in row["confidences"]] for row in found]
        return {"suggestion": pa.array(names, NAMES), "confidences": pa.array(confidences, pa.list_(pa.float64()))}
    if settings.categories.multi_label:
        return {"suggestion": pa.array(names, NAMES)}
    return {"suggestion": pa.array([next(iter(own), None) for own in names], pa.string())}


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
