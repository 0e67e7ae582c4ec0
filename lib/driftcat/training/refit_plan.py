"""Deciding which periods need a new model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.methods.periods import plan_periods
from driftcat.model.period import Period, years_by_period
from driftcat.settings import Settings
from driftcat.settings.job import RefitSettings
from driftcat.store.runs import ModelRecord


@dataclass
class RefitPlan:
    kept: list[ModelRecord] = field(default_factory=list)
    # Each period to fit, with the model that stays if the new one proves clearly worse.
    due: dict[Period, ModelRecord | None] = field(default_factory=dict)


def plan_refit(models: Sequence[ModelRecord], archive: ArchiveCounts, settings: Settings) -> RefitPlan:
    if not models:
        return RefitPlan(due=dict.fromkeys(plan_periods(archive.articles, archive.labels, settings.periods)))
    plan = RefitPlan()
    owned = years_by_period([model.period for model in models], archive.articles)
    for model in models:
        if not (years := owned[model.period]):
            continue
        has_new_years = years[0] < model.first or years[-1] > model.last
        room = max(1, settings.periods.max_count - len(models) + 1) + has_new_years
        articles = {year: archive.articles[year] for year in years}
        periods = plan_periods(articles, archive.labels, settings.periods.model_copy(update={"max_count": room}))
        new_years_stand_alone = any(period.first > model.last or period.last < model.first for period in periods)
        if not new_years_stand_alone and not _is_due(model, years, archive, settings.refit):
            plan.kept.append(model)
            continue
        for period, own_years in years_by_period(periods, years).items():
            if period == model.period and not _is_due(model, own_years, archive, settings.refit):
                plan.kept.append(model)
            else:
                same_task = period.first <= model.first and model.last <= period.last
                plan.due[period] = model if same_task and _knows_the_categories(model, own_years, archive) else None
    return plan


def _is_due(model: ModelRecord, years: Collection[int], archive: ArchiveCounts, settings: RefitSettings) -> bool:
    articles, labels = archive.size(years)
    written_articles, written_labels = archive.written_since(model.checked_run, years)
    return (
        max(written_articles, abs(articles - model.articles)) > settings.article_share * model.articles
        or max(written_labels, abs(labels - model.labels)) > settings.label_share * model.labels
        # Someone who has filled in a sheet expects a better model for it, however few its rows.
        or archive.has_sheet_since(model.checked_run, years)
        or not _knows_the_categories(model, years, archive)
    )


def _knows_the_categories(model: ModelRecord, years: Collection[int], archive: ArchiveCounts) -> bool:
    """Whether it can predict all that its years are labelled with, and nothing that the archive has lost."""
    return archive.categories_in(years) <= set(model.categories) <= set(archive.categories)
