import subprocess
import sys

import numpy as np
import pytest

from driftcat.evaluation.harness import TokenisedArchive, fit_archive
from driftcat.features.documents import Documents
from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS
from made_up_terms import drifting_tokens


def archive_of(sizes, labelled=lambda years: years > 0, **fields):
    years = np.repeat(list(sizes), list(sizes.values()))
    truth = np.arange(len(years)) % 3
    documents = Documents.from_tokens(drifting_tokens(truth, years))
    return TokenisedArchive(documents, years, np.where(labelled(years), truth, -1), ("a", "b", "c"), **fields)


def test_the_sample_keeps_to_the_limits_and_the_counts_cover_every_label():
    archive = archive_of({2000: 3_000, 2019: 3_000, 2020: 3_000}, lambda years: years < 2020)
    limits = {"labelled_rows": 1_000, "unlabelled_rows_per_period": 500, "terms_per_article": 3}
    training, rows = archive.sample([Period(2020, 2020)], Settings(limits=limits))
    # Nine tenths of the cap, shared as 1/3 to 1/1.1.
    assert np.bincount(training.years)[[2000, 2019, 2020]] == pytest.approx([241, 659, 500], rel=0.15)
    assert training.counts.sizes.sum() == 6_000
    assert set(np.diff(training.documents.offsets)) == {3}
    assert training.labels.tolist() == archive.labels[rows].tolist()
    assert len(set(training.years[:30])) == 3


def test_labels_that_a_model_picked_are_all_sampled_and_marked():
    picked = np.arange(900) < 10
    archive = archive_of({2020: 900}, picked_by_model=picked)
    training, rows = archive.sample([Period(2020, 2020)], Settings(limits={"labelled_rows": 50}))
    assert sorted(rows[~training.representative]) == list(range(10))


def test_labels_of_one_category_are_not_representative_as_in_reindex():
    archive = archive_of({2019: 600, 2020: 600}, lambda years: (years < 2020) | (np.arange(1_200) % 9 == 0))
    training, _ = archive.sample([Period(2019, 2019), Period(2020, 2020)], Settings())
    assert set(training.years[training.labels >= 0]) == {2019, 2020}
    assert set(training.years[training.representative]) == {2019}


def test_only_the_periods_that_are_asked_about_are_fitted():
    archive = archive_of({2000: 300, 2020: 300}, lambda years: years < 2020)
    fitted = fit_archive(archive, Settings(method="knn"), years=[2031])
    assert (fitted.periods, [fit.model.period for fit in fitted.fits]) == ([(2000, 2000), (2020, 2020)], [(2020, 2020)])


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gets_a_few_new_labels_as_its_target_whatever_strays(method):
    archive = archive_of({1900: 1, 2019: 600, 2020: 24, 2099: 1})
    fitted = fit_archive(archive, Settings(method=method, papers={"rounds": 5}), years=[2020, 2099])
    assert [fit.model.period for fit in fitted.fits] == [(2020, 2020)]
    truth, years = np.arange(90) % 3, np.full(90, 2020)
    labels, _ = fitted.classify(Documents.from_tokens(drifting_tokens(truth, years, seed=1)), years)
    assert np.mean(labels == truth) > 0.9


def test_it_needs_no_spark():
    check = "import sys, driftcat.evaluation.harness; assert 'pyspark' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
