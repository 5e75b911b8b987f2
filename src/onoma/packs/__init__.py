"""Built-in extractors, each for one domain."""

from typing import TYPE_CHECKING

from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.rules import Pack

NAMES: tuple[str, ...] = ()


def find(name: str) -> "Pack":
    raise OnomaError(f"There is no built-in extractor named {name!r}.")
