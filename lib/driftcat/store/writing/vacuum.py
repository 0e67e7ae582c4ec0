"""Deleting the files that no run within retention needs.

Delta's VACUUM and log cleanup go by each file's age. A table's version can be months older than the runs that name
it, so both are turned off, and this goes by the versions that those runs name.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

from driftcat.store.damage import LOG, DamageError
from driftcat.store.store import Store

DATA_FILE = re.compile(r"[\w.-]+\.parquet")
CHECKPOINT = re.compile(r"(\d{20})\.checkpoint\.parquet")
# Hadoop's local file system keeps the checksum of `name` in `.name.crc`.
LOG_FILE = re.compile(r"\.?(\d{20})\.")


def vacuum(store: Store, table: str, versions: Iterable[int]) -> None:
    """Keep all that the table has held since the oldest of these versions. The caller holds the writer's lock."""
    newest = store.newest_version(table) or 0
    oldest, needed = _oldest_readable(store, table, sorted({*versions, newest}))
    needed |= store.data_files(table, newest)
    for version in range(oldest + 1, newest + 1):
        needed.update(DATA_FILE.findall(store.read(f"{table}/{LOG}/{version:020}.json").decode()))
    # A table that was made on a session with other defaults may have subfolders, such as `_change_data`.
    for folder in [table, *(f"{table}/{name}" for name in store.names(table) if "." not in name and name != LOG)]:
        for name in store.names(folder):
            if (data := DATA_FILE.search(name.lstrip("."))) and data[0] not in needed:
                store.files.delete(store.path(f"{folder}/{name}"))

    log = sorted(store.names(f"{table}/{LOG}"))
    checkpoints = [int(found[1]) for name in log if (found := CHECKPOINT.fullmatch(name))]
    start = max((version for version in checkpoints if version <= oldest), default=0)
    for name in log:
        if (found := LOG_FILE.match(name)) and int(found[1]) < start:
            store.files.delete(store.path(f"{table}/{LOG}/{name}"))


def _oldest_readable(store: Store, table: str, versions: list[int]) -> tuple[int, set[str]]:
    for version in versions[:-1]:
        with suppress(DamageError):
            return version, store.data_files(table, version)
    return versions[-1], set()
