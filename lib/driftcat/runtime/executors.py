"""Finding out whether the executors can do the driver's work: as a job starts, and again in each task."""

import functools
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from driftcat.errors import SetupError
from driftcat.runtime.releases import is_connect

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

PACKAGES = ("driftcat", "sudachipy", "sudachidict-core", "numpy", "scipy", "scikit-learn", "numba", "pyarrow")
# A Connect client is seldom installed like its cluster, and these decide which terms a text has.
PACKAGES_OF_TERMS = PACKAGES[:3]
CODE = "driftcat's code"
FIX = "Submit from one bundle, so that both run its environment, as docs/cluster.md shows."
UNUSABLE_PYTHON = re.compile(r"Cannot run program .*|Python in worker has different version.*")
ODD_EXECUTOR = re.compile(r"SetupError: (An executor differs.*)")


def _inspector(packages: Sequence[str] = PACKAGES) -> Callable[[], dict[str, str]]:
    """Spark sends an inner function by value, so this one also runs where driftcat is missing."""

    def inspect() -> dict[str, str]:
        import hashlib
        import sys
        from contextlib import suppress
        from importlib.metadata import PackageNotFoundError, version
        from importlib.util import find_spec

        found = {"python": f"{sys.version_info.major}.{sys.version_info.minor}"}
        for name in packages:
            with suppress(PackageNotFoundError):
                found[name] = version(name)
        # Two builds can differ under one version number.
        if (package := find_spec("driftcat")) and package.origin:
            sources = sorted(Path(package.origin).parent.rglob("*.py"))
            found[CODE] = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]
        return found

    return inspect


@functools.cache
def installed(packages: tuple[str, ...] = PACKAGES) -> dict[str, str]:
    """The versions that this process runs, and a digest of driftcat's own code."""
    return _inspector(packages)()


def package_versions() -> dict[str, str]:
    return {name: version for name, version in installed().items() if name != CODE}


def check_executors(spark: SparkSession, store_folder: Path | None = None, packages: Sequence[str] = PACKAGES) -> None:
    """Ask the executors that have started. `store_folder` is a store on a disk, which they must all share."""
    if is_connect(spark) or _is_local(spark):
        return
    with tempfile.NamedTemporaryFile(dir=store_folder, prefix="_probe-") as probe:
        answers = _ask(spark, Path(probe.name), packages)
    driver = installed(tuple(packages))
    for executor, sees_probe in answers:
        check_same(driver, executor)
        if store_folder and not sees_probe:
            raise SetupError(
                f"An executor cannot see {store_folder}, so what it wrote there would be lost. "
                "Give --store a folder that every node mounts, or one on HDFS or an object store."
            )


def checked(
    spark: SparkSession, task: Callable[Arguments, Result], packages: tuple[str, ...] = PACKAGES
) -> Callable[Arguments, Result]:
    """The task, refusing to run on an executor that differs from the driver. One may join at any time."""
    if is_connect(spark):
        packages = tuple(name for name in packages if name in PACKAGES_OF_TERMS or name not in PACKAGES)
    elif _is_local(spark):
        return task
    driver = installed(packages)

    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        check_same(driver, installed(packages))
        return task(*arguments, **options)

    # Spark shows this name in its plans.
    run.__name__ = getattr(task, "__name__", run.__name__)
    return run


def map_in_arrow(frame: DataFrame, task: Callable[..., Any], schema: StructType | str) -> DataFrame:
    """`mapInArrow`, on executors that match the driver."""
    return frame.mapInArrow(checked(frame.sparkSession, task), schema)


@contextmanager
def naming_odd_executors() -> Iterator[None]:
    """A task's refusal reaches the driver as text inside one of Spark's errors."""
    try:
        yield
    except Exception as error:
        if refusal := ODD_EXECUTOR.search(str(error)):
            raise SetupError(refusal[1]) from error
        raise


def _is_local(spark: SparkSession) -> bool:
    return str(spark.sparkContext.master).partition("[")[0] == "local"


def _ask(spark: SparkSession, probe: Path, packages: Sequence[str]) -> list[tuple[dict[str, str], bool]]:
    inspect, tasks = _inspector(packages), spark.sparkContext.defaultParallelism
    try:
        return spark.sparkContext.parallelize(range(tasks), tasks).map(lambda _: (inspect(), probe.exists())).collect()
    except Py4JJavaError as error:
        if cause := UNUSABLE_PYTHON.search(str(error)):
            raise SetupError(f"An executor cannot run the driver's Python code: {cause[0]}\n{FIX}") from error
        raise


def check_same(driver: Mapping[str, str], executor: Mapping[str, str]) -> None:
    differences = [
        f"{name} is {executor.get(name, 'missing')} there and {version} on the driver"
        for name, version in driver.items()
        if executor.get(name) != version
    ]
    if differences:
        raise SetupError(f"An executor differs from the driver: {'; '.join(differences)}. {FIX}")
