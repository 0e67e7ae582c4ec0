"""One run's work on the models: plan, look at the new labels, fit, and check the fits. No Spark."""

from collections.abc import Collection, Sequence
from typing import Any, Protocol

import pandas as pd

from driftcat.errors import InputError
from driftcat.methods.archive_counts import ArchiveCounts, Batch
from driftcat.methods.contract import Fit
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.settings import Settings
from driftcat.store.runs import ModelRecord, Run
from driftcat.training.checks.chance import near_chance_warnings
from driftcat.training.checks.new_categories import new_category_warnings, waiting_categories
from driftcat.training.held_back import drop_emptied, held_back_reasons, held_back_warnings, hold_back
from driftcat.training.refit_plan import plan_refit
from driftcat.training.sample import Sample


class TrainingStore(Protocol):
    """What a refit needs of a store. Which labels are held back is read from `run` at each call."""

    @property
    def run(self) -> Run: ...

    @property
    def settings(self) -> Settings: ...

    def count(self) -> ArchiveCounts: ...

    def known_categories(self) -> set[str]:
        """Those of the models in use, under today's names."""

    def sample(self, archive: ArchiveCounts, periods: Sequence[Period]) -> Sample:
        """A label that is held back, or not among the archive's categories, leaves its article unlabelled."""

    def fit(self, sample: Sample, periods: Sequence[Period]) -> list[Fit]: ...

    def model(self, period: Period) -> PeriodModel: ...

    def held_out(self, period: Period) -> list[dict[str, Any]]:
        """The `id`, `labels` and `guesses` of a model's held-out labels."""

    def record_published(self, rows: pd.DataFrame) -> None:
        """Set the columns `Sample.PUBLISHED` for the labels with these `id`s."""

    def forget_published(self, batches: Collection[Batch]) -> None:
        """Clear the record of what was published when these labels came, so that none passes for a correction."""

    def save(self, fits: Sequence[Fit], kept: Sequence[ModelRecord], sample: Sample) -> None: ...


def check_categories(categories: Sequence[str]) -> None:
    if not categories:
        raise InputError(
            "No article has a label, so there is nothing to learn from. Give some a category; "
            "if they have one, name its column with read.columns.category."
        )
    if len(categories) == 1:
        raise InputError(f"Every label is {categories[0]!r}. Label articles of at least two categories.")


def refit(store: TrainingStore, refit_all: bool = False, accept: bool = False) -> None:
    """Bring the run's `models`, `held_back` and `warnings` up to date. `accept` takes every label as it is."""
    run, known = store.run, store.known_categories()
    archive = store.count()
    drop_emptied(run, archive)
    if accept:
        refit_all |= bool(run.held_back) or any(model.checked_run > model.fitted_run for model in run.models)
        if run.held_back:
            store.forget_published(held_back_reasons(run))
            hold_back(run, {})
            archive = store.count()

    # Each round holds back more, and the next one plans and fits without it.
    while refused := _try_refit(store, _usable(archive, known), refit_all, accept):
        hold_back(run, held_back_reasons(run) | refused)
        archive = store.count()
    run.warnings += new_category_warnings(archive, known, run.run) + standing_warnings(run)


def standing_warnings(run: Run) -> list[str]:
    """What every run repeats until it is mended."""
    return held_back_warnings(run) + near_chance_warnings(run.models)


def _usable(archive: ArchiveCounts, known: set[str]) -> ArchiveCounts:
    archive = archive.without(lambda group: group.held_back_source is not None)
    return archive.without_categories(waiting_categories(archive, known))


def _try_refit(store: TrainingStore, archive: ArchiveCounts, refit_all: bool, accept: bool) -> dict[Batch, str]:
    """Either update the models, or leave them and return the batches to hold back, with the reasons."""
    run = store.run
    current = [] if refit_all else run.models
    if not current:
        check_categories(archive.categories)
    if len(archive.categories) < 2:
        run.warnings.append("Fewer than two categories have labels, so the models were kept as they are.")
        return {}
    plan = plan_refit(current, archive, store.settings)
    if not plan.due:
        run.models = plan.kept
        return {}
    # Imported late: most nights fit nothing.
    from driftcat.training.checked_fit import CheckedFit

    return CheckedFit(store, archive, plan, accept).carry_out()
