"""Running the experiments side by side, and keeping each result so that an interrupted grid resumes."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from driftcat.evaluation.corpus import Corpus, digest
from driftcat.evaluation.protocols import Experiment
from driftcat.evaluation.trial import Outcome, SeedInputs, run_trial
from driftcat.methods.contract import Cluster, TopicJob
from driftcat.model.packing import pack, unpack
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS
from driftcat.writers.local import replacing

log = logging.getLogger(__name__)

# Batches are sized to take about this long, which bounds the work that an interruption loses.
BATCH_SECONDS = 30
# A batch waits for its slowest experiment, so with fewer than this the cores would stand idle.
LEAST_PER_CORE = 4
TOPICS_AT_ONCE = 16


def run_grid(
    corpus: Corpus, experiments: Sequence[Experiment], settings: Settings, cluster: Cluster, folder: Path, software: str
) -> dict[Experiment, Outcome]:
    """Experiments that differ only in the study that they serve are run once.

    `software` names the code and the libraries. What other software left in `folder` is not used.
    """
    paths = {experiment: folder / _file_name(corpus, experiment, settings, software) for experiment in experiments}
    distinct = {path: experiment for experiment, path in paths.items()}
    waiting = [experiment for path, experiment in distinct.items() if not path.exists()]
    done = len(distinct) - len(waiting)
    batch_size = least = LEAST_PER_CORE * cluster.cores
    log.info("%d experiments, of which %d were finished before", len(distinct), done)
    for seed in sorted({experiment.seed for experiment in waiting}):
        given = SeedInputs(corpus.split(seed, settings.evaluate.test_share), settings, {})
        queue = [experiment for experiment in waiting if experiment.seed == seed]
        while queue:
            batch, started = queue[:batch_size], time.monotonic()
            needed: dict[str, TopicJob] = {}
            again = []
            for experiment, result in zip(batch, cluster.map(run_trial, given, batch), strict=True):
                if isinstance(result, Outcome):
                    _save(paths[experiment], result)
                    done += 1
                else:
                    needed |= result
                    again.append(experiment)
            growth = min(2.0, BATCH_SECONDS / max(time.monotonic() - started, 1e-3))
            queue, batch_size = again + queue[len(batch) :], max(least, round(len(batch) * growth))
            given.topics.update(_topics(needed, cluster, folder / "topics" / software))
            log.info("Finished %d of %d experiments", done, len(distinct))
    outcomes = {path: Outcome(**unpack(path.read_bytes())) for path in distinct}
    return {experiment: outcomes[path] for experiment, path in paths.items()}


def _topics(jobs: dict[str, TopicJob], cluster: Cluster, folder: Path) -> dict[str, np.ndarray]:
    """LDA reads no label, so one fit serves every experiment that has the same articles."""
    missing = [key for key in jobs if not (folder / f"{key}.npz").exists()]
    for start in range(0, len(missing), TOPICS_AT_ONCE):
        keys = missing[start : start + TOPICS_AT_ONCE]
        log.info("Fitting %d topic models", len(keys))
        for key, shares in zip(keys, cluster.topic_shares([jobs[key] for key in keys]), strict=True):
            _save(folder / f"{key}.npz", shares)
    return {key: unpack((folder / f"{key}.npz").read_bytes()) for key in jobs}


def _file_name(corpus: Corpus, experiment: Experiment, base: Settings, software: str) -> str:
    """A name that changes with everything that the outcome depends on."""
    variant, settings = experiment.variant, experiment.variant.settings(base, experiment.seed)
    method, words = METHODS.get(variant.method), str(settings.method_text.words)
    sections = {"seed", "limits", *(method.sections if method else ()), *["periods"] * variant.planned}
    embeddings = corpus.documents[words].embeddings if method and method.uses_encoder else None
    inputs = corpus.fingerprints[words], embeddings, experiment.draw, base.evaluate.test_share
    return f"{variant.method}/{digest(software, *inputs, settings.model_dump_json(include=sections))}.npz"


def _save(path: Path, value: Any) -> None:
    with replacing(path) as unfinished:
        unfinished.write_bytes(pack(value))
