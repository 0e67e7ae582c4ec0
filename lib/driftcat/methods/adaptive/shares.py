"""How common each category is in a period. Of the period's labels, only the representative ones have a say."""

from typing import NamedTuple, Self

import numpy as np

from driftcat.learners.priors import likeliest_shares, shares_of
from driftcat.methods.adaptive.target import Target

# With no unlabelled articles to go by, the nearby years' shares count as this many labels for each category.
NEARBY_LABELS = 5


class Shares(NamedTuple):
    of_period: np.ndarray
    of_unlabelled: np.ndarray

    @classmethod
    def from_labels(cls, target: Target) -> Self:
        counts = target.count(target.representative, target.nearness)
        if target.validated_on == "period":
            counts = _known(target) + NEARBY_LABELS * target.categories * shares_of(counts)
        return cls(shares_of(counts), shares_of(counts))

    @classmethod
    def from_evidence(cls, target: Target, evidence: np.ndarray) -> Self:
        """`evidence` is for the period's unlabelled articles."""
        known = _known(target)
        if target.suits_em:
            shares = likeliest_shares(evidence, known)
        else:
            # EM would take a bias in the scores for a change in the shares, and magnify it.
            shares = shares_of(known + np.bincount(evidence.argmax(axis=1), minlength=target.categories))
        return cls(shares, shares_of(np.maximum(shares * (len(evidence) + known.sum()) - known, 0)))

    def midway_to(self, other: Self) -> Self:
        return type(self)((self.of_period + other.of_period) / 2, (self.of_unlabelled + other.of_unlabelled) / 2)


def _known(target: Target) -> np.ndarray:
    return target.count(target.own & target.representative)
