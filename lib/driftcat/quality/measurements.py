"""All that `score` counts. Each executor counts its own articles, and the sums do not depend on who had which."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from driftcat.model.prediction import CONFIDENCE_DIGITS, Assessment
from driftcat.model.taxonomy import Taxonomy
from driftcat.quality.reliability import Reliability, ScoredGuesses
from driftcat.quality.tally import Tally

# Confidence is counted in this many equal steps, whose edges include every usual threshold.
STEPS = 20
_UNITS = 10**CONFIDENCE_DIGITS


class Step(NamedTuple):
    least: float
    is_right: bool
    is_likeliest: bool


@dataclass(frozen=True)
class Measurements:
    tally: Tally
    # The same, with the categories rolled up to each level of the taxonomy, and with their ancestors added.
    levels: dict[int, Tally]
    with_ancestors: Tally
    guesses: Counter[Step]
    # Whole numbers, whose sum is the same in any order.
    confidence_units: Counter[Step]

    @classmethod
    def of(
        cls,
        articles: Iterable[tuple[Collection[str], Assessment]],
        taxonomy: Taxonomy,
        levels: Sequence[int],
        min_confidence: float | None,
    ) -> Self:
        found = cls(Tally(), {level: Tally() for level in levels}, Tally(), Counter(), Counter())
        edges = sorted({*(step / STEPS for step in range(STEPS)), min_confidence or 0})
        for labels, answer in articles:
            found.tally.add(labels, answer.given)
            for level, tally in found.levels.items():
                tally.add(taxonomy.rolled_up(labels, level), taxonomy.rolled_up(answer.given, level))
            if levels:
                found.with_ancestors.add(taxonomy.with_ancestors(labels), taxonomy.with_ancestors(answer.given))
            for rank, (category, confidence) in enumerate(zip(answer.candidates, answer.confidences, strict=True)):
                step = Step(edges[bisect_right(edges, confidence) - 1], category in labels, rank == 0)
                found.guesses[step] += 1
                found.confidence_units[step] += round(confidence * _UNITS)
        return found

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.tally + other.tally,
            {level: tally + other.levels[level] for level, tally in self.levels.items()},
            self.with_ancestors + other.with_ancestors,
            self.guesses + other.guesses,
            self.confidence_units + other.confidence_units,
        )

    @property
    def reliability(self) -> Reliability:
        groups = (
            ScoredGuesses(step.least, n, n * step.is_right, self.confidence_units[step] / _UNITS, n * step.is_likeliest)
            for step, n in self.guesses.items()
        )
        return Reliability(groups, self.tally.articles.total())
