"""Categorising with an exported model, in this process. No Spark."""

import functools
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from driftcat.encoder.packed import PackedEncoder
from driftcat.errors import InputError, SetupError
from driftcat.features.documents import Documents
from driftcat.model.explanation import ExplainedPrediction, explain_prediction
from driftcat.model.model_file import ModelFile
from driftcat.model.model_set import ModelSet, check_top
from driftcat.model.period import Period
from driftcat.model.prediction import PREDICTION_FIELDS, Prediction, predictions_of
from driftcat.model.taxonomy import Taxonomy
from driftcat.readers.dates import FileDates
from driftcat.readers.rows import BadFile, BadRecord
from driftcat.readers.values import plain_text, without_surrogates
from driftcat.settings.publishing import PublishingSettings
from driftcat.settings.reading import ReadSettings
from driftcat.settings.text import TextSettings
from driftcat.text.tokenizer import tokenizer_for
from driftcat.text.user_dictionary import with_dictionary
from driftcat.text.versions import tokenizer_identity

BATCH_ARTICLES = 5_000

Texts = Iterable[str | None]
Dates = Iterable[str | int | date]

# Equal encoders would be compared byte by byte at every call, to find their session. One object is not.
_encoder_from = functools.lru_cache(maxsize=1)(PackedEncoder.from_bytes)


class Model:
    """A store's models as they were when exported. Threads may share one."""

    def __init__(self, file: ModelFile) -> None:
        self._file = file
        self.read_settings = ReadSettings.model_validate(file.settings["read"])
        text = with_dictionary(TextSettings.model_validate(file.settings["text"]), file.user_dictionary)
        _check_tokenizer(file.tokenizer, tokenizer_identity(text))
        self._tokenizer = tokenizer_for(text)
        self._encoder = _encoder_from(file.encoder) if file.encoder else None
        publishing = PublishingSettings.model_validate(file.settings.get("publishing", {}))
        self._models = ModelSet(
            file.settings["method"], file.models, publishing.min_confidence, publishing.max_categories, file.taxonomy
        )

    @property
    def categories(self) -> list[str]:
        return list(self._file.categories)

    @property
    def taxonomy(self) -> Taxonomy:
        """The store's tree of categories, with their display names. It is empty if the store had none."""
        return self._file.taxonomy

    @property
    def run(self) -> int:
        """The store's run that it was exported from."""
        return self._file.run

    @property
    def periods(self) -> list[Period]:
        """The years that have a model of their own, oldest first."""
        return sorted(self._file.models)

    def predict(
        self, texts: Texts, dates: Dates | None = None, titles: Texts | None = None, top: int | None = None
    ) -> list[Prediction]:
        """A prediction for each text, by the model of its date's period, or with no dates by the newest model.

        With `top`, each lists that many of its likeliest categories.
        """
        return predictions_of(predicted_rows(self, texts, dates, titles, top))

    def explain(
        self, texts: Texts, dates: Dates | None = None, titles: Texts | None = None, top: int | None = None
    ) -> list[ExplainedPrediction]:
        """As `predict`, with the terms behind each answer and its runners-up."""
        check_top(top)
        return [
            explain_prediction(self._models, documents.take(np.array([row])).compacted(), year, top)
            for documents, years in self._batches(texts, dates, titles)
            for row, year in enumerate(years)
        ]

    def _batches(
        self, texts: Texts, dates: Dates | None, titles: Texts | None
    ) -> Iterator[tuple[Documents, list[int]]]:
        bodies = _strings(_listed(texts, "texts"), "text")
        heads = [""] * len(bodies) if titles is None else _strings(_listed(titles, "titles", len(bodies)), "title")
        newest = [self.periods[-1].last] * len(bodies)
        years = newest if dates is None else self._years(_listed(dates, "dates", len(bodies)))
        for start in range(0, len(bodies), BATCH_ARTICLES):
            rows = slice(start, start + BATCH_ARTICLES)
            documents = Documents.from_tokens(self._tokenizer.tokenize_batch(heads[rows], bodies[rows]))
            if self._encoder:
                documents = replace(documents, embeddings=self._encoder.encode(heads[rows], bodies[rows]))
            yield documents, years[rows]

    def _years(self, dates: list[object]) -> list[int]:
        reader, years = FileDates(self.read_settings, lambda: dates), []
        for position, value in enumerate(dates):
            try:
                # pandas' missing date is a datetime that differs from itself.
                years.append(reader.day(None if isinstance(value, date) and value != value else value)[1])
            except (BadRecord, BadFile) as error:
                raise InputError(f"Cannot use dates[{position}]: {error}.") from None
        return years


def predicted_rows(model: Model, texts: Texts, dates: Dates | None, titles: Texts | None, top: int | None) -> pa.Table:
    """What `Model.predict` gives, as a table."""
    check_top(top)
    found = [model._models.predict(*batch, top) for batch in model._batches(texts, dates, titles)]
    return pa.concat_tables(found) if found else PREDICTION_FIELDS.empty_table()


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a file that `driftcat export model` wrote."""
    return Model(ModelFile.read(Path(path)))


def _check_tokenizer(then: dict[str, str], now: dict[str, str]) -> None:
    if changes := [f"{name} {then.get(name)}, now {now[name]}" for name in now if now[name] != then.get(name)]:
        raise SetupError(
            f"This model was made with another tokenizer ({'; '.join(changes)}), so its answers would be wrong. "
            "Install the release of driftcat that exported it, or run `reindex --full` and export it again."
        )


def _listed(values: Iterable[object], name: str, count: int | None = None) -> list[object]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"`{name}` takes a list. For one article, pass a list of one.")
    listed = list(values)
    if count is not None and len(listed) != count:
        raise InputError(f"There are {count:,} texts but {len(listed):,} {name}. Give one for each text.")
    return listed


def _strings(values: list[object], field: str) -> list[str]:
    try:
        return [without_surrogates(plain_text(value, field)) for value in values]
    except BadRecord as error:
        raise InputError(f"A {error}. Pass strings.") from None
