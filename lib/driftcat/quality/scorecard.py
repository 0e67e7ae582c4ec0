"""What `score` found, as the JSON object that docs/score.md describes."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from functools import cached_property
from typing import Any

from driftcat.errors import MOST_NAMED, named
from driftcat.model.taxonomy import Taxonomy
from driftcat.quality.confusion import CategoryCounts, Confusion
from driftcat.quality.intervals import DIGITS, as_fields
from driftcat.quality.measurements import Measurements
from driftcat.quality.reliability import THRESHOLDS, Band
from driftcat.readers.categories import category_key

MISTAKES = 20
# Where an article can have several categories, the best F is often at a low threshold.
MULTI_LABEL_THRESHOLDS = (0.1, 0.2, 0.4)


class LeftOut(StrEnum):
    """Why a record of the input does not count."""

    REJECTED = "rejected"
    REPEATED_ID = "repeated_id"
    UNLABELLED = "unlabelled"
    IGNORED = "ignored"
    NOT_STORED = "not_stored"
    REPEATED_TEXT = "repeated_text"
    TRAINED_ON = "trained_on"


REASONS = {
    LeftOut.REJECTED: "bad records",
    LeftOut.REPEATED_ID: "rows that repeat an id",
    LeftOut.UNLABELLED: "articles with no label",
    LeftOut.IGNORED: "articles with a label under categories.ignore",
    LeftOut.NOT_STORED: "labels with no text, whose id the store does not have",
    LeftOut.REPEATED_TEXT: "articles that repeat another's text and label",
    LeftOut.TRAINED_ON: "articles whose labels the models were trained on",
}


def left_out_message(left_out: Counter[LeftOut]) -> str:
    counts = [f"{left_out[why]:,} {reason}" for why, reason in REASONS.items() if left_out[why]]
    return f"Left out: {'; '.join(counts)}." if counts else ""


@dataclass(frozen=True)
class Scorecard:
    run: int
    measured: Measurements
    # The categories that the models can give.
    known: Collection[str]
    multi_label: bool
    taxonomy: Taxonomy
    min_confidence: float | None
    left_out: Counter[LeftOut]
    # The input had no other articles than those that the models were trained on.
    trained_on: bool = False
    picked_by_model: int = 0
    conflicting_ids: int = 0
    first_reject: str | None = None

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion(self.measured.tally, self.known)

    def to_json(self) -> dict[str, Any]:
        reliability = self.measured.reliability
        with_ancestors = Confusion(self.measured.with_ancestors, self.taxonomy.with_ancestors(self.known))
        thresholds = {*THRESHOLDS, *MULTI_LABEL_THRESHOLDS * self.multi_label, *filter(None, [self.min_confidence])}
        return self._figures(self.confusion) | {
            "multi_label": self.multi_label,
            "unanswered": self.confusion.unanswered,
            "trained_on": self.trained_on,
            "left_out": {str(why): self.left_out[why] for why in LeftOut},
            "warnings": list(self._warnings()),
            "levels": [
                {"level": level} | self._figures(Confusion(tally, self.taxonomy.rolled_up(self.known, level)))
                for level, tally in self.measured.levels.items()
            ],
            "with_ancestors": self._figures(with_ancestors) if self.measured.levels else None,
            "thresholds": [self._threshold_fields(reliability.at_least(least)) for least in sorted(thresholds)],
            "calibration": [{"from": band.low, "to": band.high} | _band_fields(band) for band in reliability.bins],
            **as_fields(calibration_error=reliability.calibration_error),
            "run": self.run,
        }

    def _figures(self, confusion: Confusion) -> dict[str, Any]:
        return confusion.summary() | {
            **as_fields(micro_precision=confusion.micro_precision, micro_recall=confusion.micro_recall),
            "categories": [
                {"category": category, "name": self.taxonomy.name(category)}
                | {"labels": counts.labels, "predictions": counts.guesses}
                | as_fields(precision=counts.precision, recall=counts.recall, f1=counts.f)
                for category, counts in confusion.categories.items()
            ],
            "confusions": [mistake._asdict() for mistake in confusion.mistakes[:MISTAKES]],
        }

    def _threshold_fields(self, band: Band) -> dict[str, Any]:
        counts = CategoryCounts(sum(own.labels for own in self.confusion.covered.values()), band.guesses, band.right)
        figures = as_fields(coverage=band.coverage, recall=counts.recall, micro_f1=counts.f)
        return {"threshold": band.low} | _band_fields(band) | figures

    def _warnings(self) -> Iterator[str]:
        if self.trained_on:
            yield (
                "The models were trained on every one of these articles, so the figures are too high. "
                "Score labels before `reindex` takes them in, or read the held-out figures in `status`."
            )
        if message := left_out_message(self.left_out):
            yield message
        if self.first_reject:
            yield f"One of the bad records: {self.first_reject}"
        if self.conflicting_ids:
            yield f"{self.conflicting_ids:,} ids came with different rows. As in `reindex`, the latest one counts."
        if unknown := [name for name in self.confusion.covered if name not in self.known]:
            labels = sum(self.confusion.covered[name].labels for name in unknown)
            yield (
                f"{labels:,} labels count as misses, since the models do not have their categories: "
                f"{named([*map(self._with_nearest, unknown[:MOST_NAMED]), *unknown[MOST_NAMED:]])}. "
                "Map other names with categories.rename."
            )
        yield from self.taxonomy.warnings(self.confusion.covered)
        if self.picked_by_model:
            yield (
                f"A model picked {self.picked_by_model:,} of these articles for labelling, so the figures do not hold "
                "for the archive as a whole. `label-next --random` draws a sample that does."
            )

    def _with_nearest(self, name: str) -> str:
        by_key = {category_key(known): known for known in self.known}
        nearest = get_close_matches(category_key(name), by_key, n=1)
        return f"{name!r} (did you mean {by_key[nearest[0]]!r}?)" if nearest else repr(name)


def _band_fields(band: Band) -> dict[str, Any]:
    confidence = band.mean_confidence and round(band.mean_confidence, DIGITS)
    sizes = {"articles": band.articles, "predictions": band.guesses}
    return sizes | {"mean_confidence": confidence} | as_fields(precision=band.precision)
