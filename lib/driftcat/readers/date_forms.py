"""The ways people write a date. Nothing here depends on the machine's time zone or locale."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta

ERA_OFFSETS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
ERA_OFFSETS |= dict(zip("mtshr", ERA_OFFSETS.values(), strict=True))
MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:length]: number for number, name in enumerate(MONTH_NAMES.split(), 1) for length in (3, 4, None)}
ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "jst": 9, "est": -5, "edt": -4, "pst": -8, "pdt": -7}

# Outside these, a year is a placeholder such as 0001 or 9999, or a slip.
YEARS = range(1000, 2200)

_ISO_DAY = re.compile(r"(\d{4})-(\d\d)-(\d\d)", re.ASCII)
_WEEKDAY = re.compile(
    r"\([月火水木金土日・祝]+(曜日?)?\)|[月火水木金土日]曜日?|\(?\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,)]*"
)
_KANJI_NUMBER = re.compile("[〇一二三四五六七八九十]+")
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_ZONE = rf" ?(?P<zone>{'|'.join(ZONE_HOURS)})? ?(?P<offset>[+-]\d\d(:?\d\d)?)?"
_WITH_TIME = [
    re.compile(
        r"(?P<day>.+?)(?:t|,? at |,? |(?<=日))(?P<noon>午前|午後)?(?P<hour>\d\d?)(?::(?=\d)|時)"
        rf"((?P<minute>\d\d?)分?)?(:?(?P<second>\d\d?([.,]\d+)?)秒?)? ?(?P<half>[ap]\.?m\.?)?{_ZONE}"
    ),
    re.compile(rf"(?P<day>\d{{8}})t?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d(\.\d+)?)?{_ZONE}"),
]
_YEAR = rf"(?:(?P<era>{'|'.join(ERA_OFFSETS)})\.? ?(?P<era_year>0?[1-9]|[1-9]\d|元)|(?P<year>\d{{4}}))"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_DAY_FORMS = [
    re.compile(form)
    for form in (
        rf"{_YEAR}(?:[-/.] ?(?P<month>\d\d?)(?:[-/.] ?(?P<day>\d\d?)\.?)?)?",
        rf"{_YEAR} ?(?:\(.{{1,7}}\))?年(?:\(.{{1,7}}\))?(?: ?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?日)?)?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?:{_DAY}(?: of)?[-/ ]?)?{_NAME},?[-/ ]?(?P<year>\d{{4}})",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ])(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
        r"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?(?P<year>\d{4})",
    )
]


@dataclass(frozen=True)
class WrittenDate:
    """A date as exact as its text. With `order_unknown`, month and day are as they came and may belong swapped."""

    year: int
    month: int | None = None
    day: int | None = None
    time: timedelta = timedelta()
    offset: timedelta | None = None
    order_unknown: bool = False

    def first_day(self) -> date:
        """Raises ValueError for a day that the calendar does not have."""
        if self.year not in YEARS:
            raise ValueError(f"year {self.year} is out of range")
        return date(self.year, 1 if self.month is None else self.month, 1 if self.day is None else self.day)

    def isoformat(self) -> str:
        return self.first_day().isoformat()[: 4 if self.month is None else 7 if self.day is None else 10]


def parse_date(text: str) -> WrittenDate | None:
    """None if the text is in no known form. The calendar is not consulted."""
    if iso := _ISO_DAY.fullmatch(text):
        return WrittenDate(int(iso[1]), int(iso[2]), int(iso[3]))
    if len(text) > 80:
        return None
    text = _WEEKDAY.sub(" ", unicodedata.normalize("NFKC", text).lower())
    text = " ".join(_KANJI_NUMBER.sub(_arabic_number, text).split())
    time, offset = timedelta(), None
    if clock := _first_match(_WITH_TIME, text):
        text, time, offset = clock["day"].strip(), _time_of_day(clock), _offset(clock)
        # Broadcasters write 25:30, and mean the day that they name.
        if time >= timedelta(hours=30):
            return None
    if not (parts := _first_match(_DAY_FORMS, text)):
        return None
    if "era" in parts:
        year = ERA_OFFSETS[parts["era"]] + (1 if parts["era_year"] == "元" else int(parts["era_year"]))
    else:
        year = int(parts["year"])
    if "first" in parts:
        return WrittenDate(year, int(parts["first"]), int(parts["second"]), time, offset, order_unknown=True)
    if "name" in parts and parts["name"] not in MONTHS:
        return None
    month = MONTHS[parts["name"]] if "name" in parts else int(parts["month"]) if "month" in parts else None
    return WrittenDate(year, month, int(parts["day"]) if "day" in parts else None, time, offset)


def _first_match(forms: list[re.Pattern[str]], text: str) -> dict[str, str]:
    for form in forms:
        if match := form.fullmatch(text):
            return {name: part for name, part in match.groupdict().items() if part}
    return {}


def _arabic_number(match: re.Match[str]) -> str:
    tens, ten, units = match[0].translate(_KANJI_DIGITS).partition("十")
    return f"{tens or 1}{units or 0}" if ten else tens


def _time_of_day(clock: dict[str, str]) -> timedelta:
    hour = int(clock["hour"])
    if half := clock.get("half") or clock.get("noon"):
        hour = hour % 12 + (12 if half.startswith(("p", "午後")) else 0)
    seconds = float(clock.get("second", "0").replace(",", "."))
    return timedelta(hours=hour, minutes=int(clock.get("minute", 0)), seconds=seconds)


def _offset(clock: dict[str, str]) -> timedelta | None:
    if offset := clock.get("offset", "").replace(":", ""):
        size = timedelta(hours=int(offset[1:3]), minutes=int(offset[3:] or 0))
        return -size if offset[0] == "-" else size
    return timedelta(hours=ZONE_HOURS[clock["zone"]]) if "zone" in clock else None
