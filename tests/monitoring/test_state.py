import numpy as np
import pytest

from driftcat.monitoring.months import Jump, recent_months
from driftcat.monitoring.new_subjects import is_subject_warning, lowered_estimate, new_subjects, without_terms
from driftcat.monitoring.state import SEARCH_EVERY, State, recent_years
from driftcat.monitoring.subjects import Subject
from driftcat.monitoring.tally import ALL, CONFIDENCE_UNIT, Tally

SUBJECT = Subject(1, ["virus", "mask"], found_run=1)


def month(number, size=1000, sport=0.2, confidence=0.8, unknown=0.03, subject=ALL, **totals):
    totals |= {"unlabelled": size, "answered": size, "confidence": size * confidence * CONFIDENCE_UNIT}
    totals |= {"terms": 100 * size, "unknown_terms": 100 * size * unknown}
    categories = {"sport": size * sport, "other": size * (1 - sport)}
    return [
        {"subject": subject, "month": f"2024-{number:02}", "is_category": is_category, "name": name, "amount": round(n)}
        for is_category, amounts in enumerate((totals, categories))
        for name, n in amounts.items()
    ]


def tally_of(*months):
    tally = Tally()
    tally.add(row for rows in months for row in rows)
    return tally


@pytest.mark.parametrize(
    ("change", "jumps"),
    [
        ({"sport": 0.4}, [Jump("share", "sport", 0.2, 0.4)]),
        ({"sport": 0.0}, [Jump("share", "sport", 0.2, 0.0)]),
        ({"confidence": 0.7}, [Jump("mean_confidence", None, 0.8, 0.7)]),
        ({"unknown": 0.08}, [Jump("unknown_term_share", None, 0.03, 0.08)]),
        ({"sport": 0.24, "confidence": 0.78, "unknown": 0.04}, []),
        ({"sport": 0.9, "size": 10}, []),
    ],
)
def test_what_counts_as_a_jump(change, jumps):
    *earlier, last = recent_months(tally_of(*map(month, range(1, 7)), month(7, **change)))
    assert (last.jumps, [found.jumps for found in earlier]) == (jumps, [[]] * 6)


def test_months_before_a_long_gap_are_no_baseline():
    long_ago = [[row | {"month": f"2011-{n:02}"} for row in month(n)] for n in range(1, 7)]
    assert not recent_months(tally_of(*long_ago, month(7, sport=0.6)))[-1].jumps


def test_a_few_articles_dated_in_the_future_are_not_the_latest_months():
    months = recent_months(tally_of(month(1), month(3), month(4, 2), month(9, 1), month(10, 1)))
    assert [found.month for found in months] == ["2024-01", "2024-03", "2024-04"]


def test_articles_dated_only_to_the_year_are_counted_apart():
    undated = [row | {"month": "2024"} for row in month(1)]
    assert [found.month for found in recent_months(tally_of(undated, month(2)))] == ["2024", "2024-02"]


def test_chance_flags_no_small_month():
    shares = np.random.default_rng(0).binomial(60, 0.2, (20, 12)) / 60
    years = (tally_of(*(month(n + 1, 60, share) for n, share in enumerate(year))) for year in shares)
    assert not [found for tally in years for found in recent_months(tally) if found.jumps]


def with_subject(labelled_in_all=0, **last_month):
    own = [month(n, size, subject=1) for n, size in enumerate([2, 0, 3, 100], 1)] + [
        month(5, 200, subject=1, **last_month)
    ]
    return new_subjects([SUBJECT], tally_of(*map(month, range(1, 5)), month(5, labelled=labelled_in_all), *own))


def test_a_subject_starts_where_it_became_common_and_not_at_its_first_stray_article():
    (subject,) = with_subject()
    assert subject.describe() == (
        "New subject 1 (virus, mask) has 300 unlabelled articles since 2024-04 (15% of all), "
        "which are being filed under other (80%), sport (20%)."
    )
    assert is_subject_warning(erased := without_terms(subject.describe()))
    assert erased == subject.describe().replace(" (virus, mask)", "") == without_terms(erased)


def test_a_subject_stops_being_new_once_it_is_asked_about_or_has_its_share_of_labels():
    assert with_subject(500, labelled=12)
    assert with_subject(500, labelled=9, labelled_since=9)
    assert with_subject(4, labelled=4)
    assert not with_subject(500, labelled=12, labelled_since=10)
    assert not with_subject(500, labelled=75)


def test_the_low_end_of_the_estimate_counts_no_article_of_a_new_subject_as_right():
    own = {"low": 0.7, "estimate": 0.8, "high": 0.9}
    ends = lowered_estimate(own, with_subject(), [2024], predictions=2400)
    assert ends["low"] == pytest.approx(0.7 - 300 * 0.8 / 2400)
    assert 0.7 < ends["estimate"] < 0.8 < ends["high"] == 0.9
    assert lowered_estimate(own, with_subject(), [2023], predictions=2400) == own


def test_a_search_is_due_weekly_or_on_a_jump_or_a_large_night():
    def due(*nights):
        state = State(tally=tally_of(*map(month, range(1, 7))))
        return [state.add_night(night) for night in nights]

    assert due(*[month(7, 100)] * SEARCH_EVERY) == [False] * (SEARCH_EVERY - 1) + [True]
    assert due(month(7, 300, unknown=0.2)) == due(month(7, 2500)) == [True]
    assert not any(due(*[month(7, 1)] * 10))


def test_recent_years_reach_back_in_a_thin_archive_and_ignore_a_mistyped_date():
    def recent(sizes):
        return recent_years({"years": {str(year): {"articles": size, "labels": 0} for year, size in sizes.items()}})

    assert recent(dict.fromkeys(range(2015, 2025), 5000) | {2204: 1}) == [2023, 2024, 2025]
    assert recent(dict.fromkeys(range(2015, 2025), 700)) == [*range(2020, 2026)]
