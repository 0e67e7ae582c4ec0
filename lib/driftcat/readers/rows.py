"""What a format's parser hands on, before any value is looked at."""

from typing import Any


class BadRecord(Exception):
    """One record cannot be used. The message is its reason in the rejects table."""


class UnwantedRecord(BadRecord):
    """A record that was read rightly and cannot be stored, which casts no doubt on the rest of its file."""


class BadFile(Exception):
    """Nothing in the file can be trusted. The message names the cause and the fix."""


# Values under the file's own column names.
Values = dict[str, Any]


class Cells(Values):
    """The values of a format that has no null, so that a word such as NA may stand for one."""


# A position that rises through the file, the record, and its raw form if it has one besides its values.
Row = tuple[int, Values | BadRecord, str | bytes | None]
