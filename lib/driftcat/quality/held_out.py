"""The models' evidence: representative labels, each with the guess of a model that was not trained on it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from driftcat.model.period import Period
from driftcat.quality.confusion import Confusion
from driftcat.quality.reliability import Reliability, ScoredGuesses
from driftcat.store.runs import Run
from driftcat.store.store import Store


class HeldOutLabel(NamedTuple):
    year: int
    label: str
    guess: str | None
    confidence: float


@dataclass(frozen=True)
class HeldOut:
    """One model's held-out labels, and the categories that it has."""

    labels: list[HeldOutLabel]
    categories: Collection[str]

    def of_years(self, years: Collection[int]) -> Self:
        return type(self)([row for row in self.labels if row.year in years], self.categories)

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion(Counter((row.label, row.guess) for row in self.labels), self.categories)

    @cached_property
    def reliability(self) -> Reliability:
        return Reliability(
            ScoredGuesses(None if row.guess is None else row.confidence, 1, int(row.guess == row.label), row.confidence)
            for row in self.labels
        )


def read_held_out(store: Store, run: Run) -> dict[Period, HeldOut]:
    """For each model in use. The table is capped by the sample that models are fitted to."""
    labels: dict[str, list[HeldOutLabel]] = {str(model.period): [] for model in run.models}
    if "held_out" in run.tables:
        columns = store.arrow("held_out", run.tables["held_out"]).select(["period", *HeldOutLabel._fields]).to_pydict()
        for period, *row in zip(*columns.values(), strict=True):
            if period in labels:
                labels[period].append(HeldOutLabel(*row))
    return {model.period: HeldOut(labels[str(model.period)], model.categories) for model in run.models}
