"""Which articles go on a sheet, and in what order."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.errors import InputError, named
from driftcat.features.documents import Documents
from driftcat.methods.picking import pick, pool_size, share_out
from driftcat.model.period import Period, years_by_period
from driftcat.monitoring.queries import first_of_subjects
from driftcat.runtime.releases import to_arrow
from driftcat.store.categories import stored_spellings
from driftcat.store.models import stored_model
from driftcat.store.snapshot import Snapshot
from driftcat.store.taxonomy import in_stored_form, stored_taxonomy
from driftcat.training.sampling import as_models_see

IN_DRAWN_ORDER = [("draw", "ascending"), ("id", "ascending")]


def picked(
    snapshot: Snapshot, rows: int, years: Collection[int], categories: Collection[str], random: bool
) -> pd.DataFrame:
    """`id`, `picked_by` and perhaps `new_subject`. Any first part is worth labelling, so a person may stop early."""
    candidates = _candidates(snapshot, years, categories, random)
    if not (sizes := Counter({row.year: row["count"] for row in candidates.groupBy("year").count().collect()})):
        raise InputError(
            "No unlabelled article is within those limits. `status --json` shows each year's articles and labels."
            if years or categories
            else "Every article in the store has a label already. Add new ones with `reindex` first."
        )
    if random:
        ids = to_arrow(candidates.orderBy("draw", "id").limit(rows)).sort_by(IN_DRAWN_ORDER)["id"]
        picks = pd.DataFrame({"id": ids.to_pylist(), "picked_by": "random"})
    else:
        periods = [_by_model(snapshot, candidates, *share) for share in _shares(snapshot, sizes, rows)]
        # With the same draw, a subject's rows would take in all the random ones that are about it.
        subjects = first_of_subjects(snapshot, candidates.withColumn("draw", F.xxhash64("draw")), rows)
        interleaved = pd.concat(periods).sort_values(["place", "id"]).drop(columns="place")
        picks = with_subjects_first(interleaved, subjects.select(["id", "terms"]).to_pandas()).head(rows)
    # If the model chose which articles could be drawn, no row represents its year.
    return picks.assign(picked_by="model") if categories else picks


def with_subjects_first(picks: pd.DataFrame, subjects: pd.DataFrame) -> pd.DataFrame:
    """An article that was drawn at random stays so, or the random rows would lack the new subjects."""
    if subjects.empty:
        return picks
    first = subjects.rename(columns={"terms": "new_subject"}).merge(picks, "left", "id").fillna({"picked_by": "model"})
    return pd.concat([first, picks[~picks.id.isin(first.id)]])


def _candidates(snapshot: Snapshot, years: Collection[int], categories: Collection[str], random: bool) -> DataFrame:
    """The unlabelled articles in scope: `id`, `year`, and a seeded random `draw`."""
    # An article whose label is under `categories.ignore` has a prediction, but a person has seen it already.
    labelled = snapshot.table("labels").where(F.col("category").isNotNull())
    unlabelled = snapshot.table("predictions").join(labelled, "id", "left_anti")
    if years:
        unlabelled = unlabelled.where(F.col("year").isin([int(year) for year in years]))
    if categories:
        known = stored_taxonomy(snapshot).with_ancestors(snapshot.run.archive["categories"])
        spellings = stored_spellings(Counter(categories), known)
        wanted = set(in_stored_form(spellings, snapshot, snapshot.settings).values())
        if unknown := sorted(wanted.difference(known)):
            raise InputError(f"The store has no category {unknown[0]!r}. It has {named(known)}.")
        unlabelled = unlabelled.where(F.arrays_overlap("categories", F.array(*map(F.lit, wanted))))
    # Each round draws afresh, or its random share would lack the doubtful articles that the last round took.
    # So does an audit, or it would repeat the random rows of a sheet that someone else is filling in.
    draw = F.xxhash64(*map(F.lit, (snapshot.settings.seed, snapshot.run.archive["labels"], random)), "id")
    return unlabelled.select("id", "year", draw.alias("draw"))


def _shares(snapshot: Snapshot, sizes: Counter[int], rows: int) -> list[tuple[Period, list[int], int]]:
    """The periods that get rows, each with its years and its number of rows."""
    archive = snapshot.run.archive
    owned = years_by_period([model.period for model in snapshot.run.models], list(map(int, archive["years"])))
    unlabelled = np.array([sum(sizes[year] for year in years) for years in owned.values()])
    labels = np.array([sum(archive["years"][str(year)]["labels"] for year in years) for years in owned.values()])
    counts = share_out(rows, unlabelled, labels, len(archive["categories"])).tolist()
    return [(period, years, count) for (period, years), count in zip(owned.items(), counts, strict=True) if count]


def _by_model(snapshot: Snapshot, candidates: DataFrame, period: Period, years: list[int], count: int) -> pd.DataFrame:
    """Picks from a seeded sample of the years' candidates, which is all that reaches the driver."""
    in_years = F.col("year").isin(years)
    drawn = candidates.where(in_years).drop("year").orderBy("draw", "id").limit(pool_size(count))
    tokens = as_models_see(snapshot.table("articles").where(in_years), snapshot)
    pool = to_arrow(tokens.join(F.broadcast(drawn), "id")).sort_by(IN_DRAWN_ORDER)
    rows, is_random = pick(stored_model(snapshot, period), Documents.from_table(pool), count)
    ids, picked_by = pool["id"].take(rows).to_pylist(), np.where(is_random, "random", "model")
    return pd.DataFrame({"id": ids, "picked_by": picked_by, "place": np.arange(len(rows)) / len(rows)})
