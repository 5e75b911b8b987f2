"""What every request passes through: access, limits, the count, and the answer to any error."""

import asyncio
import json
import time
import traceback
from collections.abc import Mapping
from contextlib import suppress

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onoma.errors import OnomaError, log
from onoma.server.access import Access, Headers
from onoma.server.limits import PAUSE, Limits
from onoma.server.metrics import Metrics

_HUNG_UP = 499
"""In the metrics, the status of a request whose client left."""
_BODY = "onoma.body"
_SMALL = 64_000
"""Bytes. Large bodies never crowd out one of this size."""
_LINGER = 5.0


class Gate:
    def __init__(
        self,
        app: ASGIApp,
        access: Access,
        limits: Limits,
        metrics: Metrics,
        paths: Mapping[str, int],
    ) -> None:
        """`paths` has the most bytes that a body may have, for each path that is served."""
        self._app, self._access, self._limits = app, access, limits
        self._metrics, self._paths = metrics, paths
        self._queued = self._held = 0
        metrics.queue.set_function(lambda: self._queued)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, exchange = time.perf_counter(), _Exchange(receive, send)
        path = scope["path"] if scope["path"] in self._paths else "other"
        try:
            headers = dict(scope["headers"])
            self._access.check(scope["method"], scope["path"], headers)
            if scope["method"] == "POST" and path in self._paths:
                await self._queue(scope, headers, exchange)
            else:
                await self._app(scope, receive, exchange.send)
        except ClientDisconnect:
            pass
        except HTTPException as error:
            await exchange.refuse(error.status_code, error.detail, error.headers or {})
        except OnomaError as error:
            await exchange.refuse(422, str(error), {})
        except RecursionError:
            await exchange.refuse(400, "The body is nested too deeply.", {})
        except Exception as error:
            # Its message may quote the text, so only its kind and place are logged.
            frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            log.error("%s while answering %s:\n%s", type(error).__name__, path, frames)
            await exchange.refuse(500, "Onoma failed. The server's log says where.", {})
        self._metrics.answered(path, exchange.status, time.perf_counter() - began)
        await exchange.linger()

    async def _queue(self, scope: Scope, headers: Headers, exchange: "_Exchange") -> None:
        limit = self._paths[scope["path"]]
        if int(headers.get(b"content-length", 0)) > limit:
            raise too_large("The body", limit, "bytes")
        if self._queued >= self._limits.queue:
            raise _busy(f"{self._limits.queue:,} requests")
        scope[_BODY] = body = bytearray()
        self._queued += 1
        try:
            while not exchange.has_all:
                body += (chunk := await exchange.chunk())
                self._held += len(chunk)
                if len(body) > limit:
                    raise too_large("The body", limit, "bytes")
                if self._held > self._limits.held and len(body) > _SMALL:
                    raise _busy(f"{self._limits.held:,} bytes")
            await self._app(scope, exchange.receive, exchange.send)
        finally:
            self._queued -= 1
            self._held -= len(scope.pop(_BODY))


def body_of(request: Request) -> bytearray:
    body: bytearray = request.scope[_BODY]
    return body


def too_large(what: str, limit: int, unit: str) -> HTTPException:
    return HTTPException(
        413, f"{what} is over the limit of {limit:,} {unit}. Send it in parts, or use `onoma tag`."
    )


def _busy(limit: str) -> HTTPException:
    return HTTPException(503, f"The queue is full, at {limit}. Try again.", {"Retry-After": "1"})


class _Exchange:
    """One request and its answer, and how far each has got."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self.receive, self._send = receive, send
        self.status = _HUNG_UP
        self.has_all = self._refused = False

    async def chunk(self) -> bytes:
        try:
            async with asyncio.timeout(PAUSE):
                message = await self.receive()
        except TimeoutError:
            self.has_all = True
            detail = f"The body stalled for {PAUSE:.0f} seconds."
            raise HTTPException(408, detail, {"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self.has_all = not message.get("more_body")
        return bytes(message.get("body", b""))

    async def send(self, message: Message) -> None:
        self.status = message.get("status", self.status)
        await self._send(message)

    async def refuse(self, status: int, detail: str, headers: Mapping[str, str]) -> None:
        """The client has the whole answer after this, but `linger` must end it."""
        # Half of a surrogate pair has no UTF-8, and its backslash form is a JSON escape.
        body = json.dumps({"detail": detail}, ensure_ascii=False).encode(errors="backslashreplace")
        headers = {**headers, "content-type": "application/json", "content-length": str(len(body))}
        pairs = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        await self.send({"type": "http.response.start", "status": status, "headers": pairs})
        await self.send({"type": "http.response.body", "body": body, "more_body": True})
        self._refused = True

    async def linger(self) -> None:
        """A client that is still sending would see a broken connection, and not the refusal."""
        if self._refused:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LINGER):
                    while not self.has_all:
                        self.has_all = not (await self.receive()).get("more_body")
            await self.send({"type": "http.response.body"})
