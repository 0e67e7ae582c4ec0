"""Fields that stand outside a row's own columns: nested in it, or in the names of its file's folders."""

from pathlib import PurePosixPath
from urllib.parse import unquote

from driftcat.readers.columns import Layout, is_chosen, layout_of, name_key
from driftcat.readers.rows import Values
from driftcat.settings.reading import ColumnSettings

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def folder_values(path: str, columns: ColumnSettings) -> Values:
    """The fields that a partitioned table keeps in its folders' names, as in `category=Sports`."""
    pairs = (folder.split("=", 1) for folder in PurePosixPath(path).parent.parts if "=" in folder)
    return {
        name: None if value == NULL_PARTITION else unquote(value)
        for name, value in pairs
        if layout_of((name,), columns).fields
    }


def lacking(own: frozenset[str], around: Values, columns: ColumnSettings) -> Values:
    """Of the values around a row, those that a setting names or that give none of the row's `own` fields."""
    return {
        name: value
        for name, value in around.items()
        if not own & layout_of((name,), columns).fields or is_chosen(name, columns)
    }


def lifted(values: Values, layout: Layout, columns: ColumnSettings) -> Values:
    """With an envelope's content as columns, and a column for each dotted path of the settings."""
    for name in layout.envelopes:
        if isinstance(inner := values.get(name), dict):
            values = lacking(layout_of(tuple(inner), columns).fields, values, columns) | inner
    paths = (path for _, path in columns if path and "." in path)
    return {path: value for path in paths if (value := _at(values, path.split("."))) is not ...} | values


def _at(value: object, steps: list[str]) -> object:
    """An ellipsis where the path leads nowhere. In a list, a number picks one item and a name goes into each."""
    if not steps or value is None:
        return value
    step, *rest = steps
    if isinstance(value, dict):
        return next((_at(inner, rest) for name, inner in value.items() if name_key(name) == name_key(step)), ...)
    if not isinstance(value, list):
        return ...
    if step.isdecimal():
        return _at(value[int(step)], rest) if int(step) < len(value) else None
    return [found for item in value if (found := _at(item, steps)) is not ...]
