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
_KANA = frozenset(map(chr, range(ord("ぁ"), ord("ヾ") + 1)))
_KANA_RUN = re.compile("[ぁ-ゞ]+")
_OTHER_SCRIPT = re.compile(f"[^{JAPANESE_CHARACTERS}]")
_OPENING = threading.Lock()


class JapaneseAnalyser:
    """Opens the dictionary on first use. Threads share it, and each has a Sudachi tokenizer of its own."""

    def __init__(self, settings: TextSettings) -> None:
        self._settings = settings
        self._nouns_only = settings.words == "nouns"
        self._thread = threading.local()

    def words(self, text: str) -> list[str]:
        """The dictionary's standard spelling of each word of a normalised text."""
        sudachi, is_wanted = self._tools()
        # Kana cut off from their stem pass for unrelated words, whose kanji would mislead a reader.
        is_fragment = _KANA_RUN.fullmatch(text) is not None
        is_mixed = not is_fragment and _OTHER_SCRIPT.search(text)
        words = []
        for piece in pieces(text):
            for morpheme in sudachi.tokenize(piece):
                if is_mixed and not JAPANESE.search(surface := morpheme.surface()):
                    # Sudachi would turn "summer" into サマー.
                    words += english_words(surface, self._nouns_only)
                elif (
                    is_wanted(morpheme)
                    and 0 < len(surface := morpheme.surface()) <= LONGEST_WORD
                    and surface not in _KANA
                ):
                    words += (surface if is_fragment else morpheme.normalized_form()).casefold().split()
        return words

    def _tools(self) -> tuple[Any, Any]:
        if not hasattr(self._thread, "tools"):
            with _OPENING:
                dictionary = _dictionary(self._settings.user_dictionary)
            is_wanted = dictionary.pos_matcher(_is_noun if self._nouns_only else _is_word)
            # Sudachi reads only the fields asked for, and gives wrong values for the others without a word.
            fields = {"pos", "normalized_form", "split_a", "split_b"}
            self._thread.tools = dictionary.tokenizer(self._settings.split_mode, fields=fields), is_wanted
        return self._thread.tools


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
def _dictionary(user_dictionary: str | None) -> Any:
    from sudachipy import Config, Dictionary
    from sudachipy.errors import SudachiError

    if user_dictionary is None:
        return Dictionary()
    try:
        return Dictionary(config=Config(user=[user_dictionary]))
    except SudachiError as error:
        raise SettingsError(
            f"Sudachi cannot open text.user_dictionary {user_dictionary} ({error}). "
            "Build it with `sudachipy ubuild` against the installed system dictionary."
        ) from error
