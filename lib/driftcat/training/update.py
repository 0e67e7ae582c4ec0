"""Bringing models and predictions up to date with the stored articles and labels."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.errors import InputError
from driftcat.ingest.applying import Edits
from driftcat.model.period import years_by_period
from driftcat.scoring.changes import count_changed
from driftcat.scoring.embeddings import encode_missing, with_embeddings
from driftcat.scoring.scores import score
from driftcat.store.categories import people_labels
from driftcat.store.runs import ModelRecord
from driftcat.store.transaction import Transaction
from driftcat.training.archive_counts import Census, take_census
from driftcat.training.refit_plan import RefitPlan, plan_refit


def check_categories(categories: list[str]) -> None:
    if not categories:
        raise InputError(
            "No article has a label, so there is nothing to learn from. Give some a category; "
            "if they have one, name its column with read.columns.category."
        )
    if len(categories) == 1:
        raise InputError(f"Every label is {categories[0]!r}. Label articles of at least two categories.")


def refresh(store: Transaction, edits: Edits | None, refit_all: bool = False) -> None:
    with store.step("planning"):
        census = take_census(store)
        store.run.archive = census.summary()
        current = [] if refit_all else store.run.models
        if not current:
            check_categories(list(census.categories))
        if len(census.categories) > 1:
            plan = plan_refit(current, census, store.settings)
        else:
            store.warn("Fewer than two categories have labels, so the models were kept as they are.")
            plan = RefitPlan(kept=current)
    if store.settings.method_encoder:
        with store.step("encoding"):
            encode_missing(store, _needing_embeddings(store, census, plan))
    if plan.due:
        # Imported late: most nights fit nothing.
        from driftcat.training.fitting import fit_due_periods

        store.run.models = fit_due_periods(store, plan, census)
    else:
        store.run.models = plan.kept
    fitted = sum(model.fitted_run == store.run.run for model in store.run.models)
    store.run.counts |= {"models_fitted": fitted, "models_kept": len(store.run.models) - fitted}
    with store.step("scoring"):
        _update_predictions(store, census, edits)


def _needing_embeddings(store: Transaction, census: Census, plan: RefitPlan) -> DataFrame:
    """A labelled article outside the sample needs none, which spares most of a large archive."""
    from driftcat.training.sampling import sampled

    articles = store.table("articles")
    unlabelled = articles.join(people_labels(store), "id", "left_anti")
    if not plan.due:
        return unlabelled
    return unlabelled.union(articles.join(sampled(store, census, sorted(plan.due)), "id", "left_semi"))


def _update_predictions(store: Transaction, census: Census, edits: Edits | None) -> None:
    """One commit, so that whoever reads the table directly never sees half a run."""
    old, new = (_model_of_year(run.models, census) for run in (store.before.run, store.run))
    stale_years = [year for year in new if new[year] != old.get(year)]
    if not stale_years and not edits:
        return
    articles, is_stale = store.table("articles"), F.col("year").isin(stale_years)
    scope = articles.where(is_stale)
    if edits:
        scope = scope.unionByName(edits.among(articles.where(~is_stale)))

    def predictions(years: list[int]) -> DataFrame:
        unlabelled = scope.join(people_labels(store).select("id"), "id", "left_anti")
        return score(with_embeddings(unlabelled, store), years, store).withColumn("run", F.lit(store.run.run))

    if len(stale_years) == len(new):
        scope = articles
        store.overwrite("predictions", predictions(stale_years))
    else:
        years = sorted({*stale_years, *(edits.years if edits else [])})
        if edits and edits.only_new and not stale_years:
            store.append("predictions", predictions(years))
            return
        store.replace("predictions", scope.select("id"), predictions(years))
    if store.before.has("predictions"):
        store.run.counts["changed_categories"] = count_changed(store.before, store)


def _model_of_year(models: list[ModelRecord], census: Census) -> dict[int, object]:
    owned = years_by_period([model.period for model in models], census.articles)
    return {year: (model.period, model.fitted_run) for model in models for year in owned[model.period]}
