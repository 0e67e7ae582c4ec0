"""Storing fitted models, with the evidence for them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F
from scipy import sparse

from driftcat.features.counts import TermCounts
from driftcat.features.members import lists_of
from driftcat.features.selection import select_terms
from driftcat.methods.contract import Fit, Guesses, TrainingSet
from driftcat.model.period import Period
from driftcat.runtime.threads import side_by_side
from driftcat.store.runs import ModelRecord
from driftcat.store.writing.transaction import Transaction
from driftcat.text.english import english_words
from driftcat.training.sample import Sample


def save_fits(working: Transaction, fits: Sequence[Fit], kept: Sequence[ModelRecord], sample: Sample) -> None:
    """The rows of the `kept` models stay, and those of all others go."""
    training = sample.training
    labels = {"label": pa.array(sample.names(training.labels), pa.string())}
    labels["labels"], _ = lists_of(training.members, training.categories)
    articles = pa.table(
        {"id": pa.array(sample.origins.id, pa.string()), "year": training.years.astype(np.int32), **labels}
    )
    names = pa.array(training.categories)

    def guess_rows(guesses: Guesses, period: Period, column: str) -> pa.Table:
        rows = articles.take(guesses.rows)
        rows = rows.append_column(column, names.take(pa.array(guesses.labels, pa.int64(), mask=guesses.labels < 0)))
        rows = rows.append_column("confidence", pa.array(guesses.confidence.astype(float)))
        given, confidences = lists_of(guesses.given, training.categories)
        rows = rows.append_column("guesses", given).append_column("confidences", confidences)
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


def _terms(working: Transaction, fits: Sequence[Fit], training: TrainingSet) -> pa.Table:
    """Pseudo-labels count here, so that a year with no labels has terms of its own too."""
    rows = np.concatenate([fit.pseudo_labels.rows for fit in fits]).astype(int)
    labels = sparse.vstack([fit.pseudo_labels.given for fit in fits], format="csr")
    counts = training.counts
    if len(rows):
        guessed = TermCounts.of(training.documents.take(rows), labels, training.years[rows])
        counts = counts.plus(guessed.commonest(working.settings.limits.vocabulary))
    selected = select_terms(counts, working.settings.terms)
    # "the" can mark a category of long articles, and tells a reader nothing.
    terms = counts.terms.take(selected.terms).to_pylist()
    selected = selected.take(np.fromiter((not _is_function_word(term) for term in terms), bool))
    return pa.table(
        {
            "term": counts.terms.take(selected.terms).cast(pa.string()),
            "kind": pa.array(["independent", "dependent"]).take(selected.dependent.astype(int)),
            "category": pa.array(training.categories).take(selected.categories),
            "year": pa.array(selected.years.astype(np.int32), mask=~selected.dependent),
            "score": selected.scores,
        }
    )


def _is_function_word(term: str) -> bool:
    return term.isascii() and not english_words(term, nouns_only=True)
