import re
from dataclasses import replace

import pytest

from browser import look
from driftcat.model.taxonomy import Taxonomy
from driftcat.monitoring.months import Jump, Month
from driftcat.monitoring.new_subjects import NewSubject
from driftcat.report.drift_page import write_drift_page
from made_up_facts import guess_instead, made_up_facts

MARKUP = '"><img src=x onerror=alert(1)></title></style><b>{{7*7}}'
CATEGORIES = (MARKUP, "W" * 120, *(f"第{number}分類" for number in range(48)))


@pytest.fixture(scope="module")
def large_page(tmp_path_factory):
    facts = made_up_facts(CATEGORIES, range(1874, 2014), size=2, unlabelled=10, term=MARKUP, warnings=[MARKUP])
    facts.run.held_back = [{"run": 1, "source": MARKUP[:40], "reason": MARKUP}]
    guess_instead(facts, slice(None, None, 3), MARKUP)
    facts.subjects.append(
        NewSubject(1, [MARKUP] * 8, 50, 0.3, "2013-04", False, {MARKUP: 0.6, "W" * 120: 0.4}, {2013: 45})
    )
    shares, jumps = dict.fromkeys(CATEGORIES, 0.02), [Jump("share", MARKUP, 0.2, 0.02)]
    facts.months.extend(Month(f"2013-{n:02}", 100, 0, shares, 0.9, None, jumps * (n == 12)) for n in range(1, 13))
    write_drift_page(facts, page := tmp_path_factory.mktemp("report") / "report.html")
    return page


@pytest.mark.parametrize("width", [1100, 400])
def test_fifty_categories_over_140_years_stay_readable_and_stay_text(large_page, width):
    seen = look(
        large_page,
        """{
          headings: all(".profile h3").map(heading => heading.innerText),
          injected: all("img, b, script").length,
          attention: page.querySelector("#attention").innerText,
          overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
          narrowestBar: Math.min(...all(".profile rect").map(bar => bar.getBoundingClientRect().width)),
          smallestText: Math.min(...all("figure text").map(text => text.getBoundingClientRect().height)),
          labelsCollide: all("figure svg").some(plot => {
            const boxes = [...plot.querySelectorAll("text")].map(text => text.getBoundingClientRect());
            return boxes.some((a, i) => boxes.slice(0, i).some(b =>
              a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom));
          }),
          brokenLinks: all("a").filter(link => !page.querySelector(link.getAttribute("href"))).length,
          colours: [...new Set(all(".profile rect").map(bar => getComputedStyle(bar).fill))].length,
        }""",
        width,
    )
    assert sorted(seen["headings"]) == sorted(CATEGORIES)
    assert f"New subject 1 ({MARKUP}" in seen["attention"]
    assert f"In 2013-12 the share of {MARKUP} fell from 20% to 2%" in seen["attention"]
    assert (seen["injected"], seen["overflow"], seen["brokenLinks"], seen["labelsCollide"]) == (0, 0, 0, False)
    assert seen["narrowestBar"] >= 4
    assert round(seen["smallestText"]) >= 9
    assert seen["colours"] == 2


def test_the_page_fetches_nothing(large_page):
    links = re.findall(r'(?:src|href)="([^"]*)|url\(([^)]*)', large_page.read_text(encoding="utf-8"))
    assert {(first or second)[0] for first, second in links} == {"#"}


def test_after_a_backfill_the_threshold_table_shows_the_nearest_evidence_and_says_whose_it_is(tmp_path):
    facts = made_up_facts()
    guess_instead(facts, slice(36), "c")
    write_drift_page(facts, page := tmp_path / "report.html")
    seen = look(page, """["#attention", "#confidence"].map(part => page.querySelector(part).innerText)""")
    attention, confidence = (" ".join(text.split()) for text in seen)
    assert "right 90% of the time: an estimate made without labels" in attention
    assert "Precision on the held-out labels of 2000-2002 3 of 3 categories" in confidence
    assert "≥ 0.9 100% 0.90 0.90 (0.86-0.93) 360 ≥ 0.95 0% – – 0" in confidence
    assert "This model has no held-out labels of its own" in confidence


def test_one_fully_labelled_year_has_a_page(tmp_path):
    write_drift_page(made_up_facts(years=range(2000, 2001), unlabelled=0), page := tmp_path / "report.html")
    html = page.read_text(encoding="utf-8")
    assert "Precision on its own held-out labels" in html
    assert "needs labels from two or more years" in html


def test_many_categories_are_summed_up_by_the_tree_under_their_display_names(tmp_path):
    leaves = [f"c{number}" for number in range(200)]
    parents = {leaf: f"b{number % 2}" for number, leaf in enumerate(leaves)} | {
        "b0": "root",
        "b1": "root",
        "root": None,
    }
    facts = made_up_facts(leaves, years=range(2000, 2002), size=1, term="the")
    facts.run.settings["categories"]["multi_label"] = True
    for table, year in ((facts.labels, 2000), (facts.predicted, 2001)):
        table.loc[200], table.loc[201] = (year, "b0", 100), (year, "b1", 100)
    guess_instead(facts, slice(None), "c0")
    facts = replace(facts, counts=None, taxonomy=Taxonomy(parents, {"b0": "Even", "b1": "Odd"}))
    write_drift_page(facts, page := tmp_path / "report.html")
    branches, profiles, lasting = look(
        page,
        """[all("#branches tbody tr").map(row => [...row.cells].map(cell => cell.innerText.split(" ")[0])),
        all(".profile").length, page.querySelector("dd.lasting").innerText]""",
    )
    assert branches == [
        ["Even", "100", "100", "50.0%", "50.0%", "0.67", "c0;"],
        ["Odd", "100", "100", "50.0%", "50.0%", "0.00", "c1;"],
    ]
    assert (profiles, lasting) == (60, "–")
