"""Categorising with an exported model, in this process. No Spark."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np

from driftcat.encoder.packed import PackedEncoder
from driftcat.errors import InputError, SetupError
from driftcat.features.documents import Documents
from driftcat.model.answers import answers
from driftcat.model.model_file import ModelFile
from driftcat.model.period import Period, nearest_period
from driftcat.model.period_model import PeriodModel
from driftcat.model.prediction import model_name
from driftcat.readers.dates import FileDates
from driftcat.readers.rows import BadFile, BadRecord
from driftcat.readers.values import plain_text, without_surrogates
from driftcat.settings.reading import ReadSettings
from driftcat.settings.text import TextSettings
from driftcat.text.tokenizer import tokenizer_for
from driftcat.text.user_dictionary import with_dictionary
from driftcat.text.versions import tokenizer_identity

BATCH_ARTICLES = 5_000


@dataclass(frozen=True)
class Prediction:
    """An article with no term that the model knows has no category or confidence, and a `reason`."""

    category: str | None
    confidence: float | None
    model: str
    reason: str | None


class Model:
    """A store's models as they were when exported. Threads may share one."""

    def __init__(self, file: ModelFile) -> None:
        self._file = file
        self._read = ReadSettings.model_validate(file.settings["read"])
        text = with_dictionary(TextSettings.model_validate(file.settings["text"]), file.user_dictionary)
        _check_tokenizer(file.tokenizer, tokenizer_identity(text))
        self._tokenizer = tokenizer_for(text)
        self._encoder = PackedEncoder.from_bytes(file.encoder) if file.encoder else None
        self._periods = sorted(file.models)
        self._unpacked: dict[Period, PeriodModel] = {}

    @property
    def categories(self) -> list[str]:
        return list(self._file.categories)

    @property
    def run(self) -> int:
        """The store's run that it was exported from."""
        return self._file.run

    def predict(
        self,
        texts: Iterable[str | None],
        dates: Iterable[str | int | date] | None = None,
        titles: Iterable[str | None] | None = None,
    ) -> list[Prediction]:
        """A prediction for each text, by the model of its date's period, or with no dates by the newest model."""
        bodies = _strings(_listed(texts, "texts"), "text")
        heads = [""] * len(bodies) if titles is None else _strings(_listed(titles, "titles", len(bodies)), "title")
        newest = [self._periods[-1].last] * len(bodies)
        years = newest if dates is None else self._years(_listed(dates, "dates", len(bodies)))
        owners = nearest_period(self._periods, np.array(years, int))
        found: dict[int, Prediction] = {}
        for owner in set(owners.tolist()):
            own = np.flatnonzero(owners == owner).tolist()
            for start in range(0, len(own), BATCH_ARTICLES):
                rows = own[start : start + BATCH_ARTICLES]
                batch = self._predict(self._periods[owner], [heads[i] for i in rows], [bodies[i] for i in rows])
                found.update(zip(rows, batch, strict=True))
        return [found[row] for row in range(len(bodies))]

    def _predict(self, period: Period, titles: list[str], texts: list[str]) -> list[Prediction]:
        if period not in self._unpacked:
            self._unpacked[period] = PeriodModel.from_bytes(self._file.models[period])
        name = model_name(self._file.settings["method"], period)
        documents = Documents.from_tokens(self._tokenizer.tokenize_batch(titles, texts))
        if self._encoder:
            documents = replace(documents, embeddings=self._encoder.encode(titles, texts))
        columns = answers(self._unpacked[period], name, documents)
        return list(map(Prediction, *(column.to_pylist() for column in columns.values())))

    def _years(self, dates: list[object]) -> list[int]:
        reader, years = FileDates(self._read, lambda: dates), []
        for position, value in enumerate(dates):
            try:
                # pandas' missing date is a datetime that differs from itself.
                years.append(reader.day(None if isinstance(value, date) and value != value else value)[1])
            except (BadRecord, BadFile) as error:
                raise InputError(f"Cannot use dates[{position}]: {error}.") from None
        return years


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
