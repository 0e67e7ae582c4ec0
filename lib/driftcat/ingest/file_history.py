"""Remembering which files were read, so that a growing folder costs only its new files."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any

from driftcat.ingest.sources import Source
from driftcat.readers.listing import InputFile
from driftcat.store.compatibility import reading_digest
from driftcat.store.snapshot import Snapshot

# Looking up more paths than this costs more than reading the whole table.
MOST_LOOKED_UP = 1_000


class State(StrEnum):
    TAKEN = "taken"
    SET_ASIDE = "set aside"
    # Some of its records were passed over, since a rollback had undone them.
    UNDONE = "undone"


class FileHistory:
    def __init__(self, snapshot: Snapshot, listed: Sequence[InputFile]) -> None:
        """Knows of the `listed` files only."""
        paths = [file.path for file in listed]
        rows = snapshot.rows("files", "path", paths) if len(paths) <= MOST_LOOKED_UP else snapshot.rows("files")
        rows.sort(key=lambda row: row["run"])
        # A later row is from a run that was killed while it rebuilt this table.
        self._latest = {row["path"]: row for row in rows if row["run"] < snapshot.run.run}
        self._run = snapshot.run.run
        self._reader = reading_digest(snapshot.settings)

    def to_read(self, files: Sequence[InputFile], retake: bool) -> list[InputFile]:
        return [file for file in files if self._needs_reading(file, retake)]

    def resumed(self, file: InputFile) -> InputFile:
        """A Delta table that was taken in under today's settings is read on from where that left off."""
        known = self._latest.get(file.path)
        if file.delta_version is None or not known or (known["state"], known["reader"]) != (State.TAKEN, self._reader):
            return file
        table, _, version = known["stamp"].rpartition(":")
        return replace(file, read_up_to=int(version)) if file.stamp.startswith(f"{table}:") else file

    def state(self, path: str) -> str | None:
        return self._latest[path]["state"] if path in self._latest else None

    def had_rejects(self, path: str) -> bool:
        return path in self._latest and (self._latest[path]["rejects"] > 0 or self.state(path) == State.SET_ASIDE)

    def row(self, file: InputFile, source: Source) -> dict[str, Any]:
        return {
            "path": file.path,
            "stamp": file.stamp,
            "state": str(State.SET_ASIDE if source.problem else State.UNDONE if source.passed_over else State.TAKEN),
            "rejects": source.rejects + (0 if file.read_up_to is None else self._latest[file.path]["rejects"]),
            "reader": self._reader,
            "run": self._run,
        }

    def _needs_reading(self, file: InputFile, retake: bool) -> bool:
        known = self._latest.get(file.path)
        if known is None or known["stamp"] != file.stamp:
            return True
        if known["state"] == State.UNDONE:
            return retake
        return self.had_rejects(file.path) and (retake or known["reader"] != self._reader)
