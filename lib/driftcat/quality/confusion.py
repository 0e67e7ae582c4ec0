"""Accuracy, precision, recall and F, from how often each label met each guess."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

from driftcat.quality.intervals import Estimate, Z, as_fields, bounded, clustered_proportion, proportion
from driftcat.quality.tally import Tally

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
        return _f_from_overlap(proportion(self.hits, self.labels + self.guesses - self.hits)) if self.labels else None

    def f_with(self, hits: float = 0, errors: float = 0) -> float:
        return 2 * (self.hits + hits) / (self.labels + self.guesses + 2 * hits + errors)


class Confusion:
    """No answer counts as a miss. `known` is the categories that the model has, of which labels may cover only some."""

    def __init__(self, tally: Tally, known: Collection[str]) -> None:
        self._sizes = tally.articles.items()
        self._errors = {pair: articles for pair, articles in tally.pairs.items() if pair[0] != pair[1]}
        labels, guesses = Counter[str | None](), Counter[str | None]()
        for (label, guess), articles in tally.pairs.items():
            labels[label] += articles
            guesses[guess] += articles
        self.articles = tally.articles.total()
        self.unanswered = sum(articles for size, articles in self._sizes if not size.guesses)
        self.categories = {
            name: CategoryCounts(labels[name], guesses[name], tally.pairs[name, name])
            for name in sorted({*known, *filter(None, labels), *filter(None, guesses)})
        }
        self.covered = {name: counts for name, counts in self.categories.items() if counts.labels}
        # With several categories, most misses have no guess in their place, and would bury the confusions.
        has_one_each = all(max(size.labels, size.guesses) == 1 for size in tally.articles)
        mistakes = (
            Mistake(label, guess, articles)
            for (label, guess), articles in self._errors.items()
            if label and (guess or has_one_each)
        )
        self.mistakes = sorted(mistakes, key=lambda mistake: (-mistake.articles, mistake.label, mistake.guess or ""))

    @property
    def coverage(self) -> str:
        return f"{len(self.covered):,} of {len(self.categories):,}"

    @property
    def accuracy(self) -> Estimate | None:
        """How often the likeliest category is among the labels."""
        return proportion(sum(articles for size, articles in self._sizes if size.first_is_right), self.articles)

    @property
    def micro_precision(self) -> Estimate | None:
        return clustered_proportion((size.hits, size.guesses, articles) for size, articles in self._sizes)

    @property
    def micro_recall(self) -> Estimate | None:
        return clustered_proportion((size.hits, size.labels, articles) for size, articles in self._sizes)

    @property
    def micro_f(self) -> Estimate | None:
        overlaps = ((size.hits, size.labels + size.guesses - size.hits, articles) for size, articles in self._sizes)
        return _f_from_overlap(clustered_proportion(overlaps))

    def summary(self) -> dict[str, Any]:
        """The JSON fields that `status` and `score` share."""
        sizes = {"categories_covered": len(self.covered), "categories_known": len(self.categories)}
        figures = as_fields(accuracy=self.accuracy, micro_f1=self.micro_f, macro_f1=self.macro_f)
        return {"labels": self.articles} | figures | sizes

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
        spread = Z * (self._design_effect() * self._variance_of_summed_f(errors)) ** 0.5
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
            articles * (loss_per_error.get(label, 0) + loss_per_error.get(guess, 0)) ** 2
            for (label, guess), articles in self._errors.items()
        )

    def _design_effect(self) -> float:
        """How much more micro-F varies than if an article's pairs were independent. With one category, it is 1."""
        total = CategoryCounts(*map(sum, zip(*self.categories.values(), strict=True)))
        f = total.f_with()
        by_article = sum((2 * size.hits - f * (size.labels + size.guesses)) ** 2 * n for size, n in self._sizes)
        by_error = sum((f if None in pair else 2 * f) ** 2 * articles for pair, articles in self._errors.items())
        by_pair = total.hits * (2 - 2 * f) ** 2 + by_error
        return max(1, by_article / by_pair) if by_pair else 1


def _f_from_overlap(overlap: Estimate | None) -> Estimate | None:
    return overlap and bounded(*(2 * end / (1 + end) for end in overlap))
