"""The CD-毎日新聞 format: lines of ＼TAG＼value, with a record starting at each ＼ＩＤ＼."""

import re
import unicodedata
from collections.abc import Iterator

from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.rows import BadRecord, Row, Values

RECORD_START = "＼ＩＤ＼"
SECTIONS = {
    "01": "1面",
    "02": "2面",
    "03": "3面",
    "04": "解説",
    "05": "社説",
    "07": "国際",
    "08": "経済",
    "10": "特集",
    "12": "総合",
    "13": "家庭",
    "14": "文化",
    "15": "読書",
    "16": "科学",
    "17": "生活",
    "18": "芸能",
    "35": "スポーツ",
    "41": "社会",
}
# 1991 to 1993 have other tags for the same things.
EARLY_TAGS = {"ＡＤＤ": "Ｃ０", "ＭＥ": "ＡＤ", "ＴＩＮ": "Ｔ１", "ＨＯＮ": "Ｔ２"}
WITHHELD = ("【現在著作権交渉中の為、本文は表示できません】", "この記事は本文を表示できません。")

_TAGGED = re.compile("＼([Ａ-Ｚ０-９]{2,3})＼(.*)")
_DATED_NUMBER = re.compile(r"(?P<year>\d\d|\d{4})(?P<month>\d\d)(?P<day>\d\d)\d{3}")
_DATE_LINE = re.compile(r"\D*(?P<year>\d\d)\. ?(?P<month>\d\d?)\. ?(?P<day>\d\d?)\b.*")


def matches(file: RawFile) -> bool:
    return file.opening.startswith(RECORD_START)


def rows(file: RawFile) -> Iterator[Row]:
    lines: list[str] = []
    position = 0
    with file.text() as text:
        for number, line in enumerate(text):
            if line.startswith(RECORD_START) and lines:
                yield position, _article(lines), "".join(lines)
                lines, position = [], number
            if line.strip("\x1a \n"):
                lines.append(line)
    yield position, _article(lines), "".join(lines)


def _article(lines: list[str]) -> Values | BadRecord:
    tags: dict[str, list[str]] = {}
    tag = ""
    for line in lines:
        # A line without a tag continues the field before it.
        if tagged := _TAGGED.match(line):
            tag, line = EARLY_TAGS.get(tagged[1], tagged[1]), tagged[2]
        tags.setdefault(tag, []).append(line.rstrip("\n"))
    number, section, other_number, date_line = (
        unicodedata.normalize("NFKC", tags.get(tag, [""])[0]).strip() for tag in ("Ｃ０", "ＡＤ", "ＡＦ", "Ｓ１")
    )
    body = "\n".join(tags.get("Ｔ２", []))
    if not body.strip():
        return BadRecord("no text")
    if any(notice in body for notice in WITHHELD):
        return BadRecord("the publisher withheld the text")
    return {
        "id": number,
        "date": _date(number, other_number, date_line),
        "title": " ".join(tags.get("Ｔ１", [])),
        "text": body,
        "category": SECTIONS.get(section, section),
    }


def _date(number: str, other_number: str, date_line: str) -> str:
    candidates = _DATED_NUMBER.fullmatch(number), _DATE_LINE.fullmatch(date_line), _DATED_NUMBER.fullmatch(other_number)
    for found in candidates:
        if found and 1 <= int(found["month"]) <= 12 and 1 <= int(found["day"]) <= 31:
            year = found["year"]
            century = "" if len(year) == 4 else "19" if year.startswith("9") else "20"
            return f"{century}{year}-{found['month']}-{found['day']}"
    return ""
