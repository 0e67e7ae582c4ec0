"""Python's cycle collector, in a process that is driftcat's own."""

import atexit
import gc

OBJECTS_BETWEEN_COLLECTIONS = 100_000


def collect_garbage_seldom() -> None:
    """Nearly all of its objects belong to imported modules. Looking through them takes a second of a short job."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
