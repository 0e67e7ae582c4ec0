"""driftcat for notebooks and other Spark jobs."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pyspark.sql import DataFrame, SparkSession

from driftcat.commands import export
from driftcat.commands.explain import Explanation, explain
from driftcat.commands.export_model import export_model
from driftcat.commands.label_next import SheetScope, label_sheet
from driftcat.commands.maintain import maintain
from driftcat.commands.predict.on_spark import predict
from driftcat.commands.reindex import reindex
from driftcat.commands.remove import remove
from driftcat.commands.report import write_report
from driftcat.commands.rollback import rollback
from driftcat.commands.score import score
from driftcat.commands.status import status
from driftcat.errors import InputError, SetupError
from driftcat.ingest.sources import set_aside_messages, warning_messages
from driftcat.readers.inputs import Inputs, read_inputs
from driftcat.runtime.executors import naming_odd_executors
from driftcat.runtime.files import Files
from driftcat.runtime.job_settings import job_settings
from driftcat.runtime.locations import SCHEME
from driftcat.runtime.releases import is_connect, is_frame
from driftcat.runtime.session import check_session, start_spark
from driftcat.settings import Settings
from driftcat.settings.loading import Override, overrides_from_file, overrides_from_mapping, resolve
from driftcat.store.connect import store_through_connect
from driftcat.store.models import settings_for_predicting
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
Table = Literal["articles", "labels", "predictions", "terms", "subjects", "rejects"]


class Archive:
    """A store, worked on through a Spark session whose settings are left as they were found.

    With no `spark` it uses the active session, or starts one. What `settings` leaves out stays as the store has it.
    """

    def __init__(self, store: Location, spark: SparkSession | None = None, settings: SettingsGiven = None) -> None:
        self._overrides = _overrides(settings)
        self.spark = _session(spark, resolve(self._overrides))
        if is_connect(self.spark):
            self._store = store_through_connect(_named(store), self.spark)
        else:
            self._store = Store(_qualified(store, self.spark), lambda: self.spark)

    def reindex(
        self, articles: Articles = (), *, full: bool = False, retake: bool = False, accept: bool = False
    ) -> Run:
        """Take in articles or labels, and categorise every unlabelled article. Returns the published run.

        If an input is set aside, the run is published without it and InputError is raised.
        """
        with self._opened() as store:
            result = reindex(store, _inputs(articles, self.spark), self._overrides, full, retake, accept)
        _logged(result.run, unless=result.problems)
        _fail_on(result.problems)
        return result.run

    def remove(self, ids: Location | Iterable[str | int]) -> Run:
        """Take articles out, and keep them out. Give a list of ids, or the path of a file that lists them."""
        with self._opened() as store:
            return _logged(remove(store, _ids(ids, self.spark)))

    def rollback(self, to: int, *, restore_removed: bool = False) -> Run:
        """Undo the runs after run `to`."""
        with self._opened() as store:
            return _logged(rollback(store, to, restore_removed))

    def maintain(self) -> Run:
        """Compact the tables, and delete the files that are past retention."""
        with self._opened() as store:
            return _logged(maintain(store, self._overrides))

    def status(self) -> dict[str, Any]:
        """What `driftcat status --json` prints."""
        with self._opened() as store:
            return status(store)

    def predict(self, articles: Articles, *, top: int | None = None) -> DataFrame:
        """Each article's category and confidence, and with `top` its likeliest few, from the models as they are now.

        The input is checked at once and read again for each action on the result, so cache one that is costly.
        """
        with self._published(also_through_connect=True) as snapshot:
            settings = settings_for_predicting(snapshot, self._overrides)
            records = read_inputs(self.spark, _inputs(articles, self.spark), settings.read, skip=self._store.root)
            predicted = predict(records, snapshot, settings, top)
        for warning in warning_messages(predicted.sources):
            log.warning("%s", warning)
        _fail_on(set_aside_messages(predicted.sources))
        return predicted.predictions

    def score(self, articles: Articles) -> dict[str, Any]:
        """The models against the labels in `articles`: what `driftcat score --json` prints."""
        with self._published() as snapshot:
            found = score(_inputs(articles, self.spark), snapshot, self._overrides)
        for warning in found["warnings"]:
            log.warning("%s", warning)
        return found

    def table(self, name: Table) -> DataFrame:
        """What `driftcat export` writes, as of the last run."""
        with self._published() as snapshot:
            return export.table(snapshot, name)

    def subjects(self) -> DataFrame:
        """The unlabelled articles of each new subject: `id`, `subject` and `terms`. `status` describes the subjects."""
        return self.table("subjects")

    def changes(self, since: int) -> DataFrame:
        """The articles that are new, removed or in another category since a run. `run` is the next call's `since`."""
        with self._published() as snapshot:
            return export.changes_since(snapshot, since)

    def label_next(
        self,
        n: int | None = None,
        *,
        years: Collection[int] = (),
        categories: Collection[str] = (),
        random: bool = False,
        top: int | None = None,
    ) -> DataFrame:
        """The articles most worth a person's label. Fill in `category`, and pass the rows to `reindex`."""
        with self._published() as snapshot:
            return label_sheet(snapshot, n, SheetScope(years, categories, random, top))

    def explain(self, article_id: str) -> Explanation:
        """The terms that decided a stored article's category, and the runners-up."""
        with self._published() as snapshot:
            return explain(snapshot, str(article_id), self._overrides)

    def write_report(self, output: Location) -> None:
        """One HTML page on what drifted, and on how sure the models are."""
        with self._published() as snapshot:
            write_report(snapshot, _qualified(output, self.spark))

    def export_model(self, output: Location) -> None:
        """One file for `driftcat.load_model`."""
        with self._published() as snapshot:
            export_model(snapshot, self._overrides, _qualified(output, self.spark))

    @contextmanager
    def _opened(self, also_through_connect: bool = False) -> Iterator[Store]:
        with _job(self.spark, also_through_connect), self._store.explaining_damage():
            yield self._store

    @contextmanager
    def _published(self, also_through_connect: bool = False) -> Iterator[Snapshot]:
        with self._opened(also_through_connect) as store:
            yield Snapshot(store, store.last_run())


def evaluate(
    articles: Articles, output: Location, spark: SparkSession | None = None, settings: SettingsGiven = None
) -> "Evaluation":
    """Compare the methods on a labelled corpus. The tables and their page also go to the folder `output`."""
    from driftcat.commands.evaluate import evaluate

    resolved = resolve(_overrides(settings))
    spark = _session(spark, resolved)
    with _job(spark):
        evaluation = evaluate(spark, _inputs(articles, spark), os.fspath(output), resolved)
    _fail_on(evaluation.problems)
    return evaluation


def _logged(run: Run, unless: Sequence[str] = ()) -> Run:
    for warning in run.warnings:
        if warning not in unless:
            log.warning("%s", warning)
    return run


def _ids(ids: Location | Iterable[str | int], spark: SparkSession) -> str | list[str]:
    if isinstance(ids, str | os.PathLike):
        return _qualified(ids, spark)
    # A data frame would give its columns, and a row or a float would match no id.
    listed = [None] if hasattr(ids, "columns") else list(ids)
    if not all(isinstance(key, str | Integral) for key in listed):
        raise InputError("Pass a list of ids as strings or whole numbers, or the path of a file that lists them.")
    return [str(key).strip() for key in listed]


def _fail_on(problems: list[str]) -> None:
    if problems:
        raise InputError("\n".join(problems))


def _overrides(settings: SettingsGiven) -> list[Override]:
    if isinstance(settings, str | os.PathLike):
        return overrides_from_file(Path(settings))
    return overrides_from_mapping(settings or {})


def _inputs(articles: Articles, spark: SparkSession) -> Inputs:
    if is_frame(articles):
        return articles
    if is_connect(spark):
        raise InputError("Through Spark Connect, pass a DataFrame, such as spark.read.json(PATH), and not paths.")
    paths: Sequence[Any] = articles if isinstance(articles, list | tuple) else [articles]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("Pass a Spark DataFrame, or paths. spark.createDataFrame converts rows and pandas frames.")
    return [_qualified(path, spark) for path in paths]


def _named(location: Location) -> str:
    if not (name := os.fspath(location)):
        raise InputError("A path is an empty string. Name a file or folder.")
    return name


def _qualified(location: Location, spark: SparkSession) -> str:
    """A bare path is on the session's default file system."""
    if SCHEME.match(name := _named(location)):
        return name
    # The JVM keeps the working folder that it started in, and a notebook may have moved on.
    files = Files(spark)
    return f"file:{Path(name).absolute()}" if files.qualify("/").startswith("file:") else files.qualify(name)


def _session(spark: SparkSession | None, settings: Settings) -> SparkSession:
    spark = spark or start_spark(settings.spark)
    if not is_connect(spark):
        if not isinstance(spark, SparkSession):
            raise SetupError(f"`spark` must be a SparkSession, and not {type(spark).__name__}.")
        check_session(spark)
    return spark


def _job(spark: SparkSession, also_through_connect: bool = False) -> AbstractContextManager[None]:
    """A Connect session keeps its own settings, since a managed service refuses most others."""
    return naming_odd_executors() if also_through_connect and is_connect(spark) else job_settings(spark)
