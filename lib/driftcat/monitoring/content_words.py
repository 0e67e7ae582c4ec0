"""Which terms can say what an article is about."""

import re

from driftcat.text.english import english_words

# Numbers follow the calendar. A Japanese word in hiragana alone is nearly always grammar.
_NUMBER_OR_HIRAGANA = re.compile(r"[\d,.]+|[ぁ-ゞ]+")


def is_content_word(term: str) -> bool:
    is_function_word = term.isascii() and not english_words(term, nouns_only=True)
    return not is_function_word and not _NUMBER_OR_HIRAGANA.fullmatch(term)
