"""Undoing what OCR and PDF extraction do to Japanese text."""

import re

from driftcat.text.scripts import JAPANESE_CHARACTERS

# Unicode's Equivalent_Unified_Ideograph of U+2E80 to U+2EF3, which NFKC leaves alone.
_SUPPLEMENT = (
    "⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑彐忄心扌攵⺚旡日月歺母民氵氺灬爫爫丬牛"
    "犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑"
    "钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)
# NFKC turns these four Kangxi radicals into old forms that Japanese dictionaries lack.
_KANJI = dict(enumerate(_SUPPLEMENT, 0x2E80)) | {0x2F3E: "戸", 0x2FAD: "青", 0x2FC8: "黄", 0x2FCA: "黒"}

_WIDE = f"[{JAPANESE_CHARACTERS}、。\uff66-\uff9f]"
# Two Japanese characters in a row that each stand alone. The search is fastest when it starts at the space.
_LONE_PAIR = re.compile(rf"[ \u3000](?<=(?<!\w){_WIDE}.){_WIDE}(?!\w)")
# Nearly every text has neither a radical nor such a pair, and one pass shows it.
_SIGN = re.compile(rf"[ \u3000\u2e80-\u2fd5](?:(?<![ \u3000])|(?={_WIDE}(?!\w))(?<=(?<!\w){_WIDE}.))")
_BEYOND_LATIN = re.compile("[\u2e80-\U0003ffff]")
_LETTER_SPACE = re.compile(rf"(?<={_WIDE})[ \u3000]+(?={_WIDE})|(?<=(?<!\w)\w)[ \u3000](?=\w(?!\w))")


def as_typed(text: str) -> str:
    """With kanji for the radicals that look like them, and without the spaces of lines like 日 銀 が 金 利."""
    if not (wide := _BEYOND_LATIN.search(text)) or not _SIGN.search(text, wide.start()):
        return text
    lines = text.translate(_KANJI).split("\n")
    return "\n".join(_LETTER_SPACE.sub("", line) if _LONE_PAIR.search(line) else line for line in lines)
