"""The training sample, with where each of its labels came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.features.members import lists_of, members_of
from driftcat.learners.decisions import leaders
from driftcat.methods.archive_counts import Batch
from driftcat.methods.contract import TrainingSet
from driftcat.model.period_model import PeriodModel


@dataclass(frozen=True)
class Sample:
    """`origins` has a row for each one of `training`: its `id`, and these columns of the table `labels`."""

    COLUMNS = ("run", "source", "picked_by", "published", "published_confidence", "biased")
    # Those that say how a label stood to the model of its day.
    PUBLISHED = COLUMNS[3:]

    training: TrainingSet
    origins: pd.DataFrame

    @classmethod
    def of(
        cls, rows: pa.Table, documents: Documents, categories: tuple[str, ...], counts: TermCounts, **fields: Any
    ) -> Self:
        """From rows with `id`, `year`, `categories` and COLUMNS. No label counts as representative yet.

        `fields` are further ones of the training set.
        """
        members, years = members_of(rows["categories"], categories), rows["year"].to_numpy().astype(np.int64)
        labels, _ = leaders(members.astype(float))
        representative = np.zeros(len(rows), bool)
        training = TrainingSet(documents, years, labels, representative, categories, counts, members=members, **fields)
        origins = (
            rows.select(["id", *cls.COLUMNS])
            .to_pandas()
            .astype({"published": object, "published_confidence": float, "biased": object})
        )
        return cls(training, origins)

    def classified(self, model: PeriodModel, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The names of the categories that a model gives these rows, and its confidence."""
        labels, confidence = model.classify(self.training.documents.take(rows).compacted())
        return np.array([*model.categories, None], object)[labels], confidence

    def positions(self, names: Iterable[str | None]) -> np.ndarray:
        """Negative for a name that is none of the sample's categories."""
        return pd.Index(self.training.categories).get_indexer(pd.Index(names, dtype=object))

    def members_for(self, model: PeriodModel, rows: np.ndarray) -> sparse.csr_array:
        """These rows' labels, with a column for each of the model's categories."""
        names, _ = lists_of(self.training.members[rows], self.training.categories)
        return members_of(names, model.categories)

    def names(self, labels: np.ndarray) -> np.ndarray:
        return np.array([*self.training.categories, None], object)[labels]

    def labelled_after(self, run: int) -> np.ndarray:
        """A mask."""
        return (self.training.labels >= 0) & (self.origins.run > run).to_numpy()

    def batches(self, rows: np.ndarray) -> set[Batch]:
        pairs = self.origins.iloc[rows][["run", "source"]].drop_duplicates().to_numpy()
        return {Batch(int(run), source) for run, source in pairs}

    def grouped(self, rows: np.ndarray, fewest: int) -> list[np.ndarray]:
        """Labelled rows by batch, in groups that are large enough to test, but for one that takes what is left.

        A small batch joins those whose files have the same name but for its digits, as one desk's nightly files do.
        """
        origins = self.origins.iloc[rows]
        series = origins.source.map({source: re.sub(r"\d+", "", source) for source in origins.source.unique()})
        groups, left = [], np.ones(len(rows), bool)
        for keys in (origins.groupby(["run", "source"]).ngroup().to_numpy(), pd.factorize(series)[0]):
            large = left & (np.bincount(keys, left)[keys] >= fewest)
            groups += [members.to_numpy() for _, members in pd.Series(rows[large]).groupby(keys[large])]
            left &= ~large
        return groups + [rows[left]] * bool(left.any())
