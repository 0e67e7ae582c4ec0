"""Comparing the methods on a labelled corpus, from its tokens to the tables."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from driftcat.errors import InputError
from driftcat.evaluation.claims import claims_table
from driftcat.evaluation.corpus import Corpus, Draw
from driftcat.evaluation.diagnostics import diagnostic_exhibits
from driftcat.evaluation.exhibits import Exhibit, limited, score_exhibits
from driftcat.evaluation.grid import run_grid
from driftcat.evaluation.protocols import Experiment, new_labels, plan
from driftcat.evaluation.scores import score_table
from driftcat.features.members import category_sizes
from driftcat.methods.contract import Cluster
from driftcat.methods.papers.tuning import changed
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS

# Finished experiments. The underscore keeps readers of the output folder out of it.
WORK_FOLDER = "_work"
CATEGORIES_SHOWN = 60


@dataclass(frozen=True)
class Evaluation:
    settings: Settings
    # Lines that describe the corpus and the protocol.
    facts: list[str]
    exhibits: list[Exhibit]
    # One message for each file that was set aside.
    problems: list[str]
    # The HTML page, once it is written. It is a URL on another file system.
    page: Path | str | None = None
    # What the readers said of the files that were used.
    warnings: list[str] = field(default_factory=list)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {exhibit.name: exhibit.table for exhibit in self.exhibits}


def evaluate_corpus(corpus: Corpus, settings: Settings, cluster: Cluster, output: Path, software: str) -> Evaluation:
    settings = changed(settings, "categories", multi_label=corpus.members is not None)
    options, years = settings.evaluate, np.unique(corpus.years).tolist()
    planned, unable = _within_reach(plan(years, settings), corpus)
    if not (experiments := _possible(corpus, planned, settings)):
        raise InputError(
            f"The {options.protocol} protocol finds nothing to test in {len(corpus.years):,} labelled articles of "
            f"{len(years)} year(s). It needs test articles and labels of two categories, and `rolling` two years."
            + "".join(f" {fact}" for fact in unable)
        )
    outcomes = run_grid(corpus, experiments, settings, cluster, output / WORK_FOLDER, software)
    scores = score_table(corpus, outcomes, options.test_share)
    exhibits = [*score_exhibits(scores, options.protocol), *diagnostic_exhibits(corpus, outcomes, settings)]
    largest = np.argsort(-category_sizes(corpus.truth), kind="stable")[:CATEGORIES_SHOWN]
    exhibits = [limited(exhibit, [corpus.categories[place] for place in largest]) for exhibit in exhibits]
    if len(claims := claims_table(scores, options.protocol)):
        note = "Differences in points of macro-F. A claim held if it has the right sign and size at p ≤ 0.05."
        exhibits.insert(0, Exhibit("claims", "The paper's claims", note, claims))
    facts = [
        f"Used {len(corpus.years):,} labelled articles in {len(corpus.categories):,} categories, "
        f"from {len(years)} year(s) between {years[0]} and {years[-1]}.",
        f"Tested on {options.test_share:.0%} of them in {options.seeds} random split(s), "
        f"with a budget of {new_labels(options)} new labels for each category.",
    ]
    if corpus.members is not None:
        facts.append(f"An article has {corpus.members.nnz / len(corpus.years):.1f} categories on average.")
        facts += unable
    if left_out := len(planned) - len(experiments):
        facts.append(f"Left out {left_out:,} experiments that had no test article, or labels of only one category.")
    return Evaluation(settings, facts, exhibits, [])


def _within_reach(experiments: list[Experiment], corpus: Corpus) -> tuple[list[Experiment], list[str]]:
    """Those whose methods can take the corpus's labels, and a sentence on the others if there are any."""
    planned = {experiment.variant.method for experiment in experiments}
    unable = [name for name, method in METHODS.items() if name in planned and not method.takes_lists]
    if corpus.members is None or not unable:
        return experiments, []
    kept = [experiment for experiment in experiments if experiment.variant.method not in unable]
    return kept, [f"Left out {', '.join(unable)}, which cannot give an article several categories."]


def _possible(corpus: Corpus, experiments: list[Experiment], settings: Settings) -> list[Experiment]:
    splits = {seed: corpus.split(seed, settings.evaluate.test_share) for seed in {e.seed for e in experiments}}

    @cache
    def is_possible(seed: int, draw: Draw) -> bool:
        _, labels = splits[seed].drawn(draw)
        return len(np.unique(labels[labels >= 0])) > 1 and len(splits[seed].tested(draw.target)) > 0

    return [experiment for experiment in experiments if is_possible(experiment.seed, experiment.draw)]
