"""Why one article has its category. A local store needs no JVM for this."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from driftcat.errors import InputError
from driftcat.features.documents import Documents
from driftcat.model.explanation import Candidate, Term, explain_prediction
from driftcat.settings.loading import Override, resolve
from driftcat.store.encoder import stored_encoder
from driftcat.store.models import stored_models
from driftcat.store.setting_files import with_kept_files
from driftcat.store.snapshot import Snapshot


@dataclass(frozen=True)
class Explanation:
    """The model's view of an article. `labels` are a person's, which outrank it, and `label` is the first."""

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
    also_given: list[Candidate]
    # Those of a prediction, which with a taxonomy include ancestors.
    categories: list[str]
    confidences: list[float]
    names: list[str]
    labels: list[str]


def explain(snapshot: Snapshot, article_id: str, overrides: Sequence[Override] = ()) -> Explanation:
    if not (found := snapshot.rows("articles", "id", [article_id])):
        raise InputError(f"The store has no article with the id {article_id!r}. `export predictions` lists ids.")
    article = found[0]
    settings = with_kept_files(resolve(overrides, snapshot.run.settings), snapshot.store, snapshot.run)
    models = stored_models(snapshot, [article["year"]], settings)
    document = Documents.from_tokens([article["tokens"]])
    if encoder := stored_encoder(snapshot):
        # A labelled article may have no stored vector.
        document = replace(document, embeddings=encoder.encode([article["title"]], [article["text"]]))
    lasting = _lasting_words(snapshot, document.terms.to_pylist())
    explained = explain_prediction(models, document, article["year"], lasting=lasting)
    labels = [label for row in snapshot.rows("labels", "id", [article_id]) for label in row["categories"]]
    return Explanation(
        article_id,
        article["date"],
        article["title"] or "",
        label=next(iter(labels), None),
        labels=labels,
        **{name: value for name, value in vars(explained).items() if name in Explanation.__dataclass_fields__},
    )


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
