"""Bringing the published predictions up to date with the models and the articles."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.model.period import years_by_period
from driftcat.scoring.changes import count_changed
from driftcat.scoring.edits import Edits
from driftcat.scoring.embeddings import with_embeddings
from driftcat.scoring.scores import score
from driftcat.store.categories import people_labels
from driftcat.store.compatibility import changes_publishing
from driftcat.store.runs import ModelRecord
from driftcat.store.writing.transaction import Transaction


def update_predictions(working: Transaction, edits: Edits | None) -> None:
    """One commit, so that whoever reads the table directly never sees half a run."""
    years = list(map(int, working.run.archive["years"]))
    old, new = (_model_of_year(run.models, years) for run in (working.before.run, working.run))
    rescores_all = changes_publishing(working.before, working)
    stale_years = [year for year in new if rescores_all or new[year] != old.get(year)]
    if not stale_years and not edits:
        return
    articles, is_stale = working.table("articles"), F.col("year").isin(stale_years)
    scope, labels, resent = articles.where(is_stale), people_labels(working), None
    if edits and stale_years:
        scope = scope.unionByName(edits.among(articles.where(~is_stale)))
    elif edits:
        scope, labels, resent = edits.among(articles), edits.around(labels), edits.stored

    def predictions(years: list[int]) -> DataFrame:
        unlabelled = scope.join(labels.select("id"), "id", "left_anti")
        return score(with_embeddings(unlabelled, working), years, working).withColumn("run", F.lit(working.run.run))

    if len(stale_years) == len(new):
        scope = articles
        working.overwrite("predictions", predictions(stale_years))
    else:
        years = sorted({*stale_years, *(edits.years if edits else [])})
        if edits and edits.only_new and not stale_years:
            working.append("predictions", predictions(years))
            return
        working.replace("predictions", scope.select("id"), predictions(years))
    if working.before.has("predictions"):
        working.run.counts["changed_categories"] = count_changed(working.before, working, resent)


def _model_of_year(models: list[ModelRecord], years: list[int]) -> dict[int, object]:
    owned = years_by_period([model.period for model in models], years)
    return {year: (model.period, model.fitted_run) for model in models for year in owned[model.period]}
