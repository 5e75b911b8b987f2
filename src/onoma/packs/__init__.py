"""Built-in extractors, each for one domain: rules, lists, templates and a small model."""

from importlib import import_module
from typing import TYPE_CHECKING

from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.rules import Pack

NAMES: tuple[str, ...] = ("zh-judicial",)


def find(name: str) -> "Pack":
    if name not in NAMES:
        raise OnomaError(f"There is no built-in extractor {name!r}. There is {', '.join(NAMES)}.")
    pack: Pack = import_module(f"{__name__}.{name.replace('-', '_')}").PACK
    return pack
