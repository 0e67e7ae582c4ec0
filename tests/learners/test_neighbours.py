import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

from driftcat.features.vectoriser import unit_rows
from driftcat.learners import neighbours
from driftcat.learners.centroids import fit_naive_bayes, fit_rocchio
from driftcat.learners.neighbours import inverted_index, nearest, vote_shares

TRAINING, QUERIES = (sparse.random_array((rows, 40), density=0.3, format="csr", rng=rows) for rows in (300, 50))
LABELS = np.arange(300) % 4


def rows(*values):
    return sparse.csr_array(np.array(values, np.float32))


def test_votes_equal_brute_force_cosine_across_blocks(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK", 16)
    peer = KNeighborsClassifier(12, metric="cosine", weights=lambda distances: 1 - distances).fit(TRAINING, LABELS)
    shares = vote_shares(inverted_index(TRAINING, np.ones(300)), LABELS, unit_rows(QUERIES.copy()), 12, 4)
    assert shares == pytest.approx(peer.predict_proba(QUERIES), abs=1e-5)


def test_a_rows_weight_scales_its_cosine_and_the_earlier_row_wins_a_tie():
    index = inverted_index(rows([3, 4], [9, 0], [3, 4], [0, 1]), np.array([1, 0.5, 1, 1]))
    (found,), (similarities,) = nearest(index, rows([1, 0]), 4)
    assert found[:3].tolist() == [0, 2, 1]
    assert similarities == pytest.approx([0.6, 0.6, 0.5, 0])


def test_no_neighbour_means_no_preference():
    assert vote_shares(inverted_index(rows([1, 0]), np.ones(1)), np.array([1]), rows([0, 1]), 3, 2).tolist() == [
        [0.5, 0.5]
    ]


def test_naive_bayes_agrees_with_scikit_learn():
    row_weights = np.linspace(0.5, 1.5, 300)
    weights, intercepts = fit_naive_bayes(TRAINING, LABELS, row_weights, 4)
    peer = MultinomialNB().fit(TRAINING, LABELS, row_weights)
    assert QUERIES @ weights + intercepts == pytest.approx(peer.predict_joint_log_proba(QUERIES), abs=1e-4)


def test_rocchio_worked_on_paper():
    weights, _ = fit_rocchio(rows([9, 0], [0, 2], [0, 1]), np.array([0, 0, 1]), np.array([3, 4, 1]), 3)
    assert pytest.approx(np.array([[0.6, 0.8], [0, 1], [0, 0]])) == weights.T
