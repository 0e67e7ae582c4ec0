"""How good the models are: measured on held-out labels, or estimated from their own confidence."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from driftcat.model.period import Period
from driftcat.monitoring.new_subjects import lowered_estimate
from driftcat.monitoring.state import estimated_accuracy
from driftcat.quality.confusion import Confusion
from driftcat.quality.held_out import HeldOut
from driftcat.quality.intervals import Estimate
from driftcat.quality.reliability import THRESHOLDS
from driftcat.report.drift_facts import STEPS, DriftFacts

# Fewer held-out labels than these say little.
ENOUGH_LABELS = 30
ENOUGH_PER_CATEGORY = 3
# These measure a model as a whole, however many categories it has.
ALWAYS_ENOUGH = 300
# A year with this many times those articles is shown by itself, however few its labels.
STANDS_ALONE = 10


class Level(NamedTuple):
    """The share of predictions at or above a confidence, and the share of those that the model expects to be right."""

    threshold: float
    share: float | None
    expected: float | None


@dataclass(frozen=True)
class Quality:
    """Of one model over some years."""

    years: Period
    held_out: HeldOut
    predictions: int
    unanswered: int
    below_minimum: int
    # The share of the predictions that the model itself expects to be right, after allowing for new subjects.
    estimate: float | None
    levels: list[Level]
    # The same with its range, which only a whole model has, and not under every method.
    estimate_range: Estimate | None = None

    @property
    def confusion(self) -> Confusion:
        return self.held_out.confusion

    @property
    def has_enough_labels(self) -> bool:
        return self.confusion.articles >= _enough_labels(self.held_out)


def quality_by_model(facts: DriftFacts) -> list[Quality]:
    records, found = {model.period: model for model in facts.run.models}, []
    for period, years in facts.periods.items():
        quality = _quality(facts, years, facts.held_out[period])
        if ends := estimated_accuracy(records[period], years, facts.run.archive, facts.subjects):
            with_range = Estimate(ends["estimate"], ends["low"], ends["high"])
            quality = replace(quality, estimate=with_range.value, estimate_range=with_range)
        found.append(quality)
    return found


def quality_by_year(facts: DriftFacts) -> list[Quality]:
    """Thin years are taken together with their neighbours under the same model."""
    return [
        _quality(facts, stretch, facts.held_out[period].of_years(stretch))
        for period, years in facts.periods.items()
        for stretch in _stretches(facts.articles, years, facts.held_out[period])
    ]


def evidence_for(model: Quality, models: list[Quality]) -> list[Quality]:
    """Whose held-out labels speak for a model's confidence: its own and, while those are few, the nearest model's."""

    def distance(other: Quality) -> int:
        return max(other.years.first - model.years.last, model.years.first - other.years.last)

    measured = [other for other in models if other.confusion.articles]
    nearest = min(measured, key=lambda other: (not other.has_enough_labels, distance(other)), default=model)
    return [other for other in measured if other is model] + ([] if nearest is model else [nearest])


def _enough_labels(held_out: HeldOut) -> int:
    return min(max(ENOUGH_LABELS, ENOUGH_PER_CATEGORY * len(held_out.categories)), ALWAYS_ENOUGH)


def _stretches(articles: pd.Series, years: list[int], held_out: HeldOut) -> list[list[int]]:
    enough, labels = _enough_labels(held_out), Counter(row.year for row in held_out.labels)
    stretches = [years[:1]]
    for year in years[1:]:
        last = stretches[-1]
        is_full = sum(labels[y] for y in last) >= enough or articles[last].sum() >= STANDS_ALONE * enough
        if is_full and articles.loc[year : years[-1]].sum() >= enough:
            stretches.append([year])
        else:
            last.append(year)
    return stretches


def _quality(facts: DriftFacts, years: list[int], held_out: HeldOut) -> Quality:
    predicted = facts.predictions[facts.predictions.year.isin(years)]
    predictions, is_answered = int(predicted.articles.sum()), predicted.step.notna()

    def level(threshold: float) -> Level:
        sure = predicted[predicted.step >= round(threshold * STEPS)]
        return Level(threshold, sure.articles.sum() / predictions if predictions else None, _mean_confidence(sure))

    if (estimate := _mean_confidence(predicted)) is not None:
        ends = dict.fromkeys(("low", "estimate", "high"), estimate)
        estimate = lowered_estimate(ends, facts.subjects, years, predictions)["estimate"]
    return Quality(
        years=Period(years[0], years[-1]),
        held_out=held_out,
        predictions=predictions,
        unanswered=int(predicted.articles[~is_answered].sum()),
        below_minimum=int(predicted.articles[is_answered & ~predicted.is_published.astype(bool)].sum()),
        estimate=estimate,
        levels=list(map(level, THRESHOLDS)),
    )


def _mean_confidence(predicted: pd.DataFrame) -> float | None:
    return predicted.confidence.sum() / predicted.articles.sum() if len(predicted) else None
