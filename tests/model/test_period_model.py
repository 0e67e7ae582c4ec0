import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from driftcat.features.documents import Documents
from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.calibration import Calibration
from driftcat.model.period import Period
from driftcat.model.period_model import NO_ANSWER, PeriodModel
from driftcat.model.scorers.linear import LinearScorer
from driftcat.model.self_labelled import SelfLabelled

MODEL = PeriodModel(
    Period(2010, 2012),
    ("weather", "政治"),
    Vectoriser(pa.array(["rain", "選挙"]), np.ones(2, np.float32), sublinear=False, unit_length=False),
    LinearScorer(np.float32([[1, 0], [0, 2]]), np.zeros(2, np.float32)),
    Calibration(np.log(3)),
)
ARTICLES = Documents.from_tokens(["\train", "選挙\tnew", "\tunknown", "\t"])


def test_it_answers_only_where_it_knows_a_term():
    labels, confidence = MODEL.classify(ARTICLES)
    assert labels.tolist() == [0, 1, NO_ANSWER, NO_ANSWER]
    assert confidence == pytest.approx([3 / 4, 9 / 10, 0, 0])


def test_contributions_are_against_the_average_category():
    assert MODEL.contributions(Documents.from_tokens(["\train 選挙 選挙"]), 1) == [("選挙", 2), ("rain", -0.5)]


def test_only_self_labelled_articles_lose_confidence():
    self_labelled = SelfLabelled.of(MODEL.vectoriser.transform(ARTICLES.take(np.array([1]))), shift=-np.log(2))
    assert replace(MODEL, self_labelled=self_labelled).classify(ARTICLES)[1] == pytest.approx([3 / 4, 9 / 11, 0, 0])


def test_bytes_give_back_the_same_model():
    self_labelled = SelfLabelled.of(MODEL.vectoriser.transform(ARTICLES.take(np.array([1]))), shift=-1)
    model = replace(MODEL, calibration=Calibration(2.0, np.array([0.1, 0]), 0.8, 0.1), self_labelled=self_labelled)
    restored = PeriodModel.from_bytes(model.to_bytes())
    assert (restored.period, restored.categories) == (model.period, model.categories)
    assert np.array_equal(restored.probabilities(ARTICLES), model.probabilities(ARTICLES))


def test_a_pickle_in_a_model_is_refused():
    buffer = io.BytesIO()
    np.savez(buffer, outline=np.array([{}], object))
    with pytest.raises(ValueError, match="pickle"):
        PeriodModel.from_bytes(buffer.getvalue())


def test_a_model_needs_no_heavy_library():
    script = "import sys, driftcat.model.period_model; print({'numba', 'sklearn', 'pyspark'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
