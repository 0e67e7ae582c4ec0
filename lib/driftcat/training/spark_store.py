"""A run's Delta tables, as a refit reads and writes them."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame

from driftcat.errors import SettingsError
from driftcat.features.documents import Documents
from driftcat.methods import method_named
from driftcat.methods.archive_counts import ArchiveCounts, Batch
from driftcat.methods.contract import Fit
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.runtime.releases import from_arrow
from driftcat.runtime.threads import together
from driftcat.scoring.embeddings import encode_missing
from driftcat.store.categories import category_map, people_labels
from driftcat.store.models import stored_model
from driftcat.store.runs import ModelRecord
from driftcat.store.taxonomy import stored_taxonomy
from driftcat.store.writing.transaction import Transaction
from driftcat.training.archive_counts import count_archive, in_batches
from driftcat.training.held_back import held_back_reasons
from driftcat.training.sample import Sample
from driftcat.training.sampling import collect_sample, sampled
from driftcat.training.saving import save_fits
from driftcat.training.spark_cluster import SparkCluster
from driftcat.training.term_counts import collect_counts

PUBLISHED = "id string, published string, published_confidence double, biased boolean"


class SparkStore:
    def __init__(self, working: Transaction) -> None:
        self._working, self.run, self.settings = working, working.run, working.settings
        self._has_encoded = False

    def count(self) -> ArchiveCounts:
        with self._working.step("planning"):
            archive = count_archive(self._working)
        if not self.settings.categories.multi_label and any(g.further for g in archive.label_groups if g.category):
            raise SettingsError(
                "Some stored articles have several categories, so categories.multi_label must stay true. "
                "To change it, first give each of them one category."
            )
        self.run.archive = archive.summary()
        return archive

    def known_categories(self) -> set[str]:
        names = {name for model in self.run.models for name in model.categories}
        return {name for name in category_map(names, self.settings.categories).values() if name}

    def sample(self, archive: ArchiveCounts, periods: Sequence[Period]) -> Sample:
        working = self._working
        if self.settings.method_encoder:
            self._encode(working.table("articles").join(sampled(working, archive, periods), "id", "left_semi"))
        with working.step("sampling"):
            rows, counts = together(
                working.spark,
                lambda: collect_sample(working, archive, periods),
                lambda: collect_counts(working, archive, without=self._held_back_labels()),
            )
            return Sample.of(
                rows,
                Documents.from_table(rows),
                archive.categories,
                counts,
                multi_label=bool(self.settings.categories.multi_label),
                display_names=tuple(map(stored_taxonomy(working).name, archive.categories)),
            )

    def fit(self, sample: Sample, periods: Sequence[Period]) -> list[Fit]:
        with self._working.step("fitting"):
            cluster = SparkCluster(self._working.spark)
            return list(method_named(self.settings.method)(sample.training, periods, self.settings, cluster))

    def model(self, period: Period) -> PeriodModel:
        return stored_model(self._working, period)

    def held_out(self, period: Period) -> list[dict[str, Any]]:
        return self._working.rows("held_out", "period", [str(period)])

    def record_published(self, rows: pd.DataFrame) -> None:
        published = from_arrow(self._working.spark, pa.Table.from_pandas(rows, preserve_index=False), PUBLISHED)
        self._replace_published(published)

    def forget_published(self, batches: Collection[Batch]) -> None:
        ids = self._working.table("labels").where(in_batches(batches))
        self._replace_published(ids.selectExpr("id", *(f"IF(false, {name}, NULL) {name}" for name in Sample.PUBLISHED)))

    def save(self, fits: Sequence[Fit], kept: Sequence[ModelRecord], sample: Sample) -> None:
        with self._working.step("storing models"):
            save_fits(self._working, fits, kept, sample)

    def encode_if_not_done(self) -> None:
        """Articles that are to be scored need their sentence vectors, whether or not anything was fitted."""
        if self.settings.method_encoder and not self._has_encoded:
            self._encode()

    def _encode(self, also: DataFrame | None = None) -> None:
        """A labelled article outside the sample needs no vector, which spares most of a large archive."""
        working, encoded = self._working, self.run.counts.get("encoded", 0)
        unlabelled = working.table("articles").join(people_labels(working), "id", "left_anti")
        with working.step("encoding"):
            encode_missing(working, unlabelled if also is None else unlabelled.union(also))
        self.run.counts["encoded"] += encoded
        self._has_encoded = True

    def _replace_published(self, published: DataFrame) -> None:
        labels = self._working.table("labels").drop(*Sample.PUBLISHED)
        self._working.replace("labels", published.select("id"), labels.join(published, "id"))

    def _held_back_labels(self) -> DataFrame | None:
        batches = held_back_reasons(self.run)
        return self._working.table("labels").where(in_batches(batches)) if batches else None
