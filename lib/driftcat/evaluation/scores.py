"""F-scores of the outcomes, their means, and paired tests between variants. Only here are test labels read."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from driftcat.evaluation.corpus import Corpus
from driftcat.evaluation.protocols import Experiment
from driftcat.evaluation.trial import Outcome
from driftcat.features.members import category_sizes

# These take the place of a category, and their brackets keep them from being one.
AVERAGES = MACRO, MICRO = "(macro average)", "(micro average)"
SIGNIFICANCE = 0.05


class Difference(NamedTuple):
    """A mean difference in F over some pairs, and the two-sided p-value of the t-test; NaN if there is no test."""

    mean: float
    pairs: int
    p: float


def score_table(corpus: Corpus, outcomes: Mapping[Experiment, Outcome], test_share: float) -> pd.DataFrame:
    """A row for each experiment and category that has test articles, and one for their macro average.

    Where articles have several categories there is one for the micro average too.
    """
    splits = {seed: corpus.split(seed, test_share) for seed in {experiment.seed for experiment in outcomes}}
    rows = []
    for (study, variant, seed, draw, x), outcome in outcomes.items():
        truth = corpus.truth[splits[seed].tested(draw.target)]
        true, guessed, right = map(category_sizes, (truth, outcome.guesses, truth * outcome.guesses))
        tested = np.flatnonzero(true)
        scores = 2 * right[tested] / (true + guessed)[tested]
        named = [*zip((corpus.categories[place] for place in tested), scores, strict=True), (MACRO, scores.mean())]
        if corpus.members is not None:
            named.append((MICRO, 2 * right.sum() / (true + guessed).sum()))
        rows += [(study, variant.name, seed, str(draw.target), x, name, f) for name, f in named]
    return pd.DataFrame(rows, columns=["study", "variant", "seed", "tested", "x", "category", "f"])


def means(scores: pd.DataFrame, by: str) -> pd.DataFrame:
    """Mean F, with a row for each value of `by` and a column for each variant, in the order of the plan."""
    table = scores.pivot_table("f", by, "variant")[list(scores.variant.unique())].rename_axis(columns=None)
    return table.sort_index(key=lambda names: names.isin(AVERAGES), kind="stable")


def macro(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores.category == MACRO]


def gains(scores: pd.DataFrame, better: str, worse: str, by: list[str]) -> pd.Series:
    """How far one variant is ahead of another, for each value of `by`. It is empty if either was not run."""
    first, second = (scores[scores.variant == name].groupby(by).f.mean() for name in (better, worse))
    return (first - second).dropna()


def paired(differences: pd.Series) -> Difference:
    if len(differences) < 2:
        return Difference(differences.mean(), len(differences), np.nan)
    if differences.std() < 1e-12:
        return Difference(differences.mean(), len(differences), float(abs(differences.mean()) < 1e-12))
    return Difference(differences.mean(), len(differences), stats.ttest_1samp(differences, 0).pvalue)


def compare(scores: pd.DataFrame, better: str, worse: str, category: str = MACRO) -> Difference:
    """Pairs are test years. With one test set they are the seeds, or for the macro average the categories."""
    if scores.tested.nunique() > 1:
        return paired(gains(scores[scores.category == category], better, worse, ["tested"]))
    if category == MACRO:
        return paired(gains(scores[~scores.category.isin(AVERAGES)], better, worse, ["category"]))
    return paired(gains(scores[scores.category == category], better, worse, ["seed"]))
