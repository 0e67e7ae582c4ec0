import math

import numpy as np
import pytest

from driftcat.features.documents import Documents
from driftcat.methods.inline import InlineCluster
from driftcat.methods.topic_labels import YearTopics, cluster_entropy, fit_year_topics, labels_from_topics, topic_job
from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.settings.papers import LdaSettings
from made_up_terms import drifting_tokens, training_set

# Rows 0-3 lead topic 0 and rows 4-7 lead topic 1.
SHARES = np.array([[0.9, 0.1]] * 4 + [[0.2, 0.8]] * 4)


def guessed(shares, labels, members=4, min_labelled=1):
    guesses = labels_from_topics(np.array(shares), np.array(labels), members, min_labelled)
    return list(zip(guesses.rows.tolist(), guesses.labels.tolist(), strict=True))


def test_a_cluster_takes_its_majority_or_all_tied_categories():
    assert guessed(SHARES, [2, 2, 0, -1, 0, 1, -1, -1]) == [(3, 2), (6, 0), (6, 1), (7, 0), (7, 1)]


def test_a_cluster_with_too_few_labels_gives_none():
    assert guessed(SHARES, [2, 2, -1, -1, 0, -1, -1, -1], min_labelled=2) == [(2, 2), (3, 2)]


def test_only_the_leading_members_are_labelled():
    assert guessed(SHARES, [2, -1, -1, -1, -1, -1, -1, -1], members=2) == [(1, 2)]


def test_an_article_in_two_clusters_belongs_to_its_stronger_topic_and_an_empty_one_to_none():
    assert guessed([[1, 0], [0, 1], [0.4, 0.6], [0, 0], [0, 0], [0, 0]], [0, 1, -1, -1, -1, -1]) == [(2, 1)]


def test_entropy_worked_on_paper():
    # One pure cluster of four and one even cluster of two: (2/6) ln 2 / ln 2.
    assert cluster_entropy(SHARES, np.array([0, 0, 0, 0, 0, 1, -1, -1]), 4, 2) == pytest.approx(1 / 3)
    assert cluster_entropy(SHARES, np.array([0, -1, -1, -1, 1, -1, -1, -1]), 4, 2) == math.inf


def test_the_search_takes_the_purest_k_and_d():
    mixed = np.tile(np.eye(3), (3, 1))[:8]
    topics = YearTopics(Period(2000, 2000), np.arange(8), {2: SHARES, 3: mixed})
    chosen = topics.labels(np.array([0, 0, 1, -1, 1, 1, 0, -1]), LdaSettings(search_members=(2, 4), min_labelled=2))
    assert (chosen.topics, chosen.members, chosen.entropy) == (2, 2, 0)


def test_a_job_leaves_out_terms_of_one_article_or_of_most():
    documents = Documents.from_tokens(["\tthe a a rare", "\tthe a b", "\tthe b", "\tthe"])
    assert topic_job(documents, LdaSettings(), 0).frequencies.toarray().tolist() == [[2, 0], [1, 1], [0, 1], [0, 0]]


def test_thin_years_are_pooled_and_each_fit_is_capped():
    years = np.repeat([2000, 2001, 2002, 2003, 2004], [100, 100, 20, 40, 10])
    truth = np.arange(len(years)) % 3
    training = training_set(drifting_tokens(truth, years), np.where(years == 2000, truth, -1), years)
    settings = Settings(lda={"min_articles": 50, "articles": 80, "search_topics": [2, 3]})
    topics = fit_year_topics(training, [Period(2000, 2004)], settings, InlineCluster())
    assert [group.years for group in topics] == [Period(2001, 2001), Period(2002, 2004)]
    assert [(len(group.rows), list(group.shares)) for group in topics] == [(80, [2, 3])] * 2
    assert (training.labels[topics[0].rows] >= 0).sum() == 40
