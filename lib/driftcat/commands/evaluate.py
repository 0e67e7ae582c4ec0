"""Comparing the methods on a labelled corpus, from its files to the tables and their page."""

import tempfile
from dataclasses import replace
from pathlib import Path

from pyspark.sql import SparkSession

from driftcat.errors import InputError, SettingsError
from driftcat.evaluation.corpus import digest
from driftcat.evaluation.protocols import plan
from driftcat.evaluation.reading import load_corpus
from driftcat.evaluation.run import WORK_FOLDER, Evaluation, evaluate_corpus
from driftcat.readers.inputs import Inputs
from driftcat.report.evaluation_page import write_report
from driftcat.runtime.executors import PACKAGES, check_executors, installed
from driftcat.runtime.files import Files
from driftcat.runtime.locations import SCHEME
from driftcat.settings import Settings
from driftcat.training.spark_cluster import SparkCluster

# Spark fits the topic models, and the other two make the sentence vectors.
PACKAGES_OF_RESULTS = (*PACKAGES, "pyspark", "onnxruntime", "tokenizers")


def evaluate(spark: SparkSession, inputs: Inputs, output: str | Path, settings: Settings) -> Evaluation:
    """Run the protocol of `settings.evaluate`, and write its tables and page into the folder `output`.

    Experiments that the same code and libraries finished there before are not run again.
    """
    # In cluster mode the driver's own disk is gone when the job ends.
    if not SCHEME.match(str(output)) and spark.conf.get("spark.submit.deployMode", "client") != "cluster":
        return _evaluate_into(_writable_folder(output), spark, inputs, settings)
    files = Files(spark)
    with files.mirrored(remote := files.qualify(str(output))) as folder:
        evaluation = _evaluate_into(folder, spark, inputs, settings)
    return replace(evaluation, page=f"{remote}/{Path(str(evaluation.page)).name}")


def _evaluate_into(folder: Path, spark: SparkSession, inputs: Inputs, settings: Settings) -> Evaluation:
    # Two years are enough to show which variants a protocol has.
    texts = [variant.settings(settings, 0).method_text for variant in {e.variant for e in plan((0, 1), settings)}]
    if not texts:
        raise SettingsError(
            f"evaluate.studies and evaluate.methods leave nothing of the {settings.evaluate.protocol} protocol to run."
        )
    # After this check, what is installed here is also what runs on the executors.
    check_executors(spark)
    software = digest(installed(PACKAGES_OF_RESULTS), spark.version)
    by_words = {str(text.words): text for text in texts}
    loaded = load_corpus(spark, inputs, settings, by_words, folder / WORK_FOLDER, software)
    evaluation = evaluate_corpus(loaded.corpus, settings, SparkCluster(spark), folder, software)
    read = f"Read {loaded.counts['read']:,} records, of which {loaded.counts['rejected']:,} were rejected."
    evaluation = replace(
        evaluation, facts=[read, *evaluation.facts], problems=loaded.problems, warnings=loaded.warnings
    )
    return replace(evaluation, page=write_report(evaluation, folder))


def _writable_folder(output: str | Path) -> Path:
    try:
        Path(output).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output).close()
    except OSError as error:
        raise InputError(f"Cannot write into the folder {output}: {error.strerror}. Choose another place.") from None
    return Path(output).absolute()
