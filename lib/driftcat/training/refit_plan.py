"""Deciding which periods need a new model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.methods.periods import WELL_LABELLED, plan_periods, stray_years
from driftcat.model.period import Period, years_by_period
from driftcat.settings import Settings
from driftcat.settings.job import RefitSettings
from driftcat.store.runs import ModelRecord


@dataclass
class RefitPlan:
    kept: list[ModelRecord] = field(default_factory=list)
    # Each period to fit, with the model that has scored its years, and that stays if the new one fails the check.
    due: dict[Period, ModelRecord | None] = field(default_factory=dict)

    @property
    def periods(self) -> list[Period]:
        return sorted([*self.due, *(model.period for model in self.kept)])


def plan_refit(models: Sequence[ModelRecord], archive: ArchiveCounts, settings: Settings) -> RefitPlan:
    if not models:
        return RefitPlan(due=dict.fromkeys(plan_periods(archive.articles, archive.labels, settings.periods)))
    plan, strays = RefitPlan(), stray_years(archive.articles, archive.labels)
    newest = max(archive.articles.keys() - strays)
    owned = years_by_period([model.period for model in models], archive.articles)
    for model in models:
        years = owned[model.period]
        if not (usual_years := sorted(set(years) - strays)):
            continue
        has_new_years = usual_years[0] < model.first or usual_years[-1] > model.last
        room = max(1, settings.periods.max_count - len(models) + 1) + has_new_years
        limits = settings.periods.model_copy(update={"max_count": room})
        periods = plan_periods(archive.articles, archive.labels, limits, within=years)
        has_new_shape = (
            any(period.first > model.last or period.last < model.first for period in periods)
            or (len(periods) > 1 and periods[-1].last == newest)
            or (model.last > newest and model.last in strays)
        )
        if not has_new_shape and not _is_due(model, years, archive, settings.refit, newest):
            plan.kept.append(model)
            continue
        for period, own_years in years_by_period(periods, years).items():
            if period == model.period and not _is_due(model, own_years, archive, settings.refit, newest):
                plan.kept.append(model)
            else:
                plan.due[period] = model
    return plan


def _is_due(
    model: ModelRecord, years: Collection[int], archive: ArchiveCounts, settings: RefitSettings, newest: int
) -> bool:
    articles, labels = archive.size(years)
    written_articles, written_labels = archive.written_since(model.checked_run, years)
    # Labels that are not used may have replaced good ones. Losing those is no reason to drop what was learnt from them.
    lost_labels = model.labels - labels - sum(group.articles for group in archive.unused_groups if group.year in years)
    leans_on_other_years = newest in years or labels < WELL_LABELLED * articles
    return (
        max(written_articles, abs(articles - model.articles)) > settings.article_share * model.articles
        or max(written_labels, labels - model.labels, lost_labels) > settings.label_share * model.labels
        # Someone who has filled in a sheet expects a better model for it, however few its rows.
        or archive.has_sheet_since(model.checked_run, years)
        or (leans_on_other_years and _changed_share_of_all_labels(model, archive) > settings.label_share)
        or not _knows_the_categories(model, years, archive)
    )


def _changed_share_of_all_labels(model: ModelRecord, archive: ArchiveCounts) -> float:
    """A label from another year counts in inverse proportion to its distance, as it does in a fit."""
    years, runs, sizes = np.array([(group.year, group.run, group.articles) for group in archive.label_groups]).T
    return float(np.average(runs > model.checked_run, weights=sizes / np.maximum(model.period.distance(years), 1)))


def _knows_the_categories(model: ModelRecord, years: Collection[int], archive: ArchiveCounts) -> bool:
    """Whether it can predict all that its years are labelled with, and nothing that the archive has lost."""
    stored = {*archive.categories, *(group.category for group in archive.unused_groups)}
    return archive.categories_in(years) <= set(model.categories) <= stored
