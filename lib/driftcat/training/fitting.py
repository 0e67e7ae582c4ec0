"""Fitting the periods that are due, and storing their models with the evidence for them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from driftcat.features.counts import TermCounts
from driftcat.features.selection import select_terms
from driftcat.learners.f_scores import f_scores
from driftcat.methods import method_named
from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.methods.contract import Fit, Guesses, TrainingSet
from driftcat.model.period import Period, years_by_period
from driftcat.runtime.threads import side_by_side
from driftcat.store.runs import ModelRecord
from driftcat.store.transaction import Transaction
from driftcat.training.model_check import loses_to
from driftcat.training.refit_plan import RefitPlan
from driftcat.training.sampling import collect_sample, training_set
from driftcat.training.spark_cluster import SparkCluster
from driftcat.training.term_counts import collect_counts


def fit_due_periods(working: Transaction, plan: RefitPlan, archive: ArchiveCounts) -> list[ModelRecord]:
    """The store's models after the plan is carried out."""
    settings, periods, spark = working.settings, sorted(plan.due), working.spark
    with working.step("sampling"):
        collects: list[Callable[[], Any]] = [
            lambda: collect_sample(working, archive, periods),
            lambda: collect_counts(working, archive),
        ]
        sample, counts = side_by_side(spark, lambda collect: collect(), collects)
        training = training_set(sample, archive.categories, counts)
        sample = sample.drop_columns("tokens")
    with working.step("fitting"):
        fits = method_named(settings.method)(training, periods, settings, SparkCluster(spark))

    models, accepted = list(plan.kept), []
    years = years_by_period([*periods, *(model.period for model in models)], archive.articles)
    for fit in fits:
        period = fit.model.period
        articles, labels = archive.size(years[period])
        current = plan.due[period]
        if current and loses_to(current, fit, training, sample, working):
            working.warn(f"Kept the old model of {current.period}: the new one was clearly worse on held-out labels.")
            models.append(replace(current, checked_run=working.run.run, articles=articles, labels=labels))
        else:
            accepted.append(fit)
            models.append(_record(fit, training, working.run.run, articles, labels))
    if accepted:
        with working.step("storing models"):
            _store_fits(
                working, accepted, [model for model in models if model.fitted_run != working.run.run], training, sample
            )
    return sorted(models, key=lambda model: model.period)


def _record(fit: Fit, training: TrainingSet, run: int, articles: int, labels: int) -> ModelRecord:
    truth = training.labels[fit.held_out.rows]
    scores = f_scores(truth, fit.held_out.labels, len(training.categories))[np.unique(truth)] if len(truth) else None
    return ModelRecord(
        first=int(fit.model.period.first),
        last=int(fit.model.period.last),
        fitted_run=run,
        checked_run=run,
        articles=articles,
        labels=labels,
        categories=list(fit.model.categories),
        choices=fit.choices,
        held_out_labels=len(truth),
        held_out_macro_f1=None if scores is None else round(float(scores.mean()), 4),
    )


def _store_fits(
    working: Transaction, fits: list[Fit], kept: list[ModelRecord], training: TrainingSet, sample: pa.Table
) -> None:
    names = pa.array(training.categories)

    def guess_rows(guesses: Guesses, period: Period, column: str) -> pa.Table:
        rows = sample.select(["id", "year", "category"]).take(guesses.rows).rename_columns({"category": "label"})
        rows = rows.append_column(column, names.take(pa.array(guesses.labels, pa.int64(), mask=guesses.labels < 0)))
        rows = rows.append_column("confidence", pa.array(guesses.confidence.astype(float)))
        return rows.append_column("period", pa.repeat(str(period), len(rows)))

    tables = {
        "models": pa.Table.from_pylist([{"period": str(f.model.period), "model": f.model.to_bytes()} for f in fits]),
        "held_out": pa.concat_tables(guess_rows(f.held_out, f.model.period, "guess") for f in fits),
        "pseudo_labels": pa.concat_tables(guess_rows(f.pseudo_labels, f.model.period, "pseudo_label") for f in fits),
        "terms": _terms(working, fits, training),
    }
    of_kept_periods = F.col("period").isin([str(model.period) for model in kept])
    in_kept_years = F.col("year").isin([year for model in kept for year in range(model.first, model.last + 1)])
    if kept:
        # Those years' terms were selected with pseudo-labels that this run did not make.
        years = tables["terms"]["year"].fill_null(-1).to_numpy()
        tables["terms"] = tables["terms"].filter(~np.any([model.period.holds(years) for model in kept], axis=0))

    def write(name: str) -> None:
        rows = working.frame_of(name, tables[name])
        if kept:
            rows = rows.unionByName(working.table(name).where(in_kept_years if name == "terms" else of_kept_periods))
        working.overwrite(name, rows)

    side_by_side(working.spark, write, list(tables))


def _terms(working: Transaction, fits: list[Fit], training: TrainingSet) -> pa.Table:
    """Pseudo-labels count here, so that a year with no labels has terms of its own too."""
    rows = np.concatenate([fit.pseudo_labels.rows for fit in fits]).astype(int)
    labels = np.concatenate([fit.pseudo_labels.labels for fit in fits]).astype(int)
    counts = training.counts
    if len(rows):
        guessed = TermCounts.of(training.documents.take(rows), labels, training.years[rows])
        counts = counts.plus(guessed.commonest(working.settings.limits.vocabulary))
    selected = select_terms(counts, working.settings.terms)
    return pa.table(
        {
            "term": counts.terms.take(selected.terms).cast(pa.string()),
            "kind": pa.array(["independent", "dependent"]).take(selected.dependent.astype(int)),
            "category": pa.array(training.categories).take(selected.categories),
            "year": pa.array(selected.years.astype(np.int32), mask=~selected.dependent),
            "score": selected.scores,
        }
    )
