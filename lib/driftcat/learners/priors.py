"""How common each category is among articles that nobody has labelled."""

import numpy as np
from scipy.special import softmax

ITERATIONS = 30


def likeliest_shares(evidence: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The categories' shares by EM (Saerens et al. 2002), over these articles and `known` counts of others.

    `evidence` holds log-likelihoods: calibrated scores that take no category to be commoner than another.
    """
    likelihoods = softmax(evidence, axis=1)
    shares = np.full(len(known), 1 / len(known))
    for _ in range(ITERATIONS):
        shares = shares_of(shares * ((1 / (likelihoods @ shares)) @ likelihoods) + known)
    return shares


def offsets_for(evidence: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """What to add to each category's evidence so that its mean probability is its share."""
    likelihoods = softmax(evidence, axis=1) + 1e-30
    odds = shares
    for _ in range(ITERATIONS):
        odds = shares * len(likelihoods) / ((1 / (likelihoods @ odds)) @ likelihoods)
    return np.log(odds)


def shares_of(counts: np.ndarray) -> np.ndarray:
    """Counts as shares, none of them quite zero."""
    return (counts + 0.5) / (counts + 0.5).sum()
