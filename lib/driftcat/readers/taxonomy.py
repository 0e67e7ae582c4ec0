"""The entries of a taxonomy file: a table, IPTC's JSON or workbook, or an Annif vocabulary."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from driftcat.errors import SettingsError
from driftcat.readers.categories import category_key
from driftcat.readers.formats.header import SEARCHED_ROWS
from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.values import NULL_WORDS, plain_text
from driftcat.settings.reading import ReadSettings

ZIP_MARK = b"PK\x03\x04"
CODE_COLUMNS = ("category", "newscode-qcode (flat)", "qcode", "code", "id", "uri", "newscode-uri", "notation")
PARENT_COLUMNS = ("parent", "parent id", "parent code", "parent category", "broader")

_NAME_COLUMN = re.compile(r"(display ?)?name( \(.+\))?|(pref ?)?label( \w+)?")
_USUAL_NAME = re.compile(r"(name|label)$|\ben\b")
_LEVEL_COLUMN = re.compile(r"level(\d)/newscode")
_URI = re.compile(r"<\S+>|https?://\S+")

Table = list[list[str]]


@dataclass(frozen=True)
class Concept:
    """`codes` and `names` hold the forms in which labels may write it, by column or language."""

    codes: dict[str, str]
    names: dict[str, str]
    # One of another concept's codes or names, or "" at the top.
    parent: str = ""

    @property
    def code(self) -> str:
        return next(iter(self.forms.values()))

    @property
    def forms(self) -> dict[str, str]:
        return self.codes | self.names

    def name(self, preferred: str) -> str | None:
        """In the preferred form, or else in no stated language or in English, or else the first."""
        forms = sorted(self.names, key=lambda form: (form != preferred, not _USUAL_NAME.search(form)))
        return self.names[forms[0]] if forms else None


def read_concepts(content: bytes, settings: ReadSettings) -> list[Concept]:
    """The content decides the format, since a store keeps only that."""
    try:
        concepts = [concept for concept in _concepts(content, settings) if concept.codes or concept.names]
    except (CalamineError, csv.Error, ValueError, OSError, EOFError) as error:
        raise taxonomy_error(f"cannot be read ({error}). Save it again as CSV in UTF-8.") from None
    if not concepts:
        raise taxonomy_error("lists no category.")
    return concepts


def taxonomy_error(cause: str) -> SettingsError:
    return SettingsError(f"The file of categories.taxonomy {cause}")


def _concepts(content: bytes, settings: ReadSettings) -> Iterator[Concept]:
    if content.startswith(ZIP_MARK):
        sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False)
        return _from_table([[plain_text(cell, "category") for cell in row] for row in sheet.to_python()])
    with RawFile("taxonomy", content, settings).text() as stream:
        text = stream.read().strip()
    if text.startswith(("{", "[")):
        return _from_json(json.loads(text))
    if _URI.fullmatch(re.split("[\t\n]", text, maxsplit=1)[0]):
        return _from_annif(text)
    tables = (list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)) for mark in ",\t;")
    return _from_table(max(tables, key=lambda table: _header(table)[0]))


def _from_annif(text: str) -> Iterator[Concept]:
    """Each line has a URI, a label and perhaps a notation. There is no header, no quoting and no hierarchy."""
    for line in text.split("\n"):
        uri, label, notation, *_ = (*map(str.strip, line.split("\t")), "", "")
        yield Concept(_filled({"uri": uri.strip("<>"), "notation": notation}), _filled({"label": label}))


def _from_json(document: Any) -> Iterator[Concept]:
    """IPTC's plain JSON and its compacted JSON-LD are alike in these fields."""
    entries = document.get("conceptSet") if isinstance(document, dict) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise taxonomy_error("is JSON with no `conceptSet` of concepts. Give IPTC's JSON, or a table.")
    for entry in entries:
        labels, broader = entry.get("prefLabel"), entry.get("broader") or ""
        names = _filled(labels if isinstance(labels, dict) else {"label": labels})
        codes = _filled({form: entry.get(form) for form in ("qcode", "uri")})
        yield Concept(_with_number(codes), names, str(broader[0] if isinstance(broader, list) else broader))


def _from_table(table: Table) -> Iterator[Concept]:
    known, header_row = _header(table)
    if known < 2:
        raise taxonomy_error(
            "needs a header that names `category`, and `parent` or `name`. "
            "It may also be IPTC's JSON or workbook, or an Annif vocabulary."
        )
    columns = list(map(_column_key, table[header_row]))
    name_columns = list(filter(_NAME_COLUMN.fullmatch, columns))
    levels = {column: int(found[1]) for column in columns if (found := _LEVEL_COLUMN.fullmatch(column))}
    last_at_level: dict[int, str] = {}
    for cells in table[header_row + 1 :]:
        row = _filled(dict(zip(columns, cells, strict=False)))
        codes = {column: row[column].strip("<>") for column in CODE_COLUMNS if column in row}
        parent = next((row[column].strip("<>") for column in PARENT_COLUMNS if column in row), "")
        # IPTC's workbook is an outline: each code stands in its level's column, below its parent.
        for column in levels.keys() & row.keys():
            parent, last_at_level[levels[column]] = last_at_level.get(levels[column] - 1, ""), row[column]
        names = {column: row[column] for column in name_columns if column in row}
        yield Concept(_with_number(codes), names, "" if parent in NULL_WORDS else parent)


def _header(table: Table) -> tuple[int, int]:
    """How many known columns the likeliest header has, and its row."""

    def known(cells: list[str]) -> int:
        keys = map(_column_key, cells)
        return sum(key in CODE_COLUMNS + PARENT_COLUMNS or bool(_NAME_COLUMN.fullmatch(key)) for key in keys)

    counts = [known(cells) for cells in table[:SEARCHED_ROWS]] or [0]
    return max(counts), counts.index(max(counts))


def _column_key(name: str) -> str:
    return category_key(name.replace("_", " "))


def _filled(values: dict[str, Any]) -> dict[str, str]:
    return {key: value.strip() for key, value in values.items() if isinstance(value, str) and value.strip()}


def _with_number(codes: dict[str, str]) -> dict[str, str]:
    """Labels often have only the 20000002 of medtop:20000002."""
    qcode = re.fullmatch(r"\w+:(\d+)", next(iter(codes.values()), ""))
    return codes | {"number": qcode[1]} if qcode else codes
