"""The routes. No response or log line quotes an article."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

import orjson
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from driftcat.serve.access import check_caller
from driftcat.serve.messages import Failure, Refusal
from driftcat.serve.openapi import description
from driftcat.serve.predicting import answer
from driftcat.serve.reading import parse_request, read_body
from driftcat.serve.reloading import ServedModel

log = logging.getLogger(__name__)

# A request within both is answered at once, which is quicker than handing it to a thread.
SMALL_BYTES, SMALL_ARTICLES = 64 << 10, 4


def create_app(served: ServedModel, token: str | None) -> Starlette:
    # Batches take turns here, so that they neither hold up an editor's one article nor add up in memory.
    batches = ThreadPoolExecutor(1)

    async def predict(request: Request) -> object:
        body = await read_body(request)
        asked = parse_request(body)
        if len(body) <= SMALL_BYTES and len(asked.articles) <= SMALL_ARTICLES:
            return answer(served.model, asked)
        return await asyncio.wrap_future(batches.submit(lambda: answer(served.model, asked)))

    async def health(_: Request) -> object:
        return served.health.model_dump()

    async def openapi(_: Request) -> object:
        return description(needs_token=token is not None)

    routes = [
        Route("/predict", _endpoint(predict, token), methods=["POST"]),
        Route("/health", _endpoint(health, token)),
        Route("/openapi.json", _endpoint(openapi, token)),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _no_such_route})


def _endpoint(
    handle: Callable[[Request], Awaitable[object]], token: str | None
) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        try:
            check_caller(request.headers, token)
            return _json(await handle(request))
        except Refusal as refusal:
            challenge = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
            return _json(refusal.failure.model_dump(), refusal.status, challenge)
        except Exception as error:
            # An error's own message may quote the text that caused it.
            where = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, where)
            return _json(Failure(error="The service failed. Its log says where.", field=None).model_dump(), 500)

    return respond


async def _no_such_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    failure = Failure(error="The service has POST /predict, GET /health and GET /openapi.json.", field=None)
    return _json(failure.model_dump(), error.status_code, error.headers)


def _json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(orjson.dumps(content), status, headers, "application/json")
