"""Words in English, and in other scripts that put spaces between them."""

import re

LONGEST_WORD = 40

_WORD = re.compile(r"[^\W_]{2,}")
# Initials such as U.K., and short words around an ampersand, such as R&D and AT&T.
ABBREVIATION = re.compile(
    r"(?<![A-Za-zÀ-ž0-9])([A-Za-z](?:\.[A-Za-z]){1,9}(?![A-Za-zÀ-ž0-9])|[A-Za-z]{1,2}&[A-Za-z]{1,2}(?![A-Za-zÀ-ž]))"
)
_FUNCTION_WORDS = frozenset(
    """about above after again against all also am an and any are as at be because been before being below between
    both but by can could did do does doing down during each few for from further had has have having he her here
    hers him his how however if in into is it its itself may me might more most must my no nor not of off on once
    only or other our out over own same shall she should so some such than that the their them then there these they
    this those through to too under until up upon very was we were what when where whether which while who whom whose
    why will with within without would you your""".split()
)


def english_words(text: str, nouns_only: bool) -> list[str]:
    """Case-folded words of two or more characters. With no tagger, a noun is any but a function word or number."""
    # Folding İ leaves a combining dot, which would cut the word in two.
    words = [word for word in _WORD.findall(text.casefold().replace("i\u0307", "i")) if len(word) <= LONGEST_WORD]
    if nouns_only:
        return [word for word in words if word not in _FUNCTION_WORDS and not word.isdigit()]
    return words
