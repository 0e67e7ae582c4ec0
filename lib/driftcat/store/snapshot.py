"""The store's tables as one run left them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from driftcat.settings import Settings
from driftcat.store.runs import Run
from driftcat.store.setting_files import with_kept_files
from driftcat.store.store import Store

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


class Snapshot:
    def __init__(self, store: Store, run: Run) -> None:
        self.store = store
        self.run = run
        self._frames: dict[tuple[str, int], DataFrame] = {}

    @property
    def spark(self) -> "SparkSession":
        return self.store.spark

    @property
    def settings(self) -> Settings:
        """A setting that names a file names a local copy of the one that the store keeps."""
        return with_kept_files(Settings.model_validate(self.run.settings), self.store, self.run)

    def has(self, name: str) -> bool:
        return name in self.run.tables

    def table(self, name: str) -> "DataFrame":
        """A table that was never written is empty."""
        if not self.has(name):
            return self.store.empty(name)
        key = name, self.run.tables[name]
        if key not in self._frames:
            self._frames[key] = self.store.frame(*key)
        return self._frames[key]

    def rows(self, name: str, column: str | None = None, among: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """A small table, or its rows whose `column` is among the given values."""
        if not self.has(name) or (column and not among):
            return []
        return self.store.arrow(name, self.run.tables[name], column, among).to_pylist()
