"""Articles to their stored form: terms joined by single spaces, with a tab between title and body."""

import functools
from collections.abc import Sequence
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from driftcat.settings.text import TextSettings
from driftcat.text.english import ABBREVIATION, english_words
from driftcat.text.japanese import JapaneseAnalyser
from driftcat.text.markup import without_markup
from driftcat.text.runs import RunAnalyser
from driftcat.text.scans import as_typed
from driftcat.text.scripts import JAPANESE, normalise

Texts: TypeAlias = Sequence[str | None] | pa.Array | pa.ChunkedArray


class Tokenizer:
    """Japanese and English, in one text too. Safe to share between threads; it pickles as its settings."""

    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        self._nouns_only = settings.words == "nouns"
        self._japanese = JapaneseAnalyser(settings)
        self._terms = self._without_stop_words if settings.stop_words else self._words
        self._runs = RunAnalyser(self._terms)

    def __reduce__(self) -> tuple[object, ...]:
        return tokenizer_for, (self.settings,)

    def tokenize(self, title: str | None, text: str | None) -> str:
        return self.tokenize_batch([title], [text])[0].as_py()

    def tokenize_batch(self, titles: Texts, texts: Texts) -> pa.Array:
        """The stored form of each article, as Arrow strings. Much faster than one article at a time."""
        fields = self._analyse([*_strings(titles), *_strings(texts)])
        tab = pa.scalar("\t", pa.large_string())
        return pc.binary_join_element_wise(fields[: len(titles)], fields[len(titles) :], tab).cast(pa.string())

    def _analyse(self, texts: list[str]) -> pa.Array:
        if self.settings.rules > 1:
            texts = [without_markup(text) if "<" in text or "&" in text else text for text in texts]
            texts = [text if text.isascii() else as_typed(text) for text in texts]
        if self.settings.analysis == "runs":
            return self._runs(texts)
        return pa.array([" ".join(self._terms(text)) for text in texts], pa.large_string())

    def _without_stop_words(self, text: str) -> list[str]:
        return [word for word in self._words(text) if word not in self._stop_words]

    def _words(self, text: str) -> list[str]:
        text = normalise(text)
        if ("." in text or "&" in text) and self.settings.rules > 1 and len(parts := ABBREVIATION.split(text)) > 1:
            return [
                word
                for number, part in enumerate(parts)
                for word in ([part.replace(".", "").casefold()] if number % 2 else self._words(part))
            ]
        return self._japanese.words(text) if JAPANESE.search(text) else english_words(text, self._nouns_only)

    @functools.cached_property
    def _stop_words(self) -> frozenset[str]:
        """Each as it was written, and in its standard spelling if it is one word."""
        analysed = [self._words(word) for word in self.settings.stop_words]
        written = {normalise(word).casefold() for word in self.settings.stop_words}
        return frozenset(written | {words[0] for words in analysed if len(words) == 1})


@functools.lru_cache(maxsize=4)
def tokenizer_for(settings: TextSettings) -> Tokenizer:
    """This process's tokenizer for the settings, with the runs that it has already analysed."""
    return Tokenizer(settings)


def _strings(texts: Texts) -> list[str]:
    values = texts.to_pylist() if isinstance(texts, pa.Array | pa.ChunkedArray) else texts
    return [text or "" for text in values]
