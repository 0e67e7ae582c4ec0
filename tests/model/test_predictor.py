import io
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

import driftcat
from driftcat.errors import InputError, SetupError
from driftcat.model.model_file import ModelFile
from driftcat.model.period import Period
from driftcat.model.prediction import NO_TERMS
from driftcat.settings.text import TextSettings
from driftcat.text.versions import tokenizer_identity
from made_up_models import model_that_knows

FILE = ModelFile(
    run=3,
    categories=["science", "society"],
    settings={"method": "svm", "text": {}, "read": {"time_zone": "Asia/Tokyo"}},
    tokenizer=tokenizer_identity(TextSettings()),
    models={
        period: model_that_knows(terms, period).to_bytes()
        for period, terms in {
            Period(2000, 2010): {"地震": "science", "学校": "society"},
            Period(2011, 2020): {"地震": "society", "実験": "science"},
        }.items()
    },
    user_dictionary=None,
)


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
