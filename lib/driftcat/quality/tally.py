"""Counting how articles' labels met their guesses. Tallies add up, so executors can each keep their own."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self


class ArticleCounts(NamedTuple):
    labels: int
    guesses: int
    hits: int
    first_is_right: bool


@dataclass
class Tally:
    """Every label and guess is in one of the `pairs`: a hit with itself, and a miss or a wrong guess with None.

    Where an article has one miss and one wrong guess, the model took the one for the other, and they make a pair.
    """

    pairs: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    articles: Counter[ArticleCounts] = field(default_factory=Counter)

    @classmethod
    def of(cls, articles: Iterable[tuple[Collection[str], Sequence[str]]]) -> Self:
        tally = cls()
        for labels, guesses in articles:
            tally.add(labels, guesses)
        return tally

    def add(self, labels: Collection[str], guesses: Sequence[str], articles: int = 1) -> None:
        """The guesses are best first."""
        hits = set(labels).intersection(guesses)
        missed, wrong = set(labels) - hits, set(guesses) - hits
        errors: list[tuple[str | None, str | None]]
        if len(missed) == len(wrong) == 1:
            errors = [(missed.pop(), wrong.pop())]
        else:
            errors = [*((name, None) for name in missed), *((None, name) for name in wrong)]
        for pair in (*zip(hits, hits, strict=True), *errors):
            self.pairs[pair] += articles
        self.articles[ArticleCounts(len(labels), len(guesses), len(hits), bool(hits) and guesses[0] in hits)] += (
            articles
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(self.pairs + other.pairs, self.articles + other.articles)
