"""The records of a JSON document, one at a time, so that a file may be larger than memory."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from typing import IO, Any

WRAPPER_KEYS = set("articles data docs documents hits items posts records response results rows".split())
CHUNK_CHARACTERS = 1 << 18

# Keeps numbers as written, and takes NaN, raw tabs and half an emoji as exporters leave them.
LENIENT = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)
_BETWEEN_VALUES = re.compile(r"(?:[\s,:\ufeff]+|//.*|```\w*|/\*(?s:.*?)\*/)*")


class JsonStream:
    """The json module parses each record. This only steps through the arrays and objects around them."""

    def __init__(self, text: IO[str], is_record: Callable[[dict[str, Any]], bool]) -> None:
        self._text = text
        self._is_record = is_record
        self._buffer = ""
        self._at = 0
        # Whether a list of records was found under a key such as `articles`.
        self.has_wrapper = False

    def records(self) -> Iterator[object]:
        """Raises JSONDecodeError if the document is broken or cut short."""
        while self._next_character():
            found, value = yield from self._records_within()
            if not found and value != []:
                yield value

    def _records_within(self) -> Generator[object, None, tuple[bool, object]]:
        """Yields the records under the next value. Returns whether there were any, and the rest of the value."""
        if self._takes("["):
            found = False
            while self._next_character() != "]":
                found = True
                yield self._value()
            self._at += 1
            return found, []
        if self._next_character() != "{" or self._is_at_record():
            return False, self._value()
        self._takes("{")
        found = has_list = False
        members: dict[str, Any] = {}
        while not self._takes("}"):
            key, opener = str(self._value()), self._next_character()
            if key in WRAPPER_KEYS and not found and not self._is_record(members):
                self.has_wrapper |= opener == "["
                found, members[key] = yield from self._records_within()
                has_list = has_list or members[key] == []
            else:
                members[key] = self._value()
        return found, [] if has_list and not self._is_record(members) else members

    def _is_at_record(self) -> bool:
        """A record may have a list called `items` of its own."""
        try:
            return self._is_record(LENIENT.raw_decode(self._buffer, self._at)[0])
        except json.JSONDecodeError:
            return False

    def _value(self) -> object:
        """Call it after `_next_character`, which steps to the value's start."""
        while True:
            try:
                value, self._at = LENIENT.raw_decode(self._buffer, self._at)
                return value
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not (may_go_on and self._read_more()):
                    raise

    def _takes(self, mark: str) -> bool:
        is_there = self._next_character() == mark
        self._at += is_there
        return is_there

    def _next_character(self) -> str:
        """Empty at the end. Half a chunk always lies ahead, so that no number or comment is seen in part."""
        while True:
            end = _BETWEEN_VALUES.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if len(self._buffer) - end > CHUNK_CHARACTERS // 2 or not self._read_more():
                self._at = end
                return self._buffer[end : end + 1]

    def _read_more(self) -> bool:
        # Doubling keeps the time for one long record linear.
        if more := self._text.read(max(CHUNK_CHARACTERS, len(self._buffer) - self._at)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
