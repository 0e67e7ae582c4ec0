"""Deciding which periods need a new model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from driftcat.methods.periods import plan_periods
from driftcat.model.period import Period, years_by_period
from driftcat.settings import Settings
from driftcat.settings.job import RefitSettings
from driftcat.store.runs import ModelRecord
from driftcat.training.archive_counts import Census


@dataclass
class RefitPlan:
    kept: list[ModelRecord] = field(default_factory=list)
    # Each period to fit, with the model that stays if the new one proves clearly worse.
    due: dict[Period, ModelRecord | None] = field(default_factory=dict)


def plan_refit(models: Sequence[ModelRecord], census: Census, settings: Settings) -> RefitPlan:
    if not models:
        return RefitPlan(due=dict.fromkeys(plan_periods(census.articles, census.labels, settings.periods)))
    plan = RefitPlan()
    owned = years_by_period([model.period for model in models], census.articles)
    for model in models:
        if not (years := owned[model.period]):
            continue
        has_new_years = years[0] < model.first or years[-1] > model.last
        room = max(1, settings.periods.max_count - len(models) + 1) + has_new_years
        articles = {year: census.articles[year] for year in years}
        periods = plan_periods(articles, census.labels, settings.periods.model_copy(update={"max_count": room}))
        new_years_stand_alone = any(period.first > model.last or period.last < model.first for period in periods)
        if not new_years_stand_alone and not _is_due(model, years, census, settings.refit):
            plan.kept.append(model)
            continue
        for period, own_years in years_by_period(periods, years).items():
            if period == model.period and not _is_due(model, own_years, census, settings.refit):
                plan.kept.append(model)
            else:
                same_task = period.first <= model.first and model.last <= period.last
                plan.due[period] = model if same_task and _knows_the_categories(model, own_years, census) else None
    return plan


def _is_due(model: ModelRecord, years: Collection[int], census: Census, settings: RefitSettings) -> bool:
    articles, labels = census.size(years)
    written_articles, written_labels = census.written_since(model.checked_run, years)
    return (
        max(written_articles, abs(articles - model.articles)) > settings.article_share * model.articles
        or max(written_labels, abs(labels - model.labels)) > settings.label_share * model.labels
        # Someone who has filled in a sheet expects a better model for it, however few its rows.
        or census.has_sheet_since(model.checked_run, years)
        or not _knows_the_categories(model, years, census)
    )


def _knows_the_categories(model: ModelRecord, years: Collection[int], census: Census) -> bool:
    """Whether it can predict all that its years are labelled with, and nothing that the archive has lost."""
    return census.categories_in(years) <= set(model.categories) <= set(census.categories)
