import json
import re
from dataclasses import replace

import numpy as np
import pytest

from driftcat.features.documents import Documents
from driftcat.methods import method_named
from driftcat.methods.inline import InlineCluster
from driftcat.model.period import Period
from driftcat.model.period_model import NO_ANSWER, PeriodModel
from driftcat.settings import Settings
from made_up_terms import drifting_tokens, training_set

METHODS = ["tbtl", "tradaboost", "biased-svm", "svm", "tts", "salles", "knn"]
RANDOM = np.random.default_rng(0)
TRUTH, YEARS = RANDOM.integers(3, size=600), RANDOM.integers(2000, 2004, size=600)
TOKENS = drifting_tokens(TRUTH, YEARS)
# The last year has a label on one article in three.
LABELS = np.where((YEARS == 2003) & (np.arange(600) % 3 > 0), -1, TRUTH)
LAST = Period(2003, 2003)


def fit(training, method, periods=(LAST,), cluster=None, **sections):
    settings = Settings(method=method, **{"lda": {"topics": 3}, **sections})
    return method_named(method)(training, periods, settings, cluster or InlineCluster())


def accuracy(model, rows):
    return np.mean(model.classify(Documents.from_tokens(TOKENS).take(rows))[0] == TRUTH[rows])


def answer(model, text):
    return model.classify(Documents.from_tokens(["\t" + text]))[0][0]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_categorises_and_survives_saving(method):
    (result,) = fit(training_set(TOKENS, LABELS, YEARS), method)
    model = PeriodModel.from_bytes(result.model.to_bytes())
    assert accuracy(model, LABELS < 0) > 0.9
    assert answer(model, "unseen") == NO_ANSWER
    assert model.contributions(Documents.from_tokens(["\talways1-0 always2-0"]), 1)[0][0] == "always1-0"
    assert json.loads(json.dumps(result.choices))["calibrated_on"] == "period"
    assert set(YEARS[result.held_out.rows]) == {2003}


@pytest.mark.parametrize("learner", ["rocchio", "naive-bayes"])
@pytest.mark.parametrize("method", ["tts", "salles", "knn"])
def test_the_other_learners_of_2014(method, learner):
    (result,) = fit(training_set(TOKENS, LABELS, YEARS), method, papers={"learner": learner})
    assert accuracy(result.model, LABELS < 0) > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_a_period_with_no_labels_learns_from_other_years(method):
    (result,) = fit(training_set(TOKENS, np.where(YEARS == 2003, -1, TRUTH), YEARS), method)
    assert accuracy(result.model, YEARS == 2003) > 0.8
    assert result.choices["calibrated_on"] == "other years"
    assert len(result.held_out.rows) == 0


@pytest.mark.parametrize("method", METHODS)
def test_a_single_year_of_two_articles_for_each_category(method):
    tokens = ["\tgoal match", "\tgoal team", "\tvote law", "\tvote bill", "\tgoal", "\t"]
    (result,) = fit(training_set(tokens, [0, 0, 2, 2, -1, -1], [2003] * 6), method)
    assert [answer(result.model, "goal"), answer(result.model, "vote")] == [0, 2]
    assert result.choices["calibrated_on"] == "nothing"


@pytest.mark.parametrize("method", METHODS)
def test_labelled_articles_with_no_terms_give_no_answers(method):
    (result,) = fit(training_set(["\t", "\t", "\tgoal"], [0, 1, -1], [2003] * 3), method)
    assert answer(result.model, "goal") == NO_ANSWER


@pytest.mark.parametrize("method", METHODS)
def test_categories_that_appear_and_vanish(method):
    kept = ~(((TRUTH == 0) & (YEARS > 2000)) | ((TRUTH == 2) & (YEARS < 2003)))
    training = training_set(np.array(TOKENS)[kept].tolist(), LABELS[kept], YEARS[kept])
    old, new = fit(training, method, [Period(2000, 2002), LAST])
    assert answer(old.model, "always0-1 always0-2 in2000-0-1 in2000-0-2") == 0
    assert accuracy(new.model, kept & (LABELS < 0)) > 0.8


@pytest.mark.parametrize("method", ["tbtl", "biased-svm", "tts"])
def test_held_out_guesses_owe_nothing_to_their_own_labels(method):
    (first,) = fit(training_set(TOKENS, LABELS, YEARS), method)
    labels = LABELS.copy()
    labels[first.held_out.rows] = (labels[first.held_out.rows] + 1) % 3
    (second,) = fit(training_set(TOKENS, labels, YEARS), method)
    assert len(first.held_out.rows) > 10
    assert second.held_out.labels.tolist() == first.held_out.labels.tolist()


@pytest.mark.parametrize("method", ["svm", "knn"])
def test_copies_of_a_story_do_not_flatter_the_held_out_guesses(method):
    random = np.random.default_rng(0)
    stories = ["\t" + " ".join(f"w{n}" for n in random.integers(2_000, size=12)) for _ in range(200)]
    rows = random.permutation(600) % 200
    labels = random.integers(3, size=200)[rows]
    training = training_set([stories[row] for row in rows], labels, [2003] * 600)
    (result,) = fit(training, method, papers={"selection": False})
    # The labels are random, so only a copy could tell a model the answer.
    assert len(result.held_out.rows) > 30
    assert np.mean(result.held_out.labels == labels[result.held_out.rows]) < 0.55


def test_doubted_labels_are_not_held_out():
    training = replace(training_set(TOKENS, LABELS, YEARS), representative=YEARS < 2003)
    assert fit(training, "svm")[0].choices["calibrated_on"] == "other years"


@pytest.mark.parametrize("method", ["tbtl", "biased-svm", "tts"])
def test_calibrating_changes_no_category(method):
    training = training_set(TOKENS, LABELS, YEARS)
    with_trial, without = (fit(training, method, papers={"calibrate": on})[0].model for on in (True, False))
    assert with_trial.classify(training.documents)[0].tolist() == without.classify(training.documents)[0].tolist()


def test_boosting_recovers_from_old_labels_that_no_longer_hold():
    labels = np.where((YEARS < 2003) & (TRUTH < 2), 1 - TRUTH, LABELS)
    training = training_set([re.sub(r" in\S+", "", text) for text in TOKENS], labels, YEARS)
    scores = {method: accuracy(fit(training, method)[0].model, LABELS < 0) for method in ("svm", "tradaboost", "tbtl")}
    assert min(scores["tradaboost"], scores["tbtl"]) > scores["svm"] + 0.2


def test_only_tbtl_removes_outliers():
    labels = np.where((YEARS < 2003) & (np.arange(600) % 20 == 0), (TRUTH + 1) % 3, LABELS)
    training = training_set(TOKENS, labels, YEARS)
    assert fit(training, "tbtl")[0].choices["outliers"] > 10
    assert fit(training, "tradaboost")[0].choices["outliers"] == 0


def test_lda_labels_of_another_year_train_the_model():
    training = training_set(TOKENS, np.where((YEARS == 2000) & (np.arange(600) % 3 > 0), -1, TRUTH), YEARS)
    only_unlabelled = [text + " marker" * int(label < 0) for text, label in zip(TOKENS, training.labels, strict=True)]
    training = training_set(only_unlabelled, training.labels, YEARS)
    for on in (True, False):
        (result,) = fit(training, "svm", papers={"lda_labels": on, "selection": False})
        assert ("marker" in result.model.vectoriser.terms.to_pylist()) == on


def test_pseudo_labels_are_for_the_periods_unlabelled_rows():
    old, new = fit(training_set(TOKENS, LABELS, YEARS), "tbtl", [Period(2000, 2002), LAST])
    assert len(old.pseudo_labels.rows) == 0
    assert len(new.pseudo_labels.rows) > 30
    assert (LABELS[new.pseudo_labels.rows] < 0).all()


def test_separate_folds_train_on_two_fifths_of_other_years():
    tokens = [f"{text} row{row}" for row, text in enumerate(TOKENS)]
    (result,) = fit(training_set(tokens, TRUTH, YEARS), "svm", papers={"separate_folds": True, "selection": False})
    trained = {int(term[3:]) for term in result.model.vectoriser.terms.to_pylist() if term.startswith("row")}
    assert trained == {row for row in range(600) if row % 5 >= 3 or YEARS[row] == 2003}


def test_tuning_rejects_too_few_terms():
    (result,) = fit(
        training_set(TOKENS, LABELS, YEARS),
        "knn",
        terms={"independent": 40, "tune_independent": [0.02, 0.03, 1]},
    )
    assert result.choices["terms"] > 30


def test_tuning_finds_the_only_useful_cost():
    papers = {"biased_costs": [1e-7, 1e-6, 1], "positive_factors": [1]}
    labels = np.where((TRUTH > 0) & (np.arange(600) % 2 > 0), -1, TRUTH)
    (result,) = fit(training_set(TOKENS, labels, YEARS), "biased-svm", papers={**papers, "lda_labels": False})
    assert result.choices["cost"] == 1


@pytest.mark.parametrize("method", ["tts", "salles"])
def test_temporal_weights_prefer_the_nearer_year(method):
    # Category 0's name was news in 2000 and category 1's in 2002, equally often. A query holds both.
    tokens, labels, years = list(TOKENS), list(TRUTH), list(YEARS)
    for name, label, year in [("old", 0, 2000), ("new", 1, 2002)]:
        tokens += [f"\t{name} always{label}-0"] * 6
        labels += [label] * 6
        years += [year] * 6
    training = training_set(tokens, labels, years)
    early, late = fit(training, method, [Period(2000, 2000), Period(2002, 2002)])
    assert [answer(early.model, "old new"), answer(late.model, "old new")] == [0, 1]


def test_tts_weights_dependent_terms_and_leaves_independent_ones():
    (result,) = fit(training_set(TOKENS, TRUTH, YEARS), "tts", papers={"learner": "naive-bayes"})
    (plain,) = fit(training_set(TOKENS, TRUTH, YEARS), "tts", [Period(2000, 2003)], papers={"learner": "naive-bayes"})
    terms = result.model.vectoriser.terms.to_pylist()
    change = dict(zip(terms, (result.model.scorer.weights - plain.model.scorer.weights)[:, 0], strict=True))
    assert change["always0-0"] == pytest.approx(change["always0-1"], abs=1e-5)
    assert change["in2003-0-0"] == pytest.approx(change["always0-0"], abs=1e-5)
    assert change["in2000-0-0"] < change["always0-0"] - 0.2


def test_executors_give_the_same_models_as_one_process(spark):
    from driftcat.training.spark_cluster import SparkCluster

    training, papers = training_set(TOKENS, LABELS, YEARS), {"lda_labels": False, "rounds": 3}
    inline, distributed = (fit(training, "tbtl", cluster=c, papers=papers) for c in (None, SparkCluster(spark)))
    assert distributed[0].model.to_bytes() == inline[0].model.to_bytes()
