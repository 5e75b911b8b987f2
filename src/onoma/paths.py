"""Paths as callers give them."""

from collections.abc import Sequence
from os import PathLike

StrPath = str | PathLike[str]


def path_list(given: StrPath | Sequence[StrPath] | None) -> list[StrPath]:
    return [given] if isinstance(given, str | PathLike) else list(given or ())
