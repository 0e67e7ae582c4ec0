"""Moved to readers.distributed.frames. Use readers.inputs."""

from driftcat.readers.distributed.frames import read_records, records_from_frame

__all__ = ["read_records", "records_from_frame"]
