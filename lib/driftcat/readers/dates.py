"""The dates of one file: the publisher's own day, in one order of day and month."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import islice
from zoneinfo import ZoneInfo

from driftcat.readers.date_forms import YEARS, WrittenDate, parse_date
from driftcat.readers.rows import BadFile, BadRecord, UnwantedRecord
from driftcat.readers.values import NULL_WORDS, plain_text
from driftcat.settings.reading import ReadSettings

EXCEL_EPOCH = datetime(1899, 12, 30)
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAY_MILLISECONDS = 86_400_000
REMEMBERED_DAYS = 100_000
YEARS_AHEAD = 5
# Day zero of Excel, Unix, Windows and the common databases, with the day that it falls on west of Greenwich.
PLACEHOLDERS = frozenset(
    """1000-01-01 1601-01-01 1753-01-01 1899-12-30 1899-12-31 1900-01-01 1901-12-13 1904-01-01
    1969-12-31 1970-01-01""".split()
)
# Such a day is real in a file that has this many other days within a fortnight of it, among its first dates.
NEARBY_DAYS = 3
SEARCHED_DATES = 100_000

_EXCEL_SERIAL = re.compile(r"[1-7]\d{4}(\.\d+)?")
_UNIX_TIME = re.compile(r"-?[1-9]\d{7,12}(\.\d+)?")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ][01]\d:\d\d[\d:.+Z-]*")
_NO_TIME = re.compile(r"0*(\.0)?|-+|(0000|0001|9999)[-/].*")
_SET_ORDER = "set read.date_order to day-first or month-first"


class FileDates:
    """`all_dates` reads the file's dates again from its start; it is called only for a date that is in doubt."""

    def __init__(self, settings: ReadSettings, all_dates: Callable[[], Iterable[object]]) -> None:
        self._order = settings.date_order
        self._zone = ZoneInfo(settings.time_zone) if settings.time_zone else None
        self._all_dates = all_dates
        self._days: dict[str, tuple[str, int]] = {}
        self._real_values = settings.real_values
        self._last_year = datetime.now(UTC).year + YEARS_AHEAD

    def day(self, value: object) -> tuple[str, int]:
        """2012, 2012-03 or 2012-03-05, and the year."""
        if not isinstance(value, str):
            return self._read_day(value)
        if len(value) > 10 and not self._zone and _ISO_TIME.fullmatch(value):
            value = value[:10]
        if (known := self._days.get(value)) is None:
            known = self._read_day(value)
            if len(self._days) < REMEMBERED_DAYS:
                self._days[value] = known
        return known

    def check_likely(self, day: str, year: int) -> None:
        """Raises for a day that stands for "unknown" or "never"."""
        if year > self._last_year:
            cause = f"is more than {YEARS_AHEAD} years from now"
        elif day in PLACEHOLDERS and day not in self._days_among_others:
            cause = "is what programs write for no date"
        else:
            return
        if day not in self._real_values:
            raise UnwantedRecord(f"date {day} {cause}; correct it, or if it is real, set read.real_values={day}")

    def revision_time(self, value: object) -> str | None:
        """In UTC, with a fixed width. None for what stands for "never", which would outrank or lose to every time."""
        if not isinstance(value, date):
            value = plain_text(value, "updated_at")
            if value in NULL_WORDS or _NO_TIME.fullmatch(value):
                return None
        elif value.year not in YEARS:
            return None
        written = self._read(value, "updated_at")
        offset = written.offset
        if offset is None:
            offset = (self._zone or UTC).utcoffset(_on_the_clock(written)) or timedelta()
        if written.year > self._last_year or written.isoformat() in PLACEHOLDERS:
            return None
        return f"{_in_utc(written, offset):%Y-%m-%dT%H:%M:%S.%f}Z"

    def _read_day(self, value: object) -> tuple[str, int]:
        written = self._read(value, "date")
        if self._zone and written.offset is not None and written.day:
            day = _in_utc(written, written.offset).astimezone(self._zone).date()
            return day.isoformat(), day.year
        return written.isoformat(), written.year

    def _read(self, value: object, field: str) -> WrittenDate:
        written: WrittenDate | None
        if isinstance(value, datetime):
            written = _of_moment(value)
        elif isinstance(value, date):
            written = WrittenDate(value.year, value.month, value.day)
        elif not (value := plain_text(value, field)):
            raise BadRecord(f"no {field}")
        elif (written := self._of_text(value)) is None:
            raise BadRecord(f"{field} {value[:40]!r} is in no known form; write it like 2012-03-05")
        if not _is_real(written):
            raise BadRecord(f"{field} {str(value)!r} is not a real day between the years {YEARS[0]} and {YEARS[-1]}")
        return written

    def _of_text(self, text: str) -> WrittenDate | None:
        # A column of numbers with gaps gets a decimal point on its way through a data frame.
        written = parse_date(text.removesuffix(".0"))
        if written and written.order_unknown:
            return self._in_order(written, text)
        if _EXCEL_SERIAL.fullmatch(text):
            return _of_moment(EXCEL_EPOCH + timedelta(days=float(text)))
        if _UNIX_TIME.fullmatch(text) and not (written and _is_real(written)):
            number = float(text)
            if abs(number) >= 1e10 or number % DAY_MILLISECONDS == 0:
                return _of_moment(UNIX_EPOCH + timedelta(milliseconds=number))
            # From 1900000000 on, ten digits are more likely a date and an hour.
            if 1e8 <= number < 1.9e9:
                return _of_moment(UNIX_EPOCH + timedelta(seconds=number))
        return written

    def _in_order(self, written: WrittenDate, text: str) -> WrittenDate:
        readings = _real_readings(written)
        if not readings or written.month == written.day:
            return written
        order = self._order or self._shown_order
        if order is None:
            raise BadFile(f"dates like {text!r} could be day-first or month-first; {_SET_ORDER}")
        if order in readings:
            return readings[order]
        if self._order:
            raise BadRecord(f"date {text!r} is not {order}, as read.date_order says")
        raise BadFile(f"{text!r} is not {order}, but other dates in the file are; correct them, or {_SET_ORDER}")

    @cached_property
    def _days_among_others(self) -> set[str]:
        """The placeholders that belong to the time that the file covers."""
        days = set()
        for value in islice(self._all_dates(), SEARCHED_DATES):
            with suppress(BadRecord):
                days.add(self.day(value)[0])
        others = [date.fromisoformat(day) for day in days - PLACEHOLDERS if len(day) == 10]
        return {
            day
            for day in PLACEHOLDERS
            if sum(abs(other - date.fromisoformat(day)).days <= 14 for other in others) >= NEARBY_DAYS
        }

    @cached_property
    def _shown_order(self) -> str | None:
        """The order of the file's first date that can be read in one way only."""
        for value in self._all_dates():
            written = parse_date(value) if isinstance(value, str) else None
            if written and written.order_unknown and len(readings := _real_readings(written)) == 1:
                return next(iter(readings))
        return None


def _of_moment(moment: datetime) -> WrittenDate:
    clock = timedelta(0, moment.second, moment.microsecond, minutes=moment.minute, hours=moment.hour)
    return WrittenDate(moment.year, moment.month, moment.day, clock, moment.utcoffset())


def _on_the_clock(written: WrittenDate) -> datetime:
    return datetime.combine(written.first_day(), time()) + written.time


def _in_utc(written: WrittenDate, offset: timedelta) -> datetime:
    return (_on_the_clock(written) - offset).replace(tzinfo=UTC)


def _real_readings(written: WrittenDate) -> dict[str, WrittenDate]:
    readings = {"month-first": written, "day-first": replace(written, month=written.day, day=written.month)}
    return {order: reading for order, reading in readings.items() if _is_real(reading)}


def _is_real(written: WrittenDate) -> bool:
    try:
        written.first_day()
    except ValueError:
        return False
    return True
