"""The subjects that people have yet to label, and what they cost in accuracy."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from driftcat.monitoring.subjects import Subject
from driftcat.monitoring.tally import CONFIDENCE_UNIT, Counts, Tally

# A subject stops being new once it has been given so many labels since it was found.
ENOUGH_LABELS = 10
# Nor is it new if it has this part of its share of its months' labels, and at least the second number of them.
PART_OF_ITS_SHARE, FEWEST_LABELS = 1 / 3, 5
# A subject starts where its share of the articles comes to stay above this part of its share of them all.
STARTING_PART = 0.5
CATEGORIES_NAMED = 3
# The part of the confidence in a new subject's articles that the estimate of accuracy gives up.
MISFILED = 0.6
ADVICE = "`driftcat export subjects` lists the articles, and `driftcat label-next` asks about them first."
_WARNING = re.compile(r"(New subject \d+)(?: \(.*?\))?( has [\d,]+ unlabelled articles since .*)", re.DOTALL)


@dataclass(frozen=True)
class NewSubject:
    subject: int
    terms: list[str]
    # Its unlabelled articles from its first month on, and their share of all such articles.
    articles: int
    share: float
    first_month: str
    # It was there in the earliest month that is watched.
    may_be_older: bool
    # The likeliest categories of its articles, with their shares.
    filed_under: dict[str, float]
    # The sum of its articles' confidences, by year.
    confidence: dict[int, float]

    @property
    def since(self) -> str:
        return self.first_month + " or earlier" * self.may_be_older

    def describe(self, name_of: Callable[[str], str] = str) -> str:
        filed = ", ".join(f"{name_of(category)} ({share:.0%})" for category, share in self.filed_under.items())
        return (
            f"New subject {self.subject} ({', '.join(self.terms)}) has {self.articles:,} unlabelled articles since "
            f"{self.since} ({self.share:.0%} of all), which are being filed under {filed or 'no category'}."
        )


def is_subject_warning(warning: str) -> bool:
    return bool(_WARNING.fullmatch(warning))


def without_terms(warning: str) -> str:
    """Any other warning stays as it is."""
    return found[1] + found[2] if (found := _WARNING.fullmatch(warning)) else warning


def new_subjects(found: Sequence[Subject], tally: Tally) -> list[NewSubject]:
    """The largest first."""
    described = (_if_new(subject, tally.months(subject.number), tally.months()) for subject in found)
    return sorted(filter(None, described), key=lambda subject: (-subject.articles, subject.subject))


def _if_new(subject: Subject, own: dict[str, Counts], everything: dict[str, Counts]) -> NewSubject | None:
    if not own:
        return None
    first = _first_month(own, everything)
    inside, whole = (Counts.sum_of(c for month, c in part.items() if month >= first) for part in (own, everything))
    labels, articles = inside.totals["labelled"], inside.totals["unlabelled"]
    expected_labels = whole.totals["labelled"] * inside.articles / whole.articles
    was_asked_about = Counts.sum_of(own.values()).totals["labelled_since"] >= ENOUGH_LABELS
    if not articles or was_asked_about or labels >= max(FEWEST_LABELS, PART_OF_ITS_SHARE * expected_labels):
        return None
    confidence: Counter[int] = Counter()
    for month, counts in own.items():
        if month >= first:
            confidence[int(month[:4])] += counts.totals["confidence"]
    return NewSubject(
        subject=subject.number,
        terms=subject.terms,
        articles=articles,
        share=round(articles / whole.totals["unlabelled"], 4),
        first_month=first,
        may_be_older=first == min(everything),
        filed_under={
            category: round(size / articles, 4)
            for category, size in inside.largest_categories(CATEGORIES_NAMED).items()
        },
        confidence={year: total / CONFIDENCE_UNIT for year, total in confidence.items()},
    )


def _first_month(own: dict[str, Counts], everything: dict[str, Counts]) -> str:
    """A few older articles resemble any subject, so this is a change point and not the earliest of them."""
    rate = STARTING_PART * Counts.sum_of(own.values()).articles / Counts.sum_of(everything.values()).articles
    months = list(everything)[::-1]
    gains = accumulate(own.get(month, Counts()).articles - rate * everything[month].articles for month in months)
    return max(zip(gains, months, strict=True))[1]


def lowered_estimate(
    estimate: Mapping[str, float], subjects: Sequence[NewSubject], years: Collection[int], predictions: int
) -> dict[str, float]:
    """A model's estimated accuracy, less what it expects to get right among new subjects.

    Those may belong to a category that it does not have, or be news within one that it has. So the low end counts none
    of them as right, and the high end stays.
    """
    at_stake = sum(subject.confidence.get(year, 0) for subject in subjects for year in years) / max(predictions, 1)
    parts = {"low": 1, "estimate": MISFILED, "high": 0}
    return {end: round(max(0, estimate[end] - part * at_stake), 4) for end, part in parts.items()}
