"""Where the service's model comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from driftcat.model.model_file import ModelFile
from driftcat.settings.loading import Override, resolve
from driftcat.store.models import model_file_of, settings_for_predicting
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store

# The others shaped the models, and cannot change without a new fit.
SECTIONS_OPEN_IN_A_FILE = {"read", "publishing"}


class ModelSource(Protocol):
    def stamp(self) -> object:
        """Cheap to find, and different whenever `read` may give another model."""

    def read(self) -> ModelFile: ...


@dataclass(frozen=True)
class FileSource:
    path: Path
    overrides: Sequence[Override] = ()

    def stamp(self) -> object:
        return _file_stamp(self.path)

    def read(self) -> ModelFile:
        file = ModelFile.read(self.path)
        settings = resolve(self.overrides, file.settings)
        return replace(file, settings=file.settings | settings.model_dump(include=SECTIONS_OPEN_IN_A_FILE))


@dataclass(frozen=True)
class StoreSource:
    """A store on this machine's file system."""

    store: Store
    folder: Path
    overrides: Sequence[Override] = ()

    def stamp(self) -> object:
        # The number alone would miss a store that was built again, or swapped for another.
        version = self.store.newest_version("runs") or 0
        return version, _file_stamp(self.folder / "runs" / "_delta_log" / f"{version:020}.json")

    def read(self) -> ModelFile:
        snapshot = Snapshot(self.store, self.store.last_run())
        return model_file_of(snapshot, settings_for_predicting(snapshot, self.overrides))


def _file_stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
