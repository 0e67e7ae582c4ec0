"""Terms that moved from one category to another."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from driftcat.features.counts import commonest_of
from driftcat.features.documents import Documents
from driftcat.monitoring.content_words import is_content_word

MOST_TERMS = 20_000
MOST_SPLITS = 12
# A category owns a term when it has more of the term's articles than any other, at least this share, and so many.
OWNER_SHARE, FEWEST_ARTICLES = 0.4, 10
# The old owner's share must fall, and the new owner's rise, by at least this factor.
LEAST_CHANGE = 2
# In standard errors. Tens of thousands of terms and years are tried, so chance alone reaches 3.5.
LEAST_EVIDENCE = 4


@dataclass(frozen=True)
class Filed:
    """A sample of articles, with the categories that people gave them or else a model."""

    documents: Documents
    years: np.ndarray
    # Articles by categories.
    members: sparse.csr_array
    categories: list[str]
    is_labelled: np.ndarray


class Owner(NamedTuple):
    category: str
    # Its articles that hold the term, and all that do.
    articles: int
    total: int
    # Most of its articles were filed by a model.
    is_estimate: bool


class Move(NamedTuple):
    term: str
    # The first year of the later side.
    year: int
    before: Owner
    after: Owner
    evidence: float


class _Side(NamedTuple):
    """The articles before some year, or from it on."""

    # Terms by categories: all the articles, and those that people labelled.
    holders: sparse.csr_array
    labelled: sparse.csr_array
    totals: np.ndarray
    sizes: np.ndarray


def moved_terms(filed: Filed, limit: int) -> list[Move]:
    """The clearest moves, each at the year that leaves the most articles with the term's owner.

    The evidence allows for the categories' sizes, so a category that merely grew attracts no terms.
    """
    present = filed.documents.frequencies().astype(bool)
    totals = np.bincount(present.indices, minlength=present.shape[1])
    common = commonest_of(np.flatnonzero(totals >= 2 * FEWEST_ARTICLES), totals, MOST_TERMS)
    names = {term: name for term in common.tolist() if is_content_word(name := filed.documents.terms[term].as_py())}
    years = np.unique(filed.years)[1:]
    if not names or not len(years):
        return []
    # Evenly among the years, and always with the newest.
    years = np.unique(years[np.linspace(len(years) - 1, 0, MOST_SPLITS).round().astype(int)])
    present, members = present[:, list(names)].astype(np.int32), filed.members.astype(np.int32)

    def side(rows: np.ndarray) -> _Side:
        holders, labelled = (present[part].T.tocsr() @ members[part] for part in (rows, rows & filed.is_labelled))
        return _Side(holders, labelled, present[rows].sum(axis=0), members[rows].sum(axis=0))

    steps = np.searchsorted(years, filed.years, "right")
    whole, before, moves = side(steps >= 0), side(steps < 0), []
    for step, year in enumerate(years.tolist()):
        before = _Side(*(part + more for part, more in zip(before, side(steps == step), strict=True)))
        after = _Side(*(part - less for part, less in zip(whole, before, strict=True)))
        moves += _moves_at(year, (before, after), list(names.values()), filed.categories)
    best = {move.term: move for move in sorted(moves, key=lambda move: move.before.articles + move.after.articles)}
    return sorted(best.values(), key=lambda move: (-move.evidence, move.term))[:limit]


def _moves_at(year: int, sides: tuple[_Side, _Side], names: list[str], categories: list[str]) -> list[Move]:
    owners, terms = [np.asarray(side.holders.argmax(axis=1)) for side in sides], np.arange(len(names))

    # Each is indexed by side (before, after), owner (old, new) and term.
    held = np.array([[side.holders[terms, owner] for owner in owners] for side in sides])
    size = np.array([[side.sizes[owner] for owner in owners] for side in sides])
    shares = held / np.maximum([side.totals for side in sides], 1)[:, None]
    log_rates = np.log((held + 0.5) / (size + 1))
    swing = (log_rates[1, 1] - log_rates[1, 0]) - (log_rates[0, 1] - log_rates[0, 0])
    evidence = swing / np.sqrt((1 / (held + 0.5) - 1 / (size + 1)).sum(axis=(0, 1)))
    is_move = (
        (shares[0, 0] >= np.maximum(OWNER_SHARE, LEAST_CHANGE * shares[1, 0]))
        & (shares[1, 1] >= np.maximum(OWNER_SHARE, LEAST_CHANGE * shares[0, 1]))
        & (np.minimum(held[0, 0], held[1, 1]) >= FEWEST_ARTICLES)
        & (evidence >= LEAST_EVIDENCE)
    )

    def owner(at: int, term: int) -> Owner:
        side, category, articles = sides[at], owners[at][term], int(held[at, at, term])
        is_estimate = bool(2 * side.labelled[term, category] < articles)
        return Owner(categories[category], articles, int(side.totals[term]), is_estimate)

    moved = np.flatnonzero(is_move).tolist()
    return [Move(names[t], year, owner(0, t), owner(1, t), float(evidence[t])) for t in moved]
