"""One article in one text file, in a folder named for its category: URL, timestamp, title, body."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.rows import Row


def matches(file: RawFile) -> bool:
    return re.match(r"https?://\S+ *\n", file.opening) is not None


def rows(file: RawFile) -> Iterator[Row]:
    with file.text() as text:
        content = text.read().lstrip()
    url, timestamp, title, body = [*content.split("\n", 3), "", ""][:4]
    # The URL is the id, since a file's name may come again in another category's folder.
    values = {"id": url, "date": timestamp, "title": title, "text": body}
    if (title + body).strip():
        values["category"] = PurePosixPath(file.path).parent.name
    yield 0, values, content
