"""A first build and `predict` on articles in memory, with no Spark. Every accuracy figure is measured through this.

The periods, the sample's shares, the check of which labels are representative, and the methods are those of
`reindex`. The random draw is not, so a figure from here differs from the job's as one seed does from another.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.learners.decisions import leaders, one_each
from driftcat.methods import method_named
from driftcat.methods.archive_counts import ArchiveCounts, ArticleGroup, LabelGroup
from driftcat.methods.contract import UNLABELLED, Cluster, Fit, TrainingSet
from driftcat.methods.inline import InlineCluster
from driftcat.methods.periods import plan_periods
from driftcat.methods.sample_shares import sample_shares
from driftcat.model.period import Period, nearest_period, years_by_period
from driftcat.settings import Settings
from driftcat.training.checks.representative import with_labels_sorted_out
from driftcat.training.sample import Sample


class _Cells(NamedTuple):
    """Each category of each article, or None for an unlabelled one, with its year. An article's stand together."""

    row: np.ndarray
    names: list[tuple[str | None, int]]


@dataclass(frozen=True)
class TokenisedArchive:
    """What a store would hold, in any order. `labels` has positions in `categories`, or UNLABELLED.

    Where articles can have several categories, `members` has them all, and `labels` one of each article's.
    """

    documents: Documents
    years: np.ndarray
    labels: np.ndarray
    categories: tuple[str, ...]
    # A mask of the labels that `label-next` asked for because a model doubted the article.
    picked_by_model: np.ndarray | None = None
    # Small distinct numbers, by default the positions. An article draws the same lot in any archive that it is in.
    ids: np.ndarray | None = None
    members: sparse.csr_array | None = None
    display_names: tuple[str, ...] | None = None

    def sample(self, periods: Sequence[Period], settings: Settings) -> tuple[TrainingSet, np.ndarray]:
        """The training set for these periods, and its rows in the archive."""
        limits, ids = settings.limits, np.arange(len(self.years)) if self.ids is None else self.ids
        picked = np.zeros(len(ids), bool) if self.picked_by_model is None else self.picked_by_model
        sizes = self.counts(settings)
        shares = sample_shares(sizes, periods, limits)
        draws, order = np.random.default_rng([settings.seed, 2]).random((ids.max() + 1, 2))[ids].T
        # An article with several categories has the largest of their shares.
        own_shares = np.zeros(len(ids))
        np.maximum.at(own_shares, self._cells.row, [shares.get(cell, 0) for cell in self._cells.names])
        rows = np.flatnonzero(picked | (draws < own_shares))
        rows = rows[np.argsort(order[rows])]

        labelled = self.labels != UNLABELLED
        counts = TermCounts.of(self.documents.take(labelled).compacted(), self._members[labelled], self.years[labelled])
        documents = _openings(self.documents.take(rows), limits.terms_per_article).compacted()
        counts = counts.commonest(limits.vocabulary)
        training = TrainingSet(
            documents,
            self.years[rows],
            self.labels[rows],
            ~picked[rows],
            self.categories,
            counts,
            members=self._members[rows],
            multi_label=self.members is not None,
            display_names=self.display_names,
        )
        # The labels came in one file, before anything was published.
        origins = pd.DataFrame(
            {"run": 1, "source": "", "picked_by": pd.Series("model", range(len(rows))).where(picked[rows])}
        )
        sample = Sample(training, origins.reindex(columns=["id", *Sample.COLUMNS]))
        return with_labels_sorted_out(sample, periods, sizes).training, rows

    def counts(self, settings: Settings) -> ArchiveCounts:
        sizes = Counter(self.years.tolist())
        terms = np.bincount(self.years, np.minimum(np.diff(self.documents.offsets), settings.limits.terms_per_article))
        cells = Counter(self._cells.names)
        further = Counter(compress(self._cells.names, np.diff(self._cells.row, prepend=-1) == 0))
        return ArchiveCounts(
            [ArticleGroup(year, 1, size, int(terms[year])) for year, size in sizes.items()],
            [
                LabelGroup(year, 1, size, name, name, further=further[name, year])
                for (name, year), size in cells.items()
                if name
            ],
        )

    @cached_property
    def _members(self) -> sparse.csr_array:
        return members_under(self.labels, self.members, len(self.categories))

    @cached_property
    def _cells(self) -> _Cells:
        rows, columns = sparse.hstack([self._members, (self.labels == UNLABELLED)[:, None]], format="csr").nonzero()
        names = np.array([*self.categories, None], object)[columns]
        return _Cells(rows, list(zip(names.tolist(), self.years[rows].tolist(), strict=True)))


def members_under(labels: np.ndarray, members: sparse.csr_array | None, categories: int) -> sparse.csr_array:
    """A boolean matrix of articles by categories, with an empty row for an article that is UNLABELLED."""
    labelled = labels != UNLABELLED
    if members is None:
        return one_each(labels, labelled, categories)
    return (sparse.diags_array(labelled, dtype=bool) @ members).tocsr().sorted_indices()


@dataclass(frozen=True)
class FittedArchive:
    """The planned periods, the fits of those that were wanted, and the archive's rows that the fits' rows stand for."""

    periods: list[Period]
    fits: list[Fit]
    rows: np.ndarray

    def classify(self, documents: Documents, years: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each article's likeliest category, by position, and its confidence."""
        return leaders(self.given(documents, years))

    def given(self, documents: Documents, years: np.ndarray) -> sparse.csr_array:
        """The probabilities of each article's categories, from the model of its own or the nearest period."""
        models = {fit.model.period: fit.model for fit in self.fits}
        owners = nearest_period(self.periods, years)
        parts = [
            models[self.periods[owner]].given(documents.take(owners == owner).compacted())
            for owner in np.unique(owners)
        ]
        return sparse.vstack(parts, format="csr")[np.argsort(np.argsort(owners, kind="stable"))]


def fit_archive(
    archive: TokenisedArchive,
    settings: Settings,
    years: Collection[int] | np.ndarray | None = None,
    periods: Sequence[Period] | None = None,
    cluster: Cluster | None = None,
) -> FittedArchive:
    """Plan, sample and fit, as a first `reindex` does.

    `years` are those of the articles to be classified, and spare the fits that none of them needs. `periods` takes the
    place of the planner, for a protocol that lays down what is fitted. With no `cluster`, LDA is scikit-learn's.
    """
    if periods is None:
        counts = archive.counts(settings)
        periods = plan_periods(counts.articles, counts.labels, settings.periods)
    training, rows = archive.sample(periods, settings)
    wanted = list(periods)
    if years is not None:
        wanted = [period for period, own in years_by_period(periods, set(years)).items() if own]
    fits = method_named(settings.method)(training, wanted, settings, cluster or InlineCluster())
    return FittedArchive(list(periods), fits, rows)


def _openings(documents: Documents, most_terms: int) -> Documents:
    lengths = np.diff(documents.offsets)
    if lengths.max(initial=0) <= most_terms:
        return documents
    places = np.arange(len(documents.term_ids)) - np.repeat(documents.offsets[:-1], lengths)
    return replace(
        documents,
        term_ids=documents.term_ids[places < most_terms],
        offsets=np.concatenate([[0], np.cumsum(np.minimum(lengths, most_terms))]),
        title_lengths=np.minimum(documents.title_lengths, most_terms),
    )
