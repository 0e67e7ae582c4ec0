"""The models' evidence: representative labels, each with the guess of a model that was not trained on it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

from driftcat.model.period import Period
from driftcat.model.taxonomy import Taxonomy
from driftcat.quality.confusion import Confusion
from driftcat.quality.reliability import Reliability, ScoredGuesses
from driftcat.quality.tally import Tally
from driftcat.store.runs import Run
from driftcat.store.store import Store


class HeldOutLabel(NamedTuple):
    year: int
    labels: list[str]
    # Best first, with the confidence of the first.
    guesses: list[str]
    confidence: float


@dataclass(frozen=True)
class HeldOut:
    """One model's held-out labels, and the categories that it has."""

    labels: list[HeldOutLabel]
    categories: Collection[str]

    def of_years(self, years: Collection[int]) -> Self:
        return type(self)([row for row in self.labels if row.year in years], self.categories)

    def rolled_up(self, taxonomy: Taxonomy, level: int) -> Self:
        """With every category replaced by its ancestor at that level. Confidences stay those of the categories."""
        up = partial(taxonomy.rolled_up, level=level)
        rows = [row._replace(labels=up(row.labels), guesses=up(row.guesses)) for row in self.labels]
        return type(self)(rows, up(self.categories))

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion(Tally.of((row.labels, row.guesses) for row in self.labels), self.categories)

    @cached_property
    def reliability(self) -> Reliability:
        """Of each article's likeliest category."""
        firsts = (
            ScoredGuesses(row.confidence, 1, int(row.guesses[0] in row.labels), row.confidence, articles=1)
            for row in self.labels
            if row.guesses
        )
        return Reliability(firsts, len(self.labels))


def read_held_out(store: Store, run: Run) -> dict[Period, HeldOut]:
    """For each model in use. The table is capped by the sample that models are fitted to."""
    labels: dict[str, list[HeldOutLabel]] = {str(model.period): [] for model in run.models}
    if "held_out" in run.tables:
        columns = store.arrow("held_out", run.tables["held_out"]).select(["period", *HeldOutLabel._fields]).to_pydict()
        for period, *row in zip(*columns.values(), strict=True):
            if period in labels:
                labels[period].append(HeldOutLabel(*row))
    return {model.period: HeldOut(labels[str(model.period)], model.categories) for model in run.models}
