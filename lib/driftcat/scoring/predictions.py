"""Bringing the published predictions up to date with the models and the articles."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.model.period import years_by_period
from driftcat.scoring.changes import count_changed
from driftcat.scoring.edits import Edits, without_text
from driftcat.scoring.embeddings import with_embeddings
from driftcat.scoring.scores import score
from driftcat.store.categories import people_labels, stored_map
from driftcat.store.compatibility import changes_publishing
from driftcat.store.runs import ModelRecord
from driftcat.store.writing.transaction import Transaction


def update_predictions(working: Transaction, edits: Edits | None) -> None:
    """One commit, so that whoever reads the table directly never sees half a run."""
    years = list(map(int, working.run.archive["years"]))
    old, new = (_model_of_year(run.models, years) for run in (working.before.run, working.run))
    rescores_all = changes_publishing(working.before, working)
    stale_years = [year for year in new if rescores_all or new[year] != old.get(year)]
    if stale_years:
        _score_years(working, stale_years, edits, is_all=len(stale_years) == len(new))
        if working.before.has("predictions"):
            working.run.counts["changed_categories"] = count_changed(working.before, working)
    elif edits:
        _score_edits(working, edits)
        if edits.stored:
            working.run.counts["changed_categories"] = count_changed(working.before, working, edits.stored)


def _score_years(working: Transaction, years: list[int], edits: Edits | None, is_all: bool) -> None:
    articles, labels, is_stale = working.table("articles"), people_labels(working), F.col("year").isin(years)
    if is_all:
        working.overwrite("predictions", _predictions(working, articles, labels, years))
        return
    scope = without_text(articles.where(is_stale))
    if edits:
        scope, years = scope.unionByName(edits.articles.where(~is_stale)), sorted({*years, *edits.years})
    working.replace("predictions", scope.select("id"), _predictions(working, scope, labels, years))


def _score_edits(working: Transaction, edits: Edits) -> None:
    # Corrections from all years need no model, unless a label is ignored and so leaves its article to one.
    years = edits.unlabelled_years if all(stored_map(working).values()) else edits.years
    predictions = _predictions(working, edits.articles, edits.labels(working), years)
    if edits.stored.listed is None:
        working.replace("predictions", edits.ids, predictions)
    else:
        working.supersede("predictions", edits.stored, predictions)


def _predictions(working: Transaction, articles: DataFrame, labels: DataFrame, years: list[int]) -> DataFrame:
    unlabelled = articles.join(labels.select("id"), "id", "left_anti")
    return score(with_embeddings(unlabelled, working), years, working).withColumn("run", F.lit(working.run.run))


def _model_of_year(models: list[ModelRecord], years: list[int]) -> dict[int, object]:
    owned = years_by_period([model.period for model in models], years)
    return {year: (model.period, model.fitted_run) for model in models for year in owned[model.period]}
