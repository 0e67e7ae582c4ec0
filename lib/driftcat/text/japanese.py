"""Japanese words, by Sudachi."""

import functools
import re
import threading
from typing import Any

from driftcat.errors import SettingsError
from driftcat.settings.text import TextSettings
from driftcat.text.english import LONGEST_WORD, english_words
from driftcat.text.scripts import JAPANESE, JAPANESE_CHARACTERS

# Sudachi takes 49,149 bytes, and 65,535 after its own rewriting. Normalised text grows little in that.
PIECE_CHARACTERS = 4_000
# Lone kana and the commonest punctuation are half of all morphemes.
_NO_WORDS = frozenset(["", *"、。「」", *map(chr, range(ord("ぁ"), ord("ヾ") + 1))])
_KANA_RUN = re.compile("[ぁ-ゞ]+")
_OTHER_SCRIPT = re.compile(f"[^{JAPANESE_CHARACTERS}]")
_OPENING = threading.Lock()


class JapaneseAnalyser:
    """Opens the dictionary on first use. Threads share it, and each has a Sudachi tokenizer of its own."""

    def __init__(self, settings: TextSettings) -> None:
        self._nouns_only = settings.words == "nouns"
        self._threads = _ThreadTools(settings)

    def words(self, text: str) -> list[str]:
        """The dictionary's standard spelling of each word of a normalised text."""
        if _KANA_RUN.fullmatch(text):
            return self._kana_words(text)
        sudachi, is_wanted = self._threads.tools
        is_mixed, words = _OTHER_SCRIPT.search(text), []
        for piece in pieces(text):
            for morpheme in sudachi.tokenize(piece):
                if (surface := morpheme.surface()) in _NO_WORDS:
                    continue
                if is_mixed and not JAPANESE.search(surface):
                    # Sudachi would turn "summer" into サマー.
                    words += english_words(surface, self._nouns_only)
                elif is_wanted(morpheme) and len(surface) <= LONGEST_WORD:
                    words += morpheme.normalized_form().casefold().split()
        return words

    def _kana_words(self, text: str) -> list[str]:
        """As written. Kana cut off from their stem pass for unrelated words, whose kanji would mislead a reader."""
        sudachi, is_wanted = self._threads.kana_tools
        return [
            surface
            for piece in pieces(text)
            for morpheme in filter(is_wanted, sudachi.tokenize(piece))
            if 1 < len(surface := morpheme.surface()) <= LONGEST_WORD
        ]


class _ThreadTools(threading.local):
    """Each thread's tokenizers, each with its test of whether a morpheme is wanted."""

    def __init__(self, settings: TextSettings) -> None:
        self._settings = settings

    @functools.cached_property
    def tools(self) -> tuple[Any, Any]:
        return self._opened(has_plugins=True)

    @functools.cached_property
    def kana_tools(self) -> tuple[Any, Any]:
        """Sudachi's plugins rewrite widths, long vowels, numerals and katakana, and take a fifth of its time."""
        return self._opened(has_plugins=False)

    def _opened(self, has_plugins: bool) -> tuple[Any, Any]:
        with _OPENING:
            dictionary = _dictionary(self._settings.user_dictionary, has_plugins)
        is_wanted = dictionary.pos_matcher(_is_noun if self._settings.words == "nouns" else _is_word)
        # Sudachi reads only the fields asked for, and gives wrong values for the others without a word.
        fields = {"pos", "normalized_form", "split_a", "split_b"}
        return dictionary.tokenizer(self._settings.split_mode, fields=fields), is_wanted


def pieces(text: str) -> list[str]:
    """The whole text in pieces that Sudachi accepts, cut after a sentence where there is one."""
    cut, start = [], 0
    while len(text) - start > PIECE_CHARACTERS:
        limit = start + PIECE_CHARACTERS
        end = text.rfind("。", start, limit) + 1 or text.rfind(" ", start, limit) + 1 or limit
        cut.append(text[start:end])
        start = end
    cut.append(text[start:])
    return cut


def _is_noun(part_of_speech: tuple[str, ...]) -> bool:
    return part_of_speech[0] == "名詞" and part_of_speech[1] != "数詞"


def _is_word(part_of_speech: tuple[str, ...]) -> bool:
    # Particles and auxiliaries are half of all words, and keeping them gains no accuracy.
    return part_of_speech[0] not in ("補助記号", "空白", "助詞", "助動詞")


@functools.cache
def _dictionary(user_dictionary: str | None, has_plugins: bool) -> Any:
    from sudachipy import Config, Dictionary
    from sudachipy.errors import SudachiError

    config = Config() if has_plugins else Config(inputTextPlugin=[], pathRewritePlugin=[])
    if user_dictionary is None:
        return Dictionary(config=config)
    try:
        return Dictionary(config=config.update(user=[user_dictionary]))
    except SudachiError as error:
        raise SettingsError(
            f"Sudachi cannot open text.user_dictionary {user_dictionary} ({error}). "
            "Build it with `sudachipy ubuild` against the installed system dictionary."
        ) from error
