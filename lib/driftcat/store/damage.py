"""A file of the store that is missing or cut short, and the way back from it."""

from driftcat.errors import StoreError
from driftcat.store.schemas import DERIVED

LOG = "_delta_log"


class DamageError(StoreError):
    def __init__(self, location: str, table: str, file: str, problem: str) -> None:
        self.table, self.is_in_log = table, file.startswith(LOG)
        self.cause = f"{location}/{table}/{file} {problem}"
        super().__init__(f"The store is damaged: {self.cause}. {self._way_back()}")

    def _way_back(self) -> str:
        if self.table in DERIVED:
            return "Run `driftcat reindex --full` to rebuild it."
        if self.table == "runs":
            other = "`driftcat rollback --to RUN` goes on from a run that `driftcat status` still lists"
        elif self.is_in_log:
            other = "build a new store from the input files"
        elif self.table == "removals":
            other = "roll back to a run from before it with --restore-removed, and `driftcat remove` the ids again"
        else:
            other = (
                "`driftcat rollback --to RUN` goes back to a run from before the file was written, "
                "and `driftcat reindex FILES --retake` takes the later input in again"
            )
        return f"Put it back from a backup. If there is none, {other}."
