"""What the methods saw and chose: top terms, the weighting function, and LDA's labels."""

import json
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from driftcat.evaluation import variants
from driftcat.evaluation.corpus import Corpus
from driftcat.evaluation.exhibits import Exhibit
from driftcat.evaluation.protocols import Experiment
from driftcat.evaluation.trial import Outcome
from driftcat.features.counts import TermCounts
from driftcat.features.members import holds
from driftcat.features.selection import select_terms
from driftcat.features.weighting import fit_weighting, stability
from driftcat.settings import Settings

TOP_TERMS = 15


def diagnostic_exhibits(
    corpus: Corpus, outcomes: Mapping[Experiment, Outcome], settings: Settings
) -> Iterator[Exhibit]:
    """The weighting function is fitted to the labels of the first experiment that uses the most years."""
    widest = max(outcomes, key=lambda experiment: len(experiment.draw.sources))
    split = corpus.split(widest.seed, settings.evaluate.test_share)
    words = "nouns" if "nouns" in corpus.documents else "all"
    every_label = TermCounts.of(
        split.documents[words].take(split.rows), corpus.truth[split.rows], split.years[split.rows]
    )
    yield from _lda_labels(corpus, outcomes)
    yield _top_terms(every_label, corpus.categories, settings)
    archive = split.archive(widest.draw, words)
    labels = archive.labels if archive.members is None else archive.members
    yield from _weighting(TermCounts.of(archive.documents, labels, archive.years), settings)
    choices = [
        (study, variant.name, seed, str(draw.target), x, json.dumps(outcome.choices, ensure_ascii=False))
        for (study, variant, seed, draw, x), outcome in outcomes.items()
    ]
    columns = ["study", "variant", "seed", "tested", "x", "choices"]
    yield Exhibit("choices", "What each fit chose", "", pd.DataFrame(choices, columns=columns), "file only")


def _top_terms(counts: TermCounts, categories: tuple[str, ...], settings: Settings) -> Exhibit:
    selected = select_terms(counts, settings.terms)
    table = pd.DataFrame(
        {
            "category": np.array(categories)[selected.categories],
            "kind": np.where(selected.dependent, "dependent", "independent"),
            "year": pd.arrays.IntegerArray(selected.years, ~selected.dependent),
            "term": counts.terms.take(selected.terms).to_pylist(),
            "score": selected.scores,
        }
    )
    table = table.groupby(["category", "year"], dropna=False).head(TOP_TERMS)
    rows = []
    for category, terms in table.groupby("category"):
        lasting, passing = terms[terms.year.isna()], terms.dropna()
        year = passing.groupby("year").score.sum().idxmax() if len(passing) else 0
        rows.append((category, ", ".join(lasting.term), str(year or ""), ", ".join(passing[passing.year == year].term)))
    title = {"2015": "Table 3: top terms", "2014": "Table 6: top terms"}.get(settings.evaluate.protocol, "Top terms")
    note = "From all but the test articles. Each category's most distinctive year is shown, and the CSV has all."
    shown = pd.DataFrame(rows, columns=["category", "independent", "year", "dependent"])
    return Exhibit("top-terms", title, note, table, shown=shown)


def _weighting(counts: TermCounts, settings: Settings) -> Iterator[Exhibit]:
    observed = stability(counts, settings.papers.dominance, settings.terms.min_articles)
    if observed.distances.any():
        function = fit_weighting(observed)
        columns = {"distance in years": observed.distances, "observed": observed.shares}
        note = (
            "The share of stability periods that reach each distance. The fit has "
            f"a₁ = {function.share:.3f}, c₁ = {function.wide:.3f} and a₂ = {1 - function.share:.3f}, "
            f"c₂ = {function.narrow:.3f}."
        )
        table = pd.DataFrame(columns | {"fitted": function(observed.distances)})
        yield Exhibit("weighting", "The temporal weighting function", note, table, "fit")


def _lda_labels(corpus: Corpus, outcomes: Mapping[Experiment, Outcome]) -> Iterator[Exhibit]:
    rows = []
    for (study, variant, seed, _, _), outcome in outcomes.items():
        if study == "table" and variant == variants.TBTL and len(outcome.pseudo_rows):
            (fit,) = outcome.choices["lda"]
            right = np.mean(holds(corpus.truth[outcome.pseudo_rows], outcome.pseudo_labels))
            rows.append(
                (fit["years"], seed, fit["topics"], fit["members"], fit["entropy"], len(outcome.pseudo_rows), right)
            )
    if rows:
        table = pd.DataFrame(rows, columns=["year", "seed", "k", "d", "entropy", "labels given", "share right"])
        note = "The labels that LDA gave each test year's unlabelled articles, in the first split; the CSV has all."
        shown = table[table.seed == table.seed.min()].drop(columns="seed")
        yield Exhibit("lda-quality", "How good LDA's labels are", note, table, shown=shown)
