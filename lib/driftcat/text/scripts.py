"""Which script a character belongs to, and the plain form that every analysis starts from."""

import functools
import re
import sys
import unicodedata

import numpy as np

UNSEEN, GAP, LETTER, CONTENT, HIRAGANA, PARTICLE, JOINER, MARK = range(8)

_HIRAGANA = "\u3041-\u3096\u309d\u309e"
_CONTENT = "\u3005-\u3007\u30a1-\u30fa\u30fc-\u30fe\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_PARTICLES = frozenset("のがをはにとでもやへな")
JAPANESE_CHARACTERS = _HIRAGANA + _CONTENT
JAPANESE = re.compile(f"[{JAPANESE_CHARACTERS}]")
_HAS_HIRAGANA = re.compile(f"[{_HIRAGANA}]")
# Soft hyphens, joiners, byte-order marks and variation selectors sit inside a word without changing it.
_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Most runs hold only such characters, which no step below changes.
_PLAIN = re.compile("[0-9A-Za-z\u3041-\u3096\u30a1-\u30fc\u4e00-\u9fff]*")


def normalise(text: str) -> str:
    """NFKC without invisible characters, and with a space for each control or lone surrogate."""
    if _PLAIN.fullmatch(text):
        return text
    return unicodedata.normalize("NFKC", _CONTROL.sub(" ", _INVISIBLE.sub("", text)))


def scripts_of(code_points: np.ndarray) -> np.ndarray:
    """Each character's script. CONTENT is kanji and katakana, and MARK a combining or invisible character."""
    table = _table()
    scripts = table.take(code_points)
    if not scripts.all():
        for code in np.unique(code_points[scripts == UNSEEN]).tolist():
            table[code] = _script(chr(code))
        scripts = table.take(code_points)
    return scripts


@functools.cache
def _table() -> np.ndarray:
    # Filled as characters turn up, since asking about all of Unicode takes a second.
    return np.zeros(sys.maxunicode + 1, np.uint8)


def _script(character: str) -> int:
    plain = normalise(character)
    if not plain or unicodedata.category(plain[0]).startswith("M"):
        return MARK
    if plain in (".", "&"):
        return JOINER
    if plain in _PARTICLES:
        return PARTICLE
    if JAPANESE.search(plain):
        return HIRAGANA if _HAS_HIRAGANA.search(plain) else CONTENT
    return LETTER if character.isalnum() else GAP
