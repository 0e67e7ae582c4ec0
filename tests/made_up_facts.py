"""A store's aggregates for the drift report, made up with no Spark."""

import numpy as np
import pandas as pd
from scipy import sparse

from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.quality.held_out import HeldOut, HeldOutLabel
from driftcat.report.drift_facts import STEPS, DriftFacts
from driftcat.report.moves import Filed
from driftcat.settings import Settings
from driftcat.settings.loading import to_remember
from driftcat.store.runs import ModelRecord, Run
from made_up_terms import drifting_tokens


def made_up_facts(categories=("a", "b", "c"), years=range(2000, 2004), size=40, unlabelled=1, term="word", **run):
    """`size` articles for each category and year, all held out and guessed right.

    The last `unlabelled` years are a period of their own, predicted with confidence 0.9.
    """
    old, new = years[: len(years) - unlabelled], years[len(years) - unlabelled :]

    def cells(years):
        rows = [(year, name, size) for year in years for name in categories]
        return pd.DataFrame(rows, columns=["year", "category", "articles"]).astype({"year": int, "articles": int})

    each = cells(old).loc[lambda frame: frame.index.repeat(size)].reset_index(drop=True)
    labels = each.category.map(categories.index).to_numpy()
    documents = Documents.from_tokens(drifting_tokens(labels, each.year))
    per_year = size * len(categories)
    archive = {
        "articles": per_year * len(years),
        "labels": len(each),
        "categories": list(categories),
        "years": {str(year): {"articles": per_year, "labels": per_year * (year in old)} for year in years},
    }
    models = [ModelRecord(span[0], span[-1], 1, 1, 0, 0, list(categories), {}, 0, None) for span in (old, new) if span]
    held_out = [HeldOutLabel(year, [name], [name], 0.9) for year, name in zip(each.year, each.category, strict=True)]
    terms = [(name, year, term) for name in categories for year in (np.nan, *years) for _ in range(8)]
    return DriftFacts(
        runs=[Run(1, "reindex", settings=to_remember(Settings()), models=models, archive=archive, **run)],
        counts=TermCounts.of(documents, labels, each.year.to_numpy()),
        filed=filed(documents, labels, each.year, categories),
        labels=cells(old),
        predicted=cells(new),
        pseudo_labels=cells(new),
        predictions=cells(new)
        .drop(columns="category")
        .assign(is_published=True, step=round(0.9 * STEPS), confidence=0.9 * size),
        held_out={
            model.period: HeldOut(held_out, categories).of_years(range(model.first, model.last + 1)) for model in models
        },
        terms=pd.DataFrame(terms, columns=["category", "year", "term"]),
        rejects=pd.DataFrame([(1, term, 1, term)], columns=["run", "source", "records", "reason"]),
    )


def filed(documents, labels, years, categories, labelled_until=9999):
    members = sparse.eye_array(len(categories), dtype=bool, format="csr")[np.array(labels)]
    return Filed(documents, np.array(years), members, list(categories), np.array(years) <= labelled_until)


def guess_instead(facts, rows, guess):
    """Change the guesses of a slice of the oldest model's held-out labels."""
    labels = next(iter(facts.held_out.values())).labels
    labels[rows] = [row._replace(guesses=[guess] if guess else []) for row in labels[rows]]


def measured(facts, guesses=None, labels=None):
    """With held-out labels for the newest year too, some categories of them guessed as others."""
    old, new = facts.held_out.values()
    for row in old.of_years([2000]).labels[:labels]:
        new.labels.append(row._replace(year=2003, guesses=[(guesses or {}).get(name, name) for name in row.guesses]))
    return facts
