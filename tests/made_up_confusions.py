"""Populations whose true macro-F is known, to draw labels from."""

import numpy as np

from driftcat.quality.confusion import Confusion
from driftcat.quality.tally import Tally


def confusion_of(pairs, known):
    """From the number of articles with each label and guess."""
    tally = Tally()
    for (label, guess), articles in pairs.items():
        tally.add([label], [guess] if guess else [], articles)
    return Confusion(tally, known)


def made_up_population(rng, categories, recall, skew):
    """The share of each label and guess. With `skew`, sizes follow Zipf's law and rare categories are guessed worse."""
    sizes = 1 / np.arange(1, categories + 1) ** skew
    noise = rng.normal(0, 0.35 * min(recall, 1 - recall), categories)
    recalls = np.clip(recall + noise - 0.35 * skew * np.linspace(-0.2, 1, categories), 0.01, 0.995)
    mistakes = rng.dirichlet(np.full(categories, 0.5), categories) * sizes**0.7 * (1 - np.eye(categories))
    mistakes *= ((1 - recalls) / mistakes.sum(axis=1))[:, None]
    return (sizes / sizes.sum())[:, None] * (np.diag(recalls) + mistakes)


def made_up_lists(rng, articles, categories):
    """Boolean labels and guesses. An article's categories come in groups, which mostly go right or wrong together."""
    groups = np.arange(categories) // 4
    has, given = rng.random((2, articles, groups.max() + 1)) < np.array([0.3, 0.05])[:, None, None]
    given |= has & (rng.random(has.shape) < 0.7)
    labels, guesses = (mask[:, groups] & (rng.random((articles, categories)) < 0.9) for mask in (has, given))
    return labels[labels.any(axis=1)], guesses[labels.any(axis=1)]


def confusion_of_lists(labels, guesses):
    names = np.array([f"{number:03}" for number in range(labels.shape[1])], object)
    return Confusion(Tally.of((list(names[a]), list(names[b])) for a, b in zip(labels, guesses, strict=True)), names)


def coverage_and_width(shares, labels, draws, rng):
    """How often the interval from so many labels holds the population's macro-F, and its mean width."""
    true_f = np.mean(2 * np.diag(shares) / (shares.sum(axis=0) + shares.sum(axis=1)))
    names, ends = list(map(str, range(len(shares)))), []
    for counts in rng.multinomial(labels, shares.ravel(), draws).reshape(draws, *shares.shape):
        pairs = {(names[label], names[guess]): int(counts[label, guess]) for label, guess in np.argwhere(counts)}
        ends.append(confusion_of(pairs, names).macro_f[1:])
    low, high = np.array(ends).T
    return np.mean((low <= true_f) & (true_f <= high)), np.mean(high - low)
