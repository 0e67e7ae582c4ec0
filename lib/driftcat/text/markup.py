"""HTML to the text that a reader of the page sees."""

import html
import re

# Only these show that a text is HTML. In `0<p<1` and in "the <script> element", a parser would swallow the rest.
_TAG = re.compile(
    r"</[a-z][\w:.-]*>|<(?:br|p|hr|li|div)\s*/?>|<(?:a|br|div|font|hr|img|p|span)\s+[\w-]+=[^<>]*>|<!--\s|<!\[CDATA\[",
    re.IGNORECASE,
)
# With its semicolon, since `&copy=1` in an address is no entity.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_LESS_THAN = re.compile(r'<(?=[a-z][^<>="]*(?:<|\Z))', re.IGNORECASE)
_UNSEEN = ["script", "style", "rt", "rp"]
# These may stand inside a word. Every other element parts words.
_INLINE = "a abbr b big cite code del em font i ins mark nobr rb ruby s small span strong sub tt u wbr".split()
# The parser's time grows with the square of the depth to which tags are left open, so it gets this much at a time.
_PIECE = re.compile(r".{1,50000}[^<]*", re.DOTALL)


def without_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def without_markup(text: str) -> str:
    """Twice over, since feeds escape their HTML once more."""
    for _ in range(2):
        if "<" in text and _TAG.search(text):
            text = " ".join(map(_visible_text, _PIECE.findall(text.replace("<![CDATA[", ""))))
        elif "&" in text:
            text = without_entities(text)
    return text


def _visible_text(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(_LESS_THAN.sub("&lt;", markup).encode(errors="replace"))
    page.strip_tags(_UNSEEN)
    page.unwrap_tags(_INLINE, delete_empty=True)
    page.merge_text_nodes()
    return page.root.text(separator="\n") if page.root else ""
