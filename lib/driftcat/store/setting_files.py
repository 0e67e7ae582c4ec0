"""The files that settings name. A store keeps a copy of each, since the next run's driver may not have the path.

A copy is named by its content, and a run lists the names under `versions["files"]`, so a rollback needs no more.
"""

import functools
import hashlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from driftcat.errors import SettingsError, StoreError
from driftcat.settings import Settings
from driftcat.store.runs import Run
from driftcat.store.store import Store

FOLDER = "setting_files"
# Each is a section and a name.
FILE_SETTINGS = (("text", "user_dictionary"), ("categories", "taxonomy"))


def with_kept_files(settings: Settings, store: Store, run: Run, prefer_originals: bool = False) -> Settings:
    """The settings, with each path that `run` remembers replaced by a local copy of the file that it kept.

    With `prefer_originals` a file that is still in its place is read from there, so that edits to it count.
    """
    for section, name, path in _named(settings):
        kept = run.versions.get("files", {}).get(f"{section}.{name}")
        is_remembered = path == run.settings.get(section, {}).get(name)
        if kept and is_remembered and not (prefer_originals and Path(path).is_file()):
            changed = getattr(settings, section).model_copy(update={name: str(_local_copy(store, kept))})
            settings = settings.model_copy(update={section: changed})
    return settings


def keep_files(settings: Settings, store: Store) -> dict[str, str]:
    """Copy the named files into the store, whose lock the caller holds. Returns the run's `versions["files"]`."""
    kept = {}
    for section, name, path in _named(settings):
        try:
            content = Path(path).read_bytes()
        except OSError as error:
            raise SettingsError(f"Cannot read {section}.{name} {path}: {error.strerror}. Check the path.") from error
        kept[f"{section}.{name}"] = copy = _name_of(content, path)
        if _read(store, copy) is None:
            store.files.write(store.path(f"{FOLDER}/{copy}"), content)
    return kept


def _named(settings: Settings) -> Iterator[tuple[str, str, str]]:
    for section, name in FILE_SETTINGS:
        if path := getattr(getattr(settings, section), name):
            yield section, name, str(path)


def _name_of(content: bytes, path: str) -> str:
    """The suffix may say how to read the file."""
    suffix = Path(path).suffix.lower()
    return hashlib.sha256(content).hexdigest() + (suffix if suffix[1:].isalnum() else "")


def _read(store: Store, copy: str) -> bytes | None:
    """None if the copy is missing or damaged."""
    content = store.read(f"{FOLDER}/{copy}") if copy in store.names(FOLDER) else None
    return content if content is not None and _name_of(content, copy) == copy else None


def _local_copy(store: Store, copy: str) -> Path:
    local = Path(_scratch().name, copy)
    if not local.exists():
        if (content := _read(store, copy)) is None:
            raise StoreError(
                f"{store.location}/{FOLDER}/{copy} is missing or damaged. It is the store's copy of a file that its "
                "settings name. Restore it, or run `driftcat reindex` with that setting naming the original."
            )
        # Another thread must not find half of it.
        with tempfile.NamedTemporaryFile(dir=local.parent, delete=False) as file:
            file.write(content)
        Path(file.name).replace(local)
    return local


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="driftcat-")
