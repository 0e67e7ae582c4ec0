"""What a method is given and what it returns. `reindex` and `evaluate` both go through this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from scipy import sparse

from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.learners.decisions import leaders, one_each
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.settings import Settings

UNLABELLED = -1

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class TrainingSet:
    """A capped sample of the archive, ordered by a seeded hash of the id, so any slice is a random one.

    `labels` holds positions in `categories`, or UNLABELLED. A label is `representative` if it is part of a
    sample that was drawn without regard to what a model said, and that spans the categories. The others only teach.
    Those are `biased` if whoever chose them knew the answer, as with corrections, and not if a model asked for them.
    `counts` covers people's labels in the whole archive.

    `members` is a boolean matrix of rows by categories. It is derived from `labels` unless the set is `multi_label`;
    then `labels` holds one of each row's categories. Either way a row that is UNLABELLED has no members.
    """

    documents: Documents
    years: np.ndarray
    labels: np.ndarray
    representative: np.ndarray
    categories: tuple[str, ...]
    counts: TermCounts
    biased: np.ndarray | None = None
    members: sparse.csr_array = None
    multi_label: bool = False
    # What people call each category, if that is not its name in `categories`.
    display_names: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        labelled = self.labels >= 0
        if self.multi_label and self.members is not None:
            members = sparse.csr_array(self.members.multiply(labelled[:, None]), dtype=bool)
            members.eliminate_zeros()
            members.sum_duplicates()
        else:
            members = one_each(self.labels, labelled, len(self.categories))
        object.__setattr__(self, "members", members)

    @cached_property
    def stories(self) -> np.ndarray:
        """For each row, the first row of its group of copies. Unlabelled rows give nothing away, and stand alone."""
        # Imported late: it loads Numba, and most nights fit nothing.
        from driftcat.features.copies import story_of

        stories, labelled = np.arange(len(self.labels)), np.flatnonzero(self.labels >= 0)
        stories[labelled] = labelled[story_of(self.documents.take(labelled))]
        return stories

    def with_copies(self, rows: np.ndarray) -> np.ndarray:
        """A mask of the rows and all their copies: what a model must not see if it is to be tested on them."""
        return np.isin(self.stories, self.stories[rows])


@dataclass(frozen=True)
class Guesses:
    """A category's position and a confidence for some rows of a training set.

    `given` has a row for each of `rows`, with the probabilities of all the categories that it is given. `labels` is
    the likeliest of them. A `Fit` fills it in for a method that gives one.
    """

    rows: np.ndarray
    labels: np.ndarray
    confidence: np.ndarray
    given: sparse.csr_array = None

    @classmethod
    def of(cls, rows: np.ndarray, given: sparse.csr_array) -> Self:
        return cls(rows, *leaders(given), given)


@dataclass(frozen=True)
class Fit:
    """One period's model, with the evidence for it.

    `held_out` covers the period's representative labels, each guessed by a model that saw neither it nor a copy.
    `choices` is what the method decided, as JSON values.
    """

    model: PeriodModel
    held_out: Guesses
    pseudo_labels: Guesses
    choices: dict[str, Any]

    def __post_init__(self) -> None:
        for name, guesses in (("held_out", self.held_out), ("pseudo_labels", self.pseudo_labels)):
            if guesses.given is None:
                given = one_each(guesses.labels, guesses.confidence, len(self.model.categories))
                object.__setattr__(self, name, replace(guesses, given=given))


@dataclass(frozen=True)
class TopicJob:
    """One LDA fit over a matrix of term frequencies."""

    frequencies: sparse.csr_array
    topics: int
    iterations: int
    batch_share: float
    seed: int
    # At MLlib's defaults (small learned priors, and first steps of 3%), a short fit puts most articles in one topic.
    prior: float = 0.2
    learning_offset: float = 1.0


class Cluster(Protocol):
    """Where a method's heavy work runs."""

    @property
    def cores(self) -> int:
        """How many items `map` works on at once."""

    def map(self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]) -> list[Result]:
        """Run a module-level function on each item, on the executors. `shared` is broadcast once."""

    def topic_shares(self, jobs: Sequence[TopicJob]) -> list[np.ndarray]:
        """Fit the jobs side by side. Each result has a row per article, all zero for an empty one."""


Method = Callable[[TrainingSet, Sequence[Period], Settings, Cluster], list[Fit]]
