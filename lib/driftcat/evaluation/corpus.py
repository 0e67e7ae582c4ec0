"""A labelled corpus in memory, its random splits, and the archives that experiments make of them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from driftcat.evaluation.harness import TokenisedArchive, members_under
from driftcat.features.copies import story_of
from driftcat.features.documents import Documents
from driftcat.methods.contract import UNLABELLED
from driftcat.model.period import Period

# More look-alikes than this are written to one form, as weather reports are. Kept together, they could be a category.
MOST_COPIES = 20


class Draw(NamedTuple):
    """Which articles and labels an experiment's archive has, and which years it is tested on.

    In each category and source year the first `size` articles are labelled, or a `share` of those not set aside for
    testing; with neither, all are. The others are left out, or with `unlabelled` kept without their labels.
    A target year that is no source has `new_labels` labels for each category, and its other articles unlabelled.
    Where articles have several categories, a year's are drawn at random, until the average category has that many.
    """

    sources: tuple[int, ...]
    target: Period
    new_labels: int
    share: float | None = None
    size: int | None = None
    unlabelled: bool = False


@dataclass(frozen=True)
class Split:
    """All that an experiment can see. It holds no label of a test article, so none can reach a model.

    `rows` are the other articles in random order, and `labels` and any `members` are theirs.
    """

    documents: dict[str, Documents]
    years: np.ndarray
    categories: tuple[str, ...]
    rows: np.ndarray
    labels: np.ndarray
    test_rows: np.ndarray
    members: sparse.csr_array | None = None
    display_names: tuple[str, ...] | None = None

    def tested(self, target: Period) -> np.ndarray:
        return self.test_rows[target.holds(self.years[self.test_rows])]

    def drawn(self, draw: Draw) -> tuple[np.ndarray, np.ndarray]:
        """The rows of a draw, and the labels that it shows for them."""
        kept, labels = self._drawn(draw)
        return self.rows[kept], labels

    def archive(self, draw: Draw, words: str) -> TokenisedArchive:
        """Its ids are rows of the corpus."""
        kept, labels = self._drawn(draw)
        rows = self.rows[kept]
        members = None if self.members is None else members_under(labels, self.members[kept], len(self.categories))
        documents = self.documents[words].take(rows)
        return TokenisedArchive(
            documents,
            self.years[rows],
            labels,
            self.categories,
            ids=rows,
            members=members,
            display_names=self.display_names,
        )

    def _drawn(self, draw: Draw) -> tuple[np.ndarray, np.ndarray]:
        years = self.years[self.rows]
        source = np.isin(years, draw.sources)
        target = draw.target.holds(years) & ~source
        places, sizes = self._places_in_cells
        articles_per_label = 1 if self.members is None else len(self.categories) * len(years) / self.members.nnz
        quota = sizes if draw.share is None else np.ceil(np.round(draw.share * sizes, 6))
        labelled = source & (places < (draw.size * articles_per_label if draw.size else quota))
        labelled |= target & (places < draw.new_labels * articles_per_label)
        kept = labelled | target | (source & draw.unlabelled)
        return kept, np.where(labelled, self.labels, UNLABELLED)[kept]

    @cached_property
    def _places_in_cells(self) -> tuple[np.ndarray, np.ndarray]:
        years = self.years[self.rows]
        return _places(years * len(self.categories) + self.labels if self.members is None else years)


@dataclass(frozen=True)
class Corpus:
    """Labelled articles in the order of their ids. `documents` has an entry for each value of `text.words` in use.

    `labels` and `members` are as in a TokenisedArchive.
    """

    documents: dict[str, Documents]
    years: np.ndarray
    labels: np.ndarray
    categories: tuple[str, ...]
    members: sparse.csr_array | None = None
    display_names: tuple[str, ...] | None = None

    @cached_property
    def truth(self) -> sparse.csr_array:
        """Every article's categories, whether it has one or several."""
        return members_under(self.labels, self.members, len(self.categories))

    def split(self, seed: int, test_share: float) -> Split:
        """Test articles are drawn without a look at any label. The copies of a story go where its first one goes."""
        order = np.random.default_rng(seed).permutation(len(self.years))
        places, sizes = _places(self.years[order])
        tested = np.isin(self._stories, order[places < np.round(test_share * sizes)])
        rows = order[~tested[order]]
        labels, members = self.labels[rows], None if self.members is None else self.members[rows]
        return Split(
            self.documents,
            self.years,
            self.categories,
            rows,
            labels,
            np.flatnonzero(tested),
            members,
            self.display_names,
        )

    @cached_property
    def _stories(self) -> np.ndarray:
        stories = story_of(self.documents["all" if "all" in self.documents else "nouns"])
        return np.where(np.bincount(stories)[stories] <= MOST_COPIES, stories, np.arange(len(stories)))

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """For each kind of words, a digest that changes with any article's terms, year, label or copies."""
        labels = self.members is None, self.truth.indices, self.truth.indptr
        common = self.categories, self.display_names, self.years, *labels, self._stories
        return {
            words: digest(*common, d.terms.to_pylist(), d.term_ids, d.offsets, d.title_lengths)
            for words, d in self.documents.items()
        }


def digest(*parts: object) -> str:
    """A short name for some arrays and plain values."""
    state = hashlib.sha256()
    for part in parts:
        state.update(hashlib.sha256(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()).digest())
    return state.hexdigest()[:24]


def _places(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each entry, how many of its group come before it, and the size of its group."""
    grouped = pd.Series(groups).groupby(groups)
    return grouped.cumcount().to_numpy(), grouped.transform("size").to_numpy()
