"""Bringing the models up to date with the stored articles and labels."""

from pyspark.sql import DataFrame

from driftcat.errors import InputError
from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.scoring.embeddings import encode_missing
from driftcat.store.categories import people_labels
from driftcat.store.transaction import Transaction
from driftcat.training.archive_counts import count_archive
from driftcat.training.refit_plan import RefitPlan, plan_refit


def check_categories(categories: list[str]) -> None:
    if not categories:
        raise InputError(
            "No article has a label, so there is nothing to learn from. Give some a category; "
            "if they have one, name its column with read.columns.category."
        )
    if len(categories) == 1:
        raise InputError(f"Every label is {categories[0]!r}. Label articles of at least two categories.")


def update_models(working: Transaction, refit_all: bool = False, accept: bool = False) -> None:
    with working.step("planning"):
        archive = count_archive(working)
        working.run.archive = archive.summary()
        current = [] if refit_all else working.run.models
        if not current:
            check_categories(list(archive.categories))
        if len(archive.categories) > 1:
            plan = plan_refit(current, archive, working.settings)
        else:
            working.warn("Fewer than two categories have labels, so the models were kept as they are.")
            plan = RefitPlan(kept=current)
    if working.settings.method_encoder:
        with working.step("encoding"):
            encode_missing(working, _needing_embeddings(working, archive, plan))
    if plan.due:
        # Imported late: most nights fit nothing.
        from driftcat.training.fitting import fit_due_periods

        working.run.models = fit_due_periods(working, plan, archive)
    else:
        working.run.models = plan.kept
    fitted = sum(model.fitted_run == working.run.run for model in working.run.models)
    working.run.counts |= {"models_fitted": fitted, "models_kept": len(working.run.models) - fitted}


def _needing_embeddings(working: Transaction, archive: ArchiveCounts, plan: RefitPlan) -> DataFrame:
    """A labelled article outside the sample needs none, which spares most of a large archive."""
    from driftcat.training.sampling import sampled

    articles = working.table("articles")
    unlabelled = articles.join(people_labels(working), "id", "left_anti")
    if not plan.due:
        return unlabelled
    return unlabelled.union(articles.join(sampled(working, archive, sorted(plan.due)), "id", "left_semi"))
