import random
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from driftcat.readers.dates import FileDates
from driftcat.readers.rows import BadFile, BadRecord
from driftcat.settings.reading import ReadSettings

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def days(*values, **settings):
    dates = FileDates(ReadSettings(**settings), lambda: values)
    return [dates.day(value)[0] for value in values]


@pytest.mark.parametrize(
    "written",
    [
        *("2012-03-05", "2012-3-5", "2012/3/5", "2012.03.05", "20120305", " 2012-03-05 ", "２０１２／３／５"),
        *("2012-03-05T23:59:59.123456789-08:00", "2012-03-05 9:30", "2012-03-05T00:30:00+0900", "20120305T093000Z"),
        *(
            "2012年3月5日",
            "平成24年3月5日",
            "㍻２４年３月５日",
            "H24.3.5",
            "平成二十四年三月五日",
            "二〇一二年三月五日",
        ),
        *("2012年3月5日(月) 午後3時5分", "2012年03月05日 09時30分", "2012年（平成24年）3月5日", "2012/3/5 25:30"),
        *("5 March 2012", "March 5th, 2012", "5-Mar-2012", "Mon, 05 Mar 2012 09:30:00 GMT", "Mar. 5, 2012 at 9:30 PM"),
        *("201203050930", "20120305093000", "20120305.0", "40973", 40973.5, 20120305, 1330905600, 1330905600000),
        *(date(2012, 3, 5), datetime(2012, 3, 5, 23, 59)),
    ],
)
def test_spellings_of_one_day(written):
    assert days(written) == ["2012-03-05"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("令和元年5月1日", "2019-05-01"),
        ("令和2年2月29日", "2020-02-29"),
        ("平成32年1月1日", "2020-01-01"),
        ("明治5年11月9日", "1872-11-09"),
        ("平成24年", "2012"),
        ("2012", "2012"),
        (2012.0, "2012"),
        ("2012-03", "2012-03"),
        ("2012.10", "2012-10"),
        ("March 2012", "2012-03"),
        ("2012年3月", "2012-03"),
        (-86_400_000, "1969-12-31"),
    ],
)
def test_eras_and_dates_without_a_day(written, expected):
    assert days(written) == [expected]


@pytest.mark.parametrize(
    "written",
    [
        *("", None, "不明", "2012-02-30", "3月5日", "12/3/5", "201203", "9999-12-31", "0000-00-00", "2012-00-00"),
        *("2012-13", "2011-12-", "2012-03-05 or so", "5 Smarch 2012", "25/25/2012", "20121345", "平成0年", 0, True, {}),
    ],
)
def test_what_is_not_a_date_is_rejected(written):
    with pytest.raises(BadRecord, match="date"):
        days(written)


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles"])
def test_new_year_is_the_publishers_under_any_machine_zone(monkeypatch, zone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        read = days("2013-01-01T00:30+09:00", datetime.fromisoformat("2013-01-01T00:30+09:00"), 1356998400)
    time.tzset()
    assert read == ["2013-01-01"] * 3


def test_the_publishers_zone_moves_only_times_that_have_a_zone():
    instant = datetime(2012, 12, 31, 15, 30, tzinfo=UTC)
    written = (instant, "2012-12-31T15:30Z", "2012-12-31 23:30")
    assert days(*written, time_zone="Asia/Tokyo") == ["2013-01-01", "2013-01-01", "2012-12-31"]
    assert days(*written) == ["2012-12-31"] * 3


def test_a_later_date_settles_the_order_of_day_and_month():
    assert days("05/03/2012", "25/03/2012") == ["2012-03-05", "2012-03-25"]
    assert days("05/03/2012", "3/25/2012 9:30") == ["2012-05-03", "2012-03-25"]
    assert days("01/01/2012") == ["2012-01-01"]


@pytest.mark.parametrize("values", [("05/03/2012", "2012-03-25"), ("25/03/2012", "03/25/2012")])
def test_a_file_that_shows_no_order_or_both_is_refused(values):
    with pytest.raises(BadFile, match=r"read\.date_order"):
        days(*values)


def test_a_set_order_is_never_overruled_by_a_row():
    assert days("05/03/2012", date_order="day-first") == ["2012-03-05"]
    with pytest.raises(BadRecord, match="not day-first"):
        days("03/25/2012", date_order="day-first")


@pytest.mark.parametrize(
    ("written", "zone"),
    [("2012-03-05T18:30+09:00", None), ("2012/3/5 9:30", None), ("2012年3月5日 午後6時30分", "Asia/Tokyo")],
)
def test_revision_times_are_utc_of_one_width(written, zone):
    assert FileDates(ReadSettings(time_zone=zone), list).revision_time(written) == "2012-03-05T09:30:00.000000Z"


def test_any_day_in_any_spelling_reads_back():
    rng = random.Random(0)
    forms = ["%Y-%m-%d", "%Y/%-m/%-d", "%Y%m%d", "%Y年%-m月%-d日", "%-d %B %Y", "%a, %b %d, %Y", "%d.%m.%Y"]
    for _ in range(2_000):
        day = date(1868, 1, 1) + timedelta(rng.randrange(80_000))
        era, first_year = rng.choice([("明治", 1868), ("昭和", 1926), ("平成", 1989), ("令和", 2019)])
        era_forms = [f"{era}{day.year - first_year + 1}年%m月%d日"] if 0 <= day.year - first_year < 99 else []
        clock = rng.choice(["", " 0:00", " 23:59:59", "T00:30+09:00", " 11:30 PM -0800"])
        written = day.strftime(rng.choice(forms + era_forms)) + clock
        written = rng.choice([written, written.translate(FULL_WIDTH)])
        assert days(written, date_order="day-first") == [day.isoformat()], written


def test_a_damaged_date_is_rejected_or_is_a_real_day():
    rng = random.Random(0)
    outcomes = set()
    for _ in range(5_000):
        letters = list(rng.choice(["2012-03-05T09:30:00+09:00", "平成24年3月5日", "5 March 2012", "1330905600"]))
        start = rng.randrange(len(letters))
        letters[start : start + rng.randrange(4)] = rng.choices("0123456789-/.: 十〇元年²٣t", k=rng.randrange(4))
        try:
            (day,) = days("".join(letters), date_order="day-first")
        except BadRecord:
            outcomes.add("rejected")
        else:
            outcomes.add("read")
            assert 1000 <= date.fromisoformat(f"{day}-01-01"[:10]).year < 2200
    assert outcomes == {"read", "rejected"}
