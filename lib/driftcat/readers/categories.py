"""The categories that a cell names, and when two spellings are one category."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache

from driftcat.readers.rows import UnwantedRecord
from driftcat.readers.values import LONGEST_NAME, NULL_WORDS, plain_text, unwrapped
from driftcat.settings.reading import ReadSettings
from driftcat.text.markup import without_entities

# These are no category even in a format that has a null of its own.
NO_CATEGORY = ("", "#N/A", "\\N")
_KEEP_ONE = "its category holds several, and an article can have only one; keep one"
SEVERAL_CATEGORIES = f"{_KEEP_ONE}, or if that is a single name, set read.split_categories=false"

# A list as Python, NumPy, R, PostgreSQL or Spark prints it.
_PRINTED_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|(?:c|list|set)\((.*)\)|\((['\"].*|)\)|character\(0\)()", re.DOTALL)
_QUOTED_NAME = re.compile(r"""(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")(\s*:)?""")
# Names hardly ever hold these, though C# and 1,000 do not part anything.
_SEPARATOR = re.compile(r"[|;｜；\n]|#(?=\w)|,(?=\S)(?!\d{3}\b)")
# Names often hold these, as in "Crime, Law and Justice" and "Science/Tech".
_COMMA = re.compile("[,、]")
_SLASH = re.compile("[/+]")
_COMMA_OR_SLASH = re.compile("[,、/+，／]")


@lru_cache(maxsize=4096)
def category_key(name: str) -> str:
    """Equal for names that differ only in case, character width, spacing or HTML entities."""
    return " ".join(unicodedata.normalize("NFKC", without_entities(name)).casefold().split())


def one_category(cell: object, settings: ReadSettings, neighbours: Callable[[], frozenset[str]]) -> str:
    """A cell's category, or "". Text may be a list, as the `neighbours` in its column can show."""
    is_text = isinstance(cell, str)
    if isinstance(cell, str):
        text = without_entities(cell.strip())
        if text in settings.real_values or len(text) > LONGEST_NAME:
            return text
        cell = _as_list(text, neighbours) if settings.split_categories else text
    items = cell if isinstance(cell := unwrapped(cell, "category"), list) else [cell]
    names = (without_entities(plain_text(item, "category")) for item in items)
    distinct = {category_key(name): name for name in names if name not in NO_CATEGORY}
    if len(distinct) > 1:
        raise UnwantedRecord(SEVERAL_CATEGORIES if is_text else _KEEP_ONE)
    return next(iter(distinct.values()), "")


@lru_cache(maxsize=4)
def _keys(names: frozenset[str]) -> frozenset[str]:
    return frozenset(map(category_key, names))


def joins_categories(name: str, others: Collection[str]) -> bool:
    """Whether a name with a comma or a slash is made of categories. `others` are the keys of those in use."""
    key = category_key(name)
    listed, joined = (_parts(key, separator) for separator in (_COMMA, _SLASH))
    if len(listed) > 1:
        return any(other in listed or (other != key and _parts(other, _COMMA) == listed) for other in others)
    return len(joined) > 1 and all(part in others for part in joined)


def _parts(key: str, separator: re.Pattern[str]) -> set[str]:
    return set(map(str.strip, separator.split(key))) - {""}


def _as_list(text: str, neighbours: Callable[[], frozenset[str]]) -> object:
    if not (printed := _PRINTED_LIST.fullmatch(text)):
        parts = [part for part in _SEPARATOR.split(text) if part.strip()]
        if _COMMA_OR_SLASH.search(text) and joins_categories(text, _keys(neighbours())):
            return _COMMA_OR_SLASH.split(text)
        return parts if len(parts) > 1 else text
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=str)
    inside = printed[printed.lastindex or 0]
    if quoted := [single or double for single, double, is_key in _QUOTED_NAME.findall(inside) if not is_key]:
        names = [re.sub(r"\\(.)", r"\1", name) for name in quoted]
        # PostgreSQL quotes only the names that need it.
        return names + re.findall(r"\w+", _QUOTED_NAME.sub("", inside)) * (text[0] == "{")
    # Among plain names, [PR] is a name too.
    is_list = not inside.strip() or "," in inside or all(map(_PRINTED_LIST.fullmatch, neighbours()))
    return [name for name in inside.split(",") if name.strip() not in NULL_WORDS] if is_list else text
