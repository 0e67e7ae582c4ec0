import pytest

from driftcat.readers.files import read_local
from driftcat.settings.reading import ReadSettings


@pytest.fixture
def read(tmp_path):
    """The records of a file with this name and content."""

    def read(name, content, **settings):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Records(read_local(path, ReadSettings(**settings)).to_pylist())

    return read


class Records(list):
    def __init__(self, rows):
        super().__init__(row for row in rows if row["kind"] != "warning")
        # Each with the number of null words that it counts.
        self.warnings = {row["reason"]: row["null_words"] for row in rows if row["kind"] == "warning"}

    def column(self, name):
        return [record[name] for record in self]

    @property
    def articles(self):
        assert set(self.column("kind")) == {"article"}, self.column("reason")
        return [tuple(record[name] for name in ("id", "date", "title", "text", "category")) for record in self]

    @property
    def refusal(self):
        assert self[-1]["kind"] == "refusal"
        return self[-1]["reason"]
