"""One value of any format to the text that is stored."""

import json
import math
import re
import unicodedata
from datetime import datetime, time

from driftcat.readers.rows import BadRecord, Values

RAW_CHARACTERS = 2_000
# Of an id or a category.
LONGEST_NAME = 2_000
# What R, pandas, databases and spreadsheets write for nothing in a format that has no null.
NULL_WORDS = frozenset(
    r"""NA N/A n/a <NA> NaN nan NaT NULL Null null (null) (NULL) None nil undefined \N
    #N/A #NULL! #VALUE! #REF! #NAME? #NUM! #DIV/0!""".split()
)
# The keys under which MongoDB, WordPress, Drupal and converted XML keep an object's one value.
VALUE_KEYS = "$oid $date $numberLong $numberInt $numberDouble $uuid rendered value #text $t text".split()
# Of any other field, a name is not the value.
CATEGORY_KEYS = ["choices", "name"]

# Composing would also swap old kanji in people's names, and the ohm and angstrom signs, for look-alikes.
_COMPOSABLE = re.compile("[^\u2126\u212a\u212b\uf900-\ufaff\U0002f800-\U0002fa1f]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def plain_text(value: object, field: str) -> str:
    """Stripped, with LF line ends and composed accents. A missing value is empty."""
    text = (value if isinstance(value, str) else _as_string(value, field)).strip()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text
    return _COMPOSABLE.sub(lambda run: unicodedata.normalize("NFC", run[0]), text)


def unwrapped(value: object, field: str) -> object:
    """The value of an object such as {"$date": ...}, and anything else as it is."""
    while isinstance(value, dict) and value:
        keys = CATEGORY_KEYS + VALUE_KEYS if field == "category" else VALUE_KEYS
        if (key := next((key for key in keys if key in value), None)) is None:
            raise BadRecord(
                f"{field} holds an object with {', '.join(map(str, value))[:80]}; "
                f"set read.columns.{field} to a dotted path, such as COLUMN.{str(next(iter(value)))[:30]}"
            )
        value = value[key]
    return value


def _as_string(value: object, field: str) -> str:
    match value := unwrapped(value, field):
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if math.isnan(value) else str(int(value)) if value.is_integer() else repr(value)
        case bytes():
            try:
                return value.decode()
            except UnicodeDecodeError:
                raise BadRecord(f"{field} holds bytes that are not UTF-8") from None
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case list() if len(value) <= 1 or field == "text":
            return "\n".join(plain_text(part, field) for part in value)
        case dict():
            return ""
        case list() | tuple():
            raise BadRecord(f"{field} holds several values, not one")
    return str(value)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def without_surrogates(text: str) -> str:
    """Half an emoji, as left by cutting UTF-16 text, cannot be stored."""
    return _SURROGATE.sub(" ", text)


def raw_text(raw: str | bytes | Values) -> str:
    """The start of a record, for the rejects table."""
    if isinstance(raw, dict):
        cut = {name: value[:RAW_CHARACTERS] if isinstance(value, str) else value for name, value in raw.items()}
        raw = json.dumps(cut, default=str, ensure_ascii=False)
    if isinstance(raw, bytes):
        raw = raw[: 4 * RAW_CHARACTERS].decode(errors="backslashreplace")
    return without_surrogates(raw[:RAW_CHARACTERS]).rstrip("\r\n")
