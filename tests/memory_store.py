"""A store in memory, on which the job's own planning, checks and fits run without Spark."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from driftcat.evaluation.harness import TokenisedArchive
from driftcat.features.members import lists_of, members_of
from driftcat.learners.decisions import leaders
from driftcat.methods import method_named
from driftcat.methods.archive_counts import ArchiveCounts, ArticleGroup, LabelGroup
from driftcat.methods.inline import InlineCluster
from driftcat.model.period import nearest_period
from driftcat.settings import Settings
from driftcat.store.runs import Run
from driftcat.training.held_back import held_back_reasons
from driftcat.training.refit import refit
from driftcat.training.sample import Sample


class MemoryStore:
    """`documents` and `years` are of all the articles that may ever arrive. An article's id is its position."""

    def __init__(self, documents, years, settings=None):
        self.documents, self.years, self.settings = documents, np.asarray(years), settings or Settings()
        self.run, self.arrived_in = Run(0, ""), np.zeros(len(years), int)
        self.labels = pd.DataFrame(None, range(len(years)), ["category", "categories", *Sample.COLUMNS], object)
        self._models, self._held_out = {}, {}

    def night(self, articles=(), files=None, picked_by=None, accept=False, full=False):
        """`files` maps a file's name to its labels (names or lists) by id. `picked_by` marks ids as a sheet does."""
        self.run = self.run.successor("reindex")
        for source, labels in (files or {}).items():
            self._take_labels(source, labels, picked_by or {})
        self.arrived_in[list(articles)] = self.run.run
        refit(self, full, accept)
        return self.run

    def predict(self, ids):
        """The categories and confidences."""
        ids, periods = np.asarray(ids, int), [model.period for model in self.run.models]
        categories, confidence = np.full(len(ids), None, object), np.zeros(len(ids))
        owners = nearest_period(periods, self.years[ids])
        for owner in np.unique(owners):
            model, own = self._models[periods[owner]], owners == owner
            labels, confidence[own] = model.classify(self.documents.take(ids[own]).compacted())
            categories[own] = np.array([*model.categories, None], object)[labels]
        return categories, confidence

    def _take_labels(self, source, labels, picked_by):
        labels = {i: (label,) if isinstance(label, str) else tuple(sorted(label)) for i, label in labels.items()}
        stored = self.labels.categories.to_numpy()
        ids = np.array([article for article in labels if stored[article] != labels[article]], int)
        predicted = ids[(self.arrived_in[ids] > 0) & self.labels.category.isna().to_numpy()[ids]]
        if len(predicted):
            self.labels.loc[predicted, "published"], self.labels.loc[predicted, "published_confidence"] = self.predict(
                predicted
            )
        self.labels.loc[ids, ["run", "source"]] = self.run.run, source
        self.labels.loc[ids, "category"] = [labels[article][0] for article in ids]
        self.labels.loc[ids, "categories"] = pd.Series([labels[article] for article in ids], ids, object)
        self.labels.loc[ids, "picked_by"] = [picked_by.get(article) for article in ids]

    def _in_batches(self, batches):
        return np.array([batch in batches for batch in zip(self.labels.run, self.labels.source, strict=True)])

    def count(self):
        stored, labels = self.arrived_in > 0, self.labels
        articles = pd.Series(np.diff(self.documents.offsets)[stored]).groupby(
            [self.years[stored], self.arrived_in[stored]]
        )
        held_back = np.where(self._in_batches(held_back_reasons(self.run)), labels.source, None)
        sizes, further, shared = Counter(), Counter(), Counter()
        rows = zip(labels.categories, self.years.tolist(), labels.run, labels.picked_by.notna(), held_back, strict=True)
        for names, *alike in rows:
            groups = [(name, *alike) for name in names] if isinstance(names, tuple) else []
            sizes.update(groups)
            further.update(groups[1:])
            shared.update(groups[:-1][:1])
        return ArchiveCounts(
            [ArticleGroup(int(year), int(run), len(terms), terms.sum()) for (year, run), terms in articles],
            [
                LabelGroup(
                    year,
                    run,
                    size,
                    name,
                    name,
                    asked_for,
                    source,
                    *(counts[name, year, run, asked_for, source] for counts in (further, shared)),
                )
                for (name, year, run, asked_for, source), size in sizes.items()
            ],
        )

    def known_categories(self):
        return {name for model in self.run.models for name in model.categories}

    def sample(self, archive, periods):
        ids = np.flatnonzero(self.arrived_in)
        lists = pa.array(self.labels.categories, pa.list_(pa.string()))
        members = members_of(lists, archive.categories)
        is_usable = (np.diff(members.indptr) > 0) & ~self._in_batches(held_back_reasons(self.run))
        labels = self.labels.where(pd.Series(is_usable), axis=0).iloc[ids].assign(id=ids, year=self.years[ids])
        positions = np.where(is_usable, leaders(members.astype(float))[0], -1)[ids]
        asked_for = labels.picked_by.notna().to_numpy()
        stored = TokenisedArchive(
            self.documents.take(ids), self.years[ids], positions, archive.categories, asked_for, ids, members[ids]
        )
        training, rows = stored.sample(periods, self.settings)
        return Sample.of(
            pa.Table.from_pandas(labels.iloc[rows], preserve_index=False),
            training.documents,
            archive.categories,
            training.counts,
            multi_label=bool(self.settings.categories.multi_label),
        )

    def fit(self, sample, periods):
        return method_named(self.settings.method)(sample.training, periods, self.settings, InlineCluster())

    def model(self, period):
        return self._models[period]

    def held_out(self, period):
        return self._held_out[period]

    def record_published(self, rows):
        self.labels.loc[rows.id, rows.columns[1:]] = rows.iloc[:, 1:].to_numpy()

    def forget_published(self, batches):
        self.labels.loc[self._in_batches(batches), list(Sample.PUBLISHED)] = None

    def save(self, fits, kept, sample):
        for fit in fits:
            rows, period = fit.held_out.rows, fit.model.period
            names = {"label": sample.names(sample.training.labels[rows]), "guess": sample.names(fit.held_out.labels)}
            for column, matrix in (("labels", sample.training.members[rows]), ("guesses", fit.held_out.given)):
                names[column] = lists_of(matrix, sample.training.categories)[0].to_pylist()
            self._models[period] = fit.model
            self._held_out[period] = sample.origins.iloc[rows][["id"]].assign(**names).to_dict("records")
