"""JSON Lines, and JSON documents: an array, an array under a key such as `articles`, or objects one after another."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

import orjson

from driftcat.readers.columns import layout_of
from driftcat.readers.formats.json_stream import LENIENT, JsonStream
from driftcat.readers.formats.raw_file import RawFile, format_suffix
from driftcat.readers.rows import BadFile, BadRecord, Row, Values

NOT_AN_OBJECT = "not a JSON object"

_LEADING_NOTES = re.compile(r"\A((//|```).*\s*)+")
_LAST_COMMA = re.compile(r",\s*\}\Z")
_NO_RECORD = re.compile(rb"\s*(//.*|```\w*)?\s*")


def rows(file: RawFile) -> Iterator[Row]:
    if _is_document(file):
        yield from _document_rows(file)
    elif can_split(file):
        with file.binary() as stream:
            yield from line_rows(stream)
    else:
        with file.text() as text:
            yield from line_rows(line.encode() for line in text)


def can_split(file: RawFile) -> bool:
    """Whether the file is UTF-8 with one record between each pair of LF bytes."""
    is_utf8 = file.encoding in ("utf-8", "utf-8-sig")
    ends_lines_in_cr = b"\r" in file.head and b"\n" not in file.head
    return is_utf8 and not ends_lines_in_cr and not _is_document(file)


def range_rows(file: RawFile, start: int, end: int) -> Iterator[Row]:
    """The lines that begin at a byte from `start` up to `end`."""
    with file.binary() as stream:
        yield from line_rows(_lines_between(stream, start, end), start)


def _lines_between(stream: IO[bytes], start: int, end: int) -> Iterator[bytes]:
    if start:
        stream.seek(start - 1)
        start += len(stream.readline()) - 1
    while start < end and (line := stream.readline()):
        start += len(line)
        yield line


def line_rows(lines: Iterable[bytes], first_position: int = 0) -> Iterator[Row]:
    for position, line in enumerate(lines, first_position):
        try:
            values = orjson.loads(line)
        except orjson.JSONDecodeError:
            values = None
        if type(values) is dict and float not in map(type, values.values()):
            yield position, values, line
        elif not _NO_RECORD.fullmatch(bare := line.removeprefix(codecs.BOM_UTF8)):
            yield position, _read_leniently(bare), bare


def _read_leniently(line: bytes) -> Values | BadRecord:
    try:
        text = _LAST_COMMA.sub("}", line.decode().strip().removesuffix(","))
        values = LENIENT.decode(text)
    except UnicodeDecodeError:
        return BadRecord("the line is not UTF-8; save the file as UTF-8, or set read.encoding")
    except json.JSONDecodeError as error:
        return BadRecord(f"broken JSON: {error.msg.removesuffix(' at')}")
    except RecursionError:
        return BadRecord("broken JSON: nested too deeply")
    return values if isinstance(values, dict) else BadRecord(NOT_AN_OBJECT)


def _is_document(file: RawFile) -> bool:
    """Otherwise each line is a record."""
    opening = _LEADING_NOTES.sub("", file.opening)
    first_line, _, rest = opening.partition("\n")
    first_line = first_line.strip()
    says_lines = format_suffix(file.path) in (".jsonl", ".ndjson")
    if re.match(r"\[\s*(\{|\]\s*$)", opening):
        return True
    if not first_line.startswith("{") or (says_lines and first_line != "{"):
        return False
    stream = _stream(io.StringIO(first_line), file)
    # The opening may stop anywhere in the document.
    with suppress(json.JSONDecodeError, RecursionError):
        next(stream.records(), None)
    return stream.has_wrapper or not (first_line.endswith(("}", "},")) or rest.lstrip("\n").startswith("{"))


def _document_rows(file: RawFile) -> Iterator[Row]:
    with file.text() as text:
        try:
            for position, item in enumerate(_stream(text, file).records()):
                if isinstance(item, dict):
                    yield position, item, None
                else:
                    yield position, BadRecord(NOT_AN_OBJECT), str(item)
        except json.JSONDecodeError as error:
            place = " ".join(error.doc[max(0, error.pos - 40) : error.pos + 20].split())
            raise BadFile(f"the JSON is broken or cut short, near {place!r}; export it again") from None
        except RecursionError:
            raise BadFile("the JSON is nested too deeply; export it again") from None


def _stream(text: IO[str], file: RawFile) -> JsonStream:
    return JsonStream(text, lambda values: not layout_of(tuple(values), file.settings.columns).problem)
