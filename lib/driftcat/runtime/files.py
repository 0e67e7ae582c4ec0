"""Small operations on any file system that Hadoop reaches."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession


class Files:
    """Paths are strings as Hadoop prints them: with a scheme once qualified, and never percent-encoded."""

    def __init__(self, spark: SparkSession) -> None:
        self.jvm: Any = spark._jvm
        self._conf = spark._jsparkSession.sessionState().newHadoopConf()
        self._path_class = getattr(self.jvm, "org.apache.hadoop.fs.Path")

    def locate(self, path: str) -> tuple[Any, Any]:
        """Hadoop's FileSystem and Path objects."""
        located = self._path_class(path)
        system = located.getFileSystem(self._conf)
        # The local file system would leave a .crc file beside everything, and trip over a stale one.
        return (system.getRawFileSystem() if system.getScheme() == "file" else system), located

    def qualify(self, path: str) -> str:
        system, located = self.locate(path)
        return system.makeQualified(located).toString()

    def exists(self, path: str) -> bool:
        system, located = self.locate(path)
        return system.exists(located)

    def names(self, folder: str) -> list[str]:
        """What a folder holds; nothing if it is missing."""
        system, located = self.locate(folder)
        return [entry.getPath().getName() for entry in system.listStatus(located)] if system.exists(located) else []

    def read(self, path: str, limit: int) -> bytes:
        """The file's first `limit` bytes."""
        system, located = self.locate(path)
        stream = system.open(located)
        try:
            return bytes(stream.readNBytes(limit))
        finally:
            stream.close()

    def write(self, path: str, content: bytes, overwrite: bool = True) -> None:
        system, located = self.locate(path)
        stream = system.create(located, overwrite)
        try:
            stream.write(content)
        finally:
            stream.close()

    def upload(self, local: Path, path: str) -> None:
        system, located = self.locate(path)
        system.copyFromLocalFile(False, True, self._path_class(f"file:{local.absolute()}"), located)

    @contextmanager
    def mirrored(self, folder: str) -> Iterator[Path]:
        """A local copy of a folder, which may be new. What is written to it is sent back, after a failure too."""
        system, located = self.locate(folder)
        system.mkdirs(located)
        with tempfile.TemporaryDirectory() as scratch:
            local = Path(scratch, "copy")
            system.copyToLocalFile(False, located, self._path_class(f"file:{local}"), True)
            local.mkdir(exist_ok=True)
            fetched = {path: path.stat().st_mtime_ns for path in local.rglob("*")}
            try:
                yield local
            finally:
                for path in local.rglob("*"):
                    if path.is_file() and path.stat().st_mtime_ns != fetched.get(path):
                        self.upload(path, f"{folder}/{path.relative_to(local)}")

    def rename(self, path: str, new_path: str) -> None:
        system, located = self.locate(path)
        if not system.rename(located, self._path_class(new_path)):
            raise OSError(f"Could not rename {path} to {new_path}")

    def delete(self, path: str) -> None:
        system, located = self.locate(path)
        system.delete(located, True)
