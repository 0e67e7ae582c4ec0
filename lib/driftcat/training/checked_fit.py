"""Fitting the periods that are due, between the check of the new labels and the check of the new models."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from driftcat.features.members import category_sizes
from driftcat.methods.archive_counts import ArchiveCounts, Batch
from driftcat.methods.contract import Fit
from driftcat.model.period import years_by_period
from driftcat.store.runs import ModelRecord
from driftcat.training.checks.chance import NEAR_CHANCE, near_chance
from driftcat.training.checks.chosen_lists import chosen_lists
from driftcat.training.checks.new_labels import Screening, screen_labels
from driftcat.training.checks.new_models import Comparison, ModelCheck
from driftcat.training.checks.representative import census_years, with_labels_sorted_out
from driftcat.training.refit import TrainingStore
from driftcat.training.refit_plan import RefitPlan
from driftcat.training.sample import Sample


class CheckedFit:
    def __init__(self, store: TrainingStore, archive: ArchiveCounts, plan: RefitPlan, accept: bool) -> None:
        self._store, self._run, self._archive, self._plan, self._accept = store, store.run, archive, plan, accept
        self._model_of, self._held_out_of = cache(store.model), cache(store.held_out)
        self._periods_in_use = [model.period for model in self._run.models]
        self._years_in_use = years_by_period(self._periods_in_use, archive.articles)
        self._years = years_by_period(plan.periods, archive.articles)
        self._sample = store.sample(archive, sorted(plan.due))

    def carry_out(self) -> dict[Batch, str]:
        """Store the models that pass. If some labels must be held back first, store nothing and return those."""
        screening = self._screen()
        if screening.refused and not self._accept:
            return screening.refused
        if screening.refused:
            self._store.forget_published(screening.refused)
            self._sample = self._store.sample(self._archive, sorted(self._plan.due))
        self._sort_out_labels()
        fits = self._store.fit(self._sample, sorted(self._plan.due))

        staying = {}
        for fit in fits:
            if self._accept or not (current := self._plan.due[fit.model.period]):
                continue
            old, old_held_out = self._model_of(current.period), self._held_out_of(current.period)
            check = ModelCheck(fit, self._sample, current, old, old_held_out)
            suspects = self._suspects(fit, current, screening.doubtful)
            if len(suspects) and (harm := check.harm(screening.doubtful, screening.bears_out(suspects))):
                reason = f"with them the accuracy of the model of {fit.model.period} fell {harm} earlier labels"
                return dict.fromkeys(self._sample.batches(suspects), reason)
            if loss := check.loss():
                staying[current.period] = current, loss
        self._keep(fits, list(staying.values()))
        return {}

    def _screen(self) -> Screening:
        return screen_labels(self._sample, self._new_labels(), self._periods_in_use, self._model_of)

    def _new_labels(self) -> np.ndarray:
        """A mask. Every fit samples all years, so the labels that came before the last one have been looked at."""
        # When everything is fitted afresh, the old models may not even read today's terms.
        if not any(self._plan.due.values()):
            return np.zeros(len(self._sample.origins), bool)
        return self._sample.labelled_after(max(model.checked_run for model in self._run.models))

    def _sort_out_labels(self) -> None:
        """A correction may come with its article, from someone who saw `predict` get it wrong.

        So a new label with no record of what was published is set against the model in use. If it proves biased, the
        record is stored, since no later model can give it.
        """
        sample, origins, years = self._sample, self._sample.origins, self._sample.training.years
        new = self._new_labels() & ~np.isin(years, census_years(self._archive)) & (not self._accept)
        unrecorded = new & origins.published.isna().to_numpy()
        for period in self._periods_in_use if new.any() else ():
            in_period = np.isin(years, self._years_in_use[period])
            own = new & in_period
            if len(rows := np.flatnonzero(own & unrecorded)):
                guesses = sample.classified(self._model_of(period), rows)
                origins.loc[rows, "published"], origins.loc[rows, "published_confidence"] = guesses
            if sample.training.multi_label and own.any():
                rows = chosen_lists(sample, np.flatnonzero(own), np.flatnonzero(in_period), self._model_of(period))
                origins.loc[rows, "biased"] = unrecorded[rows] = True
        self._sample = with_labels_sorted_out(sample, self._plan.periods, self._archive)
        if len(biased := np.flatnonzero(unrecorded & np.asarray(self._sample.training.biased))):
            self._store.record_published(origins.loc[biased, ["id", *Sample.PUBLISHED]])

    def _suspects(self, fit: Fit, current: ModelRecord, doubtful: np.ndarray) -> np.ndarray:
        """The rows whose labels are to blame if the fit does harm."""
        new = self._sample.labelled_after(current.checked_run)
        own = new & np.isin(self._sample.training.years, self._years[fit.model.period])
        return doubtful if len(doubtful) else np.flatnonzero(own if own.any() else new)

    def _keep(self, fits: list[Fit], staying: list[tuple[ModelRecord, Comparison]]) -> None:
        """A model that stays does so for all its years, also those that would have been split off."""
        kept = {model.period: model for model in self._plan.kept}
        for model, loss in staying:
            self._run.warnings.append(
                f"Kept the old model of {model.period}: the new one was clearly worse. Accuracy fell {loss} held-out "
                "labels. `driftcat reindex --accept` fits and uses it all the same."
            )
            articles, labels = self._archive.size(self._years_in_use[model.period])
            kept.setdefault(model.period, replace(model, checked_run=self._run.run, articles=articles, labels=labels))
        accepted = [fit for fit in fits if self._plan.due[fit.model.period] not in [model for model, _ in staying]]
        if accepted:
            self._store.save(accepted, list(kept.values()), self._sample)
        self._run.models = sorted([*kept.values(), *map(self._record, accepted)], key=lambda model: model.period)

    def _record(self, fit: Fit) -> ModelRecord:
        training, period = self._sample.training, fit.model.period
        truth, given = training.members[fit.held_out.rows], fit.held_out.given.astype(bool)
        true, guessed, hits = category_sizes(truth), category_sizes(given), truth.multiply(given).sum(axis=0)
        scores = 2 * hits[true > 0] / (true + guessed)[true > 0]
        articles, labels = self._archive.size(self._years[period])
        teaching_only = period.holds(training.years) & (training.labels >= 0) & ~training.representative
        findings: dict[str, Any] = {"teaching_only_labels": int(teaching_only.sum())}
        if figures := near_chance(fit, training):
            findings[NEAR_CHANCE] = figures
        return ModelRecord(
            first=int(period.first),
            last=int(period.last),
            fitted_run=self._run.run,
            checked_run=self._run.run,
            articles=articles,
            labels=labels,
            categories=list(fit.model.categories),
            choices=fit.choices | findings,
            held_out_labels=truth.shape[0],
            held_out_macro_f1=round(float(scores.mean()), 4) if len(scores) else None,
        )
