"""Users' files to a labelled, tokenised corpus."""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from driftcat.encoder.source import load_encoder
from driftcat.errors import InputError, SettingsError, named
from driftcat.evaluation.corpus import Corpus
from driftcat.evaluation.embeddings import corpus_embeddings
from driftcat.features.documents import Documents
from driftcat.features.members import members_of
from driftcat.ingest.label_checks import reject_lists
from driftcat.ingest.revisions import best_offers
from driftcat.ingest.screening import from_sources, is_kind, screen, with_hashes
from driftcat.ingest.sources import Source, record_counts, set_aside_messages, warning_messages, written_labels
from driftcat.ingest.tokenising import with_tokens
from driftcat.readers.categories import MAX_CATEGORIES, category_key, too_many_categories
from driftcat.readers.inputs import Inputs, read_inputs
from driftcat.readers.records import CLEAR_LABEL, Kind
from driftcat.runtime.releases import to_arrow
from driftcat.settings import Settings
from driftcat.settings.text import TextSettings
from driftcat.store.categories import category_map, stored_spellings, with_categories
from driftcat.store.taxonomy import read_taxonomy


class Loaded(NamedTuple):
    corpus: Corpus
    # Records read, kept and rejected.
    counts: dict[str, int]
    # One message for each file that was set aside.
    problems: list[str]
    warnings: list[str]


def load_corpus(
    spark: SparkSession,
    inputs: Inputs,
    settings: Settings,
    texts: Mapping[str, TextSettings],
    work: Path,
    software: str,
) -> Loaded:
    """The labelled articles, read by the rules of `reindex` and tokenised once for each kind of words in `texts`.

    `work` is a folder within the output. Sentence vectors are kept there, apart for each `software`.
    """
    encoder = load_encoder(settings.encoder) if settings.encoder.model else None
    parsed = read_inputs(spark, inputs, settings.read, skip=str(work.parent))
    with ExitStack() as cached:
        records = with_hashes(parsed).persist()
        cached.callback(records.unpersist)
        sources = screen(records)
        if settings.categories.multi_label is False and any(source.lists for source in sources.values()):
            sources = screen(records := reject_lists(records))
        problems = set_aside_messages(sources)
        if not any(source.labels for source in sources.values() if not source.problem):
            raise InputError("\n".join(["The input has no labelled article, so nothing can be scored.", *problems]))
        articles = _labelled(records, sources, settings).repartition(spark.sparkContext.defaultParallelism)
        for words, text in texts.items():
            articles = with_tokens(articles, text).withColumnsRenamed({"tokens": words, "length": f"{words}_length"})
        starts = {name: F.substring(name, 1, encoder.max_characters if encoder else 0) for name in ("title", "text")}
        articles = articles.withColumns(starts).persist()
        cached.callback(articles.unpersist)
        (terms,) = articles.agg(F.sum(F.expr("+".join(f"{words}_length" for words in texts)))).collect()[0]
        share = settings.evaluate.max_terms / (terms or 1)
        table = to_arrow(articles.where(F.xxhash64(F.lit(settings.seed), "id") / 2.0**64 + 0.5 <= share)).sort_by("id")

    categories = tuple(sorted(pc.list_flatten(table["categories"]).unique().to_pylist()))
    if len(categories) < 2:
        raise InputError(
            f"Comparing methods needs two categories or more, and the articles in use have {len(categories)}. "
            "Check read.columns.category, evaluate.years and evaluate.categories."
        )
    members = members_of(table["categories"], categories)
    labels = members.indices[members.indptr[:-1]].astype(np.int64)
    multi_label = settings.categories.multi_label or members.nnz > len(labels)
    documents = {words: Documents.from_tokens(table[words]) for words in texts}
    if encoder:
        embeddings = corpus_embeddings(spark, table.select(["id", *starts]), encoder, work / "embeddings" / software)
        documents = {words: replace(part, embeddings=embeddings) for words, part in documents.items()}
    years, names = table["year"].to_numpy().astype(np.int64), map(read_taxonomy(settings, categories).name, categories)
    corpus = Corpus(documents, years, labels, categories, members if multi_label else None, tuple(names))
    return Loaded(corpus, record_counts(sources), problems, warning_messages(sources))


def _labelled(records: DataFrame, sources: Mapping[str, Source], settings: Settings) -> DataFrame:
    """One row for each id with a category in use."""
    taken = {path: source for path, source in sources.items() if not source.problem}
    good = records.where(is_kind(Kind.ARTICLE, Kind.LABEL) & ~from_sources(sources.keys() - taken.keys()))
    chosen = best_offers(good).select(
        "id", "text.row", F.array_remove("label.categories", CLEAR_LABEL).alias("categories")
    )
    if len(written := written_labels(taken.values())) > MAX_CATEGORIES:
        raise InputError(f"The input has {too_many_categories(len(written))}")
    articles = good.select("id", "row", "year", "title", "text").join(chosen, ["id", "row"])
    articles = with_categories(articles, _categories(written, settings)).where(F.col("category").isNotNull())
    years = settings.evaluate.years
    return articles.where(F.col("year").isin(*years)) if years else articles


def _categories(written: Counter[str], settings: Settings) -> dict[str, str | None]:
    """Each written label's category, or None if it is not in use."""
    spellings = stored_spellings(written, [])
    renamed = category_map(spellings.values(), settings.categories)
    known = {category_key(name): name for name in renamed.values() if name}
    if unknown := [name for name in settings.evaluate.categories if category_key(name) not in known]:
        raise SettingsError(
            f"evaluate.categories names {named(unknown)}, but the input has {named(sorted(known.values()))}."
        )
    wanted = {known[category_key(name)] for name in settings.evaluate.categories} or set(known.values())
    return {label: renamed[spelling] if renamed[spelling] in wanted else None for label, spelling in spellings.items()}
