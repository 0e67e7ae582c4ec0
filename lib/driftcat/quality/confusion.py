"""Accuracy, precision, recall and F, from how often each label met each guess."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from driftcat.quality.intervals import Estimate, Z, as_fields, bounded, proportion

# Macro-F's interval adds this many errors to every category for its lower end, and hits for its upper end.
# tests/benchmarks/intervals.py measures the coverage that they give.
ADDED_ERRORS, ADDED_HITS = 0.5, 0.25
# And it shares these errors among them, so that a few labels that were all guessed right do not prove much.
SHARED_ERRORS = 3


class Mistake(NamedTuple):
    label: str
    guess: str | None
    articles: int


class CategoryCounts(NamedTuple):
    labels: int
    guesses: int
    hits: int

    @property
    def precision(self) -> Estimate | None:
        return proportion(self.hits, self.guesses)

    @property
    def recall(self) -> Estimate | None:
        return proportion(self.hits, self.labels)

    @property
    def f(self) -> Estimate | None:
        """F rises with the share of hits among articles that have the category as label or guess: a proportion."""
        overlap = proportion(self.hits, self.labels + self.guesses - self.hits)
        return bounded(*(2 * end / (1 + end) for end in overlap)) if overlap and self.labels else None

    def f_with(self, hits: float = 0, errors: float = 0) -> float:
        return 2 * (self.hits + hits) / (self.labels + self.guesses + 2 * hits + errors)


class Confusion:
    """`pairs` counts the articles of each label and guess. A guess of None is no answer, and counts as a miss.

    `known` is the categories that the model has, of which the labels may cover only some.
    """

    def __init__(self, pairs: Mapping[tuple[str, str | None], int], known: Collection[str]) -> None:
        labels, guesses = Counter[str](), Counter[str | None]()
        for (label, guess), articles in pairs.items():
            labels[label] += articles
            guesses[guess] += articles
        self.articles = labels.total()
        self.unanswered = guesses[None]
        self.categories = {
            name: CategoryCounts(labels[name], guesses[name], pairs.get((name, name), 0))
            for name in sorted({*known, *labels, *filter(None, guesses)})
        }
        self.covered = {name: counts for name, counts in self.categories.items() if counts.labels}
        mistakes = (Mistake(label, guess, articles) for (label, guess), articles in pairs.items() if label != guess)
        self.mistakes = sorted(mistakes, key=lambda mistake: (-mistake.articles, mistake.label, mistake.guess or ""))

    @property
    def coverage(self) -> str:
        return f"{len(self.covered):,} of {len(self.categories):,}"

    @property
    def accuracy(self) -> Estimate | None:
        return proportion(sum(counts.hits for counts in self.covered.values()), self.articles)

    def summary(self) -> dict[str, Any]:
        """The JSON fields that `status` and `score` share."""
        sizes = {"categories_covered": len(self.covered), "categories_known": len(self.categories)}
        return {"labels": self.articles} | as_fields(accuracy=self.accuracy, macro_f1=self.macro_f) | sizes

    @cached_property
    def macro_f(self) -> Estimate | None:
        """The mean F of the covered categories. The interval is for all those that such articles can have.

        A category with a few labels has a biased F, and one with none may have any. A bootstrap shows neither.
        """
        if not (covered := self.covered.values()):
            return None
        # As in Good-Turing smoothing, the categories seen once tell how many more the sample may have missed.
        missed = min(len(self.categories) - len(covered), sum(counts.labels == 1 for counts in covered))
        errors = ADDED_ERRORS + SHARED_ERRORS / len(covered)
        spread = Z * self._variance_of_summed_f(errors) ** 0.5
        low = sum(counts.f_with(errors=errors) for counts in covered) - spread
        high = sum(counts.f_with(hits=ADDED_HITS) for counts in covered) + spread + missed
        value = sum(counts.f_with() for counts in covered) / len(covered)
        return bounded(value, low / (len(covered) + missed), high / (len(covered) + missed))

    def _variance_of_summed_f(self, errors: float) -> float:
        """By the delta method. One mistake lowers two categories' F, so they do not vary independently."""
        variance, loss_per_error = 0.0, dict[str | None, float]()
        for name, counts in self.covered.items():
            f = counts.f_with(ADDED_HITS, errors)
            size = counts.labels + counts.guesses + 2 * ADDED_HITS + errors
            loss_per_error[name] = f / size
            variance += (counts.hits + ADDED_HITS) * (2 * (1 - f) / size) ** 2 + errors * (f / size) ** 2
        return variance + sum(
            articles * (loss_per_error[label] + loss_per_error.get(guess, 0)) ** 2
            for label, guess, articles in self.mistakes
        )
