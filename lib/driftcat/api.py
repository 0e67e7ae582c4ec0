"""driftcat for notebooks and other Spark jobs."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from pyspark.sql import DataFrame, SparkSession

from driftcat.commands import export
from driftcat.commands.explain import Explanation, explain
from driftcat.commands.export_model import export_model
from driftcat.commands.label_next import label_sheet
from driftcat.commands.predict import predict, settings_for_predicting
from driftcat.commands.reindex import reindex
from driftcat.errors import InputError, SetupError
from driftcat.ingest.intake import FRAME_SOURCE, Inputs
from driftcat.ingest.screening import set_aside_messages
from driftcat.readers.frames import read_records, records_from_frame
from driftcat.readers.listing import list_inputs
from driftcat.runtime.files import Files
from driftcat.runtime.locations import SCHEME
from driftcat.runtime.session import DEFAULTS, DELTA_EXTENSION, job_settings, start_spark
from driftcat.settings import Settings
from driftcat.settings.loading import Override, overrides_from_file, overrides_from_mapping, resolve
from driftcat.store.runs import Run
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store

if TYPE_CHECKING:
    from driftcat.evaluation.run import Evaluation

log = logging.getLogger(__name__)

Location = str | os.PathLike[str]
Articles = DataFrame | Location | Sequence[Location]
# A TOML file, or a mapping such as {"method": "tts", "read.columns.text": "body"}.
SettingsGiven = Mapping[str, Any] | Location | None
Table = Literal["articles", "labels", "predictions", "terms", "rejects"]

CATALOG = "spark.sql.catalog.spark_catalog"
# Delta sets this at each commit, and a caller may be relying on it for their own.
LAST_COMMIT = "spark.databricks.delta.lastCommitVersionInSession"


class Archive:
    """A store, worked on through a Spark session whose settings are left as they were found.

    With no `spark` it uses the active session, or starts one. What `settings` leaves out stays as the store has it.
    """

    def __init__(self, store: Location, spark: SparkSession | None = None, settings: SettingsGiven = None) -> None:
        self._overrides = _overrides(settings)
        self.spark = _session(spark, resolve(self._overrides))
        self._store = Store(_qualified(store, self.spark), lambda: self.spark)

    def reindex(self, articles: Articles = (), *, full: bool = False) -> Run:
        """Take in articles or labels, and categorise every unlabelled article. Returns the published run.

        If an input is set aside, the run is published without it and InputError is raised.
        """
        with job_settings(self.spark), _restored(self.spark, LAST_COMMIT):
            result = reindex(self._store, _inputs(articles, self.spark), self._overrides, full)
        for warning in result.run.warnings:
            if warning not in result.problems:
                log.warning("%s", warning)
        _fail_on(result.problems)
        return result.run

    def predict(self, articles: Articles) -> DataFrame:
        """`id`, `date`, `category`, `confidence`, `model` and `reason`, from the models as they are now.

        The input is checked at once and read again for each action on the result, so cache one that is costly.
        """
        with self._published() as snapshot:
            settings, inputs = settings_for_predicting(snapshot, self._overrides), _inputs(articles, self.spark)
            if isinstance(inputs, DataFrame):
                records = records_from_frame(inputs, settings.read, FRAME_SOURCE)
            else:
                records = read_records(self.spark, list_inputs(self.spark, inputs, self._store.root), settings.read)
            predicted = predict(records, snapshot, settings)
        _fail_on(set_aside_messages(predicted.sources))
        return predicted.predictions

    def table(self, name: Table) -> DataFrame:
        """What `driftcat export` writes, as of the last run."""
        if name not in get_args(Table):
            raise InputError(f"There is no table {name!r}. Choose from {', '.join(get_args(Table))}.")
        with self._published() as snapshot:
            return getattr(export, name)(snapshot)

    def label_next(self, n: int | None = None) -> DataFrame:
        """The articles most worth a person's label. Fill in `category`, and pass the rows to `reindex`."""
        with self._published() as snapshot:
            return label_sheet(snapshot, n)

    def explain(self, article_id: str) -> Explanation:
        """The terms that decided a stored article's category, and the runners-up."""
        with self._published() as snapshot:
            return explain(snapshot, str(article_id))

    def write_report(self, output: Location) -> None:
        """One HTML page on what drifted, and on how sure the models are."""
        # Imported late: Matplotlib is slow to load.
        from driftcat.report.drift_page import write_drift_report

        with self._published() as snapshot:
            write_drift_report(snapshot, _qualified(output, self.spark))

    def export_model(self, output: Location) -> None:
        """One file for `driftcat.load_model`."""
        with self._published() as snapshot:
            export_model(snapshot, self._overrides, _qualified(output, self.spark))

    @contextmanager
    def _published(self) -> Iterator[Snapshot]:
        with job_settings(self.spark):
            yield Snapshot(self._store, self._store.last_run())


def evaluate(
    articles: Articles, output: Location, spark: SparkSession | None = None, settings: SettingsGiven = None
) -> "Evaluation":
    """Compare the methods on a labelled corpus. The tables and their page also go to the local folder `output`."""
    from driftcat.evaluation import run
    from driftcat.report.evaluation_page import write_report

    resolved = resolve(_overrides(settings))
    spark = _session(spark, resolved)
    with job_settings(spark):
        evaluation = run.evaluate(spark, _inputs(articles, spark), Path(output).absolute(), resolved)
    write_report(evaluation, Path(output))
    _fail_on(evaluation.problems)
    return evaluation


@contextmanager
def _restored(spark: SparkSession, key: str) -> Iterator[None]:
    value = spark.conf.get(key, None)
    try:
        yield
    finally:
        if value is None:
            spark.conf.unset(key)
        else:
            spark.conf.set(key, value)


def _fail_on(problems: list[str]) -> None:
    if problems:
        raise InputError("\n".join(problems))


def _overrides(settings: SettingsGiven) -> list[Override]:
    if isinstance(settings, str | os.PathLike):
        return overrides_from_file(Path(settings))
    return overrides_from_mapping(settings or {})


def _inputs(articles: Articles, spark: SparkSession) -> Inputs:
    if isinstance(articles, DataFrame):
        return articles
    paths: Sequence[Any] = articles if isinstance(articles, list | tuple) else [articles]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("Pass a Spark DataFrame, or paths. spark.createDataFrame converts rows and pandas frames.")
    return [_qualified(path, spark) for path in paths]


def _qualified(location: Location, spark: SparkSession) -> str:
    """A bare path is on the session's default file system."""
    if not (name := os.fspath(location)):
        raise InputError("A path is an empty string. Name a file or folder.")
    if SCHEME.match(name):
        return name
    # The JVM keeps the working folder that it started in, and a notebook may have moved on.
    files = Files(spark)
    return f"file:{Path(name).absolute()}" if files.qualify("/").startswith("file:") else files.qualify(name)


def _session(spark: SparkSession | None, settings: Settings) -> SparkSession:
    spark = spark or start_spark(settings.spark)
    if not isinstance(spark, SparkSession):
        raise SetupError("`spark` must be a classic SparkSession. driftcat cannot work through Spark Connect.")
    has_extension = DELTA_EXTENSION in (spark.conf.get("spark.sql.extensions", None) or "")
    if not has_extension or spark.conf.get(CATALOG, None) in (None, "builtin"):
        raise SetupError(
            f"This Spark session has no Delta Lake. Start it with Delta's jars, spark.sql.extensions={DELTA_EXTENSION} "
            f"and {CATALOG}={DEFAULTS[CATALOG]}, or let `driftcat.start_spark()` make the session."
        )
    return spark
