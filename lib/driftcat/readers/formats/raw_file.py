"""A file as bytes or as text, unzipped and decoded."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, cast

import chardet

from driftcat.settings.reading import ReadSettings

HEAD_BYTES = 1 << 17
GZIP_MARK = b"\x1f\x8b"
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
# Among all encodings, short Japanese files are often taken for Chinese or Korean ones.
JSON_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "euc-jp"]
# English Excel saves tables in it. Nearly any bytes pass for it, so the user is told when it is chosen.
WESTERN = "cp1252"
# Below this confidence the user is told too: a lone `Müller` in cp1252 is also valid CP932.
SURE = 0.1
# A byte-order mark or valid UTF-8 beyond ASCII leaves no doubt, so one setting can serve a folder of mixed files.
CERTAIN_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16")
_CELLS_TO_LINES = bytes.maketrans(b",;\t", b"\n\n\n")


def format_suffix(path: str) -> str:
    """`.csv` for `News.CSV.gz`."""
    return PurePosixPath(path.lower().removesuffix(".gz")).suffix


@dataclass
class RawFile:
    """`content` is where the file is on this machine, or the bytes that Spark fetched."""

    path: str
    content: Path | bytes
    settings: ReadSettings
    # Set once the file is read as text in an encoding that may be wrong.
    warning: str | None = None

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        stream = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb", 1 << 16)
        with stream:
            is_gzip = stream.read(2) == GZIP_MARK
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzip else stream

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Every kind of line end reads as LF. Undecodable bytes raise."""
        if self._is_guess:
            self.warning = f"read as {self.encoding}, which is a guess; if its text looks wrong, set read.encoding"
        with self.binary() as stream, io.TextIOWrapper(stream, self.encoding) as text:
            yield text

    @cached_property
    def head(self) -> bytes:
        with self.binary() as stream:
            return stream.read(HEAD_BYTES) + stream.readline(HEAD_BYTES)

    @cached_property
    def opening(self) -> str:
        """The first lines without leading space, good for telling formats apart and for nothing else."""
        return self.head.decode(self.encoding, "replace").lstrip().replace("\r", "\n")

    @cached_property
    def encoding(self) -> str:
        detected, _ = self._detected
        if self.settings.encoding and detected not in CERTAIN_ENCODINGS:
            return self.settings.encoding
        return "utf-8" if detected in (None, "ascii") else str(detected)

    @property
    def _is_guess(self) -> bool:
        if self.settings.encoding or self.encoding.startswith("utf"):
            return False
        return self.encoding == WESTERN or self._detected[1] < SURE

    @cached_property
    def _detected(self) -> tuple[str | None, float]:
        is_json = format_suffix(self.path) in JSON_SUFFIXES
        found = chardet.detect(
            self.head if is_json else self._telling_cells(),
            include_encodings=JSON_ENCODINGS if is_json else [*JSON_ENCODINGS, WESTERN],
            no_match_encoding=None,
            empty_input_encoding=None,
            compat_names=False,
        )
        return found["encoding"], found["confidence"]

    def _telling_cells(self) -> bytes:
        """The first distinct cells that are not ASCII. In an English table they may be few, and in its last row."""
        with self.binary() as stream:
            blocks = iter(lambda: stream.read(HEAD_BYTES) + stream.readline(HEAD_BYTES), b"")
            block = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        # UTF-16 has a zero byte in each ASCII character, and cannot be cut at single bytes.
        if b"\0" in block:
            return block
        cells = block.translate(_CELLS_TO_LINES).splitlines()
        return b"".join(dict.fromkeys(cell + b"\n" for cell in cells if not cell.isascii()))
