"""What the user named as input, as a list of files and Delta tables."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from py4j.protocol import Py4JJavaError

from driftcat.errors import InputError
from driftcat.readers.files import readable_path
from driftcat.readers.values import without_surrogates
from driftcat.runtime.locations import local_path

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from driftcat.runtime.files import Files

DELTA_LOG = "_delta_log"

_PASSED_OVER = re.compile(
    r"[._].*|~\$.*|thumbs\.db|desktop\.ini|(readme|license|licence|changes|changelog)((\.\w\w)?\.(txt|md|rst))?",
    re.IGNORECASE | re.DOTALL,
)
_WILDCARD = re.compile(r"[*?\[{]")


@dataclass(frozen=True)
class InputFile:
    # Qualified, and equal to the `source` of its records.
    path: str
    size: int
    # Changes when the content does.
    stamp: str
    # Set for a Delta table, which is then read at the version that was stamped.
    delta_version: int | None = None
    # Where it is on this machine, if it needs no Hadoop.
    local: Path | None = None
    # The version of a Delta table whose rows were all taken in already.
    read_up_to: int | None = None


class _Entry(NamedTuple):
    path: str
    is_folder: bool
    size: int
    modified: int

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def list_inputs(spark: "SparkSession", inputs: Sequence[str], skip: str | None = None) -> list[InputFile]:
    return Lister(lambda: spark, skip).list_inputs(inputs)


class Lister:
    def __init__(self, connect: Callable[[], "SparkSession"], skip: str | None) -> None:
        """Plain local files are listed without calling `connect`. `skip` is a folder to stay out of."""
        self._connect = connect
        self._skip = _identity(self._qualified(skip)) if skip else None
        self._visited: set[str] = set()

    def list_inputs(self, inputs: Sequence[str]) -> list[InputFile]:
        """Every file and table under the inputs, once, by path."""
        found = {file.path: file for name in inputs for file in self._expand(name)}
        return [found[path] for path in sorted(found)]

    @cached_property
    def _files(self) -> "Files":
        from driftcat.runtime.files import Files

        return Files(self._connect())

    def _qualified(self, name: str) -> str:
        # The JVM cannot be told a name that is not UTF-8, and only a local file has one.
        is_text = without_surrogates(name) == name
        local = local_path(name) if is_text else Path(name.removeprefix("file:")).absolute()
        return f"file:{os.path.normpath(local)}" if local else self._files.qualify(name)

    def _expand(self, name: str) -> Iterator[InputFile]:
        if not name:
            raise InputError("An input is an empty string. Name a file, folder, glob or Delta table.")
        try:
            for entry in self._matches(name):
                yield from self._walk(entry)
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except Py4JJavaError as error:
            raise InputError(f"Cannot list {name}: {error.java_exception.getMessage()}") from None

    def _matches(self, name: str) -> list[_Entry]:
        path = self._qualified(name)
        # A name that exists is never a pattern, whatever brackets it has.
        if entry := self._entry(path):
            return [entry]
        matches = self._glob(path) if _WILDCARD.search(name) else []
        if not matches:
            raise InputError(f"The input {name} does not exist. Name a file, folder, glob or Delta table.")
        return [entry for entry in matches if _is_wanted(entry) and not self._is_out_of_bounds(entry, path)]

    def _is_out_of_bounds(self, match: _Entry, pattern: str) -> bool:
        """Whether a wildcard led into a hidden folder, or into the one to skip."""
        if any(name.startswith((".", "_")) for name in set(match.path.split("/")) - set(pattern.split("/"))):
            return True
        return self._skip is not None and _identity(match.path).startswith(f"{self._skip}/")

    def _walk(self, entry: _Entry) -> Iterator[InputFile]:
        if not entry.is_folder:
            local = local_path(entry.path)
            path = f"file:{readable_path(local)}" if local else entry.path
            yield InputFile(path, entry.size, f"{entry.size}:{entry.modified}", local=local)
            return
        # Links can lead back to a folder above.
        if (identity := _identity(entry.path)) == self._skip or identity in self._visited:
            return
        self._visited.add(identity)
        children = self._children(entry.path)
        if any(child.name == DELTA_LOG for child in children):
            from driftcat.readers.delta_tables import newest_version

            yield newest_version(self._connect(), entry.path)
            return
        for child in sorted(filter(_is_wanted, children)):
            yield from self._walk(child)

    # Each file costs several calls to the JVM, so local ones are listed by Python.

    def _entry(self, path: str) -> _Entry | None:
        if local := local_path(path):
            return _local_entry(local) if local.exists() else None
        system, located = self._files.locate(path)
        return _hadoop_entry(system.getFileStatus(located)) if system.exists(located) else None

    def _children(self, folder: str) -> list[_Entry]:
        if local := local_path(folder):
            return [_local_entry(child) for child in local.iterdir() if child.exists()]
        system, located = self._files.locate(folder)
        return [_hadoop_entry(status) for status in system.listStatus(located)]

    def _glob(self, pattern: str) -> list[_Entry]:
        if (local := local_path(pattern)) and "{" not in pattern:
            # The folders that exist are names, not patterns.
            root = next(folder for folder in local.parents if folder.is_dir())
            names = glob.glob(str(local.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
            return [_local_entry(root / name) for name in names if (root / name).exists()]
        system, located = self._files.locate(pattern)
        return [_hadoop_entry(status) for status in system.globStatus(located) or ()]


def _local_entry(path: Path) -> _Entry:
    status = path.stat()
    return _Entry(f"file:{path}", stat.S_ISDIR(status.st_mode), status.st_size, status.st_mtime_ns)


def _hadoop_entry(status: Any) -> _Entry:
    path = status.getPath().toString()
    if local := local_path(path):
        return _local_entry(local)
    return _Entry(path, status.isDirectory(), status.getLen(), status.getModificationTime())


def _is_wanted(entry: _Entry) -> bool:
    # A folder called `changes` may well be a category or a feed.
    return not (entry.name.startswith((".", "_")) if entry.is_folder else _PASSED_OVER.fullmatch(entry.name))


def _identity(path: str) -> str:
    return f"file:{local.resolve()}" if (local := local_path(path)) else path
