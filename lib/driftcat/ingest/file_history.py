"""Remembering which files were read, so that a growing folder costs only its new files."""

import hashlib
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from driftcat.ingest.screening import Source
from driftcat.readers.listing import InputFile
from driftcat.store.snapshot import Snapshot


class State(StrEnum):
    TAKEN = "taken"
    SET_ASIDE = "set aside"
    UNDONE = "undone"


class FileHistory:
    def __init__(self, snapshot: Snapshot) -> None:
        rows = sorted(snapshot.rows("files"), key=lambda row: row["run"])
        self.latest = {row["path"]: row for row in rows}
        self._undone_digests = {row["digest"] for row in rows if row["state"] == State.UNDONE}
        self._run = snapshot.run.run
        self._reader = hashlib.sha256(snapshot.settings.read.model_dump_json().encode()).hexdigest()[:16]

    def to_read(self, files: Sequence[InputFile]) -> list[InputFile]:
        return [file for file in files if self._needs_reading(file)]

    def state(self, path: str) -> str | None:
        return self.latest[path]["state"] if path in self.latest else None

    def was_undone(self, source: Source) -> bool:
        """Whether a rollback undid these same records, whatever the file's name or time is now."""
        return source.records > 0 and not source.problem and source.digest in self._undone_digests

    def had_rejects(self, path: str) -> bool:
        return path in self.latest and (self.latest[path]["rejects"] > 0 or self.state(path) == State.SET_ASIDE)

    def row(self, file: InputFile, source: Source) -> dict[str, Any]:
        state = State.SET_ASIDE if source.problem else State.TAKEN
        return {
            "path": file.path,
            "stamp": file.stamp,
            "digest": source.digest,
            "state": str(State.UNDONE if self.was_undone(source) else state),
            "rejects": source.rejects,
            "reader": self._reader,
            "run": self._run,
        }

    def _needs_reading(self, file: InputFile) -> bool:
        known = self.latest.get(file.path)
        if known is None or known["stamp"] != file.stamp:
            return True
        return known["reader"] != self._reader and self.had_rejects(file.path) and known["state"] != State.UNDONE


def files_after_rollback(now: Snapshot, target: Snapshot) -> list[dict[str, Any]]:
    """The target's files, and those read since, marked so that they are not taken in again unless they change."""
    kept = target.rows("files")
    known = {(row["path"], row["stamp"]) for row in kept if row["state"] != State.UNDONE}
    later = (row for row in now.rows("files") if (row["path"], row["stamp"]) not in known)
    later = (row for row in later if row["state"] != State.SET_ASIDE)
    return kept + [row | {"state": str(State.UNDONE)} for row in later]
