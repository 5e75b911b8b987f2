"""The routes of the API."""

import asyncio
from contextlib import suppress
from functools import partial
from importlib.metadata import version

import msgspec
from fastapi import FastAPI, HTTPException, Request, Response
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from onoma.doc import Doc
from onoma.errors import OnomaError
from onoma.recognizer import Recognizer
from onoma.server import messages
from onoma.server.access import Access
from onoma.server.batching import Batcher, Texts
from onoma.server.description import describe
from onoma.server.gate import Gate, body_of, too_large
from onoma.server.limits import MAX_TEXTS, RESULTS, Limits
from onoma.server.messages import Health, Info, OneText
from onoma.server.metrics import Metrics
from onoma.server.page import Page

_LOOK_UP = 0.25
"""Seconds between looks at whether a waiting client is still there."""


def create_app(model: Recognizer, name: str, access: Access, limits: Limits) -> FastAPI:
    metrics = Metrics()
    batcher = Batcher(model, metrics.batches.observe)

    async def tagged(request: Request, texts: Texts) -> list[Doc]:
        if len(texts) > MAX_TEXTS:
            raise too_large("The request", MAX_TEXTS, "texts")
        answer = batcher.submit(texts)
        while not (await asyncio.wait([answer], timeout=_LOOK_UP))[0]:
            if await request.is_disconnected() and answer.cancel():
                raise ClientDisconnect
        metrics.tagged(answer.result())
        return answer.result()

    async def tag(request: Request) -> Response:
        asked = messages.to_tag(body_of(request))
        if isinstance(asked, OneText):
            return _json(messages.as_json((await tagged(request, [asked.text]))[0]))
        return _json(messages.as_json_list(await tagged(request, asked.texts)))

    async def figures(_: Request) -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    info, page = _info(model, name, limits), Page(model.labels, limits, tagged)
    description = describe(info.onoma, keyed=access.key is not None)
    # Plain routes are quicker than FastAPI's own, and the gate has read the body already.
    routes = [
        Route("/tag", tag, methods=["POST"]),
        Route("/health", partial(_constant, Health("ok"))),
        Route("/info", partial(_constant, info)),
        Route("/metrics", figures),
        Route("/openapi.json", partial(_constant, description)),
        *page.routes(),
    ]
    paths = dict.fromkeys((r.path for r in routes if "/assets/" not in r.path), limits.body)
    paths |= dict.fromkeys(page.TAKING_RESULTS, RESULTS * limits.body)
    app = FastAPI(
        routes=[*routes],
        exception_handlers={HTTPException: _pass_on},
        openapi_url=None,  # Its pages of documentation load scripts from elsewhere.
        telemetry={"tracing": False, "metrics": False, "logs": False},  # Traces hold addresses.
    )
    app.add_middleware(Gate, access=access, limits=limits, metrics=metrics, paths=paths)
    return app


def _info(model: Recognizer, name: str, limits: Limits) -> Info:
    book, linker, dev_f1 = model.knowledge.book, model.knowledge.linker, None
    with suppress(OnomaError):  # Rules alone have no card.
        dev_f1 = model.card.dev_f1
    n_rules = len(book.rules) + len(book.contexts) if book else 0
    n_entries = len(linker.base.ids) if linker else 0
    return Info(name, version("onoma"), model.labels, dev_f1, n_rules, n_entries, limits)


async def _constant(value: object, _: Request) -> Response:
    return _json(msgspec.json.encode(value))


async def _pass_on(_: Request, error: Exception) -> Response:
    """To the gate, which writes every refusal."""
    raise error


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")
