"""The rules that turn a file's rows into records, whatever its format."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice

from driftcat.readers.categories import MAX_PER_ARTICLE, CategoryColumn, category_key
from driftcat.readers.columns import Layout, is_loose_category, layout_of
from driftcat.readers.dates import FileDates
from driftcat.readers.nesting import lacking, lifted
from driftcat.readers.records import CLEAR_LABEL, Kind, Record, record_of, refusal, warning
from driftcat.readers.rows import BadFile, BadRecord, Cells, Row, UnwantedRecord, Values
from driftcat.readers.values import LONGEST_NAME, NULL_WORDS, is_blank, plain_text, raw_text, without_surrogates
from driftcat.settings.reading import ReadSettings

# What holds for a whole file, such as whether it has ids, is judged on this many rows.
OPENING_ROWS = 1000
LONGEST_NULL_WORD = 16

_ROUNDED_BY_EXCEL = re.compile(r"\d\.\d{1,5}E\+\d\d")
_WHOLE_WITH_POINT = re.compile(r"(0|[1-9]\d*)\.0")


class RecordBuilder:
    """`reread` gives the file's rows again from its start, so that every piece of a split file judges it alike.

    `folders` are the values in the names of the file's folders.
    """

    def __init__(
        self, source: str, settings: ReadSettings, reread: Callable[[], Iterable[Row]], folders: Values
    ) -> None:
        self._source = source
        self._settings = settings
        self._reread = reread
        self._loose_folders = [name for name in folders if is_loose_category(name, settings.columns)]
        self._folders = {name: value for name, value in folders.items() if name not in self._loose_folders}
        self._from_folders: dict[frozenset[str], Values] = {}
        self._null_words = NULL_WORDS.difference(settings.real_values)
        self._dates = FileDates(settings, self._all_dates)
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._categories: dict[str, list[str] | None] = {}
        self._cells: dict[str, frozenset[str]] = {}
        self._float_columns: dict[str, bool] = {}
        self._null_words_met = Counter[str]()
        self._warnings: set[str] = set()

    def records(self, rows: Iterable[Row]) -> Iterator[Record]:
        """One record for each row that says something, and then the warnings, or a refusal if the file is bad."""
        try:
            for position, values, raw in rows:
                if isinstance(values, BadRecord):
                    yield self._reject(position, values, raw or "")
                    continue
                own, layout = self._own_values(values, self._null_words_met)
                try:
                    if record := self._record(position, own, layout):
                        yield record
                except BadRecord as error:
                    yield self._reject(position, error, raw or values, self._readable_id(own, layout.id))
        except BadFile as error:
            yield refusal(self._source, str(error))
            return
        for word, times in self._null_words_met.items():
            advice = f"if it is a real name, set read.real_values={word}"
            yield warning(self._source, f"{word} was read as an empty cell; {advice}", times)
        yield from (warning(self._source, text) for text in sorted(self._warnings))

    def _own_values(self, values: Values, null_words_met: Counter[str]) -> tuple[Values, Layout]:
        """The row without its null words, and with the fields that are nested in it or in its folders' names."""
        layout = self._layout(values)
        if type(values) is Cells:
            values = self._without_null_words(values, layout.columns, null_words_met)
        if layout.envelopes or layout.path_starts:
            values = lifted(values, layout, self._settings.columns)
            layout = self._layout(values)
        if self._folders:
            if (given := self._from_folders.get(layout.fields)) is None:
                given = lacking(layout.fields, self._folders, self._settings.columns)
                self._from_folders[layout.fields] = given
            values = self._without_null_words(given, given, null_words_met) | values
            layout = self._layout(values)
        return values, layout

    def _without_null_words(self, values: Values, columns: Iterable[str], met: Counter[str]) -> Values:
        for name in columns:
            cell = values[name]
            if type(cell) is str and len(cell) < LONGEST_NULL_WORD and cell.strip() in self._null_words:
                met[cell.strip()] += 1
                values = values | {name: ""}
        return values

    def _reject(self, position: int, error: BadRecord, raw: str | bytes | Values, key: str | None = None) -> Record:
        fields = {"reason": str(error), "raw": raw_text(raw), "is_well_formed": isinstance(error, UnwantedRecord)}
        return record_of(self._source, Kind.REJECT, position, id=key, **fields)

    def _readable_id(self, values: Values, column: str | None) -> str | None:
        """With its id, a reject gets a row from `predict`, and goes with its article on `remove`."""
        try:
            return (self._code(values[column], column, "id") if column else None) or None
        except BadRecord:
            return None

    def _record(self, position: int, values: Values, layout: Layout) -> Record | None:
        if layout.refusal:
            raise BadFile(layout.refusal)
        if layout.problem:
            if all(map(is_blank, values.values())):
                return None
            raise (BadRecord if self._has_usable_rows else BadFile)(layout.problem)
        if layout.warning:
            self._warnings.add(layout.warning)
        key = self._code(values[layout.id], layout.id, "id") if layout.id else ""
        categories = self._categories_of(values, layout)
        title = plain_text(values[layout.title], "title") if layout.title else ""
        text = plain_text(values[layout.text], "text") if layout.text else ""

        day = year = None
        is_derived = False
        if is_article := bool(text or title):
            if len(title) + len(text) > (limit := self._settings.max_characters):
                raise BadRecord(f"longer than {limit:,} characters; split it, or raise read.max_characters")
            if not layout.date and not self._has_usable_rows:
                raise BadFile("no date column; name one 'date', or set read.columns.date to the column's name")
            day, year = self._dates.day(values[layout.date] if layout.date else None)
            self._dates.check_likely(day, year)
            if is_derived := not layout.id and not self._has_ids:
                key = _derived_id(day, title, text)
        elif not categories:
            if not (layout.text or layout.title) or all(map(is_blank, values.values())):
                return None
            raise BadRecord("no text")
        if not key:
            raise BadRecord("no id" if is_article else "no text and no id")

        picked_by = None
        if layout.picked_by and (how := plain_text(values[layout.picked_by], "picked_by")) in ("model", "random"):
            picked_by = how
        updated_at = self._updated_at(values[layout.updated_at], layout.updated_at) if layout.updated_at else None
        other_id, doubt = self._other_id(values, layout, key) if layout.other_id else (None, None)
        kind, content = ("article", (day, year, title, text)) if is_article else ("label", (None, None, "", None))
        extras = (picked_by, updated_at, is_derived, doubt, None, other_id, None, None)
        return (self._source, position, kind, key, *content, categories and categories[0], categories, *extras)

    def _updated_at(self, value: object, column: str) -> str | None:
        """The column is optional, so a value that is no time costs no article."""
        try:
            return self._dates.revision_time(value)
        except BadRecord:
            self._warnings.add(f"some values of {column!r} are not times, so they do not order the revisions")
            return None

    def _other_id(self, values: Values, layout: Layout, key: str) -> tuple[str | None, str | None]:
        """Only the store can show that the second column holds the true ids, so the record carries both."""
        if (other := self._readable_id(values, layout.other_id)) in (None, key):
            return None, None
        two_columns, advice = f"two id columns, {layout.id!r} and {layout.other_id!r}", "name one with read.columns.id"
        self._warnings.add(f"of {two_columns}, the first was used; {advice}")
        return other, f"it has {two_columns}, and the first would overwrite other articles; {advice}"

    def _categories_of(self, values: Values, layout: Layout) -> list[str] | None:
        if (column := layout.category) is None:
            for name in self._loose_folders:
                self._warnings.add(f"folders named {name}= gave no labels; for that, set read.columns.category={name}")
            return None
        if (cell := values[column]) is None:
            return None
        if type(cell) is str and cell in self._categories:
            return self._categories[cell]
        null_words = Counter[str]()
        names = CategoryColumn(self._settings, partial(self._opening_cells, column), null_words, layout.is_sheet).names(
            cell
        )
        self._null_words_met.update(null_words)
        codes = (without_surrogates(self._code(name, column, "category")).strip() for name in names)
        by_key = {category_key(code): code for code in codes if code}
        if len(by_key) > MAX_PER_ARTICLE:
            raise BadRecord(f"it has {len(by_key):,} categories, and an article can have {MAX_PER_ARTICLE:,}")
        clears = by_key.pop(CLEAR_LABEL, None)
        categories = [by_key[key] for key in sorted(by_key)] or ([CLEAR_LABEL] if clears else None)
        if type(cell) is str and not null_words and len(self._categories) < OPENING_ROWS:
            self._categories[cell] = categories
        return categories

    def _code(self, value: object, column: str, field: str) -> str:
        code = plain_text(value, field)
        if len(code) > LONGEST_NAME:
            raise BadRecord(f"{field} is longer than {LONGEST_NAME:,} characters")
        if "." in code:
            if _ROUNDED_BY_EXCEL.fullmatch(code):
                raise BadRecord(f"{field} {code} was rounded by a spreadsheet; save its column as text")
            if _WHOLE_WITH_POINT.fullmatch(code) and self._is_float_column(column):
                return code.removesuffix(".0")
        return code

    def _is_float_column(self, column: str) -> bool:
        """A data frame writes every code of a column with gaps as 12.0. Beside other codes, 12.0 is meant."""
        if column not in self._float_columns:
            self._float_columns[column] = all(map(_WHOLE_WITH_POINT.fullmatch, self._opening_cells(column)))
        return self._float_columns[column]

    def _layout(self, values: Values) -> Layout:
        names = tuple(values)
        if (layout := self._layouts.get(names)) is None:
            layout = layout_of(names, self._settings.columns)
            if len(self._layouts) < OPENING_ROWS:
                self._layouts[names] = layout
        return layout

    def _all_values(self) -> Iterator[tuple[Values, Layout]]:
        return (self._own_values(values, Counter()) for _, values, _ in self._reread() if isinstance(values, dict))

    def _all_dates(self) -> Iterator[object]:
        for values, layout in self._all_values():
            yield from (values[column] for column in (layout.date, layout.updated_at) if column)

    def _opening_cells(self, column: str) -> frozenset[str]:
        """The column's distinct values in the opening rows."""
        if column not in self._cells:
            cells = (values.get(column) for values, _ in self._opening)
            self._cells[column] = frozenset(str(cell).strip() for cell in cells if not is_blank(cell))
        return self._cells[column]

    @cached_property
    def _opening(self) -> list[tuple[Values, Layout]]:
        return [
            ({name: value[:LONGEST_NAME] if isinstance(value, str) else value for name, value in row.items()}, layout)
            for row, layout in islice(self._all_values(), OPENING_ROWS)
        ]

    @cached_property
    def _has_ids(self) -> bool:
        return any(layout.id for _, layout in self._opening)

    @cached_property
    def _has_usable_rows(self) -> bool:
        return any(not layout.problem and (layout.date or not layout.text) for _, layout in self._opening)


def _derived_id(day: str, title: str, text: str) -> str:
    content = without_surrogates(f"{day}\0{title}\0{text}")
    return "content-" + hashlib.sha256(content.encode()).hexdigest()[:24]
