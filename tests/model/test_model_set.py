from dataclasses import replace

import numpy as np
import pytest

import driftcat
from driftcat.features.documents import Documents
from driftcat.learners import decisions
from driftcat.model.ancestors import Ancestors
from driftcat.model.explanation import explain_prediction
from driftcat.model.model_set import ModelSet
from driftcat.model.period import Period
from driftcat.model.prediction import LOW_CONFIDENCE, NO_TERMS, predictions_of
from driftcat.model.ranking import likeliest, ranked
from driftcat.model.taxonomy import Taxonomy
from made_up_model_file import FILE
from made_up_models import PERIOD, model_that_knows

MODEL = model_that_knows({term: term.upper() for term in "abcd"})
# The probabilities of A to D in "a a a b b c" are about 0.55, 0.31, 0.12 and 0.03.
SEVERAL = replace(MODEL, thresholds=np.array([0.9, 0.4, 0.1, 0.5]))
TREE = Taxonomy({"top": None, "mid": "top", "A": "mid", "B": "mid", "C": "top"}, {"A": "Ay", "top": "Top"})


def models(model=SEVERAL, **fields):
    return ModelSet("m", {PERIOD: model.to_bytes()}, **fields)


def documents(*texts):
    return Documents.from_tokens([f"\t{text}" for text in texts or ["a a a b b c"]])


@pytest.mark.parametrize(
    ("fields", "top", "listed"),
    [
        ({}, None, "A C"),
        ({"min_confidence": 0.2}, None, "A B"),
        ({"min_confidence": 0.01, "max_categories": 3}, None, "A B C"),
        ({"max_categories": 1}, 2, "A B"),
        ({"model": MODEL, "min_confidence": 0.01, "max_categories": 3}, None, "A"),
        ({"taxonomy": TREE, "max_categories": 1}, None, "top mid A"),
        ({"taxonomy": TREE, "model": MODEL}, 2, "top mid A B"),
    ],
)
def test_what_is_listed(fields, top, listed):
    found, unknown = predictions_of(models(**fields).predict(documents("a a a b b c", "z"), [2000] * 2, top))
    assert found.categories == listed.split()
    assert found.confidences == sorted(found.confidences, reverse=True)
    assert (found.category, found.confidence) == ("A", pytest.approx(MODEL.probabilities(documents()).max(), abs=1e-6))
    assert (unknown.reason, unknown.categories) == (NO_TERMS, [])


def test_a_threshold_that_nothing_reaches_gives_nothing_and_implies_nothing():
    (found,) = predictions_of(models(min_confidence=0.9, taxonomy=TREE).predict(documents(), [2000]))
    assert (found.category, found.reason, found.categories) == (None, LOW_CONFIDENCE, [])


def test_articles_of_several_periods_are_answered_in_their_order():
    later = model_that_knows({"a": "Y", "b": "Z"}, Period(2010, 2010))
    both = ModelSet("m", {later.period: later.to_bytes(), PERIOD: MODEL.to_bytes()})
    found = both.predict(documents("a", "b", "c", "b", "d"), [2000, 2012, 2001, 1990, 2010])
    assert found["category"].to_pylist() == ["A", "Z", "C", "B", None]
    assert found["model"].to_pylist() == ["m:2000", "m:2010", "m:2000", "m:2000", "m:2010"]


def test_answers_do_not_depend_on_the_size_of_a_block(monkeypatch):
    texts = documents("a b", "z", "c d d", "b", "a c")
    whole = models(taxonomy=TREE).predict(texts, [2000] * 5)
    monkeypatch.setattr(decisions, "CELLS_AT_ONCE", 8)
    assert models(taxonomy=TREE).predict(texts, [2000] * 5) == whole


@pytest.mark.parametrize(
    ("multi_label", "own", "mid", "top"), [(False, 0.1, 0.8, 0.9), (True, 0.1, 0.6, 0.64), (True, 1, 1, 1)]
)
def test_a_parent_has_the_chance_of_any_category_below_it(multi_label, own, mid, top):
    ancestors = Ancestors(TREE, ["A", "B", "C", "mid"], multi_label)
    block = np.array([[0.5, 0.2, 0.1, own]])
    found = ancestors.added_to(ranked(block, block == 0.2, "ABC"), block)
    assert dict(zip(found.names(), found.confidences, strict=True)) == {"B": 0.2, "mid": mid, "top": top}


@pytest.mark.parametrize("multi_label", [False, True])
def test_in_any_tree_ancestors_are_listed_and_never_less_likely(multi_label):
    rng, names = np.random.default_rng(0), [f"c{number}" for number in range(60)]
    tree = Taxonomy({name: names[rng.integers(place)] if place > 2 else None for place, name in enumerate(names)})
    own = rng.permutation(names)[:40].tolist()
    block = rng.beta(0.1, 0.5, (200, 40)) if multi_label else rng.dirichlet(np.full(40, 0.05), 200)
    found = Ancestors(tree, own, multi_label).added_to(likeliest(block, own, 5), block)
    for lists in zip(found.category_lists().to_pylist(), found.confidence_lists().to_pylist(), strict=True):
        confidences = dict(zip(*lists, strict=True))
        assert len(confidences) == len(lists[0]) >= 5
        assert all(1 >= confidences[tree.parents[name] or name] >= value for name, value in confidences.items())


def test_each_category_given_is_explained_and_the_runners_up_are_the_others():
    found = explain_prediction(models(taxonomy=TREE), documents(), 2000)
    assert [term.term for term in found.terms] == ["a"]
    assert [(other.category, other.terms[0].term) for other in found.also_given] == [("C", "c")]
    assert [other.category for other in found.runners_up] == ["B", "D"]
    assert found.names == ["Top", "mid", "Ay", "C"]


def test_the_tree_and_the_limit_travel_in_an_exported_model(tmp_path):
    model = replace(model_that_knows({"地震": "A", "病院": "B", "実験": "C"}), thresholds=np.zeros(3))
    settings = FILE.settings | {"publishing": {"max_categories": 2}}
    replace(FILE, models={PERIOD: model.to_bytes()}, settings=settings, taxonomy=TREE).write(tmp_path / "a.model")
    (found,) = driftcat.load_model(tmp_path / "a.model").predict(["地震と地震と実験"])
    assert (found.categories, found.names) == (["top", "mid", "A", "C"], ["Top", "mid", "Ay", "C"])
