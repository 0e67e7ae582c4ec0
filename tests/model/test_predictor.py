import io
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import driftcat
from driftcat.errors import InputError, SetupError
from driftcat.model.prediction import LOW_CONFIDENCE, NO_TERMS
from made_up_model_file import FILE

# Its three terms each weigh 1/√3, and a score is multiplied by 4 before the softmax.
MIXED = "地震と病院と実験"
MIXED_PROBABILITIES = softmax(4 * np.array([2, 1, 0]) / np.sqrt(3))


@pytest.fixture
def path(tmp_path):
    FILE.write(path := tmp_path / "archive.model")
    return path


@pytest.mark.parametrize(
    ("written", "category"),
    [
        ("2010-12-31", "science"),
        ("平成23年3月11日", "society"),
        (1950, "science"),
        (date(2040, 1, 1), "society"),
        (pd.Timestamp("2005-01-01"), "science"),
        (np.datetime64("2005-01-01T09:00:00", "ns"), "science"),
        (datetime(2010, 12, 31, 20, tzinfo=UTC), "society"),
    ],
)
def test_the_date_picks_the_model(path, written, category):
    assert driftcat.load_model(path).predict(["地震があった。"], [written])[0].category == category


def test_answers_keep_their_order_and_no_known_term_gives_no_guess(path):
    texts = pd.Series(["実験", "実験", None, "地震\ud800"], index=[9, 8, 7, 6])
    found = driftcat.load_model(path).predict(texts, [2015, 2005, 2015, 2005], titles=["", "", "地震", None])
    assert [prediction.category for prediction in found] == ["science", None, "society", "science"]
    assert found[1] == driftcat.Prediction(None, None, "svm:2000-2010", NO_TERMS)


def test_the_lists_hold_the_category_given_or_the_likeliest(path):
    model = driftcat.load_model(path)
    given, unknown = model.predict([MIXED, "unknown"])
    assert (given.categories, given.confidences) == (["society"], [given.confidence])
    assert (unknown.categories, unknown.confidences) == ([], [])
    assert len({given, given, unknown}) == 2
    for top in (1, 2, 3, 99):
        found, unknown = model.predict([MIXED, "unknown"], top=top)
        assert found.categories == ["society", "science", "sports"][:top]
        assert found.confidences == pytest.approx(MIXED_PROBABILITIES[:top], abs=1e-6)
        assert (found.category, found.confidence, unknown.categories) == ("society", given.confidence, [])


def test_of_equally_likely_categories_the_one_given_comes_first(path):
    model = driftcat.load_model(path)
    assert model.predict(["試合と実験"], top=3)[0].categories[0] == model.predict(["試合と実験"])[0].category


@pytest.mark.parametrize("top", [0, -1, 1.5, "2", True])
def test_top_is_a_positive_whole_number(path, top):
    with pytest.raises(InputError, match="`top` takes"):
        driftcat.load_model(path).predict(["地震"], top=top)


def test_below_the_minimum_confidence_no_category_is_given(path):
    def with_minimum(minimum):
        replace(FILE, settings=FILE.settings | {"publishing": {"min_confidence": minimum}}).write(path)
        return driftcat.load_model(path)

    confidence = with_minimum(None).predict([MIXED])[0].confidence
    assert with_minimum(confidence).predict([MIXED])[0].category == "society"
    model = with_minimum(confidence + 1e-6)
    withheld, sure, unknown = model.predict([MIXED, "地震", ""])
    assert withheld == driftcat.Prediction(None, confidence, "svm:2011-2020", LOW_CONFIDENCE, [], [])
    assert (sure.category, sure.reason, unknown.reason) == ("society", None, NO_TERMS)
    (explained,) = model.explain([MIXED], top=2)
    assert (explained.category, explained.terms, explained.categories) == (None, [], ["society", "science"])
    assert [other.category for other in explained.runners_up] == ["society", "science", "sports"]


def test_an_answer_is_explained_by_its_own_terms(path):
    mixed, old, unknown = driftcat.load_model(path).explain([MIXED, "地震", "試合"], [2015, 2005, 2005])
    # A term gives its 1/√3 to one category of three, which is two thirds of that above their mean.
    assert {term.term: term.weight for term in mixed.terms} == {"地震": 0.385, "病院": 0.385}
    runners_up = [(other.category, [term.term for term in other.terms]) for other in mixed.runners_up]
    assert runners_up == [("science", ["実験"]), ("sports", [])]
    assert (old.category, [(term.term, term.kind) for term in old.terms]) == ("science", [("地震", None)])
    assert (unknown.reason, unknown.terms, unknown.runners_up) == (NO_TERMS, [], [])


def test_with_no_dates_the_newest_model_answers(path):
    model = driftcat.load_model(path)
    assert model.predict(["地震"])[0].model == "svm:2011-2020"
    assert model.predict([], []) == []


@pytest.mark.parametrize(
    ("texts", "dates", "message"),
    [
        ("地震", ["2011"], "`texts` takes a list"),
        (["地震"], "2011", "`dates` takes a list"),
        (["a", "b"], ["2011"], "2 texts but 1 dates"),
        (["a", "b"], ["2011", "不明"], r"dates\[1\].*no known form"),
        (["a"], [pd.NaT], "no date"),
    ],
)
def test_mistakes_are_named(path, texts, dates, message):
    with pytest.raises(InputError, match=message):
        driftcat.load_model(path).predict(texts, dates)


def test_another_tokenizer_is_refused(path):
    replace(FILE, tokenizer=FILE.tokenizer | {"dictionary": "20200101"}).write(path)
    with pytest.raises(SetupError, match="dictionary 20200101, now"):
        driftcat.load_model(path)


def test_a_damaged_or_missing_file_is_refused(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    for damaged in (content, content[:-100], b"id,text"):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            driftcat.load_model(path)
    with pytest.raises(InputError, match="Cannot read"):
        driftcat.load_model(path.with_name("missing"))


def test_the_file_holds_json_and_plain_arrays(path):
    with zipfile.ZipFile(path) as archive:
        manifest, *models = archive.namelist()
        arrays = [array for name in models for array in np.load(io.BytesIO(archive.read(name))).values()]
    assert manifest.endswith(".json")
    assert {array.dtype.kind for array in arrays} <= set("fiub")


def test_nothing_heavy_is_imported(path):
    code = f"import sys, driftcat; driftcat.load_model({str(path)!r}).predict(['地震'], [2011]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "sudachipy" in modules
    assert not {"pyspark", "py4j", "sklearn", "numba", "matplotlib"} & set(modules)
