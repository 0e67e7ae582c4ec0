"""Progress on standard error: plain lines, and on a terminal a bar for the Spark tasks under way."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from driftcat.runtime.polling import polling

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

POLL_SECONDS = 0.5
PREFIXES = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}
CLEAR_LINE = "\r\x1b[K"
INTERRUPTED = b"Interrupted. No unfinished work was published; the command is safe to run again.\n"


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        start = CLEAR_LINE if sys.stderr.isatty() else self.formatTime(record, "%H:%M:%S ")
        return start + PREFIXES.get(record.levelno, "") + record.getMessage()


@contextmanager
def log_to_stderr() -> Iterator[logging.Logger]:
    log, handler = logging.getLogger("driftcat"), logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Lines())
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield log
    finally:
        log.removeHandler(handler)


@contextmanager
def quiet_interrupt() -> Iterator[None]:
    """Ctrl-C stops at once, as a kill would. Unwinding would wait for Spark's jobs, and py4j would print its stack."""

    def stop(*_: object) -> None:
        os.write(2, CLEAR_LINE.encode() * os.isatty(2) + INTERRUPTED)
        os._exit(128 + signal.SIGINT)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def task_bar(spark: "SparkSession") -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    tracker = spark.sparkContext.statusTracker()

    def follow() -> None:
        if stages := [stage for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()) if stage]:
            bar.total = sum(stage.numTasks for stage in stages)
            bar.n = sum(stage.numCompletedTasks for stage in stages)
        bar.refresh()

    with (
        tqdm(total=1, leave=False, bar_format="{bar:30} {n}/{total} tasks, {elapsed}") as bar,
        polling(follow, POLL_SECONDS),
    ):
        yield
