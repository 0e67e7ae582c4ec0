"""Bringing the published predictions up to date with the models and the articles."""

from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.model.period import years_by_period
from driftcat.scoring.changes import count_changed
from driftcat.scoring.embeddings import with_embeddings
from driftcat.scoring.scores import score
from driftcat.store.categories import people_labels
from driftcat.store.compatibility import changes_publishing
from driftcat.store.runs import ModelRecord
from driftcat.store.writing.transaction import Transaction


@dataclass(frozen=True)
class Edits:
    """The articles that a run changed."""

    ids: DataFrame
    # The runs that wrote those articles. Filtering on them lets Delta skip every other file.
    runs: list[int]
    years: list[int]
    only_new: bool

    def among(self, articles: DataFrame) -> DataFrame:
        return articles.where(F.col("run").isin(self.runs)).join(self.ids, "id", "left_semi")


def update_predictions(working: Transaction, edits: Edits | None) -> None:
    """One commit, so that whoever reads the table directly never sees half a run."""
    years = list(map(int, working.run.archive["years"]))
    old, new = (_model_of_year(run.models, years) for run in (working.before.run, working.run))
    rescores_all = changes_publishing(working.before, working)
    stale_years = [year for year in new if rescores_all or new[year] != old.get(year)]
    if not stale_years and not edits:
        return
    articles, is_stale = working.table("articles"), F.col("year").isin(stale_years)
    scope = articles.where(is_stale)
    if edits:
        scope = scope.unionByName(edits.among(articles.where(~is_stale)))

    def predictions(years: list[int]) -> DataFrame:
        unlabelled = scope.join(people_labels(working).select("id"), "id", "left_anti")
        return score(with_embeddings(unlabelled, working), years, working).withColumn("run", F.lit(working.run.run))

    if len(stale_years) == len(new):
        scope, rescored = articles, None
        working.overwrite("predictions", predictions(stale_years))
    else:
        years = sorted({*stale_years, *(edits.years if edits else [])})
        if edits and edits.only_new and not stale_years:
            working.append("predictions", predictions(years))
            return
        # Spark knows the edits to be few, and broadcasts them.
        rescored = edits.ids if edits and not stale_years else scope.select("id")
        working.replace("predictions", scope.select("id"), predictions(years))
    if working.before.has("predictions"):
        working.run.counts["changed_categories"] = count_changed(working.before, working, rescored)


def _model_of_year(models: list[ModelRecord], years: list[int]) -> dict[int, object]:
    owned = years_by_period([model.period for model in models], years)
    return {year: (model.period, model.fitted_run) for model in models for year in owned[model.period]}
