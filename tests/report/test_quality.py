import pytest

from driftcat.report.quality import evidence_for, quality_by_model, quality_by_year
from made_up_facts import guess_instead, made_up_facts, measured


def test_a_year_has_only_its_own_confusions():
    facts = made_up_facts()
    guess_instead(facts, slice(10), "b")
    guess_instead(facts, slice(10, 13), None)
    first, second, *_ = quality_by_year(facts)
    assert (first.confusion.mistakes, second.confusion.mistakes) == ([("a", "b", 10), ("a", None, 3)], [])


@pytest.mark.parametrize(("labels", "sources"), [(0, ["2000-2002"]), (5, ["2003", "2000-2002"]), (30, ["2003"])])
def test_another_models_labels_stand_in_only_while_its_own_are_few(labels, sources):
    models = quality_by_model(measured(made_up_facts(), labels=labels))
    assert [str(source.years) for source in evidence_for(models[-1], models)] == sources


def test_thin_years_are_taken_together_but_never_across_models():
    facts = made_up_facts(years=range(2000, 2012), size=3, unlabelled=2)
    assert [str(stretch.years) for stretch in quality_by_year(facts)] == ["2000-2003", "2004-2009", "2010-2011"]


def test_the_share_above_a_confidence_counts_unanswered_articles_too():
    facts = made_up_facts()
    facts.predictions.loc[0, ["is_published", "step", "confidence"]] = False, None, None
    facts.predictions.loc[1, ["is_published", "step", "confidence"]] = False, 10, 0.5 * 40
    newest = quality_by_model(facts)[-1]
    assert [level.share for level in newest.levels] == pytest.approx([2 / 3, 2 / 3, 1 / 3, 1 / 3, 1 / 3, 0])
    assert (newest.unanswered, newest.below_minimum, newest.estimate) == (40, 40, round(1.4 / 3, 4))
