"""What every command takes, and the Spark session that some of them go on to need."""

import functools
import os
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import TYPE_CHECKING, Any

import click

from driftcat.cli.shared.progress import log_to_stderr, quiet_interrupt, task_bar
from driftcat.errors import DriftcatError, InputError
from driftcat.runtime.garbage import collect_garbage_seldom
from driftcat.runtime.locations import local_path

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from driftcat.store.snapshot import Snapshot
    from driftcat.store.store import Store

PASSWORD_IN_URL = re.compile(r"\w+://[^/@]*:[^@]*@")
EXIT_MISTAKE, EXIT_FAILURE = 2, 1


class Location(click.ParamType):
    """A path on any file system. Paths are logged and stored, so one may not hold a password."""

    name = "path"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not value:
            self.fail("it is empty.", param, ctx)
        if PASSWORD_IN_URL.match(value):
            self.fail("it holds a password. Give credentials through Hadoop's settings instead.", param, ctx)
        return str(value)


def _checked_output(_: click.Context, __: click.Parameter, output: str) -> str:
    from driftcat.writers.output import check_output

    try:
        check_output(output)
    except DriftcatError as error:
        raise click.BadParameter(str(error)) from error
    return output


store_option = click.option("--store", required=True, type=Location(), help="The store's folder.")
table_output_option = click.option(
    "--output",
    required=True,
    type=Location(),
    callback=_checked_output,
    help="A .jsonl, .csv or .xlsx file, or a .parquet or .delta folder.",
)


class Invocation:
    """One command's settings. Spark starts only when it is first asked for."""

    def __init__(self, config: str | None, assignments: Sequence[str], verbose: bool, exits: ExitStack) -> None:
        from driftcat.settings.loading import override_from_text, overrides_from_file, resolve

        self.overrides = (overrides_from_file(config) if config else []) + list(map(override_from_text, assignments))
        # Without what a store remembers.
        self.settings = resolve(self.overrides)
        self._verbose = verbose
        self._exits = exits

    def launching_jvm(self, is_brief: bool = True) -> AbstractContextManager[None]:
        """A command that is sure to need Spark imports its code in this block."""
        # The driver's matrices are too thin for BLAS's threads, which would spin on the cores that the JVM needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from driftcat.runtime.jvm import launching_jvm

        return launching_jvm(self.settings.spark, self._verbose, is_brief)

    def launching_jvm_for(self, store: str) -> AbstractContextManager[None]:
        """The same for a command that needs a built store, which says without Java that there is none."""
        return nullcontext() if local_path(store) and not is_built(store) else self.launching_jvm()

    @functools.cached_property
    def spark(self) -> "SparkSession":
        with self.launching_jvm():
            from driftcat.runtime.job_settings import job_settings
            from driftcat.runtime.session import start_spark

        spark = start_spark(self.settings.spark, self._verbose)
        # PySpark has just put in a handler of its own.
        self._exits.enter_context(quiet_interrupt())
        self._exits.enter_context(job_settings(spark))
        self._exits.enter_context(task_bar(spark))
        return spark

    def store(self, location: str) -> "Store":
        from driftcat.store.store import Store

        store = Store(location, lambda: self.spark)
        self._exits.enter_context(store.explaining_damage())
        return store

    def snapshot(self, location: str, for_queries: bool = False) -> "Snapshot":
        """Spark must be running before even a column of a query can be written down."""
        from driftcat.store.snapshot import Snapshot

        store = self.store(location)
        snapshot = Snapshot(store, store.last_run())
        if for_queries:
            _ = store.spark
        return snapshot


def is_built(store: str) -> bool:
    """As far as can be told without Spark."""
    folder = local_path(store)
    return folder is not None and any(folder.glob("runs"))


def check_inputs(inputs: Sequence[str]) -> None:
    """Catch a mistyped local path before a JVM is started."""
    for name in inputs:
        if (path := local_path(name)) and not re.search(r"[*?\[{]", name) and not path.exists():
            raise InputError(f"The input {name} does not exist. Name a file, folder, glob or Delta table.")


def command(function: Callable[..., None]) -> click.Command:
    """A command whose first argument is the Invocation, and whose errors become one message and an exit status."""

    @click.option("--config", metavar="FILE", help="A TOML file of settings.")
    @click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="One setting; may be repeated.")
    @click.option("--verbose", is_flag=True, help="Show Spark's own log, and a traceback on failure.")
    @functools.wraps(function)
    def run(config: str | None, assignments: Sequence[str], verbose: bool, **arguments: Any) -> None:
        collect_garbage_seldom()
        with log_to_stderr() as log, quiet_interrupt():
            try:
                with ExitStack() as exits:
                    function(Invocation(config, assignments, verbose, exits), **arguments)
            except DriftcatError as error:
                log.error("%s", error)
                raise SystemExit(EXIT_MISTAKE) from None
            except Exception as error:
                if verbose or isinstance(error, click.ClickException | BrokenPipeError):
                    raise
                log.error("%s\nRun again with --verbose for the traceback.", _cause(error))
                raise SystemExit(EXIT_FAILURE) from None

    return click.command(function.__name__.replace("_", "-"))(run)


def _cause(error: Exception) -> str:
    """Spark wraps a cause in layers of stack traces; the innermost is named last."""
    causes = re.findall(r"^(?:Caused by: |: )?([\w.$]+(?:Exception|Error)\b.*)$", str(error), re.MULTILINE)
    return causes[-1] if causes else f"{type(error).__name__}: {error}"
