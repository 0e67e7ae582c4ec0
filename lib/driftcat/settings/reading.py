import codecs
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, PositiveInt, field_validator

from driftcat.settings.section import Section


class ColumnSettings(Section):
    """The column that holds each field. A file without that column is read by the usual names."""

    id: str | None = Field(default=None, description="The column or dotted path that holds the id.")
    date: str | None = Field(default=None, description="The column or dotted path that holds the date.")
    title: str | None = Field(default=None, description="The column or dotted path that holds the title.")
    text: str | None = Field(default=None, description="The column or dotted path that holds the text.")
    category: str | None = Field(default=None, description="The column or dotted path that holds the category.")
    updated_at: str | None = Field(
        default=None, description="The column or dotted path that holds the time of the revision."
    )


class ReadSettings(Section):
    """How users' files are read."""

    columns: ColumnSettings = Field(default_factory=ColumnSettings, description="The column that holds each field.")
    encoding: str | None = Field(
        default=None,
        description="The encoding of text files, which is otherwise detected. A file with a byte-order mark or in "
        "valid UTF-8 ignores it.",
    )
    date_order: Literal["day-first", "month-first"] | None = Field(
        default=None, description="For dates like 05/03/2012. Unset, each file must show its order with a day above 12."
    )
    time_zone: str | None = Field(
        default=None, description="The publisher's zone, such as Asia/Tokyo, for feeds that give times in another."
    )
    max_characters: PositiveInt = Field(
        default=10_000_000,
        description="The longest title and text together. War and Peace has about 3,200,000 characters.",
    )
    real_values: tuple[str, ...] = Field(
        default=(),
        description="Values to take as written, though they look like a null word (NA), a placeholder date "
        "(1970-01-01) or several categories (A|B). One value, or a list.",
    )
    split_categories: bool = Field(
        default=True, description="Whether text such as ['a'] or a|b in a category cell is read as a list."
    )
    category_separator: str | None = Field(
        default=None, min_length=1, description="What stands between the categories in one cell, such as | or ;."
    )

    @field_validator("real_values", mode="before")
    @classmethod
    def _one_or_many(cls, values: object) -> object:
        return [values] if isinstance(values, str) else values or ()

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "".encode(name)
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding; try utf-8, cp932, euc-jp or utf-16") from None
        # Files called Shift_JIS nearly always hold Windows' additions to it.
        return "cp932" if (codec := codecs.lookup(name).name) == "shift_jis" else codec

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            return None if name is None else ZoneInfo(name).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{name!r} is not a time zone; write one like Asia/Tokyo") from None
