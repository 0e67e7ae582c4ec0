"""The categories that a cell names, and when two spellings are one category."""

import csv
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from driftcat.readers.rows import UnwantedRecord
from driftcat.readers.values import LONGEST_NAME, NULL_WORDS, plain_text, unwrapped
from driftcat.settings.reading import ReadSettings
from driftcat.text.markup import without_entities

MAX_CATEGORIES, MAX_PER_ARTICLE = 20_000, 1_000
# These are no category even in a format that has a null of its own.
NO_CATEGORY = ("", "#N/A", "\\N")
SHEET_SEPARATOR = ";"
SEVERAL_CATEGORIES = (
    "It has several categories, and in this store an article has one. Keep one, or convert the store with "
    "`driftcat reindex FILES --full --set categories.multi_label=true`, which reads this record again."
)
SEEMS_SEVERAL = (
    "its category seems to hold several; name what parts them with read.category_separator, "
    "or if that is a single name, set read.split_categories=false"
)

# A list as Python, NumPy, R, PostgreSQL or Spark prints it.
_PRINTED_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|(?:c|list|set)\((.*)\)|\((['\"].*|)\)|character\(0\)()", re.DOTALL)
_QUOTED_NAME = re.compile(r"""(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")(\s*:)?""")
_OPENS_WITH_QUOTE = re.compile(r"""(?:[\s,\[{]|None|nan|NA|NULL|null|\w+ = )*u?['"]""")
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-fA-F]{4})|(.))")
# Names hardly ever hold these, though C# and 1,000 do not part anything.
_SEPARATOR = re.compile(r"[|;｜；\n]|#(?=\w)|,(?=\S)(?!\d{3}\b)")
# Names often hold these, as in "Crime, Law and Justice" and "Science/Tech".
_COMMA = re.compile("[,、]")
_SLASH = re.compile("[/+]")
_COMMA_OR_SLASH = re.compile("[,、/+，／]")
_ANY_SEPARATOR = re.compile("[,、/+|;#]")


@lru_cache(maxsize=2 * MAX_CATEGORIES)
def category_key(name: str) -> str:
    """Equal for names that differ only in case, character width, spacing or HTML entities."""
    return " ".join(unicodedata.normalize("NFKC", without_entities(name)).casefold().split())


def too_many_categories(count: int) -> str:
    return (
        f"{count:,} categories, and a store can have {MAX_CATEGORIES:,}. Name the right column with "
        "read.columns.category, and what parts the categories in a cell with read.category_separator."
    )


def may_seem_several(name: str) -> bool:
    return bool(_SEPARATOR.search(name) or _COMMA_OR_SLASH.search(name))


class NamesInUse:
    """Tells whether a name with a comma or a slash is made of other categories."""

    def __init__(self, names: Iterable[str]) -> None:
        self.keys = set(map(category_key, names))
        self._by_parts: dict[frozenset[str], set[str]] = defaultdict(set)
        for key in self.keys:
            self._by_parts[_parts(key, _COMMA)].add(key)

    def may_join(self, name: str) -> bool:
        key = category_key(name)
        if len(listed := _parts(key, _COMMA)) > 1:
            return bool(listed & self.keys or self._by_parts.get(listed, set()) - {key})
        return self.joins(name, _SLASH)

    def joins(self, name: str, separator: re.Pattern[str] = _ANY_SEPARATOR) -> bool:
        """Whether every part is a category. In a large taxonomy, one of them often is by chance."""
        parts = _parts(category_key(name), separator)
        return len(parts) > 1 and parts <= self.keys


_names_in_use = lru_cache(maxsize=4)(NamesInUse)


def _parts(key: str, separator: re.Pattern[str]) -> frozenset[str]:
    return frozenset(map(str.strip, separator.split(key))) - {""}


@dataclass(frozen=True)
class CategoryColumn:
    """`neighbours` gives other cells of the column, which can show that a text is a list."""

    settings: ReadSettings
    neighbours: Callable[[], frozenset[str]]
    null_words_met: Counter[str]
    is_sheet: bool

    def names(self, cell: object) -> list[str]:
        if isinstance(cell, str):
            cell = self._as_list(without_entities(cell.strip()))
        items = cell if isinstance(cell := unwrapped(cell, "category"), list) else [cell]
        names = (without_entities(plain_text(item, "category")) for item in items)
        return [name for name in names if name not in NO_CATEGORY or name in self.settings.real_values]

    def _as_list(self, text: str) -> object:
        separator, may_guess = self.settings.category_separator, self.settings.split_categories
        if text in self.settings.real_values or not (separator or may_guess):
            return text
        if (printed := _PRINTED_LIST.fullmatch(text)) and (items := self._printed_items(printed)) is not None:
            return items
        if separator:
            return self._split(text, separator)
        parts = self._split(text, SHEET_SEPARATOR) if self.is_sheet else [text]
        return list(map(self._single_name, parts))

    def _printed_items(self, printed: re.Match[str]) -> object:
        """None if the brackets are part of a name."""
        text, inside = printed[0], printed[printed.lastindex or 0]
        with suppress(ValueError, RecursionError):
            return json.loads(text, parse_float=str)
        if text[0] == "{" and not inside.startswith("'") and '":' not in inside and "}" not in inside:
            # PostgreSQL quotes only the names that need it.
            return self._split(inside, ",", escape="\\") if '"' in inside or self._is_list(inside) else None
        if _OPENS_WITH_QUOTE.match(inside):
            quoted = (single or double for single, double, is_key in _QUOTED_NAME.findall(inside) if not is_key)
            return [_ESCAPE.sub(lambda m: m[3] or chr(int(m[1] or m[2], 16)), name) for name in quoted] or None
        if text[-1] in inside or not self._is_list(inside):
            return None
        names = self._split(inside, self.settings.category_separator or ",")
        # Spark quotes nothing, so a comma may as well be part of a name.
        if len(names) > 1 and text[0] == "[" and not self.settings.category_separator:
            raise UnwantedRecord(SEEMS_SEVERAL)
        return names

    def _is_list(self, inside: str) -> bool:
        """Among plain names, [PR] is a name too."""
        return not inside.strip() or "," in inside or _are_all_lists(self.neighbours())

    def _split(self, text: str, separator: str, escape: str | None = None) -> list[str]:
        # People type the full-width form as readily in Japanese.
        if len(separator) == 1 and "!" <= separator <= "~" and not escape:
            text = text.replace(chr(ord(separator) + 0xFEE0), separator)
        parts = text.split(separator)
        if '"' in text and len(separator) == 1:
            with suppress(csv.Error, ValueError):
                [parts] = csv.reader([text], delimiter=separator, escapechar=escape, skipinitialspace=True, strict=True)
        parts = [part.strip() for part in parts]
        nulls = [part for part in parts if part in NULL_WORDS and part not in self.settings.real_values]
        self.null_words_met.update(nulls)
        return [part for part in parts if part and part not in nulls]

    def _single_name(self, text: str) -> str:
        parts = [part for part in _SEPARATOR.split(text) if part.strip()]
        # A sheet's names come from its drop-down, which may well offer both "Crime" and "Crime, Law and Justice".
        if not self.is_sheet and _COMMA_OR_SLASH.search(text) and _names_in_use(self.neighbours()).may_join(text):
            parts = _COMMA_OR_SLASH.split(text)
        if len({category_key(part) for part in parts if part.strip() not in NO_CATEGORY}) > 1:
            raise UnwantedRecord(SEEMS_SEVERAL)
        return parts[0] if len(parts) > 1 else text


@lru_cache(maxsize=4)
def _are_all_lists(cells: frozenset[str]) -> bool:
    return all(_PRINTED_LIST.fullmatch(cell) or len(cell) >= LONGEST_NAME for cell in cells)
