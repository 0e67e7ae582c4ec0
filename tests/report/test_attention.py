import re

from driftcat.report.attention import findings
from driftcat.report.quality import quality_by_model
from made_up_facts import made_up_facts, measured


def said(facts):
    return " ".join(finding.text for finding in findings(facts, quality_by_model(facts)))


def test_a_healthy_store_needs_no_attention():
    assert said(measured(made_up_facts())) == ""


def test_predictions_that_nothing_checks():
    assert said(made_up_facts()).startswith("The 120 predictions for 2003 have no held-out labels")


def test_a_fall_in_f_and_the_category_behind_it():
    text = said(measured(made_up_facts(), {"a": "b"}))
    assert re.search(r"fell from 1.00 \(.*\) over 3 of 3 categories in 2000-2002 to 0.56 \(.*\) over", text)
    assert text.endswith("does poorly on a, with F 0.00 (0.00-0.16).")


def test_doubtful_and_unanswered_predictions():
    facts = measured(made_up_facts())
    facts.predictions.loc[0, ["is_published", "step", "confidence"]] = False, None, None
    assert "33% of the predictions for 2003 have a confidence below 0.7" in said(facts)
    assert "40 of the 120 unlabelled articles of 2003 have no category" in said(facts)


def test_the_last_run_comes_first():
    assert said(made_up_facts(outcome="failed")).startswith("Run 1 failed")
    held_back = [{"run": 1, "source": "desk.csv", "reason": "They cannot be learnt."}]
    assert said(made_up_facts(held_back=held_back)).startswith("The labels in desk.csv are held back")
    assert said(made_up_facts(counts={"read": 9, "rejected": 2})).startswith("Run 1 rejected 2 of the 9 records")
