from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from driftcat.quality.intervals import proportion
from made_up_confusions import confusion_of, confusion_of_lists, coverage_and_width, made_up_lists, made_up_population


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (6, 6), (13, 21), (700, 1000)])
def test_a_proportion_has_wilsons_interval(hits, trials):
    expected = (hits / trials, *binomtest(hits, trials).proportion_ci(method="wilson"))
    assert proportion(hits, trials) == pytest.approx(expected, abs=1e-4)


def test_the_figures_are_scikit_learns_and_no_answer_is_a_miss():
    rng, names = np.random.default_rng(0), list("abcd")
    labels = rng.choice(names, 300).tolist()
    guesses = [label if rng.random() < 0.6 else str(rng.choice([*"abcde", ""])) for label in labels]
    confusion = confusion_of(Counter(zip(labels, (guess or None for guess in guesses), strict=True)), "abcdef")

    found = [[counts.precision.value, counts.recall.value, counts.f.value] for counts in confusion.covered.values()]
    expected = np.array(precision_recall_fscore_support(labels, guesses, labels=names)[:3]).T
    assert found == pytest.approx(expected, abs=1e-4)
    assert confusion.macro_f.value == pytest.approx(f1_score(labels, guesses, labels=names, average="macro"), abs=1e-4)
    assert confusion.accuracy.value == pytest.approx(accuracy_score(labels, guesses), abs=1e-4)
    assert (confusion.coverage, confusion.unanswered) == ("4 of 6", guesses.count(""))


def test_with_several_categories_the_figures_are_scikit_learns_too():
    labels, guesses = made_up_lists(np.random.default_rng(0), 300, 12)
    found = confusion_of_lists(labels, guesses)
    micro = [found.micro_precision.value, found.micro_recall.value, found.micro_f.value]
    assert micro == pytest.approx(precision_recall_fscore_support(labels, guesses, average="micro")[:3], abs=2e-4)
    assert found.macro_f.value == pytest.approx(f1_score(labels, guesses, average="macro"), abs=1e-4)
    first_is_right = (labels & guesses)[np.arange(len(labels)), guesses.argmax(axis=1)]
    assert found.accuracy.value == pytest.approx(first_is_right.mean(), abs=1e-4)
    assert (found.articles, found.unanswered) == (len(labels), np.sum(~guesses.any(axis=1)))


def test_intervals_allow_for_categories_that_go_wrong_together():
    rng = np.random.default_rng(0)
    population = made_up_lists(rng, 50_000, 24)
    samples = [confusion_of_lists(*made_up_lists(rng, 100, 24)) for _ in range(150)]
    for average in ("micro", "macro"):
        _, low, high = np.array([getattr(sample, f"{average}_f") for sample in samples]).T
        true_f = f1_score(*population, average=average)
        assert np.mean((low <= true_f) & (true_f <= high)) >= 0.9


def test_no_labels_give_no_figures():
    summary = confusion_of({}, "ab").summary()
    assert (summary["macro_f1"], summary["accuracy_interval"], summary["categories_known"]) == (None, None, 2)


@pytest.mark.parametrize("skew", [0, 1])
@pytest.mark.parametrize("recall", [0.4, 0.9])
@pytest.mark.parametrize(("labels", "categories"), [(21, 20), (21, 2), (100, 20), (300, 5)])
def test_the_interval_holds_the_true_macro_f_nine_times_in_ten(labels, categories, recall, skew):
    rng = np.random.default_rng(0)
    assert coverage_and_width(made_up_population(rng, categories, recall, skew), labels, 200, rng)[0] >= 0.9


def test_with_many_labels_the_interval_is_as_narrow_as_the_spread_allows():
    rng = np.random.default_rng(0)
    shares = made_up_population(rng, 10, 0.7, 1)
    samples = rng.multinomial(2000, shares.ravel(), 300).reshape(-1, 10, 10)
    spread = np.std([np.mean(2 * np.diag(one) / (one.sum(axis=0) + one.sum(axis=1))) for one in samples])
    assert coverage_and_width(shares, 2000, 20, rng)[1] == pytest.approx(2 * 1.96 * spread, rel=0.2)


def test_categories_that_many_labels_show_to_be_gone_do_not_widen_the_interval():
    pairs = {("a", "a"): 400, ("b", "b"): 400, ("a", "b"): 100}
    assert confusion_of(pairs, "abcdefgh").macro_f == confusion_of(pairs, "ab").macro_f
