"""A request's body to a checked request. What is past a limit is refused while it is still arriving."""

import asyncio
import json
import re
from collections.abc import Sequence
from contextlib import suppress

import ijson
from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request

from driftcat.serve.messages import MAX_ARTICLES, MAX_BODY_BYTES, PredictRequest, Refusal

BODY_SECONDS = 30
# A name of any other shape may be a caller's text, sent in the wrong place.
_FIELD_NAME = re.compile(r"[\w-]{1,32}", re.ASCII)


async def read_body(request: Request) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)))
    body, braces, counter = bytearray(), 0, _ArticleCounter()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body))
                # Each article opens with a brace, so few bodies need counting.
                braces += chunk.count(b"{")
                if braces > MAX_ARTICLES and counter.articles_in(body) > MAX_ARTICLES:
                    raise _too_many_articles()
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, f"The body did not arrive within {BODY_SECONDS} seconds.") from None
    return bytes(body)


def parse_request(body: bytes) -> PredictRequest:
    try:
        # Pydantic's and orjson's parsers refuse half an emoji, which a caller that cuts UTF-16 text will send.
        return PredictRequest.model_validate(json.loads(body))
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        if problem["type"] == "too_long":
            raise _too_many_articles() from None
        cause = "Input should be a JSON object" if problem["type"] == "model_type" else problem["msg"]
        raise Refusal(422, f"{cause}.", _field(problem["loc"])) from None
    except UnicodeDecodeError as error:
        raise Refusal(400, f"It is not UTF-8, at byte {error.start}.", "body") from None
    except json.JSONDecodeError as error:
        raise Refusal(400, f"It is not JSON, at character {error.pos} ({error.msg}).", "body") from None
    except (RecursionError, ValueError):
        raise Refusal(400, "It is nested too deeply, or holds a number of thousands of digits.", "body") from None


class _ArticleCounter:
    """Counts the objects in the request's list. A fault in the JSON stops the count, and is left to `parse_request`."""

    def __init__(self) -> None:
        self._events = ijson.sendable_list()
        self._parser = ijson.basic_parse_coro(self._events, use_float=True)
        self._parsed = self._depth = self._count = 0

    def articles_in(self, body: bytearray) -> int:
        """The body must only have grown since the last call."""
        if new := bytes(body[self._parsed :]):
            self._parsed = len(body)
            with suppress(ijson.JSONError, StopIteration, UnicodeDecodeError):
                self._parser.send(new)
        for event, _ in self._events:
            self._count += event == "start_map" and self._depth == 2
            self._depth += event.startswith("start_") - event.startswith("end_")
        self._events.clear()
        return self._count


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise Refusal(413, f"It may have {MAX_BODY_BYTES:,} bytes. Send fewer articles at a time.", "body")


def _too_many_articles() -> Refusal:
    return Refusal(413, f"A request may have {MAX_ARTICLES:,}. Send fewer at a time.", "articles")


def _field(location: Sequence[str | int]) -> str:
    """Such as articles[2].date."""
    if not location or not all(_FIELD_NAME.fullmatch(str(part)) for part in location):
        return "body"
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).removeprefix(".")
