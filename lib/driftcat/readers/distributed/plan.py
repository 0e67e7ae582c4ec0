"""Which task reads which part of which file."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from driftcat.readers.distributed.tasks import Piece
from driftcat.readers.files import KNOWN_SUFFIXES, PARQUET_SUFFIXES, UNKNOWN_KIND
from driftcat.readers.formats import json_text
from driftcat.readers.formats.raw_file import GZIP_MARK, JSON_SUFFIXES, RawFile, format_suffix
from driftcat.readers.listing import InputFile
from driftcat.settings.reading import ReadSettings

SMALLEST_TASK = 2 << 20
LARGEST_TASK = 128 << 20
# Opening a file takes about as long as parsing this many bytes.
OPENING_COST = 16 << 10
# Python cannot stream from Hadoop, so an executor holds a file from there whole unless Spark can split it.
FETCHED_WHOLE = 64 << 20
LARGEST_FETCHED = 1 << 30
PROBE_BYTES = 4 << 20


@dataclass
class Plan:
    # Files that executors open themselves.
    tasks: list[list[Piece]] = field(default_factory=list)
    # Files that Spark hands over whole.
    fetched: list[str] = field(default_factory=list)
    # JSON Lines that Spark splits, each with its first bytes.
    line_files: dict[str, bytes] = field(default_factory=dict)
    # What Spark reads as a DataFrame.
    tables: list[InputFile] = field(default_factory=list)


def plan_reading(
    files: Sequence[InputFile], settings: ReadSettings, cores: int, read_head: Callable[[str, int], bytes]
) -> Plan:
    total = sum(file.size + OPENING_COST for file in files if file.delta_version is None)
    waves = max(1, math.ceil(total / (cores * LARGEST_TASK)))
    task_size = max(SMALLEST_TASK, math.ceil(total / (cores * waves)))
    plan, pieces = Plan(), []
    for file in files:
        suffix, local = format_suffix(file.path), file.local
        is_large = file.size > (task_size if local else FETCHED_WHOLE) and not file.path.lower().endswith(".gz")
        is_large_parquet = is_large and suffix in PARQUET_SUFFIXES
        head = _head_of_lines(file, settings, read_head) if is_large and suffix in JSON_SUFFIXES else None
        if file.delta_version is not None or (is_large_parquet and not local):
            plan.tables.append(file)
        elif local and (head or is_large_parquet):
            starts = range(0, file.size, task_size)
            spans = [(start, min(start + task_size, file.size)) for start in starts]
            pieces += [Piece(file.path, end - start, local, (start, end)) for start, end in spans]
        elif local:
            pieces.append(Piece(file.path, file.size, local))
        elif reason := _why_not_fetched(file, can_split=head is not None):
            pieces.append(Piece(file.path, 0, refusal=reason))
        elif head:
            plan.line_files[file.path] = head
        else:
            plan.fetched.append(file.path)
    plan.tasks = _packed(pieces, task_size)
    return plan


def _head_of_lines(file: InputFile, settings: ReadSettings, read_head: Callable[[str, int], bytes]) -> bytes | None:
    """The file's first bytes, if it can be split at any line."""
    if file.local:
        try:
            with file.local.open("rb") as stream:
                head = stream.read(PROBE_BYTES)
        except OSError:
            # The task that reads it will say why.
            return None
    else:
        head = read_head(file.path, PROBE_BYTES)
    return head if not head.startswith(GZIP_MARK) and json_text.can_split(RawFile(file.path, head, settings)) else None


def _why_not_fetched(file: InputFile, can_split: bool) -> str | None:
    if format_suffix(file.path) not in KNOWN_SUFFIXES:
        return UNKNOWN_KIND
    if PurePosixPath(file.path).name.startswith((".", "_")):
        return "Spark does not read a file whose name starts with . or _; rename it"
    if file.size > LARGEST_FETCHED and not can_split:
        return (
            f"over {LARGEST_FETCHED >> 30} GiB, in a form that cannot be read in parts from this file system; "
            "split it, or save it as Parquet or uncompressed JSON Lines"
        )
    return None


def _packed(pieces: list[Piece], task_size: int) -> list[list[Piece]]:
    tasks: list[list[Piece]] = []
    room = 0
    for piece in pieces:
        if room <= 0 or piece.size >= task_size:
            tasks.append([])
            room = task_size
        tasks[-1].append(piece)
        room -= piece.size + OPENING_COST
    return tasks
