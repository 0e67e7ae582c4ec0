"""Why one article has its category. A local store needs no JVM for this."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa

from driftcat.errors import InputError
from driftcat.features.documents import Documents
from driftcat.model.answers import CONFIDENCE_DIGITS, answers
from driftcat.model.period import nearest_period
from driftcat.model.period_model import PeriodModel
from driftcat.model.prediction import model_name
from driftcat.store.encoder import stored_encoder
from driftcat.store.snapshot import Snapshot

RUNNERS_UP = 3
TERMS = 10
RUNNER_UP_TERMS = 3


@dataclass(frozen=True)
class Term:
    term: str
    # What it adds to the category's score.
    weight: float
    kind: Literal["lasting", "period"]


@dataclass(frozen=True)
class Candidate:
    category: str
    probability: float
    terms: list[Term]
    # What the sentence encoder adds to the category's score, if one is in use.
    encoder_weight: float | None


@dataclass(frozen=True)
class Explanation:
    """The model's view of an article. `label` is a person's, which outranks it."""

    id: str
    date: str
    title: str
    label: str | None
    category: str | None
    confidence: float | None
    model: str
    reason: str | None
    terms: list[Term]
    encoder_weight: float | None
    runners_up: list[Candidate]


def explain(snapshot: Snapshot, article_id: str) -> Explanation:
    if not (found := snapshot.rows("articles", "id", [article_id])):
        raise InputError(f"The store has no article with the id {article_id!r}. `export predictions` lists ids.")
    article, periods = found[0], [record.period for record in snapshot.run.models]
    period = periods[nearest_period(periods, np.array([article["year"]]))[0]]
    model = PeriodModel.from_bytes(snapshot.rows("models", "period", [str(period)])[0]["model"])
    document = Documents.from_tokens([article["tokens"]])
    if encoder := stored_encoder(snapshot):
        # A labelled article may have no stored vector.
        document = replace(document, embeddings=encoder.encode([article["title"]], [article["text"]]))
    (answer,) = pa.table(answers(model, model_name(snapshot.settings.method, period), document)).to_pylist()
    candidates = _candidates(snapshot, model, document, answer["category"]) if answer["category"] else []
    return Explanation(
        article_id,
        article["date"],
        article["title"] or "",
        label=next((row["category"] for row in snapshot.rows("labels", "id", [article_id])), None),
        terms=candidates[0].terms if candidates else [],
        encoder_weight=candidates[0].encoder_weight if candidates else None,
        runners_up=candidates[1:],
        **answer,
    )


def _candidates(snapshot: Snapshot, model: PeriodModel, document: Documents, category: str) -> list[Candidate]:
    """The chosen category, and then the likeliest of the others."""
    chosen = model.categories.index(category)
    probabilities = model.probabilities(document)[0]
    others = [i for i in np.argsort(-probabilities, kind="stable").tolist() if i != chosen][:RUNNERS_UP]
    lasting = _lasting_words(snapshot, document.terms.to_pylist())

    def candidate(position: int, most_terms: int) -> Candidate:
        best = _by_word(model.contributions(document, position))[:most_terms]
        terms = [Term(word, round(weight, 3), "lasting" if word in lasting else "period") for word, weight in best]
        probability = round(float(probabilities[position]), CONFIDENCE_DIGITS)
        terms, of_encoder = [term for term in terms if term.weight > 0], model.encoder_contribution(document, position)
        return Candidate(model.categories[position], probability, terms, of_encoder and round(of_encoder, 3))

    return [candidate(chosen, TERMS), *(candidate(other, RUNNER_UP_TERMS) for other in others)]


def _by_word(contributions: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """The largest first. A pair's weight is shared between its words, or each word would be listed three times."""
    weights: dict[str, float] = defaultdict(float)
    for term, weight in contributions:
        for word in (words := term.split()):
            weights[word] += weight / len(words)
    return sorted(weights.items(), key=lambda item: -item[1])


def _lasting_words(snapshot: Snapshot, words: list[str]) -> set[str]:
    """Those selected as independent, and those of neither kind whose labelled uses span most of the labelled years."""
    kinds = {row["term"]: row["kind"] for row in snapshot.rows("terms", "term", words)}
    uses: dict[str, Counter[int]] = defaultdict(Counter)
    for row in snapshot.rows("counts", "term", [word for word in words if word not in kinds]):
        uses[row["term"]][row["year"]] += row["documents"]
    labelled = [int(year) for year, sizes in snapshot.run.archive["years"].items() if sizes["labels"]]

    def spans_most_years(articles: Counter[int]) -> bool:
        years = list(+articles)
        spanned = sum(min(years) <= year <= max(years) for year in labelled) if years else 0
        return spanned > snapshot.settings.terms.lasting_share * len(labelled)

    selected = {word for word, kind in kinds.items() if kind == "independent"}
    return selected | {word for word, articles in uses.items() if spans_most_years(articles)}
