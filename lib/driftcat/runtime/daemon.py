"""Spark's Python daemon for local mode, importing the installed pyspark and not the zipped copy.

A zip has no compiled bytecode, and Spark has Python re-read each archive's index before every task.
"""

import gc
import sys
from importlib import import_module

from driftcat.runtime.garbage import collect_garbage_seldom

if __name__ == "__main__":
    collect_garbage_seldom()
    sys.path[:] = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    sys.path_importer_cache.clear()

    # Imported once here, and not again by each worker that is forked.
    import pandas  # noqa: F401
    from pyspark import daemon

    for name in ("readers.distributed.tasks", "ingest.tokenising", "scoring.scores"):
        import_module(f"driftcat.{name}")

    # A worker collects garbage after every task, and need not look through these modules again.
    gc.freeze()
    daemon.manager()
