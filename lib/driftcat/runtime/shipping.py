"""Sending a large value to the executors, on a classic session or through Spark Connect."""

import hashlib
import pickle
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from pyspark.sql import SparkSession

from driftcat.runtime.releases import is_connect

Value = TypeVar("Value")
Held = TypeVar("Held", covariant=True)

# Connect sends a whole plan as one message, of at most 128 MB by default, and a plan may hold several values.
LARGEST_VALUE_IN_PLAN = 8 << 20


class Shipped(Protocol[Held]):
    @property
    def value(self) -> Held: ...


def ship(spark: SparkSession, value: Value) -> Shipped[Value]:
    """A handle for a task's function to hold. Connect has no broadcasts."""
    if not is_connect(spark):
        return spark.sparkContext.broadcast(value)
    content = pickle.dumps(value)
    if len(content) <= LARGEST_VALUE_IN_PLAN:
        return _InPlan(value)
    # The server takes the same content under the same name only once.
    name = f"driftcat-{hashlib.sha256(content).hexdigest()}"
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, name).write_bytes(content)
        spark.addArtifacts(str(Path(scratch, name)), file=True)
    return _InFile(name)


@dataclass(frozen=True)
class _InPlan(Generic[Value]):
    value: Value


@dataclass(frozen=True)
class _InFile(Generic[Value]):
    name: str

    @cached_property
    def value(self) -> Value:
        from pyspark import SparkFiles

        return pickle.loads(Path(SparkFiles.get(self.name)).read_bytes())
