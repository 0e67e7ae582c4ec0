"""One writer at a time. A writer that dies must not block the next."""

import fcntl
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError, Py4JJavaError

from driftcat.errors import StoreError
from driftcat.store.store import Store

log = logging.getLogger(__name__)

LOCK = "_lock"
JVM_LOCK = "_jvm_lock"
JVM_EXIT_SECONDS = 120.0
HEARTBEAT = "_heartbeat"
BEAT_SECONDS = 3.0
DEAD_AFTER_BEATS = 20


@contextmanager
def writer_lock(store: Store) -> Iterator[Callable[[], None]]:
    """Hold the store. Yields a check to call before Spark writes anything, which raises if the lock was lost."""
    if store.folder:
        with _file_lock(store, store.folder), _jvm_lock(store, store.folder) as hold_in_jvm:
            yield hold_in_jvm
    else:
        with Lease(store) as lease:
            yield lease.check


def _busy(store: Store) -> StoreError:
    return StoreError(f"{store.location} is busy: another driftcat run is writing to it. Try again when it ends.")


@contextmanager
def _file_lock(store: Store, folder: Path) -> Iterator[None]:
    """The kernel drops this lock when the process dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / LOCK).open("a")
    except OSError as error:
        raise StoreError(f"Cannot write to {store.location}: {error.strerror}. Give --store a folder.") from error
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _busy(store) from None
        yield


@contextmanager
def _jvm_lock(store: Store, folder: Path) -> Iterator[Callable[[], None]]:
    """A killed driver's JVM lives on for a moment, and may yet finish a commit. So it holds a lock of its own.

    Waits for an earlier run's JVM to end. Yields the call that has this run's take the lock, and so starts Spark.
    """
    deadline = time.monotonic() + JVM_EXIT_SECONDS
    while _is_held(folder / JVM_LOCK):
        if time.monotonic() > deadline:
            raise _busy(store)
        time.sleep(0.1)

    @cache
    def hold() -> None:
        file = store.files.jvm.java.io.RandomAccessFile(str(folder / JVM_LOCK), "rw")
        held.callback(close, file)
        file.getChannel().lock()

    def close(file: Any) -> None:
        # A JVM that died has let go already.
        with suppress(Py4JError, ConnectionError):
            file.close()

    with ExitStack() as held:
        yield hold


def _is_held(path: Path) -> bool:
    """Java's locks are POSIX record locks, which `flock` does not see."""
    with path.open("a") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False


class Lease:
    """A file that names its holder, and another that the holder keeps rewriting.

    It needs no clock in common: a lease that stops changing is dead. A rewrite that fails can leave a file empty, so
    the holder's name is written only once.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._holder = uuid.uuid4().hex.encode()
        self._released = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> "Lease":
        is_abandoned = self._read(LOCK) is not None and self._outwait()
        try:
            self._store.files.write(self._store.path(LOCK), self._holder, overwrite=is_abandoned)
        except Py4JJavaError:
            if self._read(LOCK) is not None:
                raise _busy(self._store) from None
            raise
        # Where creating a file is not atomic, the later of two writers has replaced the other's lease by now.
        time.sleep(BEAT_SECONDS / 2)
        self.check()
        self._heart.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heart.join()
        with suppress(StoreError, Py4JError):
            self.check()
            for name in (HEARTBEAT, LOCK):
                self._store.files.delete(self._store.path(name))

    def check(self) -> None:
        if self._read(LOCK) != self._holder:
            raise _busy(self._store)

    def _outwait(self) -> bool:
        """Whether the lease was abandoned rather than released. Raises if its holder is alive."""
        log.info("The store is locked; watching to see whether its writer is alive")
        held, beat = self._read(LOCK), self._read(HEARTBEAT)
        for _ in range(DEAD_AFTER_BEATS):
            time.sleep(BEAT_SECONDS)
            if (now := self._read(LOCK)) is None:
                return False
            if now != held or self._read(HEARTBEAT) != beat:
                raise _busy(self._store)
        log.info("Its writer is gone; taking over")
        return True

    def _beat(self) -> None:
        while not self._released.wait(BEAT_SECONDS):
            # A missed beat is harmless, and a lost lease stops the run at its next commit.
            with suppress(StoreError, Py4JError):
                self.check()
                self._store.files.write(self._store.path(HEARTBEAT), b"%d" % time.monotonic_ns())

    def _read(self, name: str) -> bytes | None:
        # A read fails if the file is replaced or deleted in the middle of it.
        with suppress(Py4JJavaError):
            return self._read_once(name)
        return self._read_once(name)

    def _read_once(self, name: str) -> bytes | None:
        files, path = self._store.files, self._store.path(name)
        return files.read(path, 100) if files.exists(path) else None
