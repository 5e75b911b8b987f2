"""How much the server takes on. Nothing here needs the `serve` extra."""

from typing import Annotated

import msgspec
from msgspec import Meta

MAX_TEXTS = 500_000
"""In one request."""
PAUSE = 30.0
"""Seconds for which a body may stall."""
RESULTS = 10
"""The page sends its results back to have them laid out. They may be this many bodies large."""


class Limits(msgspec.Struct, frozen=True):
    """Past these, a request gets 413 or 503."""

    body: Annotated[int, Meta(description="Bytes in one request.")] = 10_000_000
    queue: Annotated[int, Meta(description="Requests that wait or are being answered.")] = 1024

    @property
    def held(self) -> int:
        """Bytes in all those requests together."""
        return 2 * RESULTS * self.body
