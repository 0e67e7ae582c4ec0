from contextlib import AbstractContextManager
from pathlib import Path

from driftcat.runtime.locations import local_path
from driftcat.store.store import Store
from driftcat.writers.frames import uploaded
from driftcat.writers.local import replacing


def one_file(output: str, store: Store) -> AbstractContextManager[Path]:
    """A local file to write, which then becomes `output` on any file system. Only a remote one needs a JVM."""
    path = local_path(output)
    return replacing(path) if path else uploaded(store.files, output)
