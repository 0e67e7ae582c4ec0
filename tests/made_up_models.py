"""A model written down by hand."""

import numpy as np
import pyarrow as pa

from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.calibration import Calibration
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.model.scorers.linear import LinearScorer

PERIOD = Period(2000, 2000)


def model_that_knows(terms, period=PERIOD):
    """`terms` maps each term to the category that it votes for, or to None."""
    words, categories = sorted(terms), tuple(sorted(set(terms.values()) - {None}))
    weights = np.array([[terms[word] == category for category in categories] for word in words], np.float32)
    vectoriser = Vectoriser(pa.array(words, pa.large_string()), np.ones(len(words), np.float32))
    return PeriodModel(period, categories, vectoriser, LinearScorer(weights, np.zeros(len(categories))), Calibration())
